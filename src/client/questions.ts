import { graphql } from "./generated/gql.ts";
import type * as Api from "./generated/graphql.ts";
import { persist, type Transport } from "./transport.ts";
import { pollFor, pollUntilEnded, untilClosed } from "./waiting.ts";

graphql(`
  fragment QuestionFields on Question {
    id key state detail freeText explicit expiresAt endedAt
    choices { id label }
    answer { choiceId text via at }
    message { id position text thread { id ownerId } }
  }
`);

const ASK = graphql(`
  mutation AskQuestion($input: AskQuestionInput!) { askQuestion(input: $input) { question { ...QuestionFields } } }
`);
const ASK_WITH_OUTCOMES = graphql(`
  mutation AskQuestionWithOutcomes($input: AskQuestionInput!) {
    askQuestion(input: $input) { question { ...QuestionFields message { outcomes { ...OutcomeFields } } } }
  }
`);
const ANSWER = graphql(`
  mutation AnswerQuestion($input: AnswerQuestionInput!) { answerQuestion(input: $input) { question { ...QuestionFields } } }
`);
const WITHDRAW = graphql(`
  mutation WithdrawQuestion($input: IdInput!) { withdrawQuestion(input: $input) { question { ...QuestionFields } } }
`);
const QUESTION = graphql(`
  query Question($id: ID!, $waitSeconds: Int!) { question(id: $id, waitSeconds: $waitSeconds) { ...QuestionFields } }
`);

export type Question = Api.QuestionFieldsFragment;

/** A thread's id, or its key with what describes the thread in case it is new. */
type ThreadName = Pick<Api.AskQuestionInput, "ownerId" | "title" | "topics" | "takesTurns"> &
  ({ readonly threadId: string } | { readonly threadKey: string });

export interface NewQuestion {
  /** Asking again with the same key gives the same question, and its answer if it has one. */
  readonly key?: string;
  /** Markdown. */
  readonly text: string;
  /** Shown exactly as given, as code. */
  readonly detail?: string;
  /** A string is both the id and the label. */
  readonly choices?: readonly (string | Api.ChoiceInput)[];
  readonly freeText?: boolean;
  /** Takes only a press, the portal, or a choice that quotes the question. Set it for an approval. */
  readonly explicit?: boolean;
  /** In seconds. A day by default. */
  readonly expiresIn?: number;
  /** Reminds the person this often while it is open, up to five times. 60 at least. */
  readonly remindEverySeconds?: number;
  readonly urgent?: boolean;
  /** Fails with the reason NO_CHANNEL, and asks nothing, if no channel would carry the question. */
  readonly requireDelivery?: boolean;
}

export interface QuestionOperations {
  /**
   * Asks, and resolves once the question has ended: `answer` is null if it expired or was withdrawn. It outlasts
   * restarts of the server. Aborting the signal ends the wait, and leaves the question open.
   */
  ask(question: NewQuestion & ThreadName, signal?: AbortSignal): Promise<Question>;
  /** Asks without waiting. The result's `message.outcomes` says where the question goes. */
  askQuestion(input: Api.AskQuestionInput): Promise<Api.AskQuestionWithOutcomesMutation["askQuestion"]["question"]>;
  /** Waits for a question that was asked earlier to end, as `ask` does. */
  waitForAnswer(question: Question, signal?: AbortSignal): Promise<Question>;
  /** The question once it has ended, or as it is after `waitSeconds`. */
  question(id: string, options?: { waitSeconds?: number; signal?: AbortSignal }): Promise<Question | null>;
  answerQuestion(input: Api.AnswerQuestionInput): Promise<Question>;
  withdrawQuestion(input: Api.IdInput): Promise<Question>;
}

export function questionOperations(transport: Transport): QuestionOperations {
  const { request } = transport;
  const reader = (id: string) => async (waitSeconds: number, signal?: AbortSignal) =>
    (await request(QUESTION, { id, waitSeconds }, signal)).question;
  const waitForAnswer = (question: Question, signal?: AbortSignal): Promise<Question> =>
    pollUntilEnded(transport, question, reader(question.id), untilClosed(transport, signal));
  return {
    async ask(question, signal) {
      const { key = crypto.randomUUID(), ownerId, title, topics, takesTurns } = question;
      const thread =
        "threadId" in question
          ? { threadId: question.threadId }
          : { threadKey: question.threadKey, ownerId, title, topics, takesTurns };
      const input = { ...inputOf(question), ...thread, key };
      return waitForAnswer(await askPersistently(transport, input, untilClosed(transport, signal)), signal);
    },
    askQuestion: async (input) => (await request(ASK_WITH_OUTCOMES, { input })).askQuestion.question,
    waitForAnswer,
    question: (id, options) => pollFor(reader(id), options),
    answerQuestion: async (input) => (await request(ANSWER, { input })).answerQuestion.question,
    withdrawQuestion: async (input) => (await request(WITHDRAW, { input })).withdrawQuestion.question,
  };
}

export function inputOf(question: NewQuestion): Omit<Api.AskQuestionInput, "threadId"> {
  const { key, text, detail, choices, freeText, explicit, expiresIn, remindEverySeconds, urgent, requireDelivery } =
    question;
  return {
    key,
    text,
    detail,
    freeText,
    explicit,
    urgent,
    remindEverySeconds,
    requireDelivery,
    choices: choices?.map((choice) => (typeof choice === "string" ? { id: choice, label: choice } : choice)),
    expiresInSeconds: expiresIn && Math.ceil(expiresIn),
  };
}

/** The key makes the call safe to repeat. */
export async function askPersistently(
  transport: Transport,
  input: Api.AskQuestionInput & { key: string },
  signal: AbortSignal,
): Promise<Question> {
  return (await persist(transport, signal, () => transport.request(ASK, { input }, signal))).askQuestion.question;
}
