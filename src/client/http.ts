import type { FormattedExecutionResult } from "graphql";
import { type Document, sourceOf } from "./document.ts";
import { endpoint } from "./endpoint.ts";
import { dataOf, type ErrorCode, hasCode, ThreadcastError } from "./error.ts";
import { askFor, type Token } from "./token.ts";

const REQUEST_TIMEOUT_MS = 30_000;

/** Variables may be left out when the operation requires none. */
export type Arguments<Variables> =
  Record<string, never> extends Variables
    ? [variables?: Variables, signal?: AbortSignal]
    : [variables: Variables, signal?: AbortSignal];

export type Request = <Result = unknown, Variables = Record<string, unknown>>(
  document: Document<Result, Variables>,
  ...rest: Arguments<NoInfer<Variables>>
) => Promise<Result>;

export type Fetch = (url: string | URL, init: RequestInit) => Promise<Response>;

/** Makes a call with the value of an `Authorization` header. */
export type Authorize = <Result>(
  call: (authorization: string) => Promise<Result>,
  options?: { isRepeatable: boolean },
) => Promise<Result>;

/**
 * Only a call whose token was refused is repeated, since it cannot have had an effect. A call that cannot be repeated
 * gets a new token from the start.
 */
export function createAuthorize(token: Token): Authorize {
  let current: Promise<string> | undefined;

  /** Calls that find the same token ended share one renewal. */
  function tokenOtherThan(ended?: Promise<string>): Promise<string> {
    if (current && current !== ended) return current;
    current = askFor(token).catch((cause: unknown) => {
      current = undefined;
      throw new ThreadcastError("UNAVAILABLE", "The token function failed.", { cause });
    });
    return current;
  }

  return async (call, { isRepeatable } = { isRepeatable: true }) => {
    const used = tokenOtherThan(isRepeatable ? undefined : current);
    try {
      return await call(bearer(await used));
    } catch (error) {
      if (!isRepeatable || typeof token === "string" || !hasCode(error, "UNAUTHENTICATED")) throw error;
      return call(bearer(await tokenOtherThan(used)));
    }
  };
}

function bearer(token: string): string {
  // Checked here because the error that fetch throws for it would quote the token.
  if (/[^!-~]/.test(token)) throw new ThreadcastError("UNAUTHENTICATED", "The token is not a JWT.");
  return `Bearer ${token}`;
}

/** Runs an operation whose result may be partial. It throws if there is no data at all. */
export type Execute = <Result, Variables>(
  document: Document<Result, Variables>,
  variables: NoInfer<Variables> | undefined,
  signal?: AbortSignal,
) => Promise<{ data: Result; errors?: FormattedExecutionResult["errors"] }>;

export function createExecute(url: string, authorize: Authorize, fetch: Fetch): Execute {
  const address = endpoint(url, "http");
  return async (document, variables, signal) => {
    const body = JSON.stringify({ query: sourceOf(document), variables });
    return authorize(async (authorization) => {
      const result = await post(fetch, address, authorization, body, signal);
      // A query's field that may be null is null for a refused token too.
      const isPartial = result.data && result.errors?.[0]?.extensions?.code !== "UNAUTHENTICATED";
      return { data: dataOf(isPartial ? { data: result.data } : result), errors: result.errors };
    });
  };
}

/** Runs queries and mutations. */
export function createRequest(execute: Execute): Request {
  return async (document, ...[variables, signal]) => dataOf(await execute(document, variables, signal));
}

async function post(
  fetch: Fetch,
  url: string,
  authorization: string,
  body: string,
  signal?: AbortSignal,
): Promise<FormattedExecutionResult> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), REQUEST_TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { authorization, "content-type": "application/json", accept: "application/json" },
      body,
      signal: signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal,
    });
    return resultIn(await response.text(), response.status);
  } catch (cause) {
    signal?.throwIfAborted();
    throw new ThreadcastError("UNAVAILABLE", `The server at ${new URL(url).origin} did not answer.`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/** What is not GraphQL, such as a proxy's error page, is judged by its status. */
export function resultIn(body: string, status: number): FormattedExecutionResult {
  const result = parsed(body);
  if (result?.data || result?.errors?.[0]) return result;
  const message = `The server answered HTTP ${status} without a GraphQL result.`;
  return { errors: [{ message, extensions: { code: codeOf(status) } }] };
}

function parsed(body: string): FormattedExecutionResult | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function codeOf(status: number): ErrorCode {
  if (status === 401) return "UNAUTHENTICATED";
  if (status === 413) return "LIMIT_EXCEEDED";
  return status >= 500 || status === 408 || status === 429 ? "UNAVAILABLE" : "UNKNOWN";
}
