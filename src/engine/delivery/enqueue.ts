import assert from "node:assert";
import { sql } from "kysely";
import { v7 as newId } from "uuid";
import { hasVisibleText } from "../../channels/kit/markup/visible.ts";
import type { Row } from "../../db/database.ts";
import { statement } from "../../db/statements.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { exceeded } from "../api-errors.ts";
import type { Tx } from "../core.ts";
import { type Decision, decide, fallbackAmong } from "../push/decide.ts";
import { replyCompletedAt } from "../push/facts.ts";
import { previewReply } from "../push/preview.ts";
import { isOwedDelivery } from "../push/push-set.ts";
import { mapBatched } from "../transactions/shared-transaction.ts";
import { announceChange, eventsOf, statusOf } from "./changes.ts";
import { lineOf, morePressingOf } from "./lines.ts";
import { type DeliveryFacts, factsOf, factsOfReply, type QuestionColumns } from "./load-deliveries.ts";
import { loadState, type ThreadChannelState, type ThreadChannelView } from "./load-state.ts";
import { askToReopen } from "./outbound.ts";
import { IS_WAITING } from "./waiting.ts";

/** Opens a key that the server has made from a digest of the reply. */
export const KEY_FROM_WORDS = "threadcast-digest:";

interface NewDelivery {
  readonly id: string;
  readonly facts: DeliveryFacts;
  readonly decision: Decision;
  readonly replaces?: string;
  readonly failures?: number;
}

/** Where a reply goes that completes now. */
export interface Routing {
  readonly owed: readonly ThreadChannelState[];
  readonly fallback: ThreadChannelState | null;
  /** Why each other channel gets no delivery. This is stored with the reply. */
  readonly undelivered: Row<"message">["undelivered"];
}

type RoutedReply = Pick<Row<"message">, "text"> &
  Partial<Pick<Row<"message">, "hasFiles" | "conversationId" | "turnId" | "byTool">>;

/**
 * Chooses the channels that get a delivery. It runs before the reply is written, so that `undelivered` goes into the
 * same write, and so that a full lane refuses the reply before any write. The caller holds the thread's lock.
 */
export async function routeReply(
  tx: Tx,
  { id: threadId, ownerId }: Pick<Row<"thread">, "id" | "ownerId">,
  reply: RoutedReply,
): Promise<Routing> {
  if (!reply.hasFiles && !hasVisibleText(reply.text)) return { owed: [], fallback: null, undelivered: null };
  const states = await loadState(tx, { ownerId, threadId, askedIn: reply.conversationId });
  const owed = states.filter((state) => (reply.byTool ? state.askedIn !== null : isOwedDelivery(state)));
  // A turn's own answer is never refused: a person asked for it, so it is no sign of a loop.
  if (!reply.turnId || reply.byTool) for (const state of owed) await refuseIfFull(tx, state);
  const undelivered = states
    .filter((state) => !owed.includes(state))
    // A channel of the push set is left out only of a reply tool's message, which goes to its sender alone.
    .map((state) => [state.channel.id, isOwedDelivery(state) ? "TOOL_MODE" : previewReply(state, []).reason]);
  return {
    owed,
    fallback: fallbackAmong(states, (state) => owed.includes(state)),
    undelivered: Object.fromEntries(undelivered),
  };
}

/** Makes the deliveries that `routeReply` chose, once the reply is written. */
export async function deliverReply(
  tx: Tx,
  message: Row<"message">,
  { owed, fallback }: Routing,
  question: QuestionColumns | null = null,
): Promise<void> {
  const now = message.completedAt ?? assert.fail("only a completed reply is delivered");
  const reply = { ...replyCompletedAt(now), ...factsOfReply(message, question) };
  const deliveries = owed.map((state): NewDelivery => {
    const facts = Object.assign(factsOf(state, message.id, reply), { now, fallback });
    const decision = decide(facts);
    if (decision.reasonParams?.fallback) fallback = null; // A reply falls back once at most.
    return { id: newId(), facts, decision };
  });
  await append(tx, deliveries);
}

/** Puts a reply at the end of its lane again, and returns the new delivery's id. */
export async function deliverAgain(
  tx: Tx,
  earlier: DeliveryFacts,
  again: Pick<NewDelivery, "replaces" | "failures"> = {},
): Promise<string> {
  const reply = { ...earlier.reply, queuedAt: earlier.now, repeatAt: null, hasBegun: false, digest: null };
  const facts = { ...earlier, reply };
  const id = newId();
  await append(tx, [{ id, facts, decision: decide(facts), ...again }]);
  return id;
}

/** Gives the reply to the fallback channel, in place of the delivery `replaces` or beside the others. */
export async function deliverFallback(
  tx: Tx,
  { fallback, messageId, reply }: DeliveryFacts,
  replaces?: string,
): Promise<void> {
  if (!fallback) return;
  await deliverAgain(
    tx,
    { ...fallback, messageId, fallback: null, reply: { ...reply, isFallback: true } },
    { replaces },
  );
}

