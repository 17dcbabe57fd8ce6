import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { SECOND_MS } from "../../kit/index.ts";
import type { UploadedFile } from "../../kit/sandbox/index.ts";

export const SERVER_NAME = "sandbox.example";
const EVENT_BYTES_MAX = 65_536;

export type Json = Readonly<Record<string, unknown>>;

export interface StoredEvent {
  readonly event_id: string;
  readonly room_id: string;
  readonly type: string;
  readonly sender: string;
  readonly origin_server_ts: number;
  readonly state_key?: string;
  readonly redacts?: string;
  content: Json;
  readonly unsigned: { prev_content?: Json; redacted_because?: Json };
  /** Its place in the server's one stream, which tokens name. */
  readonly position: number;
}

export type NewEvent = Pick<StoredEvent, "room_id" | "type" | "sender" | "content"> &
  Partial<Pick<StoredEvent, "event_id" | "state_key" | "redacts" | "origin_server_ts">>;

export interface Receipt {
  readonly roomId: string;
  readonly user: string;
  readonly eventId: string;
  readonly thread: unknown;
  readonly position: number;
}

export interface RateLimit {
  readonly perSecond: number;
  readonly burst: number;
}

export class MatrixError extends Error {
  readonly status: number;
  readonly json: Json;

  constructor(status: number, errcode: string, error: string, more: Json = {}) {
    super(error);
    this.status = status;
    this.json = { errcode, error, ...more };
  }
}

export function relationOf({ content }: Pick<StoredEvent, "content">): Json {
  return Object(content["m.relates_to"]);
}

export function newId(): string {
  return randomBytes(18).toString("base64url");
}

/** A homeserver's rooms and rules, without HTTP. Like Synapse, it does not look at what a message says or edits. */
export class Homeserver {
  readonly media = new Map<string, UploadedFile>();
  readonly receipts = new Map<string, Receipt>();
  readonly #rooms = new Map<string, StoredEvent[]>();
  readonly #events = new Map<string, StoredEvent>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #limit: RateLimit | undefined;
  /** By user, when all that they have sent will have stopped counting. */
  readonly #clearAtMs = new Map<string, number>();
  // From the clock, so that a token from before a restart of the demo is older than all that follows.
  #position = Date.now() * 1000;

  constructor(limit?: RateLimit) {
    this.#limit = limit;
  }

  get position(): number {
    return this.#position;
  }

