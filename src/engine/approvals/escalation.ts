import { type RawBuilder, sql } from "kysely";
import { NOW } from "../../db/sql.ts";
import type { Tx } from "../core.ts";
import { CAN_BE_REACHED } from "./approvers.ts";

/**
 * Those who were asked are too few for the quorum, and one of them is out of reach or all of them have approved. Until
 * then the caller's delays stand, or a quorum of two could never begin with one person.
 */
function isShortOfApprovers(approvalId: RawBuilder<unknown>): RawBuilder<boolean> {
  return sql`(
    select count(*) filter (where is_reached) < (select quorum from approval where id = ${approvalId})
      and (bool_or(not is_reached) or bool_and(approved is true))
    from (
      select approved, ${CAN_BE_REACHED} as is_reached from approver
      where approval_id = ${approvalId} and ask_at <= ${NOW} offset 0) asked)`;
}

const IS_FOR_LATER = sql`due_at > ${NOW} and due_at = ask_at`;

/**
 * The approvals whose next approvers are needed now. A delivery can end in many places, so the sweep looks instead of
 * each of them telling. It reads only the approvals that have somebody left to ask.
 */
export const TO_ESCALATE = sql`
  select id from (
    select distinct id from (select approval_id as id from approver where ${IS_FOR_LATER} offset 0) later offset 0) waiting
  where ${isShortOfApprovers(sql`waiting.id`)}`;

/** Brings the next approvers forward if they are needed. The caller holds the approval's lock. */
export async function escalate(tx: Tx, approvalId: string): Promise<void> {
  const later = sql`approval_id = ${approvalId} and ${IS_FOR_LATER}`;
  const { numAffectedRows } = await sql`
    update approver set ask_at = ${NOW}, due_at = ${NOW}
    where ${later} and ask_at = (select min(ask_at) from approver where ${later})
      and ${isShortOfApprovers(sql`${approvalId}::uuid`)}`.execute(tx.db);
  if (numAffectedRows) tx.hint("approvalsDue");
}
