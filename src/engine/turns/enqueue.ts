import { type RawBuilder, sql } from "kysely";
import { v7 as newId } from "uuid";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { lookup, statement } from "../../db/statements.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import type { Tx } from "../core.ts";
import { addMessage, type Message, type NewMessage } from "../threads/messages.ts";
import type { Thread } from "../threads/threads.ts";
import { announceWaiting, beginWaiting, UNATTENDED_AT } from "../threads/turn-queue.ts";
import { type Gathering, gatherMore } from "./readiness.ts";

export const RECENT_PUSHES_MAX = 5;

/** Where a message was written, and how it is answered there. */
export type TurnSource = Pick<
  Row<"turn">,
  "channelId" | "conversationId" | "answerMode" | "replyTool" | "recentPushIds"
>;

interface TurnSize {
  readonly messages: number;
  readonly length: number;
}

export const IS_UNFINISHED = sql<boolean>`turn.state in ('WAITING', 'RUNNING', 'SUSPENDED')`;

/**
 * Adds a person's message to the thread's last turn if it can join that turn, and otherwise to a new turn.
 * The answer to a question always begins a turn, so that a turn has one such question at most.
 * A thread that takes no turns only stores the message.
 * The caller holds the thread's lock, or its owner's.
 */
export async function addToTurn(
  tx: Tx,
  thread: Thread,
  source: TurnSource,
  content: Pick<NewMessage, "text" | "files" | "key" | "keyDigest" | "inReplyTo">,
  { isAnswer, gathering }: { isAnswer?: boolean; gathering?: Gathering } = {},
): Promise<Message> {
  const written = { ...content, role: "PERSON", status: "COMPLETED", via: source.channelId } as const;
  if (!thread.takesTurns) return addMessage(tx, thread, written);
  const open = isAnswer ? undefined : await joinableTurn(tx, thread.id, source, content.text);
  const turnId = open?.id ?? newId();
  const message = await addMessage(tx, thread, { ...written, turnId });
  if (!open) {
    const { id: threadId, ownerId, assistantId } = thread;
    const turn = { ...source, id: turnId, threadId, ownerId, assistantId, position: message.position };
    const [added] = await insertTurn(tx.db, turn);
    if (added?.isCurrent) await beginWaiting(tx, turn);
  }
  if (gathering && (gathering.withinMs || open?.gatherUntil)) await gatherMore(tx, turnId, gathering);
  if (!open) return message;
  if (source.recentPushIds.length > 0) {
    const recentPushIds = [...new Set([...open.recentPushIds, ...source.recentPushIds])].slice(-RECENT_PUSHES_MAX);
    // This message may be meant for whoever pushed, so the person is told anew if nobody reads it.
    const unattendedAt = open.unattendedAt ?? UNATTENDED_AT;
    await tx.db.updateTable("turn").set({ recentPushIds, unattendedAt }).where("id", "=", turnId).execute();
  }
  // The message may be the last part that the turn waited for.
  if (open.isCurrent) announceWaiting(tx, thread);
  return message;
}

/** Whether so many of the person's turns wait that a further message is refused. An answer to a question never is. */
export function hasTooManyWaitingOf(ownerId: RawBuilder<string>): RawBuilder<boolean> {
  return sql`exists (select from turn where owner_id = ${ownerId} and state = 'WAITING'
    offset ${sql.lit(LIMITS.waitingTurnsOfPerson - 1)})`;
}

const findIfTooMany = lookup<Pick<Thread, "ownerId">>(
  { ownerId: "text" },
  sql`select where ${hasTooManyWaitingOf(sql`"ownerId"`)}`,
);

export async function hasTooManyWaiting(tx: Tx, ownerId: string): Promise<boolean> {
  return (await findIfTooMany(tx.db, { ownerId })).length > 0;
}

const insertTurn = statement<
  TurnSource & Pick<Row<"turn">, "id" | "threadId" | "ownerId" | "assistantId" | "position">,
  Pick<Row<"turn">, "isCurrent">
>(
  {
    id: "uuid",
    threadId: "uuid",
    ownerId: "text",
    assistantId: "text",
    position: "bigint",
    channelId: "text",
    conversationId: "uuid",
    answerMode: "answer_mode",
    replyTool: "text",
    recentPushIds: "jsonb",
  },
  (item) => sql`
    with ${item}, added as (insert into turn (id, thread_id, owner_id, assistant_id, position, channel_id, conversation_id, answer_mode,
      reply_tool, recent_push_ids, since, unattended_at, is_current)
    select id, "threadId", "ownerId", "assistantId", position, "channelId", "conversationId", "answerMode",
      "replyTool", array(select jsonb_array_elements_text("recentPushIds")::uuid), ${NOW}, ${UNATTENDED_AT},
      not exists (select from turn where thread_id = "threadId" and is_current offset 0)
    from item returning id, is_current)
    select index, is_current from added join item using (id)`,
);

/** What the person wrote in a turn. `offset 0` keeps Postgres from reading the index of everybody's messages instead. */
export function personMessagesOf(turnId: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`(select * from message where turn_id = ${turnId} offset 0) message where role = 'PERSON'`;
}

/** How many messages the person has written in `turn`, and their length in UTF-16 units. */
export const TURN_SIZE = sql<TurnSize>`(
  select json_build_object('messages', count(*), 'length', coalesce(sum(text_length), 0))
  from ${personMessagesOf(sql`turn.id`)})`;

const lastTurn = lookup<{ threadId: string }, Row<"turn"> & { size: TurnSize }>(
  { threadId: "uuid" },
  sql`select *, ${TURN_SIZE} as size from turn where thread_id = "threadId" order by position desc limit 1`,
);

/** The last turn, if it has never been offered, is from the same place, and would not grow too large for one result. */
async function joinableTurn(
  tx: Tx,
  threadId: string,
  source: TurnSource,
  text: string,
): Promise<Row<"turn"> | undefined> {
  const [last] = await lastTurn(tx.db, { threadId });
  if (last?.state !== "WAITING" || last.attempt > 0 || !isSamePlace(last, source)) return undefined;
  const hasRoom = last.size.messages < LIMITS.messagesOfTurn && last.size.length + text.length <= LIMITS.textCharacters;
  return hasRoom ? last : undefined;
}

export function isSamePlace(a: TurnSource, b: TurnSource): boolean {
  return a.conversationId === b.conversationId && a.answerMode === b.answerMode && a.replyTool === b.replyTool;
}
