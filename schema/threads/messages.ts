import { queryFromInfo } from "@pothos/plugin-prisma";
import type { GraphQLResolveInfo } from "graphql";
import { z } from "zod";
import type { MessageRole, MessageStatus as Status } from "../../src/db/generated/kysely.ts";
import { badInput, ThreadGone } from "../../src/engine/api-errors.ts";
import { readLastEnded, readWrittenByPerson } from "../../src/engine/threads/messages.ts";
import { readCurrentText } from "../../src/engine/threads/reply-text.ts";
import { TURN_FAILURES } from "../../src/engine/threads/turn-failures.ts";
import { sendMessage } from "../../src/engine/turns/portal-message.ts";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { PORTAL } from "../../src/vocabulary/portal.ts";
import { allow, builder, enumOf, Node, payloadOf } from "../builder.ts";
import { type Context, ownAccessOf } from "../context.ts";
import { count, flag, limit, name, parse, text } from "../input.ts";
import { MESSAGE_COLUMNS, type MessageWithoutText, present } from "../loaders.ts";
import { cursor, cursorFor, forwardArgs, pageSize, pagesOf } from "../pages.ts";
import { ROW_COST } from "../plugins/cost.ts";
import { selectedFields } from "../plugins/selections.ts";
import { ATTACHMENTS, attachments, withContent } from "./files.ts";
import { changedMessages } from "./follow-messages.ts";
import { readableThread, Thread, threadIdOf } from "./threads.ts";

const Role = enumOf<MessageRole>("Role", "Who wrote a message.", {
  PERSON: "The thread's owner.",
  ASSISTANT: "The assistant: the message is a reply.",
});

export const MessageStatus = enumOf<Status>("MessageStatus", "Whether a message is whole.", {
  RUNNING: "The assistant is still writing it.",
  COMPLETED: "It is whole. Only `editReply` and `retractReply` change it now.",
  FAILED: "It broke off or was stopped, and is sent nowhere.",
});

// A page of messages is read together with the relations that are selected below it. A message that a mutation or a
// subscription returns has no relations loaded, so each relation's `resolve` reads it through a loader.
//
// The columns have plain resolvers, because `expose` would make the plugin read such a message again.
export const Message = builder.prismaObject("Message", {
  description: "What a person wrote, or a reply.",
  interfaces: [Node],
  select: MESSAGE_COLUMNS,
  fields: (t) => ({
    id: t.id({ description: "Its id.", resolve: ({ id }) => id }),
    threadId: t.id({ description: "The thread that it is in.", resolve: ({ threadId }) => threadId }),
    position: t.int({
      description: "Its place in the thread, from 1 and without gaps.",
      resolve: ({ position }) => position,
    }),
    role: t.field({ type: Role, description: "Who wrote it.", resolve: ({ role }) => role }),
    status: t.field({ type: MessageStatus, description: "Whether it is whole.", resolve: ({ status }) => status }),
    text: t.string({ description: "Markdown.", resolve: (message, _args, context) => textOf(message, context) }),
    activity: t.string({
      nullable: true,
      description: "What the assistant is doing, while the reply runs. It is never part of the text.",
      resolve: ({ activity }) => activity,
    }),
    turnId: t.id({
      nullable: true,
      description: "The turn that it is part of, or answers.",
      resolve: ({ turnId }) => turnId,
    }),
    via: t.id({
      nullable: true,
      description: "The channel that a person's message came in on.",
      resolve: ({ via }) => via,
    }),
    key: t.string({
      nullable: true,
      description: "The key that `sendMessage` was given, by which a caller knows a message that it has no answer for.",
      resolve: ({ role, via, key }) => (role === "PERSON" && via === PORTAL ? key : null),
    }),
    stopped: t.boolean({
      description: "Its owner stopped this reply, or the turn that would have answered this message.",
      resolve: (message, _args, context) => wasStopped(message, context),
    }),
    createdAt: t.field({ type: "DateTime", description: "When it was begun.", resolve: ({ createdAt }) => createdAt }),
    completedAt: t.field({
      type: "DateTime",
      nullable: true,
      description: "When it completed or failed.",
      resolve: ({ completedAt }) => completedAt,
    }),
    editedAt: t.field({
      type: "DateTime",
      nullable: true,
      description: "When its text was last edited.",
      resolve: ({ editedAt }) => editedAt,
    }),
    retractedAt: t.field({
      type: "DateTime",
      nullable: true,
      description: "When the assistant withdrew it. Its text and files are then erased.",
      resolve: ({ retractedAt }) => retractedAt,
    }),
    thread: t.relation("thread", {
      description: "The thread that it is in.",
      onNull: () => present(null),
      resolve: async (_query, { threadId }, _args, { loaders }) => present(await loaders.thread(threadId)),
    }),
    attachments: t.relation("attachments", {
      description: "Its files, in order.",
      query: { orderBy: { position: "asc" } },
      resolve: (_query, { id, hasFiles }, _args, { loaders }) => (hasFiles ? loaders.attachments(id) : []),
    }),
    deliveries: t.relation("deliveries", {
      description: "What became of a reply on each channel, oldest first.",
      query: { orderBy: { id: "asc" } },
      resolve: (_query, { id }, _args, { loaders }) => loaders.deliveriesOfReply(id),
    }),
  }),
});

