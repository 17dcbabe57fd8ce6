import { type RawBuilder, sql } from "kysely";
import type { Db } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { lookup, statement } from "../../db/statements.ts";
import { storable } from "../../util/text.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { ACCESS_COLUMNS, type Access, VISIBLE_TO_ITEM } from "../access/access.ts";
import { conflict } from "../api-errors.ts";
import type { Tx } from "../core.ts";
import { currentText } from "../delivery/current-text.ts";
import type { Message } from "./messages.ts";

// A running reply's text is in `reply_chunk`, a row for each append, and its `message.text` is empty until it ends.
// Offsets and lengths are in UTF-16 units, as JavaScript counts.

const ENDS_IN_HALF_CHARACTER = /[\uD800-\uDBFF]$/;

/** Undefined if the message is gone. */
export async function readCurrentText(db: Db, id: string): Promise<string | undefined> {
  return (await db.selectFrom("message").select(currentText().as("text")).where("id", "=", id).executeTakeFirst())
    ?.text;
}

/** The chunks of a `message` row that reach past `offset`, joined. The first of them may begin before `offset`. */
function chunksPast(offset: number | RawBuilder<number>): RawBuilder<string> {
  return sql`(select coalesce(string_agg(text, '' order by end_offset), '') from reply_chunk
    where message_id = message.id and end_offset > ${offset})`;
}

type Extent = Pick<Message, "textLength" | "cutSurrogate">;

/** How much of a running reply's text is in its chunks. */
function storedLength({ textLength, cutSurrogate }: Extent): number {
  return cutSurrogate === null ? textLength : textLength - 1;
}

export interface Addition {
  readonly id: string;
  /** As it came: it may begin or end in the middle of a character. */
  readonly text: string;
  readonly offset?: number | null;
}

/** Where an append expects its reply to end. Without a length, it goes to the end wherever that is. */
interface End {
  readonly textLength?: number | null;
  readonly cutSurrogate: number | null;
}

interface Growth extends Access, End {
  readonly id: string;
  /** Whole characters only. */
  readonly chunk: string;
  /** The first half of the character that the reply now ends in. */
  readonly newCut: number | null;
  readonly units: number;
  readonly codePoints: number;
}

const TEXT_MAX = sql.lit(LIMITS.textCharacters);

const growReply = statement<Growth, Message>(
  {
    id: "uuid",
    textLength: "int",
    cutSurrogate: "int",
    chunk: "text",
    newCut: "int",
    units: "int",
    codePoints: "int",
    ...ACCESS_COLUMNS,
  },
  (item) => sql`
    with ${item}, fitting as materialized (
      -- A reply whose row is locked is passed over, so that it does not hold up the other replies.
      select item.* from item, lateral (select status, cut_surrogate, text_length from message
        where id = item.id and (select ${VISIBLE_TO_ITEM} from thread where thread.id = message.thread_id)
        offset 0 for no key update skip locked) message
      where status = 'RUNNING' and text_length = coalesce("textLength", text_length)
        and cut_surrogate is not distinct from "cutSurrogate"
        -- The limit counts code points, which can be fewer than the units but never more.
        and (text_length + units <= ${TEXT_MAX} or text_length + "codePoints" - (
          select coalesce(max(end_offset) - sum(char_length(text)), 0) from reply_chunk where message_id = item.id) <= ${TEXT_MAX})
    ), grown as (
      -- Of several appends to one reply, only one applies.
      update message set text_length = text_length + units, cut_surrogate = "newCut", written_at = ${NOW}
      from fitting where message.id = fitting.id
      returning index, chunk, message.*
    ), stored as (
      insert into reply_chunk (message_id, end_offset, text)
      select id, text_length - (cut_surrogate is not null)::int, chunk from grown where chunk <> ''
    ) select * from grown`,
);

/**
 * Adds text at the end of a running reply, in one statement. It has no result, and changes nothing, if the reply is
 * locked, does not end as expected, or would grow past the limit.
 */
