import assert from "node:assert";
import { type RawBuilder, sql } from "kysely";
import type { Db, Row } from "../../db/database.ts";
import type { Follows } from "../../db/json-columns.ts";
import { jsonb } from "../../db/sql.ts";
import { groupBy } from "../../util/collections.ts";
import type { Reader, Tx } from "../core.ts";
import { fallbackAmong } from "../push/decide.ts";
import { type Facts, type ReplyFacts, replyCompletedAt } from "../push/facts.ts";
import { amendmentFacts, loadCopy, type ReplyCopy } from "./copies.ts";
import { dueLanesOf, standaloneOf } from "./due.ts";
import {
  loadStates,
  STATE_COLUMNS,
  STATE_JOINS,
  type StateRow,
  stateOf,
  type ThreadChannelState,
} from "./load-state.ts";
import { partKeyOf } from "./outbound.ts";
import { isInterrupted, whatItFollows } from "./previous-reply.ts";
import { IS_WAITING, isWaitingAs } from "./waiting.ts";

/** How many of a lane's deliveries the sender reads at once, and how long the text of any but the first may be. */
const READ_AHEAD_DELIVERIES = 20;
const READ_AHEAD_TEXT_LENGTH = 4000;

/** A standalone message that has failed this often no longer goes before its chat's replies. */
const FAILURES_AHEAD_MAX = 3;

/** One reply on one channel, ready to be decided. */
export interface DeliveryFacts extends ThreadChannelState, Pick<Facts, "reply"> {
  readonly messageId: string;
  readonly fallback: ThreadChannelState | null;
}

type DeliveryColumns = Pick<
  Row<"delivery">,
  | "id"
  | "seq"
  | "kind"
  | "state"
  | "reason"
  | "reasonParams"
  | "partCount"
  | "partsSent"
  | "failures"
  | "wasHeld"
  | "digestId"
  | "isDigest"
  | "inPlaceRefused"
>;

/** A stored delivery, with its facts as they stand now. */
export interface Delivery extends DeliveryColumns, Pick<Row<"delivery">, "laneId" | "nextAttemptAt"> {
  readonly facts: DeliveryFacts;
  readonly lane: LaneState;
  readonly isUrgent: boolean;
  /** The delivery sends again what a provider has dropped, which may be only some of the reply's parts. */
  readonly isResend: boolean;
  readonly hasFiles: boolean;
  readonly editCount: number;
  /** The trace of the request that completed the reply, while tracing is on. */
  readonly traceparent: string | null;
  /** The outbound message of the next part, once that part has been tried or rendered. */
  readonly nextPart: NextPart | null;
  /** What the chat has of the reply. Loaded for a correction or a retraction only. */
  readonly copy: ReplyCopy | null;
  /** The message that shows this answer's draft. `isLatest`: neither the lane nor another assistant has sent since. */
  readonly draft: { readonly key: string; readonly providerId: string; readonly isLatest: boolean } | null;
  /** Loaded for the sender only. */
  readonly text: string | null;
}

interface LaneState {
  /** The revisions at which the facts were read. While neither has changed, the facts still hold. */
  readonly revision: number;
  readonly catalogRevision: number;
  /** The chat whose claimant works on the lane. */
  readonly chatKey: string | null;
  /** A notice, a draft or another message that belongs to no delivery is due in that chat, and goes first. */
  readonly hasStandaloneDue: boolean;
  /** Whose reply that chat shows last. Loaded for the sender only. */
  readonly follows: Follows | null;
}

interface NextPart extends Pick<Row<"outbound">, "state" | "attemptToken" | "crashes" | "unknownAt"> {
  /** The part's rendering is stored, and is not made again. */
  readonly isStored: boolean;
}

/** Times are text in JSON. */
type AsJson<Columns> = { [Name in keyof Columns]: Columns[Name] extends Date | null ? string | null : Columns[Name] };

type MessageColumns = Pick<
  Row<"message">,
  "position" | "completedAt" | "urgent" | "answerMode" | "byTool" | "expiresAt" | "retractedAt"
>;

export type QuestionColumns = Pick<Row<"question">, "state" | "expiresAt">;

