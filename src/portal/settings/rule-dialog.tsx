import { MessageCircle } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { Failure } from "../api/failure.ts";
import { LIMITS } from "../api/limits.ts";
import { useAction } from "../api/use-action.ts";
import { useSnapshot } from "../api/use-live.ts";
import type { RuleFragment } from "../generated/graphql.ts";
import { isReady, usePushChannels } from "../shell/person.ts";
import { TopicWarnings, useTopicCheck } from "../threads/topic-check.tsx";
import { DialogActions, Modal } from "../ui/dialogs.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/states.tsx";
import { useSubmit } from "../ui/use-submit.ts";
import { useWords } from "../words/words.tsx";
import { CREATE_RULE, REPLIES_WAITING_ON_RULE, RULE_PREVIEW, TOPIC_SUGGESTIONS, UPDATE_RULE } from "./operations.ts";

const SUGGESTIONS_SHOWN = 10;

/** Edits `rule`, or adds a rule if that is null. */
export function RuleDialog({ rule, onClose }: { rule: RuleFragment | null; onClose: () => void }): ReactNode {
  const { rules: words, common } = useWords();
  const settings = usePushChannels();
  const { data: known } = useSnapshot(TOPIC_SUGGESTIONS, {});
  const [create] = useAction(CREATE_RULE);
  const [update] = useAction(UPDATE_RULE);
  const [typed, setTyped] = useState(rule?.topic ?? "");
  const [channelId, setChannelId] = useState(rule?.channelId ?? settings.find(isReady)?.channel.id);
  /** What the server refused as a copy of another rule. */
  const [copied, setCopied] = useState<{ topic: string; channel: string } | null>(null);
  const input = useRef<HTMLInputElement>(null);

  const topic = typed.trim();
  const chosen = settings.find(({ channel }) => channel.id === channelId) ?? settings[0];
  const kinds = known?.topicKinds ?? [];
  const kind = kinds.find(({ kind }) => fold(topic).startsWith(`${kind}:`));
  const suggestions = [...new Set([...(known?.me.topics ?? []), ...kinds.map(({ kind }) => `${kind}:`)])]
    .filter((candidate) => fold(candidate).includes(fold(topic)) && fold(candidate) !== fold(topic))
    .slice(0, SUGGESTIONS_SHOWN);
  const { warnings, maySave } = useTopicCheck(topic ? [topic] : [], "RULE");
  const isCopy = copied?.topic === topic && copied.channel === chosen?.channel.id;

  const pick = (suggestion: string): void => {
    setTyped(suggestion);
    input.current?.focus();
  };
  const [submit, busy] = useSubmit(async () => {
    if (!chosen || !(await maySave())) return;
    const channel = chosen.channel.id;
    const handleCopy = (failure: Failure): boolean => {
      if (failure === "conflict") setCopied({ topic, channel });
      return failure === "conflict";
    };
    const changes = rule && {
      ...(topic !== rule.topic && { topic }),
      ...(channelId !== rule.channelId && { channel }),
    };
    if (await (rule ? update({ id: rule.id, ...changes }, handleCopy) : create({ topic, channel }))) onClose();
  });

  return (
    <Modal title={rule ? words.editTitle : words.add} onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <Field label={words.topic} hint={kind?.description ?? words.topicHint}>
          {(control) => (
            <input
              {...control}
              ref={input}
              className="mono"
              placeholder={kinds[0]?.example}
              autoComplete="off"
              autoCapitalize="none"
              spellCheck={false}
              maxLength={LIMITS.nameCharacters}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          )}
        </Field>
        {suggestions.length > 0 && (
          <ul className="suggestions" aria-label={words.suggestions}>
            {suggestions.map((suggestion) => (
              <li key={suggestion}>
                <button type="button" className="mono" onClick={() => pick(suggestion)}>
                  {suggestion}
                </button>
              </li>
            ))}
          </ul>
        )}
        <TopicWarnings warnings={warnings} />
        <Field label={words.channel}>
          {(control) => (
            <select {...control} value={chosen?.channel.id} onChange={(event) => setChannelId(event.target.value)}>
              {settings.map(({ channel }) => (
                <option key={channel.id} value={channel.id}>
                  {channel.label}
                </option>
              ))}
            </select>
          )}
        </Field>
        {chosen && !isReady(chosen) && <Notice tone="warning">{words.notReady(chosen.channel.label)}</Notice>}
        <Preview topic={topic} />
        {rule && <WaitingReplies rule={rule} />}
        {isCopy && <Notice tone="danger">{words.exists}</Notice>}
        <DialogActions>
          <button type="submit" className="button primary" aria-busy={busy} disabled={!topic}>
            {warnings.length > 0 ? common.saveAnyway : common.save}
          </button>
        </DialogActions>
      </form>
    </Modal>
  );
}

function WaitingReplies({ rule }: { rule: RuleFragment }): ReactNode {
  const words = useWords().rules;
  const count = useSnapshot(REPLIES_WAITING_ON_RULE, { id: rule.id }).data?.repliesWaitingOnRule ?? 0;
  return count > 0 && <Notice tone="warning">{words.mayDropWaiting(count)}</Notice>;
}

function Preview({ topic }: { topic: string }): ReactNode {
  const { rules: words, common, failures } = useWords();
  const { data, failure } = useSnapshot(RULE_PREVIEW, { topic }, { pause: !topic });
  const note = (text: string): ReactNode => <p className="muted">{text}</p>;
  const content = (): ReactNode => {
    if (!topic) return note(words.previewEmpty);
    if (failure) return note(failures[failure]);
    if (!data) return note(common.loading);
    const { nodes, pageInfo } = data.rulePreview;
    if (nodes.length === 0) return note(words.noMatch);
    return (
      <ul>
        {nodes.map(({ id, title }) => (
          <li key={id}>
            <MessageCircle /> {title}
          </li>
        ))}
        {pageInfo.hasNextPage && <li className="muted">{words.andMore}</li>}
      </ul>
    );
  };
  return (
    <section className="preview" aria-label={words.preview} aria-live="polite">
      <h3>{words.preview}</h3>
      {content()}
    </section>
  );
}

/** Loose on purpose: it only picks hints. The server does the matching. */
function fold(topic: string): string {
  return topic.normalize("NFKC").toLowerCase().replace(/\s/g, "");
}
