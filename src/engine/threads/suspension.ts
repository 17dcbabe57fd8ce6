import { type RawBuilder, sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import type { Tx } from "../core.ts";
import { restartDraft } from "../delivery/outbound.ts";
import { markThreadChanged } from "./threads.ts";
import { announceFreeSlot, beginWaiting, type Turn, UNATTENDED_AT } from "./turn-queue.ts";

// A turn is suspended from the moment it asks a question or requests an approval until one of those ends. Nothing watches it
// meanwhile, so nobody knows whether its holder is still there. The caller holds the thread's lock, or its owner's.

/** A query for the open questions that a turn waits for. The answer to one with `start_turn` is for a later turn. */
export function awaitedBy(turnId: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`select id from question where question.turn_id = ${turnId} and question.state = 'OPEN' and not start_turn`;
}

/** The turn keeps its reply and its subscriber, and gives up its slot. The sender then removes its draft. */
export async function suspendTurn(tx: Tx, id: string): Promise<void> {
  const turn = await tx.db
    .updateTable("turn")
    .set({ state: "SUSPENDED", since: NOW })
    .where((where) => where.and({ id, state: "RUNNING" }))
    .returning(["threadId", "ownerId", "assistantId"])
    .executeTakeFirst();
  if (!turn) return;
  announceFreeSlot(tx, turn);
  await markThreadChanged(tx, { id: turn.threadId, ownerId: turn.ownerId });
}

/**
 * Lets the turn that waited for this question or approval run again. A turn that was given back is offered anew. Any other goes to
 * its holder, with no heartbeat on record, and the reaper offers it anew if the holder gives no sign of life.
 */
export async function resumeTurn(tx: Tx, { id, turnId }: Pick<Row<"question">, "id" | "turnId">): Promise<void> {
  if (!turnId) return;
  // The wait must not count as the reply's silence. `since` is set after this, so a later write is the holder's own.
  await tx.db
    .updateTable("message")
    .set({ writtenAt: NOW })
    .where((where) => where.and({ turnId, status: "RUNNING" }))
    .execute();
  const row = tx.db.updateTable("turn").where("id", "=", turnId);
  const turn = await row
    .set({
      state: sql<Turn["state"]>`case when reply_id is null then 'WAITING' else 'RUNNING' end::turn_state`,
      unattendedAt: sql<Date | null>`case when reply_id is null then ${UNATTENDED_AT} end`,
      since: NOW,
      aliveAt: null,
    })
    .where("state", "=", "SUSPENDED")
    .returningAll()
    .executeTakeFirst();
  // The turn runs already if another of its questions ended first.
  if (!turn) return void (await row.set({ since: NOW }).where("state", "=", "RUNNING").execute());
  const { replyId, threadId, conversationId, answerMode } = turn;
  if (!replyId) await beginWaiting(tx, turn);
  else if (conversationId && answerMode === "POST") await restartDraft(tx, { replyId, threadId, conversationId }, id);
}
