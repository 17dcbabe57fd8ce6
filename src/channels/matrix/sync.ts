import { LRUCache } from "lru-cache";
import { z } from "zod";
import {
  type ChannelEvent,
  isTooLarge,
  listOf,
  type ModuleContext,
  maybe,
  parseJson,
  type ReceiptEvent,
  SECOND_MS,
} from "../kit/index.ts";
import { type Account, type Answer, resultIfVisible, resultOf } from "./account.ts";
import { type Chore, choreOf, choreSchema, doChores } from "./chores.ts";
import type { RoomEvent } from "./events.ts";
import { readEvent } from "./history.ts";
import { type Place, readMessage } from "./messages.ts";
import { type Marker, markersSchema, readReceipts } from "./receipts.ts";
import { isPrivateTo, type Room, readRoom } from "./rooms.ts";
import { endOfChat, isJoinOf, readTimeline, TIMELINE_TYPES, timelineSchema } from "./timeline.ts";

const LONG_POLL_MS = 25 * SECOND_MS;
/** A busy homeserver is slow with a sync after a long absence. */
const SYNC_TIMEOUT_MS = LONG_POLL_MS + 60 * SECOND_MS;
const TIMELINE_EVENTS = 20;
/** With the poller's backoff, this many failures take some minutes. */
const ROOM_FAILURES_MAX = 10;
const ROOMS_REMEMBERED = 10_000;
const GROUPS_REMEMBERED = 100;

/** The codes with which homeservers refuse a `since`. */
const UNKNOWN_PLACE = /^M_(UNKNOWN|INVALID_PARAM):/;
const NOTHING = { not_types: ["*"] };

const updatesSchema = z
  .record(
    z.string(),
    z.object({ timeline: maybe(timelineSchema), ephemeral: maybe(z.object({ events: listOf(markersSchema) })) }),
  )
  .default({});
const syncSchema = z.object({
  next_batch: z.string(),
  rooms: z.object({ invite: updatesSchema, join: updatesSchema, leave: updatesSchema }).prefault({}),
});

/** `since` means something only to the user whose sync gave it. */
const cursorSchema = z.object({ user: z.string(), since: z.string().optional(), chores: z.array(choreSchema) });

type Cursor = z.output<typeof cursorSchema>;
type Update = z.output<typeof updatesSchema>[string];

/** What one sync gives, while its rooms are being read. */
interface Batch {
  readonly own: string;
  readonly since: string;
  readonly signal: AbortSignal;
  readonly chores: Chore[];
  /** By room and thread, the latest message that is now known to be read. */
  readonly read: Map<string, string>;
}

/** Reads the account's rooms, by long-polling the homeserver. */
export class Sync {
  readonly #account: Account;
  readonly #log: ModuleContext["log"];
  /** A group's state can be large, so it is read again only when it has changed. */
  readonly #groups = new LRUCache<string, Room>({ max: GROUPS_REMEMBERED });
  readonly #read = new LRUCache<string, string>({ max: ROOMS_REMEMBERED });
  readonly #failures = new LRUCache<string, number>({ max: ROOMS_REMEMBERED });
  #last: { readonly cursor: string; readonly read: Batch["read"] } | undefined;

  constructor(account: Account, log: ModuleContext["log"]) {
    this.#account = account;
    this.#log = log;
  }

