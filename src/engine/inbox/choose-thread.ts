import assert from "node:assert";
import { sql } from "kysely";
import { v7 as newId } from "uuid";
import type { MessageEvent } from "../../channels/kit/events.ts";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { lookup, statement } from "../../db/statements.ts";
import type { Tx } from "../core.ts";
import { DELIVERY_SHOWN } from "../delivery/outbound.ts";
import { assistantsOf } from "../threads/assistants.ts";
import type { Question } from "../threads/end-question.ts";
import { insertThread, markThreadChanged, type Thread } from "../threads/threads.ts";
import { IS_UNFINISHED } from "../turns/enqueue.ts";
import type { InboundMessage } from "./inbound-message.ts";
import type { Link } from "./links.ts";

// Which thread a message continues. The caller holds the sender's person lock, which covers all of their threads.

export type Conversation = Row<"conversation">;

const upsertConversation = statement<Omit<Conversation, "currentThreadId" | "hadThread" | "assistantId">, Conversation>(
  {
    id: "uuid",
    ownerId: "text",
    channelId: "text",
    chat: "text",
    branch: "text",
    address: "text",
    route: "jsonb",
    personal: "bool",
  },
  (item) => sql`
    with ${item}, stored as (
      insert into conversation (id, owner_id, channel_id, chat, branch, address, route, personal)
      select id, "ownerId", "channelId", chat, branch, address, route, personal from item
      on conflict (owner_id, channel_id, chat, branch) do update
        set address = excluded.address, route = excluded.route, personal = excluded.personal
      returning *)
    select index, stored.* from stored join item on owner_id = "ownerId"`,
);

/** Finds or creates the conversation, and stores the latest message's route, by which answers go back. */
export async function recordConversation(
  tx: Tx,
  { ownerId, channelId }: Link,
  event: MessageEvent,
): Promise<Conversation> {
  const { sender: address, chat, route, personal } = event;
  const place = { ownerId, channelId, chat, branch: event.branch ?? "" };
  const [conversation] = await upsertConversation(tx.db, { id: newId(), ...place, address, route, personal });
  assert(conversation);
  return conversation;
}

interface ThreadChoice {
  /** How long the current thread may have been idle. Null for any time. */
  readonly idleSeconds: number | null;
  /** For a new thread. */
  readonly title: string;
}

export interface ChosenThread {
  readonly thread: Thread;
  readonly inReplyTo: string | null;
  readonly quotedDeletedThread?: boolean;
  /** It takes the place of a deleted thread, and is with another assistant than that one was. */
  readonly hasOtherAssistant?: boolean;
}

/** The quoted reply's thread, else the conversation's current thread, else a new thread. */
export async function chooseThread(
  tx: Tx,
  conversation: Conversation,
  { event, receivedAt }: InboundMessage,
  { idleSeconds, title }: ThreadChoice,
): Promise<ChosenThread> {
  const quoted = await findQuotedReply(tx, conversation, event);
  const quote = event.personal ? quoted : undefined;
  const [continued] = quote
    ? [quote.thread]
    : await continuedThread(tx.db, { ...conversation, receivedAt, idleSeconds });
  const thread =
    continued ??
    (await startThread(tx, conversation, { title, assistantId: await assistantToContinue(tx, conversation) }));
  const expected = quote ?? (conversation.hadThread ? conversation : thread);
  return {
    thread,
    // In a group the quoted reply may be another assistant's, whose ids this one must not learn.
    inReplyTo: quoted?.thread?.assistantId === thread.assistantId ? quoted.messageId : null,
    quotedDeletedThread: quote !== undefined && !quote.thread,
    hasOtherAssistant: !continued && expected.assistantId !== thread.assistantId,
  };
}

export function threadOfQuestion(tx: Tx, { threadId }: Question): Promise<Thread> {
  return tx.db.selectFrom("thread").selectAll().where("id", "=", threadId).executeTakeFirstOrThrow();
}

interface Quote {
  readonly messageId: string;
  readonly assistantId: string | null;
  /** Undefined if the thread has been deleted. */
  readonly thread: Thread | undefined;
}

/** The sender's own reply, sent to this personal chat, that the message quotes. */
export async function findQuote(tx: Tx, conversation: Conversation, event: MessageEvent): Promise<Quote | undefined> {
  return event.personal ? findQuotedReply(tx, conversation, event) : undefined;
}

