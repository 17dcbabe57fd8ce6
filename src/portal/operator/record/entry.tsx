import type { ReactNode } from "react";
import { Time } from "../../ui/time.tsx";
import type { RecordedFragment } from "../generated/graphql.ts";
import { useAssistantLabels, useChannels } from "../installation.ts";
import { type Fact, Facts, PersonLink } from "../parts.tsx";
import type { OperatorWords } from "../words/en.ts";
import { useOperatorWords } from "../words/words.ts";

export function Entry({ event }: { event: RecordedFragment }): ReactNode {
  const words = useOperatorWords();
  const [channelOf, labelOf] = [useChannels(), useAssistantLabels()];
  const [title, ...facts] = describe(event, words, (id) => channelOf(id).label);
  return (
    <li className="entry record-entry">
      <p className="hint">
        <Time at={event.at} exact />
      </p>
      <div className="entry-text">
        <b>{title}</b>
        <Facts
          of={[
            [words.lists.person, event.ownerId && <PersonLink key="owner" id={event.ownerId} />],
            [words.lists.assistant, event.assistantId && labelOf(event.assistantId)],
            ...facts,
            [words.record.actor, "actorId" in event && event.actorId],
          ]}
        />
      </div>
    </li>
  );
}

function describe(
  event: RecordedFragment,
  { record: words, lists }: OperatorWords,
  labelOf: (channelId: string) => string,
): [title: string, ...facts: Fact[]] {
  switch (event.__typename) {
    case "QuestionEvent":
      return [
        words.questions[event.questionState],
        [words.choice, event.choiceIndex != null && event.choiceIndex + 1],
        [lists.channel, event.via && labelOf(event.via)],
        [words.how, event.method && words.methods[event.method]],
      ];
    case "ApprovalEvent":
      return [
        words.approvals[event.approvalState],
        [words.approvedBy, event.approvedBy.map((id) => id ?? words.erasedPerson).join(", ")],
        [words.rejectedBy, event.rejectedBy],
      ];
    case "LinkEvent":
      return [
        event.type === "link.created" ? words.linked : words.unlinked,
        [lists.channel, labelOf(event.channelId)],
        [words.how, words.causes[event.how]],
      ];
    case "TokenEvent":
      return [words.revoked, [words.subject, event.subject]];
    case "AgentEvent":
      return [words.agentMade];
    case "ErasureEvent":
      return [words.erased];
    case "SettingsEvent":
      return [event.deleted ? words.deleted : words.changed, [words.settings[event.setting], event.targetId]];
    default:
      return [event.type];
  }
}
