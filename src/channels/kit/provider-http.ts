import type { Dispatcher } from "undici";
import { parseJson } from "../../util/text.ts";
import { MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import type { SendError, Unknown } from "./channel.ts";
import { type NetworkFailure, networkFailure } from "./failures.ts";
import { causeOf, providerAgent } from "./provider-agent.ts";
import { StreamedBody } from "./request-bodies.ts";

const TIMEOUT_MS = 20_000; // A silent provider must not keep a claim, or outlast a clean stop.
/** Providers scan and convert a file before they answer. Giving up sooner would send it twice. */
export const UPLOAD_ANSWER_MS = 5 * MINUTE_MS;
/** For a call that `linkUrl` makes. A person is waiting for their code, which works without the link. */
export const LINK_TIMEOUT_MS = 3 * SECOND_MS;
const RESPONSE_BYTES_MAX = 16 * 1024 * 1024;
const TOO_LARGE = "response too large";
/** A body that nobody wants is read this far, which lets its connection be used again. */
const UNWANTED_BYTES_MAX = 64 * 1024;

export interface ProviderRequest {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly url: string | URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** Text or bytes are sent as they are, under the caller's content type. Any other object but a `StreamedBody` is sent as JSON. */
  readonly body?: string | Uint8Array | StreamedBody | object;
  /** Starts again with each chunk of a `StreamedBody`, so that a large file on a slow line gets through. */
  readonly timeoutMs?: number;
  /** The provider has a file to work on before it answers. That goes without saying for a `StreamedBody`. */
  readonly hasFile?: boolean;
  /** Only the status and headers count. They are returned even if the body is too long or never ends. */
  readonly ignoresBody?: boolean;
  readonly signal: AbortSignal;
}

export interface ProviderResponse {
  readonly kind: "response";
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Buffer;
  /** Undefined when the body is not JSON. */
  readonly json: unknown;
  readonly retryAfterMs: number | undefined;
}

/**
 * Makes one request, with no retry and no redirect. A failure is `down` until the whole request goes onto a connection,
 * and `unknown` from then on. `fetch` cannot tell the two apart, which is why this uses undici's dispatcher.
 */
export function callProvider(request: ProviderRequest): Promise<ProviderResponse | NetworkFailure> {
  if (request.signal.aborted) return Promise.resolve(networkFailure("stopped", false));
  return new Promise((resolve) => dispatch(request, resolve));
}

/** Whether a call failed because its answer was longer than is read. Asking for the same again will not help. */
export function isTooLarge({ kind, detail }: { readonly kind: string; readonly detail?: string }): boolean {
  return kind === "unknown" && detail === networkFailure(TOO_LARGE, true).detail;
}

function dispatch(request: ProviderRequest, resolve: (result: ProviderResponse | NetworkFailure) => void): void {
  const url = new URL(request.url);
  const { body } = request;
  const chunks: Buffer[] = [];
  let receivedBytes = 0;
  let unsentBytes = body instanceof StreamedBody ? body.size : 0;
  let head: Pick<ProviderResponse, "status" | "headers" | "retryAfterMs"> | undefined;
  let started: Dispatcher.DispatchController | undefined;
  let finished = false;

  const finish = (result: ProviderResponse | NetworkFailure): void => {
    finished = true;
    clearTimeout(timer);
    request.signal.removeEventListener("abort", onAbort);
    resolve(result);
  };
  const fail = (cause: string): void => {
    if (finished) return;
    if (request.ignoresBody && head && head.status >= 200)
      finish({ kind: "response", ...head, body: Buffer.alloc(0), json: undefined });
    // A provider cannot act on a body that is shorter than its Content-Length.
    else if (started && unsentBytes > 0) finish({ kind: "down", detail: `The upload broke off (${cause})` });
    else finish(networkFailure(cause, started !== undefined));
    started?.abort(new Error(cause));
  };
  const onAbort = (): void => fail("stopped");
  const { timeoutMs = TIMEOUT_MS } = request;
  let timer = setTimeout(fail, timeoutMs, "timeout");
  const awaitFileAnswer = (): void => {
    clearTimeout(timer);
    timer = setTimeout(fail, Math.max(timeoutMs, UPLOAD_ANSWER_MS), "timeout");
  };
  request.signal.addEventListener("abort", onAbort);

  async function* stream(source: StreamedBody): AsyncIterable<Uint8Array> {
    for await (const chunk of source.open()) {
      if (finished) return;
      unsentBytes -= chunk.length;
      if (unsentBytes > 0) timer.refresh();
      else awaitFileAnswer();
      yield chunk;
    }
  }

  const handler: Dispatcher.DispatchHandler = {
    onRequestStart(controller) {
      // A request that was reported as not sent must not go out on a connection that came late.
      if (finished) return controller.abort(new Error("stopped"));
      started = controller;
      if (request.hasFile) awaitFileAnswer();
    },
    onResponseStart(_controller, status, headers) {
      head = { status, headers, retryAfterMs: delayOf(headers["retry-after"]) };
    },
    onResponseData(_controller, chunk) {
      receivedBytes += chunk.length;
      if (receivedBytes > (request.ignoresBody ? UNWANTED_BYTES_MAX : RESPONSE_BYTES_MAX)) fail(TOO_LARGE);
      else chunks.push(chunk);
    },
    onResponseEnd() {
      const received = Buffer.concat(chunks);
      if (head) finish({ kind: "response", ...head, body: received, json: parseJson(received) });
      else fail("empty response");
    },
    onResponseError: (_controller, error) => fail(causeOf(error)),
  };
  const options: Dispatcher.DispatchOptions = {
    origin: url.origin,
    path: url.pathname + url.search,
    method: request.method,
    headers: Object.assign(headersOf(body), request.headers),
    // undici documents an async iterable as a body, but its types leave that out.
    body: body instanceof StreamedBody ? (stream(body) as Dispatcher.DispatchOptions["body"]) : wholeOf(body),
  };
  try {
    providerAgent().dispatch(options, handler);
  } catch (error) {
    fail(causeOf(error));
  }
}

function headersOf(body: ProviderRequest["body"]): Record<string, string> {
  if (body instanceof StreamedBody) return { "content-type": body.contentType, "content-length": String(body.size) };
  return isJson(body) ? { "content-type": "application/json; charset=utf-8" } : {};
}

function wholeOf(body: string | object | undefined): string | Uint8Array | undefined {
  return isJson(body) ? JSON.stringify(body) : (body as string | Uint8Array | undefined);
}

function isJson(body: ProviderRequest["body"]): boolean {
  return typeof body === "object" && !(body instanceof Uint8Array);
}

/**
 * Sorts a failed response by its HTTP status. `providerError` is the provider's own error, where the body held one.
 * Without it, a 3xx or 4xx came from a proxy or a tunnel: the provider never saw the request, so it counts as `down`.
 */
export function outcomeOfStatus(
  { status, retryAfterMs }: Pick<ProviderResponse, "status" | "retryAfterMs">,
  providerError?: string,
): SendError | Unknown {
  const detail = providerError ?? `HTTP ${status}`;
  if (status === 429) return { kind: "busy", detail, afterMs: retryAfterMs };
  if (status === 408 || status === 503) return { kind: "down", detail, afterMs: retryAfterMs };
  if (status >= 500 || status < 300) return { kind: "unknown", detail };
  if (providerError === undefined) return { kind: "down", detail, afterMs: retryAfterMs };
  return { kind: status === 401 ? "credentialsRefused" : "messageRefused", detail };
}

function delayOf(retryAfter: string | string[] | undefined): number | undefined {
  if (typeof retryAfter !== "string") return undefined;
  const delayMs = /^\s*[\d.]+\s*$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isFinite(delayMs) ? Math.max(delayMs, 0) : undefined;
}
