import assert from "node:assert";
import { randomUUID } from "node:crypto";
import type { Accepted, Destination, Transport } from "../../../channels/kit/channel.ts";
import { isTransientDbError } from "../../../db/database.ts";
import type { Operation } from "../../../db/json-columns.ts";
import { after } from "../../../util/time.ts";
import { pause } from "../../../util/wakeup.ts";
import { decide, reasonForSend } from "../../push/decide.ts";
import { lockPerson } from "../../transactions/locks.ts";
import { hintsOfChange } from "../changes.ts";
import type { Delivery } from "../load-deliveries.ts";
import { lockLane } from "../lock.ts";
import { partKey, storeParts } from "../outbound.ts";
import { renderDelivery, standingOf } from "../render/reply.ts";
import {
  type AttemptStart,
  type AttemptSuccess,
  hasFollowUp,
  type LaneUpdate,
  type LaneUpdateResult,
  recordSuccess,
} from "./attempts.ts";
import type { Call } from "./call.ts";
import type { ChatClaim } from "./chat-claim.ts";
import { ROW_LOCK_RETRY_MS, type SenderContext } from "./context.ts";
import { recordRenderFailure } from "./render-failures.ts";
import type { Attempt, Next } from "./send.ts";

/** The sender's work on one read of a lane. It lasts while the database confirms at each start that the facts still hold. */
export interface LaneRun {
  readonly context: SenderContext;
  readonly claim: ChatClaim;
  /** The deliveries behind the one that is being sent. */
  readonly ahead: Delivery[];
  readonly readAtMs: number;
  readonly sliceEndMs: number;
}

/** One try at sending one part of a delivery. */
export class PartAttempt implements Attempt {
  readonly key: string;
  readonly token = randomUUID();
  readonly transport: Transport;
  readonly to: Destination;
  readonly #run: LaneRun;
  readonly #delivery: Delivery;
  readonly #part: number;
  /** This part and those after it. Empty until the delivery is rendered. */
  #operations: readonly Operation[];

  constructor(run: LaneRun, delivery: Delivery, part: number, operations: readonly Operation[]) {
    const { channel, to } = delivery.facts;
    assert(channel.transport && to, "a SEND decision needs a transport and a destination");
    this.key = partKey(delivery.id, part);
    this.transport = channel.transport;
    this.to = to;
    this.#run = run;
    this.#delivery = delivery;
    this.#part = part;
    this.#operations = operations;
  }

  get call(): Attempt["call"] {
    return this.#operations.length > 0 ? this.#renderedCall() : () => this.#render();
  }

