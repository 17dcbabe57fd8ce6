import type { SandboxMessage, SandboxProvider } from "../channels/kit/sandbox/provider.ts";
import { htmlOf } from "./phone-markup.ts";

const MESSAGES_SHOWN = 100;

/** One app of a phone, as the portal draws it. */
interface Screen {
  readonly channel: string;
  readonly typing: boolean;
  /** Whether the person can edit their messages. */
  readonly canEdit: boolean;
  /** The reply so far, where the app shows a draft that is not a message. */
  readonly preview?: string;
  /** How many messages the assistant has sent here, including those that are too old to be shown. */
  readonly received: number;
  readonly messages: readonly object[];
}

/** Calls `show` with one chat at once, and again whenever it changes. Returns the function that ends the watch. */
export function watchScreen(provider: SandboxProvider, address: string, show: (screen: Screen) => void): () => void {
  const { channel, chats } = provider;
  const draw = (typing: boolean, preview?: string): void => {
    const messages = chats.all().filter(({ chat }) => chat === address);
    const received = chats.received(address).length;
    const shown = messages.slice(-MESSAGES_SHOWN).map((message) => viewOf(provider, message));
    show({ channel, canEdit: provider.edit !== undefined, typing, preview, received, messages: shown });
  };
  draw(false);
  return chats.watch((activity) => {
    if (activity.kind !== "typing") {
      if (activity.message.chat === address) draw(false);
    } else if (activity.chat === address) draw(true, activity.preview);
  });
}

function viewOf(provider: SandboxProvider, message: SandboxMessage): object {
  const { channel, chats } = provider;
  const { id, author, plain, quoted, buttons = [], files = [] } = message;
  return {
    id,
    author,
    text: plain,
    quoted,
    html: htmlOf(provider, message),
    edited: chats.wasEdited(id),
    buttons: buttons.map(({ id, label, reaction }) => ({ id, label: reaction ?? label })),
    files: files.map(({ bytes, ...file }, index) => ({
      ...file,
      size: bytes.length,
      url: `sandbox/phones/${channel}/file?${new URLSearchParams({ message: id, index: String(index) })}`,
    })),
  };
}
