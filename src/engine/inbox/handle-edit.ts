import { sql } from "kysely";
import type { MessageEvent } from "../../channels/kit/events.ts";
import { NOW } from "../../db/sql.ts";
import { wordingFor } from "../../language/speak.ts";
import type { Wording } from "../../language/wording.ts";
import { DAY_MS } from "../../util/time.ts";
import type { Tx } from "../core.ts";
import { codeIn } from "../people/link-codes.ts";
import { interpret } from "../questions/interpret.ts";
import type { Message } from "../threads/messages.ts";
import { changeThread, type Thread } from "../threads/threads.ts";
import { titleFrom } from "../threads/titles.ts";
import { addToTurn } from "../turns/enqueue.ts";
import { addToThread } from "./add-to-thread.ts";
import { type Conversation, recordConversation } from "./choose-thread.ts";
import { parseCommand } from "./commands.ts";
import { finishInbound } from "./finish-inbound.ts";
import { hear } from "./handle-answer.ts";
import { recordFiles } from "./inbound-files.ts";
import { type InboundMessage, queueNoticeTo, sendNotice } from "./inbound-message.ts";
import { type Link, lockAddresses, lockLink, recordInbound } from "./links.ts";
import { textOf, withWords } from "./message-text.ts";
import { accepted, type EventOutcome, rejected } from "./outcome.ts";
import { tellAfterMessage } from "./question-notices.ts";
import { greetStranger } from "./rare-notices.ts";
import { turnSourceOf } from "./turn-source.ts";
import { compareVersions, fileDigestOf, type KnownVersion, knownVersions, versionOf, wordsOf } from "./versions.ts";
import { checkWritingLimits } from "./writing-limits.ts";

/** What an edit changes. */
interface Change {
  /** Undefined where they stay as they are. */
  readonly words: string | undefined;
  readonly files: MessageEvent["attachments"];
}

/** A person's stored message, which ends with `words`. */
interface Original {
  readonly stored: Message;
  readonly thread: Thread;
  readonly words: string;
  /** Its turn has never been offered. */
  readonly isUnread: boolean;
}

/** Handles an edit, or a message that one of its own edits has overtaken. Neither is ever a command or an answer. */
export async function handleEdit(tx: Tx, message: InboundMessage): Promise<EventOutcome> {
  const { channel, event } = message;
  await lockAddresses(tx, channel.id, [event.sender]);
  const link = await lockLink(tx, channel.id, { address: event.sender });
  const known = await knownVersions(tx.db, channel.id, event);
  const change = changeOf(message, known);
  if (isEmpty(change)) return rejected("nothing_changed", link?.ownerId);
  if (!event.addressed && known.length === 0) return rejected("not_addressed");

  const code = codeIn(event.text);
  if (event.edit && ((code && (code.isCertain || !link)) || parseCommand(event))) {
    await sendNotice(tx, message, link, (notices) => notices.editIsNoCommand);
    return rejected("edited_command", link?.ownerId);
  }
  if (!link) {
    await greetStranger(tx, message);
    return rejected("unknown_sender");
  }
  if (!link.acceptsInbound) return rejected("inbound_off", link.ownerId);
  if (known.some(({ reason }) => reason === "answered")) {
    await queueNoticeTo(tx, message, link, (notices) => notices.answerStands);
    return rejected("edited_answer", link.ownerId);
  }
  if (event.edit?.of === null || (known.length === 0 && isOfOldMessage(event))) {
    await queueNoticeTo(tx, message, link, (notices) => notices.editNotRead);
    return rejected("edit_not_read", link.ownerId);
  }
  const refused = await checkWritingLimits(tx, message, link);
  if (refused) return refused;
  const original = await findOriginal(tx, link, known);
  const hasNewFacts = !original && (await recordInbound(tx, message, link));
  const messageId = await passOn(tx, message, link, change, original);
  await finishInbound(tx, link, hasNewFacts);
  return { ...accepted(link.ownerId, "edited"), messageId: change.words === undefined ? undefined : messageId };
}

function changeOf({ channel, event }: InboundMessage, known: readonly KnownVersion[]): Change {
  const latest = known[0]?.version;
  if (!latest) return { words: wordsOf(event), files: event.attachments };
  const { version } = versionOf(channel.id, event);
  const isLatest = compareVersions(version, latest) >= 0;
  const seen = new Set(known.flatMap((each) => each.version.files));
  // Some providers leave a message's files out of its edits, so an outdated version may be the only one that has them.
  const files = isLatest || latest.files.length === 0 ? event.attachments : [];
  return {
    words: isLatest && version.words !== latest.words ? wordsOf(event) : undefined,
    files: files.filter((file) => file.source && !seen.has(fileDigestOf(file))),
  };
}

