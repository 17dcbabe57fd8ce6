import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import type {
  GatewayDispatchEvents,
  GatewayHeartbeatAck,
  GatewayHeartbeatRequest,
  GatewayHello,
  GatewayIdentifyData,
  GatewayInteractionCreateDispatch,
  GatewayInvalidSession,
  GatewayMessageCreateDispatch,
  GatewayMessageUpdateDispatch,
  GatewayReadyDispatch,
  GatewayReconnect,
  GatewayResumeData,
  GatewayResumedDispatch,
} from "discord-api-types/v10";
import { type WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import { parseJson } from "../../kit/index.ts";
import { BOT, SERVER_ID } from "./payloads.ts";

const [SERVER_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT] = [1 << 9, 1 << 12, 1 << 15];
const RESUME_PATH = "/resume";

/** A dispatch before it is numbered. The package is not there at run time, so an enum's text stands for its member. */
type Unnumbered<Frame> = Frame extends { t: GatewayDispatchEvents; d: unknown }
  ? { readonly t: `${Frame["t"]}`; readonly d: Frame["d"] }
  : never;
export type Dispatch = Unnumbered<
  | GatewayReadyDispatch
  | GatewayResumedDispatch
  | GatewayMessageCreateDispatch
  | GatewayMessageUpdateDispatch
  | GatewayInteractionCreateDispatch
>;
type Control = GatewayHello | GatewayHeartbeatAck | GatewayHeartbeatRequest | GatewayReconnect | GatewayInvalidSession;

const identifySchema: z.ZodType<GatewayIdentifyData> = z.strictObject({
  token: z.string(),
  intents: z.int(),
  properties: z.strictObject({ os: z.string(), browser: z.string(), device: z.string() }),
});
const resumeSchema: z.ZodType<GatewayResumeData> = z.strictObject({
  token: z.string(),
  session_id: z.string(),
  seq: z.int(),
});
const frameSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal(1), d: z.int().nullable() }),
  z.object({ op: z.literal(2), d: identifySchema }),
  z.object({ op: z.literal(6), d: resumeSchema }),
]);

interface Session {
  readonly intents: number;
  /** Every dispatch so far, as it was sent. */
  readonly log: string[];
  socket: WebSocket;
}

