import { z } from "zod";
import { sendOnlyRefusal } from "../../src/engine/access/caller.ts";
import type { ThreadName } from "../../src/engine/threads/by-key.ts";
import { withDataImagesStored } from "../../src/engine/threads/data-images.ts";
import { postToNamedThread } from "../../src/engine/threads/post-by-key.ts";
import type { WholeReply } from "../../src/engine/threads/post-reply.ts";
import { appendReply, completeReply, failReply, startReply } from "../../src/engine/threads/replies.ts";
import type { Addition } from "../../src/engine/threads/reply-text.ts";
import { callReplyTool } from "../../src/engine/turns/reply-tool.ts";
import { allow, builder } from "../builder.ts";
import { accessOf, type Context, callerOf } from "../context.ts";
import { count, flag, id, name, parse, text, textPiece } from "../input.ts";
import { ATTACHMENTS, attachments, withContent } from "../threads/files.ts";
import { MessagePayload } from "../threads/messages.ts";
import { threadNamedIn, threadNameFields } from "../threads/naming.ts";

const THREAD = { description: "Which thread." };
const REPLY = { description: "The running reply." };
const TEXT = { description: "Markdown. It may be empty if there are files." };
const KEY = { required: false, description: "Makes the call safe to repeat. Unique in the thread." } as const;
const URGENT = {
  required: false,
  defaultValue: false,
  description: "Waits neither for quiet hours nor to be seen. It never overrides a channel or thread that is off.",
} as const;

export const PostReplyInput = builder.inputType("PostReplyInput", {
  description: "A whole reply.",
  fields: (t) => ({
    ...threadNameFields(t),
    text: t.string(TEXT),
    attachments: t.idList(ATTACHMENTS),
    key: t.string(KEY),
    urgent: t.boolean(URGENT),
    collapseKey: t.string({
      required: false,
      description: "A copy that has not begun is dropped once a later reply of the thread with this key is on its way.",
    }),
    expiresAt: t.field({
      type: "DateTime",
      required: false,
      description: "A copy that has not begun by then is dropped.",
    }),
  }),
});

const StartReplyInput = builder.inputType("StartReplyInput", {
  description: "A reply that is to be written in pieces.",
  fields: (t) => ({ threadId: t.id(THREAD), key: t.string(KEY) }),
});

export const AppendReplyInput = builder.inputType("AppendReplyInput", {
  description: "A piece of a reply.",
  fields: (t) => ({
    id: t.id(REPLY),
    text: t.string({ description: "May be empty, which only shows that the assistant is still there." }),
    offset: t.int({
      required: false,
      description:
        "The text's length so far in UTF-16 units. With it a repeated append adds nothing, and a gap is a CONFLICT.",
    }),
  }),
});

const CompleteReplyInput = builder.inputType("CompleteReplyInput", {
  description: "The end of a reply.",
  fields: (t) => ({
    id: t.id(REPLY),
    text: t.string({ required: false, description: "When given, replaces what was appended." }),
    attachments: t.idList(ATTACHMENTS),
    urgent: t.boolean(URGENT),
    readThrough: t.int({
      required: false,
      description:
        "The position of the last message that was read. Later ones that `takeMessages` took start a new turn. Without it, those that its last call took do.",
    }),
  }),
});

const FailReplyInput = builder.inputType("FailReplyInput", {
  description: "A reply that cannot be finished.",
  fields: (t) => ({
    id: t.id(REPLY),
    detail: t.string({
      required: false,
      description:
        "Kept with the reply, where only its owner's export shows it. Admins see a code, and no channel gets it.",
    }),
  }),
});

const CallReplyToolInput = builder.inputType("CallReplyToolInput", {
  description: "An answer to the sender of a tool-mode turn.",
  fields: (t) => ({
    turnId: t.id({ description: "The open turn." }),
    replyId: t.id({
      required: false,
      description: "The turn's reply. With it, the call gets CONFLICT once the turn has been offered again.",
    }),
    text: t.string(TEXT),
    attachments: t.idList(ATTACHMENTS),
    key: t.string(KEY),
  }),
});

const key = name.nullish();
const urgent = flag(false);
const offset = count.nullish();
const YEARS = "it must be in the years 1 to 9999, in UTC";
const expiresAt = z
  .date()
  .min(new Date("0001-01-01T00:00:00Z"), YEARS)
  .max(new Date("9999-12-31T23:59:59.999Z"), YEARS)
  .nullish();
const replyMutation = { type: MessagePayload, authScopes: allow("assistant") };

export function postIn(
  context: Context,
  input: typeof PostReplyInput.$inferInput,
): { thread: ThreadName; reply: Omit<WholeReply, "threadId"> } {
  const thread = threadNamedIn(context, input);
  const reply = withContent(parse({ text, attachments, key, urgent, collapseKey: key, expiresAt }, input));
  // It cannot upload, so the file is somebody else's, which it must neither learn about nor send on.
  if (reply.attachments.length > 0 && callerOf(context).sendOnly) throw sendOnlyRefusal();
  return { thread, reply };
}

export function additionIn(input: typeof AppendReplyInput.$inferInput): Addition {
  return parse({ id, text: textPiece, offset }, input);
}

builder.mutationFields((t) => ({
  postReply: t.field({
    ...replyMutation,
    description: "A whole reply in one call. Its deliveries are made in the same transaction.",
    args: { input: t.arg({ type: PostReplyInput }) },
    resolve: (_root, { input }, context) => {
      const { thread, reply } = postIn(context, input);
      return postToNamedThread(context, accessOf(context), thread, reply);
    },
  }),
  startReply: t.field({
    ...replyMutation,
    description: "Begins a reply. It fails by itself after 15 minutes without a write.",
    args: { input: t.arg({ type: StartReplyInput }) },
    resolve: (_root, { input }, context) =>
      startReply(context.core, accessOf(context), parse({ threadId: id, key }, input)),
  }),
  appendReply: t.field({
    ...replyMutation,
    description: "Adds to a running reply. One that has ended gives CONFLICT.",
    args: { input: t.arg({ type: AppendReplyInput }) },
    resolve: (_root, { input }, context) => appendReply(context.core, accessOf(context), additionIn(input)),
  }),
  completeReply: t.field({
    ...replyMutation,
    description: "Ends a reply and its turn, and makes its deliveries. Safe to repeat.",
    args: { input: t.arg({ type: CompleteReplyInput }) },
    resolve: async (_root, { input }, context) => {
      const reply = parse({ id, text: text.nullish(), attachments, urgent, readThrough: count.nullish() }, input);
      const access = accessOf(context);
      return completeReply(context.core, access, await withDataImagesStored(context, access, reply));
    },
  }),
  failReply: t.field({
    ...replyMutation,
    description: "Ends a reply and its turn as failed. A chat that waits for the answer gets one short notice.",
    args: { input: t.arg({ type: FailReplyInput }) },
    resolve: (_root, { input }, context) =>
      failReply(context.core, accessOf(context), parse({ id, detail: text.nullish() }, input)),
  }),
  callReplyTool: t.field({
    ...replyMutation,
    description: "Answers the sender of a tool-mode turn: one message, to that conversation and nowhere else.",
    args: { input: t.arg({ type: CallReplyToolInput }) },
    resolve: async (_root, { input }, context) => {
      const reply = withContent(parse({ turnId: id, replyId: id.nullish(), text, attachments, key }, input));
      const access = accessOf(context);
      return callReplyTool(context.core, access, await withDataImagesStored(context, access, reply));
    },
  }),
}));
