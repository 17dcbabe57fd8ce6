import type { MessageEvent } from "../../channels/kit/events.ts";
import type { Post } from "../../db/json-columns.ts";
import { digestOf, truncate } from "../../util/text.ts";
import { comparable } from "../../vocabulary/choices.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import type { Tx } from "../core.ts";
import { DELIVERY_SHOWN } from "../delivery/outbound.ts";
import type { InboundMessage } from "./inbound-message.ts";
import type { Link } from "./links.ts";

// A channel tells a person's words from the rest by the message alone. Stored facts improve on that: the signature that
// the person had when they linked, the text of the message that they quote, and what they are being asked.

/** Shorter words, such as "of" and "de", stand in names and in questions alike. */
const TELLING_WORD_CHARACTERS = 3;

interface Asked {
  readonly post: Post;
  readonly title: string;
}

/** Keeps digests of the lines that came with the link code. No question was open to them, so they limit no answer. */
export async function rememberSignature(
  tx: Tx,
  { event }: InboundMessage,
  { ownerId, channelId }: Link,
): Promise<void> {
  if (!event.signature) return;
  await tx.db
    .updateTable("personChannel")
    .set({ signatureDigests: event.signature.map(digestOfLine) })
    .where((where) => where.and({ ownerId, channelId }))
    .execute();
}

/** The message with what the person wrote into its history or subject, and with their known signature kept out of any answer. */
export async function withOwnWords(tx: Tx, message: InboundMessage, link: Link): Promise<InboundMessage> {
  const { event } = message;
  const unsigned = (lines: string[]): string[] =>
    lines.filter((line) => link.signatureDigests.length === 0 || !link.signatureDigests.includes(digestOfLine(line)));
  const changed = (change: Partial<MessageEvent>): InboundMessage => ({ ...message, event: { ...event, ...change } });

  const doubted = await doubtedLines(tx, unsigned([...(event.guessedLines ?? [])]), link);
  if (event.editablePress) {
    const words = [...unsigned(event.editablePress.words.split("\n")), ...doubted].join("\n").trim();
    return changed({ editablePress: { ...event.editablePress, words } });
  }
  const asked = await quotedQuestion(tx, message, link);
  const inHistory = asked && event.history ? message.channel.transport?.wordsAddedTo?.(event.history, asked.post) : [];
  const added = [...doubted.filter((line) => !event.text.includes(line.trim())), ...unsigned(inHistory ?? [])].join(
    "\n",
  );
  const subject = asked && isRetitled(event, asked) ? event.echoedTitle : undefined;
  // A quotation of something other than the question may be what the person's words are about.
  const cannotAnswer =
    event.cannotAnswer || subject !== undefined || (inHistory === null && Boolean(event.excerpts?.length));
  if (subject || added || doubted.length > 0) {
    const text = truncate([subject, event.text, added].filter(Boolean).join("\n\n"), LIMITS.textCharacters);
    return changed({ text, bareText: undefined, cannotAnswer });
  }
  const [first = "", ...rest] = (event.bareText ?? event.text).split("\n");
  const bareText = link.signatureDigests.length > 0 ? [first, ...unsigned(rest)].join("\n").trim() : event.bareText;
  return changed({ bareText, cannotAnswer });
}

/**
 * The guessed lines that may be the person's own after all. Beside a known signature that is any other line. Without
 * one, it is a line that shares a word with an open question, as "Blue Plan" does with "Shall I book the plan?".
 */
async function doubtedLines(tx: Tx, lines: string[], link: Link): Promise<string[]> {
  if (lines.length === 0) return [];
  const questions = await tx.db
    .selectFrom("question")
    .innerJoin("message", "message.id", "question.messageId")
    .select(["message.text", "question.detail", "question.choices"])
    .where("question.ownerId", "=", link.ownerId)
    .where("question.state", "=", "OPEN")
    .execute();
  if (questions.length > 0 && link.signatureDigests.length > 0) return lines;
  const texts = questions.flatMap(({ text, detail, choices }) => [text, detail, ...choices.map(({ label }) => label)]);
  const asked = new Set(wordsOf(texts.join(" ")));
  return lines.filter((line) =>
    wordsOf(line).some((word) => word.length >= TELLING_WORD_CHARACTERS && asked.has(word)),
  );
}

/** Only a message that repeats what it answers needs this read. */
async function quotedQuestion(
  tx: Tx,
  { channel, event }: InboundMessage,
  { ownerId }: Link,
): Promise<Asked | undefined> {
  const [providerId] = event.quoted;
  if (providerId === undefined || !(event.history || event.echoedTitle)) return undefined;
  const sent = await tx.db
    .selectFrom("outbound")
    .innerJoin("delivery", (join) => join.on("delivery.id", "=", DELIVERY_SHOWN))
    .innerJoin("thread", "thread.id", "delivery.threadId")
    .select(["outbound.operation", "thread.title"])
    .where("outbound.providerId", "=", providerId)
    .where("outbound.channelId", "=", channel.id)
    // A reminder that has been sent names no chat.
    .where((where) => where("outbound.chat", "=", event.chat).or("outbound.ownerId", "=", ownerId))
    .executeTakeFirst();
  return sent?.operation?.type === "post" && sent.operation.question
    ? { post: sent.operation, title: sent.title }
    : undefined;
}

/** Whether the subject has a word that the thread's title did not give it, or is a choice in that title's place. */
function isRetitled({ echoedTitle = "" }: MessageEvent, { post, title }: Asked): boolean {
  const echoed = comparable(echoedTitle);
  const titles = [title, post.question?.title ?? title].map(comparable);
  if (titles.includes(echoed)) return false;
  const isChoice = post.buttons?.some(({ label }) => comparable(label) === echoed) ?? false;
  const known = titles.flatMap(wordsOf);
  return isChoice || wordsOf(echoed).some((word) => !known.includes(word));
}

/** The words of a free answer. Lines that go on from them, or follow a colon, stay even if they read like a signature. */
export function freeAnswerOf({ text, bareText = text }: MessageEvent): string {
  const goesOn = text.startsWith(bareText) && /^\n[^\S\n]*\S/.test(text.slice(bareText.length));
  return goesOn || /[:：]$/.test(bareText) ? text : bareText;
}

function wordsOf(text: string): string[] {
  return comparable(text).match(/[\p{L}\p{N}]+|\p{Extended_Pictographic}/gu) ?? [];
}

function digestOfLine(line: string): string {
  return digestOf(line.replace(/\s+/g, " ").trim());
}
