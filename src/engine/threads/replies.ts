import { sql } from "kysely";
import { LockBusy } from "../../db/locks.ts";
import { NOW } from "../../db/sql.ts";
import { currentTraceparent } from "../../telemetry/tracing.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { type Access, inThreadVisibleTo } from "../access/access.ts";
import { conflict, exceeded, notFound } from "../api-errors.ts";
import type { Core, Tx } from "../core.ts";
import { deliverReply, routeReply } from "../delivery/enqueue.ts";
import { attachFiles, endsWithFiles, lockFiles } from "../files/attachments.ts";
import { transact } from "../transactions/transaction.ts";
import { endTurn, type TurnEnd } from "./end-turn.ts";
import { lockThread } from "./lock.ts";
import { addMessage, firstWithKey, keyed, type Message, THREAD_ACTIVITY } from "./messages.ts";
import { type Addition, appendAt, closeText, newPartOf } from "./reply-text.ts";
import { NEXT_CHANGE, withThread } from "./threads.ts";
import { TURN_FAILURES, type TurnFailure } from "./turn-failures.ts";

// The life of a reply that is not posted whole: it is started, appended to, and then completed or failed.

export function startReply(
  core: Core,
  access: Access,
  { threadId, key }: { threadId: string; key?: string | null },
): Promise<Message> {
  return withThread(core, access, threadId, async (tx, thread) => {
    const identity = keyed(key, "start");
    const first = await firstWithKey(tx, threadId, identity);
    return first ?? addMessage(tx, thread, { ...identity, role: "ASSISTANT", status: "RUNNING", text: "" });
  });
}

// An append or an activity changes no fact of a decision, so the running reply's own row is the only lock that it takes.

export async function appendReply(core: Core, access: Access, addition: Addition): Promise<Message> {
  // Nearly every append comes where its offset says. Only when it does not is the reply locked and read first.
  const grown =
    (await appendAt(core.db, access, addition, { textLength: addition.offset, cutSurrogate: null })) ??
    (await transact(core, async (tx) => {
      const reply = await lockRunningReply(tx, access, addition.id);
      return appendAt(tx.db, access, { id: reply.id, text: await newPartOf(tx, reply, addition) }, reply);
    }));
  if (!grown) throw exceeded(`A message's text can have ${LIMITS.textCharacters} characters at most.`);
  if (addition.text) core.hints.publish(["messages", grown.threadId]);
  return grown;
}

export function setActivity(
  core: Core,
  access: Access,
  { id, text: activity }: { id: string; text: string | null },
): Promise<Message> {
  return transact(core, async (tx) => {
    const before = await lockRunningReply(tx, access, id);
    await tx.db.updateTable("message").set({ activity, writtenAt: NOW }).where("id", "=", id).execute();
    if (activity !== before.activity) tx.hint("messages", before.threadId);
    return { ...before, activity };
  });
}

interface Completion {
  readonly id: string;
  readonly text?: string | null;
  readonly attachments: readonly string[];
  readonly urgent: boolean;
  /** The position of the last message that the assistant has read, if it has called `takeMessages`. */
  readonly readThrough?: number | null;
}

/** Completing a reply again with the same text and files changes nothing. */
export function completeReply(
  core: Core,
  access: Access,
  { id, text, attachments, urgent, readThrough }: Completion,
): Promise<Message> {
  return withReply(core, access, id, async (tx, reply) => {
    const files = await lockFiles(tx, reply.threadId, attachments);
    const isSameText = (text ?? reply.text) === reply.text;
    if (reply.status === "COMPLETED" && isSameText && (files.length === 0 || (await endsWithFiles(tx, id, files))))
      return reply;
    if (reply.status !== "RUNNING") throw hasEnded(reply);
    await attachFiles(tx, id, files);
    await endTurn(tx, reply, "DONE", { readThrough });
    const closed = await closeText(tx, id, text);
    const routing = await routeReply(
      tx,
      { id: reply.threadId, ownerId: reply.ownerId },
      { ...reply, text: closed.text, hasFiles: reply.hasFiles || files.length > 0 },
    );
    const completed = await endReply(tx, id, {
      ...closed,
      status: "COMPLETED",
      urgent,
      undelivered: routing.undelivered,
    });
    await deliverReply(tx, completed, routing);
    return completed;
  });
}

