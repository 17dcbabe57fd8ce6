import { z } from "zod";
import { type TurnFailure as Failure, TURN_FAILURES } from "../../src/engine/threads/turn-failures.ts";
import { readUnfinishedTurns, type TurnStatus as Status } from "../../src/engine/turns/status.ts";
import { builder, enumOf, OPERATORS } from "../builder.ts";
import { name, parse } from "../input.ts";
import { cursor, cursorFor, listArgs, listSize } from "../pages.ts";
import { SCAN_COST } from "../plugins/cost.ts";
import { TurnState } from "../turns/turns.ts";

const TURNS_OF_PAGE = 1000;

const TurnFailure = enumOf<Failure>("TurnFailure", "Why an attempt at a turn ended without an answer.", {
  ASSISTANT_ERROR: "Its assistant called `failReply`. The cause is in that assistant's own log.",
  ASSISTANT_LOST: "Its assistant went away.",
  TIMED_OUT: "Nothing was written for 15 minutes.",
  RELEASED: "Its assistant gave it back.",
  STOPPED: "Its owner stopped it.",
});

const TurnStatus = builder.objectRef<Status>("TurnStatus").implement({
  description: "A turn, without what was written.",
  fields: (t) => ({
    cursor: t.string({ description: "Its place in the list.", resolve: ({ id }) => cursorFor(id) }),
    threadId: t.exposeID("threadId", { description: "Its thread." }),
    state: t.expose("state", { type: TurnState, description: "Where it stands." }),
    since: t.expose("since", { type: "DateTime", description: "Since when." }),
    reason: t.expose("failure", { type: TurnFailure, nullable: true, description: "Why its last attempt failed." }),
    detail: t.string({
      nullable: true,
      description: "The `reason` in words. It is never the assistant's own error, which may quote the person.",
      resolve: ({ failure }) => failure && TURN_FAILURES[failure],
    }),
  }),
});

builder.queryField("turnStatus", (t) =>
  t.field({
    type: [TurnStatus],
    description: "This person's turns that wait, run, or failed in the last day, oldest first.",
    complexity: SCAN_COST,
    authScopes: OPERATORS,
    args: { ownerId: t.arg.id({ description: "Which person." }), ...listArgs(TURNS_OF_PAGE) },
    resolve: (_root, args, { core }) => {
      const { ownerId, ...page } = parse(
        { ownerId: name, first: listSize(TURNS_OF_PAGE), after: cursor(z.uuid()) },
        args,
      );
      return readUnfinishedTurns(core.db, ownerId, page);
    },
  }),
);
