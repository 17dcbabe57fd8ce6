import { currentTurnOf, readTurn, type ThreadTurn as TurnRow } from "../../src/engine/turns/current.ts";
import { allow, builder, enumOf, Node } from "../builder.ts";
import { accessOf } from "../context.ts";
import { id, parse } from "../input.ts";
import { present } from "../loaders.ts";
import { ROW_COST } from "../plugins/cost.ts";
import { Question } from "../questions/questions.ts";
import { Message } from "../threads/messages.ts";
import { Thread } from "../threads/threads.ts";

export const TurnState = enumOf<TurnRow["state"]>("TurnState", "Where a turn stands.", {
  WAITING: "No assistant has taken it.",
  RUNNING: "An assistant is answering.",
  SUSPENDED: "It has asked a question or requested an approval, and runs again when one of those ends.",
  DONE: "It was answered, or its owner stopped it.",
  FAILED: "It ended without an answer.",
});

const ThreadTurn = builder.objectRef<TurnRow>("ThreadTurn").implement({
  description: "A turn as it stands in its thread. Reading it does not take it: `turns` and `takeTurn` do.",
  interfaces: [Node],
  fields: (t) => ({
    id: t.exposeID("id", { description: "The `turnId` of its messages." }),
    position: t.exposeInt("position", { description: "The position of its first message." }),
    via: t.exposeID("channelId", {
      description: "The channel that it was written on. It takes no message from another.",
    }),
    state: t.expose("state", { type: TurnState, description: "Where it stands." }),
    attempt: t.exposeInt("attempt", { description: "How often it has been offered." }),
    unattended: t.exposeBoolean("isUnattended", { description: "It has waited 15 s, and no assistant has taken it." }),
    thread: t.field({
      type: Thread,
      description: "The thread that it is in.",
      complexity: ROW_COST,
      resolve: async ({ threadId }, _args, { loaders }) => present(await loaders.thread(threadId)),
    }),
    messages: t.field({
      type: [Message],
      description: "What the person wrote in it, oldest first.",
      complexity: ROW_COST,
      resolve: ({ id }, _args, { loaders }) => loaders.messagesOfTurn(id),
    }),
    reply: t.field({
      type: Message,
      nullable: true,
      description: "The reply of its latest attempt. Null until it is first offered.",
      complexity: ROW_COST,
      resolve: ({ replyId }, _args, { loaders }) => (replyId ? loaders.message(replyId) : null),
    }),
    waitsForApproval: t.exposeBoolean("waitsForApproval", {
      description: "It is SUSPENDED until other people have decided on an approval.",
    }),
    waitsFor: t.field({
      type: Question,
      nullable: true,
      description: "While it is SUSPENDED, the oldest question that it waits for.",
      resolve: ({ waitsForId: id }, _args, { prisma }) => (id ? prisma.question.findUnique({ where: { id } }) : null),
    }),
  }),
});

builder.prismaObjectField(Thread, "currentTurn", (t) =>
  t.field({
    type: ThreadTurn,
    nullable: true,
    description:
      "Its oldest unfinished turn, behind which waits whatever its owner writes. `threadChanged` emits when that changes.",
    resolve: async ({ id }, _args, { core }) => (await currentTurnOf(core.db, { threadId: id }))[0],
  }),
);

builder.queryField("turn", (t) =>
  t.field({
    type: ThreadTurn,
    nullable: true,
    description: "A turn that the caller may see. Null also once `takeMessages` has moved its messages into another.",
    authScopes: allow("person", "assistant"),
    args: { id: t.arg.id({ description: "Its id, or the `turnId` of one of its messages." }) },
    resolve: (_root, args, context) => readTurn(context.core.db, accessOf(context), parse({ id }, args).id),
  }),
);