export function failReply(
  core: Core,
  access: Access,
  { id, detail = null }: { id: string; detail?: string | null },
): Promise<Message> {
  return withReply(core, access, id, async (tx, reply) => {
    if (reply.status === "FAILED" && reply.failureDetail === detail) return reply;
    if (reply.status !== "RUNNING") throw hasEnded(reply);
    const failed = await endAsFailed(tx, id, detail);
    await endTurn(tx, reply, "FAILED", { failure: "ASSISTANT_ERROR" });
    return failed;
  });
}

/** Fails a running reply that was stopped or lost. The caller holds the thread's lock, or its owner's. */
export async function abandonReply(
  tx: Tx,
  reply: Pick<Message, "id" | "turnId">,
  turnEnd: TurnEnd,
  failure: TurnFailure,
): Promise<Message> {
  await endTurn(tx, reply, turnEnd, { failure });
  return endAsFailed(tx, reply.id, TURN_FAILURES[failure]);
}

/** Runs `work` in a transaction that holds the locks of the reply and its thread. */
export function withReply<Result>(
  core: Core,
  access: Access,
  id: string,
  work: (tx: Tx, reply: Message) => Promise<Result>,
): Promise<Result> {
  return transact(core, async (tx) => {
    const found = await tx.db.selectFrom("message").select("threadId").where("id", "=", id).executeTakeFirst();
    if (found) await lockThread(tx, access, found.threadId);
    return work(tx, await lockReply(tx, access, id));
  });
}

async function endAsFailed(tx: Tx, id: string, failureDetail: string | null): Promise<Message> {
  return endReply(tx, id, { ...(await closeText(tx, id)), status: "FAILED", failureDetail });
}

/** Writes the end of a running reply. The caller holds its thread's lock. */
async function endReply(tx: Tx, id: string, ending: Partial<Message>): Promise<Message> {
  const reply = await tx.db
    .updateTable("message")
    .set({ ...ending, activity: null, writtenAt: NOW, completedAt: NOW, traceparent: currentTraceparent() })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
  const change = reply.status === "COMPLETED" ? THREAD_ACTIVITY : sql`updated_at = ${NOW}, changed_at = ${NEXT_CHANGE}`;
  await sql`update thread set ${change} where id = ${reply.threadId}`.execute(tx.db);
  tx.hint("threads", reply.ownerId, reply.threadId);
  tx.hint("messages", reply.threadId);
  return reply;
}

function hasEnded({ status }: Message): Error {
  return status === "FAILED"
    ? conflict("REPLY_FAILED", "This reply has failed or was stopped.")
    : conflict("REPLY_COMPLETED", "This reply is already complete.");
}

async function lockRunningReply(tx: Tx, access: Access, id: string): Promise<Message> {
  const reply = await lockReply(tx, access, id);
  if (reply.status !== "RUNNING") throw hasEnded(reply);
  return reply;
}

async function lockReply(tx: Tx, access: Access, id: string): Promise<Message> {
  const visible = tx.db
    .selectFrom("message")
    .where((where) => where.and({ id, role: "ASSISTANT" }))
    .where(inThreadVisibleTo(access, "message"));
  const locking = visible.selectAll().forNoKeyUpdate();
  const reply = await (tx.mayWait ? locking : locking.skipLocked()).executeTakeFirst();
  if (reply) return reply;
  const skipped = await visible.select("ownerId").executeTakeFirst();
  throw skipped ? new LockBusy("person", skipped.ownerId) : notFound("reply");
}
