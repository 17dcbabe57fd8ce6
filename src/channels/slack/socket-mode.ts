import { randomUUID } from "node:crypto";
import { z } from "zod";
import {
  type ChannelEvent,
  maybe,
  openSocket,
  parsePayload,
  SECOND_MS,
  UnreadableError,
  Wakeup,
} from "../kit/index.ts";
import { type ApiSettings, callSlack } from "./api.ts";
import type { ReadPayload } from "./payloads.ts";

/** Envelopes pile up while the database is away. Further ones are left unacknowledged, for Slack to send again. */
const WAITING_MAX = 1000;
/** Slack pings a socket every few seconds. */
const SILENCE_MAX_MS = 30 * SECOND_MS;
/** Slack replaces each socket after a few hours. Any other reason for a disconnect is a failure. */
const RENEWAL_REASONS = new Set<string | undefined>(["warning", "refresh_requested"]);

const openedSchema = z.object({ url: z.url({ protocol: /^wss?$/ }) });
const frameSchema = z.object({
  type: maybe(z.string()),
  reason: maybe(z.string().regex(/^\w{1,100}$/)),
  envelope_id: maybe(z.string()),
  retry_attempt: maybe(z.number()),
  payload: z.unknown().optional(),
});

interface Envelope {
  readonly payload: unknown;
  readonly isRetry: boolean;
  acknowledge(): void;
}

interface Listener {
  readonly readPayload: ReadPayload;
  /** A socket has opened after a time without one. Slack keeps nothing of that time. */
  onReconnect(): void;
}

/** Takes Slack's events over a WebSocket, as `Transport.poll`. An envelope is acknowledged when its cursor comes back. */
export class SocketMode {
  readonly #api: ApiSettings;
  readonly #appToken: string;
  readonly #listener: Listener;
  #wasCut = false;
  readonly #closing = new AbortController();
  readonly #wakeup = new Wakeup();
  readonly #waiting: Envelope[] = [];
  /** The last poll's cursor, and how many of the waiting envelopes it stands for. */
  #offered: { readonly cursor: string; readonly count: number } | undefined;
  #listening: { readonly signal: AbortSignal; failure?: unknown } | undefined;

  constructor(api: ApiSettings, appToken: string, listener: Listener) {
    this.#api = api;
    this.#appToken = appToken;
    this.#listener = listener;
  }

  /** The socket stays open between calls, until `signal` aborts: Slack gives each envelope to only one open socket. */
  async poll(cursor: string | null, signal: AbortSignal): Promise<{ events: ChannelEvent[]; cursor: string }> {
    if (this.#offered?.cursor === cursor)
      for (const envelope of this.#waiting.splice(0, this.#offered.count)) envelope.acknowledge();
    this.#offered = undefined;
    await this.#awaitEnvelope(signal);

    const offered = { cursor: randomUUID(), count: this.#waiting.length };
    const results = await Promise.all(
      this.#waiting.map(({ payload, isRetry }) => this.#listener.readPayload(payload, isRetry)),
    );
    this.#offered = offered;
    return {
      events: results.flatMap((result) => (result.kind === "events" ? result.events : [])),
      cursor: offered.cursor,
    };
  }

  close(): void {
    this.#closing.abort();
  }

  async #awaitEnvelope(signal: AbortSignal): Promise<void> {
    if (!this.#listening || this.#listening.signal.aborted) this.#listening = this.#startListening(signal);
    const listening = this.#listening;
    while (this.#waiting.length === 0) {
      listening.signal.throwIfAborted();
      if (listening.failure) {
        this.#listening = undefined;
        throw listening.failure;
      }
      await this.#wakeup.wait(listening.signal);
    }
  }

  #startListening(claim: AbortSignal): { readonly signal: AbortSignal; failure?: unknown } {
    const listening = { signal: AbortSignal.any([claim, this.#closing.signal]), failure: undefined as unknown };
    this.#listen(listening.signal).catch((failure: unknown) => {
      listening.failure = failure;
      this.#wasCut = true;
      this.#wakeup.ring();
    });
    return listening;
  }

  /** Opens one socket after another. A socket that is being replaced stays open until Slack closes it. */
  async #listen(signal: AbortSignal): Promise<never> {
    for (;;) {
      const opened = await callSlack({ ...this.#api, token: this.#appToken }, "apps.connections.open", {}, signal);
      if (opened.kind !== "ok")
        throw new UnreadableError(`Slack opens no socket for SLACK_APP_TOKEN: ${opened.detail}`);
      signal.throwIfAborted();
      // The address holds a ticket, so no error may quote it.
      const url = openedSchema.safeParse(opened.json).data?.url;
      if (!url) throw new UnreadableError("Slack gave no address for a socket");
      await this.#readUntilRenewal(url, signal);
    }
  }

  #readUntilRenewal(url: string, signal: AbortSignal): Promise<void> {
    const socket = openSocket(url, signal, SILENCE_MAX_MS);
    return new Promise((resolve, reject) => {
      socket.addEventListener("close", ({ code }) => reject(new UnreadableError(`Slack's socket closed (${code})`)));
      socket.addEventListener("message", ({ data }) => {
        const frame = frameSchema.safeParse(parsePayload(Buffer.from(String(data)))).data;
        if (frame?.envelope_id && this.#waiting.length < WAITING_MAX) {
          const acknowledgement = JSON.stringify({ envelope_id: frame.envelope_id });
          // Sending on a closed socket does nothing. Slack then repeats the event, which counts as a duplicate.
          this.#waiting.push({
            payload: frame.payload,
            isRetry: Boolean(frame.retry_attempt),
            acknowledge: () => socket.send(acknowledgement),
          });
          this.#wakeup.ring();
        }
        if (frame?.type === "hello" && this.#wasCut) {
          this.#wasCut = false;
          this.#listener.onReconnect();
        }
        if (frame?.type !== "disconnect") return;
        if (RENEWAL_REASONS.has(frame.reason)) return resolve();
        reject(new UnreadableError(`Slack ended the socket (${frame.reason})`));
        socket.close();
      });
    });
  }
}
