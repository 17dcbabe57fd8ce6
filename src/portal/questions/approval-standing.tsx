import { CircleCheck, CircleSlash, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { QuestionFragment } from "../generated/graphql.ts";
import { useLanguage, useWords } from "../words/words.tsx";

interface Props {
  readonly approval: NonNullable<QuestionFragment["approval"]>;
}

/** How far an approval has come and whom it waits for, or how it has ended and by whom. */
export function ApprovalStanding({ approval: { state, quorum, approvers, votes } }: Props): ReactNode {
  const words = useWords().approvals;
  const list = new Intl.ListFormat({ en: "en-GB", de: "de" }[useLanguage()]);
  const namesOf = (people: readonly { name?: string | null }[]): string =>
    list.format(people.map(({ name }) => name ?? words.erasedPerson));
  const approving = votes.filter(({ approved }) => approved);

  if (state === "APPROVED") {
    return (
      <p>
        <CircleCheck className="success" /> {words.approvedBy(namesOf(approving))}
      </p>
    );
  }
  if (state !== "OPEN") {
    const rejectedBy = words.rejectedBy(namesOf(votes.filter(({ approved }) => !approved)));
    return (
      <p>
        <CircleSlash /> {{ REJECTED: rejectedBy, EXPIRED: words.expired, WITHDRAWN: words.withdrawn }[state]}
      </p>
    );
  }
  const awaited = approvers.filter(
    ({ personId, asked }) => asked && personId && votes.every((vote) => vote.personId !== personId),
  );
  const parts = [
    words.count(approving.length, quorum),
    approving.length > 0 && words.soFar(namesOf(approving)),
    awaited.length > 0 ? words.waitsFor(namesOf(awaited)) : words.waitsForOthers,
  ];
  return (
    <p>
      <Users /> {parts.filter(Boolean).join(" · ")}
    </p>
  );
}
