import { sql } from "kysely";
import { NOW } from "../../db/sql.ts";
import { wordingFor } from "../../language/speak.ts";
import type { Approval } from "../approvals/approvals.ts";
import type { Tx } from "../core.ts";
import { queueNotice } from "../delivery/outbound.ts";
import { forgetSentText, loadSentParts } from "../delivery/question-copies.ts";
import { quietSpan } from "../push/quiet-hours.ts";
import { outcomeOf, type Question, showOutcome } from "../threads/end-question.ts";
import { markThreadChanged } from "../threads/threads.ts";
import { openingOf, recordNoticeInChat } from "./notices.ts";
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
  const { ownerId, messageId } = question;
  const catalog = await tx.catalog.fresh(tx.db);
  const told = new Set<string>();
  for (const { channelId, to, post } of await loadSentParts(tx, question)) {
    const chat = JSON.stringify([channelId, to?.chat]);
    if (!to || !post || told.has(chat) || catalog.find(channelId)?.transport?.canEdit?.(to)) continue;
    told.add(chat);
    const { locale, quietEnd } = await readerOf(tx, question);
    const text = wordingFor(locale).approvals.ended(
      await openingOf(tx, messageId),
      await outcomeOf(tx, question, locale),
    );
    // Whoever has just cast the last vote is awake, and waits for this.
    const isAwake = question.state === "ANSWERED" && (await votedLast(tx, approval, ownerId));
    await queueNotice(tx, { ownerId, channelId, to, text, dueAt: isAwake ? null : quietEnd });
    await recordNoticeInChat(tx, { ownerId, channelId, chat: to.chat }, { questionId: question.id, reason: "ended" });
  }
}

/** `quietEnd` is null outside the person's quiet hours, and for an urgent question, which has broken them already. */
async function readerOf(
  { db }: Tx,
  { ownerId, messageId }: Question,
): Promise<{ locale: string; quietEnd: Date | null }> {
  const { locale, timeZone, from, until, now, urgent } = await db
    .selectFrom("person")
    .select(["locale", "timeZone", "quietFrom as from", "quietUntil as until", NOW.as("now")])
    .select(sql<boolean>`(select urgent from message where id = ${messageId})`.as("urgent"))
    .where("id", "=", ownerId)
    .executeTakeFirstOrThrow();
  const quiet = from && until && !urgent ? quietSpan(now, { from, until }, timeZone) : null;
  return { locale, quietEnd: quiet && quiet.start <= now ? quiet.end : null };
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
