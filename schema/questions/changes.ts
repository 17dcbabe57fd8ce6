import { z } from "zod";
import { answerQuestion } from "../../src/engine/questions/answer.ts";
import { askQuestion } from "../../src/engine/questions/ask.ts";
import { withdrawQuestion } from "../../src/engine/questions/questions.ts";
import { isLongerThan } from "../../src/util/text.ts";
import { DAY_MS, SECOND_MS } from "../../src/util/time.ts";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { allow, builder, IdInput, payloadOf } from "../builder.ts";
import { accessOf, ownAccessOf } from "../context.ts";
import { between, flag, id, limit, line, name, nonBlankText, parse, text } from "../input.ts";
import { threadNamedIn, threadNameFields } from "../threads/naming.ts";
import { ABOUT, Question } from "./questions.ts";

const DAY_SECONDS = DAY_MS / SECOND_MS;

const ChoiceInput = builder.inputType("ChoiceInput", {
  description: "One way to answer a question.",
  fields: (t) => ({ id: t.id({ description: ABOUT.choiceId }), label: t.string({ description: ABOUT.label }) }),
});

const offByDefault = (description: string) => ({ required: false, defaultValue: false, description }) as const;

/** The members that a question and an approval share. */
export const ASKING = {
  replyId: {
    required: false,
    description: "The turn's reply. With it, the call gets CONFLICT once the turn has been offered again.",
  },
  text: { description: `Markdown. With \`detail\`, ${LIMITS.questionCharacters} characters at most.` },
  detail: { required: false, description: ABOUT.detail },
  expiresInSeconds: { required: false, defaultValue: DAY_SECONDS, description: "30 days at most." },
  remindEverySeconds: {
    required: false,
    description: `While it is open, each chat that has it is reminded this often, up to ${LIMITS.remindersOfChat} times. ${LIMITS.remindEverySecondsMin} at least.`,
  },
  urgent: offByDefault("Waits neither for quiet hours nor to be seen."),
} as const;

const AskQuestionInput = builder.inputType("AskQuestionInput", {
  description: "A question. It needs choices, `freeText`, or both.",
  fields: (t) => ({
    ...threadNameFields(t),
    turnId: t.id({
      required: false,
      description:
        "The open turn that asks. The question also goes to that turn's conversation, and the turn is suspended.",
    }),
    replyId: t.id(ASKING.replyId),
    key: t.string({
      required: false,
      description: "Unique in the thread. Asking again gives the same question, in its present state.",
    }),
    text: t.string(ASKING.text),
    detail: t.string(ASKING.detail),
    choices: t.field({
      type: [ChoiceInput],
      required: false,
      description: `${LIMITS.choicesOfQuestion} at most, with labels of up to ${LIMITS.labelCharacters} characters that differ in more than letter case.`,
    }),
    freeText: t.boolean(offByDefault(ABOUT.freeText)),
    explicit: t.boolean(offByDefault(`${ABOUT.explicit} It excludes \`freeText\`.`)),
    expiresInSeconds: t.int(ASKING.expiresInSeconds),
    remindEverySeconds: t.int(ASKING.remindEverySeconds),
    urgent: t.boolean(ASKING.urgent),
    startTurn: t.boolean(offByDefault("The answer starts a turn, for an assistant that does not stay to wait.")),
    requireDelivery: t.boolean(
      offByDefault("Stores nothing, and fails with the reason NO_CHANNEL, if no channel would carry the question."),
    ),
  }),
});

const AnswerQuestionInput = builder.inputType("AnswerQuestionInput", {
  description: "The owner's answer.",
  fields: (t) => ({
    id: t.id({ description: "The question." }),
    choiceId: t.id({ required: false, description: "One of its choices." }),
    text: t.string({ required: false, description: "Their own words, or a comment beside the choice." }),
    unconditional: t.boolean({
      required: false,
      defaultValue: false,
      description:
        "The person has confirmed that their comment is no condition. An approver who approves with a comment must.",
    }),
  }),
});

export const label = line.refine(
  (value) => !isLongerThan(value, LIMITS.labelCharacters),
  limit(`can have ${LIMITS.labelCharacters} characters at most.`),
);

/** Blank text counts as none. */
export const optionalText = text.nullish().transform((value) => (value?.trim() ? value : null));

export const expiresInSeconds = between(1, 30 * DAY_SECONDS)
  .nullish()
  .transform((seconds) => seconds ?? DAY_SECONDS);

export const remindEverySeconds = between(LIMITS.remindEverySecondsMin, 30 * DAY_SECONDS).nullish();

const newQuestion = {
  turnId: id.nullish(),
  replyId: id.nullish(),
  key: name.nullish(),
  text: nonBlankText,
  detail: optionalText,
  choices: z
    .array(z.object({ id: name, label }))
    .refine((all) => all.length <= LIMITS.choicesOfQuestion, limit(`can have ${LIMITS.choicesOfQuestion} at most.`))
    .nullish()
    .transform((all) => all ?? []),
  freeText: flag(false),
  explicit: flag(false),
  expiresInSeconds,
  remindEverySeconds,
  urgent: flag(false),
  startTurn: flag(false),
  requireDelivery: flag(false),
};

const answer = {
  choiceId: name.nullish(),
  text: optionalText.transform((value) => value?.trim() ?? null),
  unconditional: flag(false),
};

const QuestionPayload = payloadOf("QuestionPayload", "question", Question);

builder.mutationFields((t) => ({
  askQuestion: t.field({
    type: QuestionPayload,
    description: "Asks a thread's owner. The question is decided, held and pushed like any other reply.",
    authScopes: allow("assistant"),
    args: { input: t.arg({ type: AskQuestionInput }) },
    resolve: (_root, { input }, context) =>
      askQuestion(context.core, accessOf(context), {
        thread: threadNamedIn(context, input),
        ...parse(newQuestion, input),
      }),
  }),
  answerQuestion: t.field({
    type: QuestionPayload,
    description: "The owner answers. The same answer again changes nothing, and any other late one is a CONFLICT.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: AnswerQuestionInput }) },
    resolve: (_root, { input }, context) =>
      answerQuestion(context.core, ownAccessOf(context), parse({ id }, input).id, parse(answer, input)),
  }),
  withdrawQuestion: t.field({
    type: QuestionPayload,
    description:
      "Takes an open question back. A question that has ended is returned as it is, with its answer if it has one.",
    authScopes: allow("assistant"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: (_root, { input }, context) => withdrawQuestion(context.core, accessOf(context), parse({ id }, input).id),
  }),
}));
