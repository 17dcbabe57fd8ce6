import { hash } from "node:crypto";
import { parse } from "node:path";
import type { APIAttachment, APIMessage, APITextChannel } from "discord-api-types/v10";
import { SandboxChats, type SandboxFile } from "../../kit/sandbox/index.ts";
import { firstIdAt } from "../snowflake.ts";
import type { GatewayServer } from "./gateway.ts";
import { type Channel, SERVER_ID } from "./payloads.ts";

/** A direct channel's id is its person's behind this digit, so that it is still known after the stand-in's restart. */
const DIRECT = "9";

/** The channels, messages and files that Discord keeps. */
export class Store {
  readonly chats = new SandboxChats();
  readonly messages = new Map<string, APIMessage>();
  readonly files = new Map<string, SandboxFile>();
  /** Where files are served. */
  origin = "";
  readonly #gateway: GatewayServer;
  readonly #groups = new Map<string, Channel>();
  #lastId = 0n;

  constructor(gateway: GatewayServer) {
    this.#gateway = gateway;
  }

  nextId(): string {
    const now = firstIdAt(Date.now());
    this.#lastId = now > this.#lastId ? now : this.#lastId + 1n;
    return String(this.#lastId);
  }

  channelOf(address: string, group: string | undefined): Channel {
    if (!group) return { id: DIRECT + address, chat: address, isDirect: true };
    const id = `4${String(hash("sha256", group, "buffer").readUIntBE(0, 6)).padStart(17, "0")}`;
    const channel = { id, chat: group, isDirect: false };
    this.#groups.set(id, channel);
    return channel;
  }

  findChannel(id: string): Channel | undefined {
    return id.startsWith(DIRECT) ? this.channelOf(id.slice(1), undefined) : this.#groups.get(id);
  }

  /** The server's channels, as Discord lists them. */
  groups(): Pick<APITextChannel, "id" | "name" | "last_message_id">[] {
    const messages = [...this.messages.values()];
    return [...this.#groups.values()].map(({ id, chat }) => ({
      id,
      name: chat,
      last_message_id: messages.findLast((message) => message.channel_id === id)?.id ?? null,
    }));
  }

  attach(file: SandboxFile): APIAttachment {
    const id = this.nextId();
    this.files.set(id, file);
    const filename = file.name
      .normalize("NFD")
      .replace(/\s/g, "_")
      .replace(/[^\w.-]/g, "");
    const url = `${this.origin}/attachments/${id}/${filename}`;
    const title = filename === file.name ? undefined : parse(file.name).name;
    return { id, filename, title, content_type: file.contentType, size: file.bytes.length, url, proxy_url: url };
  }

  /** Keeps a new or changed message and tells the gateway, which tells the bot of its own messages too. */
  publish(t: "MESSAGE_CREATE" | "MESSAGE_UPDATE", message: APIMessage): void {
    this.messages.set(message.id, message);
    const isDirect = message.channel_id.startsWith(DIRECT);
    this.#gateway.deliver({ t, d: { ...message, ...(!isDirect && { guild_id: SERVER_ID }) } });
  }
}
