import type { MessageEvent } from "../../channels/kit/events.ts";
import { latest, SECOND_MS } from "../../util/time.ts";
import { type Choice, choicesFitting } from "../../vocabulary/choices.ts";
import type { AnswerMethod } from "../../vocabulary/events.ts";
import { type Facts, type QuestionCopy, type Refusal, whenWritten } from "./facts.ts";

// Nothing but the owner's clear answer to this very question counts as one. A refused answer costs the person a second
// try, and a wrong one approves something in their name, so every doubt is settled against answering.

/** Words that come sooner than this are an away message, or were being typed when the question or a reminder came. */
const READING_MS = 5 * SECOND_MS;

/** A try at answering that did not count. */
export interface Miss {
  readonly reason: Refusal;
  /** Null for a button that is none of this chat's. */
  readonly copy: QuestionCopy | null;
}

export type Meaning =
  /** Without a choice, the message's own words are the answer. */
  | {
      readonly kind: "answer";
      readonly copy: QuestionCopy;
      readonly choice: Choice | null;
      readonly method: AnswerMethod;
      readonly miss?: never;
    }
  /** A press or a choice and nothing else, so there is nothing for an assistant to read. */
  | { readonly kind: "refused"; readonly miss: Miss }
  /** For the assistant. `words` are those that came with a press, and belong in its question's thread. */
  | { readonly kind: "ordinary"; readonly miss?: Miss; readonly words?: string };

/** The question that a message points at, and how. */
interface Target {
  readonly copy: QuestionCopy;
  /** By naming it, by following it in a thread of the provider's, or only by following it in the chat. */
  readonly by: "quote" | "branch" | "order";
}

const ORDINARY = { kind: "ordinary" } as const;

/** What a message means for its writer's questions. It reads no clock and no database. */
export function interpret(facts: Facts): Meaning {
  return facts.event.buttonId === undefined ? interpretWords(facts) : interpretPress(facts);
}

function interpretPress({ event, press }: Facts): Meaning {
  const copy = press?.copy ?? null;
  const choice = press?.choice ?? null;
  const { label = "", words = "" } = event.editablePress ?? {};
  const repeatsChoice = (text: string): boolean => {
    const [fit, another] = copy ? choicesFitting(copy.question.choices, text, copy.hasMarkers) : [];
    return fit !== undefined && fit.id === choice?.id && !another;
  };
  // Without the button's choice, nobody can tell whether its label was changed.
  const added = [choice ? label : "", words].filter((text) => text.trim() !== "" && !repeatsChoice(text));
  const isChanged = added.length > 0 || event.attachments.length > 0;
  const missed = (reason: Refusal, about = copy): Meaning => {
    const miss = { reason, copy: about };
    return isChanged ? { kind: "ordinary", miss, words: added.join("\n\n") } : { kind: "refused", miss };
  };

  if (copy && !isOpen(copy)) return missed("ended");
  if (!press || !choice) return missed("unknownButton", null);
  if (isChanged) return missed("changedPress");
  return press.isUnderWhole ? { kind: "answer", copy: press.copy, choice, method: "PRESS" } : missed("incomplete");
}

function interpretWords(facts: Facts): Meaning {
  const target = targetOf(facts);
  const hasWords = hasOwnWords(facts.event);
  const text = facts.event.bareText ?? facts.event.text;
  const fitting = ({ question, hasMarkers }: QuestionCopy): Choice[] =>
    hasWords ? choicesFitting(question.choices, text, hasMarkers) : [];
  const refused = (reason: Refusal, copy: QuestionCopy): Meaning => ({ kind: "refused", miss: { reason, copy } });

  const [choice, another] = target ? fitting(target.copy) : [];
  const isFreeText = target !== undefined && hasWords && mayBeFreeText(facts, target);
  if (target && isOpen(target.copy) && (choice || isFreeText)) {
    const doubt = another ? "severalChoices" : doubtAbout(facts, target);
    const method = target.by === "quote" ? "QUOTE" : "WORDS";
    if (!doubt) return { kind: "answer", copy: target.copy, choice: choice ?? null, method };
    if (choice) return refused(doubt, target.copy);
  }

  const meant = copiesInSight(facts).find((copy) => isOpen(copy) && fitting(copy).length > 0);
  if (meant) return refused("unclear", meant);
  if (target && !isOpen(target.copy)) {
    if (choice) return refused("ended", target.copy);
    if (isFreeText && !target.copy.isAnsweredHere)
      return { kind: "ordinary", miss: { reason: "ended", copy: target.copy } };
  }

  const pointedAt = [target?.by === "order" ? undefined : target?.copy, copyOf(facts, facts.quotedId)];
  const quoted = pointedAt.find((copy) => copy && isOpen(copy));
  return quoted ? { kind: "ordinary", miss: { reason: "notAChoice", copy: quoted } } : ORDINARY;
}

