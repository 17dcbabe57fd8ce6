import assert from "node:assert";
import { type RawBuilder, sql } from "kysely";
import { v7 as newId } from "uuid";
import { hasVisibleText } from "../../channels/kit/markup/visible.ts";
import type { Row } from "../../db/database.ts";
import { fromNow, jsonb, NOW } from "../../db/sql.ts";
import { isLongerThan } from "../../util/text.ts";
import { SECOND_MS } from "../../util/time.ts";
import { type Choice, comparable } from "../../vocabulary/choices.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { isCarried } from "../../vocabulary/outcomes.ts";
import type { Access } from "../access/access.ts";
import { badInput, conflict, exceeded, notFound } from "../api-errors.ts";
import { withdrawOpenApprovals } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { deliverReply, routeReply } from "../delivery/enqueue.ts";
import { readChannelOutcomes } from "../delivery/outcomes.ts";
import { type ThreadName, withNamedThread } from "../threads/by-key.ts";
import { type Question, withdrawOpenQuestions } from "../threads/end-question.ts";
import { addMessage, firstWithKey, keyed } from "../threads/messages.ts";
import { recordQuestion } from "../threads/question-events.ts";
import type { Thread } from "../threads/threads.ts";
import { assertOpen, isHeld, renewLease } from "../turns/open-turn.ts";
import { suspendForAnswer } from "../turns/release.ts";
import { currentQuestion } from "./questions.ts";

export interface QuestionContent {
  readonly text: string;
  readonly detail: string | null;
  readonly choices: readonly Choice[];
  readonly freeText: boolean;
  readonly explicit: boolean;
  readonly urgent: boolean;
  readonly remindEverySeconds?: number | null;
  readonly startTurn: boolean;
}

interface NewQuestion extends QuestionContent {
  readonly thread: ThreadName;
  readonly turnId?: string | null;
  /** The turn's reply, which tells the attempt that asks from a later one. */
  readonly replyId?: string | null;
  readonly key?: string | null;
  readonly expiresInSeconds: number;
  readonly requireDelivery: boolean;
}

interface QuestionToAdd extends QuestionContent {
  readonly expiresAt: Date | RawBuilder<Date>;
  readonly identity?: ReturnType<typeof keyed>;
  readonly turn?: Row<"turn">;
  readonly approvalId?: string;
}

/** Stores a reply that carries a question. A repeated key returns the first question, in its present state. */
export function askQuestion(core: Core, access: Access, asked: NewQuestion): Promise<Question> {
  refuseUnanswerable(asked);
  const { turnId, replyId, key, text, detail, choices, explicit, startTurn } = asked;
  return withNamedThread(core, access, asked.thread, async (tx, thread) => {
    const threadId = thread.id;
    const identity = keyed(
      key,
      explicit ? "ask explicitly" : "ask",
      text,
      detail,
      ...choices.map(({ id, label }) => [id, label]),
    );
    const first = await firstWithKey(tx, threadId, identity);
    const turn = turnId ? await turnOf(tx, threadId, turnId) : undefined;
    if (turn && (replyId || !first)) assertOpen(turn, { turnId: turn.id, replyId });
    if (turn) await renewLease(tx, turn);
    if (first) return askAgain(tx, first.id, turn);

    if (turn) await withdrawEarlierAttempts(tx, turn);
    const expiresAt = fromNow(asked.expiresInSeconds * SECOND_MS);
    const question = await addQuestion(tx, thread, { ...asked, expiresAt, identity, turn });
    if (asked.requireDelivery) await refuseUncarried(tx, question.messageId);
    if (turn && !startTurn) await suspendForAnswer(tx, turn);
    return question;
  });
}

/** For a run that asks something new. It has gone another way than the earlier ones, and will not act on what they asked. */
export async function withdrawEarlierAttempts(tx: Tx, { id: turnId, attempt }: Row<"turn">): Promise<void> {
  const isEarlier = sql<boolean>`turn_attempt < ${attempt}`;
  await withdrawOpenQuestions(tx, { turnId }, isEarlier);
  await withdrawOpenApprovals(tx, { turnId }, isEarlier);
}

