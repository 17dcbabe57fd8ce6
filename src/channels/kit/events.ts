import type { SendError } from "./send-error.ts";

/**
 * What a provider reports, as plain JSON. `id` is the same on every redelivery and unique within the channel.
 * The installation's own messages, other bots, reactions and auto-replies are never message events.
 */
export type ChannelEvent = MessageEvent | ReceiptEvent | AddressChangedEvent | AddressRefusedEvent | IgnoredEvent;

/** What else a provider needs to reach a chat, as its latest verified message gave it. */
export type Route = Readonly<Record<string, string>>;

export interface MessageEvent {
  readonly kind: "message";
  readonly id: string;
  /** The provider's own id for the person, as given. It becomes the link's address. */
  readonly sender: string;
  /** An older kind of id for the same person, under which they may have linked. */
  readonly formerSender?: string;
  readonly chat: string;
  /** The thread inside the chat, where the provider has such. Each is a conversation of its own. */
  readonly branch: string | null;
  readonly route: Route;
  readonly personal: boolean;
  /** False for a group message that neither mentions nor answers the assistant. It can still spend a LINK code. */
  readonly addressed: boolean;
  /** The text or caption, without mentions of the assistant. A command reads `/new`, a code `LINK {code}`. */
  readonly text: string;
  /** `text` without the signature that it still holds, since that may be of use. A choice is looked for in this. */
  readonly bareText?: string;
  /** The quoted message as it came back. It is left out of `text`, though the person may have written into it. */
  readonly history?: string;
  /** The thread's title as it came back in a subject. It is left out of `text`, though the person may have changed it. */
  readonly echoedTitle?: string;
  /** With a link code: the lines around it, which the person's program or firm adds to all that they write. */
  readonly signature?: readonly string[];
  /** Lines that were taken for part of a signature by their place alone, as a firm's name under the sender's is. */
  readonly guessedLines?: readonly string[];
  readonly attachments: readonly Attachment[];
  /** Provider ids of the messages that this one may be answering, the likeliest first. */
  readonly quoted: readonly string[];
  /** Set where `quoted` names only the first message of a chain, and not the very message that is answered. */
  readonly quotesRoot?: boolean;
  /** When the person wrote it, by the provider's clock. */
  readonly sentAtMs?: number;
  /** The provider's id for this message, where a provider may hand our own sends back as if a person wrote them. */
  readonly providerId?: string;
  /**
   * The id of another event for the same message, where a provider may tell of a message once without its files and once
   * with them. If that event is stored, its text is not taken a second time.
   */
  readonly otherCopy?: string;
  /** The button that was pressed. `text` is then its label, or empty if the provider does not repeat the label. */
  readonly buttonId?: string;
  /**
   * Set where the person can change a press before sending it, as in a mail: the label as they sent it, and the words
   * that they added. The press counts only if each is empty or says the button's own choice, and there is no attachment.
   */
  readonly editablePress?: { readonly label: string; readonly words: string };
  /** `text` and `attachments` are somebody else's words, so they are never a command, a link code or an answer. */
  readonly forwarded?: boolean;
  /** Who wrote a forwarded message, as the provider names them. */
  readonly forwardedFrom?: string;
  /** Other people's words that came with the person's own. They are never a command, a link code or an answer. */
  readonly excerpts?: readonly Excerpt[];
  /** Never an answer to a question: an away or scheduled message, or words beside a press. */
  readonly cannotAnswer?: boolean;
  /** What an edit will call this message, where that is not `id`. It need only be unique within the chat. */
  readonly editableAs?: string;
  /** Set where this is a new version of an earlier message. `text` is then the whole new text or caption. */
  readonly edit?: Edit;
  /** It missed its first delivery, so what the person wrote after it may have come before it. */
  readonly isLate?: boolean;
  /** More of the same act may follow within this time, such as the rest of an album. The turn waits for it. */
  readonly moreWithinMs?: number;
  /** The language that the provider reports for the person, as a BCP 47 tag. */
  readonly locale?: string;
}

/** A channel may report any change as an edit, such as a link's preview. One that leaves the words as they were starts nothing. */
export interface Edit {
  /** The `editableAs` of the message, or else its `id`. Null where the provider tells neither that nor the new text. */
  readonly of: string | null;
  /** When the person made it, by the provider's clock. The latest edit stands, whichever arrives last. */
  readonly atMs: number;
  /** Orders the edits of one moment, where the provider counts its events. */
  readonly sequence?: number;
}

export interface Excerpt {
  /** A shared or forwarded message, a quoted passage, the opening of the provider's thread, or what an edit replaced. */
  readonly kind: "forward" | "quote" | "threadStart" | "beforeEdit";
  readonly text: string;
  readonly author?: string;
}

export interface Attachment {
  readonly kind: "photo" | "video" | "audio" | "voice" | "file" | "sticker" | "location" | "contact" | "poll" | "other";
  /** A file's name, a place, or the provider's word for a kind that we do not know. */
  readonly name?: string;
  /** What `Transport.download` needs to fetch the file. It is stored, so it holds no secret of ours. */
  readonly source?: Readonly<Record<string, string>>;
  /** As the sender declared them, which proves nothing. */
  readonly contentType?: string;
  readonly size?: number;
}

/** News of a message that we sent. It has the `key`, the `providerId`, or both. */
export interface ReceiptEvent {
  readonly kind: "receipt";
  readonly id: string;
  readonly key: string | null;
  /** Must be unique within the channel when there is no key. */
  readonly providerId: string | null;
  readonly status: "sent" | "delivered" | "read" | SendError;
  /** Set where the reporter speaks only for messages to these chats. `@example.com` stands for a whole mail domain. */
  readonly onlyFor?: readonly string[];
}

export interface AddressChangedEvent {
  readonly kind: "addressChanged";
  readonly id: string;
  readonly previous: string;
  readonly current: string;
}

/** The person blocked or removed the assistant. */
export interface AddressRefusedEvent {
  readonly kind: "addressRefused";
  readonly id: string;
  readonly address: string;
  /** Set where a person can have several chats with the assistant. It then counts only if pushes go to this one. */
  readonly chat?: string;
}

/** Something that arrived and starts nothing. It is only recorded, as REJECTED, so that an admin can learn why. */
export interface IgnoredEvent {
  readonly kind: "ignored";
  readonly id: string;
  /** A fixed word such as `auto_reply`. Admins read it, so it holds nothing of the message. */
  readonly reason: string;
  /** Who it claims to be from. If that is somebody's link, the record is listed under that person. */
  readonly sender?: string;
}

/** The event for a person's plain text in their own chat, where the provider knows that chat by the person's address. */
export function personalMessage(
  message: Pick<MessageEvent, "id" | "sender" | "text"> & Partial<Omit<MessageEvent, "kind">>,
): MessageEvent {
  const chat = { chat: message.sender, branch: null, route: {}, personal: true, addressed: true };
  return { kind: "message", ...chat, attachments: [], quoted: [], ...message };
}
