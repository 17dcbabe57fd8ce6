import { z } from "zod";
import { MINUTE_MS, maybe, openSocket, parsePayload, Wakeup } from "../kit/index.ts";
import { socketUrl } from "./application.ts";
import { snowflake } from "./snowflake.ts";

const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalidSession: 9, hello: 10, ack: 11 };
const PROPERTIES = { os: process.platform, browser: "threadcast", device: "threadcast" };
/** Heartbeats find a dead socket sooner. This is for one that never says hello. */
const SILENCE_MAX_MS = 1.5 * MINUTE_MS;
/** Dispatches pile up while the database is away. Past this many the socket is cut, and a resume brings the rest. */
const WAITING_MAX = 1000;
/** This close code ends a session whose intent has been switched off. As the answer to an Identify, it is final. */
const INTENT_REFUSED = 4014;
/** With these, Discord has forgotten the session. */
const FORGOTTEN_CODES = new Set([4007, 4009, INTENT_REFUSED]);
/** With these, it asks that the bot does not come back: its token, its shard, the version or its intents are wrong. */
const FINAL_CODES = new Set([4004, 4010, 4011, 4012, 4013]);

const frameSchema = z.object({ op: z.int(), s: maybe(z.int()), t: maybe(z.string()), d: z.unknown().optional() });
const helloSchema = z.object({ heartbeat_interval: z.number().positive() });
const readySchema = z.object({
  session_id: z.string(),
  resume_gateway_url: socketUrl,
  user: z.object({ id: snowflake }),
});

/** What a resume needs. `sequence` numbers the last dispatch that is stored. */
export const sessionSchema = z.object({
  id: z.string(),
  url: socketUrl,
  botId: snowflake,
  intents: z.int(),
  sequence: z.int(),
});
export type Session = z.output<typeof sessionSchema>;

export interface Dispatch {
  readonly sequence: number;
  readonly type: string;
  readonly payload: unknown;
}

export interface Ending {
  /** What may follow. */
  readonly next: "resume" | "identify" | "nothing";
  readonly cause: string;
}

/** One socket to the gateway. It is only ever cut, since an ordinary close would end the session too. */
export class Connection {
  /** Undefined until Discord has answered an Identify. */
  session: Session | undefined;
  state: "opening" | "greeted" | "established" = "opening";
  ending: Ending | undefined;
  readonly openedMs = Date.now();
  readonly #waiting: Dispatch[] = [];
  readonly #wakeup = new Wakeup();
  readonly #cut = new AbortController();
  readonly #socket: ReturnType<typeof openSocket>;
  readonly #token: string;
  readonly #intents: number;
  #heartbeat: NodeJS.Timeout | undefined;
  #isAcknowledged = true;

  /** Resumes a session, or starts one with these intents. */
  constructor(url: string, token: string, start: Session | Pick<Session, "intents">, signal: AbortSignal) {
    this.#token = token;
    this.#intents = start.intents;
    this.session = "id" in start ? start : undefined;
    const address = new URL("?v=10&encoding=json", url).href;
    this.#socket = openSocket(address, AbortSignal.any([signal, this.#cut.signal]), SILENCE_MAX_MS);
    this.#socket.addEventListener("message", ({ data }) => this.#read(String(data)));
    this.#socket.addEventListener("close", ({ code }) => {
      const isFinal = FINAL_CODES.has(code) || (code === INTENT_REFUSED && !this.session);
      const next = isFinal ? "nothing" : FORGOTTEN_CODES.has(code) ? "identify" : "resume";
      this.#end(next, `it closed with ${code}`);
    });
  }

  /** Lets go of the dispatches that the stored session covers, and returns them. */
  release(stored: Session | undefined): Dispatch[] {
    if (!stored || stored.id !== this.session?.id) return [];
    this.session = stored;
    return this.#waiting.splice(0, this.#waiting.findLastIndex(({ sequence }) => sequence <= stored.sequence) + 1);
  }

  /** The dispatches that are not stored yet. It waits for one, and is empty only once the connection has ended. */
  async dispatches(signal: AbortSignal): Promise<Dispatch[]> {
    while (this.#waiting.length === 0 && !this.ending && !signal.aborted) await this.#wakeup.wait(signal);
    signal.throwIfAborted();
    return [...this.#waiting];
  }

  #read(text: string): void {
    const frame = frameSchema.safeParse(parsePayload(Buffer.from(text))).data;
    if (!frame || this.ending) return;
    const { op, s: sequence, t: type, d: payload } = frame;
    if (op === OP.dispatch && sequence !== undefined && type) this.#take({ sequence, type, payload });
    else if (op === OP.hello) this.#answerHello(payload);
    else if (op === OP.heartbeat) this.#sendHeartbeat();
    else if (op === OP.ack) this.#isAcknowledged = true;
    else if (op === OP.reconnect) this.#end("resume", "it asked for a new socket");
    else if (op === OP.invalidSession) this.#end(payload === true ? "resume" : "identify", "it refused the session");
  }

  #take(dispatch: Dispatch): void {
    const ready = dispatch.type === "READY" && readySchema.safeParse(dispatch.payload).data;
    if (ready)
      this.session = {
        id: ready.session_id,
        url: ready.resume_gateway_url,
        botId: ready.user.id,
        intents: this.#intents,
        sequence: 0,
      };
    if (!this.session) {
      this.#end("identify", "it named no session");
      return;
    }
    this.state = "established";
    if (this.#waiting.push(dispatch) >= WAITING_MAX) this.#end("resume", "its events were not stored in time");
    this.#wakeup.ring();
  }

  #answerHello(payload: unknown): void {
    const intervalMs = helloSchema.safeParse(payload).data?.heartbeat_interval;
    if (!intervalMs || this.state !== "opening") return;
    this.state = "greeted";
    const beat = (): void => {
      if (!this.#isAcknowledged) {
        this.#end("resume", "it answered no heartbeat");
        return;
      }
      this.#isAcknowledged = false;
      this.#sendHeartbeat();
      this.#heartbeat = setTimeout(beat, intervalMs);
    };
    // Discord asks for a random first wait, so that its clients do not all beat together.
    this.#heartbeat = setTimeout(beat, intervalMs * Math.random());
    const [token, session] = [this.#token, this.session];
    if (session) this.#send(OP.resume, { token, session_id: session.id, seq: session.sequence });
    else this.#send(OP.identify, { token, intents: this.#intents, properties: PROPERTIES });
  }

  /** It names the last dispatch that is stored, so that Discord has no reason to forget a later one. */
  #sendHeartbeat(): void {
    this.#send(OP.heartbeat, this.session?.sequence || null);
  }

  #send(op: number, d: unknown): void {
    this.#socket.send(JSON.stringify({ op, d }));
  }

  #end(next: Ending["next"], cause: string): void {
    this.ending ??= { next, cause };
    clearTimeout(this.#heartbeat);
    this.#cut.abort();
    this.#wakeup.ring();
  }
}
