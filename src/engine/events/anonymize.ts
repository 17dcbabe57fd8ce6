import { type RawBuilder, sql } from "kysely";
import { jsonb } from "../../db/sql.ts";
import type { Tx } from "../core.ts";

// An erased person's events stay, with nothing that names them and nothing that proves what they were asked.

const ANONYMOUS = sql`owner_id = '', reason_params = null, message_key = null,
  data = jsonb_set(jsonb_set(data, '{digest}', 'null', false), '{subject}', 'null', false)`;

const IS_OF_APPROVAL = sql`type in ('approval.requested', 'approval.ended')`;

/** Statements that each handle up to `rows` of the person's history, without the log's lock. */
export function anonymizingBatches(ownerId: string, rows: number): RawBuilder<unknown>[] {
  const limit = sql`limit ${sql.lit(rows)}`;
  return [
    sql`update event set ${ANONYMOUS} where id = any(array(
      select id from event where owner_id = ${ownerId} and position is not null order by position ${limit}))`,
    sql`update pruned_event set owner_id = '' where ctid = any(array(
      select ctid from pruned_event where owner_id = ${ownerId} ${limit} for update skip locked))`,
  ];
}

/** Handles all that the batches have left. `approvalIds` are the approvals that concerned nobody else. */
export async function anonymizeEvents({ db }: Tx, ownerId: string, approvalIds: readonly string[]): Promise<void> {
  // Numbering and pruning write the same rows in another order. The log's lock prevents a deadlock with them.
  await db.selectFrom("eventLog").select("lastPosition").forUpdate().execute();
  // Two statements, because numbered and unnumbered events are in different indexes.
  for (const numbering of [sql`position is not null`, sql`position is null`]) {
    await sql`update event set ${ANONYMOUS} where owner_id = ${ownerId} and ${numbering}`.execute(db);
  }
  // Events that are not the person's own name them too, as when they were an admin.
  for (const member of ["actorId", "subject"]) {
    await sql`update event set data = jsonb_set(data, array[${member}::text], 'null')
      where data ? 'actorId' and data ->> ${member}::text = ${ownerId}`.execute(db);
  }
  const id = sql`to_jsonb(${ownerId}::text)`;
  await sql`update event set data = data || jsonb_build_object('rejectedBy', nullif(data -> 'rejectedBy', ${id}),
      'approvedBy', array(select nullif(voter, ${id}) from jsonb_array_elements(data -> 'approvedBy') voter))
    where ${IS_OF_APPROVAL}
      and (data @> ${jsonb({ approvedBy: [ownerId] })} or data @> ${jsonb({ rejectedBy: ownerId })})`.execute(db);
  await sql`update event set data = jsonb_set(data, '{digest}', 'null') where ${IS_OF_APPROVAL}
    and data @> any(${approvalIds.map((approvalId) => JSON.stringify({ approvalId }))}::jsonb[])`.execute(db);
  await db.updateTable("prunedEvent").set({ ownerId: "" }).where("ownerId", "=", ownerId).execute();
}
