import { sql } from "kysely";
import pLimit from "p-limit";
import { jsonb, NOW } from "../../db/sql.ts";
import { statement } from "../../db/statements.ts";
import { earliest } from "../../util/time.ts";
import type { ReasonCode } from "../../vocabulary/enums.ts";
import type { Core, Tx } from "../core.ts";
import { type Decision, decide } from "../push/decide.ts";
import { lockPerson } from "../transactions/locks.ts";
import { isRefusal, mapBatched, orRefusal, sharedTransaction } from "../transactions/shared-transaction.ts";
import { transact } from "../transactions/transaction.ts";
import { announceChange, eventsOf, statusOf } from "./changes.ts";
import { deliverFallback } from "./enqueue.ts";
import { type Delivery, type LaneSlice, loadWaiting } from "./load-deliveries.ts";
import { askToReopen, deleteUnsentParts } from "./outbound.ts";
import { IS_WAITING } from "./waiting.ts";

/** A backlog is decided in pages, so that it neither fills the memory nor keeps the event loop from other people. */
const DELIVERIES_PER_PAGE = 500;

/** A person with more waiting deliveries than this is decided alone, so that the others' locks are not held meanwhile. */
const SHARED_DELIVERIES_MAX = 20;

/** These reasons end a delivery although its channel is on. */
const SKIPS_WHILE_ON: readonly ReasonCode[] = ["REROUTED", "SEEN_IN_PORTAL", "EXPIRED", "SUPERSEDED"];

interface Scope {
  readonly ownerId: string;
  readonly threadId?: string | null;
  readonly channelId?: string;
}

interface Decided {
  readonly delivery: Delivery;
  readonly decision: Decision;
}

/** What a lane's waiting deliveries add up to. */
interface LanePlan {
  readonly id: string;
  /** Of the first delivery that still waits. */
  firstSeq?: number;
  dueAt?: Date;
  /** The lane has something to send now. */
  isReady?: boolean;
  /** Absent while a part is in flight: the lane stays with the chat whose claimant sends that part. */
  chatKey?: string;
}

/**
 * Decides the waiting deliveries in scope again, in the transaction that changed their facts. A delivery that may no
 * longer be sent is settled now, so undoing the change does not bring the delivery back. The caller holds the person's
 * or the thread's lock.
 */
export async function redecideWaiting(tx: Tx, ...scopes: Scope[]): Promise<void> {
  const lanes = (await mapBatched(scopes, (scope) => raiseRevisions(tx.db, scope))).flat();
  if (lanes.length === 0) return;
  const plans = new Map<string, LanePlan>(lanes.map(({ laneId }) => [laneId, { id: laneId }]));
  const rerouted = new Map<string, Delivery>();
  const behindWindow = new Map<string, Delivery>();
  let hasDroppedDigest = false;

  for (const page of pagesOf(lanes)) {
    const idle: Decided[] = [];
    const inFlight: Decided[] = [];
    for (const delivery of await loadWaiting(tx, page)) {
      const { facts } = delivery;
      // A reply falls back once at most, whichever of its deliveries asks first.
      const decision = decide(rerouted.has(facts.messageId) ? { ...facts, fallback: null } : facts);
      const plan = plans.get(delivery.laneId);
      if (plan) addToPlan(plan, { delivery, decision });
      (isInFlight(delivery) ? inFlight : idle).push({ delivery, decision });
      if (isInFlight(delivery)) continue;
      if (decision.reasonParams?.fallback) rerouted.set(facts.messageId, delivery);
      if (decision.reason === "WINDOW_CLOSED") behindWindow.set(`${facts.channel.id} ${facts.ownerId}`, delivery);
      hasDroppedDigest ||= delivery.isDigest && decision.verdict === "SKIP";
    }
    await markCancelled(tx, inFlight);
    await recordDecisions(tx, idle);
  }
  await reschedule(tx, [...plans.values()]);

  // These come after the plans are written, since the plans know nothing of the deliveries that are added here.
  for (const { id, facts } of rerouted.values()) await deliverFallback(tx, facts, id);
  for (const { facts } of behindWindow.values()) await askToReopen(tx, facts);
  // The replies that a dropped digest stood for were decided before the digest was, and now go by themselves.
  if (hasDroppedDigest) await redecideWaiting(tx, ...scopes);
}

