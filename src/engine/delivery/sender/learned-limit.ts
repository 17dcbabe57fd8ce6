import { SECOND_MS } from "../../../util/time.ts";

// A provider answers "too many" alike for one chat's limit and for its limit over all chats. A chat's own limit meets a
// chat that has just had messages. The overall limit meets any chat, and many of them.

/** Refusals are weighed among this many of the latest calls, and for no longer than this. */
const CALLS_WEIGHED = 100;
const WEIGHED_FOR_MS = 30 * SECOND_MS;
/** The overall limit is reached when this many chats were refused at their first call, or this many at any call. */
const NEW_CHATS_REFUSED = 5;
const CHATS_REFUSED = 20;
/** The new pace, as a share of what the provider took in the last second. */
const SLOWED_SHARE = 0.9;
const PER_SECOND_MIN = 1;
/** The pace then rises ever faster: by a tenth in 4.5 seconds, to twice in this time, and to 16 times in twice this time. */
const DOUBLING_MS = 12 * SECOND_MS;
const FORGOTTEN_AFTER_MS = 4 * DOUBLING_MS;
const PAUSE_MS_MAX = 10 * SECOND_MS;

export interface NotedCall {
  readonly chat: string;
  readonly atMs: number;
  isRefused: boolean;
}

/** What one replica has learned from refusals about one provider's overall limit. It reads no clock. */
export class LearnedLimit {
  /** Nothing should be sent before this time. */
  pausedUntilMs = Number.NEGATIVE_INFINITY;
  readonly #calls: NotedCall[] = [];
  #slowedAtMs = Number.NEGATIVE_INFINITY;
  #slowedPerSecond = Number.POSITIVE_INFINITY;

  /** Infinite while no limit is known. */
  perSecondAt(nowMs: number): number {
    const sinceMs = Math.max(nowMs - Math.max(this.#slowedAtMs, this.pausedUntilMs), 0);
    if (sinceMs > FORGOTTEN_AFTER_MS) return Number.POSITIVE_INFINITY;
    return this.#slowedPerSecond * 2 ** ((sinceMs / DOUBLING_MS) ** 2);
  }

  noteCall(chat: string, nowMs: number): NotedCall {
    const calls = this.#calls;
    while (calls.length >= 2 * CALLS_WEIGHED && calls[0] && calls[0].atMs < nowMs - SECOND_MS) calls.shift();
    const call = { chat, atMs: nowMs, isRefused: false };
    calls.push(call);
    return call;
  }

  /** Returns whether the refusals now show the overall limit. `afterMs` is the delay that the provider named. */
  noteRefusal(call: NotedCall, nowMs: number, afterMs = SECOND_MS): boolean {
    call.isRefused = true;
    // A call from before the last slowing says nothing about the new pace.
    const sinceMs = Math.max(this.#slowedAtMs, nowMs - WEIGHED_FOR_MS);
    if (!this.#showsLimit(sinceMs)) return false;

    const passed = this.#calls.filter(({ isRefused }) => !isRefused);
    const wasSlowed = sinceMs === this.#slowedAtMs;
    if (wasSlowed && !passed.some(({ atMs }) => atMs > sinceMs)) {
      // The provider takes nothing at all, so its delay is for every chat, and no slower pace would help.
      this.pausedUntilMs = nowMs + Math.min(afterMs, PAUSE_MS_MAX);
    } else {
      const taken = passed.filter(({ atMs }) => atMs > call.atMs - SECOND_MS).length;
      this.#slowedPerSecond = Math.max(Math.min(taken * SLOWED_SHARE, this.perSecondAt(nowMs)), PER_SECOND_MIN);
    }
    this.#slowedAtMs = nowMs;
    return true;
  }

  #showsLimit(sinceMs: number): boolean {
    // The calls before those that are weighed tell which chats are not new.
    const called = new Set(this.#calls.slice(-2 * CALLS_WEIGHED, -CALLS_WEIGHED).map(({ chat }) => chat));
    const refused = new Set<string>();
    let newChatsRefused = 0;
    for (const { chat, atMs, isRefused } of this.#calls.slice(-CALLS_WEIGHED)) {
      if (isRefused && atMs > sinceMs) {
        refused.add(chat);
        if (!called.has(chat)) newChatsRefused++;
      }
      called.add(chat);
    }
    return newChatsRefused >= NEW_CHATS_REFUSED || refused.size >= CHATS_REFUSED;
  }
}
