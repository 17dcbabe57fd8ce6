import { type RawBuilder, sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { fromNow } from "../../db/sql.ts";
import { after, DAY_MS, MINUTE_MS } from "../../util/time.ts";
import type { Tx } from "../core.ts";
import { standaloneOf } from "../delivery/due.ts";
import { MAY_HAVE_ARRIVED } from "../delivery/outbound.ts";
import type { QuestionCopy, Shown } from "./facts.ts";

// What one chat was sent, as far as it bears on which question a message means.

/** A person may still be typing an answer this long after a question ended elsewhere. */
const STILL_TYPING_MS = MINUTE_MS;
/** A reply this shortly before a question may be what the person is answering. */
const JUST_BEFORE_MS = 10 * MINUTE_MS;

export interface PersonsChat {
  readonly ownerId: string;
  readonly channelId: string;
  readonly chat: string;
}

/** Where a message was written. */
export interface Place extends PersonsChat {
  readonly conversation: Row<"conversation">;
}

/** Joins `delivery` to those of its `outbound` rows that are in the chat, or may be. */
export function partsIn({ channelId, chat }: PersonsChat): RawBuilder<unknown> {
  return sql`delivery join outbound on delivery_id = delivery.id
    and outbound.channel_id = ${channelId} and outbound.chat = ${chat} and ${MAY_HAVE_ARRIVED}`;
}

/** The same for the reminders of a `delivery`. A reminder that has ended names no chat, so its question's parts do. */
export function remindersIn({ channelId, chat }: PersonsChat): RawBuilder<unknown> {
  return sql`delivery join outbound on reminds_of = delivery.id and outbound.channel_id = ${channelId} and ${MAY_HAVE_ARRIVED}
    and exists (select from outbound part where part.delivery_id = delivery.id and part.chat = ${chat})`;
}

/** The `columns` of the parts and the reminders in the chat that meet the condition. */
function sentIn(chat: PersonsChat, columns: RawBuilder<unknown>, condition: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`select ${columns} from ${partsIn(chat)} where ${condition}
    union select ${columns} from ${remindersIn(chat)} where ${condition}`;
}

/** The position and more of the latest such part that meets the condition. It walks back through the chat's index. */
function latestPartIn(chat: PersonsChat, condition: RawBuilder<unknown> = sql`true`): RawBuilder<unknown> {
  return sql`(select message_id, thread_id, outbound.position, attempted_at from ${partsIn(chat)}
    where chat_key(outbound.channel_id, outbound.chat) = chat_key(${chat.channelId}, ${chat.chat}) and delivery_id is not null
      and delivery.owner_id = ${chat.ownerId} and ${condition}
    order by outbound.position desc limit 1)`;
}

/** The drafts that stand in the chat as messages, with the columns of `latestPartIn`. */
function draftsIn({ channelId, chat }: PersonsChat): RawBuilder<unknown> {
  return sql`select (draft ->> 'replyId')::uuid, (draft ->> 'threadId')::uuid, position, attempted_at
    from ${standaloneOf(sql`chat_key(${channelId}, ${chat})`)} where draft is not null and provider_id is not null`;
}

/** True of a `delivery` that went into the message's thread of the provider's. A push never joins such a thread. */
export function isInBranch({ conversation: { id, branch, currentThreadId } }: Place): RawBuilder<boolean> {
  if (branch === "") return sql`false`;
  return sql`(delivery.conversation_id = ${id} or delivery.conversation_id is null and delivery.thread_id = ${currentThreadId})`;
}

/** True of a `question` that this chat answered. */
export function isAnsweredIn({ channelId, chat }: PersonsChat): RawBuilder<boolean> {
  return sql`exists (select from conversation where id = answer_conversation_id and channel_id = ${channelId} and chat = ${chat})`;
}

/** True of a time shortly before the message, or since. One that is still far ahead is from a clock that was wrong. */
export function isWhileTyping(column: RawBuilder<unknown>, writtenAt: Date): RawBuilder<boolean> {
  return sql`${column} between ${after(writtenAt, -STILL_TYPING_MS)} and ${fromNow(STILL_TYPING_MS)}`;
}

/**
 * Whether the person has a recent question, or a turn that waits for an approval. False for most messages, which then
 * need none of the other reads.
 */
export function hasRecentWaitOf(ownerId: RawBuilder<string>): RawBuilder<boolean> {
  return sql`exists (
    select from question where owner_id = ${ownerId} and (ended_at is null or ended_at > ${fromNow(-DAY_MS)})
    union all select from approval where owner_id = ${ownerId} and state = 'OPEN')`;
}

async function latestOf(tx: Tx, shown: RawBuilder<unknown>): Promise<Shown | null> {
  const { rows } = await sql<Shown>`
    select message_id, position::float8 from (${shown}) shown order by position desc limit 1`.execute(tx.db);
  return rows[0] ?? null;
}

/** The last reply that the chat was shown, be it only as a draft, or the template that came after it. */
export function lastReplyIn(tx: Tx, chat: PersonsChat): Promise<Shown | null> {
  const templates = sql`select null, null, position, attempted_at from outbound
    where owner_id = ${chat.ownerId} and channel_id = ${chat.channelId} and purpose = 'TEMPLATE' and ${MAY_HAVE_ARRIVED}`;
  return latestOf(tx, sql`${latestPartIn(chat)} union all ${draftsIn(chat)} union all ${templates}`);
}

/** The last reply in a thread of the provider's, be it only a draft. */
export async function lastReplyInBranch(tx: Tx, place: Place): Promise<Shown | null> {
  const { id, branch } = place.conversation;
  if (branch === "") return null;
  const drafts = sql`${draftsIn(place)} and draft ->> 'conversationId' = ${id}`;
  return latestOf(tx, sql`${latestPartIn(place, isInBranch(place))} union all ${drafts}`);
}

/** The latest reply of another thread that came shortly before the question, in the chat or only in the message's branch. */
export async function otherThreadBefore(
  tx: Tx,
  place: Place,
  { question, whole }: QuestionCopy,
  { position, onlyInBranch }: { readonly position: number; readonly onlyInBranch: boolean },
): Promise<Shown | null> {
  if (!whole) return null;
  const since = after(whole.sentAt, -JUST_BEFORE_MS);
  const isOther = sql`thread_id <> ${question.threadId}`;
  const isNear = onlyInBranch ? isInBranch(place) : sql`true`;
  // The first part that is too old ends the walk.
  const part = latestPartIn(
    place,
    sql`outbound.position < ${position} and (${isOther} and ${isNear} or attempted_at < ${since})`,
  );
  const drafts = sql`${draftsIn(place)} and (${!onlyInBranch} or draft ->> 'conversationId' = ${place.conversation.id})`;
  return latestOf(
    tx,
    sql`select * from (${part} union all ${drafts}) earlier where ${isOther} and attempted_at >= ${since}`,
  );
}

/** Whether a thread with replies in the chat was deleted just now. With `within`, only that branch and its first reply count. */
export async function hasLostThread(
  tx: Tx,
  place: Place,
  writtenAt: Date,
  within?: { readonly rootId: string | null },
): Promise<boolean> {
  const isNear = within ? sql`(${isInBranch(place)} or delivery.message_id = ${within.rootId})` : sql`true`;
  const { rows } = await sql`
    select from deleted_thread join lane on lane.thread_id = deleted_thread.id
    where deleted_thread.owner_id = ${place.ownerId} and ${isWhileTyping(sql`deleted_at`, writtenAt)}
      and exists (select from ${partsIn(place)} where lane_id = lane.id and ${isNear})
    limit 1`.execute(tx.db);
  return rows.length > 0;
}

/** Whether a message of an open question is on its way to the chat, so that a quote of it cannot be recognised yet. */
export async function isQuestionInFlight(tx: Tx, chat: PersonsChat): Promise<boolean> {
  const { rows } = await sql`
    select from question where owner_id = ${chat.ownerId} and ended_at is null
      and exists (${sentIn(chat, sql`key`, sql`delivery.message_id = question.message_id and attempt_token is not null`)})
    limit 1`.execute(tx.db);
  return rows.length > 0;
}

/** The id of the owner's reply that has a message or a reminder with this id in the chat. An id that two replies share names neither. */
export async function replyWithProviderId(tx: Tx, chat: PersonsChat, providerId: string): Promise<string | undefined> {
  const hasId = sql`provider_id = ${providerId} and delivery.owner_id = ${chat.ownerId}`;
  const { rows } = await sql<{ messageId: string }>`${sentIn(chat, sql`message_id`, hasId)} limit 2`.execute(tx.db);
  return rows.length === 1 ? rows[0]?.messageId : undefined;
}
