import { z } from "zod";
import { parseJson } from "../../kit/index.ts";
import { type Homeserver, type Json, MatrixError, type StoredEvent } from "./homeserver.ts";

// A token stands just after the event with its position.

const eventFilterSchema = z.object({
  types: z.array(z.string()).optional(),
  senders: z.array(z.string()).optional(),
  limit: z.number().default(10),
});
const syncFilterSchema = z.object({ room: z.object({ timeline: eventFilterSchema.prefault({}) }).prefault({}) });

type EventFilter = z.output<typeof eventFilterSchema>;

export function tokenOf(position: number): string {
  return `s${position}`;
}

export async function sync(server: Homeserver, user: string, query: URLSearchParams): Promise<Json> {
  const since = positionOf(query.get("since"));
  const filter = syncFilterSchema.parse(parseJson(query.get("filter") ?? "{}")).room.timeline;
  const timeUp = AbortSignal.timeout(Number(query.get("timeout")));
  for (;;) {
    const rooms: Record<string, Record<string, Json>> = {};
    for (const roomId of server.roomIds) {
      const update = updateOf(server, { roomId, user, since, filter });
      if (update) rooms[update.section] = { ...rooms[update.section], [roomId]: update.json };
    }
    if (Object.keys(rooms).length > 0) return { next_batch: tokenOf(server.position), rooms };
    if (since === undefined || timeUp.aborted) return { next_batch: tokenOf(server.position) };
    await server.nextChange(timeUp);
  }
}

export function messages(server: Homeserver, roomId: string, query: URLSearchParams): Json {
  const filter = eventFilterSchema.parse(parseJson(query.get("filter") ?? "{}"));
  const isForwards = query.get("dir") === "f";
  const [from = isForwards ? 0 : server.position, to = isForwards ? server.position : 0] = [
    positionOf(query.get("from")),
    positionOf(query.get("to")),
  ];
  const [after, until] = isForwards ? [from, to] : [to, from];
  const all = matching(server.timeline(roomId), filter).filter(({ position }) => position > after && position <= until);
  const chunk = (isForwards ? all : all.reverse()).slice(0, Number(query.get("limit") ?? filter.limit));
  const last = chunk.at(-1);
  return { start: tokenOf(from), chunk, ...(last && { end: tokenOf(last.position - (isForwards ? 0 : 1)) }) };
}

interface Reader {
  readonly roomId: string;
  readonly user: string;
  readonly since: number | undefined;
  readonly filter: EventFilter;
}

function updateOf(server: Homeserver, { roomId, user, since, filter }: Reader): { section: string; json: Json } | null {
  const member = server.stateEvent(roomId, "m.room.member", user);
  if (!member) return null;
  const section = String(member.content.membership);
  const isNew = member.position > (since ?? 0);
  if (section === "invite") return isNew ? { section, json: { invite_state: { events: [member] } } } : null;
  if (section !== "join" && (!isNew || since === undefined)) return null;

  // A room that was just joined shows its latest events, however old they are.
  const after = isNew && section === "join" ? 0 : (since ?? 0);
  const until = section === "join" ? server.position : member.position;
  const all = matching(server.timeline(roomId), filter).filter(({ position }) => position > after && position <= until);
  const events = all.slice(-filter.limit);
  const receipts = [...server.receipts.values()]
    .filter((receipt) => receipt.roomId === roomId && receipt.position > after)
    .map(({ eventId, user, thread }) => ({
      type: "m.receipt",
      content: { [eventId]: { "m.read": { [user]: { thread_id: thread } } } },
    }));
  if (events.length + receipts.length === 0) return null;
  const start = tokenOf((events[0]?.position ?? until + 1) - 1);
  const timeline = { events, limited: events.length < all.length, prev_batch: start };
  return { section, json: { timeline, ephemeral: { events: receipts } } };
}

function matching(events: readonly StoredEvent[], { types, senders }: EventFilter): StoredEvent[] {
  return events.filter(({ type, sender }) => (types?.includes(type) ?? true) && (senders?.includes(sender) ?? true));
}

function positionOf(token: string | null): number | undefined {
  if (token !== null && !/^s\d+$/.test(token)) throw new MatrixError(400, "M_UNKNOWN", "Invalid stream token");
  return token === null ? undefined : Number(token.slice(1));
}
