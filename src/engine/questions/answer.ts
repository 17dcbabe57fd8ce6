import { APPROVE, type Choice } from "../../vocabulary/choices.ts";
import type { Access } from "../access/access.ts";
import { badInput, conflict } from "../api-errors.ts";
import type { Approval } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { endQuestion, type Question } from "../threads/end-question.ts";
import { addMessage, type Message } from "../threads/messages.ts";
import type { AnswerProof } from "../threads/question-events.ts";
import { changeThread, seenUpTo, type Thread } from "../threads/threads.ts";
import { addToTurn, type TurnSource } from "../turns/enqueue.ts";
import { IN_PORTAL } from "../turns/portal-message.ts";
import { withQuestion } from "./questions.ts";
import { countAnswer, readyForAnswer } from "./votes.ts";

export interface Answer {
  readonly choice: Choice | null;
  /** The person's own words: the whole answer, or a comment beside the choice. */
  readonly text: string | null;
}

interface Answering {
  readonly thread: Thread;
  readonly question: Question;
  /** From `readyForAnswer`. */
  readonly approval: Approval | undefined;
  readonly source: TurnSource;
  readonly proof: AnswerProof;
}

const ENDED_AS = {
  ANSWERED: "This question already has another answer.",
  EXPIRED: "This question has expired.",
  WITHDRAWN: "This question was withdrawn.",
} as const;

/** The owner answers in the portal. The same answer again changes nothing. */
export function answerQuestion(
  core: Core,
  access: Access,
  questionId: string,
  { choiceId, text, unconditional }: { choiceId?: string | null; text: string | null; unconditional: boolean },
): Promise<Question> {
  return withQuestion(core, access, questionId, async (tx, found, thread) => {
    const { question, approval } = await readyForAnswer(tx, found);
    const choice = question.choices.find(({ id }) => id === choiceId) ?? null;
    if (choiceId != null && !choice) throw badInput("choiceId", "is not one of this question's choices.");
    if (!choice && !question.freeText) throw badInput("choiceId", "this question is answered by one of its choices.");
    if (!choice && text === null) throw badInput("text", "must not be blank.");
    if (question.state !== "OPEN") {
      if (isStanding(question, { choice, text })) return question;
      throw conflict(
        `QUESTION_${question.state}`,
        approval?.endedAt && question.state !== "ANSWERED"
          ? `This approval has ended as ${approval.state}.`
          : ENDED_AS[question.state],
      );
    }
    // The server acts on the count, so no program gets the chance to read "only on staging" first.
    if (approval && choice?.id === APPROVE && text !== null && !unconditional)
      throw badInput(
        "unconditional",
        "a vote counts in full, so set this to confirm that its comment is no condition.",
      );
    const proof = { method: "PORTAL", linkId: null } as const;
    const { answered, message } = await recordAnswer(
      tx,
      { thread, question, approval, source: IN_PORTAL, proof },
      { choice, text },
    );
    await changeThread(tx, thread, { seenPosition: await seenUpTo(tx, thread, message.position) });
    return answered;
  });
}

/** A comment that was not stored must not pass for one that was. */
function isStanding({ state, choiceId, answerText }: Question, { choice, text }: Answer): boolean {
  return state === "ANSWERED" && choiceId === (choice?.id ?? null) && (text === null || text === answerText);
}

/** Stores the answer to an open question as the person's message. The caller holds the thread's lock, or its owner's. */
export async function recordAnswer(
  tx: Tx,
  { thread, question, approval, source, proof }: Answering,
  { choice, text }: Answer,
): Promise<{ answered: Question; message: Message; hasEndedApproval: boolean }> {
  const content = { text: [choice?.label, text].filter(Boolean).join("\n\n"), inReplyTo: question.messageId };
  const message = question.startTurn
    ? await addToTurn(tx, thread, source, content, { isAnswer: true })
    : await addMessage(tx, thread, { ...content, role: "PERSON", status: "COMPLETED", via: source.channelId });
  const answered = await endQuestion(tx, question, {
    state: "ANSWERED",
    proof,
    answerId: message.id,
    choiceId: choice?.id ?? null,
    answerText: text,
    answeredVia: source.channelId,
    answerConversationId: source.conversationId,
  });
  const counted = approval && (await countAnswer(tx, approval, answered, source.channelId));
  return { answered, message, hasEndedApproval: Boolean(counted?.endedAt) };
}