interface Stored
  extends DeliveryColumns,
    Pick<Row<"delivery">, "messageId" | "isFallback" | "isRetry" | "cancelledInFlight">,
    Pick<Delivery, "text" | "draft" | "isResend"> {
  readonly createdAt: string;
  readonly nextAttemptAt: string | null;
  /** Null once the thread is deleted, and then the decision looks no further. */
  readonly message: (AsJson<MessageColumns> & Pick<Row<"message">, "editCount" | "hasFiles" | "traceparent">) | null;
  readonly nextPart: (AsJson<NextPart> & { readonly repeatAt: string | null }) | null;
  readonly question: { readonly state: QuestionColumns["state"]; readonly expiresAt: string } | null;
  readonly isSuperseded: boolean;
  readonly digest: ReplyFacts["digest"];
}

/** The deliveries of a lane that go to the same place share one row of state. */
type Group = StateRow & { laneId: string; laneState: LaneState; flushThroughSeq: number; deliveries: Stored[] };

/** A range of one lane's deliveries. */
export interface LaneSlice {
  readonly laneId: string;
  readonly afterSeq: number;
  readonly throughSeq: number;
}

/** The facts of a delivery, as yet without a fallback. */
export function factsOf(state: ThreadChannelState, messageId: string, reply: ReplyFacts): DeliveryFacts {
  return Object.assign({ messageId, reply, fallback: null }, state);
}

/** The facts that a reply brings to each of its deliveries. */
export function factsOfReply(message: MessageColumns, question: QuestionColumns | null): Partial<ReplyFacts> {
  const { position, urgent, answerMode, byTool, expiresAt, retractedAt, completedAt } = message;
  return {
    position,
    completedAt: completedAt ?? assert.fail("only a completed reply is delivered"),
    skipsHolds: urgent,
    answerMode,
    byTool,
    expiresAt,
    isRetracted: retractedAt !== null,
    question: question && { isOpen: question.state === "OPEN", deadline: question.expiresAt },
  };
}

const OF_LANE = { chatKey: sql`lane.chat_key`, ownerId: sql`lane.owner_id`, threadId: sql`lane.thread_id` };
const FOLLOWS = whatItFollows({ ...OF_LANE, assistantId: sql`thread.assistant_id` });
const IS_DRAFT_INTERRUPTED = isInterrupted({
  ...OF_LANE,
  assistantId: sql`delivery.assistant_id`,
  position: sql`outbound.position`,
});

/**
 * For each chat, the next deliveries of the lane that has been due the longest, in order. `session` is the connection
 * that holds the chats' claims. The facts have no fallback, which only a refusal or a hold needs.
 */
export async function loadNext(reader: Reader, session: Db, chatKeys: readonly string[]): Promise<Delivery[][]> {
  // Of lanes that fell due together, those that have failed go last, in turn. Of the others, the lane that sent last goes
  // first, since it may be in the middle of a reply.
  const lanes = sql`(select (select id from ${dueLanesOf(sql`claimed.key`)}
      order by due_at, failed_at nulls first, last_sent_at desc nulls last limit 1) as lane_id
    from unnest(${chatKeys}::bigint[]) as claimed (key) offset 0) wanted`;
  // A reply that is folded into a digest is passed over: the digest's own delivery sends it.
  const next = sql`
    select *, row_number() over (order by seq) as place from delivery
    where lane_id = lane.id and seq > lane.cursor and ${IS_WAITING} and digest_id is null
    order by seq limit ${sql.lit(READ_AHEAD_DELIVERIES)}`;
  const text = sql`case when place = 1 or text_length <= ${sql.lit(READ_AHEAD_TEXT_LENGTH)} then message.text end`;
  const byChat = groupBy(
    await load(reader, session, lanes, next, { text, follows: FOLLOWS }),
    ({ lane }) => lane.chatKey,
  );
  return chatKeys.map((key) => byChat.get(key) ?? []);
}

/** The waiting deliveries in these slices of lanes, each lane's in order. */
export async function loadWaiting(tx: Tx, slices: readonly LaneSlice[]): Promise<Delivery[]> {
  const lanes = sql`(select "laneId" as lane_id, "afterSeq", "throughSeq"
    from jsonb_to_recordset(${jsonb(slices)}) as slice ("laneId" bigint, "afterSeq" int, "throughSeq" int)) wanted`;
  const inSlice = sql`select * from delivery where lane_id = lane.id and seq > "afterSeq" and seq <= "throughSeq" and ${IS_WAITING}`;
  return withFallbacks(tx, await load(tx, tx.db, lanes, inSlice));
}

