import { NOW } from "../../db/sql.ts";
import type { Access } from "../access/access.ts";
import { withdrawOpenApprovals } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { withdrawOpenQuestions } from "../threads/end-question.ts";
import { abandonReply } from "../threads/replies.ts";
import { markThreadChanged, type Thread, withThread } from "../threads/threads.ts";
import { advanceQueue } from "../threads/turn-queue.ts";
import { IS_UNFINISHED } from "./enqueue.ts";
import { isHeld } from "./open-turn.ts";

// The caller of `stopThread` and `stopTurns` holds the thread's lock, or its owner's.

export function stopTurn(core: Core, access: Access, threadId: string): Promise<Thread> {
  return withThread(core, access, threadId, async (tx, thread) => {
    await stopThread(tx, thread.id);
    return thread;
  });
}

/** Stops the thread's turns and every other reply that is still being written. Returns whether there was any. */
export async function stopThread(tx: Tx, threadId: string): Promise<boolean> {
  const turns = await tx.db
    .selectFrom("turn")
    .select("id")
    .where("threadId", "=", threadId)
    .where(IS_UNFINISHED)
    .execute();
  await stopTurns(tx, turns);
  const replies = await tx.db
    .selectFrom("message")
    .select(["id", "turnId"])
    .where((where) => where.and({ threadId, status: "RUNNING" }))
    .execute();
  for (const reply of replies) await abandonReply(tx, reply, "DONE", "STOPPED");
  return turns.length + replies.length > 0;
}

/** A held turn's reply fails. Any other turn is dropped, and its messages stay in the thread. */
export async function stopTurns(tx: Tx, turns: readonly { readonly id: string }[]): Promise<void> {
  if (turns.length === 0) return;
  const ids = turns.map(({ id }) => id);
  const unfinished = await tx.db.selectFrom("turn").selectAll().where("id", "in", ids).where(IS_UNFINISHED).execute();
  // All end at once, so that none of them becomes current or resumes on the way.
  await tx.db
    .updateTable("turn")
    .set({ state: "DONE", failure: "STOPPED", since: NOW, isCurrent: false, unattendedAt: null, unreadFrom: null })
    .where("id", "in", ids)
    .where(IS_UNFINISHED)
    .execute();
  for (const turn of unfinished.filter(({ attempt }) => attempt > 0)) {
    await withdrawOpenQuestions(tx, { turnId: turn.id });
    await withdrawOpenApprovals(tx, { turnId: turn.id });
    if (isHeld(turn)) await abandonReply(tx, { id: turn.replyId, turnId: turn.id }, "DONE", "STOPPED");
  }
  for (const { threadId } of unfinished) tx.hint("messages", threadId);
  for (const { threadId, ownerId } of unfinished.filter(({ isCurrent }) => isCurrent)) {
    await advanceQueue(tx, threadId);
    await markThreadChanged(tx, { id: threadId, ownerId });
  }
}