function isEmpty({ words, files }: Change): boolean {
  return words === undefined && files.length === 0;
}

/** Such a message is not on its way, but forgotten. Its words may be unchanged, and must not be acted on once more. */
function isOfOldMessage({ edit, sentAtMs }: MessageEvent): boolean {
  return edit !== undefined && sentAtMs !== undefined && edit.atMs - sentAtMs > DAY_MS;
}

/** Undefined if no version became a message of this person's, or its thread has been deleted. */
async function findOriginal(tx: Tx, { ownerId }: Link, known: readonly KnownVersion[]): Promise<Original | undefined> {
  const shown = known.find(({ messageId }) => messageId);
  if (!shown) return undefined;
  const found = await tx.db
    .selectFrom("message")
    .leftJoin("turn", "turn.id", "message.turnId")
    .selectAll("message")
    .select(sql<boolean>`(turn.state = 'WAITING' and turn.attempt = 0) is true`.as("isUnread"))
    .where("message.id", "=", shown.messageId)
    .where("message.ownerId", "=", ownerId)
    .executeTakeFirst();
  if (!found) return undefined;
  const { isUnread, ...stored } = found;
  const thread = await tx.db
    .selectFrom("thread")
    .selectAll()
    .where("id", "=", stored.threadId)
    .executeTakeFirstOrThrow();
  return { stored, thread, isUnread, words: stored.text.slice(Math.max(0, stored.text.length - shown.version.length)) };
}

/** Gets the change to the assistant. Returns the id of the message that has the new words. */
async function passOn(
  tx: Tx,
  message: InboundMessage,
  link: Link,
  change: Change,
  original: Original | undefined,
): Promise<string> {
  const { event } = message;
  const conversation = await recordConversation(tx, link, event);
  const hearing = await hear(tx, { ...message, event: { ...event, cannotAnswer: true } }, link, conversation);
  const rest = { ...event, text: change.words === undefined ? "" : event.text, attachments: change.files };
  const { id, threadId } =
    original?.stored ?? (await addToThread(tx, { ...message, event: rest }, link, { conversation }));
  if (original) {
    // An edit that was refused may have been undone since.
    const words = change.words === original.words ? undefined : change.words;
    if (words !== undefined) await replaceWords(tx, original, words, wordingFor(link.locale));
    const news = { words: original.isUnread ? undefined : words, files: change.files };
    if (!isEmpty(news)) await addFollowUp(tx, message, link, { conversation, original, change: news });
  }
  // Somebody who corrects a mistyped answer has to learn that the question is still open.
  if (hearing) await tellAfterMessage(tx, hearing, { miss: interpret(hearing.facts).miss, threadId });
  return id;
}

/** Also done for a message that the assistant has read, since its turn may be offered again. */
async function replaceWords(tx: Tx, original: Original, words: string, wording: Wording): Promise<void> {
  const { stored, thread } = original;
  const text = withWords(stored.text.slice(0, stored.text.length - original.words.length), words, wording);
  await tx.db
    .updateTable("message")
    .set({ text, textLength: text.length, editedAt: NOW, writtenAt: NOW, editCount: sql`edit_count + 1` })
    .where("id", "=", stored.id)
    .execute();
  tx.hint("messages", thread.id);
  const gaveTitle = stored.position === 1 && thread.title === titleFrom(original.words);
  await changeThread(tx, thread, gaveTitle && words ? { title: titleFrom(words) } : {});
}

/** A further message in the original's thread, which shows the old words and the new, and brings any new file. */
async function addFollowUp(
  tx: Tx,
  message: InboundMessage,
  link: Link,
  { conversation, original, change }: { conversation: Conversation; original: Original; change: Change },
): Promise<void> {
  const { thread, stored } = original;
  const { words } = change;
  const event: MessageEvent = {
    ...message.event,
    text: words ?? "",
    attachments: change.files,
    excerpts: words === undefined ? [] : [{ kind: "beforeEdit", text: original.words }],
  };
  const source = await turnSourceOf(tx, message, link, { conversation, thread });
  const text = textOf(event, wordingFor(link.locale));
  const { id: messageId } = await addToTurn(tx, thread, source, { text, inReplyTo: stored.inReplyTo });
  await recordFiles(tx, { ...message, event }, thread.id, { messageId, conversationId: conversation.id });
}
