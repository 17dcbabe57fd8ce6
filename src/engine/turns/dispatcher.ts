import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import { isTransientDbError } from "../../db/database.ts";
import { LockBusy } from "../../db/locks.ts";
import { retryWhileDbDown } from "../../db/retry.ts";
import type { Sweeper } from "../../db/sweeper.ts";
import { Job } from "../../util/job.ts";
import { pause, Wakeup } from "../../util/wakeup.ts";
import { type Access, canSeePerson, EVERY_THREAD } from "../access/access.ts";
import type { Core } from "../core.ts";
import { lockThread } from "../threads/lock.ts";
import { mapBatched, sharedTransaction } from "../transactions/shared-transaction.ts";
import { transact, transactOnce } from "../transactions/transaction.ts";
import { type Holder, recordHeartbeats, recordLeaving, resumedTurnsOf } from "./heartbeats.ts";
import {
  type Candidate,
  claimTurns,
  findWaitingTurns,
  hasWaitingTurn,
  type Offer,
  type Taker,
  type TurnClaim,
} from "./offer.ts";
import { HAS_SILENT_REPLIES, HEARTBEAT_MS, reapSilentReplies } from "./reaper.ts";
import { releaseTurn } from "./release.ts";

/** No heartbeat is recorded while the database is down. Afterwards, every replica gets this long to record one. */
const AFTER_OUTAGE_MS = 3 * HEARTBEAT_MS;

const AFTER_ERROR_MS = 250;
/** After a round that found several turns, the next begins no sooner than this, so that more turns share its statements. */
const BUSY_GAP_MS = 50;

interface Subscriber extends Taker, Holder {
  readonly wakeup: Wakeup;
  /** Opened, and not yet handed to the subscriber. */
  readonly unsent: Offer[];
  /** The claims that are under way. */
  readonly claims: Set<Promise<void>>;
}

/** Hands turns to this replica's subscribers, records their heartbeats, and takes back lost turns. */
export class TurnDispatcher {
  readonly #core: Core;
  readonly #subscribers = new Set<Subscriber>();
  readonly #claim: (claim: TurnClaim) => Promise<Offer | undefined>;
  readonly #jobs: Job[];
  readonly #timer: NodeJS.Timeout;

  constructor(core: Core, sweeper: Sweeper) {
    this.#core = core;
    this.#claim = sharedTransaction(core, ({ threadId }) => threadId, claimTurns, {
      name: "offers",
      // A claim must not wait for a lock, since the subscriber's next round waits for the claim.
      alone: transactOnce,
    });
    const heartbeat = new Job("record turn heartbeats", core.log, () => recordHeartbeats(core.db, this.#all));
    const search = new Job("look for waiting turns", core.log, () => this.#wakeThoseWithWork());
    const reaper = new Job("take back lost turns", core.log, async (stopping) => {
      if (sweeper.connectedMs > AFTER_OUTAGE_MS) await reapSilentReplies(core, stopping);
    });
    this.#jobs = [heartbeat, search, reaper];
    this.#timer = setInterval(() => {
      if (this.#all.some(({ turnIds }) => turnIds.size > 0)) heartbeat.wake();
    }, HEARTBEAT_MS);
    core.hints.on(["turns"], search.wake);
    sweeper.sweep(() => hasWaitingTurn(this.#all.map(({ access }) => access.assistantId)), search.wake);
    sweeper.sweep(() => sql`exists (${resumedTurnsOf(this.#all)})`, heartbeat.wake);
    sweeper.sweep(() => HAS_SILENT_REPLIES, reaper.wake);
  }

  /**
   * Turns are opened only when the subscriber asks for the next, so a subscriber that stops reading gets no more.
   * `missedLast` says that the last offer was not sent. That turn gets no heartbeat, and so is offered again.
   */
  async *offers(
    access: Access,
    concurrency: number,
    signal: AbortSignal,
    missedLast: () => boolean,
  ): AsyncGenerator<Offer> {
    const subscriber: Subscriber = {
      id: randomUUID(),
      access,
      concurrency,
      busyOwnerIds: new Set(),
      wakeup: new Wakeup(),
      turnIds: new Set(),
      unsent: [],
      claims: new Set(),
    };
    this.#subscribers.add(subscriber);
    this.#core.hints.until(signal, ["turns", access.assistantId ?? ""], (ownerId) => {
      if (ownerId === undefined || canSeePerson(access, ownerId)) subscriber.wakeup.ring();
    });
    let gap: Promise<void> | undefined;
    try {
      while (!signal.aborted) {
        const offer = subscriber.unsent.shift();
        if (offer) {
          yield offer;
          if (missedLast()) subscriber.turnIds.delete(offer.id);
          continue;
        }
        if (subscriber.claims.size === 0) {
          await gap;
          const candidates = await retryWhileDbDown(signal, () => findWaitingTurns(this.#core, subscriber));
          if (signal.aborted) return;
          if (candidates.length > 1) gap = pause(BUSY_GAP_MS, signal);
          for (const candidate of candidates) this.#startClaim(subscriber, candidate, signal);
        }
        await subscriber.wakeup.wait(signal);
      }
    } finally {
      this.#subscribers.delete(subscriber);
      await Promise.all(subscriber.claims);
      // If these fail, the reaper takes the turn back a little later.
      await recordLeaving(this.#core.db, subscriber).catch(() => {});
      for (const { reply } of subscriber.unsent) await releaseTurn(this.#core, access, reply.id).catch(() => {});
    }
  }

  /** Each offer goes out when its own claim is done, so a locked thread does not hold up the others of its round. */
  #startClaim(subscriber: Subscriber, candidate: Candidate, signal: AbortSignal): void {
    const { id: subscriberId, turnIds, unsent, claims, wakeup } = subscriber;
    const claim = this.#claim({ ...candidate, subscriberId, leaseSeconds: null })
      .then(
        (offer) => {
          if (!offer) return;
          turnIds.add(offer.id);
          unsent.push(offer);
        },
        async (err: unknown) => {
          if (err instanceof LockBusy) return void this.#passOverUntilFree(subscriber, candidate, signal);
          const level = isTransientDbError(err) ? "warn" : "error";
          this.#core.log[level]({ err, turnId: candidate.id }, "a turn could not be offered");
          // The turn still waits, and would be claimed again at once.
          await setTimeout(AFTER_ERROR_MS);
        },
      )
      .finally(() => {
        claims.delete(claim);
        wakeup.ring();
      });
    claims.add(claim);
  }

  async #passOverUntilFree(
    subscriber: Subscriber,
    { ownerId, threadId }: Candidate,
    signal: AbortSignal,
  ): Promise<void> {
    const { busyOwnerIds, wakeup } = subscriber;
    if (busyOwnerIds.has(ownerId)) return;
    busyOwnerIds.add(ownerId);
    // However the wait ends, the next claim finds out.
    await transact(this.#core, (tx) => lockThread(tx, EVERY_THREAD, threadId), { signal }).catch(() => {});
    busyOwnerIds.delete(ownerId);
    wakeup.ring();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(this.#jobs.map((job) => job.stop()));
  }

  get #all(): Subscriber[] {
    return [...this.#subscribers];
  }

  /** For turns that no hint announced. The searches of all subscribers share one statement. */
  async #wakeThoseWithWork(): Promise<void> {
    await mapBatched(this.#all, async (subscriber) => {
      if ((await findWaitingTurns(this.#core, subscriber)).length > 0) subscriber.wakeup.ring();
    });
  }
}
