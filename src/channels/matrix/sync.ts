import { LRUCache } from "lru-cache";
import { z } from "zod";
import {
  backoffMs,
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
import { type Marker, markerSchema, markersSchema, readReceipts } from "./receipts.ts";
import { isPrivateTo, type Room, readRoom } from "./rooms.ts";
import { endOfChat, isJoinOf, readTimeline, TIMELINE_TYPES, timelineSchema } from "./timeline.ts";

const LONG_POLL_MS = 25 * SECOND_MS;
/** A busy homeserver is slow with a sync after a long absence. */
const SYNC_TIMEOUT_MS = LONG_POLL_MS + 60 * SECOND_MS;
const TIMELINE_EVENTS = 20;
/** How many of the latest read markers wait with a room that is behind. A personal room has one for each thread. */
const MARKERS_KEPT = 10;
/** After this many failures they are dropped, since one of them may be the cause. The next marker stands for them too. */
const MARKER_FAILURES_MAX = 5;
const ROOMS_REMEMBERED = 10_000;
const GROUPS_REMEMBERED = 100;

/** The codes with which homeservers refuse a `since`. */
const UNKNOWN_PLACE = /^M_(UNKNOWN|INVALID_PARAM):/;
const NOTHING = { not_types: ["*"] };
const DUE_NOW = { markers: [], failures: 0, dueAtMs: 0 };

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

/** A room with a long gap, or one that could not be read. It goes on from its own `since`, and holds up no other. */
const backlogSchema = z.object({
  since: z.string(),
  markers: z.array(markerSchema),
  failures: z.number(),
  dueAtMs: z.number(),
});

/** `since` means something only to the user whose sync gave it. */
const cursorSchema = z.object({
  user: z.string(),
  since: z.string().optional(),
  chores: z.array(choreSchema),
  behind: z.record(z.string(), backlogSchema).default({}),
});

type Backlog = z.output<typeof backlogSchema>;
type Cursor = z.output<typeof cursorSchema>;
type Update = z.output<typeof updatesSchema>[string];

/** What one sync gives, while its rooms are being read. */
interface Batch {
  readonly own: string;
  readonly since: string;
  readonly until: string;
  readonly signal: AbortSignal;
  readonly chores: Chore[];
  readonly behind: Cursor["behind"];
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
    const start: Cursor = { user: own, chores: [], behind: {} };
    const { since, chores: waiting, behind } = found?.user === own ? found : start;
    const chores = await doChores({ account: this.#account, own, log: this.#log }, waiting, signal);
    const delays = [...chores, ...Object.values(behind)].map(({ dueAtMs }) => Math.max(0, dueAtMs - Date.now()));
    const waitMs = Math.min(LONG_POLL_MS, ...delays);
    const answer = await this.#sync(since, waitMs, signal);
    if (answer.kind === "messageRefused" && UNKNOWN_PLACE.test(answer.detail) && since !== undefined) {
      this.#log.warn({ detail: answer.detail }, "the homeserver does not know where the sync was, so it starts anew");
      return { events: [], cursor: JSON.stringify({ ...start, chores } satisfies Cursor) };
    }

    const { next_batch: next, rooms } = resultOf(answer);
    chores.push(...Object.keys(rooms.invite).map((roomId) => choreOf("join", roomId)));
    const read: Batch["read"] = new Map();
    const events: ChannelEvent[] = [];
    // A first sync holds history, which is not to be answered.
    if (since !== undefined) {
      const updates = { ...rooms.leave, ...rooms.join };
      const batch = { own, since, until: next, signal, chores, behind, read };
      for (const roomId of Object.keys({ ...behind, ...updates }))
        events.push(...(await this.#advance(roomId, updates[roomId] ?? {}, batch)));
    }
    this.#last = { cursor: JSON.stringify({ user: own, since: next, chores, behind } satisfies Cursor), read };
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

  /** Reads a room as far as it can now, and leaves the rest in `batch.behind`. */
  async #advance(roomId: string, update: Update, batch: Batch): Promise<ChannelEvent[]> {
    const { own, until, signal, behind } = batch;
    const backlog = behind[roomId];
    const { since, markers: earlier, failures, dueAtMs } = backlog ?? { ...DUE_NOW, since: batch.since };
    const markers = [...earlier, ...(update.ephemeral?.events.flat() ?? [])].filter(({ user }) => user !== own);
    const waiting: Backlog = { since, markers: markers.slice(-MARKERS_KEPT), failures, dueAtMs };
    behind[roomId] = waiting;
    if (dueAtMs > Date.now()) return [];
    try {
      const timeline = backlog ? undefined : (update.timeline ?? { events: [] });
      const { events, rest } = await readTimeline(this.#account, { roomId, own, since, until, timeline }, signal);
      const found = await this.#readEvents(roomId, events, markers, batch);
      if (rest === undefined) delete behind[roomId];
      else behind[roomId] = { ...DUE_NOW, since: rest };
      return found;
    } catch (err) {
      if (signal.aborted) throw err;
      this.#log.warn({ err, failures: failures + 1 }, "could not read a Matrix room; retrying");
      const kept = failures < MARKER_FAILURES_MAX ? waiting.markers : [];
      behind[roomId] = { since, markers: kept, failures: failures + 1, dueAtMs: Date.now() + backoffMs(failures + 1) };
      return [];
    }
  }

  async #readEvents(roomId: string, events: RoomEvent[], markers: Marker[], batch: Batch): Promise<ChannelEvent[]> {
    const { own, signal } = batch;
    const hasChanged = events.some(({ state_key }) => state_key !== undefined);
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
    found.push(...(await this.#readMarkers(markers, place, batch)));
    return [...found, ...endOfChat(place, events)];
  }

  /** In a group, the reader may be anybody, so only a personal chat gives receipts. */
  async #readMarkers(markers: Marker[], { roomId, room, own }: Place, batch: Batch): Promise<ReceiptEvent[]> {
    const found: ReceiptEvent[] = [];
    // The batch learns of these only at the end, since a failure on the way drops the receipts.
    const read: Batch["read"] = new Map();
    for (const marker of markers.filter(({ user }) => isPrivateTo(room, [own, user]))) {
      const key = `${roomId} ${marker.thread ?? ""}`;
      const known = read.get(key) ?? this.#read.get(key);
      const { receipts, latest } = await readReceipts(this.#account, { roomId, own, marker, known }, batch.signal);
      if (latest !== undefined) read.set(key, latest);
      found.push(...receipts);
    }
    for (const [key, id] of read) batch.read.set(key, id);
    return found;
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