/** For a change that alters no decision, but how a reply is sent. A sender that has read ahead must read again. */
export async function outdateReads(tx: Tx, scope: Scope): Promise<void> {
  await raiseRevisions(tx.db, scope);
}

/** Decides every person's waiting deliveries on these channels again, after the operator changed the channels. */
export async function redecideChannels(core: Core, channelIds: readonly string[]): Promise<void> {
  if (channelIds.length === 0) return;
  const scopes = await core.db
    .selectFrom("lane")
    .select(["ownerId", "channelId"])
    .select(sql<number>`sum(last_seq - cursor)::int`.as("waiting"))
    .where("channelId", "in", channelIds)
    .where("dueAt", "is not", null)
    .groupBy(["ownerId", "channelId"])
    .execute();
  // Those who run alone do so one at a time, but a person whose lock is taken steps aside for the others.
  const limit = pLimit(1);
  const redecide = sharedTransaction<(typeof scopes)[number], void>(
    core,
    ({ ownerId }) => ownerId,
    async (tx, people) => {
      const locks = await mapBatched(people, ({ ownerId }) => orRefusal(lockPerson(tx, ownerId)));
      await redecideWaiting(tx, ...people.filter((_, index) => !isRefusal(locks[index])));
      return locks;
    },
    {
      name: "decisions",
      mayShare: ({ waiting }) => waiting <= SHARED_DELIVERIES_MAX,
      alone: (core, work) => transact(core, work, { limit }),
    },
  );
  await mapBatched(scopes, redecide);
}

/** Ends these channels' backoffs, because their gateway was changed or has announced itself. */
export async function resumeChannels(core: Core, channelIds: readonly string[]): Promise<void> {
  if (channelIds.length === 0) return;
  await core.db
    .updateTable("chatBackoff")
    .set({ until: NOW })
    .where("channelId", "in", channelIds)
    .where("reason", "<>", "RATE_LIMITED")
    .where("until", ">", NOW)
    .execute();
  await redecideChannels(core, channelIds);
}

function isInFlight({ nextPart }: Delivery): boolean {
  return Boolean(nextPart?.attemptToken);
}

/** Locks the lanes that have waiting deliveries. The new revision stops a sender that decided on the old facts. */
const raiseRevisions = statement<Scope, LaneSlice>(
  { ownerId: "text", threadId: "uuid", channelId: "text" },
  (item) => sql`
    with ${item} update lane set revision = revision + 1 from item
    where owner_id = "ownerId" and due_at is not null
      and ("threadId" is null or thread_id = "threadId") and ("channelId" is null or channel_id = "channelId")
    returning index, id as lane_id, cursor as after_seq, last_seq as through_seq`,
);

function* pagesOf(lanes: readonly LaneSlice[]): Generator<LaneSlice[]> {
  let page: LaneSlice[] = [];
  let room = DELIVERIES_PER_PAGE;
  for (const lane of lanes) {
    for (let { afterSeq } = lane; afterSeq < lane.throughSeq; ) {
      const throughSeq = Math.min(lane.throughSeq, afterSeq + room);
      page.push({ laneId: lane.laneId, afterSeq, throughSeq });
      room -= throughSeq - afterSeq;
      afterSeq = throughSeq;
      if (room > 0) continue;
      yield page;
      [page, room] = [[], DELIVERIES_PER_PAGE];
    }
  }
  if (page.length > 0) yield page;
}

/** Takes a lane's deliveries in order. */
function addToPlan(plan: LanePlan, { delivery, decision }: Decided): void {
  if (decision.verdict === "SKIP" && !isInFlight(delivery)) return;
  plan.firstSeq ??= delivery.seq;
  // A reply that waits for its digest does not hold the lane up.
  if (decision.reason === "IN_DIGEST") return;
  if (plan.dueAt) {
    // Behind a held delivery nothing is sent, but another hold may end in a skip or a fallback.
    if (decision.verdict === "HOLD") plan.dueAt = earliest(plan.dueAt, decision.lookAgainAt);
    return;
  }
  const heldUntil = decision.verdict === "HOLD" && !isInFlight(delivery) ? decision.lookAgainAt : undefined;
  plan.isReady = !heldUntil;
  plan.dueAt = heldUntil ?? delivery.facts.now;
  plan.chatKey = isInFlight(delivery) ? undefined : delivery.facts.chatKey;
}

