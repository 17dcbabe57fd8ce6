import { z } from "zod";
import { MIB } from "../../kit/index.ts";
import type { LoopbackAnswer, LoopbackRequest } from "../../kit/sandbox/index.ts";
import { type Homeserver, type Json, MatrixError, type NewEvent, newId, SERVER_NAME } from "./homeserver.ts";
import { messages, sync, tokenOf } from "./reading.ts";

const UPLOAD_BYTES_MAX = 50 * MIB;

const newRoomSchema = z.object({
  preset: z.string().optional(),
  invite: z.array(z.string()).default([]),
  initial_state: z.array(z.object({ type: z.string(), content: z.looseObject({}) })).default([]),
});

/** Where the sandbox around the API has its say. */
export interface Hooks {
  /** Runs before each request about a room. */
  prepare(roomId: string): void;
  /** Runs before a message is added. `cut` ends the connection with no answer. */
  admit(event: NewEvent): Promise<{ readonly arrives: boolean; readonly cut: boolean }>;
  onTyping(roomId: string): void;
}

interface Call extends LoopbackRequest {
  readonly user: string;
  readonly content: Json;
}

/** `values` are the path's pieces that stand at a `*`. */
type Handler = (call: Call, ...values: string[]) => LoopbackAnswer | Promise<LoopbackAnswer>;

/** The part of the client-server API that the channel and a person's app use. */
export class ClientApi {
  /** By access token. */
  readonly users = new Map<string, string>();
  readonly #server: Homeserver;
  readonly #hooks: Hooks;
  readonly #transactions = new Map<string, string>();
  readonly #accountData = new Map<string, Json>();
  readonly #deviceKeys = new Map<string, Json>();
  readonly #routes: readonly { readonly pattern: RegExp; readonly handler: Handler }[];

