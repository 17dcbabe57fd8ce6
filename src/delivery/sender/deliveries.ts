import assert from "node:assert";
import { randomUUID } from "node:crypto";
import type { Accepted, Destination, SendOutcome, Transport } from "../../channels/channel.ts";
import type { Claim } from "../../core/claims.ts";
import { lockPerson } from "../../core/locks.ts";
import { isTransientDbError } from "../../db/database.ts";
import type { Operation } from "../../db/json-columns.ts";
import { type Decision, decide, digestAmong, reasonForSend, rerouteTime } from "../../push/decide.ts";
import { after } from "../../runtime/time.ts";
import { pause } from "../../runtime/wakeup.ts";
import { hintsOfChange } from "../changes.ts";
import { foldIntoDigest } from "../digest.ts";
import { type Delivery, lockLane } from "../load-deliveries.ts";
import { loadParts, partKey, storeParts } from "../outbound.ts";
import { redecideWaiting } from "../redecide.ts";
import { renderDelivery } from "../render.ts";
import {
  type AttemptStart,
  type AttemptSuccess,
  hasFollowUp,
  type LaneUpdate,
  type LaneUpdateResult,
  recordSuccess,
} from "./attempts.ts";
import { type Call, callTransport, lookUp, pingIfNeeded } from "./call.ts";
import { ROW_LOCK_RETRY_MS, type SenderContext } from "./context.ts";
import { recordAbandoned, recordFailure, recordRenderFailure, recordUnreachable } from "./failures.ts";

/** The sender sits out a rate limit this short, instead of writing a new hold for every reply that waits in the chat. */
const SHORT_WAIT_MS = 2000;

/** Whether the sender reads the chat again, or gives up its claim. */
type Next = "readAgain" | "release";

/** A lane's next deliveries, as they were read. */
interface Batch {
  readonly first: Delivery;
  readonly ahead: Delivery[];
  readonly sliceEndMs: number;
}

/** One try at sending one part of a delivery. */
interface Attempt {
  readonly delivery: Delivery;
  readonly part: number;
  readonly key: string;
  /** Tells this attempt's record from any other attempt's. */
  readonly token: string;
  readonly transport: Transport;
  readonly to: Destination;
  /** This part and those after it. Empty until the delivery is rendered. */
  readonly operations: readonly Operation[];
}

/** Sends a lane's deliveries in order, for as long as the database confirms at each start that their facts still hold. */
export async function sendDeliveries(context: SenderContext, claim: Claim, batch: Batch): Promise<Next> {
  const readAtMs = performance.now();
  const { first } = batch;
  const instead = await settleWithoutSending(context, claim, batch);
  if (instead) return instead;

  const stored = first.nextPart?.isStored ? await loadParts(context.core, first.id, first.partsSent) : [];
  let attempt: Attempt | undefined = attemptAt(first, first.partsSent, stored);

  // After an unknown outcome, ask before sending: is the provider back, and did the part arrive after all?
  const unknownAt = stored.length > 0 && first.nextPart?.unknownAt;
  let known: SendOutcome | null = await pingIfNeeded(attempt, first.facts.backoff, claim);
  if (!known && unknownAt) known = await lookUp(context, callOf(attempt), unknownAt, claim);
  if (known && known.kind !== "accepted") {
    const chat = { ownerId: first.facts.ownerId, channelId: claim.channelId, chat: attempt.to.chat };
    await recordUnreachable(context, claim, chat, known);
    return "readAgain";
  }

  let result = await context.updateLane(claim, { laneId: first.laneId, start: startOf(attempt) });
  if (!result) await pause(ROW_LOCK_RETRY_MS, claim.ending);

  while (attempt && result?.started && claim.session.isAlive) {
    // Rendering comes after the attempt's record, so a reply that kills its replica leaves a trace.
    if (attempt.operations.length === 0) attempt = await render(context, claim, attempt);
    if (!attempt || !claim.session.isAlive) break;

    const call = callOf(attempt);
    const outcome = known ?? (await callTransport(context, claim, call));
    known = null;
    if (outcome.kind !== "accepted") {
      await recordFailure(context, claim, { ...attempt, operation: call.operation, failure: outcome });
      break;
    }

    const { delivery } = attempt;
    const success = successOf(attempt, outcome, performance.now() > batch.sliceEndMs);
    if (hasFollowUp(delivery)) {
      await context.transact(claim, async (tx) => {
        await lockPerson(tx, delivery.facts.ownerId);
        await lockLane(tx, delivery.laneId);
        await recordSuccess(tx, delivery, success);
      });
      return success.isLast ? "release" : "readAgain";
    }
    attempt = success.yields || claim.ending.aborted ? undefined : attemptAfter(attempt, batch.ahead, readAtMs);
    result = await updateOnceUnlocked(context, claim, {
      laneId: delivery.laneId,
      success,
      start: attempt && startOf(attempt),
    });
    for (const hint of hintsOfChange(delivery.facts.threadId)) context.core.hints.publish(hint);
    if (!result?.succeeded || result.emptied || success.yields) return "release";
  }
  return claim.session.isAlive ? "readAgain" : "release";
}

