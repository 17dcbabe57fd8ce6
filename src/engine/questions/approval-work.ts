import { GraphQLError } from "graphql";
import { sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { fromNow, NOW } from "../../db/sql.ts";
import { SECOND_MS } from "../../util/time.ts";
import { EVERY_THREAD } from "../access/access.ts";
import { type Approval, lockApproval } from "../approvals/approvals.ts";
import { announceProgress } from "../approvals/approvers.ts";
import { escalate, TO_ESCALATE } from "../approvals/escalation.ts";
import type { Core, Tx } from "../core.ts";
import { localeOf } from "../people/people.ts";
import { lockThread } from "../threads/lock.ts";
import { resumeTurn } from "../threads/suspension.ts";
import { createThreadIn, markThreadChanged, readThreadByKey } from "../threads/threads.ts";
import { lockPerson } from "../transactions/locks.ts";
import { transact } from "../transactions/transaction.ts";
import type { Queue } from "../work/queue.ts";
import { showEnding } from "./approval-ending.ts";
import { addQuestion } from "./ask.ts";
import { questionFor } from "./votes.ts";

// What an approval does without a caller. Each step is one transaction for one person, so a busy person holds up nobody.

const STEPS_AT_ONCE = 8;
const ASK_AGAIN_MS = 10 * SECOND_MS;

type Approver = Row<"approver"> & { readonly personId: string };

/** Asks each approver when their time has come, and shows them how the approval has ended. */
export function approverQueue(core: Core): Queue {
  return {
    name: "approvers",
    rows: sql`select id, due_at from approver`,
    wakesOn: ["approvalsDue"],
    concurrency: STEPS_AT_ONCE,
    async work({ id, ending }) {
      try {
        await transact(core, (tx) => attendTo(tx, id), { signal: ending });
      } catch (err) {
        if (!(err instanceof GraphQLError)) throw err;
        // Their thread is full, for example. Until that changes they count as out of reach, and others are asked.
        core.log.warn({ err, id }, "an approver could not be asked");
        await dueApprover(core, id)
          .set({ dueAt: fromNow(ASK_AGAIN_MS) })
          .where("questionId", "is", null)
          .execute();
        core.hints.publish(["approvalsDue"]);
      }
    },
  };
}

/** Expires approvals, escalates them ahead of time, and resumes the turns that waited for them. */
export function approvalQueue(core: Core): Queue {
  return {
    name: "approvals",
    rows: sql`select id, due_at from approval union all select id, now() from (${TO_ESCALATE}) short`,
    wakesOn: ["approvalsDue"],
    concurrency: STEPS_AT_ONCE,
    async work({ id, ending }) {
      const approval = await transact(core, async (tx) => {
        const current = await lockApproval(tx, id);
        if (current?.state === "OPEN") await escalate(tx, id);
        return current;
      });
      if (approval?.endedAt && approval.dueAt)
        await transact(core, (tx) => resumeWaitingTurn(tx, approval), { signal: ending });
    },
  };
}

function dueApprover({ db }: Core | Tx, id: string) {
  return db.updateTable("approver").where("id", "=", id).where("dueAt", "<=", NOW);
}

async function attendTo(tx: Tx, id: string): Promise<void> {
  const read = tx.db.selectFrom("approver").selectAll().where("id", "=", id).where("dueAt", "<=", NOW);
  const found = await read.executeTakeFirst();
  if (!found) return;
  if (found.personId !== null) await lockPerson(tx, found.personId);
  const approval = await lockApproval(tx, found.approvalId);
  const approver = await read.executeTakeFirst();
  if (!approval || !approver) return;
  await dueApprover(tx, id).set({ dueAt: null }).execute();
  const { personId, questionId } = approver;
  if (personId === null) return;
  if (questionId) await showEnding(tx, approval, questionId);
  else await ask(tx, approval, { ...approver, personId });
}

/** The approval is open and locked, so nobody is asked after its end. */
async function ask(tx: Tx, approval: Approval, { id, personId: ownerId }: Approver): Promise<void> {
  const { request, assistantId, expiresAt } = approval;
  if (!request) return;
  const { threadKey: key, title, topics, takesTurns } = request;
  const access = assistantId ? { assistantId } : EVERY_THREAD;
  const thread =
    (await readThreadByKey(tx.db, { ownerId, assistantId, key })) ??
    (await createThreadIn(tx, access, { ownerId, key, title, topics, takesTurns, pushMode: "FOLLOW_RULES" }));
  const content = questionFor(request, await localeOf(tx.db, ownerId));
  const question = await addQuestion(tx, thread, { ...content, expiresAt, approvalId: approval.id });
  await tx.db.updateTable("approver").set({ questionId: question.id }).where("id", "=", id).execute();
  await announceProgress(tx, approval.id);
  await escalate(tx, approval.id);
}

async function resumeWaitingTurn(tx: Tx, { id, turnId, threadId }: Approval): Promise<void> {
  const thread = threadId && (await lockThread(tx, EVERY_THREAD, threadId));
  const { numUpdatedRows } = await tx.db
    .updateTable("approval")
    .set({ dueAt: null })
    .where("id", "=", id)
    .where("dueAt", "is not", null)
    .executeTakeFirst();
  if (!thread || numUpdatedRows === 0n) return;
  await resumeTurn(tx, { id, turnId });
  await markThreadChanged(tx, thread);
}