export async function appendAt(
  db: Db,
  access: Access,
  { id, text }: Addition,
  { textLength, cutSurrogate }: End,
): Promise<Message | undefined> {
  const half = halfCharacter(cutSurrogate);
  const tail = half + text;
  const isCut = ENDS_IN_HALF_CHARACTER.test(tail);
  const [grown] = await growReply(db, {
    ...access,
    id,
    textLength,
    cutSurrogate,
    chunk: storable(isCut ? tail.slice(0, -1) : tail),
    newCut: isCut ? tail.charCodeAt(tail.length - 1) : null,
    units: text.length,
    codePoints: [...tail].length - half.length,
  });
  return grown;
}

/** The part of an append that the reply does not have yet. The caller holds the reply's lock. */
export async function newPartOf(
  tx: Tx,
  { id, textLength, cutSurrogate }: Message,
  addition: Addition,
): Promise<string> {
  const [text, offset] = [addition.text, addition.offset ?? textLength];
  if (offset > textLength) throw conflict("OFFSET_GAP", `The offset leaves a gap: the text's length is ${textLength}.`);
  if (offset < textLength) {
    const stored = (await read(tx.db, id, chunksPast(offset))) + halfCharacter(cutSurrogate);
    if (!agree(stored.slice(offset - textLength), text))
      throw conflict("OFFSET_MISMATCH", "The reply has other text at this offset.");
  }
  return text.slice(textLength - offset);
}

function halfCharacter(cutSurrogate: number | null): string {
  return cutSurrogate === null ? "" : String.fromCharCode(cutSurrogate);
}

/** Whether a repeated append says the same as what is stored, as far as both go. Its ends may be half characters. */
function agree(stored: string, repeated: string): boolean {
  const length = Math.min(stored.length, repeated.length);
  return storable(stored.slice(0, length)) === storable(repeated.slice(0, length));
}

/**
 * Deletes the chunks of a reply that is ending, and returns the columns that hold its text from now on.
 * `finalText` replaces the streamed text. The caller holds the reply's lock.
 */
export async function closeText(
  tx: Tx,
  id: string,
  finalText?: string | null,
): Promise<Extent & Pick<Message, "text" | "replacedFrom">> {
  const streamed = await read(tx.db, id, currentText());
  await tx.db.deleteFrom("replyChunk").where("messageId", "=", id).execute();
  const text = finalText ?? streamed;
  let shared = 0;
  while (shared < streamed.length && streamed[shared] === text[shared]) shared++;
  return { text, textLength: text.length, cutSurrogate: null, replacedFrom: shared < streamed.length ? shared : null };
}

/** The reply's text is now its first `offset` units, and then `text`. */
export interface ReplyText extends Pick<Message, "activity" | "status"> {
  readonly offset: number;
  readonly text: string;
}

/** A watcher of a reply, who has the first `from` units of the streamed text. */
interface Watcher {
  readonly id: string;
  readonly from: number;
}

type Tail = Extent & Pick<Message, "status" | "activity" | "replacedFrom" | "editCount"> & { readonly tail: string };

const readTail = lookup<Watcher, Tail>(
  { id: "uuid", from: "int" },
  sql`select status, activity, text_length, cut_surrogate, replaced_from, edit_count,
      case when status = 'RUNNING' then ${chunksPast(sql`item."from"`)} else text end as tail
    from message where id = item.id`,
);

/** What the watcher lacks. Undefined if the reply is gone. */
export async function readReplyText(db: Db, watcher: Watcher): Promise<ReplyText | undefined> {
  const [reply] = await readTail(db, watcher);
  return reply && changeSince(watcher.from, reply);
}

function changeSince(from: number, reply: Tail): ReplyText {
  const { status, activity, tail } = reply;
  // An edit or a retraction may have changed any part of the text.
  const unchanged = reply.editCount > 0 ? 0 : Math.min(from, reply.replacedFrom ?? from);
  const tailOffset = storedLength(reply) - tail.length;
  const kept = tail.slice(0, unchanged - tailOffset).replace(ENDS_IN_HALF_CHARACTER, "");
  return { status, activity, offset: tailOffset + kept.length, text: tail.slice(kept.length) };
}

async function read<Value>(db: Db, id: string, value: RawBuilder<Value>): Promise<Value> {
  const row = await db.selectFrom("message").select(value.as("value")).where("id", "=", id).executeTakeFirstOrThrow();
  return row.value as Value;
}
