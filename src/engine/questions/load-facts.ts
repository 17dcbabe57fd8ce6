import { sql } from "kysely";
import { validate as isUuid } from "uuid";
import type { Tx } from "../core.ts";
import { loadSentParts, type SentPart } from "../delivery/question-copies.ts";
import { questionIdOf } from "../delivery/render/question.ts";
import { endQuestion, IS_OVERDUE, type Question } from "../threads/end-question.ts";
import {
  hasLostThread,
  isAnsweredIn,
  isInBranch,
  isWhileTyping,
  lastReplyIn,
  lastReplyInBranch,
  otherThreadBefore,
  type Place,
  partsIn,
  replyWithProviderId,
} from "./chat-history.ts";
import { type Facts, type Press, type QuestionCopy, whenWritten } from "./facts.ts";
import { loadNotices } from "./notices.ts";

/** Two open questions already keep a bare choice from counting, so more than this only names another in the notice. */
const COPIES_MAX = 100;

type Heard = Pick<Facts, "event" | "position" | "receivedAt" | "previousPosition">;

export interface LoadedFacts extends Facts {
  /** The message that has the pressed button. */
  readonly pressedPart?: SentPart;
}

/** Undefined for a message that can concern no question, as most cannot. The caller holds the owner's lock. */
export async function loadFacts(
  tx: Tx,
  place: Place,
  heard: Heard,
  hasRecentWait: boolean,
): Promise<LoadedFacts | undefined> {
  const { event } = heard;
  // Only the first id names the very message. A mail also lists all the earlier mails of its thread.
  const [quoted] = event.quoted;
  const isPress = event.buttonId !== undefined;
  const quotedId = (!isPress && quoted !== undefined && (await replyWithProviderId(tx, place, quoted))) || null;
  if (!isPress && !quotedId && !hasRecentWait) return undefined;

  const lastInChat = !isPress && quoted === undefined && event.personal ? await lastReplyIn(tx, place) : null;
  const lastInBranch = isPress || (quotedId && !event.quotesRoot) ? null : await lastReplyInBranch(tx, place);
  const pressedId = questionIdOf(event.buttonId ?? "");
  const writtenAt = whenWritten(heard);
  const copies = await loadCopies(tx, place, writtenAt, {
    id: isUuid(pressedId) && !event.forwarded ? pressedId : null,
    messageIds: [quotedId, lastInChat?.messageId, lastInBranch?.messageId].flatMap((id) => id ?? []),
  });

  const pressed = event.forwarded ? undefined : copies.find(({ question }) => question.id === pressedId);
  const isChain = event.quotesRoot === true;
  const last = lastInChat ?? lastInBranch;
  const lastCopy = copies.find(({ question }) => question.messageId === last?.messageId);
  const otherThread =
    last && lastCopy && (await otherThreadBefore(tx, place, lastCopy, { ...last, onlyInBranch: isChain }));
  return {
    ...heard,
    currentThreadId: place.conversation.currentThreadId,
    quotedId,
    lastInChat,
    lastInBranch,
    copies,
    ...(pressed ? await loadPress(tx, place, pressed, event.buttonId) : { press: null }),
    hasLostThread:
      copies.length > 0 && (await hasLostThread(tx, place, writtenAt, isChain ? { rootId: quotedId } : undefined)),
    otherThreadPosition: otherThread?.position ?? null,
    notices: await loadNotices(tx, place),
  };
}

/** A part that the provider has accepted. */
interface Arrival {
  readonly place: number;
  readonly position: number;
  readonly sentAt: string;
  readonly hasChoices: boolean;
}

interface StoredCopy extends Question {
  readonly isOverdue: boolean;
  readonly copy: Omit<QuestionCopy, "question" | "whole">;
  /** Oldest first. */
  readonly arrivals: readonly Arrival[] | null;
}

