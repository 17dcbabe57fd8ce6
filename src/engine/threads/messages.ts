import assert from "node:assert";
import { sql } from "kysely";
import { v7 as newId } from "uuid";
import type { Db, Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { lookup, statement } from "../../db/statements.ts";
import { currentTraceparent } from "../../telemetry/tracing.ts";
import { digestOf } from "../../util/text.ts";
import { conflict } from "../api-errors.ts";
import type { Tx } from "../core.ts";
import { recordEvent } from "../events/record.ts";
import { attachFiles } from "../files/attachments.ts";
import type { StoredFile } from "../files/files.ts";
import { NEXT_CHANGE, type Thread } from "./threads.ts";

export type Message = Row<"message">;

export type NewMessage = Pick<Message, "role" | "status" | "text"> &
  Partial<
    Pick<
      Message,
      | "key"
      | "keyDigest"
      | "via"
      | "turnId"
      | "conversationId"
      | "answerMode"
      | "byTool"
      | "inReplyTo"
      | "urgent"
      | "collapseKey"
      | "expiresAt"
      | "traceparent"
      | "undelivered"
    >
  > & { readonly files?: readonly StoredFile[] };

type Identity = Pick<NewMessage, "key" | "keyDigest">;
type InThread = Pick<Message, "threadId">;

/** What a new or completed message does to its thread: the thread goes to the top of the list, also from the archive. */
export const THREAD_ACTIVITY = sql`updated_at = ${NOW}, changed_at = ${NEXT_CHANGE}, archived = false`;

type Insertion = Omit<NewMessage, "files"> & Pick<Message, "id" | "threadId" | "textLength" | "hasFiles">;

const insertMessage = statement<Insertion, Message>(
  {
    id: "uuid",
    threadId: "uuid",
    role: "message_role",
    status: "message_status",
    text: "text",
    textLength: "int",
    hasFiles: "bool",
    key: "text",
    keyDigest: "text",
    via: "text",
    turnId: "uuid",
    conversationId: "uuid",
    answerMode: "answer_mode",
    byTool: "bool",
    inReplyTo: "uuid",
    urgent: "bool",
    collapseKey: "text",
    expiresAt: "timestamptz",
    traceparent: "text",
    undelivered: "jsonb",
  },
  (item) => sql`
    with ${item}, lengthened as (
      update thread set last_position = last_position + 1, ${THREAD_ACTIVITY}
      from item where thread.id = "threadId"
      returning item.*, owner_id, last_position
    ), added as (
      insert into message (id, thread_id, owner_id, position, role, status, text, text_length, has_files, key, key_digest, via,
        turn_id, conversation_id, answer_mode, by_tool, in_reply_to, urgent, collapse_key, expires_at, traceparent,
        undelivered, created_at, written_at, completed_at)
      select id, "threadId", owner_id, last_position, role, status, text, "textLength", "hasFiles", key, "keyDigest", via,
        "turnId", "conversationId", "answerMode", "byTool" is true, "inReplyTo", urgent is true, "collapseKey", "expiresAt", traceparent,
        undelivered, ${NOW}, ${NOW}, case when status <> 'RUNNING' then ${NOW} end
      from lengthened
      returning *)
    select index, added.* from added join item using (id)`,
);

/** Puts a message at the end of the thread. The caller holds the thread's lock, or its owner's. */
export async function addMessage(tx: Tx, { id: threadId }: Pick<Thread, "id">, message: NewMessage): Promise<Message> {
  const { files = [], text, traceparent = currentTraceparent() } = message;
  const derived = { id: newId(), threadId, textLength: text.length, hasFiles: files.length > 0, traceparent };
  const [added] = await insertMessage(tx.db, Object.assign({}, message, derived));
  assert(added, "a locked thread exists");
  await attachFiles(tx, added.id, files);
  if (added.role === "PERSON")
    await recordEvent(tx, { type: "message.received", threadId, messageId: added.id, via: added.via });
  tx.hint("threads", added.ownerId, threadId);
  tx.hint("messages", threadId);
  return added;
}

const findByKey = lookup<InThread & { key: string }, Message>(
  { threadId: "uuid", key: "text" },
  sql`select * from message where thread_id = "threadId" and key = item.key`,
);

/** The message that an earlier call with this key made. `keyDigest` is of what this call asks for. */
export async function firstWithKey(
  tx: Tx,
  threadId: string,
  { key, keyDigest }: Identity,
): Promise<Message | undefined> {
  const [first] = key ? await findByKey(tx.db, { threadId, key }) : [];
  if (first && first.keyDigest !== keyDigest)
    throw conflict("KEY_REUSED", "This key was used for a different message.");
  return first;
}

/** The columns by which `firstWithKey` tells a repeated call from another one. */
export function keyed(key: string | null | undefined, ...content: unknown[]): Pick<Message, "key" | "keyDigest"> {
  return key ? { key, keyDigest: digestOf(...content) } : { key: null, keyDigest: null };
}

/** The positions of the person's own messages behind `position`, in order. */
export async function readWrittenByPerson(db: Db, threadId: string, position: number, rows: number): Promise<number[]> {
  const found = await sql<Pick<Message, "position">>`
    select position from message where thread_id = ${threadId} and role = 'PERSON' and position > ${position}::bigint
    order by position limit ${rows}`.execute(db);
  return found.rows.map((row) => row.position);
}

interface TranscriptPage {
  readonly threadId: string;
  /** The position of the message that the page ends before. */
  readonly before?: number | null;
  /** Whether failed and running replies count. Running ones come last. */
  readonly unfinished: boolean;
}

/** The positions of a thread's messages, from the last to end backwards. */
export async function readLastEnded(
  db: Db,
  { threadId, before, unfinished }: TranscriptPage,
  rows: number,
): Promise<number[]> {
  const endOrNever = sql`coalesce(completed_at, 'infinity')`;
  const cursor = sql`select ${endOrNever}, position from message where thread_id = ${threadId} and position = ${before}::bigint`;
  const statuses: Message["status"][] = unfinished ? ["COMPLETED", "FAILED", "RUNNING"] : ["COMPLETED"];
  // Each status has an index of its own.
  const latestOfEach = statuses.map((status) => {
    const end = status === "RUNNING" ? endOrNever : sql`completed_at`;
    return sql`(
      select position, ${end} as ended_at from message
      where thread_id = ${threadId} and status = ${sql.lit(status)}
        and ${before == null ? sql`true` : sql`(${end}, position) < (${cursor})`}
      order by ended_at desc, position desc limit ${rows})`;
  });
  const found = await sql<Pick<Message, "position">>`
    select position from (${sql.join(latestOfEach, sql` union all `)}) latest
    order by ended_at desc, position desc limit ${rows}`.execute(db);
  return found.rows.map(({ position }) => position);
}
