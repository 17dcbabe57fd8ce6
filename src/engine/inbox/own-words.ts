import type { MessageEvent } from "../../channels/kit/events.ts";
import type { Row } from "../../db/database.ts";
import type { Post } from "../../db/json-columns.ts";
import { wordingFor } from "../../language/speak.ts";
import { digestOf, truncate } from "../../util/text.ts";
import { comparable } from "../../vocabulary/choices.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { assistantOf } from "../catalog/thread-assistant.ts";
import type { Tx } from "../core.ts";
import { DELIVERY_SHOWN } from "../delivery/outbound.ts";
import type { InboundMessage } from "./inbound-message.ts";
import type { Link } from "./links.ts";

// A channel tells a person's words from the rest by the message alone. Stored facts improve on that: the signature that
// the person had when they linked, the text of the message that they quote, and what they are being asked.

/** Shorter words, such as "of" and "de", stand in names and in questions alike. */
const TELLING_WORD_CHARACTERS = 3;

type QuotedReply = Pick<Row<"outbound">, "operation"> &
  Pick<Row<"message">, "text"> &
  Pick<Row<"thread">, "title" | "assistantId" | "topics">;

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
  const reply = await quotedReply(tx, message, link);
  const post = reply?.operation;
  const asked = reply && post?.type === "post" && post.question ? { post, title: reply.title } : undefined;
  const inHistory = reply ? linesAddedTo(tx, message, link, reply) : null;
  const ownInHistory = unsigned(inHistory ?? []);
  // Only a question is sure to be known as it was sent. Any other reply may have been edited or its thread renamed, so
  // lines that differ need not be the person's, and the whole history comes along as a quotation.
  const mayHoldOwnWords = inHistory === null || (!asked && ownInHistory.length > 0);
  const excerpts = mayHoldOwnWords ? excerptsWithHistory(event) : event.excerpts;
  const added = [...doubted.filter((line) => !event.text.includes(line.trim())), ...(asked ? ownInHistory : [])].join(
    "\n",
  );
  const subject = asked && isRetitled(event, asked) ? event.echoedTitle : undefined;
  // A quotation of something other than the question may be what the person's words are about.
  const cannotAnswer = event.cannotAnswer || subject !== undefined || (Boolean(event.history) && mayHoldOwnWords);
  if (subject || added || doubted.length > 0) {
    const text = truncate([subject, event.text, added].filter(Boolean).join("\n\n"), LIMITS.textCharacters);
    return changed({ text, bareText: undefined, excerpts, cannotAnswer });
  }
  const [first = "", ...rest] = (event.bareText ?? event.text).split("\n");
  const bareText = link.signatureDigests.length > 0 ? [first, ...unsigned(rest)].join("\n").trim() : event.bareText;
  return changed({ bareText, excerpts, cannotAnswer });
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
async function quotedReply(
  tx: Tx,
  { channel, event }: InboundMessage,
  { ownerId }: Link,
): Promise<QuotedReply | undefined> {
  const [providerId] = event.quoted;
  if (providerId === undefined || !(event.history || event.echoedTitle)) return undefined;
  return (
    tx.db
      .selectFrom("outbound")
      .innerJoin("delivery", (join) => join.on("delivery.id", "=", DELIVERY_SHOWN))
      .innerJoin("thread", "thread.id", "delivery.threadId")
      .innerJoin("message", "message.id", "delivery.messageId")
      .select(["outbound.operation", "message.text", "thread.title", "thread.assistantId", "thread.topics"])
      .where("outbound.providerId", "=", providerId)
      .where("outbound.channelId", "=", channel.id)
      // A reminder that has been sent names no chat.
      .where((where) => where("outbound.chat", "=", event.chat).or("outbound.ownerId", "=", ownerId))
      .executeTakeFirst()
  );
}

/** The lines of the history that the reply did not have. Null if the two cannot be compared. */
function linesAddedTo(tx: Tx, { channel, event }: InboundMessage, link: Link, reply: QuotedReply): string[] | null {
  const { transport } = channel;
  const { history, sender: address, chat, branch, route } = event;
  if (!history) return [];
  // This replica may lack the channel's credentials.
  if (!transport) return null;
  if (!transport.wordsAddedTo) return [];
  if (reply.operation?.type === "post") return transport.wordsAddedTo(history, reply.operation);
  // A reply that went as one message was not stored as it was sent. It is rendered again, with its longest heading.
  const label = assistantOf(tx.catalog.current, reply)?.label ?? wordingFor(link.locale).unnamedAssistant;
  const again = { heading: `${label} ↪ ${reply.title}`, markdown: reply.text, overflowNote: "" };
  const [part] = transport.render(again, { address, chat, branch, route });
  return part ? transport.wordsAddedTo(history, part) : null;
}

/** The excerpts with the history among them, unless the channel has kept it as one. */
function excerptsWithHistory({ excerpts, history }: MessageEvent): MessageEvent["excerpts"] {
  if (!history || excerpts?.some(({ kind }) => kind === "quote")) return excerpts;
  return [...(excerpts ?? []), { kind: "quote", text: history }];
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
