import { FlaskConical, Smartphone } from "lucide-react";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { useChannelNames } from "../shell/person.ts";
import { useRoomFor } from "../ui/browser.ts";
import { ChannelIcon, colorOf } from "../ui/channel.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Modal } from "../ui/dialogs.tsx";
import { Pending } from "../ui/states.tsx";
import { useWords } from "../words/words.tsx";
import { ChatScreen } from "./chat-screen.tsx";
import { type Phone, usePhone } from "./phone-state.tsx";

/** The demo's phone: beside the page where there is room, and otherwise over it when asked for. */
export function PhoneDock(): ReactNode {
  const words = useWords().phone;
  const phone = usePhone();
  const isBeside = useRoomFor("phone");
  if (!phone) return null;
  if (isBeside) return <Handset phone={phone} />;
  return (
    phone.covering && (
      <Modal kind="sheet" title={words.badge} onClose={() => phone.cover(false)}>
        <Handset phone={phone} />
      </Modal>
    )
  );
}

export function PhoneButton(): ReactNode {
  const words = useWords().phone;
  const phone = usePhone();
  const isBeside = useRoomFor("phone");
  if (!phone || isBeside) return null;
  const hasNews = [...phone.chats.keys()].some((channel) => phone.unread(channel) > 0);
  return <IconButton icon={Smartphone} label={words.title} data-news={hasNews} onClick={() => phone.cover(true)} />;
}

function Handset({ phone }: { phone: Phone }): ReactNode {
  const words = useWords().phone;
  const nameOf = useChannelNames();
  const { shown, holderId } = phone;
  return (
    <aside className="dock" aria-label={words.title}>
      <div className="dock-header">
        <h2>
          <FlaskConical /> {words.title}
        </h2>
        <p className="hint">{words.intro}</p>
      </div>
      <div className="field dock-holder">
        <select aria-label={words.holder} value={holderId} onChange={({ target }) => phone.pickUp(target.value)}>
          {phone.holders.map(({ id, name }) => (
            <option key={id} value={id}>
              {words.phoneOf(name)}
            </option>
          ))}
        </select>
      </div>
      <Tabs.Root
        className="handset"
        value={shown?.channel ?? ""}
        onValueChange={(channel) => phone.show(channel, holderId)}
      >
        {shown ? (
          <Tabs.Content
            className="handset-screen"
            value={shown.channel}
            data-channel={shown.channel}
            style={colorOf(nameOf(shown.channel))}
            tabIndex={-1}
          >
            <ChatScreen key={`${holderId} ${shown.channel}`} phone={phone} chat={shown} />
          </Tabs.Content>
        ) : (
          <Pending failure={null} />
        )}
        <Tabs.List className="apps" aria-label={words.apps}>
          {[...phone.chats.keys()].map((channel) => {
            const { label } = nameOf(channel);
            const unread = phone.unread(channel);
            return (
              <Tabs.Trigger
                key={channel}
                value={channel}
                title={label}
                aria-label={unread ? `${label}, ${words.unread(unread)}` : label}
              >
                <ChannelIcon channel={nameOf(channel)} />
                {unread > 0 && <span className="count">{unread}</span>}
              </Tabs.Trigger>
            );
          })}
        </Tabs.List>
      </Tabs.Root>
    </aside>
  );
}
