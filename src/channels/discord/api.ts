import { z } from "zod";
import { callProvider, MINUTE_MS, type ProviderRequest, pause, SECOND_MS, UnreadableError } from "../kit/index.ts";
import { type Failure, failureOf } from "./outcomes.ts";
import { RateLimits } from "./rate-limits.ts";
import { snowflake } from "./snowflake.ts";

/** Discord asks for this form, and Cloudflare may refuse a request without it. */
const USER_AGENT = "DiscordBot (threadcast, 1)";
/** A chat's bucket is reported to refill in five seconds. A longer wait is left to the sender. */
const WAIT_MAX_MS = 5 * SECOND_MS;
/** Refusals count towards a block of this host's address, so a refused token is tried only this often. */
const REFUSAL_MS = MINUTE_MS;
/** Ends a button's spinner, and changes nothing. */
const ACKNOWLEDGEMENT = { type: 6 };

const userSchema = z.object({ id: snowflake });

export type Answer = { readonly kind: "ok"; readonly json: unknown } | Failure;

/** One bot at Discord's REST API. */
export class Api {
  readonly url: string;
  readonly token: string;
  readonly #limits = new RateLimits();
  #refusal: { readonly failure: Failure; readonly untilMs: number } | undefined;
  #botId: string | undefined;

  constructor(url: string, token: string) {
    this.url = url;
    this.token = token;
  }

  async call(
    method: ProviderRequest["method"],
    path: string,
    body: ProviderRequest["body"],
    signal: AbortSignal,
  ): Promise<Answer> {
    if (this.#refusal && Date.now() < this.#refusal.untilMs) return this.#refusal.failure;
    const afterMs = this.#limits.delayMs(method, path);
    if (afterMs > WAIT_MAX_MS) return { kind: "busy", detail: "The rate limit is used up", afterMs };
    if (afterMs > 0) await pause(afterMs, signal);

    const headers = { authorization: `Bot ${this.token}`, "user-agent": USER_AGENT };
    const response = await callProvider({ method, url: this.url + path, headers, body, signal });
    if (response.kind !== "response") return response;
    this.#limits.learn(method, path, response);
    const { status, json } = response;
    if (status === 204 || (status < 300 && json !== undefined)) return { kind: "ok", json };
    const failure = failureOf(response, this.token);
    if (failure.kind === "credentialsRefused" && status === 401)
      this.#refusal = { failure, untilMs: Date.now() + REFUSAL_MS };
    return failure;
  }

  get(path: string, signal: AbortSignal): Promise<Answer> {
    return this.call("GET", path, undefined, signal);
  }

  /** Throws unless Discord answers as the schema expects. */
  async read<Value>(path: string, schema: z.ZodType<Value>, signal: AbortSignal): Promise<Value> {
    const answer = await this.get(path, signal);
    if (answer.kind === "credentialsRefused")
      throw new UnreadableError(
        `Discord refused DISCORD_BOT_TOKEN (${answer.detail}). Reset the token on the application's Bot page, and copy it.`,
      );
    const value = answer.kind === "ok" ? schema.safeParse(answer.json).data : undefined;
    if (value !== undefined) return value;
    const cause = answer.kind === "ok" ? "the answer is not Discord's" : answer.detail;
    throw new UnreadableError(
      `Discord could not be asked: ${cause}. Check DISCORD_API_URL and that this host can reach it.`,
    );
  }

  async botId(signal: AbortSignal): Promise<string> {
    this.#botId ??= (await this.read("/users/@me", userSchema, signal)).id;
    return this.#botId;
  }

  /** This call has a token of its own, and counts towards none of the bot's limits. The press stands even if it fails. */
  async acknowledge({ id, token }: { id: string; token: string }, signal: AbortSignal): Promise<void> {
    const url = `${this.url}/interactions/${id}/${encodeURIComponent(token)}/callback`;
    await callProvider({ method: "POST", url, headers: { "user-agent": USER_AGENT }, body: ACKNOWLEDGEMENT, signal });
  }
}
