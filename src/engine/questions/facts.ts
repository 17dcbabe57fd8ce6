import type { MessageEvent } from "../../channels/kit/events.ts";
import type { Choice } from "../../vocabulary/choices.ts";
import type { Question } from "../threads/end-question.ts";

// All that decides what a message means for its writer's questions. A position orders what a chat was sent and what came
// in from it, and does not depend on any clock.

export interface Facts {
  /** A message from the owner's linked address. */
  readonly event: MessageEvent;
  readonly position: number;
  readonly receivedAt: Date;
  /** Of the person's previous message in their personal chat. Zero if there is none. */
  readonly previousPosition: number;
  readonly currentThreadId: string | null;
  /** The id of the reply that the message quotes. */
  readonly quotedId: string | null;
  /** Loaded only for a message in a personal chat that quotes nothing. */
  readonly lastInChat: Shown | null;
  /** Null outside the provider's threads, and in one that has no reply. */
  readonly lastInBranch: Shown | null;
  /** The chat's questions that are open, have just ended, or are named above. */
  readonly copies: readonly QuestionCopy[];
  /** Null unless the message presses a button of one of the chat's questions. */
  readonly press: Press | null;
  /** Where the message was written, a thread with replies was deleted just now. Its questions went with it. */
  readonly hasLostThread: boolean;
  /** Of the latest reply of another thread shortly before the question that stands last where the message was written. */
  readonly otherThreadPosition: number | null;
  /** The latest comes first. */
  readonly notices: readonly QuestionNotice[];
}

/** A reply, a draft or a template that the chat has, or may have. */
export interface Shown {
  /** Null for a template, which asks for an answer of its own. */
  readonly messageId: string | null;
  readonly position: number;
}

/** What a chat has of one question. */
export interface QuestionCopy {
  readonly question: Question;
  /** When the chat had all of its parts. Null until then, and if it only points to the portal. */
  readonly whole: { readonly position: number; readonly sentAt: Date } | null;
  readonly hasButtons: boolean;
  /** The choices were listed with their numbers or letters. */
  readonly hasMarkers: boolean;
  /** It stands in the provider's thread in which the message was written. */
  readonly isInBranch: boolean;
  /** It may stand in another of the provider's threads, where the person need not have seen it. */
  readonly isInOtherBranch: boolean;
  readonly isAnsweredHere: boolean;
  /** It ended so shortly before the message that the person may have been typing its answer. */
  readonly hasJustEnded: boolean;
}

export interface Press {
  readonly copy: QuestionCopy;
  /** Null if the question has no such button, or its buttons were erased with its text. */
  readonly choice: Choice | null;
  /** Every part above the button has reached the chat. */
  readonly isUnderWhole: boolean;
}

/** Why a message that looks like an answer is none. */
export type Refusal =
  /** It may be meant for something else. */
  | "unclear"
  /** It may be meant for a reply of another thread, which came just before the question. */
  | "otherThread"
  | "notExplicit"
  | "severalChoices"
  | "notAChoice"
  | "changedPress"
  | "incomplete"
  | "unknownButton"
  | "ended";

/** A notice that the chat got about a question. */
export interface QuestionNotice {
  readonly questionId: string;
  readonly reason: Refusal | "waiting" | "reminder";
  readonly position: number;
  readonly toldAt: Date;
  readonly isRecent: boolean;
  readonly isInConversation: boolean;
  /** This chat has answered the question. */
  readonly isAnsweredHere: boolean;
}

/** The provider's time where there is one, since a provider may hand a message in days late. */
export function whenWritten({ event, receivedAt }: Pick<Facts, "event" | "receivedAt">): Date {
  return new Date(Math.min(receivedAt.getTime(), event.sentAtMs ?? Number.POSITIVE_INFINITY));
}
