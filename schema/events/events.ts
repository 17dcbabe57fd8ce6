import { z } from "zod";
import { accessToEvents } from "../../src/engine/access/access.ts";
import { formatCursor } from "../../src/engine/events/cursor.ts";
import { type LoggedEvent, readAnswers, readEventsBefore } from "../../src/engine/events/log.ts";
import { EVENT_TYPES } from "../../src/vocabulary/events.ts";
import { allow, builder } from "../builder.ts";
import { type Context, callerOf } from "../context.ts";
import { id, name, parse } from "../input.ts";
import { forwardArgs, pagesOf } from "../pages.ts";
import { pageCost, SCAN_COST } from "../plugins/cost.ts";
import { Event } from "./interface.ts";
import { ABOUT, CursorRange, followEvents, newestFirst, pageOfEvents, type Reading, streamed } from "./read.ts";
import { QuestionEvent } from "./types.ts";

const READERS = allow("person", "assistant", "observer", "admin");

/** A misspelled type is refused, since its reader would otherwise wait for ever. */
export const eventTypes = z
  .array(
    z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(EVENT_TYPES, `must be one of ${EVENT_TYPES.join(", ")}.`)),
  )
  .min(1, "must name at least one type.")
  .transform((types) => [...new Set(types)]);

const EventFilter = builder.inputType("EventFilter", {
  description: "Every member that is given must match.",
  fields: (t) => ({
    types: t.stringList({ required: false, description: "Of one of these types, such as `question.ended`." }),
    ownerId: t.id({ required: false, description: "Of this person." }),
    assistantId: t.id({ required: false, description: "Of this named assistant." }),
    threadId: t.id({ required: false, description: "Of this thread." }),
  }),
});

const eventFilter = z.object({
  types: eventTypes.nullish(),
  ownerId: name.nullish(),
  assistantId: name.trim().toLowerCase().nullish(),
  threadId: id.nullish(),
});

function readingOf(context: Context, args: unknown): Reading {
  const { filter } = parse({ filter: eventFilter.nullish() }, args);
  return { access: accessToEvents(callerOf(context)), filter: filter ?? {} };
}

const eventPages = pagesOf<LoggedEvent>(Event, formatCursor);
const answerPages = pagesOf(QuestionEvent, formatCursor);

builder.queryFields((t) => ({
  events: t.field({
    type: eventPages.type,
    description: `${ABOUT.list} Observers and admins read all events, an assistant those of its threads, and a person their own.`,
    complexity: (args) => pageCost(args, SCAN_COST),
    authScopes: READERS,
    args: {
      filter: t.arg({ type: EventFilter, required: false }),
      newestFirst: t.arg.boolean({
        required: false,
        description: "Lists them from the log's end back to the oldest kept event.",
      }),
      ...forwardArgs,
    },
    resolve(_root, args, context) {
      const reading = readingOf(context, args);
      if (!args.newestFirst) return pageOfEvents(context, eventPages, reading, args);
      return newestFirst(context, eventPages, args, (before, limit) =>
        readEventsBefore(context.core.db, reading.access, reading.filter, before, limit),
      );
    },
  }),
  eventCursors: t.field({
    type: CursorRange,
    description: "Where `events` can resume.",
    complexity: SCAN_COST,
    authScopes: READERS,
    resolve: (_root, _args, { feed }) => feed.bounds(),
  }),
  answers: t.field({
    type: answerPages.type,
    description: "The events of the caller's own answers, newest first.",
    complexity: (args) => pageCost(args, SCAN_COST),
    authScopes: allow("person"),
    args: forwardArgs,
    resolve: (_root, args, context) =>
      newestFirst(context, answerPages, args, (before, limit) =>
        readAnswers(context.core.db, callerOf(context).id, before, limit),
      ),
  }),
}));

builder.subscriptionField("events", (t) =>
  t.field({
    type: Event,
    description: `Each event that the caller may read, in order, with no gaps. ${ABOUT.resuming}`,
    authScopes: READERS,
    args: {
      filter: t.arg({ type: EventFilter, required: false }),
      after: t.arg.string({ required: false, description: ABOUT.after }),
    },
    subscribe: (_root, args, context) => followEvents(context, "events", readingOf(context, args), args),
    resolve: (event, _args, context) => streamed(event, context),
  }),
);
