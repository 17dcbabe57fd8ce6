import type { FormattedExecutionResult } from "graphql";
import type { Client, SubscribePayload } from "graphql-ws";
import { type Document, sourceOf } from "./document.ts";
import { dataOf, errorFrom, ThreadcastError } from "./error.ts";
import type { SocketOptions } from "./socket.ts";
import { backOff } from "./timing.ts";
import { isRefusal } from "./token.ts";

const FRAME_TOO_BIG = 1009;
/** The server allows 100, and may still count a few that have just ended. */
const SUBSCRIPTIONS_PER_SOCKET = 90;

interface FollowOptions {
  readonly signal?: AbortSignal;
  /** Subscribe again even when the server completes the subscription. */
  readonly endless?: boolean;
  /** With this many results unread, unsubscribe until they are read. Only for what resumes from a cursor. */
  readonly unreadMax?: number;
  /** Hears of a result that was too large to be sent, which then does not end the subscription. */
  readonly onOversized?: (error: ThreadcastError) => void;
}

/** Subscriptions that outlive their connections. They share a socket, and open another when it is full. */
export class Subscriptions {
  readonly #options: SocketOptions;
  readonly #sockets: { readonly client: Client; subscriptions: number }[] = [];
  readonly #closed: AbortSignal;
  readonly #isTransient: (error: unknown) => boolean;

  constructor(options: SocketOptions, closed: AbortSignal, isTransient: (error: unknown) => boolean) {
    this.#options = { ...options, reconnect: false };
    this.#closed = closed;
    this.#isTransient = isTransient;
  }

  /** `variables` is asked at each subscription, once all earlier results have been read. */
  async *follow<Result, Variables>(
    document: Document<Result, Variables>,
    variables: () => Variables | undefined,
    { signal, endless = false, unreadMax = Number.POSITIVE_INFINITY, onOversized }: FollowOptions,
  ): AsyncGenerator<Result, void> {
    const ended = AbortSignal.any(signal ? [signal, this.#closed] : [this.#closed]);
    const query = sourceOf(document);
    for (let failures = 0; !ended.aborted; failures++) {
      try {
        const payload = { query, variables: variables() as SubscribePayload["variables"] };
        for await (const result of this.#subscribe(payload, unreadMax, ended)) {
          const refusal = result.errors?.[0] && errorFrom(result.errors[0]);
          if (onOversized && refusal?.code === "LIMIT_EXCEEDED") {
            onOversized(refusal);
            continue;
          }
          const data = dataOf<Result>(result);
          failures = 0;
          yield data;
        }
        if (!endless) return;
      } catch (error) {
        if (!this.#isTransient(error)) throw error;
      }
      await backOff(failures, ended);
    }
  }

  async *#subscribe(
    payload: SubscribePayload,
    unreadMax: number,
    signal: AbortSignal,
  ): AsyncGenerator<FormattedExecutionResult<unknown, unknown>, void> {
    // A command that makes a request or two never pays for loading a WebSocket.
    const { openSocket } = await import("./socket.ts");
    if (signal.aborted) return;
    const withRoom = this.#sockets.find(({ subscriptions }) => subscriptions < SUBSCRIPTIONS_PER_SOCKET);
    const socket = withRoom ?? { client: openSocket(this.#options), subscriptions: 0 };
    if (!withRoom) this.#sockets.push(socket);
    socket.subscriptions++;
    try {
      yield* subscribeOnce(socket.client, payload, unreadMax, signal);
    } finally {
      socket.subscriptions--;
    }
  }
}

/** Ends with the connection. The library's own iterator would resubscribe with the first variables after some closes. */
async function* subscribeOnce(
  socket: Client,
  payload: SubscribePayload,
  unreadMax: number,
  signal: AbortSignal,
): AsyncGenerator<FormattedExecutionResult<unknown, unknown>, void> {
  const unread: FormattedExecutionResult<unknown, unknown>[] = [];
  let outcome: { error?: ThreadcastError } | undefined;
  let wake = (): void => {};
  const end = (error?: ThreadcastError): void => {
    outcome ??= { error };
    unsubscribe();
    wake();
  };
  const complete = (): void => end();
  const fail = (reason: unknown): void => end(errorOfSocket(reason));
  const unsubscribe = socket.subscribe(payload, {
    next(result) {
      if (!outcome && unread.push(result) >= unreadMax) complete();
      wake();
    },
    error: fail,
    complete,
  });
  const stopListening = socket.on("closed", fail);
  signal.addEventListener("abort", complete);
  try {
    while (!signal.aborted) {
      const result = unread.shift();
      if (result) yield result;
      else if (outcome?.error) throw outcome.error;
      else if (outcome) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    signal.removeEventListener("abort", complete);
    stopListening();
    unsubscribe();
  }
}

/** graphql-ws reports a list of GraphQL errors, a close event, or whatever the WebSocket threw. */
function errorOfSocket(reason: unknown): ThreadcastError {
  if (Array.isArray(reason)) return errorFrom(reason[0]);
  if (isRefusal(reason))
    return new ThreadcastError("UNAUTHENTICATED", "The server refused the token, or it has ended.");
  if ((reason as { code?: unknown } | undefined)?.code === FRAME_TOO_BIG) {
    return new ThreadcastError("LIMIT_EXCEEDED", "A subscription was larger than the server takes.");
  }
  return new ThreadcastError("UNAVAILABLE", "The connection was lost.", { cause: reason });
}
