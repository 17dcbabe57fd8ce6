import pLimit from "p-limit";
import type { Outbound, SendOutcome } from "../../../channels/kit/channel.ts";
import type { Operation } from "../../../db/json-columns.ts";
import { SECOND_MS } from "../../../util/time.ts";
import { pause } from "../../../util/wakeup.ts";
import type { Core } from "../../core.ts";
import type { ChatClaim } from "./chat-claim.ts";
import { LearnedLimit } from "./learned-limit.ts";

/** Calls do not reach a provider as evenly as they leave, so some of its stated pace stays unused. */
const STATED_SHARE = 0.96;
/** Turns that a late timer has missed are made up for, within this time. */
const CATCH_UP_MS = 50;
/** Only the chats whose turn comes this soon are claimed. The rest wait in Postgres, where what is pressing can pass them. */
const CLAIMED_AHEAD_MS = 250;
const CLAIMED_AHEAD_MIN = 2;

/** With `none`, the chat should be released. It keeps its place, and is claimed again when there is room. */
type Turn = "atOnce" | "afterWait" | "none";

interface PacedCall extends Pick<Outbound, "to" | "isDraft"> {
  readonly operation: Operation;
}

/**
 * Spaces one channel's messages evenly on this replica, where the provider's pace is stated or has been learned. Each
 * replica takes an equal share of a stated pace, so they need not agree on every message. A message waits before its
 * attempt starts, so a crash then loses nothing.
 */
export class Pace {
  readonly #core: Core;
  readonly #channelId: string;
  readonly #countReplicas: () => Promise<number>;
  readonly #learned = new LearnedLimit();
  readonly #inOrder = pLimit(1);
  /** The claims that have had their turn, and have made no call with it yet. */
  readonly #withTurn = new WeakSet<ChatClaim>();
  #replicas = 1;
  #waiting = 0;
  #lastTurnMs = Number.NEGATIVE_INFINITY;

  constructor(core: Core, channelId: string, countReplicas: () => Promise<number>) {
    this.#core = core;
    this.#channelId = channelId;
    this.#countReplicas = countReplicas;
  }

  get isLimited(): boolean {
    return Number.isFinite(this.#perSecond);
  }

  /** How many more chats may be claimed now. */
  get room(): number {
    return Math.max(this.#claimedAhead - this.#waiting, 0);
  }

  /** Other chats wait for a turn. A chat that has had its own then goes back to Postgres, where what is pressing can pass it. */
  get isContended(): boolean {
    return this.#waiting > 0;
  }

  /** Resolves when the claim may make one call, or has to give up. */
  async waitForTurn(claim: ChatClaim): Promise<Turn> {
    if (!this.isLimited || this.#withTurn.has(claim)) return "atOnce";
    const startMs = performance.now();
    this.#waiting++;
    const hasTurn = await this.#inOrder(() => this.#awaitNextTurn(claim).finally(() => this.#waiting--));
    if (!hasTurn) return "none";
    if (performance.now() - startMs <= CATCH_UP_MS) return "atOnce";
    if (this.#waiting <= this.#claimedAhead / 2) this.#core.hints.publishLocally(["outboundDue"]);
    return "afterWait";
  }

  async #awaitNextTurn(claim: ChatClaim): Promise<boolean> {
    this.#replicas = await this.#countReplicas();
    // The pace may change meanwhile. Just after it has fallen, far more chats wait than would be claimed now.
    while (!this.#tryTurn(claim)) {
      if (claim.ending.aborted || this.#waiting > 2 * this.#claimedAhead) return false;
      await pause(Math.min(this.#nextTurnMs - performance.now(), SECOND_MS), claim.ending);
    }
    return true;
  }

  /** Takes a turn only if nobody waits for one and it is due. */
  async takeFreeTurn(claim: ChatClaim): Promise<boolean> {
    if (!this.isLimited) return true;
    this.#replicas = await this.#countReplicas();
    return !this.isContended && (this.#withTurn.has(claim) || this.#tryTurn(claim));
  }

  /** Spends the claim's turn. Returns the function that learns from the call's outcome. */
  beginCall(claim: ChatClaim, { to, operation, isDraft }: PacedCall): ((outcome: SendOutcome) => void) | undefined {
    this.#withTurn.delete(claim);
    // Providers have other limits for edits and typing.
    if (isDraft || (operation.type !== "post" && operation.type !== "template")) return undefined;
    const call = this.#learned.noteCall(to.chat, performance.now());
    return (outcome) => {
      if (outcome.kind !== "busy" || !this.#learned.noteRefusal(call, performance.now(), outcome.afterMs)) return;
      const sendsPerSecond = Number(this.#perSecond.toPrecision(2));
      this.#core.log.info({ channel: this.#channelId, sendsPerSecond }, "a provider's limit slows its channel down");
    };
  }

  #tryTurn(claim: ChatClaim): boolean {
    const [nowMs, turnMs] = [performance.now(), this.#nextTurnMs];
    if (turnMs > nowMs) return false;
    this.#lastTurnMs = Math.max(turnMs, nowMs - CATCH_UP_MS);
    this.#withTurn.add(claim);
    return true;
  }

  get #nextTurnMs(): number {
    return Math.max(this.#lastTurnMs + SECOND_MS / this.#perSecond, this.#learned.pausedUntilMs);
  }

  get #claimedAhead(): number {
    return Math.max(Math.ceil((this.#perSecond * CLAIMED_AHEAD_MS) / SECOND_MS), CLAIMED_AHEAD_MIN);
  }

  get #perSecond(): number {
    const stated = this.#core.catalog.current.find(this.#channelId)?.sendsPerSecond ?? Number.POSITIVE_INFINITY;
    return Math.min((stated * STATED_SHARE) / this.#replicas, this.#learned.perSecondAt(performance.now()));
  }
}
