import { z } from "zod";
import { type AddressRefusedEvent, listOf, maybe } from "../kit/index.ts";
import type { Account } from "./account.ts";
import { eventSchema, type RoomEvent } from "./events.ts";
import { readBack } from "./history.ts";
import { MESSAGE_TYPES } from "./messages.ts";
import { isPresent, type Room, STATE_TYPES, whyNotPersonal } from "./rooms.ts";

/** About 10,000 events of one room. */
const GAP_PAGES_MAX = 100;

export const TIMELINE_TYPES = [...MESSAGE_TYPES, ...STATE_TYPES, "m.room.encrypted"];

export const timelineSchema = z.object({
  events: listOf(eventSchema),
  limited: maybe(z.boolean()),
  prev_batch: maybe(z.string()),
});

interface Stretch {
  readonly roomId: string;
  readonly own: string;
  readonly since: string;
  readonly timeline: z.output<typeof timelineSchema>;
}

/**
 * All that is new to the assistant in a room. A sync has only a room's latest events, so a gap is filled. A room that was
 * just joined counts from the invitation on, since people write before the assistant is there, and no further back.
 */
export async function readTimeline(
  account: Account,
  { roomId, own, since, timeline }: Stretch,
  signal: AbortSignal,
): Promise<{ events: RoomEvent[]; isWhole: boolean }> {
  const { events: latest, limited, prev_batch: from } = timeline;
  async function extended(end: Pick<Parameters<typeof readBack>[2], "to" | "isFirst">): ReturnType<typeof readBack> {
    if (from === undefined) return { events: latest, isWhole: true };
    const stretch = { from, filter: { types: TIMELINE_TYPES }, pagesMax: GAP_PAGES_MAX, ...end };
    const { events, isWhole } = await readBack(account, roomId, stretch, signal);
    return { events: [...events, ...latest], isWhole };
  }
  const isArrival = (event: RoomEvent): boolean => isArrivalOf(own, event);

  let read = limited && !latest.some(isArrival) ? await extended({ to: since }) : { events: latest, isWhole: true };
  if (read.events.some((event) => isJoinOf(own, event)) && !read.events.some(isArrival))
    read = await extended({ isFirst: isArrival });
  return { ...read, events: read.events.slice(Math.max(0, read.events.findLastIndex(isArrival))) };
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
