import { LRUCache } from "lru-cache";
import { type ProviderResponse, SECOND_MS } from "../kit/index.ts";

const EVERYTHING = "*";

/**
 * What Discord's answers have said about its limits. A call that is sure to be refused is not made, because Discord
 * blocks an address that is refused 10,000 times in ten minutes.
 */
export class RateLimits {
  /** Routes can share a bucket, which only their answers tell. */
  readonly #bucketOfRoute = new Map<string, string>();
  readonly #emptyUntilMs = new LRUCache<string, number>({ max: 10_000 });

  /** How long this call must wait. */
  delayMs(method: string, path: string): number {
    const ends = [EVERYTHING, this.#keyOf(method, path)].map((key) => this.#emptyUntilMs.get(key) ?? 0);
    return Math.max(0, Math.max(...ends) - Date.now());
  }

  learn(method: string, path: string, { status, headers, retryAfterMs = SECOND_MS }: ProviderResponse): void {
    const bucket = headers["x-ratelimit-bucket"];
    if (typeof bucket === "string") this.#bucketOfRoute.set(routeOf(method, path), bucket);
    const key = this.#keyOf(method, path);
    const resetMs = Math.ceil(Number(headers["x-ratelimit-reset-after"]) * SECOND_MS);
    if (status === 429)
      this.#emptyUntilMs.set(headers["x-ratelimit-global"] ? EVERYTHING : key, Date.now() + retryAfterMs);
    else if (headers["x-ratelimit-remaining"] === "0" && resetMs) this.#emptyUntilMs.set(key, Date.now() + resetMs);
  }

  /** Each channel has a bucket to itself. */
  #keyOf(method: string, path: string): string {
    const route = routeOf(method, path);
    return `${this.#bucketOfRoute.get(route) ?? route} ${/^\/channels\/(\d+)/.exec(path)?.[1] ?? ""}`;
  }
}

function routeOf(method: string, path: string): string {
  return `${method} ${path.replace(/\d+|\?.*/g, "")}`;
}