export async function loadDelivery(reader: Reader, id: string): Promise<Delivery | undefined> {
  const lanes = sql`(select lane_id from delivery where id = ${id}) wanted`;
  const found = await load(reader, reader.db, lanes, sql`select * from delivery where id = ${id}`);
  return (await withFallbacks(reader, found))[0];
}

/** `lanes` is a relation `wanted` with a `lane_id`, and `ofLane` selects the deliveries of the `lane` row. */
async function load(
  reader: Reader,
  db: Db,
  lanes: RawBuilder<unknown>,
  ofLane: RawBuilder<unknown>,
  { text, follows }: Record<"text" | "follows", RawBuilder<unknown>> = { text: sql`null`, follows: sql`null` },
): Promise<Delivery[]> {
  const { rows } = await sql<Group>`
    select ${STATE_COLUMNS}, subject.deliveries, lane.id as lane_id, lane.flush_through_seq,
      json_build_object('revision', lane.revision, 'catalogRevision', (select revision from catalog_revision),
        'chatKey', lane.chat_key::text, 'follows', ${follows}, 'hasStandaloneDue',
        exists (select from ${standaloneOf(sql`lane.chat_key`)} where due_at <= now()
          and failures < ${sql.lit(FAILURES_AHEAD_MAX)})) as lane_state
    from (
      select lane.owner_id, lane.thread_id, lane.channel_id, grouped.*
      from ${lanes}, lateral (select * from lane where id = wanted.lane_id offset 0) lane, lateral (
        select delivery.conversation_id, json_agg(stored) as deliveries
        from (${ofLane}) delivery
        left join lateral (select * from message where id = delivery.message_id offset 0) message on true,
        lateral (select
          delivery.id, seq, kind, state, reason, reason_params as "reasonParams", failures, message_id as "messageId",
          part_count as "partCount", parts_sent as "partsSent", is_fallback as "isFallback", is_retry as "isRetry",
          cancelled_in_flight as "cancelledInFlight", in_place_refused as "inPlaceRefused", was_held as "wasHeld",
          digest_id as "digestId", is_digest as "isDigest", delivery.created_at as "createdAt",
          replaces is not null and not is_retry and not is_fallback as "isResend",
          next_attempt_at as "nextAttemptAt", ${text} as text,

          case when message.id is not null then json_build_object('position', position, 'urgent', urgent,
            'completedAt', completed_at, 'answerMode', answer_mode, 'byTool', by_tool, 'editCount', message.edit_count,
            'expiresAt', message.expires_at, 'retractedAt', retracted_at, 'hasFiles', has_files,
            'traceparent', traceparent) end as message,

          (select json_build_object('state', state, 'attemptToken', attempt_token, 'crashes', crashes,
              'unknownAt', unknown_at, 'repeatAt', repeat_at, 'isStored', operation is not null)
            from outbound where key = ${partKeyOf(sql`delivery.id`, sql`parts_sent`)}) as "nextPart",

          (select json_build_object('state', state, 'expiresAt', expires_at)
            from question where question.message_id = message.id) as question,

          -- Only an answer has a draft.
          case when delivery.conversation_id is not null and kind = 'REPLY' then (
            select json_build_object('key', key, 'providerId', provider_id,
              'isLatest', (sent_at > coalesce(lane.last_sent_at, '-infinity')) is true and not ${IS_DRAFT_INTERRUPTED})
            from ${standaloneOf(sql`lane.chat_key`)}
            where draft ->> 'replyId' = message_id::text and provider_id is not null limit 1) end as draft,

          case when collapse_key is null then false else exists (
            select from message later join delivery on delivery.message_id = later.id
            where later.thread_id = message.thread_id and later.collapse_key = message.collapse_key
              and later.position > message.position and later.retracted_at is null
              and delivery.lane_id = lane.id and delivery.state not in ('SKIPPED', 'FAILED')) end as "isSuperseded",

          -- A digest that ended unsent counts for nothing, and its replies go by themselves again.
          case when digest_id is not null then (
            select case when digest.state in ('SENT', 'DELIVERED', 'READ') then 'sent'
              when ${isWaitingAs("digest")} then 'waiting' end
            from delivery digest where digest.id = delivery.digest_id) end as digest) stored
        group by delivery.conversation_id) grouped) subject
    ${STATE_JOINS}`.execute(db);
  if (!rows[0]) return [];
  const catalog = await reader.catalog.atRevision(reader.db, rows[0].catalogRevision);
  const deliveries: Delivery[] = [];
  for (const group of rows) {
    const state = stateOf(group, catalog);
    if (!state) continue;
    for (const stored of group.deliveries) {
      const copy = stored.kind === "REPLY" ? null : await loadCopy(reader, stored.messageId, group.laneId);
      deliveries.push(deliveryOf(stored, group, state, copy));
    }
  }
  return deliveries.sort((a, b) => a.seq - b.seq);
}

