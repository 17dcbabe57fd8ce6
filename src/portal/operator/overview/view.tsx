import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Section } from "../../settings/section.tsx";
import { ChannelTile } from "../../ui/channel.tsx";
import { type Overview, useChannels, useInstallation } from "../installation.ts";
import { Age, Count, Facts, Status, type Tone } from "../parts.tsx";
import { hrefOf } from "../route.ts";
import { useOperatorWords } from "../words/words.ts";
import { Chart } from "./chart.tsx";
import { ProblemRow, TONES } from "./problem.tsx";

type ChannelStatus = Overview["channels"][number];

export function OverviewView(): ReactNode {
  const words = useOperatorWords().overview;
  const { problems, channels } = useInstallation().overview;
  const channelOf = useChannels();
  const unused = channels.filter(isUnused).map(({ channel }) => channelOf(channel.id).label);
  return (
    <>
      <Section title={words.attention}>
        {problems.length === 0 ? (
          <p className="all-well">
            <CircleCheck className="success" /> {words.allWell}
          </p>
        ) : (
          <ul className="rows">
            {problems.map((problem) => (
              <ProblemRow
                key={`${problem.kind} ${problem.channelId ?? problem.assistantId ?? problem.webhookId}`}
                problem={problem}
              />
            ))}
          </ul>
        )}
      </Section>
      <section aria-label={words.channels}>
        <div className="section-header">
          <div>
            <h2>{words.channels}</h2>
            <p className="muted">{channels.length > 0 ? words.channelsIntro : words.noChannels}</p>
          </div>
        </div>
        <ul className="channel-statuses">
          {channels
            .filter((status) => !isUnused(status))
            .map((status) => (
              <ChannelCard key={status.channel.id} status={status} />
            ))}
        </ul>
        {unused.length > 0 && (
          <p className="unused hint">
            {words.states.notSetUp}: {unused.join(", ")}
          </p>
        )}
      </section>
    </>
  );
}

/** Most installations set up few of the built-in channels. The others would be a wall of empty charts. */
function isUnused({ channel, waitingSince, counts }: ChannelStatus): boolean {
  return !channel.available && !waitingSince && counts.every(({ sent, held, failed }) => sent + held + failed === 0);
}

function ChannelCard({ status }: { status: ChannelStatus }): ReactNode {
  const words = useOperatorWords().overview;
  const { channel, pending, held, waitingSince, counts } = status;
  const named = useChannels()(channel.id);
  const [state, tone] = stateOf(status, useInstallation().overview);
  return (
    <li className="card channel-status">
      <div className="entry-line">
        <ChannelTile channel={named} />
        <h3>
          <a href={hrefOf("deliveries", { channel: channel.id })}>{named.label}</a>
        </h3>
        <Status tone={tone}>{words.states[state]}</Status>
      </div>
      <Facts
        of={[
          [words.pending, <Count key="pending" of={pending} />],
          [words.heldNow, <Count key="held" of={held} />],
          [words.oldestWait, waitingSince ? <Age key="age" since={waitingSince} /> : "–"],
        ]}
      />
      <Chart counts={counts} />
    </li>
  );
}

function stateOf(
  { channel }: ChannelStatus,
  { problems }: Overview,
): ["off" | "notSetUp" | "failing" | "attention" | "working", Tone] {
  const tones = problems.filter(({ channelId }) => channelId === channel.id).map(({ kind }) => TONES[kind]);
  if (!channel.enabled) return ["off", "muted"];
  if (tones.includes("danger")) return ["failing", "danger"];
  if (!channel.available) return ["notSetUp", "muted"];
  return tones.length > 0 ? ["attention", "warning"] : ["working", "success"];
}