  constructor(server: Homeserver, hooks: Hooks) {
    this.#server = server;
    this.#hooks = hooks;
    this.#routes = Object.entries({ ...this.#accountRoutes(), ...this.#writingRoutes(), ...this.#readingRoutes() }).map(
      ([route, handler]) => ({ pattern: new RegExp(`^${route.replaceAll("*", "([^/]*)")}$`), handler }),
    );
  }

  async answer(request: LoopbackRequest): Promise<LoopbackAnswer> {
    const route = `${request.method} ${request.url.pathname.replace(/^\/_matrix\/(client\/v3\/)?/, "")}`;
    const content: Json = Object(request.json);
    try {
      if (route === "POST register") return this.#register(String(content.username));
      const user = this.users.get(request.headers.authorization?.replace("Bearer ", "") ?? "");
      if (!user) throw new MatrixError(401, "M_UNKNOWN_TOKEN", "Invalid access token passed.");
      for (const { pattern, handler } of this.#routes) {
        const values = pattern.exec(route)?.slice(1).map(decodeURIComponent);
        if (values?.[0]?.startsWith("!")) this.#hooks.prepare(values[0]);
        if (values) return await handler({ ...request, user, content }, ...values);
      }
      throw new MatrixError(404, "M_UNRECOGNIZED", "Unrecognized request");
    } catch (error) {
      if (error instanceof MatrixError) return { status: error.status, json: error.json };
      throw error;
    }
  }

  #register(name: string): LoopbackAnswer {
    const json = { user_id: `@${name}:${SERVER_NAME}`, access_token: newId(), device_id: "SANDBOX" };
    this.users.set(json.access_token, json.user_id);
    return { json };
  }

  #accountRoutes(): Record<string, Handler> {
    const { media } = this.#server;
    return {
      "GET account/whoami": ({ user }) => ({ json: { user_id: user } }),
      "PUT user/*/account_data/*": ({ user, content }, _user, type) =>
        done(this.#accountData.set(user + type, content)),
      "GET user/*/account_data/*": ({ user }, _user, type) => ({ json: found(this.#accountData.get(user + type)) }),
      "POST keys/upload": ({ user, content }) => done(this.#deviceKeys.set(user, { SANDBOX: content.device_keys })),
      "POST keys/query": ({ user }) => ({ json: { device_keys: { [user]: this.#deviceKeys.get(user) ?? {} } } }),
      "GET client/v1/media/config": () => ({ json: { "m.upload.size": UPLOAD_BYTES_MAX } }),
      "POST media/v3/upload": ({ url, headers, body: bytes }) => {
        if (bytes.length > UPLOAD_BYTES_MAX) return "cut";
        const address = `mxc://${SERVER_NAME}/${newId()}`;
        media.set(address, {
          name: url.searchParams.get("filename") ?? "",
          contentType: headers["content-type"] ?? "",
          bytes,
        });
        return { json: { content_uri: address } };
      },
      "GET client/v1/media/download/*/*": (_call, server, id) => {
        const { contentType, bytes } = found(media.get(`mxc://${server}/${id}`));
        return { headers: { "content-type": contentType }, body: bytes };
      },
    };
  }

  #writingRoutes(): Record<string, Handler> {
    const server = this.#server;
    const setMembership =
      (membership: string): Handler =>
      ({ user, content: { user_id: target = user, reason } }, roomId) => {
        server.setMembership(roomId, user, String(target), { membership, reason });
        return { json: { room_id: roomId } };
      };
    return {
      "POST createRoom": ({ user, content }) => {
        const { preset, invite, initial_state } = newRoomSchema.parse(content);
        const room_id = `!${newId()}:${SERVER_NAME}`;
        server.createRoom(room_id, user, preset === "public_chat" ? "public" : "invite");
        for (const event of initial_state) server.append({ ...event, room_id, sender: user, state_key: "" });
        for (const guest of invite) server.setMembership(room_id, user, guest, { membership: "invite" });
        return { json: { room_id } };
      },
      "POST join/*": setMembership("join"),
      "POST rooms/*/join": setMembership("join"),
      "POST rooms/*/invite": setMembership("invite"),
      "POST rooms/*/(?:leave|kick)": setMembership("leave"),
      "PUT rooms/*/state/*/?": ({ user, content }, room_id, type) => ({
        json: { event_id: server.send({ room_id, type, sender: user, content, state_key: "" }).event_id },
      }),
      "PUT rooms/*/send/*/*": (call, room_id, type) =>
        this.#transact(call, { room_id, type, sender: call.user, content: call.content }),
      "PUT rooms/*/redact/*/*": (call, room_id, redacts) =>
        this.#transact(call, { room_id, type: "m.room.redaction", sender: call.user, content: {}, redacts }),
      "PUT rooms/*/typing/*": (_call, roomId) => done(this.#hooks.onTyping(roomId)),
      "POST rooms/*/receipt/m.read/*": ({ user, content }, roomId, eventId) =>
        done(server.markRead({ roomId, user, eventId, thread: content.thread_id })),
    };
  }

  #readingRoutes(): Record<string, Handler> {
    const server = this.#server;
    const inRoom =
      (read: (query: URLSearchParams, ...values: string[]) => unknown): Handler =>
      ({ user, url }, roomId, ...values) => {
        // A former member can still read the room.
        if (server.membership(roomId, user) !== "leave") server.requireJoined(roomId, user);
        return { json: read(url.searchParams, roomId, ...values) };
      };
    return {
      "GET sync": async ({ user, url }) => ({ json: await sync(server, user, url.searchParams) }),
      "GET rooms/*/messages": inRoom((query, roomId) => messages(server, roomId, query)),
      "GET rooms/*/state": inRoom((_query, roomId) => server.state(roomId)),
      "GET rooms/*/state/*/*": inRoom(
        (_query, roomId, type, key) => found(server.stateEvent(roomId, type, key)).content,
      ),
      "GET rooms/*/event/*": inRoom((_query, _roomId, id) => found(server.find(id))),
      "GET rooms/*/context/*": inRoom((_query, _roomId, id) => {
        const event = found(server.find(id));
        return { event, start: tokenOf(event.position - 1), end: tokenOf(event.position) };
      }),
      "GET client/v1/rooms/*/relations/*/*": inRoom((_query, _roomId, id, type) => ({
        chunk: server.relations(found(server.find(id)), type).reverse(),
      })),
    };
  }

  /** A request that comes again with the same token and path gives the same event. */
  async #transact({ headers, url }: Call, event: NewEvent): Promise<LoopbackAnswer> {
    const transaction = `${headers.authorization} ${url.pathname}`;
    const { arrives, cut } = await this.#hooks.admit(event);
    if (arrives && !this.#transactions.has(transaction))
      this.#transactions.set(transaction, this.#server.send(event).event_id);
    return cut ? "cut" : { json: { event_id: this.#transactions.get(transaction) } };
  }
}

function done(_effect: unknown): LoopbackAnswer {
  return { json: {} };
}

function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new MatrixError(404, "M_NOT_FOUND", "Not found.");
  return value;
}
