import assert from "node:assert";
import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { v7 as newId } from "uuid";
import type { ApprovalRequest } from "../../db/json-columns.ts";
import { fromNow, jsonb } from "../../db/sql.ts";
import { LANGUAGES } from "../../language/languages.ts";
import { digestOf } from "../../util/text.ts";
import { SECOND_MS } from "../../util/time.ts";
import { type Access, canSeePerson } from "../access/access.ts";
import { apiError, badInput, conflict } from "../api-errors.ts";
import { type Approval, lockApproval, recordApproval } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { digestOfQuestion } from "../threads/question-events.ts";
import type { Turn } from "../threads/turn-queue.ts";
import { transact } from "../transactions/transaction.ts";
import { assertOpen, isHeld, renewLease, withTurn } from "../turns/open-turn.ts";
import { suspendForAnswer } from "../turns/release.ts";
import { refuseUnanswerable, withdrawEarlierAttempts } from "./ask.ts";
import { questionFor } from "./votes.ts";

interface NewApproval {
  readonly key: string;
  readonly turnId?: string | null;
  /** The turn's reply, which tells the attempt that asks from a later one. */
  readonly replyId?: string | null;
  readonly approvers: readonly { readonly personId: string; readonly afterSeconds: number }[];
  readonly quorum: number;
  readonly expiresInSeconds: number;
  readonly request: ApprovalRequest;
}

/** Stores an approval, whose questions approval-work.ts then asks. A repeated key returns the first, in its present state. */
export function requestApproval(core: Core, access: Access, asked: NewApproval): Promise<Approval> {
  refuseImpossible(access, asked);
  const { turnId, replyId } = asked;
  if (!turnId) {
    return transact(core, async (tx) => (await firstWithKey(tx, access, asked)) ?? store(tx, access, asked));
  }
  return withTurn(core, access, turnId, async (tx, turn) => {
    if (asked.approvers.some(({ personId }) => personId === turn.ownerId))
      throw badInput(
        "approvers.personId",
        `"${turn.ownerId}" is the turn's owner, who cannot approve their own request.`,
      );
    const first = await firstWithKey(tx, access, asked);
    if (replyId || !first) assertOpen(turn, { turnId, replyId });
    await renewLease(tx, turn);
    if (first && (first.state !== "OPEN" || !isHeld(turn))) return first;

    if (!first) await withdrawEarlierAttempts(tx, turn);
    else await tx.db.updateTable("approval").set({ turnAttempt: turn.attempt }).where("id", "=", first.id).execute();
    const approval = first ?? (await store(tx, access, asked, turn));
    await suspendForAnswer(tx, turn);
    return approval;
  });
}

function refuseImpossible(access: Access, { approvers, quorum, expiresInSeconds, request }: NewApproval): void {
  if (!approvers.every(({ personId }) => canSeePerson(access, personId)))
    throw apiError("FORBIDDEN", "This token reaches only one person, so it cannot ask others for an approval.");
  for (const [index, { personId, afterSeconds }] of approvers.entries()) {
    if (approvers.slice(0, index).some((other) => other.personId === personId))
      throw badInput("approvers.personId", `"${personId}" is named twice.`);
    if (afterSeconds >= expiresInSeconds) {
      const when = `after ${afterSeconds} s, but the approval expires after ${expiresInSeconds} s`;
      throw badInput("approvers.afterSeconds", `"${personId}" would be asked ${when}.`);
    }
  }
  if (quorum > approvers.length)
    throw badInput("quorum", `${quorum} is more than the number of approvers, which is ${approvers.length}.`);
  // A label that is given must differ from the other one's default in whichever language an approver reads.
  const labelField = request.rejectLabel ? "rejectLabel" : "approveLabel";
  for (const language of LANGUAGES) refuseUnanswerable(questionFor(request, language), labelField);
}

async function firstWithKey(tx: Tx, access: Access, asked: NewApproval): Promise<Approval | undefined> {
  const first = await tx.db
    .selectFrom("approval")
    .select(["id", "keyDigest"])
    .where("key", "=", asked.key)
    .where(sql`coalesce(assistant_id, '')`, "=", access.assistantId ?? "")
    .where(sql`coalesce(turn_id::text, '')`, "=", asked.turnId ?? "")
    .executeTakeFirst();
  if (first && first.keyDigest !== keyDigestOf(asked))
    throw conflict("KEY_REUSED", "This key was used for a different approval.");
  return first && lockApproval(tx, first.id);
}

/** The deadline is left out, since a caller that repeats the call may well compute a new one. */
function keyDigestOf({ approvers, quorum, request }: NewApproval): string {
  const { threadKey, text, detail, approveLabel, rejectLabel } = request;
  const named = approvers.map(({ personId, afterSeconds }) => JSON.stringify([personId, afterSeconds])).sort();
  return digestOf(threadKey, text, detail, approveLabel, rejectLabel, quorum, named);
}

async function store(tx: Tx, access: Access, asked: NewApproval, turn?: Turn): Promise<Approval> {
  const { key, quorum, request, approvers } = asked;
  await refuseUnknown(tx, asked);
  const salt = randomBytes(16).toString("hex");
  const expiresAt = fromNow(asked.expiresInSeconds * SECOND_MS);
  const approval = await tx.db
    .insertInto("approval")
    .values({
      id: newId(),
      assistantId: access.assistantId,
      key,
      keyDigest: keyDigestOf(asked),
      request: jsonb(request),
      quorum,
      salt,
      digest: digestOfQuestion({ ...questionFor(request, "en"), salt }),
      expiresAt,
      dueAt: expiresAt,
      turnId: turn?.id,
      turnAttempt: turn?.attempt,
      threadId: turn?.threadId,
      ownerId: turn?.ownerId,
    })
    .onConflict((taken) => taken.doNothing())
    .returningAll()
    .executeTakeFirst();
  if (!approval) return (await firstWithKey(tx, access, asked)) ?? assert.fail("a simultaneous call has the key");

  const rows = approvers.map(({ personId, afterSeconds }, position) => {
    const askAt = fromNow(afterSeconds * SECOND_MS);
    return { id: newId(), approvalId: approval.id, position, personId, askAt, dueAt: askAt };
  });
  await tx.db.insertInto("approver").values(rows).execute();
  await recordApproval(tx, approval);
  tx.hint("approvalsDue");
  return approval;
}

/** A mistyped id would otherwise be an approver who never answers. The lock keeps the others from being erased meanwhile. */
async function refuseUnknown({ db }: Tx, { approvers }: NewApproval): Promise<void> {
  const ids = approvers.map(({ personId }) => personId);
  const known = await db
    .selectFrom("person")
    .select("id")
    .where("id", "in", ids)
    .where("known", "=", true)
    .forKeyShare()
    .execute();
  const unknown = ids.filter((id) => !known.some((person) => person.id === id)).map((id) => `"${id}"`);
  if (unknown.length > 0)
    throw badInput("approvers.personId", `nobody has signed in or linked a channel as ${unknown.join(" or ")}.`);
}
