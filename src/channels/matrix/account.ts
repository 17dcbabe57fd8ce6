import { z } from "zod";
import {
  callProvider,
  type Download,
  downloadFile,
  isRefusal,
  maybe,
  outcomeOfStatus,
  type ProviderRequest,
  type ProviderResponse,
  redact,
  type SendError,
  type Unknown,
} from "../kit/index.ts";
import { Allowance } from "./allowance.ts";
import { eventId, userId } from "./events.ts";
import type { Settings } from "./settings.ts";

/** With these codes a 403 is about the account, and not about the room. */
const ACCOUNT_ERRORS = /^M_(CONSENT_NOT_GIVEN|RESOURCE_LIMIT_EXCEEDED|USER_|GUEST_ACCESS)/;

const errorSchema = z.object({ errcode: z.string(), error: maybe(z.string()), retry_after_ms: maybe(z.number()) });
const sentSchema = z.object({ event_id: eventId });
const identitySchema = z.object({ user_id: userId });

export const anyObject = z.object({});

export type Failure = SendError | Unknown;

export type Answer<Result> = { readonly kind: "result"; readonly result: Result } | Failure;

/** A value that is no string goes as JSON. */
export type Query = Readonly<Record<string, string | number | object | undefined>>;

interface Call extends Pick<ProviderRequest, "body" | "timeoutMs" | "signal"> {
  readonly query?: Query;
}

/** A path under `/_matrix`, with each value escaped. */
export function path(pieces: TemplateStringsArray, ...values: string[]): string {
  return String.raw(pieces, ...values.map((value) => encodeURIComponent(value.toWellFormed())));
}

/** The assistant's account at its homeserver. */
export class Account {
  readonly allowance: Allowance;
  readonly #url: string;
  readonly #token: string;
  #userId: string | undefined;

  constructor(settings: Settings) {
    this.allowance = new Allowance(settings.MATRIX_RATE_PER_SECOND, settings.MATRIX_RATE_BURST);
    this.#url = settings.MATRIX_HOMESERVER_URL;
    this.#token = settings.MATRIX_ACCESS_TOKEN;
  }

  async call<Result>(
    method: ProviderRequest["method"],
    route: string,
    schema: z.ZodType<Result>,
    { query = {}, ...request }: Call,
  ): Promise<Answer<Result>> {
    const url = new URL(`${this.#url}/_matrix${route}`);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, typeof value === "string" ? value : JSON.stringify(value));
    const response = await callProvider({ ...request, method, url, headers: this.#headers() });
    if (response.kind !== "response") return response;
    const parsed = response.status === 200 ? schema.safeParse(response.json) : undefined;
    return parsed?.success ? { kind: "result", result: parsed.data } : failureOf(response, this.#token);
  }

  /** Adds an event to a room, and gives its id. Every event counts against the rate limit, whatever its type. */
  async put(route: string, body: object, signal: AbortSignal): Promise<Answer<string>> {
    const answer = await this.call("PUT", route, sentSchema, { body, signal });
    if (answer.kind === "busy") this.allowance.exhaust();
    else this.allowance.spend();
    return answer.kind === "result" ? { kind: "result", result: answer.result.event_id } : answer;
  }

  /** Always asks the homeserver. */
  async whoAmI(signal: AbortSignal): Promise<Answer<string>> {
    const answer = await this.call("GET", "/client/v3/account/whoami", identitySchema, { signal });
    if (answer.kind !== "result") return answer;
    this.#userId = answer.result.user_id;
    return { kind: "result", result: this.#userId };
  }

  /** Asks only the first time. */
  async userId(signal: AbortSignal): Promise<Answer<string>> {
    return this.#userId === undefined ? this.whoAmI(signal) : { kind: "result", result: this.#userId };
  }

  download(route: string, signal: AbortSignal): Promise<Download> {
    return downloadFile({ url: `${this.#url}/_matrix${route}`, headers: this.#headers(), hosts: [this.#url], signal });
  }

  #headers(): Record<string, string> {
    return { authorization: `Bearer ${this.#token}` };
  }
}

/** For a call that shows nothing, so that a lost answer leaves no doubt about the message. */
export function asNotSent(failure: Failure): SendError {
  return failure.kind === "unknown" ? { kind: "down", detail: failure.detail } : failure;
}

/** For reading events, where a failure ends the poll and the next one starts over. */
export function resultOf<Result>(answer: Answer<Result>): Result {
  if (answer.kind !== "result") throw new Error(`Matrix cannot be read: ${answer.detail}`);
  return answer.result;
}

/** The same, for what may be gone or hidden from the account. */
export function resultIfVisible<Result>(answer: Answer<Result>): Result | undefined {
  return isRefusal(answer) ? undefined : resultOf(answer);
}

function failureOf(response: ProviderResponse, token: string): Failure {
  // A proxy refuses a large upload by itself, and would do so for ever.
  if (response.status === 413) return { kind: "messageRefused", detail: "HTTP 413: too large" };
  const error = errorSchema.safeParse(response.json).data;
  if (!error) return outcomeOfStatus(response);
  const { errcode, error: words = "", retry_after_ms: retryAfterMs = response.retryAfterMs } = error;
  // Synapse names users, rooms and events in its errors.
  const detail = redact(`${errcode}: ${words.replace(/[@!$]\S+/g, "…")}`, [token]);
  if (errcode === "M_UNRECOGNIZED") return { kind: "down", detail };
  if (response.status === 403)
    return { kind: ACCOUNT_ERRORS.test(errcode) ? "credentialsRefused" : "addressRefused", detail };
  return outcomeOfStatus({ status: response.status, retryAfterMs }, detail);
}
