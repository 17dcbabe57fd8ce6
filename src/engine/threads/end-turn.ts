import { sql } from "kysely";
import { v7 as newId } from "uuid";
import { NOW } from "../../db/sql.ts";
import { approvalsAwaitedBy, withdrawOpenApprovals } from "../approvals/approvals.ts";
import type { Tx } from "../core.ts";
import { withdrawOpenQuestions } from "./end-question.ts";
import type { Message } from "./messages.ts";
import { announceFailure } from "./turn-notices.ts";
import { advanceQueue, announceFreeSlot, beginWaiting, type Turn, turnsBehind, UNATTENDED_AT } from "./turn-queue.ts";

/** WAITING offers the turn again, and SUSPENDED does so once a question has ended. */
export type TurnEnd = Exclude<Turn["state"], "RUNNING">;

/**
 * Ends the attempt that this reply belongs to, if there is one. `readThrough` is the position of the last message that
 * the assistant has read, if it has said so.
 */
export async function endTurn(
  tx: Tx,
  reply: Pick<Message, "id" | "turnId">,
  state: TurnEnd,
  { failure = null, readThrough }: { failure?: Turn["failure"]; readThrough?: number | null },
): Promise<void> {
  if (!reply.turnId) return;
  const isFinished = state === "DONE" || state === "FAILED";
  const turn = await tx.db
    .updateTable("turn")
    .set({ state, failure, since: NOW, subscriberId: null, unattendedAt: state === "WAITING" ? UNATTENDED_AT : null })
    .set(isFinished ? { isCurrent: false } : { replyId: null })
    .where("id", "=", reply.turnId)
    .where("replyId", "=", reply.id)
    .returningAll()
    .returning([
      sql<boolean>`exists (select from question where turn_id = turn.id and state = 'OPEN')`.as("hasOpenQuestions"),
      sql<boolean>`exists (${approvalsAwaitedBy(sql`turn.id`)})`.as("hasOpenApprovals"),
      sql<boolean>`exists (${turnsBehind(sql`turn.thread_id`)})`.as("hasNext"),
    ])
    .executeTakeFirst();
  if (!turn) return;
  announceFreeSlot(tx, turn);
  if (state === "WAITING") await beginWaiting(tx, turn);
  if (!isFinished) return;

  // Nobody is left to hear an answer, unless it starts a turn of its own.
  if (turn.hasOpenQuestions)
    await withdrawOpenQuestions(tx, { turnId: turn.id }, state === "DONE" ? sql`not start_turn` : undefined);
  if (turn.hasOpenApprovals) await withdrawOpenApprovals(tx, { turnId: turn.id });
  const unreadFrom = readThrough == null ? turn.unreadFrom : readThrough + 1;
  const hasUnread = state === "DONE" && unreadFrom !== null && (await returnUnread(tx, turn.id, unreadFrom));
  if (turn.hasNext || hasUnread) await advanceQueue(tx, turn.threadId);
  if (state === "FAILED") await announceFailure(tx, turn);
}

/** Gives a turn of their own to messages that `takeMessages` took too late to be read. Returns whether there were any. */
async function returnUnread(tx: Tx, turnId: string, unreadFrom: number): Promise<boolean> {
  const id = newId();
  const { rows } = await sql`
    with unread as (
      update message set turn_id = ${id}, taken = false
      where turn_id = ${turnId} and taken and position >= ${unreadFrom}::bigint returning position)
    insert into turn (id, position, since, recent_push_ids,
      thread_id, owner_id, assistant_id, channel_id, conversation_id, answer_mode, reply_tool)
    select ${id}, (select min(position) from unread), ${NOW}, '{}',
      thread_id, owner_id, assistant_id, channel_id, conversation_id, answer_mode, reply_tool
    from turn where id = ${turnId} and exists (select from unread) returning id`.execute(tx.db);
  return rows.length > 0;
}
