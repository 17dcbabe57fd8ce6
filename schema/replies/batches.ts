import type { GraphQLFormattedError } from "graphql";
import { exceeded } from "../../src/engine/api-errors.ts";
import { isOwnerBusy } from "../../src/engine/threads/busy-owner.ts";
import { threadIdByKey } from "../../src/engine/threads/by-key.ts";
import type { Message as Reply } from "../../src/engine/threads/messages.ts";
import { postToNamedThread } from "../../src/engine/threads/post-by-key.ts";
import { appendReply } from "../../src/engine/threads/replies.ts";
import { inOrderByKey } from "../../src/util/in-order.ts";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { allow, builder } from "../builder.ts";
import { accessOf, type Context } from "../context.ts";
import { Message } from "../threads/messages.ts";
import { AppendReplyInput, additionIn, PostReplyInput, postIn } from "./replies.ts";

// Many posts or appends in one call. Each is checked and run by the code of the single call, and they share statements
// and commits as concurrent calls do.

interface Result {
  readonly message?: Reply;
  /** Not an `Error`, which the executor would throw. */
  readonly error?: GraphQLFormattedError;
}

const ReplyError = builder.objectRef<GraphQLFormattedError>("ReplyError").implement({
  description: "The error that the single call would have given.",
  fields: (t) => {
    const detail = (name: string, description: string) =>
      t.string({ nullable: true, description, resolve: ({ extensions }) => extensions?.[name] as string | undefined });
    return {
      code: t.string({ description: "Such as NOT_FOUND.", resolve: ({ extensions }) => String(extensions?.code) }),
      message: t.exposeString("message", { description: "For a programmer to read." }),
      field: detail("field", "The member of the input that was wrong."),
      reason: detail("reason", "Which CONFLICT it was."),
    };
  },
});

const PostReplyResult = builder.objectRef<Result>("PostReplyResult").implement({
  description: "What became of one post or append.",
  fields: (t) => ({
    message: t.expose("message", { type: Message, nullable: true, description: "The reply, unless it was refused." }),
    error: t.expose("error", { type: ReplyError, nullable: true, description: "Why it was refused." }),
    skipped: t.boolean({
      description: "It was left out for `skipBusy`, and has neither a message nor an error.",
      resolve: ({ message, error }) => !message && !error,
    }),
  }),
});

const PostRepliesPayload = builder.objectRef<Result[]>("PostRepliesPayload").implement({
  description: "The result of many posts or appends.",
  fields: (t) => ({
    results: t.field({ type: [PostReplyResult], description: "In the order of the input.", resolve: (all) => all }),
  }),
});

const UP_TO = { description: `Up to ${LIMITS.repliesOfCall}.` };

const PostRepliesInput = builder.inputType("PostRepliesInput", {
  description: "Whole replies, to any threads.",
  fields: (t) => ({
    replies: t.field({ type: [PostReplyInput], ...UP_TO }),
    skipBusy: t.boolean({
      required: false,
      description: "Skips a thread's replies if they would wait for other work on its owner, and so delay the results.",
    }),
  }),
});

const AppendRepliesInput = builder.inputType("AppendRepliesInput", {
  description: "Pieces of any running replies.",
  fields: (t) => ({ appends: t.field({ type: [AppendReplyInput], ...UP_TO }) }),
});

/** One post or append whose input is valid. Those with the same `target` keep their order. */
interface Write {
  readonly target: string;
  /** Undefined if it is skipped. */
  run(): Promise<Reply | undefined>;
}

async function writeEach<Input>(
  context: Context,
  field: string,
  inputs: readonly Input[],
  prepare: (input: Input) => Write | Promise<Write>,
): Promise<Result[]> {
  if (inputs.length > LIMITS.repliesOfCall)
    throw exceeded(`${field}: a call can have ${LIMITS.repliesOfCall} at most.`, field);
  const writes = inputs.map(async (input, index) => {
    // The first was counted with the call.
    if (index > 0) context.countMutation();
    return prepare(input);
  });
  // Only once all are prepared do they line up in the order of the input.
  await Promise.allSettled(writes);
  const inOrder = inOrderByKey();
  return Promise.all(
    writes.map(async (write) => {
      try {
        const { target, run } = await write;
        return { message: await inOrder(target, run) };
      } catch (error) {
        return { error: context.masked(error).toJSON() };
      }
    }),
  );
}

const batchMutation = {
  type: PostRepliesPayload,
  authScopes: allow("assistant"),
  complexity: { field: LIMITS.repliesOfCall, multiplier: LIMITS.repliesOfCall },
};

builder.mutationFields((t) => ({
  postReplies: t.field({
    ...batchMutation,
    description: "`postReply` for many replies. A thread's replies keep their order, and a refusal stops no other.",
    args: { input: t.arg({ type: PostRepliesInput }) },
    resolve: (_root, { input }, context) => {
      // Each thread is looked at once, so that no reply passes one that was skipped.
      const busyByTarget = new Map<string, Promise<boolean>>();
      return writeEach(context, "replies", input.replies, async (each) => {
        const access = accessOf(context);
        const { thread: name, reply } = postIn(context, each);
        // One call may name a thread both by its id and by its key.
        const thread = typeof name === "string" ? name : ((await threadIdByKey(context.core.db, access, name)) ?? name);
        const target = typeof thread === "string" ? thread : JSON.stringify([thread.ownerId, thread.key]);
        if (input.skipBusy && !busyByTarget.has(target))
          busyByTarget.set(target, isOwnerBusy(context.core.db, access, thread));
        const isSkipped = await busyByTarget.get(target);
        return { target, run: async () => (isSkipped ? undefined : postToNamedThread(context, access, thread, reply)) };
      });
    },
  }),
  appendReplies: t.field({
    ...batchMutation,
    description: "`appendReply` for many pieces. A reply's pieces keep their order, and a refusal stops no other.",
    args: { input: t.arg({ type: AppendRepliesInput }) },
    resolve: (_root, { input }, context) =>
      writeEach(context, "appends", input.appends, (each) => {
        const addition = additionIn(each);
        return { target: addition.id, run: () => appendReply(context.core, accessOf(context), addition) };
      }),
  }),
}));
