import { SECOND_MS } from "../kit/index.ts";

/** How many events of the burst each extra leaves untouched. Drafts leave enough for a question with its reactions. */
const RESERVE = { reactions: 3, draft: 6 };

/**
 * This replica's estimate of how many events the homeserver would take now. Replies do not ask it: they go, and wait if
 * the homeserver says so. It only keeps drafts and reactions from using up what the next replies need.
 */
export class Allowance {
  readonly #perSecond: number;
  readonly #burst: number;
  #left: number;
  #countedAtMs = performance.now();

  constructor(perSecond: number, burst: number) {
    this.#perSecond = perSecond;
    this.#burst = burst;
    this.#left = burst;
  }

  hasRoomFor(extra: keyof typeof RESERVE, events = 1): boolean {
    return this.#refill() - events >= RESERVE[extra];
  }

  spend(): void {
    this.#left = Math.max(0, this.#refill() - 1);
  }

  /** The homeserver knows better, since it also counts the other replicas' events. */
  exhaust(): void {
    this.#refill();
    this.#left = 0;
  }

  #refill(): number {
    const nowMs = performance.now();
    this.#left = Math.min(this.#burst, this.#left + ((nowMs - this.#countedAtMs) / SECOND_MS) * this.#perSecond);
    this.#countedAtMs = nowMs;
    return this.#left;
  }
}
