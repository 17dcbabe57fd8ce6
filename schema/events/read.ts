import type { EventAccess } from "../../src/engine/access/access.ts";
import { type Cursor, formatCursor, parseCursor } from "../../src/engine/events/cursor.ts";
import type { EventFilter } from "../../src/engine/events/filter.ts";
import { type LoggedEvent, readEvents, refuseExpired } from "../../src/engine/events/log.ts";
import { builder } from "../builder.ts";
import type { Context } from "../context.ts";
import { name, parse } from "../input.ts";
import { type Connection, type Pages, pageSize } from "../pages.ts";

// What `events` and its view `deliveryEvents` share.

export const ABOUT = {
  list: "The kept events, oldest first. A cursor of this list also resumes the subscription, and the reverse.",
  resuming:
    "With `after`, resumes behind that cursor; without, starts now. Over server-sent events, `Last-Event-ID` takes the place of `after`.",
  after: "The `cursor` of the last event that was dealt with.",
};

export const CursorRange = builder.objectRef<{ oldest: Cursor; latest: Cursor }>("CursorRange").implement({
  description: "The two ends of the kept events.",
  fields: (t) => ({
    oldest: t.string({ description: "Before the oldest kept event.", resolve: ({ oldest }) => formatCursor(oldest) }),
    latest: t.string({ description: "Behind the latest event.", resolve: ({ latest }) => formatCursor(latest) }),
  }),
});

export interface Reading {
  readonly access: EventAccess;
  readonly filter: EventFilter;
}

/** The caller's filter admits only events of the type `Event`. */
export async function pageOfEvents<Event extends LoggedEvent>(
  context: Context,
  pages: Pages<Event>,
  { access, filter }: Reading,
  args: unknown,
): Promise<Connection<Event>> {
  const { db } = context.core;
  const paging = parse({ first: pageSize, after: name.nullish() }, args);
  const bounds = await context.feed.bounds();
  const cursor = paging.after ? parseCursor(paging.after, bounds.latest) : bounds.oldest;
  const page = await pages.forward(
    context,
    paging,
    (limit) => readEvents(db, access, filter, cursor, limit) as Promise<Event[]>,
  );
  if (paging.after) await refuseExpired(db, access, filter, cursor);
  return page;
}

/** A page of a list that runs back through the log. Its cursors never expire: the list only ends sooner. */
export async function newestFirst<Event extends LoggedEvent>(
  context: Context,
  pages: Pages<Event>,
  args: unknown,
  read: (before: Cursor | null, limit: number) => Promise<Event[]>,
): Promise<Connection<Event>> {
  const paging = parse({ first: pageSize, after: name.nullish() }, args);
  const { latest } = await context.feed.bounds();
  const before = paging.after ? parseCursor(paging.after, latest) : null;
  return pages.forward(context, paging, (limit) => read(before, limit));
}

export async function followEvents(
  context: Context,
  field: "events" | "deliveryEvents",
  { access, filter }: Reading,
  args: unknown,
): Promise<AsyncIterable<LoggedEvent>> {
  const { eventStream, feed } = context;
  const { after } = parse({ after: name.nullish() }, args);
  const bounds = await feed.bounds();
  // A client that reconnects repeats its first request, so the header is newer than `after`.
  const [given, source] = eventStream.lastId ? [eventStream.lastId, "Last-Event-ID"] : [after, "after"];
  const cursor = given ? parseCursor(given, bounds.latest, source) : bounds.latest;
  if (given) await refuseExpired(context.core.db, access, filter, cursor);
  return context.subscriptions.open(context, field, (signal) => feed.follow(access, filter, cursor, signal));
}

/** Resolves one result of `followEvents`. */
export function streamed<Event extends LoggedEvent>(event: LoggedEvent, { eventStream }: Context): Event {
  eventStream.id = formatCursor(event);
  return event as Event;
}
