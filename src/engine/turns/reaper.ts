import { sql } from "kysely";
import { MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import { approvalsAwaitedBy } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { workThrough } from "../threads/due-work.ts";
import type { Message } from "../threads/messages.ts";
import { abandonReply } from "../threads/replies.ts";
import { awaitedBy, suspendTurn } from "../threads/suspension.ts";
import { forgiveAttempt } from "./release.ts";

export const HEARTBEAT_MS = SECOND_MS;
const LOST_AFTER_MS = 10 * SECOND_MS;
/** For a holder that was last seen to leave. If it has only lost its connection, the client tries again within 3 s. */
const COME_BACK_WITHIN_MS = 4 * SECOND_MS;
const SILENT_AFTER_MS = 15 * MINUTE_MS;
const LOSSES_MAX = 3;

const ago = (delayMs: number) => sql`(now() - ${sql.lit(`${delayMs} milliseconds`)}::interval)`;

interface SilentReply extends Pick<Message, "id" | "turnId"> {
  /**
   * AWAY: its holder did not come back after a suspension. LOST: its holder vanished, or its lease ran out.
   * IDLE: it writes nothing.
   */
  readonly cause: "AWAY" | "LOST" | "IDLE";
}

/** A subscriber may still have been there for one more interval after its last heartbeat. */
const CAUSE = sql`case
  when lease_seconds is not null then case
    when greatest(alive_at, written_at) < now() - lease_seconds * interval '1 second' then 'LOST' end
  when alive_at is null and written_at <= since then case
    when since < ${ago(LOST_AFTER_MS)} then 'AWAY'
    when since < ${ago(COME_BACK_WITHIN_MS)} and subscriber_id is null and not tool_called then 'AWAY' end
  when coalesce(alive_at, since) < ${ago(LOST_AFTER_MS + HEARTBEAT_MS)} and written_at < ${ago(LOST_AFTER_MS)} then 'LOST'
  when written_at < ${ago(SILENT_AFTER_MS)} then 'IDLE' end`;

/** It reads no suspended turn, so any number of them cost nothing. */
const SILENT_REPLIES = sql`(
  select reply_id as id, thread_id, owner_id, id as turn_id, cause
  from turn, lateral (select ${CAUSE} as cause from message where id = reply_id offset 0) reply
  where state = 'RUNNING' and cause is not null
  union all
  select id, thread_id, owner_id, null, 'IDLE' from message
  where status = 'RUNNING' and turn_id is null and written_at < ${ago(SILENT_AFTER_MS)}) silent`;

export const HAS_SILENT_REPLIES = sql<boolean>`exists (select from ${SILENT_REPLIES})`;

/** Fails the replies that nobody is writing any more. A lost turn waits to be offered again, if that is safe. */
export function reapSilentReplies(core: Core, stopping?: AbortSignal): Promise<void> {
  return workThrough(core, sql`select * from ${SILENT_REPLIES}`, stopping, async (tx, id) => {
    // A write takes only this lock.
    await tx.db.selectFrom("message").select("id").where("id", "=", id).forNoKeyUpdate().execute();
    const { rows } = await sql<SilentReply>`select * from ${SILENT_REPLIES} where id = ${id}`.execute(tx.db);
    for (const reply of rows) await reap(tx, reply);
  });
}

async function reap(tx: Tx, reply: SilentReply): Promise<unknown> {
  const { turnId, cause } = reply;
  if (turnId && cause === "AWAY") await forgiveAttempt(tx, turnId);
  const turn = await tx.db
    .selectFrom("turn")
    .select([
      sql<boolean>`attempt - releases < ${LOSSES_MAX} and not tool_called`.as("mayRepeat"),
      sql<boolean>`exists (${awaitedBy(sql`turn.id`)}) or exists (${approvalsAwaitedBy(sql`turn.id`)})`.as(
        "stillWaits",
      ),
    ])
    .where("id", "=", turnId)
    .executeTakeFirst();
  if (cause !== "IDLE") return abandonReply(tx, reply, turn?.mayRepeat ? "WAITING" : "FAILED", "ASSISTANT_LOST");
  // One of its questions or approvals has ended, and its holder waits for the rest.
  if (turnId && turn?.stillWaits) return suspendTurn(tx, turnId);
  return abandonReply(tx, reply, "FAILED", "TIMED_OUT");
}
