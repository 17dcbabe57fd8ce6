import { sql } from "kysely";
import type { Tx } from "../core.ts";
import { lockApproval, withdraw, withdrawOpenApprovals } from "./approvals.ts";

/**
 * Takes a person who is being erased out of every approval. Their vote no longer counts in one that is open, and stays
 * without their name in one that has ended. Returns the approvals that concerned nobody else.
 */
export async function leaveApprovals(tx: Tx, personId: string): Promise<string[]> {
  await withdrawOpenApprovals(tx, { ownerId: personId });
  const { rows: open } = await sql<{ id: string }>`
    select approval.id from approver join approval on approval.id = approval_id
    where person_id = ${personId} and state = 'OPEN' order by approval.id`.execute(tx.db);
  for (const { id } of open) {
    if ((await lockApproval(tx, id))?.state !== "OPEN") continue;
    await tx.db
      .updateTable("approver")
      .set({ personId: null, dueAt: null, approved: null, votedVia: null, votedAt: null })
      .where((where) => where.and({ approvalId: id, personId }))
      .execute();
  }

  const { rows: abandoned } = await sql<{ id: string }>`
    select id from (
      select approval_id as id from approver where person_id = ${personId}
      union select unnest(${open.map(({ id }) => id)}::uuid[])) own
    where not exists (select from approver where approval_id = own.id and person_id <> ${personId})
    order by id`.execute(tx.db);
  const ids = abandoned.map(({ id }) => id);
  for (const { id } of open) if (ids.includes(id)) await withdraw(tx, id);
  // A turn may have yet to learn how its approval ended. That one is pruned later.
  await sql`delete from approval where id = any(${ids}::uuid[]) and turn_id is null`.execute(tx.db);
  return ids;
}
