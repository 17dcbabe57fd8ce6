import { makeZip } from "client-zip";
import { sql } from "kysely";
import { NIL } from "uuid";
import type { Db, Row } from "../../db/database.ts";
import type { Core } from "../core.ts";
import { currentBounds } from "../events/log.ts";
import type { Files } from "../files/files.ts";
import { nameOnDisk } from "../files/names.ts";
import { type Pages, pages, pagesOfEach } from "./export-pages.ts";

/** Few, since each may hold a whole reply. */
const TEXTS_PER_READ = 25;

interface Entry {
  readonly name: string;
  readonly input: AsyncIterable<string | Uint8Array>;
}

/**
 * Everything that is stored about a person, as a ZIP archive. It is read in pages as the stream is consumed, so memory
 * does not grow with the person's history, and a slow reader holds no database connection.
 */
export function exportPerson(core: Core, files: Files, ownerId: string): ReadableStream<Uint8Array> {
  return makeZip(entriesOf(core, files, ownerId));
}

async function* entriesOf(core: Core, files: Files, ownerId: string): AsyncGenerator<Entry> {
  const { db } = core;
  // The latest events may have no position yet, and would be left out.
  await currentBounds(core);
  yield { name: "person.json", input: personOf(db, ownerId) };
  yield jsonLines("threads", threadsOf(db, ownerId));
  yield jsonLines("messages", messagesOf(db, ownerId));
  yield jsonLines("questions", questionsOf(db, ownerId));
  yield jsonLines("approvals", approvalsOf(db, ownerId));
  yield jsonLines("deliveries", deliveriesOf(db, ownerId));
  yield jsonLines("events", eventsOf(db, ownerId));
  yield jsonLines("inbound-events", inboundEventsOf(db, ownerId));
  for await (const file of storedFilesOf(db, ownerId)) {
    const input = files.read(file);
    try {
      yield { name: pathOf(file), input };
    } finally {
      // When a download is cancelled, client-zip ends this generator but leaves the file's read open.
      await input[Symbol.asyncIterator]().return?.();
    }
  }
}

async function* personOf(db: Db, id: string): AsyncGenerator<string> {
  const own = sql<boolean>`owner_id = ${id}`;
  const person = {
    id,
    name: (await db.selectFrom("person").select("name").where("id", "=", id).executeTakeFirst())?.name ?? null,
    exportedAt: new Date(),
    preferences: await db
      .selectFrom("person")
      .select(["locale", "timeZone", "quietFrom", "quietUntil", "unseenDelaySeconds", "fallbackChannel", "digest"])
      .where("id", "=", id)
      .executeTakeFirst(),
    channels: await db
      .selectFrom("personChannel")
      .select(["channelId", "health", "address", "chat", "route", "reachableSince", "acceptsInbound", "lastInboundAt"])
      .where(own)
      .execute(),
    devices: await db.selectFrom("device").select(["id", "channelId", "label", "createdAt"]).where(own).execute(),
    rules: await db.selectFrom("rule").select(["id", "topic", "channelId", "changedAt"]).where(own).execute(),
    agents: await db
      .selectFrom("agent")
      .select(["id", "assistantId", "name", "sendOnly", "createdAt", "expiresAt", "lastUsedAt", "revoked"])
      .where(own)
      .execute(),
    conversations: await db
      .selectFrom("conversation")
      .select(["id", "channelId", "address", "chat", "route", "currentThreadId"])
      .where(own)
      .execute(),
  };
  yield `${JSON.stringify(person, null, 2)}\n`;
}

function threadsOf(db: Db, ownerId: string): Pages {
  const threads = sql`
    select id, key, title, topics, assistant_id, origin, conversation_id, push_mode, archived, seen_position,
      created_at, updated_at
    from thread where owner_id = ${ownerId}`;
  return pages(db, NIL, "id", threads);
}

async function* messagesOf(db: Db, ownerId: string): Pages {
  type Message = { position: number; attachments: Pick<Row<"file">, "id" | "name" | "state">[] };
  const messages = sql`
    select id, thread_id, position, role, status, via, key, urgent, in_reply_to, created_at, completed_at, edited_at,
      retracted_at, failure_detail,
      coalesce((select string_agg(text, '' order by end_offset) from reply_chunk where message_id = message.id), text) as text,
      array(select json_build_object('id', id, 'name', name, 'contentType', content_type, 'size', size, 'state', state)
        from attachment join file on file.id = file_id where message_id = message.id order by attachment.position) as attachments
    from message where thread_id = parent.id`;
  for await (const page of pagesOfEach<Message>(
    db,
    { table: "thread", ownerId },
    "position",
    messages,
    TEXTS_PER_READ,
  )) {
    yield page.map((message) => ({
      ...message,
      attachments: message.attachments.map((file) => ({ ...file, path: file.state === "READY" ? pathOf(file) : null })),
    }));
  }
}

function questionsOf(db: Db, ownerId: string): Pages {
  const questions = sql`
    select id, thread_id, message_id, detail, choices, free_text, state, expires_at, ended_at, choice_id, answer_text,
      answered_via, salt, approval_id
    from question where owner_id = ${ownerId}`;
  return pages(db, NIL, "id", questions, TEXTS_PER_READ);
}

/** The approvals that name the person or were requested in their turn, with their own vote and nobody else's. */
function approvalsOf(db: Db, personId: string): Pages {
  const approvals = sql`
    select approval.id, state, quorum, expires_at, ended_at, case when owner_id = ${personId} then turn_id end as turn_id,
      ask_at, question_id, approved, voted_via, voted_at
    from approval left join approver on approval_id = approval.id and person_id = ${personId}
    where approval.id in (
      select approval_id from approver where person_id = ${personId} union select id from approval where owner_id = ${personId})`;
  return pages(db, NIL, "id", approvals);
}

/** By lane, which also finds the deliveries of recently deleted threads. */
function deliveriesOf(db: Db, ownerId: string): Pages {
  const deliveries = sql`
    select id, thread_id, message_id, channel_id, seq, state, reason, detail, attempts, replaces, created_at, updated_at
    from delivery where lane_id = parent.id`;
  return pagesOfEach(db, { table: "lane", ownerId }, "seq", deliveries);
}

/** Those of deliveries would only repeat `deliveriesOf`. */
function eventsOf(db: Db, ownerId: string): Pages {
  const events = sql`
    select position, type, at, assistant_id, thread_id, data from event
    where owner_id = ${ownerId} and type <> 'delivery.changed'`;
  return pages(db, 0, "position", events);
}

function inboundEventsOf(db: Db, ownerId: string): Pages {
  const events = sql`select id, channel_id, outcome, reason, received_at from inbound_event where owner_id = ${ownerId}`;
  return pages(db, 0, "id", events);
}

async function* storedFilesOf(db: Db, ownerId: string): AsyncGenerator<Row<"file">> {
  const files = sql`
    select * from file where state = 'READY' and thread_id in (select id from thread where owner_id = ${ownerId})`;
  for await (const page of pages<Row<"file">>(db, NIL, "id", files)) yield* page;
}

function jsonLines(name: string, rows: Pages): Entry {
  async function* lines(): AsyncGenerator<string> {
    for await (const page of rows) yield page.map((row) => `${JSON.stringify(row)}\n`).join("");
  }
  return { name: `${name}.jsonl`, input: lines() };
}

function pathOf({ id, name }: Pick<Row<"file">, "id" | "name">): string {
  return `files/${id}/${nameOnDisk(name)}`;
}
