import type { ReactNode } from "react";
import { EVENT_TYPES } from "../../../vocabulary/events.ts";
import { LIMITS } from "../../../vocabulary/limits.ts";
import { Section } from "../../settings/section.tsx";
import { useToast } from "../../ui/toast.tsx";
import type { SettingsQuery } from "../generated/graphql.ts";
import { useAssistantLabels } from "../installation.ts";
import { Action, Duration, Facts, Rows, Status } from "../parts.tsx";
import { type Read, useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { AssistantSelect, Checks, Editor, type Entered, Input } from "./form.tsx";
import { DELETE_WEBHOOK, PUT_WEBHOOK, ROTATE_WEBHOOK } from "./operations.ts";
import { ReceiverActions, useSecret } from "./receivers.tsx";

type Webhook = SettingsQuery["webhooks"][number];

export function Webhooks({ read }: { read: Read<SettingsQuery> }): ReactNode {
  const all = useOperatorWords().settings;
  const words = all.webhook;
  const toast = useToast();
  const [[put], [rotate], [remove]] = [useChange(PUT_WEBHOOK), useChange(ROTATE_WEBHOOK), useChange(DELETE_WEBHOOK)];
  const [showSecretOf, secret] = useSecret();

  const refuse = async (sentence: string): Promise<null> => {
    toast(sentence);
    return null;
  };
  const save = (id: string, { text, number, checked }: Entered): Promise<object | null> => {
    const types = checked("types");
    if (types.length === 0) return refuse(words.needsType);
    const settings = {
      url: text("url") ?? "",
      types,
      assistantId: text("assistantId"),
      batchSize: number("batchSize"),
    };
    return showSecretOf(put({ id, ...settings }));
  };
  // Under an id that is in use, the API would replace that webhook's settings.
  const add = (entered: Entered): Promise<object | null> => {
    const id = entered.text("id") ?? "";
    return read.data?.webhooks.some((other) => other.id === id) ? refuse(words.idTaken(id)) : save(id, entered);
  };
  const toggle = ({ id, url, types, assistantId, batchSize, enabled }: Webhook): void =>
    void put({ id, url, types, assistantId, batchSize, enabled: !enabled });

  const adder = (
    <Editor action={words.add} title={words.add} save={add}>
      <Input name="id" label={all.id} required maxLength={LIMITS.nameCharacters} />
      <WebhookFields />
    </Editor>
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
              rotate={() => showSecretOf(rotate({ id: webhook.id }))}
              remove={() => remove({ id: webhook.id })}
            >
              <Action onClick={() => toggle(webhook)}>{webhook.enabled ? words.pause : words.resume}</Action>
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