/** A part in flight cannot be called back. The mark keeps its delivery from going on if the channel is turned on again. */
async function markCancelled(tx: Tx, inFlight: readonly Decided[]): Promise<void> {
  const ids = inFlight
    .filter(({ decision }) => decision.verdict === "SKIP" && !SKIPS_WHILE_ON.includes(decision.reason))
    .map(({ delivery }) => delivery.id);
  if (ids.length > 0)
    await tx.db.updateTable("delivery").set({ cancelledInFlight: true }).where("id", "in", ids).execute();
}

async function recordDecisions(tx: Tx, decided: readonly Decided[]): Promise<void> {
  const rows = decided.flatMap(({ delivery, decision }) => {
    const status = statusOf(decision);
    const digestId = delivery.facts.reply.digest ? delivery.digestId : null;
    // Only news makes an event. A new time for the same hold is written without an event.
    const isNews =
      status.state !== delivery.state ||
      status.reason !== delivery.reason ||
      status.reasonParams?.until !== delivery.reasonParams?.until;
    const hasSamePlan =
      digestId === delivery.digestId &&
      status.nextAttemptAt?.getTime() === delivery.nextAttemptAt?.getTime() &&
      status.reasonParams?.fallbackLater === delivery.reasonParams?.fallbackLater;
    return isNews || !hasSamePlan
      ? [{ id: delivery.id, threadId: delivery.facts.threadId, isNews, digestId, ...status }]
      : [];
  });
  if (rows.length === 0) return;
  for (const threadId of new Set(rows.map((row) => row.threadId))) announceChange(tx, threadId);
  await sql`
    with changed as (
      update delivery set state = status.state, reason = status.reason, reason_params = status."reasonParams",
        next_attempt_at = status."nextAttemptAt", digest_id = status."digestId", was_held = was_held or status.state = 'HELD',
        updated_at = case when "isNews" then ${NOW} else updated_at end
      from jsonb_to_recordset(${jsonb(rows)}) as status (id uuid, "isNews" bool, "digestId" uuid,
        state delivery_state, reason reason_code, "reasonParams" jsonb, "nextAttemptAt" timestamptz)
      where delivery.id = status.id
      returning delivery.*, "isNews"
    ) ${eventsOf(sql`changed where "isNews" order by seq`)}`.execute(tx.db);
  const skipped = decided.filter(({ delivery, decision }) => decision.verdict === "SKIP" && delivery.nextPart);
  await deleteUnsentParts(
    tx,
    skipped.map(({ delivery }) => delivery.id),
  );
}

/** Moves each lane's cursor up to the first delivery that still waits, and says when to look at the lane again. */
async function reschedule(tx: Tx, plans: readonly LanePlan[]): Promise<void> {
  if (plans.some(({ isReady }) => isReady)) tx.hint("outboundDue");
  await sql`
    update lane set
      cursor = coalesce("firstSeq" - 1, last_seq),
      -- A lane that was due already keeps its place among its chat's lanes.
      due_at = case when "firstSeq" is null then null when "isReady" is false then "dueAt" else least(due_at, "dueAt", ${NOW}) end,
      chat_key = case when "firstSeq" is not null then coalesce("chatKey", chat_key) end
    from jsonb_to_recordset(${jsonb(plans)}) as plan (id bigint, "firstSeq" int, "dueAt" timestamptz, "isReady" bool, "chatKey" bigint)
    where lane.id = plan.id
      -- The deliveries of a channel that is not installed here were not read, so their lanes stay as they are.
      and ("firstSeq" is not null or not exists (
        select from delivery where lane_id = lane.id and seq > lane.cursor and ${IS_WAITING}))`.execute(tx.db);
}
