import type { Language } from "../../language/languages.ts";
import type { DeviceSubscription, SubscriptionProblem } from "./devices.ts";
import type { Attachment, ChannelEvent, MessageEvent, Route } from "./events.ts";
import type { SendError } from "./send-error.ts";

export interface Behaviour {
  readonly answer: "POST" | "TOOL";
  readonly replyTool: string | null;
  readonly session: "ROTATE" | "KEEP";
}

/** One installation's way to a provider. It never retries: the sender does, and must learn of every unknown outcome. */
export interface Transport {
  /** At least one part. */
  render(reply: Reply, to: Destination): Part[];
  /** Rewrites the commands that a notice names, where the provider's apps do not let a person type them as they are. */
  spellCommands?(notice: string): string;
  /** Resolves with an outcome whatever happens. */
  send(outbound: Outbound, signal: AbortSignal): Promise<SendOutcome>;
  /**
   * For this long after the first `send` of an `Outbound.key`, the provider takes another as the same message. An unknown
   * outcome is then repeated until it is known.
   */
  readonly idempotentForMs?: number;
  /** The most messages that the provider takes from this installation, over all chats. */
  readonly sendsPerSecond?: number;
  /** A call that takes longer counts as failed. It is a minute by default, and always half an hour with files. */
  readonly timeoutMs?: number;
  /** An address that opens the chat, with `LINK {code}` filled in where the provider can. Null if there is none. */
  linkUrl?(code: string): Promise<string | null>;
  /** With `linksDevices`: why this subscription cannot be registered. Null if it can. */
  checkDevice?(subscription: DeviceSubscription): SubscriptionProblem | null;
  /** With `linksDevices`: the public key with which a device subscribes. */
  deviceKey?(): Promise<string>;
  /** Tries the credentials. Each problem says what to fix, and holds no secret. */
  check?(signal: AbortSignal): Promise<string[]>;
  /** Finds what keeps files or buttons from working, and other set-up that text does not depend on. */
  warnings?(signal: AbortSignal): Promise<string[]>;
  /**
   * Makes a call that shows nothing, and tells whether the provider itself answered. After an unknown outcome the sender
   * waits for that, so that an outage does not use up a message's one repeat.
   */
  ping?(to: Destination, signal: AbortSignal): Promise<boolean>;

  /** Verifies and reads a request to `/webhooks/{channel}`. */
  receive?(request: WebhookRequest): Promise<WebhookResult>;
  /**
   * Waits until there are events or it is time to look again, and throws when the provider cannot be read. One replica
   * calls it in a loop. A cursor is passed back only once its events are stored; the first call gets null.
   */
  poll?(cursor: string | null, signal: AbortSignal): Promise<{ events: ChannelEvent[]; cursor: string | null }>;
  /**
   * Searches the provider's history for events that were missed. It is called as `poll` is, beside it and with a cursor of
   * its own. `chatAfter` walks through the chats in which linked people have written, and gives null after the last.
   */
  catchUp?(
    cursor: string | null,
    signal: AbortSignal,
    chatAfter: (chat: string) => Promise<string | null>,
  ): Promise<{ events: ChannelEvent[]; cursor: string | null }>;
  /** The lines of `MessageEvent.history` that are not from the message as it was sent. Null if no line is from it. */
  wordsAddedTo?(history: string, sent: Part & Pick<Outbound, "buttons">): string[] | null;

  /** The provider's receipts name `Outbound.key`, so one may yet settle a send whose outcome is unknown. */
  readonly receiptsNameKey?: boolean;
  /** Asks whether a send with an unknown outcome, first begun at `since`, arrived. Null if it is not found. */
  lookUp?(outbound: Outbound, since: Date, signal: AbortSignal): Promise<Accepted | null>;
  /** `lookUp` knows a message by its text. Each part is then stored before it is sent, so that its text cannot change. */
  readonly looksUpByText?: boolean;

  /** Null, or absent, where this chat takes no files. */
  files?(to: Destination): FileSupport | null;
  /** Fetches a file that a person sent. Credentials go only to the provider's own hosts, also after a redirect. */
  download?(source: NonNullable<Attachment["source"]>, signal: AbortSignal): Promise<Download>;
  /** Null, or absent, where this chat shows no buttons. */
  buttons?(to: Destination): ButtonSupport | null;

  /** Whether a message that was sent to this chat can be changed with `edit` and deleted with `remove`. */
  canEdit?(to: Destination): boolean;
  /**
   * Replaces a message's text and buttons, and is safe to repeat. A message that reads so already counts as accepted.
   * A message that is gone or too old to change is `messageRefused`.
   */
  edit?(providerId: string, outbound: Outbound, signal: AbortSignal): Promise<SendOutcome>;
  /** A message that is already gone counts as accepted. A message that is too old to delete is `messageRefused`. */
  remove?(providerId: string, to: Destination, signal: AbortSignal): Promise<SendOutcome>;
  /** How this chat shows a reply while it is written. Null, or absent, where it cannot. */
  drafting?(to: Destination): Drafting | null;
  /** Shows a draft of the style `preview`. `outbound.key` is the same for every preview of one reply. */
  preview?(outbound: Outbound, signal: AbortSignal): Promise<SendOutcome>;

  /** Shows typing for about five seconds. */
  showTyping?(to: Destination, signal: AbortSignal): Promise<SendOutcome>;
  /** Sends the approved message, with no text of any thread, that asks the person to reopen a closed window. */
  askToReopen?(to: Destination, language: Language, signal: AbortSignal): Promise<SendOutcome>;
  /** Ends connections that the transport keeps open. */
  close?(): Promise<void>;
}

