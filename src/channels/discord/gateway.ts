import { z } from "zod";
import {
  type ChannelEvent,
  digestOf,
  MINUTE_MS,
  markIfLate,
  parseJson,
  pause,
  SECOND_MS,
  UnreadableError,
} from "../kit/index.ts";
import type { Api } from "./api.ts";
import { gatewayUrl, readApplication, urlForNewSession } from "./application.ts";
import { Connection, type Session, sessionSchema } from "./connection.ts";
import { pressSchema, readDispatch } from "./messages.ts";

const [SERVER_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT] = [1 << 9, 1 << 12, 1 << 15];
/** After this many connections in a row that lasted under a minute, the next ones wait longer and longer. */
const BRIEF_CONNECTIONS_MAX = 3;
/** At this pace, a day of failures starts 720 of the 1,000 sessions that Discord allows. */
const RECONNECT_GAP_MAX_MS = 2 * MINUTE_MS;

/** `api` stands for the API that the session is from, so that the token never goes to an address that another gave. */
const cursorSchema = sessionSchema.extend({ api: z.string() });

interface Batch {
  readonly events: ChannelEvent[];
  readonly cursor: string | null;
}

/**
 * Takes Discord's events over its gateway, as `Transport.poll`. The cursor is the session, up to the last event that is
 * stored. Every socket resumes from the cursor, so Discord replays what this replica or another has not stored.
 */
export class Gateway {
  readonly #api: Api;
  readonly #apiDigest: string;
  readonly #onNewSession: () => void;
  readonly #closing = new AbortController();
  /** The socket stays open between polls, for as long as their signal is the same and has not aborted. */
  #open: { readonly connection: Connection; readonly claim: AbortSignal } | undefined;
  #briefConnections = 0;
  #wasUnreachable = false;
  #refusal: UnreadableError | undefined;

  /** A new session is told nothing of the time before it. */
  constructor(api: Api, onNewSession: () => void) {
    this.#api = api;
    this.#apiDigest = digestOf(api.url);
    this.#onNewSession = onNewSession;
  }

  async poll(cursor: string | null, claim: AbortSignal): Promise<Batch> {
    if (this.#refusal) throw this.#refusal;
    const parsed = cursorSchema.safeParse(parseJson(cursor ?? "")).data;
    const stored = parsed?.api === this.#apiDigest ? parsed : undefined;
    if (this.#open?.claim !== claim) this.#open = { connection: await this.#connect(stored, claim), claim };
    const { connection } = this.#open;

    for (const { type, payload } of connection.release(stored)) {
      if (type === "READY") this.#onNewSession();
      const press = type === "INTERACTION_CREATE" && pressSchema.safeParse(payload).data;
      if (press) void this.#api.acknowledge(press, claim);
    }
    const dispatches = await connection.dispatches(claim);
    const [last, session] = [dispatches.at(-1), connection.session];
    if (!last || !session) return { events: [], cursor: this.#cursorAfter(connection, cursor) };
    return {
      events: dispatches
        .flatMap(({ type, payload }) => readDispatch(type, payload, session.botId) ?? [])
        .map(markIfLate),
      cursor: JSON.stringify({ ...session, sequence: last.sequence, api: this.#apiDigest }),
    };
  }

  close(): void {
    this.#closing.abort();
  }

  async #connect(stored: Session | undefined, claim: AbortSignal): Promise<Connection> {
    const signal = AbortSignal.any([claim, this.#closing.signal]);
    const excess = this.#briefConnections - BRIEF_CONNECTIONS_MAX;
    if (excess > 0) await pause(Math.min(2 ** (excess - 1) * SECOND_MS, RECONNECT_GAP_MAX_MS), signal);
    const intents = await this.#intents(signal).catch((error: unknown) => {
      // A session soon expires, so its resume does not wait for the REST API.
      if (stored) return stored.intents;
      throw error;
    });
    // A session keeps the intents that it began with.
    const session = stored?.intents === intents ? stored : undefined;
    const url = await this.#urlFor(session, signal);
    signal.throwIfAborted();
    return new Connection(url, this.#api.token, session ?? { intents }, signal);
  }

  /** A session's own address may be gone for good. The general one then says whether the session still stands. */
  async #urlFor(session: Session | undefined, signal: AbortSignal): Promise<string> {
    if (!session) return urlForNewSession(this.#api, signal);
    return this.#wasUnreachable ? gatewayUrl(this.#api, signal) : session.url;
  }

  /** Discord closes the socket of a bot that asks for the content of all messages and has not been allowed it. */
  async #intents(signal: AbortSignal): Promise<number> {
    const { mayReadAll } = await readApplication(this.#api, signal);
    return SERVER_MESSAGES | DIRECT_MESSAGES | (mayReadAll ? MESSAGE_CONTENT : 0);
  }

  /** Discord ends sockets and sessions all the time. Only a connection that never worked is a failure, and throws. */
  #cursorAfter({ ending, state, session, openedMs }: Connection, cursor: string | null): string | null {
    this.#open = undefined;
    this.#wasUnreachable = state === "opening" && !this.#wasUnreachable;
    if (state !== "opening")
      this.#briefConnections = Date.now() - openedMs < MINUTE_MS ? this.#briefConnections + 1 : 0;
    if (ending?.next === "nothing") {
      this.#refusal = new UnreadableError(
        `Discord's gateway refuses the bot: ${ending.cause}. Run threadcast doctor, and restart once that is mended.`,
      );
      throw this.#refusal;
    }
    if (session && ending?.next === "identify") return null;
    if (state === "established") return cursor;
    throw new UnreadableError(`Discord's gateway cannot be read: ${ending?.cause}`);
  }
}