function deliveryOf(stored: Stored, group: Group, state: ThreadChannelState, copy: ReplyCopy | null): Delivery {
  const { message, nextPart, question } = stored;
  const queuedAt = new Date(stored.createdAt);
  const editCount = message?.editCount ?? 0;
  const ofReply =
    message &&
    factsOfReply(
      {
        ...message,
        completedAt: dateOf(message.completedAt),
        expiresAt: dateOf(message.expiresAt),
        retractedAt: dateOf(message.retractedAt),
      },
      question && { ...question, expiresAt: new Date(question.expiresAt) },
    );
  const reply: ReplyFacts = {
    ...replyCompletedAt(queuedAt),
    ...ofReply,
    queuedAt,
    skipsHolds: ofReply?.skipsHolds === true || stored.seq <= group.flushThroughSeq,
    isFallback: stored.isFallback,
    isRetry: stored.isRetry,
    cancelledInFlight: stored.cancelledInFlight,
    repeatAt: dateOf(nextPart?.repeatAt),
    hasBegun: stored.partsSent > 0 || Boolean(nextPart?.unknownAt ?? nextPart?.attemptToken),
    isSuperseded: stored.isSuperseded,
    digest: stored.digest,
    amendment:
      copy && stored.kind !== "REPLY" ? amendmentFacts({ ...stored, kind: stored.kind, editCount }, copy, state) : null,
  };
  return {
    id: stored.id,
    seq: stored.seq,
    kind: stored.kind,
    state: stored.state,
    reason: stored.reason,
    reasonParams: stored.reasonParams,
    partCount: stored.partCount,
    partsSent: stored.partsSent,
    failures: stored.failures,
    wasHeld: stored.wasHeld,
    digestId: stored.digestId,
    isDigest: stored.isDigest,
    inPlaceRefused: stored.inPlaceRefused,
    text: stored.text,
    draft: stored.draft,
    isResend: stored.isResend,
    nextAttemptAt: dateOf(stored.nextAttemptAt),
    nextPart: nextPart && { ...nextPart, unknownAt: dateOf(nextPart.unknownAt) },
    isUrgent: message?.urgent ?? false,
    hasFiles: message?.hasFiles ?? false,
    editCount,
    traceparent: message?.traceparent ?? null,
    copy,
    laneId: group.laneId,
    lane: group.laneState,
    facts: factsOf(state, stored.messageId, reply),
  };
}

function dateOf(time: string | null | undefined): Date | null {
  return time ? new Date(time) : null;
}

/** Adds how the owner's fallback channel stands, for each reply that may still go there. */
async function withFallbacks(reader: Reader, deliveries: Delivery[]): Promise<Delivery[]> {
  const all = deliveries.map(({ facts }) => facts).filter(({ preferences }) => preferences.fallbackChannel);
  if (all.length === 0) return deliveries;
  const { rows } = await sql<{ messageId: string }>`
    select message_id from delivery where message_id = any(${all.map(({ messageId }) => messageId)}::uuid[])
      and (is_fallback or channel_id = (select fallback_channel from person where id = owner_id))`.execute(reader.db);
  const served = new Set(rows.map((row) => row.messageId));
  const threads = new Map(all.map(({ ownerId, threadId }) => [threadId, { ownerId, threadId }]));
  const states = groupBy((await loadStates(reader, [...threads.values()])).flat(), ({ threadId }) => threadId);
  return deliveries.map(({ facts, ...delivery }) => {
    const fallback = fallbackAmong(states.get(facts.threadId) ?? [], () => served.has(facts.messageId));
    return { ...delivery, facts: { ...facts, fallback } };
  });
}
