import { sql } from "kysely";
import type { Transport } from "../../../channels/kit/channel.ts";
import type { ApprovalEnding } from "../../../db/json-columns.ts";
import { NOW } from "../../../db/sql.ts";
import { wordingFor } from "../../../language/speak.ts";
import { HOUR_MS } from "../../../util/time.ts";
import { endingOf } from "../../approvals/sentences.ts";
import type { Reader } from "../../core.ts";
import { decideEnding } from "../../push/decide.ts";
import { loadAskedChat } from "../reminder.ts";
import { firstWordsOf } from "../render/reminder.ts";
import { planNotice } from "./notices.ts";
import type { Plan, Standalone } from "./plan.ts";

const DONE = { kind: "done" } as const;

/** A change of the person's quiet hours wakes no ending, so one that is held is decided again this often. */
const LOOK_AGAIN_MS_MAX = HOUR_MS;

/** An ending may wait for days, so it is decided and worded before each attempt, and stores no text and no name. */
export async function planApprovalEnding(
  reader: Reader,
  { message, ending, transport }: { message: Standalone; ending: ApprovalEnding; transport: Transport },
): Promise<Plan> {
  const asked = await loadAskedChat(reader, ending.deliveryId);
  if (!asked) return DONE;
  const { facts, isUrgent } = asked.delivery;
  const decision = decideEnding(facts, { endedAt: message.createdAt, skipsHolds: isUrgent || ending.isAwaited });
  if (decision.verdict === "SKIP") return DONE;
  if (decision.verdict === "HOLD")
    return { kind: "wait", delayMs: Math.min(decision.lookAgainAt.getTime() - facts.now.getTime(), LOOK_AGAIN_MS_MAX) };

  const toldOfEnd = sql<boolean>`reason = 'ended'
    and question_id = (select id from question where message_id = ${facts.messageId})
    and conversation_id in (select id from conversation
      where (owner_id, channel_id, chat) = (${facts.ownerId}, ${message.channelId}, ${message.chat}))`;
  const question = await reader.db
    .selectFrom("question")
    .innerJoin("message", "message.id", "question.messageId")
    .select(["approvalId", "text"])
    .where("messageId", "=", facts.messageId)
    // A late answer has been told meanwhile.
    .where(sql<boolean>`not exists (select from question_notice where ${toldOfEnd} and told_at > ${message.createdAt})`)
    .executeTakeFirst();
  const { locale } = facts.preferences;
  const outcome = question?.approvalId && (await endingOf(reader.db, question.approvalId, locale));
  if (!outcome) return DONE;

  const text = wordingFor(locale).approvals.ended(firstWordsOf(question.text), outcome);
  const plan = planNotice(message, { type: "notice", text }, transport);
  if (plan.kind !== "call") return plan;
  return {
    ...plan,
    async onAccepted(tx, accepted) {
      await plan.onAccepted(tx, accepted);
      // It now stands under whatever was asked while it waited, which bears on what a bare choice means.
      await sql`update question_notice set position = default, told_at = ${NOW} where ${toldOfEnd}`.execute(tx.db);
    },
  };
}
