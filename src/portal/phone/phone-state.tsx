import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { usePerson } from "../shell/person.ts";
import { useSheet } from "../shell/route.ts";
import { useRoomFor, useTabVisible } from "../ui/browser.ts";
import { useToast } from "../ui/toast.tsx";
import { useWords } from "../words/words.tsx";

export interface PhoneFile {
  readonly name: string;
  readonly size: number;
  readonly contentType: string;
  readonly shownAs: "image" | "voice" | "document";
  readonly url: string;
}

export interface PhoneMessage {
  readonly id: string;
  readonly author: "assistant" | "person";
  readonly text: string;
  readonly html: string;
  readonly quoted?: string;
  readonly edited: boolean;
  readonly files: readonly PhoneFile[];
  readonly buttons: readonly { readonly id: string; readonly label: string }[];
}

/** One event of `/sandbox/phones`. */
export interface PhoneChat {
  readonly channel: string;
  readonly typing: boolean;
  readonly canEdit: boolean;
  /** The reply so far, where the app shows a draft that is not a message. */
  readonly preview?: string;
  /** How many messages the assistant has sent, including those too old for `messages`. */
  readonly received: number;
  readonly messages: readonly PhoneMessage[];
}

interface Writing {
  readonly text?: string;
  readonly quoting?: string;
  /** The id of the message whose text this replaces. */
  readonly editing?: string;
  readonly buttonId?: string;
  readonly files?: readonly File[];
  /** Presses the stop button under a preview. */
  readonly stop?: true;
}

interface Holder {
  readonly id: string;
  readonly name: string;
}

export interface Phone {
  /** The demo's people, whose phones can be picked up, and the person who is signed in. */
  readonly holders: readonly Holder[];
  readonly holderId: string;
  /** Whether this is the phone of the person who is signed in. */
  readonly isOwn: boolean;
  /** By channel. */
  readonly chats: ReadonlyMap<string, PhoneChat>;
  readonly shown: PhoneChat | undefined;
  /** Whether the phone lies over the page, on a screen with no room beside it. */
  readonly covering: boolean;
  unread(channel: string): number;
  /** Opens an app, by default on the phone of the person who is signed in. */
  show(channel: string, holderId?: string): void;
  /** Picks up a person's phone, at the app that has received the most. */
  pickUp(holderId: string): void;
  cover(covering: boolean): void;
  /** Resolves with whether the sandbox took the message. */
  write(channel: string, writing: Writing): Promise<boolean>;
}

const PhoneContext = createContext<Phone | null>(null);

/** Null outside the demo. */
export function usePhone(): Phone | null {
  return use(PhoneContext);
}

export function PhoneProvider({ children }: { children: ReactNode }): ReactNode {
  const words = useWords().phone;
  const toast = useToast();
  const ownId = usePerson().id;
  const holders = useHolders(ownId);
  const [{ holderId, channel: chosen }, choose] = useState<{ holderId: string; channel?: string }>({
    holderId: ownId,
    channel: "",
  });
  const owner = `?${new URLSearchParams({ person: holderId })}`;
  const chats = useChats(owner);
  const isBeside = useRoomFor("phone");
  const [isOpen, cover] = useSheet("phone");
  const [read, setRead] = useState<Readonly<Record<string, number>>>({});
  const all = [...chats.values()];
  const shown = chosen === undefined ? all.sort((a, b) => b.received - a.received)[0] : (chats.get(chosen) ?? all[0]);
  const inView = isBeside || isOpen ? shown : undefined;

  // What a chat held when the page opened counts as read, and so does all of the chat in view.
  for (const { channel, received } of chats.values()) {
    const key = channel + owner;
    const isRead = !(key in read) || channel === inView?.channel;
    if (isRead && read[key] !== received) setRead((last) => ({ ...last, [key]: received }));
  }

  const phone: Phone = {
    holders,
    holderId,
    isOwn: holderId === ownId,
    chats,
    shown,
    covering: isOpen && !isBeside,
    unread: (channel) => Math.max(0, (chats.get(channel)?.received ?? 0) - (read[channel + owner] ?? 0)),
    show: (channel, id = ownId) => choose({ holderId: id, channel }),
    pickUp: (id) => choose({ holderId: id }),
    cover,
    async write(channel, { files, ...writing }) {
      const body = JSON.stringify({ ...writing, files: files && (await Promise.all(files.map(encode))) });
      const request = { method: "POST", headers: { "content-type": "application/json" }, body };
      const response = await fetch(`sandbox/phones/${channel}${owner}`, request).catch(() => null);
      if (!response?.ok) toast(words.failed);
      return Boolean(response?.ok);
    },
  };
  return <PhoneContext value={phone}>{children}</PhoneContext>;
}

function encode(file: File): Promise<object> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => {
      const base64 = String(reader.result).split(";base64,")[1];
      resolve({ name: file.name, contentType: file.type || "application/octet-stream", base64 });
    };
    reader.readAsDataURL(file);
  });
}

function useHolders(ownId: string): readonly Holder[] {
  const [people, setPeople] = useState<readonly Holder[]>([]);
  useEffect(() => {
    fetch("sandbox/people")
      .then((response) => response.json())
      .then(setPeople, console.error);
  }, []);
  return people.some(({ id }) => id === ownId) ? people : [{ id: ownId, name: ownId }, ...people];
}

function useChats(owner: string): ReadonlyMap<string, PhoneChat> {
  const [byOwner, setByOwner] = useState<Readonly<Record<string, ReadonlyMap<string, PhoneChat>>>>({});
  const visible = useTabVisible();
  useEffect(() => {
    // A browser opens six connections to a host, so six tabs that each kept a stream would block the seventh request.
    if (!visible) return;
    const stream = new EventSource(`sandbox/phones${owner}`);
    stream.onmessage = ({ data }) => {
      const chat: PhoneChat = JSON.parse(data);
      setByOwner((known) => ({ ...known, [owner]: new Map(known[owner]).set(chat.channel, chat) }));
    };
    return () => stream.close();
  }, [visible, owner]);
  return byOwner[owner] ?? new Map();
}
