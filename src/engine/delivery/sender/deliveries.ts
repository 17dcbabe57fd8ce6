import type { Operation } from "../../../db/json-columns.ts";
import { pause } from "../../../util/wakeup.ts";
import type { Tx } from "../../core.ts";
import { type Decision, decide, digestAmong, rerouteTime } from "../../push/decide.ts";
import { lockPerson } from "../../transactions/locks.ts";
import { foldIntoDigest } from "../digest.ts";
import type { Delivery } from "../load-deliveries.ts";
import { lockLane } from "../lock.ts";
import { loadParts, partKey } from "../outbound.ts";
import { redecideWaiting } from "../redecide.ts";
import { needsNewHeading } from "../render/heading.ts";
import { standingOf } from "../render/reply.ts";
import { type LaneRun, PartAttempt } from "./parts.ts";
import type { DueMessage, Next } from "./send.ts";

/** The sender sits out a rate limit this short, instead of writing a new hold for every reply that waits in the chat. */
const SHORT_WAIT_MS = 2000;

/** The next part of a lane's first delivery. */
export function duePart(run: LaneRun, first: Delivery): DueMessage {
  const { id, partsSent, nextPart, facts } = first;
  return {
    key: partKey(id, partsSent),
    ownerId: facts.ownerId,
    attemptToken: nextPart?.attemptToken ?? null,
    unknownAt: nextPart?.unknownAt ?? null,
    needsPing: facts.backoff?.needsPing ?? false,
    async decide() {
      const instead = await settleWithoutSending(run, first);
      if (instead) return instead;
      const stored = nextPart?.isStored ? await loadParts(run.context.core, id, partsSent) : [];
      if (hasStaleHeading(first, stored)) {
        await run.context.transact(run.claim, (tx) => forgetRendering(tx, first));
        return "readAgain";
      }
      const turn = await run.context.paceOf(run.claim.channelId).waitForTurn(run.claim);
      if (turn === "none") return "release";
      // The decision may not have outlasted a wait. The claim keeps its turn while the lane is read again.
      return turn === "afterWait" ? "readAgain" : new PartAttempt(run, first, partsSent, stored);
    },
  };
}

/** Stored parts that have waited may now follow somebody else's reply, and must say who is speaking. */
function hasStaleHeading(delivery: Delivery, [part]: readonly Operation[]): boolean {
  const { facts, isResend } = delivery;
  // A resend that is rendered again repeats the parts that did arrive. Only a question is worth that.
  if (part?.type !== "post" || !part.follows || facts.reply.hasBegun || (isResend && !facts.reply.question))
    return false;
  return needsNewHeading(part.follows, standingOf(delivery));
}

/** The first part's row stays, since it counts the message's failures. */
async function forgetRendering(tx: Tx, { id, laneId }: Delivery): Promise<void> {
  await lockLane(tx, laneId);
  await tx.db.deleteFrom("outbound").where("deliveryId", "=", id).where("part", ">", 0).execute();
  await tx.db.updateTable("outbound").set({ operation: null }).where("deliveryId", "=", id).execute();
}

/** Deals with a lane whose first delivery cannot be sent as it stands. Undefined if that delivery can be sent. */
async function settleWithoutSending({ context, claim, ahead }: LaneRun, first: Delivery): Promise<Next | undefined> {
  const { facts } = first;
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
