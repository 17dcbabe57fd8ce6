import type { Db, Row } from "../../db/database.ts";
import { listIn, wordingFor } from "../../language/speak.ts";
import { type Approver, approversOf, votersOf } from "./approvers.ts";

// What an approver reads about the others, in plain text. It is made when it is needed, so no name is stored with it.

/** How many approvals are needed, and who else was asked. */
export async function termsOf(db: Db, approvalId: string, readerId: string, locale: string): Promise<string> {
  const wording = wordingFor(locale).approvals;
  const { quorum, approvers } = await standingOf(db, approvalId);
  const others = approvers.filter(({ isAsked, personId }) => isAsked && personId !== null && personId !== readerId);
  const needed = wording.needs(quorum);
  return others.length > 0 ? `${needed} ${wording.alsoAsked(namesOf(others, locale))}` : needed;
}

/** How the approval has ended, and by whom. Null while it is open. */
export async function endingOf(db: Db, approvalId: string, locale: string): Promise<string | null> {
  const wording = wordingFor(locale).approvals;
  const { state, approvers } = await standingOf(db, approvalId);
  switch (state) {
    case "OPEN":
      return null;
    case "APPROVED":
      return wording.approvedBy(namesOf(votersOf(approvers, true), locale));
    case "REJECTED":
      return wording.rejectedBy(namesOf(votersOf(approvers, false), locale));
    case "EXPIRED":
      return wording.expired;
    case "WITHDRAWN":
      return wording.withdrawn;
  }
}

/** The approval is read first. Once it has ended, its votes no longer change. */
async function standingOf(
  db: Db,
  approvalId: string,
): Promise<Pick<Row<"approval">, "state" | "quorum"> & { approvers: Approver[] }> {
  const approval = await db
    .selectFrom("approval")
    .select(["state", "quorum"])
    .where("id", "=", approvalId)
    .executeTakeFirstOrThrow();
  return { ...approval, approvers: await approversOf(db, { approvalId }) };
}

function namesOf(approvers: readonly Approver[], locale: string): string {
  return listIn(
    locale,
    approvers.map(({ name }) => name ?? wordingFor(locale).approvals.erasedPerson),
  );
}
