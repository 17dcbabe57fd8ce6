import { type ReactNode, useEffectEvent, useLayoutEffect, useState } from "react";
import { useAction } from "../api/use-action.ts";
import { useSaved } from "../api/use-saved.ts";
import { DeviceList } from "../devices/device-list.tsx";
import { useThisDevice } from "../devices/this-device.tsx";
import type { ChannelSettingFragment, LinkStepFragment } from "../generated/graphql.ts";
import { ChannelSwitch } from "../panel/channel-switch.tsx";
import { usePhone } from "../phone/phone-state.tsx";
import { isLinked, usePerson, usePushChannels } from "../shell/person.ts";
import { useSentence } from "../shell/time-zone.ts";
import { ChannelTile, Health } from "../ui/channel.tsx";
import { ChannelList } from "../ui/channel-list.tsx";
import { Confirm } from "../ui/dialogs.tsx";
import { useWords } from "../words/words.tsx";
import { LinkStep } from "./link-step.tsx";
import { CANCEL_LINK_CODE, CONNECT_CHANNEL, CREATE_RULE, SET_REACHABLE, UNLINK_CHANNEL } from "./operations.ts";
import { Section } from "./section.tsx";

const EVERY_AGENT = "agent:*";
const SHORT_LIST = 4;
/** These hold back pushes, and nothing that goes to the thread which a chat is in. */
const FOR_PUSHES_ONLY = ["NOT_REACHABLE", "QUIET_HOURS", "WAITING_UNSEEN"];

export function Channels(): ReactNode {
  const words = useWords().channels;
  const settings = usePushChannels();
  // Whoever has no link yet has come to choose a channel, and sees all that can be linked.
  const hasLink = settings.some(({ address }) => address !== null);
  const showsAll = !hasLink || settings.filter(({ channel }) => channel.available).length <= SHORT_LIST;
  return (
    <Section title={words.title} intro={words.intro}>
      {settings.length === 0 && <p className="card-empty">{words.none}</p>}
      <ChannelList
        items={settings}
        leads={({ address, channel }) => address !== null || (showsAll && channel.available)}
      >
        {(setting) => <ChannelCard key={setting.channel.id} setting={setting} />}
      </ChannelList>
    </Section>
  );
}

function ChannelCard({ setting }: { setting: ChannelSettingFragment }): ReactNode {
  const { channels: words, devices: deviceWords } = useWords();
  const device = useThisDevice();
  const phone = usePhone();
  const [connect, connecting] = useAction(CONNECT_CHANNEL);
  const [cancelCode] = useAction(CANCEL_LINK_CODE);
  const [setReachable] = useAction(SET_REACHABLE);
  const [step, setStep] = useState<LinkStepFragment | null>(null);
  const { channel, health, decision, address } = setting;
  const sentence = useSentence(decision);
  const linked = isLinked(setting);
  const offersRule = usePerson().rules.length === 0;
  const [wantsRule, setWantsRule] = useState(true);
  const [createRule] = useAction(CREATE_RULE);

  // The rule is added only once the link stands, so a step that is given up leaves nothing behind.
  const addRule = (): void => {
    if (offersRule && wantsRule) void createRule({ topic: EVERY_AGENT, channel: channel.id });
  };
  const finishStep = useEffectEvent(() => {
    if (!step) return;
    setStep(null);
    addRule();
  });
  useLayoutEffect(() => {
    if (linked) finishStep();
  }, [linked, step]);

  const askForCode = async (): Promise<void> => {
    const connected = await connect({ channel: channel.id });
    if (!connected) return;
    setStep(connected.connectChannel.step);
    phone?.show(channel.id);
  };
  const addThisDevice = async (): Promise<void> => {
    if ((await device.link()) && !linked) addRule();
  };
  const ruleChoice = offersRule && (
    <label className="check">
      <input type="checkbox" checked={wantsRule} onChange={({ target }) => setWantsRule(target.checked)} />
      {words.sendAgents}
    </label>
  );
  const isOffered = channel.available && channel.enabled;
  const canAddThisDevice = channel.linksDevices && isOffered && !device.id && !device.obstacle;
  // Where only the link is missing, the health and the button have said it all.
  const hasDecision = decision.reason !== "NOT_LINKED" && decision.reason !== "PUSHED";

  return (
    <li className="channel-card" aria-label={channel.label}>
      <ChannelTile channel={channel} />
      <div className="channel-card-name">
        <h3>{channel.label}</h3>
        <p role="status">
          <Health health={health} />{" "}
          {address && !channel.linksDevices && <span className="address mono">{address}</span>}
        </p>
      </div>
      <div className="channel-card-actions">
        {canAddThisDevice && (
          <button type="button" className="button" disabled={device.isLinking} onClick={addThisDevice}>
            {linked ? deviceWords.add : words.connect}
          </button>
        )}
        {!linked && !step && isOffered && !channel.linksDevices && (
          <button type="button" className="button" disabled={connecting} onClick={askForCode}>
            {address ? words.relink : words.connect}
          </button>
        )}
        {address && (
          <ChannelSwitch
            channel={channel}
            stored={setting.reachable}
            save={(reachable) => setReachable({ channel: channel.id, reachable })}
          />
        )}
      </div>
      <div className="channel-card-note">
        {channel.constraint && <p className="hint">{channel.constraint}</p>}
        {channel.linksDevices && isOffered && device.obstacle && (
          <p className="hint warning">{deviceWords[device.obstacle]}</p>
        )}
        {canAddThisDevice && !linked && ruleChoice}
        {hasDecision && <p className={decision.verdict === "SEND" ? "hint" : "hint warning"}>{sentence}</p>}
        {FOR_PUSHES_ONLY.includes(decision.reason) && !channel.linksDevices && (
          <p className="hint">{words.exceptCurrentThread(channel.label)}</p>
        )}
      </div>
      {(step || address) && (
        <div className="channel-card-body">
          {step && (
            <LinkStep
              key={step.message}
              channel={channel}
              step={step}
              onRenew={askForCode}
              onCancel={async () => (await cancelCode({ channel: channel.id })) && setStep(null)}
            >
              {ruleChoice}
            </LinkStep>
          )}
          {channel.linksDevices && <DeviceList />}
          {address && <LinkOptions setting={setting} />}
        </div>
      )}
    </li>
  );
}

function LinkOptions({ setting }: { setting: ChannelSettingFragment }): ReactNode {
  const { channel, reachable } = setting;
  const { channels, devices } = useWords();
  const words = channel.linksDevices ? { ...channels, ...devices.options } : channels;
  const [setReachable] = useAction(SET_REACHABLE);
  const [unlink] = useAction(UNLINK_CHANNEL);
  const [confirming, setConfirming] = useState(false);
  const [inbound, chooseInbound] = useSaved(setting.acceptsInbound, (acceptsInbound) =>
    setReachable({ channel: channel.id, reachable, acceptsInbound }),
  );
  return (
    <div className="link-options">
      <label className="check">
        <input type="checkbox" checked={inbound} onChange={(event) => chooseInbound(event.target.checked)} />
        {words.inbound}
      </label>
      <button type="button" className="link danger" onClick={() => setConfirming(true)}>
        {words.unlink}
      </button>
      {confirming && (
        <Confirm
          title={words.unlinkTitle(channel.label)}
          action={words.unlink}
          onConfirm={() => unlink({ channel: channel.id })}
          onClose={() => setConfirming(false)}
        >
          {words.unlinkHint}
        </Confirm>
      )}
    </div>
  );
}
