import { type Expression, sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { wordingFor } from "../../language/speak.ts";
import { endingOf } from "../approvals/sentences.ts";
import type { Tx } from "../core.ts";
import { closeCopies } from "../delivery/question-copies.ts";
import { localeOf } from "../people/people.ts";
import { type AnswerProof, recordQuestion } from "./question-events.ts";
import { resumeTurn } from "./suspension.ts";
import { markThreadChanged } from "./threads.ts";

// The caller of these functions holds the lock of the question's thread, or of its owner.

export type Question = Row<"question">;

type Ending =
  | { readonly state: "EXPIRED" | "WITHDRAWN"; readonly proof?: never }
  | ({ readonly state: "ANSWERED"; readonly proof: AnswerProof } & Pick<
      Question,
      "answerId" | "choiceId" | "answerText" | "answeredVia" | "answerConversationId"
    >);

export const IS_OVERDUE = sql<boolean>`question.state = 'OPEN' and question.expires_at <= ${NOW}`;

/** The one way in which a question ends. What the chats are shown is queued in the transaction that commits the outcome. */
export async function endQuestion(
  tx: Tx,
  { id }: Pick<Question, "id">,
  { proof, ...ending }: Ending,
): Promise<Question> {
  const { text, ...question } = await tx.db
    .updateTable("question")
    .set({ ...ending, endedAt: NOW })
    .where((where) => where.and({ id, state: "OPEN" }))
    .returningAll()
    .returning(sql<string>`(select text from message where id = message_id)`.as("text"))
    .executeTakeFirstOrThrow();
  const { ownerId, threadId } = question;
  await recordQuestion(tx, question, text, proof);
  if (!question.startTurn) await resumeTurn(tx, question);
  await markThreadChanged(tx, { id: threadId, ownerId });
  // The copies of an approval's question show what becomes of the approval, which may not be settled yet.
  if (!question.approvalId) await showOutcome(tx, question);
  tx.hint("question", id);
  tx.hint("messages", threadId);
  return question;
}

/** Withdraws the open questions of a thread, of a turn, or of one reply. */
export async function withdrawOpenQuestions(
  tx: Tx,
  of: { threadId: string } | { turnId: string } | { messageId: string },
  only: Expression<boolean> = sql`true`,
): Promise<void> {
  const open = await tx.db
    .selectFrom("question")
    .select(["id", IS_OVERDUE.as("isOverdue")])
    .where((where) => where.and({ ...of, state: "OPEN" }))
    .where(only)
    .execute();
  for (const question of open) {
    const ended = await endQuestion(tx, question, { state: question.isOverdue ? "EXPIRED" : "WITHDRAWN" });
    // It is being deleted or retracted, so its approval's end would find no copies.
    if (ended.approvalId) await showOutcome(tx, ended);
  }
}

/** Puts the outcome of a question that has ended in the place of its choices, in every chat that has it. */
export async function showOutcome(tx: Tx, question: Question): Promise<void> {
  const { ownerId, approvalId } = question;
  const locale = await localeOf(tx.db, ownerId);
  const approval = approvalId ? { id: approvalId, locale } : undefined;
  await closeCopies(tx, question, { outcome: await outcomeOf(tx, question, locale), approval });
}

/** What became of a question, as a sentence. It never repeats the person's own words, since a group may read it. */
export async function outcomeOf({ db }: Tx, question: Question, locale: string): Promise<string> {
  const { state, choices, choiceId, approvalId } = question;
  const ending = approvalId && (await endingOf(db, approvalId, locale));
  if (ending) return ending;
  const { questions: wording, approvals } = wordingFor(locale);
  if (state !== "ANSWERED") return state === "EXPIRED" ? wording.expired : wording.withdrawn;
  const choice = choices.find(({ id }) => id === choiceId);
  if (!choice) return wording.answered;
  return approvalId ? approvals.waitsForOthers : wording.answeredWith(choice.label);
}
