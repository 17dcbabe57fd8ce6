import { randomUUID } from "node:crypto";
import type { Approval } from "../approvals/approvals.ts";
import type { Tx } from "../core.ts";
import { queueStandalone } from "../delivery/outbound.ts";
import { forgetSentText, loadSentParts } from "../delivery/question-copies.ts";
import { type Question, showOutcome } from "../threads/end-question.ts";
import { markThreadChanged } from "../threads/threads.ts";
import { recordNoticeInChat } from "./notices.ts";
import { currentQuestion } from "./questions.ts";
import { readyForAnswer } from "./votes.ts";

/** Ends an approver's question if it is still open, and shows every copy how the approval ended. The caller holds the person's lock. */
export async function showEnding(tx: Tx, approval: Approval, questionId: string): Promise<void> {
  const found = await currentQuestion(tx, { id: questionId });
  if (!found) return;
  const { question } = await readyForAnswer(tx, found);
  await showOutcome(tx, question);
  await tellUneditableChats(tx, approval, question);
  // What was sent names the other approvers, and would outlast their erasure.
  await forgetSentText(tx, question);
  await markThreadChanged(tx, { id: question.threadId, ownerId: question.ownerId });
  tx.hint("messages", question.threadId);
}

/** A copy that cannot be edited would go on asking, so a short message follows it. */
async function tellUneditableChats(tx: Tx, approval: Approval, question: Question): Promise<void> {
  const { ownerId } = question;
  const catalog = await tx.catalog.fresh(tx.db);
  const told = new Set<string>();
  for (const { deliveryId, channelId, to, post } of await loadSentParts(tx, question)) {
    const chat = JSON.stringify([channelId, to?.chat]);
    if (!to || !post || told.has(chat) || catalog.find(channelId)?.transport?.canEdit?.(to)) continue;
    told.add(chat);
    // This comes first, since the sender takes a later record for the answer to a late vote.
    await recordNoticeInChat(tx, { ownerId, channelId, chat: to.chat }, { questionId: question.id, reason: "ended" });
    const operation = {
      type: "approvalEnding",
      deliveryId,
      isAwaited: await votedLast(tx, approval, ownerId),
    } as const;
    const message = { key: `ending_${randomUUID()}_0`, purpose: "NOTICE", operation } as const;
    await queueStandalone(tx, { ownerId, channelId, to }, message);
  }
}

async function votedLast({ db }: Tx, { id, state }: Approval, personId: string): Promise<boolean> {
  if (state !== "APPROVED" && state !== "REJECTED") return false;
  const last = await db
    .selectFrom("approver")
    .select("personId")
    .where("approvalId", "=", id)
    .orderBy("votedAt", (order) => order.desc().nullsLast())
    .executeTakeFirst();
  return last?.personId === personId;
}