/** Discord's gateway. A session outlives its socket, and keeps its events for a resume. */
export class GatewayServer {
  identifies = 0;
  /** The sequence number of each heartbeat so far. */
  readonly heartbeats: (number | null)[] = [];
  heartbeatIntervalMs = 41_250;
  answersHeartbeats = true;
  /** The switch for the Message Content intent on the application's Bot page. */
  allowsContent = true;
  /** False refuses sockets at the address that a session is to be resumed at. */
  hasResumeAddress = true;
  readonly #token: string;
  readonly #server = new WebSocketServer({
    host: "127.0.0.1",
    port: 0,
    verifyClient: ({ req }: { req: { url?: string } }) => this.hasResumeAddress || !req.url?.startsWith(RESUME_PATH),
  });
  readonly #sessions = new Map<string, Session>();
  /** Unlike Discord, it keeps what is written before the first session, so that nobody need wait for that. */
  readonly #early: Dispatch[] = [];

  private constructor(token: string) {
    this.#token = token;
    this.#server.on("connection", (socket, { url = "" }) => this.#accept(socket, url));
  }

  static async start(token: string): Promise<GatewayServer> {
    const gateway = new GatewayServer(token);
    await once(gateway.#server, "listening");
    return gateway;
  }

  get url(): string {
    return `ws://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  openSockets(): number {
    return this.#server.clients.size;
  }

  deliver(dispatch: Dispatch): void {
    if (this.identifies === 0) this.#early.push(dispatch);
    for (const session of this.#sessions.values()) {
      const seen = asSeenWith(session.intents, dispatch);
      if (seen) append(session, seen);
    }
  }

  /** Ends every socket: by asking for a resume, without a word, or with a close code. */
  disconnect(how: "reconnect" | "cut" | number): void {
    for (const socket of this.#server.clients)
      if (how === "reconnect") send(socket, { op: 7, d: undefined, s: null, t: null });
      else if (how === "cut") socket.terminate();
      else socket.close(how);
  }

  askForHeartbeat(): void {
    for (const socket of this.#server.clients) send(socket, { op: 1, d: undefined, s: null, t: null });
  }

  /** As Discord does some minutes after a session's socket has gone. */
  forgetSessions(): void {
    this.#sessions.clear();
  }

  async close(): Promise<void> {
    this.disconnect("cut");
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #accept(socket: WebSocket, path: string): void {
    socket.on("error", () => {}); // A client may vanish at any time.
    if (!path.endsWith("?v=10&encoding=json")) {
      socket.close(4012);
      return;
    }
    socket.on("close", (code) => {
      if (code !== 1000 && code !== 1001) return;
      for (const [id, session] of this.#sessions) if (session.socket === socket) this.#sessions.delete(id);
    });
    socket.on("message", (data) => {
      const frame = frameSchema.safeParse(parseJson(String(data))).data;
      if (!frame) socket.close(4002);
      else if (frame.op === 1) this.#beat(socket, frame.d);
      else if (frame.d.token !== this.#token) socket.close(4004);
      else if (frame.op === 2) this.#identify(socket, frame.d);
      else this.#resume(socket, frame.d);
    });
    send(socket, { op: 10, d: { heartbeat_interval: this.heartbeatIntervalMs }, s: null, t: null });
  }

  #beat(socket: WebSocket, sequence: number | null): void {
    this.heartbeats.push(sequence);
    if (this.answersHeartbeats) send(socket, { op: 11, d: undefined, s: null, t: null });
  }

  #identify(socket: WebSocket, { intents }: GatewayIdentifyData): void {
    this.identifies++;
    if (intents & MESSAGE_CONTENT && !this.allowsContent) {
      socket.close(4014);
      return;
    }
    const [id, session] = [randomUUID(), { intents, log: [], socket }];
    this.#sessions.set(id, session);
    append(session, {
      t: "READY",
      d: {
        v: 10,
        user: BOT,
        guilds: [{ id: SERVER_ID, unavailable: true }],
        session_id: id,
        resume_gateway_url: this.url + RESUME_PATH,
        application: { id: BOT.id, ...applicationFlags(this.allowsContent) },
      },
    });
    for (const dispatch of this.#early.splice(0)) this.deliver(dispatch);
  }

  #resume(socket: WebSocket, { session_id: id, seq }: GatewayResumeData): void {
    const session = this.#sessions.get(id);
    if (!session) {
      send(socket, { op: 9, d: false, s: null, t: null });
      return;
    }
    if (seq > session.log.length) {
      socket.close(4007);
      return;
    }
    session.socket.terminate();
    session.socket = socket;
    for (const frame of session.log.slice(seq)) socket.send(frame);
    append(session, { t: "RESUMED", d: undefined });
  }
}

export function applicationFlags(allowsContent: boolean): { flags: number; flags_new: string } {
  const flags = allowsContent ? 1 << 19 : 0;
  return { flags, flags_new: String(flags) };
}

function send(socket: WebSocket, frame: Control): void {
  socket.send(JSON.stringify(frame));
}

/** Sending on a socket that has closed does nothing. */
function append({ log, socket }: Session, dispatch: Dispatch): void {
  const frame = JSON.stringify({ op: 0, s: log.length + 1, ...dispatch });
  log.push(frame);
  socket.send(frame);
}

/** Without the Message Content intent, a server's message comes empty unless it mentions the bot. */
function asSeenWith(intents: number, dispatch: Dispatch): Dispatch | null {
  if (dispatch.t !== "MESSAGE_CREATE" && dispatch.t !== "MESSAGE_UPDATE") return dispatch;
  const { guild_id: server, mentions } = dispatch.d;
  if (!(intents & (server ? SERVER_MESSAGES : DIRECT_MESSAGES))) return null;
  if (!server || intents & MESSAGE_CONTENT || mentions.some(({ id }) => id === BOT.id)) return dispatch;
  return { ...dispatch, d: { ...dispatch.d, content: "", attachments: [], embeds: [], message_snapshots: [] } };
}