  get roomIds(): string[] {
    return [...this.#rooms.keys()];
  }

  timeline(roomId: string): readonly StoredEvent[] {
    return this.#rooms.get(roomId) ?? [];
  }

  find(id: unknown): StoredEvent | undefined {
    return this.#events.get(String(id));
  }

  state(roomId: string): StoredEvent[] {
    const events = this.timeline(roomId).filter(({ state_key }) => state_key !== undefined);
    return [...new Map(events.map((event) => [`${event.type} ${event.state_key}`, event])).values()];
  }

  stateEvent(roomId: string, type: string, key: string): StoredEvent | undefined {
    return this.timeline(roomId).findLast((event) => event.type === type && event.state_key === key);
  }

  membership(roomId: string, user: string): unknown {
    return this.stateEvent(roomId, "m.room.member", user)?.content.membership;
  }

  /** Oldest first. A redacted event has lost its relation. */
  relations({ room_id, event_id }: StoredEvent, type: string): StoredEvent[] {
    return this.timeline(room_id).filter(
      (event) => relationOf(event).event_id === event_id && relationOf(event).rel_type === type,
    );
  }

  /** Tells of each event that is new or redacted, and of the event that it relates to. */
  onTouched(listener: (event: StoredEvent) => void): void {
    this.#changes.on("touched", listener);
  }

  /** Resolves with the next change, or when the time is up. */
  async nextChange(signal: AbortSignal): Promise<void> {
    await once(this.#changes, "change", { signal }).catch(() => {});
  }

  /** Adds an event as a user would, under the room's rules and the rate limit. */
  send(event: NewEvent): StoredEvent {
    const { room_id: roomId, sender, type } = event;
    this.requireJoined(roomId, sender);
    if (Buffer.byteLength(JSON.stringify(event)) > EVENT_BYTES_MAX)
      throw new MatrixError(413, "M_TOO_LARGE", "event too large");
    if (type === "m.reaction" && this.sameReaction(event))
      throw new MatrixError(400, "M_DUPLICATE_ANNOTATION", "Can't send same reaction twice");
    this.#count(sender);
    return this.append(event);
  }

  sameReaction(reaction: NewEvent): StoredEvent | undefined {
    const { event_id: id, key } = relationOf(reaction);
    const target = this.find(id);
    const others = target ? this.relations(target, "m.annotation") : [];
    return others.find((other) => other.sender === reaction.sender && relationOf(other).key === key);
  }

  setMembership(roomId: string, sender: string, user: string, content: Json): StoredEvent {
    const isPublic = this.stateEvent(roomId, "m.room.join_rules", "")?.content.join_rule === "public";
    const isInvited = sender === user && (isPublic || this.membership(roomId, user) === "invite");
    if (!isInvited) this.requireJoined(roomId, sender);
    return this.append({ room_id: roomId, type: "m.room.member", sender, state_key: user, content });
  }

  createRoom(roomId: string, creator: string, joinRule = "invite"): void {
    const set = (type: string, content: Json, state_key = ""): unknown =>
      this.append({ room_id: roomId, sender: creator, type, state_key, content });
    set("m.room.create", {});
    set("m.room.member", { membership: "join" }, creator);
    set("m.room.join_rules", { join_rule: joinRule });
    set("m.room.history_visibility", { history_visibility: "shared" });
  }

  markRead(receipt: Omit<Receipt, "position">): void {
    const { roomId, user, thread } = receipt;
    this.receipts.set(`${roomId} ${user} ${thread}`, { ...receipt, position: ++this.#position });
    this.#changes.emit("change");
  }

  requireJoined(roomId: string, user: string): void {
    if (this.membership(roomId, user) !== "join")
      throw new MatrixError(403, "M_FORBIDDEN", `User ${user} not in room ${roomId}`);
  }

  /** Adds an event, whatever the rules say. */
  append({ event_id = `$${newId()}`, origin_server_ts = Date.now(), ...given }: NewEvent): StoredEvent {
    const { room_id: roomId, type, state_key: key } = given;
    const previous = key === undefined ? undefined : this.stateEvent(roomId, type, key);
    const unsigned = { prev_content: previous?.content };
    const event = { ...given, event_id, origin_server_ts, unsigned, position: ++this.#position };
    this.#rooms
      .set(roomId, this.#rooms.get(roomId) ?? [])
      .get(roomId)
      ?.push(event);
    this.#events.set(event_id, event);
    const redacted = this.find(event.redacts);
    const changedId = relationOf(redacted ?? event).event_id;
    if (redacted) {
      redacted.content = {};
      redacted.unsigned.redacted_because = { event_id };
    }
    for (const touched of [redacted ?? event, this.find(changedId)])
      if (touched) this.#changes.emit("touched", touched);
    this.#changes.emit("change");
    return event;
  }

  #count(user: string): void {
    if (!this.#limit) return;
    const gapMs = SECOND_MS / this.#limit.perSecond;
    const clearAtMs = Math.max(Date.now(), this.#clearAtMs.get(user) ?? 0) + gapMs;
    const waitMs = clearAtMs - Date.now() - this.#limit.burst * gapMs;
    if (waitMs > 0) throw new MatrixError(429, "M_LIMIT_EXCEEDED", "Too Many Requests", { retry_after_ms: waitMs });
    this.#clearAtMs.set(user, clearAtMs);
  }
}
