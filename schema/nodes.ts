import { readQuestion } from "../src/engine/questions/questions.ts";
import { readTurn } from "../src/engine/turns/current.ts";
import { findApproval } from "./approvals/approvals.ts";
import { builder, Node } from "./builder.ts";
import { accessOf, type Context, deliveryAccessOf, isNamedAssistant } from "./context.ts";
import { DELIVERY_READERS } from "./deliveries/lists.ts";
import { id, parse } from "./input.ts";
import { findMessage, findThread, readsThreads } from "./visible.ts";

type Finder = (id: string, context: Context) => Promise<object | null | undefined> | null;

/** Deliveries hold no text, so they are the only nodes that an observer or an admin finds. */
const FOR_EVERY_READER: Record<string, Finder> = {
  Delivery: (id, context) => context.prisma.delivery.findUnique({ where: { id, ...deliveryAccessOf(context) } }),
};

const FOR_THREAD_READERS: Record<string, Finder> = {
  Thread: (id, context) => findThread(context, id),
  Message: (id, context) => findMessage(context, id),
  Question: (id, context) => readQuestion(context.core, accessOf(context), id),
  Approval: (id, context) => findApproval(context, id),
  Rule: (id, context) =>
    isNamedAssistant(context) ? null : context.prisma.rule.findUnique({ where: { id, ...accessOf(context) } }),
  ...FOR_EVERY_READER,
  ThreadTurn: (id, context) => readTurn(context.core.db, accessOf(context), id),
};

builder.queryField("node", (t) =>
  t.field({
    type: Node,
    nullable: true,
    description:
      "The thread, message, question, approval, turn, rule or delivery with this id, if the caller may see it.",
    authScopes: DELIVERY_READERS,
    args: { id: t.arg.id({ description: "Its id." }) },
    resolve: async (_root, args, context) => {
      const wanted = parse({ id }, args).id;
      const finders = readsThreads(context) ? FOR_THREAD_READERS : FOR_EVERY_READER;
      // An id does not say what it names, so each kind is tried in turn.
      for (const [__typename, find] of Object.entries(finders)) {
        const row = await find(wanted, context);
        if (row) return { ...row, __typename };
      }
      return null;
    },
  }),
);
