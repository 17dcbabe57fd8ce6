import { type RawBuilder, sql } from "kysely";
import { fromNow, NOW } from "../../db/sql.ts";
import { MINUTE_MS } from "../../util/time.ts";
import type { Tx } from "../core.ts";
import { firstWordsOf } from "../delivery/render/reminder.ts";
import { isAnsweredIn, isInBranch, type Place, remindersIn } from "./chat-history.ts";
import type { QuestionNotice } from "./facts.ts";

// What a chat was told about its questions. It keeps a notice from being repeated, and bears on what a bare choice means.

const NOTICES_MAX = 100;
const RECENT_MS = 10 * MINUTE_MS;

/** The latest comes first. */
export async function loadNotices(tx: Tx, place: Place): Promise<QuestionNotice[]> {
  const { rows } = await sql<QuestionNotice>`
    select question_id, reason, position::float8, told_at, told_at between ${fromNow(-RECENT_MS)} and ${NOW} as is_recent,
      conversation_id = ${place.conversation.id} as is_in_conversation, ${isAnsweredIn(place)} as is_answered_here
    from (select * from question_notice where owner_id = ${place.ownerId} order by position desc limit ${NOTICES_MAX}) notice
      join question on question.id = question_id
      join conversation told on told.id = conversation_id and told.channel_id = ${place.channelId} and told.chat = ${place.chat}
    union all (
      select question.id, 'reminder', outbound.position, attempted_at, false, ${isInBranch(place)} is true, ${isAnsweredIn(place)}
      from ${remindersIn(place)} join question on question.message_id = delivery.message_id
      where outbound.owner_id = ${place.ownerId} order by outbound.position desc limit ${NOTICES_MAX})
    order by position desc`.execute(tx.db);
  return rows;
}

type Told = Pick<QuestionNotice, "questionId" | "reason">;

export function recordNotice(tx: Tx, { conversation }: Place, told: Told): Promise<void> {
  return recordIn(tx, sql`id = ${conversation.id}`, told);
}

/** For a notice that answers no message, and so stands in the chat itself. */
export function recordNoticeInChat(
  tx: Tx,
  { ownerId, channelId, chat }: Omit<Place, "conversation">,
  told: Told,
): Promise<void> {
  return recordIn(tx, sql`(owner_id, channel_id, chat, branch) = (${ownerId}, ${channelId}, ${chat}, '')`, told);
}

async function recordIn(tx: Tx, conversations: RawBuilder<unknown>, { questionId, reason }: Told): Promise<void> {
  await sql`
    insert into question_notice (question_id, conversation_id, reason, owner_id, told_at)
    select ${questionId}, id, ${reason}, owner_id, ${NOW} from conversation where ${conversations}
    on conflict (question_id, conversation_id, reason) do update set position = excluded.position, told_at = excluded.told_at`.execute(
    tx.db,
  );
}

/** How a notice names a question. */
export async function openingOf(tx: Tx, messageId: string): Promise<string> {
  const { text } = await tx.db
    .selectFrom("message")
    .select("text")
    .where("id", "=", messageId)
    .executeTakeFirstOrThrow();
  return firstWordsOf(text);
}