export interface FileSupport {
  /** Whether the provider takes a file of this type and size. The sender names any other file in the text. */
  accepts(file: FileInfo): boolean;
  /** Set where one message carries its text and all its files, up to this many bytes. Elsewhere each file goes alone. */
  readonly bytesWithText?: number;
}

export interface FileInfo {
  readonly id: string;
  /** Any text. It must not be used as a path, or unescaped in a header. */
  readonly name: string;
  /** Without parameters, such as `image/png`. */
  readonly contentType: string;
  readonly size: number;
  /** In pixels, for an image whose size could be read. */
  readonly width?: number | null;
  readonly height?: number | null;
}

export interface OutboundFile extends FileInfo {
  /** Reads the bytes from the start, on each call. */
  open(): AsyncIterable<Uint8Array>;
  /** Serves the file for an hour without a token. It is only a path if the installation has no public URL. */
  readonly url: string;
}

export type Download =
  /** `name` and `contentType` are set where only the download tells them. Reading `bytes` may still throw. */
  | {
      readonly kind: "file";
      readonly bytes: AsyncIterable<Uint8Array>;
      readonly name?: string;
      readonly contentType?: string;
    }
  /** `down` is worth another attempt. `detail` holds no address or secret. */
  | { readonly kind: "down" | "tooLarge" | "refused"; readonly detail: string };

export interface ButtonSupport {
  /** Whether the provider's limits allow these buttons under this part. If not, the choices are numbered instead. */
  fit(part: Part, buttons: readonly Button[]): boolean;
  /** Set where buttons are links that not every program shows, so that the choices are numbered as well. */
  readonly needsNumbers?: boolean;
}

export interface Button {
  /** At most 64 of `A-Z a-z 0-9 _ -`. A press hands it back as `MessageEvent.buttonId`. */
  readonly id: string;
  /** Plain text. */
  readonly label: string;
}

export interface Drafting {
  /**
   * Each style lets a streamed answer notify the person once.
   * - `preview`: the provider's own preview, which fades by itself within 30 seconds. It needs `preview`.
   * - `silent`: a message that is sent with `Outbound.silent`, edited, and deleted once the answer is sent.
   * - `inPlace`: an ordinary message, which is edited until it is the answer.
   */
  readonly style: "preview" | "silent" | "inPlace";
  /** The least time between two updates of one draft. */
  readonly gapMs: number;
  /** Set where all chats share one limit on edits. */
  readonly sharedEditsPerMinute?: number;
  /** Set where typing comes with a stop button, so that it is shown also while the draft stands still. */
  readonly keepsTyping?: boolean;
  /** Set while the provider's limit has no room to spare. The draft then stands still, and typing goes on. */
  readonly isPaused?: boolean;
}

export type { Route, SendError };

export interface Destination {
  /** The provider's id for the person. */
  readonly address: string;
  readonly chat: string;
  /** The thread inside the chat that an answer belongs to. Null for a push, which must not join one. */
  readonly branch: string | null;
  readonly route: Route;
}

export interface Reply {
  /** A line of plain text that opens the first part. */
  readonly heading: string | null;
  readonly markdown: string;
  /** Plain text that closes the last part when the reply does not fit into ten. */
  readonly overflowNote: string;
}

/** One message at the provider. */
export interface Part {
  /** In the provider's markup. */
  readonly text: string;
  /** The same without markup. */
  readonly plain: string;
}

export interface Outbound {
  /** Names this part, the same on every attempt: at most 64 of `a-z 0-9 _ -`. */
  readonly key: string;
  readonly to: Destination;
  readonly part: Part;
  /** False after the provider refused the markup: send `part.plain` as plain text. */
  readonly withMarkup: boolean;
  /** Shown under the text. They are set only where `ButtonSupport.fit` said yes. */
  readonly buttons?: readonly Button[];
  /**
   * Files that `FileSupport.accepts`. Without `bytesWithText` there is one at most, and the part's text is then empty.
   * An upload that shows nothing yet is never an unknown outcome: its failure is `down`.
   */
  readonly files?: readonly OutboundFile[];
  /** Set on the edit that takes a question's buttons away. */
  readonly hadButtons?: boolean;
  /** Set while the message shows a reply that is still being written. */
  readonly isDraft?: boolean;
  /** Asks the provider not to notify the person. */
  readonly silent?: boolean;
  /** Set for a part of a reply. `expiresInMs` is null for a reply that is worth showing however late. */
  readonly reply?: { readonly id: string; readonly isUrgent: boolean; readonly expiresInMs: number | null };
  /** Null for a notice that belongs to no thread. */
  readonly thread: { readonly id: string; readonly title: string } | null;
}

export interface Accepted {
  readonly kind: "accepted";
  /** What a quote or a receipt will call this message. It need only be unique within the chat. */
  readonly providerId: string | null;
}

/** The message may or may not have been sent. */
export interface Unknown {
  readonly kind: "unknown";
  readonly detail: string;
}

export type SendOutcome = Accepted | SendError | Unknown;

export interface WebhookRequest {
  readonly method: string;
  /** The webhook's address under the public URL, with the query as it came. Without a public URL, under the `Host`. */
  readonly url: string;
  readonly query: URLSearchParams;
  readonly headers: Headers;
  /** The bytes as they came, which is what signatures cover. */
  readonly body: Buffer;
}

export type WebhookResult =
  /**
   * Acknowledged once the events are stored, with `answer` as the response's JSON if there is one. `events` is empty for
   * a request that is in order but of no interest.
   */
  | { readonly kind: "events"; readonly events: ChannelEvent[]; readonly answer?: object }
  /** A press that a person's own device posts. It is handled at once, and the response's status says whether it counted. */
  | { readonly kind: "press"; readonly event: MessageEvent }
  | { readonly kind: "handshake"; readonly answer: string }
  | { readonly kind: "unverified" }
  | { readonly kind: "malformed" };
