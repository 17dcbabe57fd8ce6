import { wordingFor } from "../../language/speak.ts";
import { assistantOf } from "../catalog/thread-assistant.ts";
import type { Tx } from "../core.ts";
import type { Question } from "../threads/end-question.ts";
import type { Message } from "../threads/messages.ts";
import { titleIfUntitled } from "../threads/titles.ts";
import { addToTurn } from "../turns/enqueue.ts";
import { type ChosenThread, type Conversation, chooseThread, threadOfQuestion } from "./choose-thread.ts";
import { recordFiles } from "./inbound-files.ts";
import { type InboundMessage, queueNoticeTo } from "./inbound-message.ts";
import type { Link } from "./links.ts";
import { textOf, titleOf } from "./message-text.ts";
import { queueOfChat } from "./store-events.ts";
import { turnSourceOf } from "./turn-source.ts";

/** Stores the message in the thread that it continues, or in that of the question that it is about, as part of a turn. */
export async function addToThread(
  tx: Tx,
  message: InboundMessage,
  link: Link,
  { conversation, about }: { conversation: Conversation; about?: Question },
): Promise<Message> {
  const { channel, event } = message;
  const wording = wordingFor(link.locale);
  const behaviour = tx.catalog.current.behaviourOf(channel, event.route);
  const title = titleOf(event, wording);
  const idleSeconds = behaviour.session === "ROTATE" ? channel.idleSeconds : null;
  const chosen = about
    ? { thread: await threadOfQuestion(tx, about), inReplyTo: about.messageId }
    : await chooseThread(tx, conversation, message, { idleSeconds, title });
  const { thread, inReplyTo } = chosen;
  await titleIfUntitled(tx, thread, title);
  if (behaviour.answer === "POST") await tellOfDeletion(tx, message, link, chosen);
  const source = await turnSourceOf(tx, message, link, { conversation, thread });
  const gathering = { queue: queueOfChat(channel.id, event.chat), withinMs: event.moreWithinMs };
  const stored = await addToTurn(tx, thread, source, { text: textOf(event, wording), inReplyTo }, { gathering });
  await recordFiles(tx, message, thread.id, { messageId: stored.id, conversationId: conversation.id });
  return stored;
}

/** Says so if a deleted thread has sent the message somewhere else than its writer expects. */
async function tellOfDeletion(tx: Tx, message: InboundMessage, link: Link, chosen: ChosenThread): Promise<void> {
  const { thread, quotedDeletedThread, hasOtherAssistant } = chosen;
  if (!quotedDeletedThread && !hasOtherAssistant) return;
  const label = assistantOf(tx.catalog.current, thread)?.label;
  const name = label || wordingFor(link.locale).unnamedAssistant;
  await queueNoticeTo(tx, message, link, ({ quotedThreadDeleted, newThreadWith }) =>
    [quotedDeletedThread && quotedThreadDeleted, hasOtherAssistant && newThreadWith(name)].filter(Boolean).join(" "),
  );
}