  async poll(stored: string | null, signal: AbortSignal): Promise<{ events: ChannelEvent[]; cursor: string }> {
    // Another cursor means that the last batch was not stored, or that another replica has polled meanwhile.
    if (this.#last?.cursor === stored) for (const [key, id] of this.#last.read) this.#read.set(key, id);
    else this.#groups.clear();

    const own = resultOf(await this.#account.userId(signal));
    const found = cursorSchema.safeParse(parseJson(stored ?? "")).data;
    const { since, chores: waiting }: Cursor = found?.user === own ? found : { user: own, chores: [] };
    const chores = await doChores({ account: this.#account, own, log: this.#log }, waiting, signal);
    const waitMs = Math.min(LONG_POLL_MS, ...chores.map(({ dueAtMs }) => Math.max(0, dueAtMs - Date.now())));
    const answer = await this.#sync(since, waitMs, signal);
    if (answer.kind === "messageRefused" && UNKNOWN_PLACE.test(answer.detail) && since !== undefined) {
      this.#log.warn({ detail: answer.detail }, "the homeserver does not know where the sync was, so it starts anew");
      return { events: [], cursor: JSON.stringify({ user: own, chores } satisfies Cursor) };
    }

    const { next_batch: next, rooms } = resultOf(answer);
    chores.push(...Object.keys(rooms.invite).map((roomId) => choreOf("join", roomId)));
    const read: Batch["read"] = new Map();
    const events: ChannelEvent[] = [];
    // A first sync holds history, which is not to be answered.
    if (since !== undefined)
      for (const [roomId, update] of Object.entries({ ...rooms.leave, ...rooms.join }))
        events.push(...(await this.#readOrGiveUp(roomId, update, { own, since, signal, chores, read })));
    this.#last = { cursor: JSON.stringify({ user: own, since: next, chores } satisfies Cursor), read };
    return { events, cursor: this.#last.cursor };
  }

  async #sync(
    since: string | undefined,
    waitMs: number,
    signal: AbortSignal,
    limit = since === undefined ? 1 : TIMELINE_EVENTS,
  ): Promise<Answer<z.output<typeof syncSchema>>> {
    const timeline = { types: TIMELINE_TYPES, limit };
    const room = { timeline, ephemeral: { types: ["m.receipt"] }, state: NOTHING, account_data: NOTHING };
    const filter = { room, presence: NOTHING, account_data: NOTHING };
    const query = { since, filter, timeout: since === undefined ? 0 : Math.ceil(waitMs) };
    const request = { query, timeoutMs: SYNC_TIMEOUT_MS, signal };
    const answer = await this.#account.call("GET", "/client/v3/sync", syncSchema, request);
    // The rest then comes as gaps, page by page.
    return isTooLarge(answer) && limit > 1 ? this.#sync(since, 0, signal, 1) : answer;
  }

  /** A room that cannot be read while the sync can must not hold up all other rooms for ever. */
  async #readOrGiveUp(roomId: string, update: Update, batch: Batch): Promise<ChannelEvent[]> {
    try {
      const events = await this.#readUpdate(roomId, update, batch);
      this.#failures.delete(roomId);
      return events;
    } catch (err) {
      const failures = (this.#failures.get(roomId) ?? 0) + 1;
      this.#failures.set(roomId, failures);
      if (failures < ROOM_FAILURES_MAX || batch.signal.aborted) throw err;
      this.#log.error({ err }, "a Matrix room cannot be read, so its new events are passed over");
      return [{ kind: "ignored", id: `unreadable ${roomId} ${batch.since}`, reason: "unreadable_room" }];
    }
  }

  async #readUpdate(roomId: string, { timeline, ephemeral }: Update, batch: Batch): Promise<ChannelEvent[]> {
    const { own, since, signal } = batch;
    const stretch = { roomId, own, since, timeline: timeline ?? { events: [] } };
    const { events, isWhole } = await readTimeline(this.#account, stretch, signal);
    if (!isWhole) this.#log.warn("a Matrix room has more new events than are read, so the oldest are passed over");
    const hasChanged = !isWhole || events.some(({ state_key }) => state_key !== undefined);
    const markers = ephemeral?.events.flat().filter(({ user }) => user !== own) ?? [];
    if (hasChanged) this.#groups.delete(roomId);
    else if (markers.length === 0 && events.every(({ sender }) => sender === own)) return [];

    const room = this.#groups.get(roomId) ?? resultIfVisible(await readRoom(this.#account, roomId, signal));
    if (!room) return [];
    if (room.isOpen || room.members.length > 2) this.#groups.set(roomId, room);
    const find = async (id: string): Promise<RoomEvent | undefined> =>
      events.find((event) => event.event_id === id) ??
      resultIfVisible(await readEvent(this.#account, roomId, id, signal));
    const place = { roomId, room, own, find };
    if (room.isEncrypted) return [...turnAway(place, events, batch), ...endOfChat(place, events)];

    const found: ChannelEvent[] = [];
    for (const event of events) found.push(...[(await readMessage(event, place)) ?? []].flat());
    for (const marker of markers) found.push(...(await this.#readMarker(marker, place, batch)));
    return [...found, ...endOfChat(place, events)];
  }

  /** In a group, the reader may be anybody. */
  async #readMarker(marker: Marker, { roomId, room, own }: Place, { read, signal }: Batch): Promise<ReceiptEvent[]> {
    if (!isPrivateTo(room, [own, marker.user])) return [];
    const key = `${roomId} ${marker.thread ?? ""}`;
    const known = read.get(key) ?? this.#read.get(key);
    const { receipts, latest } = await readReceipts(this.#account, { roomId, own, marker, known }, signal);
    if (latest !== undefined) read.set(key, latest);
    return receipts;
  }
}

/**
 * Leaves a room that the assistant has just joined, or that has just been encrypted. It stays in one that it was in before
 * threadcast had the account, since it could not come back.
 */
function turnAway({ roomId, own }: Place, events: readonly RoomEvent[], { chores }: Batch): ChannelEvent[] {
  const cause = events.find((event) => isJoinOf(own, event) || event.type === "m.room.encryption");
  if (!cause) return [];
  chores.push(choreOf("leave", roomId));
  const sender = events.find((event) => event.sender !== own)?.sender;
  return [{ kind: "ignored", id: `encrypted ${cause.event_id}`, reason: "encrypted_room", sender }];
}
