import type { ApprovalRequest } from "../../db/json-columns.ts";
import { wordingFor } from "../../language/speak.ts";
import { APPROVE, REJECT } from "../../vocabulary/choices.ts";
import { type Approval, lockApproval, recordVote } from "../approvals/approvals.ts";
import type { Tx } from "../core.ts";
import { endQuestion, type Question, showOutcome } from "../threads/end-question.ts";
import type { QuestionContent } from "./ask.ts";

// How an approval is put as a question, and how that question's answer becomes a vote.

export function questionFor(request: ApprovalRequest, locale: string): QuestionContent {
  const { text, detail, urgent, remindEverySeconds, approveLabel, rejectLabel } = request;
  const wording = wordingFor(locale).approvals;
  const choices = [
    { id: APPROVE, label: approveLabel ?? wording.approve },
    { id: REJECT, label: rejectLabel ?? wording.reject },
  ];
  return { text, detail, urgent, remindEverySeconds, choices, freeText: false, explicit: true, startTurn: false };
}

/**
 * The question as an answer finds it. If its approval has ended, it ends now, and the answer is late. Otherwise the
 * approval stays locked for `countAnswer`. The caller holds the thread's lock, or its owner's.
 */
export async function readyForAnswer(tx: Tx, question: Question): Promise<{ question: Question; approval?: Approval }> {
  const approval = question.approvalId ? await lockApproval(tx, question.approvalId) : undefined;
  if (!approval || approval.state === "OPEN" || question.state !== "OPEN") return { question, approval };
  return {
    question: await endQuestion(tx, question, { state: approval.state === "EXPIRED" ? "EXPIRED" : "WITHDRAWN" }),
  };
}

/** A vote that leaves the approval open is acknowledged in the voter's chats. The last one shows the ending instead. */
export async function countAnswer(tx: Tx, approval: Approval, answered: Question, via: string): Promise<Approval> {
  const vote = { personId: answered.ownerId, approved: answered.choiceId === APPROVE, via };
  const counted = await recordVote(tx, approval, vote);
  if (counted.state === "OPEN") await showOutcome(tx, answered);
  return counted;
}