/** A mutation's row brings its text along, unless the reply is still being appended to. */
function textOf(
  message: MessageWithoutText & { text?: string },
  { core, budget, loaders }: Context,
): string | Promise<string> {
  const { id, status, text, textLength } = message;
  if (textLength === 0) return "";
  if (status === "RUNNING")
    return budget.reserveAndRead(textLength, async () => present(await readCurrentText(core.db, id)));
  return text ?? budget.reserveAndRead(textLength, async () => present(await loaders.text(message)));
}

async function wasStopped(
  { role, status, turnId, failureDetail }: MessageWithoutText,
  { loaders }: Context,
): Promise<boolean> {
  if (role === "ASSISTANT" && status !== "FAILED") return false;
  return turnId ? (await loaders.turnFailure(turnId)) === "STOPPED" : failureDetail === TURN_FAILURES.STOPPED;
}

export const MessagePayload = payloadOf("MessagePayload", "message", Message);

const messagePaging = { first: pageSize, last: pageSize, after: cursor(count), before: cursor(count) };

const messagePages = pagesOf(Message, ({ position }) => cursorFor(position));

/** Reads a page's messages with the relations that the connection's selections ask for. */
async function readPage(
  threadId: string,
  positions: number[],
  context: Context,
  info: GraphQLResolveInfo,
): Promise<MessageWithoutText[]> {
  if (positions.length === 0) return [];
  const { select } = queryFromInfo({ context, info, paths: [["nodes"], ["edges", "node"]] });
  const messages = await context.loaders.messages({ threadId, positions, select });
  if (messages.length < positions.length) throw new ThreadGone();
  return messages;
}

builder.prismaObjectField(Thread, "messages", (t) =>
  t.field({
    type: messagePages.type,
    description: "Oldest first.",
    args: {
      ...forwardArgs,
      last: t.arg.int({ required: false, description: "How many from the end, in place of `first`." }),
      before: t.arg.string({ required: false, description: "The cursor that the page ends before." }),
    },
    resolve: async ({ id: threadId, lastPosition }, args, context, info) => {
      const { first, last, after, before } = parse(messagePaging, args);
      if (first != null && last != null) throw badInput("last", "give first or last, not both.");
      const size = first ?? last ?? LIMITS.pageDefault;
      const isBackward = last != null || (first == null && before != null);
      const [lowest, highest] = [(after ?? 0) + 1, Math.min((before ?? Infinity) - 1, lastPosition)];
      const from = isBackward ? Math.max(lowest, highest - size + 1) : lowest;
      const to = Math.min(highest, from + size - 1);
      context.budget.hold(to - from + 1);
      const positions = Array.from({ length: to - from + 1 }, (_, index) => from + index);
      const messages = await readPage(threadId, positions, context, info);
      return messagePages.of(messages, { hasPreviousPage: from > 1, hasNextPage: to < lastPosition });
    },
  }),
);

builder.prismaObjectField(Thread, "personMessages", (t) =>
  t.field({
    type: messagePages.type,
    description: "Only what the person wrote, oldest first.",
    args: { ...forwardArgs, from: t.arg.int({ required: false, description: "The position to start at." }) },
    resolve: async ({ id: threadId }, args, context, info) => {
      const { first, after, from } = parse({ ...messagePaging, from: count.nullish() }, args);
      const size = first ?? LIMITS.pageDefault;
      context.budget.hold(size);
      const behind = Math.max(after ?? 0, (from ?? 1) - 1);
      const positions = await readWrittenByPerson(context.core.db, threadId, behind, size + 1);
      const messages = await readPage(threadId, positions.slice(0, size), context, info);
      return messagePages.of(messages, { hasPreviousPage: after != null, hasNextPage: positions.length > size });
    },
  }),
);

