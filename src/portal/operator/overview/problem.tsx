import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { FAILED_COUNT_MAX, type ProblemKind } from "../../../vocabulary/problems.ts";
import { Time } from "../../ui/time.tsx";
import { type Overview, useAssistantLabels, useChannels } from "../installation.ts";
import { Count, Facts } from "../parts.tsx";
import { hrefOf } from "../route.ts";
import { useOperatorWords } from "../words/words.ts";

type Problem = Overview["problems"][number];

/** Danger is for what has stopped, and a warning for what is slow or already over. */
export const TONES: Record<ProblemKind, "danger" | "warning"> = {
  CREDENTIALS_REFUSED: "danger",
  CHANNEL_UNAVAILABLE: "danger",
  PROVIDER_UNAVAILABLE: "danger",
  POLL_FAILING: "danger",
  TURNS_UNATTENDED: "danger",
  WEBHOOK_STOPPED: "danger",
  DELIVERIES_FAILED: "warning",
  DELIVERIES_LATE: "warning",
  INBOUND_LATE: "warning",
  WEBHOOK_LAGGING: "warning",
};

export function ProblemRow({ problem }: { problem: Problem }): ReactNode {
  const { problems, overview: words, lists } = useOperatorWords();
  const [channelOf, labelOf] = [useChannels(), useAssistantLabels()];
  const { kind, channelId, assistantId, webhookId, count, since } = problem;
  const subject = channelId
    ? channelOf(channelId).label
    : (webhookId ?? (assistantId ? labelOf(assistantId) : lists.defaultAssistant));
  const href = hrefOfProblem(problem);
  const isCutOff = kind === "DELIVERIES_FAILED" && count === FAILED_COUNT_MAX;
  return (
    <li className="entry problem">
      {TONES[kind] === "danger" ? <CircleAlert className="danger" /> : <TriangleAlert className="warning" />}
      <div className="entry-text">
        <h3>{problems[kind].title(subject)}</h3>
        <p>{problems[kind].advice}</p>
        <Facts
          of={[
            [words.affected, isCutOff ? `${count}+` : count && <Count key="count" of={count} />],
            [words.since, since && <Time key="since" at={since} exact />],
          ]}
        />
      </div>
      {href && (
        <a className="button" href={href}>
          {webhookId ? words.showWebhooks : words.showDeliveries}
        </a>
      )}
    </li>
  );
}

function hrefOfProblem({ kind, channelId: channel }: Problem): string | null {
  switch (kind) {
    case "CREDENTIALS_REFUSED":
    case "CHANNEL_UNAVAILABLE":
    case "PROVIDER_UNAVAILABLE":
      return hrefOf("deliveries", { channel, state: "HELD", reason: kind });
    case "DELIVERIES_FAILED":
      return hrefOf("deliveries", { channel, state: "retryable" });
    case "DELIVERIES_LATE":
      return hrefOf("deliveries", { channel, state: "waiting" });
    case "WEBHOOK_STOPPED":
    case "WEBHOOK_LAGGING":
      return hrefOf("settings");
    default:
      return null;
  }
}
