import { type RawBuilder, sql } from "kysely";
import type { Db, Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { type Access, approvalVisibleTo } from "../access/access.ts";
import { apiError, notFound } from "../api-errors.ts";
import type { Core, Tx } from "../core.ts";
import { recordEvent } from "../events/record.ts";
import { transact } from "../transactions/transaction.ts";
import { announceProgress, approversOf, votersOf } from "./approvers.ts";

// An approval's row is the last lock that a transaction takes, so nothing here touches a person's thread. An approval
// that ends only marks its approvers and its turn as due, and questions/approval-work.ts does the rest.

export type Approval = Row<"approval">;

type Ending = Exclude<Approval["state"], "OPEN">;

const IS_OVERDUE = sql<boolean>`approval.state = 'OPEN' and approval.expires_at <= ${NOW}`;

function selectApproval(db: Db, id: string) {
  return db.selectFrom("approval").selectAll().select(IS_OVERDUE.as("isOverdue")).where("id", "=", id);
}

/** An approval past its deadline expires first, so that no reader takes it for open. */
export async function readApproval(core: Core, access: Access, id: string): Promise<Approval | undefined> {
  const approval = await selectApproval(core.db, id).where(approvalVisibleTo(access)).executeTakeFirst();
  return approval?.isOverdue ? transact(core, (tx) => lockApproval(tx, id)) : approval;
}

/** Whoever counts, asks or ends holds this lock, so commit order decides every race. An overdue approval expires first. */
export async function lockApproval(tx: Tx, id: string): Promise<Approval | undefined> {
  const approval = await selectApproval(tx.db, id).forNoKeyUpdate().executeTakeFirst();
  return approval?.isOverdue ? endApproval(tx, approval, "EXPIRED") : approval;
}

/** Counts an answer. The caller holds the lock of the approval, and has found it open. */
export async function recordVote(
  tx: Tx,
  approval: Approval,
  { personId, approved, via }: { personId: string; approved: boolean; via: string },
): Promise<Approval> {
  await tx.db
    .updateTable("approver")
    .set({ approved, votedVia: via, votedAt: NOW })
    .where((where) => where.and({ approvalId: approval.id, personId }))
    .execute();
  await announceProgress(tx, approval.id);
  if (!approved) return endApproval(tx, approval, "REJECTED");
  const approvers = await approversOf(tx.db, { approvalId: approval.id });
  return votersOf(approvers, true).length >= approval.quorum ? endApproval(tx, approval, "APPROVED") : approval;
}

/** An approval that has ended stays as it is, so the caller learns of an outcome that came first. */
export function withdrawApproval(core: Core, access: Access, id: string): Promise<Approval> {
  return transact(core, async (tx) => {
    const approval = (await isVisible(tx, access, id)) && (await withdraw(tx, id));
    if (!approval) throw notFound("approval");
    return approval;
  });
}

/** For a caller who takes back one of the approval's questions. A token that reaches only that approver may not. */
export async function withdrawThroughQuestion(tx: Tx, access: Access, id: string): Promise<void> {
  if (!(await isVisible(tx, access, id)))
    throw apiError("FORBIDDEN", "This question is part of an approval, and this token does not reach every approver.");
  await withdraw(tx, id);
}

/** A query for the open approvals that a turn waits for. */
export function approvalsAwaitedBy(turnId: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`select id from approval where approval.turn_id = ${turnId} and approval.state = 'OPEN'`;
}

/** Whether a turn in this thread waits for an approval of which its owner has not been told. They now count as told. */
export async function claimWaitNotice({ db }: Tx, thread: { ownerId: string; threadId: string }): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("approval")
    .set({ ownerWasTold: true })
    .where((where) => where.and({ ...thread, state: "OPEN", ownerWasTold: false }))
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

/** Withdraws the open approvals of a turn, or of the turns in a thread or of a person. */
export async function withdrawOpenApprovals(
  tx: Tx,
  of: { turnId: string } | { ownerId: string; threadId?: string },
  only: RawBuilder<boolean> = sql`true`,
): Promise<void> {
  const open = await tx.db
    .selectFrom("approval")
    .select("id")
    .where((where) => where.and({ ...of, state: "OPEN" }))
    .where(only)
    .orderBy("id")
    .execute();
  for (const { id } of open) await withdraw(tx, id);
}

/** `withdrawApproval` for the server's own work. */
export async function withdraw(tx: Tx, id: string): Promise<Approval | undefined> {
  const approval = await lockApproval(tx, id);
  return approval?.state === "OPEN" ? endApproval(tx, approval, "WITHDRAWN") : approval;
}

/** Records that the approval was requested, or has ended. The event is nobody's own, since it names several people. */
export async function recordApproval(tx: Tx, { id: approvalId, assistantId, digest, state }: Approval): Promise<void> {
  const approvers = state === "OPEN" ? [] : await approversOf(tx.db, { approvalId });
  const idsOf = (approved: boolean): (string | null)[] => votersOf(approvers, approved).map(({ personId }) => personId);
  await recordEvent(tx, {
    type: state === "OPEN" ? "approval.requested" : "approval.ended",
    assistantId,
    approvalId,
    digest,
    approvalState: state,
    approvedBy: idsOf(true),
    rejectedBy: idsOf(false)[0] ?? null,
    questionIds: approvers.flatMap(({ questionId }) => questionId ?? []),
  });
}

/** The one way in which an approval ends. */
async function endApproval(tx: Tx, { id, turnId }: Approval, state: Ending): Promise<Approval> {
  const ended = await tx.db
    .updateTable("approval")
    .set({ state, request: null, dueAt: turnId ? NOW : null })
    .set({ endedAt: state === "EXPIRED" ? sql<Date>`expires_at` : NOW })
    .where((where) => where.and({ id, state: "OPEN" }))
    .returningAll()
    .executeTakeFirstOrThrow();
  await tx.db
    .updateTable("approver")
    .set({ dueAt: sql<Date | null>`case when question_id is not null then ${NOW} end` })
    .where("approvalId", "=", id)
    .execute();
  await recordApproval(tx, ended);
  tx.hint("approval", id);
  tx.hint("approvalsDue");
  return ended;
}

async function isVisible({ db }: Tx, access: Access, id: string): Promise<boolean> {
  return (await selectApproval(db, id).where(approvalVisibleTo(access)).executeTakeFirst()) !== undefined;
}
