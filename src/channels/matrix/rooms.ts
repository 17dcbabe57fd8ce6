import { z } from "zod";
import { type Destination, isTooLarge } from "../kit/index.ts";
import { type Account, type Answer, anyObject, path } from "./account.ts";
import { eventSchema, type RoomEvent } from "./events.ts";

// A direct chat is only a room, and can become a group at any time. It then counts as another chat, so that nothing
// that was meant for one person follows it there.

const GROUP = "group ";

export const STATE_TYPES = ["m.room.member", "m.room.encryption", "m.room.join_rules", "m.room.history_visibility"];

/** Not `listOf`, which would pass over a member that it cannot read. */
const stateSchema = z.array(eventSchema);

export interface Room {
  readonly isEncrypted: boolean;
  /** Somebody who was never invited could join it, or read it. */
  readonly isOpen: boolean;
  /** The latest event of each user who has had to do with the room, the assistant included. */
  readonly members: readonly RoomEvent[];
}

export function chatOf(roomId: string, isPersonal: boolean): string {
  return isPersonal ? roomId : GROUP + roomId;
}

export function isGroup({ chat }: Destination): boolean {
  return chat.startsWith(GROUP);
}

export function roomIdOf(to: Destination): string {
  return to.chat.slice(isGroup(to) ? GROUP.length : 0);
}

export async function readRoom(account: Account, roomId: string, signal: AbortSignal): Promise<Answer<Room>> {
  const state = await account.call("GET", path`/client/v3/rooms/${roomId}/state`, stateSchema, { signal });
  if (isTooLarge(state)) return readGroup(account, roomId, signal);
  if (state.kind !== "result") return state;
  const setting = (type: string): RoomEvent["content"] | undefined =>
    state.result.find((event) => event.type === type && event.state_key === "")?.content;
  const { join_rule: joinRule = "invite" } = setting("m.room.join_rules") ?? {};
  const isReadable = setting("m.room.history_visibility")?.history_visibility === "world_readable";
  const room = {
    isEncrypted: setting("m.room.encryption") !== undefined,
    isOpen: isReadable || !["invite", "knock"].includes(joinRule),
    members: state.result.filter(({ type }) => type === "m.room.member"),
  };
  return { kind: "result", result: room };
}

/** Leaves out the members, of whom a group may have thousands. */
export async function readGroup(account: Account, roomId: string, signal: AbortSignal): Promise<Answer<Room>> {
  const route = path`/client/v3/rooms/${roomId}/state/m.room.encryption/`;
  const answer = await account.call("GET", route, anyObject, { signal });
  if (answer.kind !== "result" && !answer.detail.startsWith("M_NOT_FOUND")) return answer;
  return { kind: "result", result: { isEncrypted: answer.kind === "result", isOpen: true, members: [] } };
}

/** An invitation counts, since its holder can read what is written from then on. */
export function isPresent(membership: string | undefined): boolean {
  return membership === "join" || membership === "invite";
}

/** Whether nobody but these users could read the room, at any time from `sinceMs` on. */
export function isPrivateTo(room: Room, users: readonly string[], sinceMs = Number.POSITIVE_INFINITY): boolean {
  const couldRead = ({ content, unsigned, origin_server_ts: atMs }: RoomEvent): boolean =>
    isPresent(content.membership) || (atMs > sinceMs && isPresent(unsigned?.prev_content?.membership));
  return !room.isOpen && !room.members.some((member) => !users.includes(member.state_key ?? "") && couldRead(member));
}

/** Why the room is not this person's own chat with the assistant. Null if it is. */
export function whyNotPersonal(room: Room, own: string, person: string): string | null {
  const hasJoined = (user: string): boolean =>
    room.members.some((member) => member.state_key === user && member.content.membership === "join");
  if (!isPrivateTo(room, [own, person])) return "Others can read the room";
  if (!hasJoined(own)) return "The assistant is no longer in the room";
  return hasJoined(person) ? null : "The person has left the room";
}
