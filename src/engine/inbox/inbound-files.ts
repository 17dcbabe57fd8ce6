import { type RawBuilder, sql } from "kysely";
import { v7 as newId } from "uuid";
import type { Attachment } from "../../channels/kit/events.ts";
import type { Row } from "../../db/database.ts";
import { jsonb, NOW } from "../../db/sql.ts";
import { wordingFor } from "../../language/speak.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import type { Tx } from "../core.ts";
import { queueNotice } from "../delivery/outbound.ts";
import { attachFiles, filesOfMessages } from "../files/attachments.ts";
import { type Declared, describeUnseen } from "../files/describe.ts";
import type { StoredFile } from "../files/files.ts";
import { adoptUpload } from "../files/gateway-uploads.ts";
import { whyMissing } from "../files/sentences.ts";
import type { InboundMessage } from "./inbound-message.ts";

/** Files past a message's limit are recorded as failed, up to this many in all. */
const RECORDED_FILES_MAX = 50;

/** The kinds that stand for a file, with what is known of its type before it is fetched. */
const FILE_KINDS: Partial<Record<Attachment["kind"], StoredFile["kind"] | null>> = {
  photo: "IMAGE",
  video: "VIDEO",
  audio: "AUDIO",
  voice: "VOICE",
  file: null,
};

type Place = Pick<Row<"download">, "messageId" | "conversationId">;

/** Gives a person's new message its files. Those at a provider are only noted here, and fetched after the commit. */
export async function recordFiles(tx: Tx, message: InboundMessage, threadId: string, place: Place): Promise<void> {
  const attachments = message.event.attachments.filter(({ kind, source }) => source || kind in FILE_KINDS);
  if (attachments.length === 0) return;
  const files: StoredFile[] = [];
  for (const [index, attachment] of attachments.slice(0, RECORDED_FILES_MAX).entries()) {
    files.push(
      index < LIMITS.filesOfMessage
        ? await recordFile(tx, message, threadId, place, attachment)
        : await insertFile(tx, threadId, attachment, "TOO_MANY"),
    );
  }
  await attachFiles(tx, place.messageId, files);
  await reportMissingFiles(tx, place);
}

async function recordFile(
  tx: Tx,
  { channel }: InboundMessage,
  threadId: string,
  place: Place,
  attachment: Attachment,
): Promise<StoredFile> {
  const { source, size = 0 } = attachment;
  if (!source) return insertFile(tx, threadId, attachment, "UNAVAILABLE");
  if (channel.isHosted && source.uploadId) {
    const upload = await adoptUpload(tx, threadId, source.uploadId);
    return typeof upload === "string" ? insertFile(tx, threadId, attachment, upload) : upload;
  }
  if (size > tx.fileLimits.fileBytes) return insertFile(tx, threadId, attachment, "TOO_LARGE");
  const file = await insertFile(tx, threadId, attachment, null);
  await tx.db
    .insertInto("download")
    .values({
      ...place,
      fileId: file.id,
      channelId: channel.id,
      slot: downloadSlot(channel.id, threadId),
      source: jsonb(source),
      declared: jsonb(declaredOf(attachment)),
      createdAt: NOW,
      dueAt: NOW,
    })
    .execute();
  tx.hint("downloadDue");
  return file;
}

/** One of the few keys by which a person's downloads on a channel are claimed, and a free one if there is any. */
function downloadSlot(channelId: string, threadId: string): RawBuilder<string> {
  return sql`(
    select candidate.slot from thread, generate_series(1, ${sql.lit(LIMITS.downloadsOfPerson)}) number,
      lateral (select hashtextextended(${channelId}::text || ':' || owner_id, number) as slot) candidate
    where thread.id = ${threadId}
    order by exists (select from download where slot = candidate.slot offset 0), random() limit 1)`;
}

function insertFile(
  tx: Tx,
  threadId: string,
  attachment: Attachment,
  failure: StoredFile["failure"],
): Promise<StoredFile> {
  const description = describeUnseen(declaredOf(attachment), FILE_KINDS[attachment.kind]);
  return tx.db
    .insertInto("file")
    .values({ ...description, id: newId(), threadId, state: failure ? "FAILED" : "FETCHING", failure, createdAt: NOW })
    .returningAll()
    .executeTakeFirstOrThrow();
}

function declaredOf({ kind, name, contentType }: Attachment): Declared {
  return { name, contentType, isVoice: kind === "voice" };
}

/** Once all of a message's files are settled, tells its chat in one notice which of them failed. */
export async function reportMissingFiles(tx: Tx, { messageId, conversationId }: Place): Promise<void> {
  const files = (await filesOfMessages(tx.db, [messageId])).get(messageId) ?? [];
  const failed = files.filter(({ state }) => state === "FAILED");
  if (failed.length === 0 || files.some(({ state }) => state === "FETCHING")) return;
  const { ownerId, channelId, address, chat, branch, route, personal, locale } = await tx.db
    .selectFrom("conversation")
    .innerJoin("person", "person.id", "conversation.ownerId")
    .selectAll("conversation")
    .select("locale")
    .where("conversation.id", "=", conversationId)
    .executeTakeFirstOrThrow();
  // A group gets no notices, and a chat whose link has ended has no address.
  if (!personal || address === null || chat === null) return;
  const wording = wordingFor(locale);
  const text = failed
    .map((file) => wording.files.notReceived(file.name, whyMissing(file, { channelId, locale }, tx)))
    .join("\n");
  await queueNotice(tx, { ownerId, channelId, to: { address, chat, branch: branch || null, route }, text });
}