/** Deals with a lane whose first delivery cannot be sent as it stands. Undefined if that delivery can be sent. */
async function settleWithoutSending(
  context: SenderContext,
  claim: Claim,
  { first, ahead }: Batch,
): Promise<Next | undefined> {
  const { facts, nextPart } = first;
  // We hold the chat's claim, so the replica that started this attempt has died or lost its claim.
  if (nextPart?.attemptToken) {
    await recordAbandoned(context, claim, { key: partKey(first.id, first.partsSent), token: nextPart.attemptToken });
    return "readAgain";
  }
  const decision = decide(facts);
  const waitMs = shortWaitMs(first, decision);
  if (waitMs !== undefined) {
    await pause(waitMs, claim.ending);
    return "readAgain";
  }
  const isReady = decision.verdict === "SEND" && facts.chatKey === claim.id && facts.channel.transport !== null;
  const folds = isReady && !first.isDigest && digestAmong([first, ...ahead]).length > 0;
  if (isReady && !folds) return undefined;

  // A backoff holds the person's other lanes too, and one transaction does for them all.
  const threadId = decision.verdict === "HOLD" && decision.reason === facts.backoff?.reason ? null : facts.threadId;
  await context.transact(claim, async (tx) => {
    await lockPerson(tx, facts.ownerId);
    if (folds) await foldIntoDigest(tx, first);
    else await redecideWaiting(tx, { ownerId: facts.ownerId, channelId: claim.channelId, threadId });
  });
  return "release";
}

function shortWaitMs({ facts }: Delivery, decision: Decision): number | undefined {
  if (decision.reason !== "RATE_LIMITED" || !facts.backoff) return undefined;
  const waitMs = facts.backoff.until.getTime() - facts.now.getTime();
  // The sender's own read has no fallback, so a reply that may be due for the fallback gets the full decision.
  const reroutesAt = facts.preferences.fallbackChannel ? rerouteTime(facts, decision.reason) : null;
  return waitMs <= SHORT_WAIT_MS && !(reroutesAt && reroutesAt <= facts.now) ? waitMs : undefined;
}

/** The next part of the same delivery or the first part of the next, if the facts that were read still say SEND. */
function attemptAfter(last: Attempt, ahead: Delivery[], readAtMs: number): Attempt | undefined {
  const rest = last.operations.slice(1);
  const delivery = rest.length > 0 ? last.delivery : ahead.shift();
  if (!delivery) return undefined;
  const now = after(delivery.facts.now, performance.now() - readAtMs);
  const reply = rest.length > 0 ? { ...delivery.facts.reply, hasBegun: true } : delivery.facts.reply;
  if (decide({ ...delivery.facts, reply, now }).verdict !== "SEND") return undefined;
  if (rest.length > 0) return attemptAt(delivery, last.part + 1, rest);
  // These depend on what was sent just now, or were not read whole, so the lane is read again for them.
  const needsOwnRead =
    !delivery.text ||
    delivery.nextPart ||
    delivery.draft ||
    delivery.copy ||
    (delivery.wasHeld && delivery.facts.preferences.digest);
  return needsOwnRead || delivery.facts.chatKey !== last.delivery.facts.chatKey
    ? undefined
    : attemptAt(delivery, 0, []);
}

/**
 * Renders a started attempt's delivery. A reply of one message is sent at once, and is rendered again if it has to wait.
 * Anything else is stored, so that later attempts send the same parts. Storing ends the attempt, and returns undefined.
 */
