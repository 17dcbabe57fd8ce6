import { Flag, Hand, Route, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useId } from "react";
import { PORTAL } from "../../vocabulary/portal.ts";
import { useAction } from "../api/use-action.ts";
import { useSnapshot } from "../api/use-live.ts";
import type { PushRowFragment } from "../generated/graphql.ts";
import { usePhone } from "../phone/phone-state.tsx";
import { useChannelNames } from "../shell/person.ts";
import { SETTINGS } from "../shell/route.ts";
import { useSentence } from "../shell/time-zone.ts";
import { ChannelTile, Health } from "../ui/channel.tsx";
import { ChannelList } from "../ui/channel-list.tsx";
import { Pending } from "../ui/states.tsx";
import { useWords } from "../words/words.tsx";
import { ChannelSwitch } from "./channel-switch.tsx";
import { PUSH_PANEL, RESET_THREAD_PUSH, SET_THREAD_PUSH } from "./operations.ts";

const FIXED_IN_SETTINGS: readonly PushRowFragment["decision"]["reason"][] = [
  "NOT_LINKED",
  "LINK_REJECTED",
  "NOT_REACHABLE",
];

/** The page decides nothing here. Each sentence is the server's, from the function that the sender asks. */
export function PushPanel({ threadId }: { threadId: string }): ReactNode {
  const words = useWords().panel;
  const { data, failure } = useSnapshot(PUSH_PANEL, { threadId });
  const [reset] = useAction(RESET_THREAD_PUSH);
  const panel = failure ? null : data?.pushPanel;

  // The demo's phone opens the chat that this thread's next reply will reach.
  const show = usePhone()?.show;
  const reached = panel?.rows.find(({ channel, decision }) => channel.id !== PORTAL && decision.verdict === "SEND")
    ?.channel.id;
  const hasLoaded = data !== null;
  const showReached = useEffectEvent(() => reached && show?.(reached));
  useEffect(() => {
    if (hasLoaded) showReached();
  }, [hasLoaded]);

  return (
    <section className="panel" aria-label={words.title}>
      <div className="panel-header">
        <h2>{words.title}</h2>
        <p className="hint">{panel && words.modes[panel.mode]}</p>
      </div>
      {panel ? (
        <div className="panel-body">
          <ChannelList key={threadId} items={panel.rows} leads={isInUse}>
            {(row) => <Row key={row.channel.id} threadId={threadId} row={row} />}
          </ChannelList>
          {panel.mode !== "FOLLOW_RULES" && (
            <div className="panel-footer">
              <button type="button" className="button" onClick={() => reset({ threadId })}>
                <Undo2 /> {words.reset}
              </button>
            </div>
          )}
        </div>
      ) : (
        <Pending failure={failure} />
      )}
    </section>
  );
}

/** A channel that is on and not linked counts too, since its row says why nothing arrives there. */
function isInUse({ channel, on, health }: PushRowFragment): boolean {
  return channel.id === PORTAL || on || health.state !== "NOT_LINKED";
}

function Row({ threadId, row }: { threadId: string; row: PushRowFragment }): ReactNode {
  const words = useWords().panel;
  const [setPush] = useAction(SET_THREAD_PUSH);
  const phone = usePhone();
  const id = useId();
  const { decision } = row;
  const channel = useChannelNames()(row.channel.id);
  const sentence = useSentence(decision);
  const isPortal = channel.id === PORTAL;
  const save = (on: boolean): Promise<object | null> => {
    if (on) phone?.show(channel.id);
    return setPush({ threadId, channel: channel.id, on });
  };
  return (
    <li className="push-row" data-on={row.on || isPortal} data-verdict={decision.verdict}>
      <ChannelTile channel={channel} />
      <div className="push-row-name">
        <label htmlFor={id}>{channel.label}</label>
        {isPortal ? <span className="health">{words.always}</span> : <Health health={row.health} />}
      </div>
      <ChannelSwitch
        id={id}
        channel={channel}
        threadId={threadId}
        aria-describedby={`${id}-decision`}
        stored={row.on || isPortal}
        disabled={isPortal}
        save={save}
      />
      <p id={`${id}-decision`} className="decision">
        {sentence}
      </p>
      {row.on && !isPortal && (
        <div className="sources">
          <Source row={row} />
          {FIXED_IN_SETTINGS.includes(decision.reason) && (
            <a className="link" href={SETTINGS}>
              {words.fix}
            </a>
          )}
        </div>
      )}
    </li>
  );
}

function Source({ row }: { row: PushRowFragment }): ReactNode {
  const words = useWords().panel;
  if (row.source === "RULE") {
    return row.rules.map(({ id, topic }) => (
      <span key={id} className="badge">
        <Route /> {words.rule(topic)}
      </span>
    ));
  }
  const [Icon, label] = row.source === "HAND" ? [Hand, words.hand] : [Flag, words.origin];
  return (
    <span className="badge">
      <Icon /> {label}
    </span>
  );
}
