import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { type RawBuilder, sql } from "kysely";
import type { Destination } from "../../channels/kit/channel.ts";
import type { Row } from "../../db/database.ts";
import type { Draft, Operation } from "../../db/json-columns.ts";
import { jsonb, NOW } from "../../db/sql.ts";
import { lookup, statement } from "../../db/statements.ts";
import { languageOf } from "../../language/languages.ts";
import type { Reader, Tx } from "../core.ts";
import { standaloneOf } from "./due.ts";
import type { ThreadChannelState } from "./load-state.ts";

// An outbound message is one post, edit or deletion at a provider. A delivery's parts are outbound messages, and so are
// notices, templates and drafts, which stand alone. The sender sends them all.

/** True of an `outbound` row whose message is in its chat, or may be. */
export const MAY_HAVE_ARRIVED = sql<boolean>`(outbound.state not in ('QUEUED', 'FAILED') or outbound.unknown_at is not null)`;

/** The id of the delivery that a quote of an `outbound` row means: a part's own, or the one that a reminder points to. */
export const DELIVERY_SHOWN = sql<string>`coalesce(outbound.delivery_id, outbound.reminds_of)`;

/** The key of one part of one delivery. */
export function partKey(deliveryId: string, part: number): string {
  return `${deliveryId}_${part}`;
}

/** `partKey`, in a query. */
export function partKeyOf(deliveryId: RawBuilder<unknown>, part: RawBuilder<unknown>): RawBuilder<string> {
  return sql`${deliveryId} || '_' || ${part}`;
}

function draftKey(replyId: string): string {
  return `draft_${replyId}`;
}

interface Recipient {
  /** Null for a stranger. */
  readonly ownerId: string | null;
  readonly channelId: string;
  readonly to: Destination;
}

interface NewStandalone extends Pick<Row<"outbound">, "key" | "purpose"> {
  readonly part?: number;
  readonly operation?: Operation;
  readonly draft?: Draft;
  /** For a reminder: the delivery that brought its question to the chat. */
  readonly remindsOf?: string;
}

const insertStandalone = statement<Recipient & NewStandalone>(
  {
    key: "text",
    purpose: "outbound_purpose",
    part: "int",
    operation: "jsonb",
    draft: "jsonb",
    remindsOf: "uuid",
    ownerId: "text",
    channelId: "text",
    to: "jsonb",
  },
  (item) => sql`
    with ${item} insert into outbound (key, purpose, part, operation, draft, reminds_of, owner_id, channel_id, chat, destination, due_at, created_at)
    select key, purpose, coalesce(part, 0), operation, draft, "remindsOf", "ownerId", "channelId", "to" ->> 'chat', "to",
      ${NOW}, ${NOW}
    from item`,
);

/** Queues a message that belongs to no delivery. */
export async function queueStandalone(tx: Tx, recipient: Recipient, message: NewStandalone): Promise<void> {
  await insertStandalone(tx.db, { ...recipient, ...message });
  tx.hint("outboundDue");
}

/** Queues a line of the server's own, in plain text. */
export function queueNotice(tx: Tx, notice: Recipient & { readonly text: string }): Promise<void> {
  const operation = { type: "notice", text: notice.text } as const;
  return queueStandalone(tx, notice, { key: `notice_${randomUUID()}_0`, purpose: "NOTICE", operation });
}

/** Asks the person to reopen a closed window, once for each closing, where the channel can. */
export async function askToReopen(tx: Tx, state: ThreadChannelState): Promise<void> {
  const { ownerId, channel, to, preferences, conversation } = state;
  if (!channel.transport?.askToReopen || !to || conversation?.personal === false) return;
  const { numUpdatedRows } = await tx.db
    .updateTable("personChannel")
    .set({ reopenAsked: true })
    .where((where) => where.and({ ownerId, channelId: channel.id, reopenAsked: false }))
    .executeTakeFirst();
  if (numUpdatedRows === 0n) return;
  const operation = { type: "template", language: languageOf(preferences.locale) } as const;
  const message = { key: `template_${randomUUID()}`, purpose: "TEMPLATE", operation } as const;
  await queueStandalone(tx, { ownerId, channelId: channel.id, to }, message);
}

const readConversation = lookup<Pick<Draft, "conversationId">, Row<"conversation">>(
  { conversationId: "uuid" },
  sql`select * from conversation where id = "conversationId"`,
);

/** Shows a running reply in the conversation that asked for the reply: as typing, and as a draft where the chat can. */
export async function startDraft(tx: Tx, draft: Draft, key = draftKey(draft.replyId)): Promise<void> {
  const [conversation] = await readConversation(tx.db, draft);
  assert(conversation, "a turn keeps its conversation");
  const { ownerId, channelId, address, chat, branch, route } = conversation;
  const channel = tx.catalog.current.find(channelId);
  if (address === null || chat === null || !channel?.available) return;
  // This replica may lack the channel's credentials, and then cannot tell what the provider shows.
  if (channel.transport && !channel.transport.showTyping && !channel.transport.drafting) return;
  const to = { address, chat, branch: branch || null, route };
  await queueStandalone(tx, { ownerId, channelId, to }, { key, purpose: "DRAFT", draft });
}

/**
 * Shows a reply again after its turn has waited for a question, unless the answer came before the draft was removed.
 * The new draft has a key of its own, because a provider may take a post with the old key for a repeat.
 */