/** The one way in which a question is asked. The caller holds the thread's lock, or its owner's. */
export async function addQuestion(tx: Tx, thread: Thread, asked: QuestionToAdd): Promise<Question> {
  const { text, detail, choices, freeText, explicit, urgent, startTurn, expiresAt, identity, turn, approvalId } = asked;
  const { remindEverySeconds } = asked;
  const { id: threadId, ownerId } = thread;
  await refuseTooMany(tx, threadId);
  const { id: turnId, conversationId, answerMode } = turn ?? {};
  const routing = await routeReply(tx, thread, { text, conversationId });
  const reply = await addMessage(tx, thread, {
    ...identity,
    role: "ASSISTANT",
    status: "COMPLETED",
    text,
    urgent,
    turnId,
    conversationId,
    answerMode,
    undelivered: routing.undelivered,
  });
  const question = await tx.db
    .insertInto("question")
    .values({
      id: newId(),
      messageId: reply.id,
      threadId,
      ownerId,
      turnId,
      turnAttempt: turn?.attempt,
      approvalId,
      detail,
      choices: jsonb([...choices]),
      freeText,
      explicit,
      startTurn,
      expiresAt,
      remindEverySeconds,
      remindAt: remindEverySeconds ? fromNow(remindEverySeconds * SECOND_MS) : null,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  await recordQuestion(tx, question, reply.text);
  await deliverReply(tx, reply, routing, question);
  return question;
}

/** A turn that repeats a question of its own waits for it once more, if it is still open. */
async function askAgain(tx: Tx, messageId: string, turn: Row<"turn"> | undefined): Promise<Question> {
  const question = (await currentQuestion(tx, { messageId })) ?? assert.fail("the key is a question's");
  if (question.state !== "OPEN" || question.turnId !== turn?.id || !isHeld(turn)) return question;
  await tx.db.updateTable("question").set({ turnAttempt: turn.attempt }).where("id", "=", question.id).execute();
  if (!question.startTurn) await suspendForAnswer(tx, turn);
  return question;
}

export function refuseUnanswerable(
  { text, detail, choices, freeText, explicit }: QuestionContent,
  labelField = "choices.label",
): void {
  if (isLongerThan(text + (detail ?? ""), LIMITS.questionCharacters))
    throw exceeded(`text and detail together can have ${LIMITS.questionCharacters} characters at most.`, "text");
  if (!hasVisibleText(text)) throw badInput("text", "it shows nothing.");
  if (explicit && freeText) throw badInput("explicit", "it takes only a choice, so it cannot go with freeText.");
  if (choices.length === 0 && !freeText) throw badInput("choices", "give some, or set freeText.");
  for (const [index, { id, label }] of choices.entries()) {
    const earlier = choices.slice(0, index);
    if (earlier.some((other) => other.id === id)) throw badInput("choices.id", `"${id}" is given twice.`);
    if (comparable(label) === "") throw badInput(labelField, `"${label}" cannot be typed as an answer.`);
    const twin = earlier.find((other) => comparable(other.label) === comparable(label));
    if (twin) throw badInput(labelField, `a typed answer could not tell "${twin.label}" from "${label}".`);
  }
}

async function refuseTooMany(tx: Tx, threadId: string): Promise<void> {
  const open = await tx.db
    .selectFrom("question")
    .select("id")
    .where((where) => where.and({ threadId, state: "OPEN" }))
    .where("expiresAt", ">", NOW)
    .execute();
  if (open.length >= LIMITS.openQuestionsOfThread)
    throw exceeded(`A thread can have ${LIMITS.openQuestionsOfThread} open questions at most.`);
}

/** Comes after the deliveries are made, so that it goes by their own decisions. The refusal rolls them back. */
async function refuseUncarried(tx: Tx, messageId: string): Promise<void> {
  if (!isCarried((await readChannelOutcomes(tx.db, [messageId])).flat()))
    throw conflict("NO_CHANNEL", "No channel would carry the question, so it was not asked.");
}

async function turnOf(tx: Tx, threadId: string, turnId: string): Promise<Row<"turn">> {
  const turn = await tx.db
    .selectFrom("turn")
    .selectAll()
    .where((where) => where.and({ id: turnId, threadId }))
    .executeTakeFirst();
  if (!turn) throw notFound("turn");
  return turn;
}