builder.prismaObjectField(Thread, "message", (t) =>
  t.field({
    type: Message,
    nullable: true,
    description: "The message at this position, if the thread has one.",
    complexity: ROW_COST,
    args: { position: t.arg.int({ description: "Its place in the thread, from 1." }) },
    resolve: async ({ id: threadId }, { position }, { loaders }) =>
      (await loaders.messages({ threadId, positions: [position] }))[0],
  }),
);

builder.prismaObjectField(Thread, "transcript", (t) =>
  t.field({
    type: messagePages.type,
    description:
      "The completed messages, in the order in which they completed, so that a reply follows the questions that it asked. It is paged from its end.",
    args: {
      last: t.arg.int({ required: false, description: "How many: 50 unless given, 200 at most." }),
      before: t.arg.string({ required: false, description: "The cursor that the page ends before." }),
      unfinished: t.arg.boolean({
        required: false,
        defaultValue: false,
        description: "True adds the failed replies where they ended, and the running ones at the end.",
      }),
    },
    resolve: async ({ id: threadId }, args, context, info) => {
      const { last, before, unfinished } = parse({ ...messagePaging, unfinished: flag(false) }, args);
      const size = last ?? LIMITS.pageDefault;
      context.budget.hold(size);
      const positions = await readLastEnded(context.core.db, { threadId, before, unfinished }, size + 1);
      const messages = await readPage(threadId, positions.slice(0, size).reverse(), context, info);
      return messagePages.of(messages, { hasPreviousPage: positions.length > size, hasNextPage: before != null });
    },
  }),
);

const positionList = z
  .array(count)
  .refine((all) => all.length <= LIMITS.pageMax, limit(`can have ${LIMITS.pageMax} positions at most.`));

builder.subscriptionField("messages", (t) =>
  t.field({
    type: Message,
    description:
      "A message of the thread that was added, grew, ended, was edited or was retracted, one whose deliveries changed if those or its outcomes are selected, and one whose turn was stopped if `stopped` is. With `from`, first those at or after that position.",
    authScopes: allow("person", "assistant"),
    args: {
      threadId: t.arg.id({ description: "Which thread." }),
      from: t.arg.int({
        required: false,
        description: "The position to start at. Without it, the subscription starts now.",
      }),
      including: t.arg.intList({
        required: false,
        description: "Earlier positions to send first as well, such as those of a page of `transcript`.",
      }),
      growth: t.arg.boolean({
        required: false,
        defaultValue: true,
        description: "False leaves out a running reply's appends and activity, for a caller that follows `replyText`.",
      }),
    },
    subscribe: async (_root, args, context, info) => {
      const { from, including, growth } = parse(
        { from: count.nullish(), including: positionList.nullish(), growth: flag(true) },
        args,
      );
      const selected = selectedFields(info).map(({ name }) => name.value);
      const thread = await readableThread(context, args);
      return changedMessages(context, {
        threadId: thread.id,
        from: from ?? thread.lastPosition + 1,
        including: including ?? [],
        withGrowth: growth,
        withDeliveries: selected.includes("deliveries") || selected.includes("outcomes"),
        withStops: selected.includes("stopped"),
      });
    },
    resolve: (message) => message,
  }),
);

const SendMessageInput = builder.inputType("SendMessageInput", {
  description: "What the owner writes in the portal.",
  fields: (t) => ({
    threadId: t.id({ description: "Which thread." }),
    text: t.string({ description: "Markdown. It may be empty if there are files." }),
    attachments: t.idList(ATTACHMENTS),
    key: t.string({ required: false, description: "Makes the call safe to repeat." }),
    startTurn: t.boolean({
      required: false,
      defaultValue: true,
      description: "False only records the message, for an assistant that hears it some other way.",
    }),
  }),
});

builder.mutationField("sendMessage", (t) =>
  t.field({
    type: MessagePayload,
    description: "The owner writes in the portal. Starts a turn.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: SendMessageInput }) },
    resolve: (_root, { input }, context) =>
      sendMessage(
        context.core,
        ownAccessOf(context),
        threadIdOf(input),
        withContent(parse({ text, attachments, key: name.nullish(), startTurn: flag(true) }, input)),
      ),
  }),
);
