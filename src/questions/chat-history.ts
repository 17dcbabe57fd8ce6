import { type RawBuilder, sql } from "kysely";
import type { Tx } from "../core/core.ts";
import type { Row } from "../db/database.ts";
import { fromNow } from "../db/sql.ts";
import { lookup } from "../db/statements.ts";
import { standaloneOf } from "../delivery/due.ts";
import { MAY_HAVE_ARRIVED } from "../delivery/question-copies.ts";
import { after, DAY_MS, MINUTE_MS } from "../runtime/time.ts";

// What one chat was sent, as far as it bears on which question a message means.

/** A person may still be typing an answer this long after a question ended elsewhere. */
const STILL_TYPING_MS = MINUTE_MS;

type Conversation = Row<"conversation">;

export interface Chat {
  readonly ownerId: string;
  readonly channelId: string;
  readonly chat: string;
}

/** Joins `delivery` to those of its `outbound` rows that are in the chat, or may be. */
function partsIn({ channelId, chat }: Pick<Chat, "channelId" | "chat">): RawBuilder<unknown> {
  return sql`delivery join outbound on delivery_id = delivery.id
    and outbound.channel_id = ${channelId} and outbound.chat = ${chat} and ${MAY_HAVE_ARRIVED}`;
}

const findRecentQuestion = lookup<Pick<Chat, "ownerId">>(
  { ownerId: "text" },
  sql`select from question where owner_id = "ownerId" and (ended_at is null or ended_at > ${fromNow(-DAY_MS)}) limit 1`,
);

/** False for most messages, which then need none of the other reads. */
export async function hasRecentQuestion(tx: Tx, ownerId: string): Promise<boolean> {
  return (await findRecentQuestion(tx.db, { ownerId })).length > 0;
}

/** True of a `delivery` that went into a thread of the provider's. A push never joins such a thread. */
function isInBranch({ id, currentThreadId }: Conversation): RawBuilder<boolean> {
  return sql`(delivery.conversation_id = ${id} or delivery.conversation_id is null and delivery.thread_id = ${currentThreadId})`;
}

/** The drafts that stand in the chat as messages. */
function draftsIn({ channelId, chat }: Chat): RawBuilder<unknown> {
  return sql`select (draft ->> 'replyId')::uuid, sent_at from ${standaloneOf(sql`chat_key(${channelId}, ${chat})`)}
    where draft is not null and provider_id is not null`;
}

/**
 * The id of the last reply that the chat was shown, be it only as a draft. Undefined if a template came after that reply,
 * because a template asks for an answer of its own.
 */
export async function lastReplyIn(tx: Tx, chat: Chat): Promise<string | undefined> {
  const { rows } = await sql<{ messageId: string | null }>`
    select message_id from (
      select latest.* from lane, lateral (
        select message_id, attempted_at from ${partsIn(chat)} where lane_id = lane.id order by seq desc, part desc limit 1) latest
      where lane.owner_id = ${chat.ownerId} and lane.channel_id = ${chat.channelId}
      union all
      ${draftsIn(chat)}
      union all
      select null, attempted_at from outbound
      where owner_id = ${chat.ownerId} and channel_id = ${chat.channelId} and purpose = 'TEMPLATE' and ${MAY_HAVE_ARRIVED}) shown
    order by attempted_at desc limit 1`.execute(tx.db);
  return rows[0]?.messageId ?? undefined;
}

/** The id of the last reply in a thread of the provider's, be it only a draft. */
export async function lastReplyInBranch(tx: Tx, chat: Chat, conversation: Conversation): Promise<string | undefined> {
  if (conversation.branch === "") return undefined;
  const { rows } = await sql<{ messageId: string }>`
    select message_id, attempted_at from ${partsIn(chat)}
    where delivery.owner_id = ${chat.ownerId} and ${isInBranch(conversation)}
    union all
    ${draftsIn(chat)} and draft ->> 'conversationId' = ${conversation.id}
    order by attempted_at desc limit 1`.execute(tx.db);
  return rows[0]?.messageId;
}

/** Whether the reply may have gone into another of the provider's threads, where the person need not have seen it. */
export async function isInOtherBranch(
  tx: Tx,
  { id, channelId, chat }: Conversation,
  messageId: string,
): Promise<boolean> {
  const { rows } = await sql`
    select from delivery join thread on thread.id = delivery.thread_id
      join conversation other on other.id = coalesce(delivery.conversation_id, thread.conversation_id)
    where message_id = ${messageId} and delivery.channel_id = ${channelId}
      and other.channel_id = ${channelId} and other.chat = ${chat} and other.branch <> '' and other.id <> ${id}
    limit 1`.execute(tx.db);
  return rows.length > 0;
}

interface Candidate {
  readonly questionId: string;
  readonly writtenAt: Date;
  /** Looks only at one thread of the provider's, and at the reply that opens it. */
  readonly within?: { readonly conversation: Conversation; readonly rootId: string | undefined };
}

/**
 * Whether another question in the chat is open, or ended shortly before `writtenAt` without this chat's answer. A deleted
 * thread's questions are gone, so any of its replies is taken for one.
 */
export async function hasRival(tx: Tx, chat: Chat, { questionId, writtenAt, within }: Candidate): Promise<boolean> {
  const recently = after(writtenAt, -STILL_TYPING_MS);
  const isNear = within
    ? sql`(${isInBranch(within.conversation)} or delivery.message_id = ${within.rootId ?? null})`
    : sql`true`;
  const { rows } = await sql`
    select from question
    where owner_id = ${chat.ownerId} and id <> ${questionId} and (ended_at is null or ended_at > ${recently})
      and not exists (select from conversation
        where id = answer_conversation_id and channel_id = ${chat.channelId} and chat = ${chat.chat})
      and exists (select from ${partsIn(chat)} where delivery.message_id = question.message_id and ${isNear})
    union all
    select from deleted_thread join lane on lane.thread_id = deleted_thread.id
    where deleted_thread.owner_id = ${chat.ownerId} and deleted_at > ${recently}
      and exists (select from ${partsIn(chat)} where lane_id = lane.id and ${isNear})
    limit 1`.execute(tx.db);
  return rows.length > 0;
}

/** Whether a message of an open question is on its way to the chat, so that a quote of it cannot be recognised yet. */
export async function isQuestionInFlight(tx: Tx, chat: Chat): Promise<boolean> {
  const { rows } = await sql`
    select from question where owner_id = ${chat.ownerId} and ended_at is null
      and exists (select from ${partsIn(chat)} where delivery.message_id = question.message_id and attempt_token is not null)
    limit 1`.execute(tx.db);
  return rows.length > 0;
}

/** The id of the owner's reply that has a message with this id in the chat. */
export async function replyWithProviderId(tx: Tx, chat: Chat, providerId: string): Promise<string | undefined> {
  const { rows } = await sql<{ messageId: string }>`
    select message_id from ${partsIn(chat)}
    where provider_id = ${providerId} and delivery.owner_id = ${chat.ownerId} limit 1`.execute(tx.db);
  return rows[0]?.messageId;
}