  async recordStart(): Promise<boolean> {
    const { context, claim } = this.#run;
    const result = await context.updateLane(claim, { laneId: this.#delivery.laneId, start: this.#start() });
    if (!result) await pause(ROW_LOCK_RETRY_MS, claim.ending);
    return result?.started ?? false;
  }

  async recordAccepted(accepted: Accepted): Promise<Attempt | Next> {
    const { context, claim } = this.#run;
    const delivery = this.#delivery;
    const { laneId, facts } = delivery;
    const pace = context.paceOf(claim.channelId);
    const success = this.#success(accepted, pace.isContended);
    if (hasFollowUp(delivery)) {
      await context.transact(claim, async (tx) => {
        await lockPerson(tx, facts.ownerId);
        await lockLane(tx, laneId);
        await recordSuccess(tx, delivery, success);
      });
      return success.isLast || pace.isContended ? "release" : "readAgain";
    }
    // At a provider's pace, the next part must wait for its turn before it starts.
    const goesOn = !success.yields && !claim.ending.aborted && !pace.isLimited;
    const next = goesOn ? this.#next() : undefined;
    const result = await updateOnceUnlocked(this.#run, { laneId, success, start: next ? next.#start() : undefined });
    for (const hint of hintsOfChange(facts.threadId)) context.core.hints.publish(hint);
    if (!result?.succeeded || result.emptied || success.yields) return "release";
    if (next && result.started) return next;
    return pace.isContended ? "release" : "readAgain";
  }

  /** The next part of the same delivery or the first part of the next, if the facts that were read still say SEND. */
  #next(): PartAttempt | undefined {
    const run = this.#run;
    const rest = this.#operations.slice(1);
    const delivery = rest.length > 0 ? this.#delivery : run.ahead.shift();
    if (!delivery) return undefined;
    const now = after(delivery.facts.now, performance.now() - run.readAtMs);
    const reply = rest.length > 0 ? { ...delivery.facts.reply, hasBegun: true } : delivery.facts.reply;
    if (decide({ ...delivery.facts, reply, now }).verdict !== "SEND") return undefined;
    if (rest.length > 0) return new PartAttempt(run, delivery, this.#part + 1, rest);
    // These depend on what was sent just now, or were not read whole, so the lane is read again for them.
    const needsOwnRead =
      !delivery.text ||
      delivery.nextPart ||
      delivery.draft ||
      delivery.copy ||
      (delivery.wasHeld && delivery.facts.preferences.digest);
    if (needsOwnRead || delivery.facts.chatKey !== this.#delivery.facts.chatKey) return undefined;
    const follows = this.#operations[0]?.type === "post" ? "ownThread" : delivery.lane.follows;
    return new PartAttempt(run, { ...delivery, lane: { ...delivery.lane, follows } }, 0, []);
  }

  /**
   * A reply of one message is sent at once, and is rendered again if it has to wait. Anything else is stored, so that
   * later attempts send the same parts. Storing ends the attempt, and so there is no call.
   */
  async #render(): Promise<Call | undefined> {
    const { context, claim } = this.#run;
    const { key, token, transport, to } = this;
    const delivery = this.#delivery;
    try {
      this.#operations = await renderDelivery(context.core, { delivery, transport, to });
      assert(this.#operations.length > 0, "a rendering has at least one part");
    } catch (err) {
      if (!isTransientDbError(err)) return void (await recordRenderFailure(context, claim, { key, token }, err));
    }
    // A question's buttons must be stored before anyone can press them.
    const isSimple =
      delivery.kind === "REPLY" &&
      !delivery.facts.reply.question &&
      !delivery.hasFiles &&
      !delivery.isDigest &&
      !transport.looksUpByText &&
      !delivery.nextPart?.unknownAt;
    if (isSimple && this.#operations.length === 1) return this.#renderedCall();
    await this.#store();
    return undefined;
  }

  #store(): Promise<void> {
    const { context, claim } = this.#run;
    const { id: deliveryId, laneId, lane, editCount } = this.#delivery;
    return context.transact(claim, async (tx) => {
      const revision = await lockLane(tx, laneId);
      const { numUpdatedRows } = await tx.db
        .updateTable("outbound")
        .set({ state: "QUEUED", attemptToken: null })
        .where((where) => where.and({ key: this.key, attemptToken: this.token }))
        .executeTakeFirst();
      // The reply may have been edited or retracted since it was read.
      if (numUpdatedRows === 0n || revision !== lane.revision || this.#operations.length === 0) return;
      const of = { deliveryId, channelId: claim.channelId, chat: this.to.chat, editCount };
      const { follows } = standingOf(this.#delivery);
      const parts = this.#operations.map((part) =>
        part.type === "post" && part.place === 0 ? { ...part, follows } : part,
      );
      await storeParts(tx, of, this.#part, parts);
    });
  }

  #renderedCall(): Call {
    const { key, transport, to } = this;
    const { facts, draft, failures, traceparent, isUrgent } = this.#delivery;
    const expiresAt = facts.reply.question?.deadline ?? facts.reply.expiresAt;
    const [operation] = this.#operations;
    const isRendered = operation?.type === "post" || operation?.type === "edit" || operation?.type === "delete";
    assert(isRendered && facts.threadId, "a part is rendered before it is sent");
    // A draft that stands before a later message of the thread would put the answer out of order.
    const takesDraft = this.#part === 0 && draft?.isLatest && transport.drafting?.(to)?.style === "inPlace";
    return {
      key,
      transport,
      to,
      operation,
      thread: { id: facts.threadId, title: facts.title },
      reply: { id: facts.messageId, isUrgent, expiresInMs: expiresAt && expiresAt.getTime() - facts.now.getTime() },
      failures,
      traceparent,
      inPlaceOf: takesDraft ? draft.providerId : undefined,
    };
  }

  #start(): AttemptStart {
    const { id, nextPart, editCount, lane } = this.#delivery;
    // The first attempt may have died in the renderer. This attempt only renders, so a death in it counts as a
    // crash of the renderer and not as a second unknown outcome.
    const onlyRenders = this.#operations.length === 0 && nextPart?.unknownAt;
    return {
      nextKey: this.key,
      nextToken: this.token,
      nextDeliveryId: id,
      nextPart: this.#part,
      nextState: onlyRenders ? "RENDERING" : "SENDING",
      nextChat: this.to.chat,
      editCount,
      laneRevision: lane.revision,
      catalogRevision: lane.catalogRevision,
    };
  }

  #success({ providerId }: Accepted, othersWait: boolean): AttemptSuccess {
    const { id: deliveryId, seq, isDigest, facts } = this.#delivery;
    const isLast = this.#operations.length === 1;
    return {
      key: this.key,
      token: this.token,
      deliveryId,
      seq,
      part: this.#part,
      isLast,
      reason: reasonForSend(facts),
      providerId,
      movesCursor: isLast && !isDigest,
      // The lane gives up its place only after a reply's last part, so that two replies' parts do not interleave.
      yields: isLast && (othersWait || performance.now() > this.#run.sliceEndMs),
    };
  }
}

/** A success must be recorded, so this waits while another transaction has the lane's row locked. */
async function updateOnceUnlocked(
  { context, claim }: LaneRun,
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
