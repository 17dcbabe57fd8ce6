import { sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { lookup } from "../../db/statements.ts";

export interface Approver extends Row<"approver"> {
  /** What people call them. Null once they are erased. */
  readonly name: string | null;
  /** They have their question, or are about to get it. */
  readonly isAsked: boolean;
  /** Their words beside the vote, which go with their thread. */
  readonly comment: string | null;
}

/** In the order of the request. */
export const approversOf = lookup<Pick<Approver, "approvalId">, Approver>(
  { approvalId: "uuid" },
  sql`select *, (select coalesce(name, id) from person where id = person_id) as name,
      question_id is not null or (due_at is not null and ask_at <= ${NOW}) as is_asked,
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
