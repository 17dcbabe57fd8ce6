import type { MessageEvent } from "../../channels/kit/events.ts";
import { wordingFor } from "../../language/speak.ts";
import type { Tx } from "../core.ts";
import { closeCopy, recordPress } from "../delivery/question-copies.ts";
import { recordAnswer } from "../questions/answer.ts";
import { isQuestionInFlight, replyWithProviderId } from "../questions/chat-history.ts";
import type { Refusal } from "../questions/facts.ts";
import type { Meaning, Miss } from "../questions/interpret.ts";
import { loadFacts } from "../questions/load-facts.ts";
import { readyForAnswer } from "../questions/votes.ts";
import { outcomeOf, type Question } from "../threads/end-question.ts";
import { type Conversation, threadOfQuestion } from "./choose-thread.ts";
import { recordFiles } from "./inbound-files.ts";
import type { InboundMessage } from "./inbound-message.ts";
import { findLink, type Link } from "./links.ts";
import { textOf } from "./message-text.ts";
import { accepted, type EventOutcome, rejected } from "./outcome.ts";
import { freeAnswerOf } from "./own-words.ts";
import { type Hearing, showsOutcomes, tell, tellOfRefusal } from "./question-notices.ts";
import { turnSourceOf } from "./turn-source.ts";

const REJECTED_AS: Partial<Record<Refusal, string>> = {
  incomplete: "incomplete_question",
  unknownButton: "unknown_button",
};

/** Undefined for a message that can concern no question. `link` was read before this message was recorded in it. */
export async function hear(
  tx: Tx,
  message: InboundMessage,
  link: Link,
  conversation: Conversation,
): Promise<Hearing | undefined> {
  const { event, position, receivedAt } = message;
  const place = { ownerId: link.ownerId, channelId: link.channelId, chat: event.chat, conversation };
  const previousPosition = Number(link.lastInboundPosition);
  const facts = await loadFacts(tx, place, { event, position, receivedAt, previousPosition }, link.hasRecentWait);
  return facts && { message, link, place, facts };
}

export async function handleAnswer(
  tx: Tx,
  hearing: Hearing,
  { copy, choice, method }: Meaning & { kind: "answer" },
): Promise<EventOutcome> {
  const { question, approval } = await readyForAnswer(tx, copy.question);
  if (question.state !== "OPEN") return handleRefusal(tx, hearing, { reason: "ended", copy: { ...copy, question } });
  const { message, link, place } = hearing;
  const { event } = message;
  await recordPressOf(tx, hearing);
  const thread = await threadOfQuestion(tx, question);
  const source = await turnSourceOf(tx, message, link, { conversation: place.conversation, thread });
  // A passage that the person quotes, their signature and the mark of a late message are no part of their answer.
  const own = { ...event, text: freeAnswerOf(event), excerpts: [], isLate: false };
  const text = choice ? null : textOf(own, wordingFor(link.locale));
  const proof = { method, linkId: link.linkId };
  const {
    answered,
    message: stored,
    hasEndedApproval,
  } = await recordAnswer(tx, { thread, question, approval, source, proof }, { choice, text });
  await recordFiles(tx, message, thread.id, { messageId: stored.id, conversationId: place.conversation.id });

  // The press may be on a copy that an unknown outcome left behind, whose id was never stored.
  const storedId = hearing.facts.pressedPart?.providerId;
  if (storedId && storedId !== event.quoted[0]) await closePressed(tx, hearing, answered);
  // Every approver is told of an approval's end anyway.
  if (!showsOutcomes(message) && !hasEndedApproval) await tell(tx, hearing, await outcomeOf(tx, answered, link.locale));
  return accepted(link.ownerId, "answered");
}

/** Handles a press or a choice that does not count. */
export async function handleRefusal(tx: Tx, hearing: Hearing, miss: Miss): Promise<EventOutcome> {
  const { ownerId } = hearing.link;
  const ended = miss.reason === "ended" && miss.copy?.question;
  if (ended) {
    await recordPressOf(tx, hearing);
    await closePressed(tx, hearing, ended);
  }
  await tellOfRefusal(tx, hearing, miss);
  return ended ? accepted(ownerId, "question_closed") : rejected(REJECTED_AS[miss.reason] ?? "unclear_answer", ownerId);
}

async function recordPressOf(tx: Tx, { facts: { pressedPart, event } }: Hearing): Promise<void> {
  if (pressedPart) await recordPress(tx, pressedPart, event.quoted[0] ?? null);
}

/** Takes away the buttons of the pressed message, which the question's end has not reached. */
async function closePressed(tx: Tx, { facts: { pressedPart, event }, link }: Hearing, ended: Question): Promise<void> {
  const [providerId] = event.quoted;
  if (pressedPart && providerId)
    await closeCopy(tx, ended, pressedPart, { outcome: await outcomeOf(tx, ended, link.locale), providerId });
}

/** Whether the message may quote a question that is on the person's phone before its send has been recorded. */
export async function mayQuoteUnrecordedQuestion(tx: Tx, channelId: string, event: MessageEvent): Promise<boolean> {
  const [quoted] = event.quoted;
  const link = quoted && event.buttonId === undefined && (await findLink(tx, channelId, { address: event.sender }));
  if (!link) return false;
  const chat = { ownerId: link.ownerId, channelId, chat: event.chat };
  return (await isQuestionInFlight(tx, chat)) && !(await replyWithProviderId(tx, chat, quoted));
}
