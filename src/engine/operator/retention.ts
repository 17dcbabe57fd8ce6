import { type RawBuilder, sql } from "kysely";
import { fromNow } from "../../db/sql.ts";
import { Job } from "../../util/job.ts";
import { DAY_MS, HOUR_MS } from "../../util/time.ts";
import { pause } from "../../util/wakeup.ts";
import type { Core } from "../core.ts";
import { COUNTED_DAYS } from "../events/counts.ts";
import { pruneEvents } from "../events/prune.ts";

const BATCH = 1000;
const BATCH_GAP_MS = 20;
const MONTH_AGO = fromNow(-30 * DAY_MS);
const DAY_AGO = fromNow(-DAY_MS);

/** Prunes at the start and then hourly. Every replica does, and skips the rows that another has locked. */
export function keepPruning(core: Core): { stop(): Promise<void> } {
  const job = new Job("prune", core.log, (stopping) => prune(core, stopping));
  const timer = setInterval(job.wake, HOUR_MS);
  job.wake();
  return {
    stop() {
      clearInterval(timer);
      return job.stop();
    },
  };
}

/** Deletes what is no longer kept, in batches small enough that nobody has to wait for them. */
export async function prune(core: Core, stopping: AbortSignal): Promise<void> {
  const batchOf =
    (table: string, isOld: RawBuilder<unknown>, size = BATCH) =>
    async (): Promise<number> => {
      const { numAffectedRows } = await sql`
      delete from ${sql.table(table)} where ctid = any(array(
        select ctid from ${sql.table(table)} where ${isOld} limit ${size} for update skip locked))`.execute(core.db);
      return Number(numAffectedRows);
    };
  const steps = [
    () => pruneEvents(core),
    // Events that were never handled go too. Ids rise with time, so the scan stops at the first event that is kept.
    batchOf(
      "inbound_event",
      sql`received_at < ${MONTH_AGO} and id <= coalesce(
      (select id from inbound_event where received_at >= ${MONTH_AGO} order by id limit 1), (select max(id) from inbound_event))`,
    ),
    batchOf("lane", sql`thread_id in (select id from deleted_thread where deleted_at < ${MONTH_AGO})`, 10),
    batchOf(
      "deleted_thread",
      sql`deleted_at < ${MONTH_AGO} and not exists (select from lane where thread_id = deleted_thread.id)`,
    ),
    // An approval is kept for as long as one of its questions is.
    batchOf(
      "approval",
      sql`ended_at < ${MONTH_AGO} and not exists (
        select from approver join question on question.id = question_id where approver.approval_id = approval.id)
        and not exists (select from turn where id = approval.turn_id and is_current)`,
    ),
    batchOf("stranger", sql`seen_at < case when last_owner_id is null then ${DAY_AGO} else ${MONTH_AGO} end`),
    batchOf("delivery_count", sql`hour < ${fromNow(-COUNTED_DAYS * DAY_MS)}`),
    // No delivery waits for more than 7 days.
    batchOf("counted_hold", sql`at < ${fromNow(-8 * DAY_MS)}`),
    batchOf("chat_backoff", sql`until < ${DAY_AGO}`),
    batchOf("outbound", sql`delivery_id is null and created_at < ${MONTH_AGO}`),
    // A notice is overdue this long only if no replica serves its channel, and it would now only puzzle.
    batchOf("outbound", sql`due_at < ${DAY_AGO} and purpose in ('NOTICE', 'TEMPLATE')`),
  ];
  for (const step of steps) {
    while (!stopping.aborted && (await step()) > 0) await pause(BATCH_GAP_MS, stopping);
  }
}
