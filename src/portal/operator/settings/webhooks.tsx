import { type ReactNode, useState } from "react";
import { EVENT_TYPES } from "../../../vocabulary/events.ts";
import { LIMITS } from "../../../vocabulary/limits.ts";
import { Section } from "../../settings/section.tsx";
import { Confirm } from "../../ui/dialogs.tsx";
import { useToast } from "../../ui/toast.tsx";
import type { SettingsQuery } from "../generated/graphql.ts";
import { useAssistantLabels } from "../installation.ts";
import { Action, Duration, Facts, Rows, Status } from "../parts.tsx";
import { type Read, useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { Adder, AssistantSelect, Checks, Editor, type Entered, Input } from "./form.tsx";
import { DELETE_WEBHOOK, PUT_WEBHOOK, ROTATE_WEBHOOK } from "./operations.ts";
import { ReceiverActions, useSecret } from "./receivers.tsx";

type Webhook = SettingsQuery["webhooks"][number];

export function Webhooks({ read }: { read: Read<SettingsQuery> }): ReactNode {
  const all = useOperatorWords().settings;
  const words = all.webhook;
  const toast = useToast();
  const [[put], [rotate], [remove]] = [useChange(PUT_WEBHOOK), useChange(ROTATE_WEBHOOK), useChange(DELETE_WEBHOOK)];
  const [showSecretOf, secret] = useSecret();

  const save = async (id: string, { text, number, checked }: Entered, isNew = false): Promise<object | null> => {
    const input = {
      id,
      url: text("url") ?? "",
      types: checked("types"),
      assistantId: text("assistantId"),
      batchSize: number("batchSize") ?? undefined,
    };
    if (input.types.length > 0) return isNew ? showSecretOf((handleFailure) => put(input, handleFailure)) : put(input);
    toast(words.needsType);
    return null;
  };
  const adder = (
    <Adder
      title={words.add}
      taken={read.data?.webhooks.map(({ id }) => id)}
      save={(id, entered) => save(id, entered, true)}
    >
      <WebhookFields />
    </Adder>
  );
  return (
    <Section title={words.title} intro={words.intro} action={adder}>
      <Rows read={read} items={({ webhooks }) => webhooks} none={words.none}>
        {(webhook) => (
          <li key={webhook.id} className="entry">
            <Standing webhook={webhook} />
            <ReceiverActions
              id={webhook.id}
              removeHint={words.removeHint}
              rotate={() => showSecretOf((handleFailure) => rotate({ id: webhook.id }, handleFailure))}
              remove={() => remove({ id: webhook.id })}
            >
              <PauseOrResume webhook={webhook} oldest={read.data?.eventCursors.oldest} />
              <Editor action={all.edit} title={webhook.id} save={(entered) => save(webhook.id, entered)}>
                <WebhookFields webhook={webhook} />
              </Editor>
            </ReceiverActions>
          </li>
        )}
      </Rows>
      {secret}
    </Section>
  );
}

/** A webhook whose events have expired cannot go on where it was. It can from `oldest`, once the admin accepts the gap. */
function PauseOrResume({ webhook, oldest }: { webhook: Webhook; oldest: string | undefined }): ReactNode {
  const words = useOperatorWords().settings.webhook;
  const [put] = useChange(PUT_WEBHOOK);
  const [hasGap, setHasGap] = useState(false);
  const { id, url, types, assistantId, batchSize, enabled } = webhook;
  const settings = { id, url, types, assistantId, batchSize };
  const toggle = (): void =>
    void put({ ...settings, enabled: !enabled }, (failure) => {
      setHasGap(failure === "eventsExpired");
      return failure === "eventsExpired";
    });
  return (
    <>
      <Action onClick={toggle}>{enabled ? words.pause : words.resume}</Action>
      {hasGap && (
        <Confirm
          title={words.gapTitle(id)}
          action={words.resume}
          onConfirm={() => put({ ...settings, after: oldest })}
          onClose={() => setHasGap(false)}
        >
          {words.gapHint}
        </Confirm>
      )}
    </>
  );
}

function Standing({ webhook }: { webhook: Webhook }): ReactNode {
  const { settings: all, lists, overview } = useOperatorWords();
  const words = all.webhook;
  const labelOf = useAssistantLabels();
  const { id, url, types, assistantId, batchSize, enabled, lagSeconds, lastError } = webhook;
  const [whenWell, whenFailing] = enabled ? [all.on, overview.states.failing] : [words.paused, words.stopped];
  return (
    <div className="entry-text">
      <div className="entry-line">
        <h3 dir="auto">{id}</h3>
        <Status tone={lastError ? "danger" : enabled ? "success" : "muted"}>
          {lastError ? whenFailing : whenWell}
        </Status>
      </div>
      {lastError && <code className="provider-error">{lastError}</code>}
      <Facts
        of={[
          [all.url, url],
          [words.lag, <Duration key="lag" seconds={lagSeconds} />],
          [words.batchSize, batchSize],
          [lists.assistant, assistantId && labelOf(assistantId)],
          [words.types, types.join(", ")],
        ]}
      />
    </div>
  );
}

function WebhookFields({ webhook }: { webhook?: Webhook }): ReactNode {
  const { settings: all, lists } = useOperatorWords();
  const words = all.webhook;
  return (
    <>
      <Input name="url" label={all.url} type="url" required defaultValue={webhook?.url} />
      <Checks
        name="types"
        label={words.types}
        options={EVENT_TYPES.map((type) => [type, type])}
        checked={webhook?.types}
      />
      <AssistantSelect label={lists.assistant} none={lists.all} chosen={webhook?.assistantId} />
      <Input
        name="batchSize"
        label={words.batchSize}
        type="number"
        min={1}
        max={LIMITS.eventsOfBatch}
        defaultValue={webhook?.batchSize ?? 1}
      />
    </>
  );
}
