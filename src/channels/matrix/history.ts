import { z } from "zod";
import { listOf, maybe } from "../kit/index.ts";
import { type Account, type Answer, path, type Query, resultIfVisible } from "./account.ts";
import { eventSchema, type RoomEvent } from "./events.ts";

/** What is looked for is usually near, so the first page is short. */
const FIRST_PAGE_EVENTS = 10;
const PAGE_EVENTS = 100;

const pageSchema = z.object({ chunk: listOf(eventSchema), end: maybe(z.string()), next_batch: maybe(z.string()) });

interface Stretch {
  readonly direction: "forwards" | "backwards";
  readonly from: string;
  readonly to?: string;
  readonly filter: object;
  /** Ends the reading with this event. */
  readonly stopsAt?: (event: RoomEvent) => boolean;
  readonly pagesMax: number;
}

/** Oldest first. `rest` is where to go on, if the pages did not reach the end. */
export interface Events {
  readonly events: RoomEvent[];
  readonly rest?: string;
}

export function readEvent(
  account: Account,
  roomId: string,
  id: string,
  signal: AbortSignal,
): Promise<Answer<RoomEvent>> {
  return account.call("GET", path`/client/v3/rooms/${roomId}/event/${id}`, eventSchema, { signal });
}

/** Throws if the homeserver is away. */
export async function readStretch(
  account: Account,
  roomId: string,
  { direction, from, to, filter, stopsAt = () => false, pagesMax }: Stretch,
  signal: AbortSignal,
): Promise<Events> {
  const route = path`/client/v3/rooms/${roomId}/messages`;
  const dir = direction === "forwards" ? "f" : "b";
  const events: RoomEvent[] = [];
  let next: string | undefined = from;
  for (let pages = 0; next !== undefined && pages < pagesMax; pages++) {
    const query: Query = { dir, from: next, to, filter, limit: pages === 0 ? FIRST_PAGE_EVENTS : PAGE_EVENTS };
    const page = resultIfVisible(await account.call("GET", route, pageSchema, { query, signal }));
    const { chunk = [], end } = page ?? {};
    const last = chunk.findIndex(stopsAt);
    events.push(...(last < 0 ? chunk : chunk.slice(0, last + 1)));
    next = last < 0 && end !== next ? end : undefined;
  }
  return { events: direction === "forwards" ? events : events.reverse(), rest: next };
}

/** The ids of the account's own edits of a message, or of its own reactions to it, oldest first. */
export async function readOwnRelations(
  account: Account,
  { roomId, id, type }: { readonly roomId: string; readonly id: string; readonly type: "m.replace" | "m.annotation" },
  signal: AbortSignal,
): Promise<Answer<string[]>> {
  const own = await account.userId(signal);
  if (own.kind !== "result") return own;
  const route = path`/client/v1/rooms/${roomId}/relations/${id}/${type}`;
  const ids: string[] = [];
  let from: string | undefined;
  do {
    const page = await account.call("GET", route, pageSchema, { query: { from, limit: PAGE_EVENTS }, signal });
    if (page.kind !== "result") return page;
    ids.push(...page.result.chunk.filter(({ sender }) => sender === own.result).map((event) => event.event_id));
    from = page.result.next_batch;
  } while (from !== undefined);
  return { kind: "result", result: ids.reverse() };
}
