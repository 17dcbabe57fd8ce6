import assert from "node:assert";
import { type RawBuilder, sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { lock } from "../../db/locks.ts";
import { jsonb, NOW } from "../../db/sql.ts";
import { lookup, rowOfItem, statement } from "../../db/statements.ts";
import { groupBy } from "../../util/collections.ts";
import { ACCESS_COLUMNS, type Access, EVERY_THREAD, visibleToItem } from "../access/access.ts";
import { type CatalogSnapshot, DEFAULT_OPEN_TURNS } from "../catalog/snapshot.ts";
import type { Core, Tx } from "../core.ts";
import { startDraft } from "../delivery/outbound.ts";
import { filesOfMessages } from "../files/attachments.ts";
import type { StoredFile } from "../files/files.ts";
import { lockThread } from "../threads/lock.ts";
import { addMessage, type Message } from "../threads/messages.ts";
import type { Thread } from "../threads/threads.ts";
import { isRefusal, mapBatched, orRefusal, type Refusal } from "../transactions/shared-transaction.ts";
import { personMessagesOf } from "./enqueue.ts";
import { HAS_ALL_PARTS } from "./readiness.ts";

const CANDIDATES_MAX = 50;

export interface Offer extends Row<"turn"> {
  readonly thread: Thread;
  readonly messages: Message[];
  /** By the id of their message. */
  readonly files: Map<string, StoredFile[]>;
  /** The questions that some of the messages answer. */
  readonly answered: (Row<"question"> & Pick<Message, "key" | "text">)[];
  readonly recentPushes: (Message & { readonly title: string })[];
  readonly reply: Message;
}

export type Candidate = Pick<Row<"turn">, "id" | "threadId" | "ownerId">;

export const CAN_BE_OFFERED = sql<boolean>`state = 'WAITING' and is_current`;

/** Spelt as in the index on open turns. A null `assistantId` stands for the plain assistant. */
export function isFor(assistantId: RawBuilder<unknown>): RawBuilder<boolean> {
  return sql`coalesce(assistant_id, '') = coalesce(${assistantId}::text, '')`;
}

/** Whether a turn of one of these assistants waits to be offered. */
export function hasWaitingTurn(assistantIds: readonly (string | undefined)[]): RawBuilder<boolean> {
  const keys = [...new Set(assistantIds)].map((id) => id ?? "");
  return sql`exists (select from turn where ${CAN_BE_OFFERED} and coalesce(assistant_id, '') = any(${keys}::text[]))`;
}

/** How many turns an assistant may run, by the id of the channel. */
export function slotsOf({ channels }: CatalogSnapshot): Record<string, number> {
  return Object.fromEntries(channels.map(({ id, maxOpenTurns }) => [id, maxOpenTurns]));
}

/** How many more turns an assistant may run on a channel. Each has its own count, so none can stall another. */
export function freeSlots(
  slots: RawBuilder<unknown>,
  channelId: RawBuilder<string> | string,
  assistantId: RawBuilder<unknown>,
): RawBuilder<number> {
  return sql`greatest(0, coalesce((${slots} ->> ${channelId}::text)::int, ${sql.lit(DEFAULT_OPEN_TURNS)})
    - (select count(*)::int from turn where state = 'RUNNING' and ${isFor(assistantId)} and channel_id = ${channelId}))`;
}

export interface Taker {
  readonly id: string;
  readonly access: Access;
  /** How many turns it may run at once. */
  readonly concurrency: number;
  /** The people whose turns are passed over for now, because their lock is taken. */
  readonly busyOwnerIds: Set<string>;
}

// A plain assistant sees every thread, but takes the turns only of threads that have no named assistant.
const IS_FOR_ITEM = sql`${CAN_BE_OFFERED} and ${isFor(sql`item."assistantId"`)} and ${visibleToItem("turn")}`;

const readCandidates = lookup<
  Access & Pick<Taker, "id" | "concurrency"> & { slots: Record<string, number>; busy: string[] },
  Candidate
>(
  { id: "uuid", concurrency: "int", slots: "jsonb", busy: "jsonb", ...ACCESS_COLUMNS },
  // The channels come from the turns, not the catalog: a turn must not block its thread when its module is taken out.
  sql`with recursive channel (id) as (
      select min(channel_id) from turn where ${IS_FOR_ITEM}
      union all
      select (select min(channel_id) from turn where ${IS_FOR_ITEM} and channel_id > channel.id)
      from channel where id is not null)
    select next.id, next.thread_id, next.owner_id from channel, lateral (
      select id, thread_id, owner_id, since from turn
      where ${IS_FOR_ITEM} and channel_id = channel.id and not busy ? owner_id and ${HAS_ALL_PARTS}
      order by since
      limit least(${sql.lit(CANDIDATES_MAX)}, ${freeSlots(sql`slots`, sql`channel.id`, sql`item."assistantId"`)})) next
    order by next.since
    limit greatest(0, concurrency - (select count(*) from turn
      where state = 'RUNNING' and ${isFor(sql`item."assistantId"`)} and subscriber_id = item.id))`,
);

/** The longest waiting turns on the channels that have room, and no more than the taker has room for. */
export function findWaitingTurns({ db, catalog }: Core, taker: Taker): Promise<Candidate[]> {
  const { id, access, concurrency, busyOwnerIds } = taker;
  return readCandidates(db, { ...access, id, concurrency, slots: slotsOf(catalog.current), busy: [...busyOwnerIds] });
}

const readCandidate = lookup<Access & Pick<Candidate, "id">, Candidate>(
  { id: "uuid", ...ACCESS_COLUMNS },
  sql`select id, thread_id, owner_id from ${rowOfItem("turn")} where ${IS_FOR_ITEM}`,
);

/** This turn, if it waits for the caller. Only the claim finds out whether it is whole and has a slot. */
export async function findWaitingTurn({ db }: Core, access: Access, id: string): Promise<Candidate | undefined> {
  return (await readCandidate(db, { ...access, id }))[0];
}

/** What is to hold the turn: a subscriber's heartbeats, or a lease. */
type Hold = Pick<Row<"turn">, "subscriberId" | "leaseSeconds">;

export interface TurnClaim extends Candidate, Hold {}

interface Ready extends TurnClaim {
  readonly thread: Thread;
  readonly turn: Row<"turn">;
}

/** Opens turns of different threads, each with a new running reply. Undefined where the turn or its slot was taken. */
export async function claimTurns(tx: Tx, claims: readonly TurnClaim[]): Promise<(Offer | Refusal | undefined)[]> {
  const locked = await mapBatched(claims, (claim) => orRefusal(lockIfReady(tx, claim)));
  const ready = locked.flatMap((each) => (isRefusal(each) ? [] : each));
  const granted: Ready[] = [];
  for (const rivals of groupBy(ready, ({ turn }) => slotPoolOf(turn)).values())
    if (rivals[0]) granted.push(...rivals.slice(0, await lockFreeSlots(tx, rivals[0].turn)));
  const offers = await mapBatched(granted, (each) => open(tx, each));
  return locked.map((each) => (isRefusal(each) ? each : offers.find(({ id }) => id === each[0]?.id)));
}

const readReady = lookup<Pick<Candidate, "id">, Row<"turn">>(
  { id: "uuid" },
  sql`select * from ${rowOfItem("turn")} where ${CAN_BE_OFFERED} and ${HAS_ALL_PARTS}`,
);

async function lockIfReady(tx: Tx, claim: TurnClaim): Promise<Ready[]> {
  const thread = await lockThread(tx, EVERY_THREAD, claim.threadId);
  return thread ? (await readReady(tx.db, claim)).map((turn) => ({ ...claim, thread, turn })) : [];
}

/** The turns of one channel and one assistant share a limit. */
function slotPoolOf({ channelId, assistantId }: Row<"turn">): string {
  return `${channelId} ${assistantId}`;
}

/** Counts the free slots under a lock that keeps other replicas from claiming the same slots. */
async function lockFreeSlots(tx: Tx, turn: Row<"turn">): Promise<number> {
  await lock(tx.db, "turnsOfChannel", slotPoolOf(turn));
  const { free } = await tx.db
    .selectNoFrom(freeSlots(jsonb(slotsOf(tx.catalog.current)), turn.channelId, sql.val(turn.assistantId)).as("free"))
    .executeTakeFirstOrThrow();
  return free;
}

const startTurn = statement<Pick<Row<"turn">, "id" | "replyId"> & Hold, Row<"turn">>(
  { id: "uuid", replyId: "uuid", subscriberId: "uuid", leaseSeconds: "int" },
  (item) => sql`
    with ${item} update turn set state = 'RUNNING', since = ${NOW}, alive_at = ${NOW}, attempt = attempt + 1,
      reply_id = "replyId", subscriber_id = "subscriberId", lease_seconds = "leaseSeconds",
      unattended_at = null, unread_from = null
    from item where turn.id = item.id returning index, turn.*`,
);

const messagesOf = lookup<Pick<Row<"turn">, "id">, Message & { hasAttachments: boolean }>(
  { id: "uuid" },
  sql`select *, exists (select from attachment where message_id = message.id) as has_attachments
    from ${personMessagesOf(sql`item.id`)} order by position`,
);

async function open(tx: Tx, { thread, turn, subscriberId, leaseSeconds }: Ready): Promise<Offer> {
  const { id, threadId, conversationId, answerMode } = turn;
  const running = { role: "ASSISTANT", status: "RUNNING", text: "", traceparent: null } as const;
  const reply = await addMessage(tx, thread, { ...running, turnId: id, conversationId, answerMode });
  const [opened] = await startTurn(tx.db, { id, replyId: reply.id, subscriberId, leaseSeconds });
  assert(opened, "a locked thread keeps its turn");
  const messages = await messagesOf(tx.db, turn);
  if (conversationId && answerMode === "POST") await startDraft(tx, { replyId: reply.id, threadId, conversationId });
  const withFiles = messages.flatMap((message) => (message.hasAttachments ? message.id : []));
  return {
    ...opened,
    thread,
    reply,
    messages,
    files: withFiles.length > 0 ? await filesOfMessages(tx.db, withFiles) : new Map(),
    answered: await questionsAnsweredBy(tx, messages),
    recentPushes: await recentPushesOf(tx, turn),
  };
}

async function questionsAnsweredBy(tx: Tx, messages: readonly Message[]): Promise<Offer["answered"]> {
  const quotedIds = messages.flatMap(({ inReplyTo }) => inReplyTo ?? []);
  if (quotedIds.length === 0) return [];
  return tx.db
    .selectFrom("question")
    .innerJoin("message", "message.id", "messageId")
    .selectAll("question")
    .select(["key", "text"])
    .where("messageId", "in", quotedIds)
    .where(
      "answerId",
      "in",
      messages.map(({ id }) => id),
    )
    .orderBy("answerId")
    .execute();
}

async function recentPushesOf(tx: Tx, { recentPushIds }: Row<"turn">): Promise<Offer["recentPushes"]> {
  if (recentPushIds.length === 0) return [];
  const pushes = await tx.db
    .selectFrom("message")
    .innerJoin("thread", "thread.id", "message.threadId")
    .selectAll("message")
    .select("thread.title")
    .where("message.id", "in", recentPushIds)
    .where("retractedAt", "is", null)
    .execute();
  return pushes.sort((a, b) => recentPushIds.indexOf(a.id) - recentPushIds.indexOf(b.id));
}
