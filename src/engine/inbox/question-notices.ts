import { wordingFor } from "../../language/speak.ts";
import type { Wording } from "../../language/wording.ts";
import { claimWaitNotice } from "../approvals/approvals.ts";
import type { Tx } from "../core.ts";
import type { Place } from "../questions/chat-history.ts";
import type { Facts, QuestionCopy, QuestionNotice } from "../questions/facts.ts";
import type { Miss } from "../questions/interpret.ts";
import type { LoadedFacts } from "../questions/load-facts.ts";
import { openingOf, recordNotice } from "../questions/notices.ts";
import { outcomeOf } from "../threads/end-question.ts";
import { currentTurnOf } from "../turns/current.ts";
import { type InboundMessage, queueNoticeTo } from "./inbound-message.ts";
import type { Link } from "./links.ts";

// What a chat is told when a message is no answer, so that a person who writes is never met with silence.

/** A message that may concern a question, while it is being handled. */
export interface Hearing {
  readonly message: InboundMessage;
  readonly link: Link;
  readonly place: Place;
  readonly facts: LoadedFacts;
}

/** Says why a press or a choice did not count, unless the chat's last message has just said so. */
export async function tellOfRefusal(tx: Tx, hearing: Hearing, miss: Miss): Promise<void> {
  if (!standsLast(hearing.facts, miss)) await tellOfMiss(tx, hearing, miss);
}

/** Answers a message that has been stored for the assistant. It says once for each wait what holds the message up. */
export async function tellAfterMessage(
  tx: Tx,
  hearing: Hearing,
  { miss, threadId }: { miss: Miss | undefined; threadId: string },
): Promise<void> {
  const [turn] = hearsOfTurns(tx, hearing.message) ? await currentTurnOf(tx.db, { threadId }) : [];
  const waitsForId = turn?.waitsForId ?? null;
  const wasTold = (reason: QuestionNotice["reason"]): boolean =>
    hearing.facts.notices.some((notice) => notice.questionId === waitsForId && notice.reason === reason);
  const isSameQuestion = miss?.copy?.question.id === waitsForId;
  const isWaitNew = waitsForId !== null && !wasTold("waiting");

  const isCovered = isSameQuestion && (isWaitNew || (miss?.reason === "notAChoice" && wasTold(miss.reason)));
  if (miss && !isCovered) await tellOfMiss(tx, hearing, miss);
  if (turn?.waitsForApproval) await tellOfApproval(tx, hearing, threadId);
  if (!isWaitNew) return;

  const { waiting, whileWaiting } = wordingOf(hearing);
  const opening = miss && isSameQuestion ? await explain(tx, hearing, miss) : waiting;
  const copy = hearing.facts.copies.find(({ question }) => question.id === waitsForId);
  await tell(tx, hearing, [opening, ...(await directionsTo(tx, hearing, copy)), whileWaiting].join("\n"));
  await recordNotice(tx, hearing.place, { questionId: waitsForId, reason: "waiting" });
}

/** Says once for each approval that the thread's turn waits for other people, which holds the message up. */
async function tellOfApproval(tx: Tx, hearing: Hearing, threadId: string): Promise<void> {
  const { ownerId, locale } = hearing.link;
  if (!(await claimWaitNotice(tx, { ownerId, threadId }))) return;
  const { approvals, questions } = wordingFor(locale);
  await tell(tx, hearing, `${approvals.turnWaits}\n${questions.whileWaiting}`);
}

/** A chat whose messages can be edited shows a question's outcome in the question itself. */
export function showsOutcomes({ channel, event: { sender: address, chat, branch, route } }: InboundMessage): boolean {
  return channel.transport?.canEdit?.({ address, chat, branch, route }) === true;
}

export function tell(tx: Tx, { message, link }: Hearing, text: string): Promise<void> {
  return queueNoticeTo(tx, message, link, () => text);
}

/** In tool mode, the sender hears nothing about a turn. */
function hearsOfTurns(tx: Tx, { channel, event }: InboundMessage): boolean {
  return tx.catalog.current.behaviourOf(channel, event.route).answer === "POST";
}

async function tellOfMiss(tx: Tx, hearing: Hearing, miss: Miss): Promise<void> {
  const canTryAgain = miss.copy?.question.state === "OPEN" && miss.reason !== "incomplete";
  const directions = canTryAgain ? await directionsTo(tx, hearing, miss.copy) : [];
  await tell(tx, hearing, [await explain(tx, hearing, miss), ...directions].join("\n"));
}

/** The reason as a sentence, which is recorded as told. */
async function explain(tx: Tx, hearing: Hearing, { reason, copy }: Miss): Promise<string> {
  const { refusals, alreadyEnded } = wordingOf(hearing);
  if (!copy) return refusals.unknownButton;
  await recordNotice(tx, hearing.place, { questionId: copy.question.id, reason });
  if (reason === "ended") return alreadyEnded(await outcomeOf(tx, copy.question, hearing.link.locale));
  return refusals[reason === "otherThread" ? "unclear" : reason];
}

/** Which question is meant, and how to answer it. Its text is repeated only in a personal chat that has it already. */
async function directionsTo(tx: Tx, hearing: Hearing, copy: QuestionCopy | null | undefined): Promise<string[]> {
  const { named, howToAnswer, inPortal } = wordingOf(hearing);
  if (!copy?.whole) return [inPortal(tx.publicUrl)];
  const { question, hasButtons } = copy;
  const how = howToAnswer[hasButtons ? "buttons" : question.freeText ? "words" : "choices"];
  const name = hearing.message.event.personal ? [named(await openingOf(tx, question.messageId))] : [];
  return [...name, how, inPortal(tx.publicUrl)];
}

/** A quote or a press is a new try, and is always answered. */
function standsLast({ notices: [last], lastInChat }: Facts, { reason, copy }: Miss): boolean {
  if (!last?.isRecent || !last.isInConversation || !lastInChat || reason === "ended") return false;
  return last.position > lastInChat.position && last.questionId === copy?.question.id && last.reason === reason;
}

function wordingOf({ link }: Hearing): Wording["questions"] {
  return wordingFor(link.locale).questions;
}
