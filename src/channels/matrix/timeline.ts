import { z } from "zod";
import { type AddressRefusedEvent, listOf, maybe } from "../kit/index.ts";
import type { Account } from "./account.ts";
import { eventSchema, type RoomEvent } from "./events.ts";
import { type Events, readStretch } from "./history.ts";
import { MESSAGE_TYPES } from "./messages.ts";
import { isPresent, type Room, STATE_TYPES, whyNotPersonal } from "./rooms.ts";

/** A long gap is read over several polls, so that other rooms are heard in between. */
const GAP_PAGES_MAX = 5;
/** Of what was written between an invitation and the assistant's join, about 10,000 events are read. */
const INVITED_PAGES_MAX = 100;

export const TIMELINE_TYPES = [...MESSAGE_TYPES, ...STATE_TYPES, "m.room.encrypted"];

export const timelineSchema = z.object({
  events: listOf(eventSchema),
  limited: maybe(z.boolean()),
  prev_batch: maybe(z.string()),
});

interface News {
  readonly roomId: string;
  readonly own: string;
  /** Up to where the room has been read, and where the sync is now. */
  readonly since: string;
  readonly until: string;
  /** Absent for a room that has fallen behind the sync. */
  readonly timeline: z.output<typeof timelineSchema> | undefined;
}

/**
 * What is new to the assistant in a room. A sync has only a room's latest events, so a gap is read from its start. A room
 * that was just joined counts from the invitation on, since people write before the assistant is there, and no further back.
 */
export async function readTimeline(
  account: Account,
  { roomId, own, since, until, timeline }: News,
  signal: AbortSignal,
): Promise<Events> {
  const filter = { types: TIMELINE_TYPES };
  const isArrival = (event: RoomEvent): boolean => isArrivalOf(own, event);
  const isJoin = (event: RoomEvent): boolean => isJoinOf(own, event);

  const hasGap = !timeline || (timeline.limited && !timeline.events.some(isJoin));
  const gap = { direction: "forwards", from: since, to: until, filter, pagesMax: GAP_PAGES_MAX } as const;
  const { events, rest }: Events = hasGap ? await readStretch(account, roomId, gap, signal) : timeline;
  const from = hasGap ? since : timeline.prev_batch;
  if (from === undefined || !events.some(isJoin) || events.some(isArrival))
    return { events: events.slice(Math.max(0, events.findLastIndex(isArrival))), rest };

  const invited = { direction: "backwards", from, filter, stopsAt: isArrival, pagesMax: INVITED_PAGES_MAX } as const;
  return { events: [...(await readStretch(account, roomId, invited, signal)).events, ...events], rest };
}

/** A change of name is a join too, but follows another. */
export function isJoinOf(user: string, event: RoomEvent): boolean {
  const { now, before } = changeOf(user, event);
  return now === "join" && before !== "join";
}

/** The user's invitation, or their join if they had none. */
function isArrivalOf(user: string, event: RoomEvent): boolean {
  const { now, before } = changeOf(user, event);
  return isPresent(now) && !isPresent(before);
}

function changeOf(user: string, { type, state_key, content, unsigned }: RoomEvent): { now?: string; before?: string } {
  if (type !== "m.room.member" || state_key !== user) return {};
  return { now: content.membership, before: unsigned?.prev_content?.membership };
}

/** The news that a room, which had one person in it before these events, is no longer fit for that person's pushes. */
export function endOfChat(
  { roomId, room, own }: { readonly roomId: string; readonly room: Room; readonly own: string },
  events: readonly RoomEvent[],
): AddressRefusedEvent[] {
  const changes = events.filter(({ state_key }) => state_key !== undefined);
  const wasPresent = (member: RoomEvent): boolean => {
    const first = changes.find(({ state_key }) => state_key === member.state_key);
    return isPresent((first ? first.unsigned?.prev_content : member.content)?.membership);
  };
  const last = changes.at(-1);
  if (!last) return [];
  const [person, another] = room.members.filter((member) => member.state_key !== own && wasPresent(member));
  const address = person?.state_key;
  if (!address || another || (!room.isEncrypted && whyNotPersonal(room, own, address) === null)) return [];
  return [{ kind: "addressRefused", id: `end ${last.event_id}`, address, chat: roomId }];
}