const insertDelivery = statement<Record<string, unknown>>(
  {
    id: "uuid",
    ownerId: "text",
    assistantId: "text",
    threadId: "uuid",
    messageId: "uuid",
    channelId: "text",
    askedIn: "uuid",
    kind: "delivery_kind",
    state: "delivery_state",
    reason: "reason_code",
    reasonParams: "jsonb",
    nextAttemptAt: "timestamptz",
    now: "timestamptz",
    replaces: "uuid",
    isFallback: "bool",
    isRetry: "bool",
    failures: "int",
    flushes: "bool",
    dueAt: "timestamptz",
    chatKey: "bigint",
    line: "text",
  },
  (item) => sql`
    with ${item}, lengthened as (
      -- A skipped delivery has no due time, and the cursor passes it at once unless others wait before it.
      insert into lane (owner_id, thread_id, channel_id, last_seq, cursor, flush_through_seq, due_at, chat_key, line)
      select "ownerId", "threadId", "channelId", 1, ("dueAt" is null)::int, flushes::int, "dueAt", "chatKey", line from item
      on conflict (thread_id, channel_id) do update set
        last_seq = lane.last_seq + 1,
        cursor = lane.cursor + (excluded.due_at is null and lane.cursor = lane.last_seq)::int,
        flush_through_seq = case when excluded.flush_through_seq > 0 then lane.last_seq + 1 else lane.flush_through_seq end,
        due_at = least(lane.due_at, excluded.due_at),
        line = case when lane.due_at is null then excluded.line else ${morePressingOf(sql`excluded.line`, sql`lane.line`)} end,
        -- A lane belongs to the chat of its first waiting delivery.
        chat_key = case when lane.due_at is null then excluded.chat_key else lane.chat_key end
      returning id, thread_id, channel_id, last_seq
    ), made as (
      insert into delivery (id, lane_id, seq, owner_id, thread_id, message_id, channel_id, conversation_id, kind, state, reason,
        reason_params, next_attempt_at, replaces, is_fallback, is_retry, was_held, failures, created_at, updated_at,
        assistant_id, message_key)
      select item.id, lengthened.id, last_seq, "ownerId", "threadId", "messageId", "channelId", "askedIn", kind, state, reason,
        "reasonParams", "nextAttemptAt", replaces, "isFallback", "isRetry", state = 'HELD', coalesce(failures, 0), now, now,
        -- These keys and those of a turn are made from the message's words, so whoever reads events could test a guess.
        "assistantId", (select key from message
          where id = "messageId" and turn_id is null and not starts_with(key, ${sql.lit(KEY_FROM_WORDS)}))
      from item join lengthened on thread_id = "threadId" and channel_id = "channelId"
      returning *
    ) ${eventsOf(sql`made`)}`,
);

/** Adds deliveries to the ends of their lanes, one at most to each lane. */
async function append(tx: Tx, deliveries: readonly NewDelivery[]): Promise<void> {
  await mapBatched(deliveries, (delivery) => insertDelivery(tx.db, rowOf(delivery)));
  for (const { id, facts, decision } of deliveries) {
    announceChange(tx, facts.threadId);
    if (decision.verdict !== "SKIP") tx.hint("outboundDue");
    if (decision.reason === "WINDOW_CLOSED") await askToReopen(tx, facts);
    if (decision.reasonParams?.fallback) await deliverFallback(tx, facts, id);
  }
}

function rowOf({ id, facts, decision, replaces, failures }: NewDelivery): Record<string, unknown> {
  const { ownerId, threadId, messageId, askedIn, now, channel, conversation, reply, chatKey } = facts;
  // An urgent reply or an answer takes the held deliveries before it along.
  const flushes = decision.verdict !== "SKIP" && !reply.amendment && (reply.skipsHolds || conversation !== null);
  const wakesAt = decision.verdict === "HOLD" && !flushes ? decision.lookAgainAt : now;
  const { state, reason, reasonParams, nextAttemptAt } = statusOf(decision);
  const waits = decision.verdict !== "SKIP";
  return {
    id,
    replaces,
    failures,
    state,
    reason,
    reasonParams,
    nextAttemptAt,
    ownerId,
    assistantId: facts.assistant?.id,
    threadId,
    messageId,
    askedIn,
    now,
    flushes,
    channelId: channel.id,
    kind: reply.amendment?.kind ?? "REPLY",
    isFallback: reply.isFallback,
    isRetry: reply.isRetry,
    dueAt: waits ? wakesAt : null,
    chatKey: waits ? chatKey : null,
    line: waits ? lineOf(facts) : "",
  };
}

async function refuseIfFull(tx: Tx, { threadId, channel, laneLength }: ThreadChannelView): Promise<void> {
  const limit = LIMITS.waitingRepliesOfThread;
  if (laneLength < limit) return;
  const { rows } = await sql`
    select from lane join delivery on lane_id = lane.id and seq > cursor and ${IS_WAITING}
    where lane.thread_id = ${threadId} and lane.channel_id = ${channel.id} offset ${limit - 1} limit 1`.execute(tx.db);
  if (rows.length > 0) throw exceeded(`A thread can have ${limit} replies waiting for one channel at most.`);
}
