import type { DeviceSubscription } from "../devices.ts";

/** A stand-in for one provider. It speaks the real wire protocol on loopback, so the real channel code runs against it. */
export interface SandboxProvider {
  readonly channel: string;
  /** The settings that point an installation at this stand-in. */
  readonly env: Readonly<Record<string, string>>;
  readonly chats: SandboxChats;
  /** A valid address at this provider. The same number gives the same address. */
  addressOf(person: number): string;
  /** For a channel that links devices: a new device, whose chat has this address. It takes only what `serverKey` signs. */
  subscribe?(address: string, serverKey?: string): DeviceSubscription;
  /** Where webhooks go from now on: the base URL of a replica. */
  pointAt(baseUrl: string): void;
  /** A person writes. Resolves with the webhook's HTTP status, or with null where the message waits to be polled. */
  write(message: Writing): Promise<number | null>;
  /** The person changes the text or caption of a message of theirs, where the app allows that. Resolves as `write` does. */
  edit?(editing: Editing): Promise<number | null>;
  /** The person presses the stop button under a preview, where the app shows previews. Resolves as `write` does. */
  stopPreview?(address: string): Promise<number | null>;
  /** Decides the fate of each later send of a message; null lets it through. A slow script makes a slow provider. */
  script(decide: (attempt: SendAttempt) => Fault | null | Promise<Fault | null>): void;
  /** One of the assistant's messages as the app shows it, for the demo's phone. Without it, the text is read as Markdown. */
  htmlOf?(message: SandboxMessage): string;
  close(): Promise<void>;
}

export interface Writing {
  readonly from: string;
  readonly text: string;
  /** Writes in the group of this name, mentioning the assistant. */
  readonly group?: string;
  /** The id of a message in the same chat. */
  readonly quoting?: string;
  /** A number that stands for the provider's event id. The same one again is a redelivery. */
  readonly eventNumber?: number;
  /** Sends it with a wrong signature, or with no proof of its sender. */
  readonly forged?: boolean;
  /** Sent as one act. With a file, `text` is the caption and may be empty. */
  readonly files?: readonly SandboxFile[];
  /** Presses this button of the message that `quoting` names, instead of writing `text`. */
  readonly buttonId?: string;
  /** `text` is somebody else's message, which the person forwards. */
  readonly forwarded?: boolean;
}

export interface Editing extends Pick<Writing, "from" | "text"> {
  /** The id of the message. */
  readonly id: string;
  /** Dates the edit back, as when the provider delivers it late or once more. */
  readonly at?: Date;
}

export interface SandboxFile {
  readonly name: string;
  readonly contentType: string;
  readonly bytes: Buffer;
  /** How the app shows it. */
  readonly shownAs: "image" | "voice" | "document";
}

export interface SendAttempt {
  /** The person's address, or the group's name. */
  readonly to: string;
  readonly text: string;
  /** Given where the files go in the same request as the message. */
  readonly files?: readonly SandboxFile[];
}

export type Fault =
  | { readonly kind: "busy"; readonly seconds: number }
  | { readonly kind: "down" | "credentialsRefused" | "addressRefused" | "messageRefused" }
  /** Cuts the connection after the request, with the message kept or not. */
  | { readonly kind: "noAnswer"; readonly arrives: boolean };

export interface SandboxMessage {
  /** The provider's id for it. */
  readonly id: string;
  /** The person's address, or the group's name. */
  readonly chat: string;
  readonly author: "assistant" | "person";
  /** As it went over the wire, in the provider's markup. */
  readonly text: string;
  /** As the person reads it. */
  readonly plain: string;
  readonly files?: readonly SandboxFile[];
  /** With `reaction`, the app shows that emoji under the message in place of a button. */
  readonly buttons?: readonly { readonly id: string; readonly label: string; readonly reaction?: string }[];
  /** What the message that it quotes said. */
  readonly quoted?: string;
  /** It arrived without a notification. */
  readonly silent?: boolean;
}

type SandboxActivity =
  | { readonly kind: "added" | "edited" | "removed"; readonly message: SandboxMessage }
  /** `preview` is the text so far, where the provider shows a draft that is not a message. */
  | { readonly kind: "typing"; readonly chat: string; readonly preview?: string };

/** What the phones of one provider show. */
export class SandboxChats {
  readonly #messages = new Map<string, SandboxMessage>();
  readonly #edited = new Set<string>();
  readonly #watchers = new Set<(activity: SandboxActivity) => void>();

  /** The messages that stand now, oldest first. */
  all(): SandboxMessage[] {
    return [...this.#messages.values()];
  }

  /** The assistant's messages that stand in one chat. */
  received(chat: string): SandboxMessage[] {
    return this.all().filter((message) => message.chat === chat && message.author === "assistant");
  }

  find(id: string): SandboxMessage | undefined {
    return this.#messages.get(id);
  }

  wasEdited(id: string): boolean {
    return this.#edited.has(id);
  }

  /** Shows a person's edit. Returns the message as they would now have written it. */
  edit({ id, from, text }: Editing): Writing {
    const message = this.#messages.get(id);
    if (message?.author !== "person") throw new Error("A person can edit only a message of their own.");
    this.record({ kind: "edited", message: { ...message, text, plain: text } });
    return { from, text, files: message.files, ...(message.chat !== from && { group: message.chat }) };
  }

  /** Ids must be unique across this provider's chats. */
  record(activity: SandboxActivity): void {
    // A change of the buttons alone, such as a new reaction, does not show as an edit.
    if (activity.kind === "edited" && activity.message.text !== this.find(activity.message.id)?.text)
      this.#edited.add(activity.message.id);
    if (activity.kind === "removed") this.#messages.delete(activity.message.id);
    else if (activity.kind !== "typing") this.#messages.set(activity.message.id, activity.message);
    for (const watcher of this.#watchers) watcher(activity);
  }

  /** Returns the function that ends the watch. */
  watch(watcher: (activity: SandboxActivity) => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** The first of the assistant's messages that matches, whether it is there already or yet to come. */
  next(matches: (message: SandboxMessage) => boolean): Promise<SandboxMessage> {
    const wanted = (message: SandboxMessage): boolean => message.author === "assistant" && matches(message);
    const present = this.all().find(wanted);
    if (present) return Promise.resolve(present);
    return new Promise((resolve) => {
      const stop = this.watch((activity) => {
        if (activity.kind === "typing" || activity.kind === "removed" || !wanted(activity.message)) return;
        stop();
        resolve(activity.message);
      });
    });
  }
}
