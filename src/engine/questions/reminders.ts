import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { NOW } from "../../db/sql.ts";
import type { Sweeper } from "../../db/sweeper.ts";
import { Job } from "../../util/job.ts";
import { after, earliest, SECOND_MS } from "../../util/time.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import type { Core, Tx } from "../core.ts";
import { deliverFallback } from "../delivery/enqueue.ts";
import { queueStandalone } from "../delivery/outbound.ts";
import { loadReminder } from "../delivery/reminder.ts";
import { IS_WAITING } from "../delivery/waiting.ts";
import { workThrough } from "../threads/due-work.ts";
import { currentQuestion } from "./questions.ts";

// A reminder is queued only when it can go at once, and each chat's interval runs from the last one that it got. So a
// hold uses up no reminder, and none can pile up behind it.

const DUE = sql`select id, thread_id, owner_id from question where state = 'OPEN' and remind_at <= ${NOW}`;

/** A channel's latest delivery of the question that has arrived, may have, or still waits. */
interface Copy {
  readonly deliveryId: string;
  readonly reminders: number;
  /** The question or a reminder is still on its way. */
  readonly isUnderWay: boolean;
  /** When the chat was last sent the question or a reminder. */
  readonly shownAt: Date;
  readonly now: Date;
}

export function keepReminding(core: Core, sweeper: Sweeper): Job {
  const job = new Job("remind of questions", core.log, (stopping) => remindDue(core, stopping));
  sweeper.sweep(() => sql`exists (${DUE})`, job.wake);
  return job;
}

export function remindDue(core: Core, stopping?: AbortSignal): Promise<void> {
  return workThrough(core, sql`${DUE} order by remind_at`, stopping, remind);
}

async function remind(tx: Tx, id: string): Promise<void> {
  const question = await currentQuestion(tx, { id });
  if (question?.state !== "OPEN" || question.remindEverySeconds === null) return;
  let remindAt: Date | null = null;
  for (const copy of await loadCopies(tx, question.messageId)) {
    const next = await remindChat(tx, copy, question.remindEverySeconds * SECOND_MS);
    remindAt = earliest(remindAt, next);
  }
  await tx.db.updateTable("question").set({ remindAt }).where("id", "=", id).execute();
}

/** Queues the chat's reminder if it is due. Returns when to look at the chat again, or null if it gets no more. */
async function remindChat(tx: Tx, copy: Copy, everyMs: number): Promise<Date | null> {
  const { deliveryId, reminders, now } = copy;
  const [dueAt, later] = [after(copy.shownAt, everyMs), after(now, everyMs)];
  if (reminders >= LIMITS.remindersOfChat) return null;
  if (copy.isUnderWay) return later;
  if (dueAt > now) return dueAt;

  const reminder = await loadReminder(tx, deliveryId);
  // The person may turn the channel on again.
  if (!reminder || reminder.decision.verdict === "SKIP") return later;
  const { decision, delivery, to } = reminder;
  // The first copy may have passed quiet hours as an answer, which the fallback's is not.
  const reply = { ...delivery.facts.reply, skipsHolds: delivery.isUrgent };
  // It does not wait for a held reminder: a chat that cannot be written to is what the fallback is for.
  if (reminders === 0) await deliverFallback(tx, { ...delivery.facts, reply });
  if (decision.verdict === "HOLD") return earliest(decision.lookAgainAt, later);

  const { ownerId, channel } = delivery.facts;
  const message = { key: `reminder_${randomUUID()}`, purpose: "NOTICE", remindsOf: deliveryId } as const;
  await queueStandalone(tx, { ownerId, channelId: channel.id, to }, message);
  return later;
}

async function loadCopies(tx: Tx, messageId: string): Promise<Copy[]> {
  const { rows } = await sql<Copy>`
    select distinct on (delivery.channel_id) delivery.id as delivery_id, reminders, ${NOW} as now,
      ${IS_WAITING} or is_queued as is_under_way,
      coalesce(greatest(reminded_at, (select max(attempted_at) from outbound where delivery_id = delivery.id)), ${NOW}) as shown_at
    from delivery, lateral (
      select count(*)::int as reminders, count(due_at) > 0 as is_queued, max(attempted_at) as reminded_at
      from outbound where reminds_of in (
        select id from delivery same where same.message_id = delivery.message_id and same.lane_id = delivery.lane_id)) reminded
    where message_id = ${messageId} and kind = 'REPLY' and delivery.state not in ('SKIPPED', 'FAILED')
    order by delivery.channel_id, seq desc`.execute(tx.db);
  return rows;
}
