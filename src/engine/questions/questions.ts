import { type Access, inThreadVisibleTo } from "../access/access.ts";
import { notFound } from "../api-errors.ts";
import { withdrawThroughQuestion } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { endQuestion, IS_OVERDUE, type Question } from "../threads/end-question.ts";
import { lockThread } from "../threads/lock.ts";
import type { Thread } from "../threads/threads.ts";
import { transact } from "../transactions/transaction.ts";

/** A question past its deadline expires first, so that no reader takes it for open. */
export async function readQuestion(core: Core, access: Access, id: string): Promise<Question | undefined> {
  const question = await core.db
    .selectFrom("question")
    .selectAll()
    .select(IS_OVERDUE.as("isOverdue"))
    .where("id", "=", id)
    .where(inThreadVisibleTo(access, "question"))
    .executeTakeFirst();
  if (!question?.isOverdue) return question;
  return transact(core, async (tx) => (await lockThread(tx, access, question.threadId)) && currentQuestion(tx, { id }));
}

/** Reads a question under its thread's lock or its owner's. A question past its deadline expires first. */
export async function currentQuestion(
  tx: Tx,
  by: ({ id: string } | { messageId: string }) & { ownerId?: string },
): Promise<Question | undefined> {
  const question = await tx.db
    .selectFrom("question")
    .selectAll()
    .select(IS_OVERDUE.as("isOverdue"))
    .where((where) => where.and(by))
    .executeTakeFirst();
  return question?.isOverdue ? endQuestion(tx, question, { state: "EXPIRED" }) : question;
}

/** Runs `work` in a transaction that holds the lock of the question's thread. */
export function withQuestion<Result>(
  core: Core,
  access: Access,
  id: string,
  work: (tx: Tx, question: Question, thread: Thread) => Promise<Result>,
): Promise<Result> {
  return transact(core, async (tx) => {
    const found = await tx.db.selectFrom("question").select("threadId").where("id", "=", id).executeTakeFirst();
    const thread = found && (await lockThread(tx, access, found.threadId));
    const question = thread && (await currentQuestion(tx, { id }));
    if (!question) throw notFound("question");
    return work(tx, question, thread);
  });
}

/** A question that has ended stays as it is, so the caller learns of an answer that came first. */
export function withdrawQuestion(core: Core, access: Access, id: string): Promise<Question> {
  return withQuestion(core, access, id, async (tx, question) => {
    if (question.approvalId) await withdrawThroughQuestion(tx, access, question.approvalId);
    return question.state === "OPEN" ? endQuestion(tx, question, { state: "WITHDRAWN" }) : question;
  });
}