/** The named questions and those that are open or have just ended, as far as the chat has a part of them. */
async function loadCopies(
  tx: Tx,
  place: Place,
  writtenAt: Date,
  named: { readonly id: string | null; readonly messageIds: readonly string[] },
): Promise<QuestionCopy[]> {
  const { ownerId, channelId, chat, conversation } = place;
  const isNamed = sql`(question.id = ${named.id} or question.message_id = any(${named.messageIds}::uuid[])) is true`;
  const hasJustEnded = isWhileTyping(sql`ended_at`, writtenAt);
  const { rows } = await sql<StoredCopy>`
    select question.*, ${IS_OVERDUE} as is_overdue, copy, arrivals
    from (
      select * from question where id = ${named.id} or message_id = any(${named.messageIds}::uuid[])
      union select * from question where owner_id = ${ownerId} and ended_at is null
      union select * from question where owner_id = ${ownerId} and ${hasJustEnded}) question,
    lateral (
      select max(outbound.position) as position,
        json_build_object(
          'hasButtons', bool_or(operation -> 'buttons' is not null),
          'hasMarkers', bool_or((operation -> 'question' ->> 'isNumbered')::bool) is true,
          'isInBranch', bool_or(${isInBranch(place)}) is true,
          'isInOtherBranch', bool_or(exists (
            select from thread join conversation other on other.id = coalesce(delivery.conversation_id, thread.conversation_id)
            where thread.id = delivery.thread_id and other.channel_id = ${channelId} and other.chat = ${chat}
              and other.branch <> '' and other.id <> ${conversation.id})),
          'isAnsweredHere', ${isAnsweredIn(place)},
          'hasJustEnded', (${hasJustEnded}) is true) as copy,
        json_agg(json_build_object('place', operation -> 'place', 'position', outbound.position, 'sentAt', sent_at,
          'hasChoices', operation -> 'question' is not null) order by outbound.position)
          filter (where sent_at is not null and operation is not null) as arrivals
      from ${partsIn(place)} where delivery.message_id = question.message_id and kind = 'REPLY' having count(*) > 0) parts
    where question.owner_id = ${ownerId}
    order by ${isNamed} desc, ended_at is null desc, parts.position desc limit ${COPIES_MAX}`.execute(tx.db);

  const copies: QuestionCopy[] = [];
  for (const { isOverdue, copy, arrivals, ...stored } of rows) {
    const question = isOverdue ? await endQuestion(tx, stored, { state: "EXPIRED" }) : stored;
    copies.push({ ...copy, question, whole: wholeOf(arrivals ?? []), hasJustEnded: isOverdue || copy.hasJustEnded });
  }
  return copies;
}

function wholeOf(arrivals: readonly Arrival[]): QuestionCopy["whole"] {
  const places = arrivals.map(({ place }) => place);
  const last = arrivals.find(({ hasChoices, place }) => hasChoices && hasAllBefore(place, places));
  return last ? { position: last.position, sentAt: new Date(last.sentAt) } : null;
}

/** Each send has buttons of its own, so the stored parts say which message was pressed, and for which choice. */
async function loadPress(
  tx: Tx,
  { channelId, chat }: Place,
  copy: QuestionCopy,
  buttonId: string | undefined,
): Promise<{ press: Press; pressedPart?: SentPart }> {
  const parts = (await loadSentParts(tx, copy.question)).filter(
    (part) => part.channelId === channelId && part.chat === chat,
  );
  const indexIn = ({ post }: SentPart): number => post?.buttons?.findIndex(({ id }) => id === buttonId) ?? -1;
  const pressedPart = parts.findLast((part) => indexIn(part) >= 0);
  const choice = (pressedPart && copy.question.choices[indexIn(pressedPart)]) ?? null;
  const places = parts.flatMap(({ post, sentAt }) => (post && sentAt ? post.place : []));
  return { press: { copy, choice, isUnderWhole: hasAllBefore(pressedPart?.post?.place ?? 0, places) }, pressedPart };
}

function hasAllBefore(last: number, places: readonly number[]): boolean {
  return Array.from({ length: last }).every((_, place) => places.includes(place));
}