function targetOf(facts: Facts): Target | undefined {
  const { event, quotedId, lastInChat, lastInBranch } = facts;
  const pointing = (messageId: string | null | undefined, by: Target["by"]): Target | undefined => {
    const copy = copyOf(facts, messageId);
    return copy && { copy, by };
  };
  // In one of the provider's threads, the person answers what stands last there.
  const hasOtherLast = (messageId: string | null | undefined): boolean =>
    lastInBranch !== null && lastInBranch.messageId !== messageId;

  if (event.quoted.length === 0)
    return hasOtherLast(lastInChat?.messageId) ? undefined : pointing(lastInChat?.messageId, "order");
  return event.quotesRoot && hasOtherLast(quotedId)
    ? pointing(lastInBranch?.messageId, "branch")
    : pointing(quotedId, "quote");
}

/** The questions that the message could be meant for. Quoting a reply, or writing under one, rules the others out. */
function copiesInSight({ event, copies, quotedId, lastInBranch }: Facts): readonly QuestionCopy[] {
  if (!quotedId && !lastInBranch) return copies;
  const namesOneReply = quotedId !== null && !event.quotesRoot;
  return copies.filter(({ question, isInBranch }) => question.messageId === quotedId || (isInBranch && !namesOneReply));
}

/** Why the message may mean something other than its target. Null if it cannot. */
function doubtAbout(facts: Facts, { copy, by }: Target): Refusal | null {
  const { event, position } = facts;
  const { whole, question } = copy;
  if (!whole || whole.position > position) return by === "quote" ? "incomplete" : "unclear";
  // Every message in a Slack thread quotes its first, whatever it is about.
  if (by === "quote") return event.quotesRoot && event.branch && hasRival(facts, copy) ? "unclear" : null;

  if (question.explicit) return "notExplicit";
  // A message without the provider's time may have been delayed for days.
  if (event.sentAtMs === undefined || event.sentAtMs <= whole.sentAt.getTime()) return "unclear";
  if (by === "order" && copy.isInOtherBranch) return "unclear";
  if (hasRival(facts, copy) || followsOtherNotice(facts, copy, whole.position)) return "unclear";
  return followsOtherThread(facts, copy) ? "otherThread" : null;
}

/** Whether another question there is open, or has just ended without this chat's answer. */
function hasRival(facts: Facts, copy: QuestionCopy): boolean {
  const near = facts.event.quotesRoot ? copiesInSight(facts) : facts.copies;
  const isRival = (other: QuestionCopy): boolean => isOpen(other) || (other.hasJustEnded && !other.isAnsweredHere);
  return facts.hasLostThread || near.some((other) => other !== copy && isRival(other));
}

/** A notice about another question stands under this one, until the chat has answered that and been told of this. */
function followsOtherNotice({ event, notices }: Facts, { question }: QuestionCopy, askedAt: number): boolean {
  const since = notices.filter(
    ({ position, isInConversation }) => position > askedAt && (isInConversation || !event.quotesRoot),
  );
  return since.some(
    ({ questionId, isAnsweredHere }, index) => questionId !== question.id && (index === 0 || !isAnsweredHere),
  );
}

/** Writing in between shows that the person has dealt with the other thread's reply. Repeating a refused choice does not. */
function followsOtherThread(
  { otherThreadPosition, previousPosition, notices }: Facts,
  { question }: QuestionCopy,
): boolean {
  if (otherThreadPosition !== null && otherThreadPosition > previousPosition) return true;
  return notices.some(({ questionId, reason }) => questionId === question.id && reason === "otherThread");
}

function mayBeFreeText(facts: Facts, { copy: { question, whole }, by }: Target): boolean {
  if (!question.freeText) return false;
  if (by === "quote") return true;
  const reminder = facts.notices.find(({ reason, position }) => reason === "reminder" && position < facts.position);
  if (!whole || whenWritten(facts).getTime() - latest(whole.sentAt, reminder?.toldAt).getTime() < READING_MS)
    return false;
  return by === "branch" || (facts.previousPosition < whole.position && facts.currentThreadId === question.threadId);
}

/** A note beside a forward is about that forward. So is a note beside a file or a passage, unless it quotes the question. */
function hasOwnWords({ text, attachments, excerpts = [], quoted, forwarded, cannotAnswer }: MessageEvent): boolean {
  if (forwarded || cannotAnswer || excerpts.some(({ kind }) => kind === "forward")) return false;
  if (quoted.length === 0 && (excerpts.length > 0 || attachments.length > 0)) return false;
  return text.trim() !== "" || attachments.length > 0;
}

function copyOf({ copies }: Facts, messageId: string | null | undefined): QuestionCopy | undefined {
  return copies.find(({ question }) => question.messageId === messageId);
}

function isOpen({ question }: QuestionCopy): boolean {
  return question.state === "OPEN";
}