async function render(context: SenderContext, claim: Claim, attempt: Attempt): Promise<Attempt | undefined> {
  const { delivery, key, token, to } = attempt;
  let operations: Operation[] = [];
  try {
    operations = await renderDelivery(context.core, attempt);
    assert(operations.length > 0, "a rendering has at least one part");
  } catch (err) {
    if (!isTransientDbError(err)) return void (await recordRenderFailure(context, claim, attempt, err));
  }
  // A question's buttons must be stored before anyone can press them.
  const isSimple =
    delivery.kind === "REPLY" &&
    !delivery.facts.reply.question &&
    !delivery.hasFiles &&
    !delivery.isDigest &&
    !delivery.nextPart?.unknownAt;
  if (isSimple && operations.length === 1) return { ...attempt, operations };

  await context.transact(claim, async (tx) => {
    const revision = await lockLane(tx, delivery.laneId);
    const { numUpdatedRows } = await tx.db
      .updateTable("outbound")
      .set({ state: "QUEUED", attemptToken: null })
      .where((where) => where.and({ key, attemptToken: token }))
      .executeTakeFirst();
    // The reply may have been edited or retracted since it was read.
    if (numUpdatedRows === 0n || revision !== delivery.lane.revision || operations.length === 0) return;
    const of = { deliveryId: delivery.id, channelId: claim.channelId, chat: to.chat, editCount: delivery.editCount };
    await storeParts(tx, of, attempt.part, operations);
  });
  return undefined;
}

/** A success must be recorded, so this waits while another transaction has the lane's row locked. */
async function updateOnceUnlocked(
  context: SenderContext,
  claim: Claim,
  update: LaneUpdate,
): Promise<LaneUpdateResult | undefined> {
  let result = await context.updateLane(claim, update);
  // A lane that is gone, with its erased owner, has no result either.
  while (
    !result &&
    (await claim.session.db.selectFrom("lane").select("id").where("id", "=", update.laneId).executeTakeFirst())
  ) {
    await pause(ROW_LOCK_RETRY_MS, claim.session.ended);
    result = await context.updateLane(claim, { ...update, start: undefined });
  }
  return result;
}

function attemptAt(delivery: Delivery, part: number, operations: readonly Operation[]): Attempt {
  const {
    channel: { transport },
    to,
  } = delivery.facts;
  assert(transport && to, "a SEND decision needs a transport and a destination");
  return { delivery, part, key: partKey(delivery.id, part), token: randomUUID(), transport, to, operations };
}

function callOf({ delivery, part, key, transport, to, operations: [operation] }: Attempt): Call {
  const { threadId, title } = delivery.facts;
  assert(
    operation && operation.type !== "notice" && operation.type !== "closing" && threadId,
    "a part is rendered before it is sent",
  );
  // A draft that stands before a later message of the thread would put the answer out of order.
  const takesDraft = part === 0 && delivery.draft?.isLatest && transport.drafting?.(to)?.style === "inPlace";
  return {
    key,
    transport,
    to,
    operation,
    thread: { id: threadId, title },
    failures: delivery.failures,
    traceparent: delivery.traceparent,
    inPlaceOf: takesDraft ? delivery.draft?.providerId : undefined,
  };
}

function startOf({ delivery, part, key, token, to, operations }: Attempt): AttemptStart {
  // The first attempt may have died in the renderer. This attempt only renders, so a death in it counts as a
  // crash of the renderer and not as a second unknown outcome.
  const onlyRenders = operations.length === 0 && delivery.nextPart?.unknownAt;
  return {
    nextKey: key,
    nextToken: token,
    nextDeliveryId: delivery.id,
    nextPart: part,
    nextState: onlyRenders ? "RENDERING" : "SENDING",
    nextChat: to.chat,
    editCount: delivery.editCount,
    laneRevision: delivery.lane.revision,
    catalogRevision: delivery.lane.catalogRevision,
  };
}

function successOf(
  { delivery, part, key, token, operations }: Attempt,
  { providerId }: Accepted,
  isSliceOver: boolean,
): AttemptSuccess {
  const { id: deliveryId, seq, isDigest, facts } = delivery;
  const isLast = operations.length === 1;
  const reason = reasonForSend(facts);
  return {
    key,
    token,
    deliveryId,
    seq,
    part,
    isLast,
    reason,
    providerId,
    movesCursor: isLast && !isDigest,
    // The chat is given up only after a reply's last part, so that two replies' parts do not interleave.
    yields: isLast && isSliceOver,
  };
}