export async function restartDraft(tx: Tx, draft: Draft, questionId: string): Promise<void> {
  const { rows } = await sql`
    select from conversation, lateral ${standaloneOf(sql`chat_key(conversation.channel_id, conversation.chat)`)}
    where conversation.id = ${draft.conversationId} and draft ->> 'replyId' = ${draft.replyId}`.execute(tx.db);
  if (rows.length === 0) await startDraft(tx, draft, draftKey(questionId));
}

interface PartsOf {
  readonly deliveryId: string;
  readonly channelId: string;
  readonly chat: string;
  readonly editCount: number;
}

/** Stores a delivery's parts from the part `first` on, so that later attempts send the same split. */
export async function storeParts(tx: Tx, of: PartsOf, first: number, operations: readonly Operation[]): Promise<void> {
  const rows = operations.map((operation, index) => ({
    ...of,
    key: partKey(of.deliveryId, first + index),
    purpose: "DELIVERY" as const,
    part: first + index,
    operation: jsonb(operation),
  }));
  await tx.db
    .insertInto("outbound")
    .values(rows)
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ operation: sql`excluded.operation` }))
    .execute();
  await tx.db
    .updateTable("delivery")
    .set({
      partCount: first + rows.length,
      unsentFiles: sql`(select coalesce(sum((operation ->> 'unsentFiles')::int), 0) from outbound where delivery_id = delivery.id)`,
    })
    .where("id", "=", of.deliveryId)
    .execute();
}

/** Puts other parts in the place of a part that has not been sent. The caller holds the lane's row lock. */
export async function replacePart(
  tx: Tx,
  deliveryId: string,
  replaced: Row<"outbound">,
  operations: readonly Operation[],
): Promise<void> {
  const { channelId, chat, editCount, part } = replaced;
  const rest = await loadParts(tx, deliveryId, part + 1);
  await storeParts(tx, { deliveryId, channelId, chat, editCount }, part, [...operations, ...rest]);
}

/** A delivery's stored parts from the part `first` on. */
export async function loadParts(reader: Reader, deliveryId: string, first: number): Promise<Operation[]> {
  const rows = await reader.db
    .selectFrom("outbound")
    .select("operation")
    .where("deliveryId", "=", deliveryId)
    .where("part", ">=", first)
    .orderBy("part")
    .execute();
  return rows.flatMap(({ operation }) => operation ?? []);
}

/** Deletes the parts of these deliveries that have certainly reached no chat. The caller holds their lanes' row locks. */
export async function deleteUnsentParts(tx: Tx, deliveryIds: readonly string[]): Promise<void> {
  if (deliveryIds.length === 0) return;
  await tx.db
    .deleteFrom("outbound")
    .where("deliveryId", "=", sql<string>`any(${deliveryIds}::uuid[])`)
    .where("state", "=", "QUEUED")
    .where("unknownAt", "is", null)
    .execute();
}

/**
 * Erases the stored text of a thread's parts and reminders, or of one reply's parts and of the sent digests that may quote that reply.
 * The caller has decided the thread's lanes again.
 */
export async function eraseParts(tx: Tx, threadId: string, messageId?: string): Promise<void> {
  const lanes = tx.db.selectFrom("lane").select("id").where("threadId", "=", threadId).forNoKeyUpdate();
  const laneIds = (await lanes.execute()).map(({ id }) => id);
  await tx.db
    .updateTable("outbound")
    .from("delivery")
    .set({ operation: null })
    .whereRef("delivery.id", "=", "deliveryId")
    .where("laneId", "=", sql<string>`any(${laneIds}::bigint[])`)
    .$if(messageId !== undefined, (query) =>
      query.where(sql<boolean>`(message_id = ${messageId} and kind <> 'RETRACTION' or delivery.id in (
        select digest_id from delivery folded where message_id = ${messageId} and reason = 'IN_DIGEST' and state = 'SKIPPED'))`),
    )
    .where("operation", "is not", null)
    .execute();
  await sql`
    update outbound set operation = null from delivery
    where reminds_of = delivery.id and lane_id = any(${laneIds}::bigint[]) and operation is not null
      ${messageId ? sql`and message_id = ${messageId}` : sql``}`.execute(tx.db);
}

interface LinkKey {
  readonly ownerId: string;
  readonly channelId: string;
}

/** Forgets which chats a person's messages went to, as their link ends. The caller holds the person's lock. */
export async function forgetChats(tx: Tx, link: LinkKey): Promise<void> {
  await renameChat(tx, link, null, "");
  await tx.db
    .deleteFrom("chatBackoff")
    .where((where) => where.and(link))
    .execute();
  // A draft stays until the sender has taken its message out of the chat.
  await tx.db
    .deleteFrom("outbound")
    .where((where) => where.and(link))
    .where("purpose", "<>", "DRAFT")
    .where("dueAt", "is not", null)
    .execute();
}

/** Gives a person's parts in the chat `previous`, or in any chat, a new chat id. The caller holds the person's lock. */
export async function renameChat(tx: Tx, link: LinkKey, previous: string | null, current: string): Promise<void> {
  const lanes = tx.db
    .selectFrom("lane")
    .select("id")
    .where((where) => where.and(link));
  await lanes.where("dueAt", "is not", null).forNoKeyUpdate().execute();
  await tx.db
    .updateTable("outbound")
    .set({ chat: current })
    .where("deliveryId", "in", tx.db.selectFrom("delivery").select("id").where("laneId", "in", lanes))
    .where("chat", previous === null ? "<>" : "=", previous ?? current)
    .execute();
}
