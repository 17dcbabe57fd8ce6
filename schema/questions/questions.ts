import type { QuestionState as State } from "../../src/db/generated/kysely.ts";
import type { Question as QuestionRow } from "../../src/db/generated/prisma/client.ts";
import type { Choices } from "../../src/db/json-columns.ts";
import { ThreadGone } from "../../src/engine/api-errors.ts";
import { readQuestion } from "../../src/engine/questions/questions.ts";
import type { Choice as ChoiceShape } from "../../src/vocabulary/choices.ts";
import { allow, builder, enumOf, Node } from "../builder.ts";
import { accessOf, type Context } from "../context.ts";
import { LONG_POLL } from "../plugins/read-queues.ts";
import { Message } from "../threads/messages.ts";
import { followUntilEnded, waitArgs, waitUntilEnded } from "./follow-question.ts";

const QUESTIONS = { name: "question", read: readQuestion } as const;

export const ABOUT = {
  choiceId: "What the assistant gets back.",
  label: "What the person reads, presses or types. Plain text.",
  detail: "Shown exactly as given, as code: the command or the arguments to approve.",
  freeText: "Whether any words answer it.",
  explicit: "Whether only a press, the portal, or a choice that quotes the question answers it. Meant for approvals.",
};

export const QuestionState = enumOf<State>(
  "QuestionState",
  "Whether a question still waits. It ends once, and for good.",
  {
    OPEN: "It waits for its owner.",
    ANSWERED: "Its owner answered it.",
    EXPIRED: "Its deadline passed.",
    WITHDRAWN: "Its assistant took it back, the turn that asked ended or went another way, or its approval ended.",
  },
);

const Choice = builder.objectRef<ChoiceShape>("Choice").implement({
  description: "One way to answer a question.",
  fields: (t) => ({
    id: t.exposeID("id", { description: ABOUT.choiceId }),
    label: t.exposeString("label", { description: ABOUT.label }),
  }),
});

const Answer = builder.objectRef<QuestionRow & { via: string; at: Date }>("Answer").implement({
  description: "How the owner answered a question.",
  fields: (t) => ({
    choiceId: t.exposeID("choiceId", { nullable: true, description: "Null for an answer in their own words." }),
    text: t.exposeString("answerText", {
      nullable: true,
      description: "Their own words, or a comment beside the choice.",
    }),
    via: t.exposeID("via", { description: "The channel that it came in on." }),
    at: t.expose("at", { type: "DateTime", description: "When it was stored." }),
  }),
});

/** Prisma batches the `findUnique` calls of one list into one query. */
async function replyOf({ messageId }: QuestionRow, { prisma }: Context) {
  const reply = await prisma.message.findUnique({ where: { id: messageId } });
  if (!reply) throw new ThreadGone();
  return reply;
}

/** A row that came with its message may be past its deadline. This replica's clock only says when to ask the database. */
async function stateOf({ id, state, expiresAt }: QuestionRow, context: Context): Promise<State> {
  if (state !== "OPEN" || expiresAt > new Date()) return state;
  return (await readQuestion(context.core, accessOf(context), id))?.state === "EXPIRED" ? "EXPIRED" : state;
}

export const Question = builder.prismaObject("Question", {
  description: "What an assistant asks a thread's owner. The first answer, from any channel, settles it everywhere.",
  interfaces: [Node],
  fields: (t) => ({
    id: t.exposeID("id", { description: "Its id." }),
    key: t.string({
      nullable: true,
      description: "The key that it was asked with.",
      resolve: async (question, _args, context) => (await replyOf(question, context)).key,
    }),
    message: t.field({
      type: Message,
      description: "The reply that carries it, with its text and deliveries.",
      resolve: (question, _args, context) => replyOf(question, context),
    }),
    detail: t.exposeString("detail", { nullable: true, description: ABOUT.detail }),
    choices: t.field({
      type: [Choice],
      description: "In the order in which they are shown.",
      resolve: ({ choices }) => choices as Choices,
    }),
    salt: t.exposeString("salt", {
      description: "The random key of the `digest` in its events. Keep it, to prove later what was asked.",
    }),
    freeText: t.exposeBoolean("freeText", { description: ABOUT.freeText }),
    explicit: t.exposeBoolean("explicit", { description: ABOUT.explicit }),
    state: t.field({
      type: QuestionState,
      description: "Whether it still waits.",
      resolve: (question, _args, context) => stateOf(question, context),
    }),
    expiresAt: t.expose("expiresAt", { type: "DateTime", description: "Its deadline." }),
    endedAt: t.field({
      type: "DateTime",
      nullable: true,
      description: "When it was answered or withdrawn, or expired. Null while it is OPEN.",
      resolve: async (question, _args, context) =>
        (await stateOf(question, context)) === "EXPIRED" ? question.expiresAt : question.endedAt,
    }),
    answer: t.field({
      type: Answer,
      nullable: true,
      description: "Set once it is ANSWERED.",
      resolve: (question) => {
        const { answeredVia: via, endedAt: at } = question;
        return via && at ? { ...question, via, at } : null;
      },
    }),
  }),
});

builder.prismaObjectFields(Message, (t) => ({
  question: t.relation("question", {
    nullable: true,
    description: "The question that this reply carries.",
    resolve: (_query, { id, role }, _args, { loaders }) => (role === "ASSISTANT" ? loaders.question(id) : null),
  }),
  inReplyTo: t.id({
    nullable: true,
    description: "The reply that a person's message quotes, or whose question it answers.",
    resolve: ({ inReplyTo }) => inReplyTo,
  }),
}));

builder.queryField("question", (t) =>
  t.field({
    type: Question,
    nullable: true,
    description: "A question that the caller may see.",
    extensions: LONG_POLL,
    authScopes: allow("person", "assistant"),
    args: waitArgs(t.arg),
    resolve: (_root, args, context) => waitUntilEnded(context, QUESTIONS, args),
  }),
);

builder.subscriptionField("question", (t) =>
  t.field({
    type: Question,
    description: "A question as it is now, and again when it ends. The subscription ends after the last state.",
    authScopes: allow("person", "assistant"),
    args: { id: t.arg.id({ description: "Its id." }) },
    subscribe: (_root, args, context) => followUntilEnded(context, QUESTIONS, args),
    resolve: (question) => question,
  }),
);
