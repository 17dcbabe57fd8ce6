import type { ReactNode } from "react";
import { PORTAL } from "../../../vocabulary/portal.ts";
import { Section } from "../../settings/section.tsx";
import { ChannelName } from "../../ui/channel.tsx";
import type { AnswerMode, ConfigureChannelInput, SessionMode, SettingsQuery } from "../generated/graphql.ts";
import { useAssistantLabels, useChannels } from "../installation.ts";
import { Count, Duration, Facts, Rows, Status } from "../parts.tsx";
import { type Read, useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { AssistantSelect, Check, Editor, type Entered, Input, Select } from "./form.tsx";
import { AddHostedChannel } from "./hosted-channel.tsx";
import { CONFIGURE_CHANNEL } from "./operations.ts";

type Channel = SettingsQuery["channels"][number];
type Settings = NonNullable<Channel["settings"]>;

export function Channels({ read }: { read: Read<SettingsQuery> }): ReactNode {
  const words = useOperatorWords().overview;
  const taken = read.data?.channels.map(({ id }) => id);
  return (
    <Section title={words.channels} action={<AddHostedChannel taken={taken} />}>
      <Rows read={read} items={setUpFirst} none={words.noChannels}>
        {(channel) => channel.settings && <ChannelRow key={channel.id} {...channel} settings={channel.settings} />}
      </Rows>
    </Section>
  );
}

function setUpFirst({ channels }: SettingsQuery): Channel[] {
  return channels
    .filter(({ id }) => id !== PORTAL)
    .sort((one, other) => Number(other.available) - Number(one.available));
}

function ChannelRow({ id, enabled, available, settings }: Channel & { settings: Settings }): ReactNode {
  const { settings: all, overview, lists } = useOperatorWords();
  const words = all.channel;
  const [named, labelOf] = [useChannels()(id), useAssistantLabels()];
  const [configure] = useChange(CONFIGURE_CHANNEL);
  const { behaviour, assistantId } = settings;
  return (
    <li className="entry">
      <div className="entry-text">
        <div className="entry-line">
          <h3>
            <ChannelName channel={named} />
          </h3>
          {enabled && available && <Status tone="success">{all.on}</Status>}
          {!enabled && <Status tone="warning">{overview.states.off}</Status>}
          {!available && <Status tone="muted">{overview.states.notSetUp}</Status>}
        </div>
        {available && (
          <Facts
            of={[
              [lists.assistant, assistantId ? labelOf(assistantId) : lists.defaultAssistant],
              [words.pace, settings.sendsPerSecond ? <Count key="pace" of={settings.sendsPerSecond} /> : words.noLimit],
              [words.drafts, settings.drafts ? all.on : overview.states.off],
              [words.whileOff, settings.holdWhileOff ? words.messagesWait : words.messagesRejected],
              [words.maxOpenTurns, settings.maxOpenTurns],
              [words.idle, behaviour?.session !== "KEEP" && <Duration key="idle" seconds={settings.idleSeconds} />],
              [words.session, behaviour?.session === "KEEP" && words.sessions.KEEP],
              [words.answer, behaviour && words.answers[behaviour.answer]],
              [words.replyTool, behaviour?.replyTool],
              [words.maxTextLength, settings.maxTextLength],
            ]}
          />
        )}
      </div>
      <Editor
        action={all.edit}
        title={named.label}
        save={(entered) => configure({ channel: id, ...changesIn(entered) })}
      >
        <Check name="enabled" label={words.enabled} defaultChecked={enabled} />
        <Check name="holdWhileOff" label={words.holdWhileOff} defaultChecked={settings.holdWhileOff} />
        <Check name="drafts" label={words.showDrafts} defaultChecked={settings.drafts} />
        <AssistantSelect label={words.firstAssistant} none={lists.defaultAssistant} chosen={assistantId} />
        <Input
          name="sendsPerSecond"
          label={words.pace}
          hint={words.emptyIsDefault}
          type="number"
          min={0.01}
          step="any"
          defaultValue={settings.sendsPerSecond ?? ""}
        />
        <Input
          name="maxOpenTurns"
          label={words.maxOpenTurns}
          hint={words.emptyIsDefault}
          type="number"
          min={0}
          defaultValue={settings.maxOpenTurns}
        />
        <Input
          name="idleSeconds"
          label={words.idleSeconds}
          hint={words.emptyIsDefault}
          type="number"
          min={0}
          defaultValue={settings.idleSeconds}
        />
        {behaviour && (
          <>
            <Select
              name="session"
              label={words.session}
              options={Object.entries(words.sessions)}
              defaultValue={behaviour.session}
            />
            <Select
              name="answer"
              label={words.answer}
              options={Object.entries(words.answers)}
              defaultValue={behaviour.answer}
            />
            <Input
              name="replyTool"
              label={words.replyTool}
              hint={words.replyToolHint}
              pattern="\s*[a-z0-9_]{1,128}\s*"
              defaultValue={behaviour.replyTool ?? ""}
            />
          </>
        )}
      </Editor>
    </li>
  );
}

/** Only what was changed, so that the rest goes on following its default. */
function changesIn({ text, number, isChanged }: Entered): Omit<ConfigureChannelInput, "channel"> {
  const entered = {
    enabled: text("enabled") !== null,
    holdWhileOff: text("holdWhileOff") !== null,
    drafts: text("drafts") !== null,
    assistantId: text("assistantId"),
    sendsPerSecond: number("sendsPerSecond"),
    maxOpenTurns: number("maxOpenTurns"),
    idleSeconds: number("idleSeconds"),
  };
  const answer = text("answer") as AnswerMode;
  const behaviour = {
    session: text("session") as SessionMode,
    answer,
    replyTool: answer === "TOOL" ? text("replyTool") : null,
  };
  return {
    ...Object.fromEntries(Object.entries(entered).filter(([name]) => isChanged(name))),
    ...(Object.keys(behaviour).some(isChanged) && { behaviour }),
  };
}