async function findQuotedReply(tx: Tx, conversation: Conversation, event: MessageEvent): Promise<Quote | undefined> {
  if (event.quoted.length === 0) return undefined;
  const { ownerId, channelId, branch, currentThreadId } = conversation;
  // Every message in a Slack or mail thread quotes the earlier ones, also after `/new` has moved on from them.
  const movedOnTo = branch === "" ? null : currentThreadId;
  const quoted = await tx.db
    .selectFrom("outbound")
    .innerJoin("delivery", (join) => join.on("delivery.id", "=", DELIVERY_SHOWN))
    .select(["delivery.threadId", "delivery.messageId", "delivery.assistantId"])
    .where("providerId", "=", sql<string>`any(${event.quoted})`)
    .where((where) => where.and({ "outbound.channelId": channelId, "delivery.ownerId": ownerId }))
    // The end of a link blanks the chat, and its owner may have linked the same chat again.
    .where("chat", "in", [event.chat, ""])
    .where(
      sql<boolean>`not exists (select from thread where id = ${movedOnTo} and created_at > coalesce(sent_at, case when reminds_of is not null then attempted_at end))`,
    )
    .orderBy(sql`array_position(${event.quoted}, provider_id)`)
    .orderBy("chat", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!quoted) return undefined;
  const thread = await tx.db.selectFrom("thread").selectAll().where("id", "=", quoted.threadId).executeTakeFirst();
  return { messageId: quoted.messageId, assistantId: quoted.assistantId, thread };
}

type Continuation = Pick<Conversation, "id" | "ownerId" | "currentThreadId"> &
  Pick<InboundMessage, "receivedAt"> &
  Pick<ThreadChoice, "idleSeconds">;

const continuedThread = lookup<Continuation, Thread>(
  { id: "uuid", ownerId: "text", currentThreadId: "uuid", receivedAt: "timestamptz", idleSeconds: "int" },
  sql`select * from thread where id = coalesce(
    -- The thread whose turn waits for the rest of an album or a split text, of which only the first message has the quote.
    (select thread_id from turn
      where owner_id = "ownerId" and conversation_id = item.id and state = 'WAITING' and gather_until >= "receivedAt"
        -- The command /new ends the wait.
        and not exists (select from thread where id = "currentThreadId" and created_at > turn.since)
      order by turn.id desc limit 1),
    -- Else the current thread, unless it is archived, or has been idle too long with no turn open.
    (select id from thread where id = "currentThreadId" and not archived
      and ("idleSeconds" is null or updated_at > ${NOW} - "idleSeconds" * interval '1 second'
        or exists (select from turn where thread_id = thread.id and ${IS_UNFINISHED}))))`,
);

/**
 * Neither a pause nor a deletion changes whom the person is writing to, as long as they could choose that assistant.
 * Otherwise the thread goes to the channel's assistant, as a chat's first thread does.
 */
async function assistantToContinue(tx: Tx, conversation: Conversation): Promise<string | null> {
  const { ownerId, channelId, currentThreadId, hadThread, assistantId } = conversation;
  const isAtHand = async (): Promise<boolean> => (await assistantsOf(tx, ownerId)).some(({ id }) => id === assistantId);
  if (hadThread && (currentThreadId || assistantId === null || (await isAtHand()))) return assistantId;
  return tx.catalog.current.find(channelId)?.assistantId ?? null;
}

/** Starts a thread, and makes it the conversation's current thread. */
export async function startThread(
  tx: Tx,
  conversation: Conversation,
  { title, assistantId }: Pick<Thread, "title" | "assistantId">,
): Promise<Thread> {
  const { id: conversationId, ownerId, channelId: origin, currentThreadId } = conversation;
  const thread = await insertThread(tx, {
    ownerId,
    assistantId,
    title,
    origin,
    conversationId,
    topics: [],
    pushMode: "FOLLOW_RULES",
  });
  await tx.db
    .updateTable("conversation")
    .set({ currentThreadId: thread.id, hadThread: true, assistantId })
    .where("id", "=", conversationId)
    .execute();
  // The previous thread's replies no longer go to this chat, so its waiting replies are decided again.
  if (currentThreadId) await markThreadChanged(tx, { id: currentThreadId, ownerId });
  return thread;
}
