import { sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { lookup } from "../../db/statements.ts";
import type { Tx } from "../core.ts";

export interface Approver extends Row<"approver"> {
  /** What people call them. Null once they are erased. */
  readonly name: string | null;
  /** They have their question, or are about to get it. */
  readonly isAsked: boolean;
  /** Their time has come, but they cannot be reached. It has a meaning only while the approval is open. */
  readonly isOutOfReach: boolean;
  /** Their words beside the vote, which go with their thread. */
  readonly comment: string | null;
}

/**
 * True of an approver who has approved, who is about to be asked, or whose open question some channel carries. A question
 * that could not be asked is due later than `ask_at`.
 */
export const CAN_BE_REACHED = sql`(approved is true or (question_id is null and due_at = ask_at) is true or exists (
  select from (select message_id, state from question where id = question_id offset 0) question, lateral (
    select from delivery where message_id = question.message_id and kind = 'REPLY'
      and (state not in ('SKIPPED', 'FAILED') or reason = 'SEEN_IN_PORTAL') offset 0) carried
  where question.state = 'OPEN'))`;

/** In the order of the request. */
export const approversOf = lookup<Pick<Approver, "approvalId">, Approver>(
  { approvalId: "uuid" },
  sql`select *, (select coalesce(name, id) from person where id = person_id) as name,
      question_id is not null or (due_at is not null and ask_at <= ${NOW}) as is_asked,
      ask_at <= ${NOW} and not ${CAN_BE_REACHED} as is_out_of_reach,
      (select answer_text from question where id = question_id) as comment
    from approver where approval_id = "approvalId" order by position`,
);

export interface Voter extends Approver {
  readonly approved: boolean;
  readonly votedVia: string;
  readonly votedAt: Date;
}

/** Those who voted, or who voted this way, the earliest first. */
export function votersOf(approvers: readonly Approver[], approved?: boolean): Voter[] {
  return approvers
    .filter((approver): approver is Voter => approver.approved !== null)
    .filter((voter) => approved === undefined || voter.approved === approved)
    .sort((a, b) => a.votedAt.getTime() - b.votedAt.getTime());
}

/** Wakes whoever watches an approver's thread, since the question there shows who was asked and who has approved. */
export async function announceProgress(tx: Tx, approvalId: string): Promise<void> {
  const questions = await tx.db
    .selectFrom("approver")
    .innerJoin("question", "question.id", "questionId")
    .select("threadId")
    .where("approver.approvalId", "=", approvalId)
    .execute();
  for (const { threadId } of questions) tx.hint("messages", threadId);
}
