import {
  type Editing,
  escapeHtml,
  SandboxChats,
  type SandboxFile,
  type SandboxMessage,
  type Writing,
} from "../../kit/sandbox/index.ts";
import { CHOICES } from "../events.ts";
import { type Homeserver, type Json, newId, relationOf, SERVER_NAME, type StoredEvent } from "./homeserver.ts";

export const ASSISTANT = `@assistant:${SERVER_NAME}`;
const ASSISTANT_NAME = "Assistant";

const MSGTYPE_OF = { image: "m.image", voice: "m.audio", document: "m.file" };

type Buttons = NonNullable<SandboxMessage["buttons"]>;

/** People's Matrix app: it writes as Element does, and shows each message with its edits and reactions. */
export class App {
  readonly chats = new SandboxChats();
  readonly #server: Homeserver;
  readonly #eventNumbers = new Set<number>();

  constructor(server: Homeserver) {
    this.#server = server;
    server.onTouched((event) => this.#show(event));
  }

  /** The person's address, or the group's name. Both stand in the ids of the rooms that this app makes. */
  chatOf(roomId: string): string {
    const hex = /^!chat-(\w+):/.exec(roomId)?.[1];
    return hex === undefined ? roomId : Buffer.from(hex, "hex").toString();
  }

  write(writing: Writing): void {
    const { from, group, text, quoting, buttonId, files = [], eventNumber, forged } = writing;
    // Nobody can write under another's name, and a homeserver has each event once.
    if (forged || (eventNumber !== undefined && this.#eventNumbers.has(eventNumber))) return;
    if (eventNumber !== undefined) this.#eventNumbers.add(eventNumber);
    const place = { room_id: this.#enter(from, group), sender: from };
    if (buttonId !== undefined) {
      this.#react(place, quoting, buttonId);
      return;
    }
    const reply = quoting && { "m.relates_to": { "m.in_reply_to": { event_id: quoting } } };
    const contents = files.map((file, index) => this.#upload(file, index === 0 ? text : ""));
    for (const content of files.length > 0 ? contents : [contentOf(text, group)])
      this.#server.append({ ...place, type: "m.room.message", content: { ...content, ...reply } });
  }

  edit(editing: Editing): void {
    const { from, text, group } = this.chats.edit(editing);
    const room_id = this.#enter(from, group);
    const { url, msgtype, filename, info } = this.#server.find(editing.id)?.content ?? {};
    const content = {
      msgtype,
      body: `* ${text}`,
      "m.new_content": { ...contentOf(text, group), msgtype, url, filename, info },
      "m.relates_to": { rel_type: "m.replace", event_id: editing.id },
    };
    this.#server.append({
      room_id,
      sender: from,
      type: "m.room.message",
      content,
      origin_server_ts: editing.at?.getTime(),
    });
  }

  /** After a restart of the demo, the phones still have a person's chat, and the homeserver gets its room back from them. */
  restore(room_id: string): void {
    const person = this.chatOf(room_id);
    const server = this.#server;
    if (server.timeline(room_id).length > 0 || !person.startsWith("@")) return;
    const shown = this.chats.all().filter(({ chat }) => chat === person);
    if (shown.length === 0) return;
    server.createRoom(room_id, person);
    for (const { id: event_id, author, plain, text, buttons = [] } of shown) {
      const from = { room_id, sender: author === "person" ? person : ASSISTANT };
      const content = { msgtype: "m.text", body: plain, formatted_body: text, [CHOICES]: buttons };
      server.append({ ...from, event_id, type: "m.room.message", content });
      for (const { reaction } of buttons)
        server.append({ ...from, type: "m.reaction", content: reactionTo(event_id, reaction) });
    }
    server.append({
      room_id,
      sender: ASSISTANT,
      type: "m.room.member",
      state_key: ASSISTANT,
      content: { membership: "join" },
    });
  }

  /** The chat's room, with the person in it and the assistant at least invited. */
  #enter(person: string, group: string | undefined): string {
    const server = this.#server;
    const roomId = `!chat-${Buffer.from(group ?? person).toString("hex")}:${SERVER_NAME}`;
    this.restore(roomId);
    if (server.timeline(roomId).length === 0) {
      server.createRoom(roomId, person, group ? "public" : "invite");
      server.setMembership(roomId, person, ASSISTANT, { membership: "invite", is_direct: !group });
    }
    if (server.membership(roomId, person) !== "join")
      server.setMembership(roomId, person, person, { membership: "join" });
    return roomId;
  }

  /** A reaction that the person has given already is taken back first. */
  #react(place: { room_id: string; sender: string }, messageId = "", buttonId: string): void {
    const key = choicesOf(this.#server.find(messageId)).find(({ id }) => id === buttonId)?.reaction ?? buttonId;
    const reaction = { ...place, type: "m.reaction", content: reactionTo(messageId, key) };
    const redacts = this.#server.sameReaction(reaction)?.event_id;
    if (redacts) this.#server.append({ ...place, type: "m.room.redaction", content: {}, redacts });
    this.#server.append(reaction);
  }

  #upload({ shownAs, ...file }: SandboxFile, caption: string): Json {
    const url = `mxc://${SERVER_NAME}/${newId()}`;
    this.#server.media.set(url, file);
    return {
      msgtype: MSGTYPE_OF[shownAs],
      body: caption || file.name,
      filename: file.name,
      url,
      info: { mimetype: file.contentType, size: file.bytes.length },
      ...(shownAs === "voice" && { "org.matrix.msc3245.voice": {} }),
    };
  }

  #show(event: StoredEvent): void {
    if (event.type !== "m.room.message" || relationOf(event).rel_type === "m.replace") return;
    const before = this.chats.find(event.event_id);
    if (event.unsigned.redacted_because) {
      if (before) this.chats.record({ kind: "removed", message: before });
      return;
    }
    // Until the assistant has a part in the room, the messages that it has there are being restored.
    if (before && this.#server.membership(event.room_id, ASSISTANT) === undefined) return;
    const message = { ...before, ...this.#messageOf(event) };
    if (!before || before.text !== message.text || before.buttons?.length !== message.buttons?.length)
      this.chats.record({ kind: before ? "edited" : "added", message });
  }

  #messageOf(event: StoredEvent): SandboxMessage {
    const own = (type: string): StoredEvent[] =>
      this.#server.relations(event, type).filter(({ sender }) => sender === event.sender);
    const content: Json = Object(own("m.replace").at(-1)?.content["m.new_content"] ?? event.content);
    const { body, msgtype, formatted_body: html } = content;
    const file = this.#server.media.get(String(content.url));
    const shownAs = msgtype === "m.image" ? "image" : msgtype === "m.audio" ? "voice" : "document";
    const isAssistant = event.sender === ASSISTANT;
    const written = isAssistant ? String(body) : String(body).replace(`${ASSISTANT_NAME}: `, "");
    const plain = file?.name === body ? "" : written;
    const offered = own("m.annotation").map((reaction) => relationOf(reaction).key);
    const buttons = choicesOf(event).filter(({ reaction }) => offered.includes(reaction));
    return {
      id: event.event_id,
      chat: this.chatOf(event.room_id),
      author: isAssistant ? "assistant" : "person",
      text: isAssistant && typeof html === "string" ? html : plain,
      plain,
      ...(file && { files: [{ ...file, shownAs }] }),
      buttons: buttons.length > 0 ? buttons : undefined,
    };
  }
}

function choicesOf(event: StoredEvent | undefined): Buttons {
  return (event?.content[CHOICES] ?? []) as Buttons;
}

function reactionTo(event_id: string, key: string | undefined): Json {
  return { "m.relates_to": { rel_type: "m.annotation", event_id, key } };
}

/** In a group, the text follows a mention of the assistant. */
function contentOf(text: string, group: string | undefined): Json {
  if (!group) return { msgtype: "m.text", body: text, "m.mentions": {} };
  return {
    msgtype: "m.text",
    body: `${ASSISTANT_NAME}: ${text}`,
    format: "org.matrix.custom.html",
    formatted_body: `<a href="https://matrix.to/#/${ASSISTANT}">${ASSISTANT_NAME}</a>: ${escapeHtml(text)}`,
    "m.mentions": { user_ids: [ASSISTANT] },
  };
}
