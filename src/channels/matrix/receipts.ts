import { z } from "zod";
import { maybe, type ReceiptEvent } from "../kit/index.ts";
import { type Account, path, resultIfVisible } from "./account.ts";
import { eventId, eventSchema, KEY, type RoomEvent, targetOf } from "./events.ts";
import { readStretch } from "./history.ts";

/** How far back a receipt is followed: where the one before it is known, and where it is not, as after a restart. */
const PAGES_MAX = { toKnown: 11, toUnknown: 2 };

const contextSchema = z.object({ start: z.string(), event: maybe(eventSchema) });
const readersSchema = z.record(z.string(), z.object({ thread_id: maybe(z.string()) }));

/** That a user has read up to an event: in one thread, in `main` outside all threads, or else everywhere. */
export const markerSchema = z.object({ user: z.string(), upTo: z.string(), thread: z.string().optional() });
export type Marker = z.output<typeof markerSchema>;

export const markersSchema = z
  .object({ type: z.literal("m.receipt"), content: z.record(z.string(), z.object({ "m.read": maybe(readersSchema) })) })
  .transform(({ content }): Marker[] =>
    Object.entries(content)
      .filter(([upTo]) => eventId.safeParse(upTo).success)
      .flatMap(([upTo, { "m.read": readers = {} }]) =>
        Object.entries(readers).map(([user, { thread_id: thread }]) => ({ user, upTo, thread })),
      ),
  );

interface Reading {
  readonly roomId: string;
  readonly own: string;
  readonly marker: Marker;
  /** What the marker before this one reached, as `latest` gave it. */
  readonly known: string | undefined;
}

/** A marker stands for every message up to it, so this gives a receipt for each reply since the known one. */
export async function readReceipts(
  account: Account,
  { roomId, own, marker, known }: Reading,
  signal: AbortSignal,
): Promise<{ receipts: ReceiptEvent[]; latest: string | undefined }> {
  const route = path`/client/v3/rooms/${roomId}/context/${marker.upTo}`;
  const context = resultIfVisible(await account.call("GET", route, contextSchema, { query: { limit: 0 }, signal }));
  if (!context || marker.upTo === known) return { receipts: [], latest: known };
  const stretch = {
    direction: "backwards" as const,
    from: context.start,
    filter: { senders: [own], types: ["m.room.message"] },
    stopsAt: ({ event_id: id }: RoomEvent) => id === known,
    pagesMax: known === undefined ? PAGES_MAX.toUnknown : PAGES_MAX.toKnown,
  };
  const { events } = await readStretch(account, roomId, stretch, signal);
  const read = [...events, context.event]
    .filter((event) => event !== undefined)
    .filter(({ sender, type, event_id: id }) => sender === own && type === "m.room.message" && id !== known);
  return { receipts: read.flatMap((event) => receiptOf(event, marker)), latest: read.at(-1)?.event_id ?? known };
}

function receiptOf(event: RoomEvent, { thread }: Marker): ReceiptEvent[] {
  const key = event.content[KEY];
  const editedId = targetOf(event, "m.replace");
  // An edit does not name the thread of its message.
  const isCovered = !thread || editedId !== undefined || thread === (targetOf(event, "m.thread") ?? "main");
  if (key === undefined || !isCovered) return [];
  return [
    { kind: "receipt", id: `read ${event.event_id}`, key, providerId: editedId ?? event.event_id, status: "read" },
  ];
}
