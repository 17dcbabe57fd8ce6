import { Pencil, Plus, Trash2, Undo2 } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { useClient } from "urql";
import { OVER_HTTP } from "../api/connection.tsx";
import { failureOf } from "../api/failure.ts";
import { useAction } from "../api/use-action.ts";
import type { RuleFragment } from "../generated/graphql.ts";
import { isReady, useChannelNames, usePerson, usePushChannels } from "../shell/person.ts";
import { ChannelName } from "../ui/channel.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Confirm } from "../ui/dialogs.tsx";
import { useToast } from "../ui/toast.tsx";
import { useWords } from "../words/words.tsx";
import { CREATE_RULE, DELETE_RULE, REPLIES_WAITING_ON_RULE } from "./operations.ts";
import { RuleDialog } from "./rule-dialog.tsx";
import { Section } from "./section.tsx";

export function Rules(): ReactNode {
  const words = useWords().rules;
  const { rules } = usePerson();
  const hasChannels = usePushChannels().length > 0;
  const [editing, setEditing] = useState<{ rule: RuleFragment | null } | null>(null);
  /** A removed rule keeps its row until the page is left. It can be brought back, and no other row moves up. */
  const [removed, setRemoved] = useState<readonly RuleFragment[]>([]);
  const rows = [...rules.filter(({ id }) => !removed.some((rule) => rule.id === id)), ...removed];
  const markRemoved = (rule: RuleFragment, isRemoved: boolean): void =>
    setRemoved((last) => [...last.filter(({ id }) => id !== rule.id), ...(isRemoved ? [rule] : [])]);

  const add = (
    <button type="button" className="button" disabled={!hasChannels} onClick={() => setEditing({ rule: null })}>
      <Plus /> {words.add}
    </button>
  );
  return (
    <Section title={words.title} intro={words.intro} action={add}>
      {rows.length === 0 && <p className="card-empty">{words.none}</p>}
      <ul className="rows">
        {/* Ids grow with time, so this is the server's order: oldest first. */}
        {rows
          .sort((one, other) => (one.id < other.id ? -1 : 1))
          .map((rule) => (
            <RuleRow
              key={rule.id}
              rule={rule}
              isRemoved={removed.includes(rule)}
              onRemoved={(isRemoved) => markRemoved(rule, isRemoved)}
              onEdit={() => setEditing({ rule })}
            />
          ))}
      </ul>
      {editing && <RuleDialog rule={editing.rule} onClose={() => setEditing(null)} />}
    </Section>
  );
}

interface RowProps {
  readonly rule: RuleFragment;
  readonly isRemoved: boolean;
  readonly onRemoved: (isRemoved: boolean) => void;
  readonly onEdit: () => void;
}

function RuleRow({ rule, isRemoved, onRemoved, onEdit }: RowProps): ReactNode {
  const { rules: words, failures } = useWords();
  const client = useClient();
  const toast = useToast();
  /** How many waiting replies the removal would drop, while the person is asked about that. */
  const [atStake, setAtStake] = useState(0);
  const [checking, setChecking] = useState(false);
  const channel = useChannelNames()(rule.channelId);
  const ready = usePushChannels().some((setting) => setting.channel.id === rule.channelId && isReady(setting));
  const [remove, removing] = useAction(DELETE_RULE);
  const [create, restoring] = useAction(CREATE_RULE);
  const warning = rule.warning ?? (ready ? null : words.notReady(channel.label));

  const removeNow = async (): Promise<object | null> => {
    // Marked first, because the settings can arrive without the rule before the answer does.
    onRemoved(true);
    const removed = await remove({ id: rule.id });
    if (!removed) onRemoved(false);
    return removed;
  };
  // Bringing the rule back does not bring back the replies that waited, so their loss is asked about first.
  const removeOrAsk = async (): Promise<void> => {
    setChecking(true);
    const { data, error } = await client.query(REPLIES_WAITING_ON_RULE, { id: rule.id }, OVER_HTTP);
    setChecking(false);
    if (error) toast(failures[failureOf(error)]);
    else if (data?.repliesWaitingOnRule) setAtStake(data.repliesWaitingOnRule);
    else await removeNow();
  };
  const removeOrRestore = async (event: MouseEvent): Promise<void> => {
    const isSecondClick = event.detail > 1;
    if (isSecondClick || checking || removing || restoring) return;
    if (!isRemoved) await removeOrAsk();
    else if (await create({ topic: rule.topic, channel: rule.channelId })) onRemoved(false);
  };
  return (
    <li className="rule" data-removed={isRemoved}>
      <span className="mono">{rule.topic}</span>
      <span role="status">{isRemoved ? words.removed : <ChannelName channel={channel} />}</span>
      <div className="rule-actions">
        <IconButton icon={Pencil} label={words.edit(rule.topic)} disabled={isRemoved} onClick={onEdit} />
        <IconButton
          icon={isRemoved ? Undo2 : Trash2}
          label={(isRemoved ? words.restore : words.remove)(rule.topic)}
          onClick={removeOrRestore}
        />
      </div>
      {warning && <p className="hint warning">{warning}</p>}
      {atStake > 0 && (
        <Confirm
          title={words.removeTitle}
          action={words.removeAnyway}
          onConfirm={removeNow}
          onClose={() => setAtStake(0)}
        >
          {words.dropsWaiting(atStake, channel.label)}
        </Confirm>
      )}
    </li>
  );
}
