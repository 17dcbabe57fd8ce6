import type {
  APIMessage,
  RESTAPIPartialCurrentUserGuild,
  RESTGetAPIGatewayBotResult,
  RESTGetAPIGatewayResult,
  RESTGetAPIGuildThreadsResult,
  RESTGetCurrentApplicationResult,
} from "discord-api-types/v10";
import { DAY_MS } from "../../kit/index.ts";
import {
  type Editing,
  type Loopback,
  type LoopbackAnswer,
  type LoopbackRequest,
  type SandboxProvider,
  serveOnLoopback,
  type Writing,
} from "../../kit/sandbox/index.ts";
import { ChannelRoutes, NO_CONTENT, NOT_FOUND, UNAUTHORIZED } from "./channel-routes.ts";
import { applicationFlags, GatewayServer } from "./gateway.ts";
import { htmlOf } from "./markdown.ts";
import { BOT, messageOf, pressOf, SERVER_ID, timestampOf, userOf } from "./payloads.ts";
import { Store } from "./store.ts";

const TOKEN = "sandbox.discord.token";
const API_PATH = "/api/v10";
const SESSIONS_PER_DAY = 1000;
const VOICE_MESSAGE = 1 << 13;

type Application = RESTGetCurrentApplicationResult;

interface DiscordSandbox extends SandboxProvider, Pick<Loopback, "onRequest" | "intercept"> {
  readonly gateway: GatewayServer;
  readonly nonces: ChannelRoutes["nonces"];
  readonly pings: ChannelRoutes["pings"];
  /** The ids of the presses that the bot has acknowledged. */
  readonly acknowledged: string[];
  /** What the developer portal shows. It may be changed. */
  readonly application: Pick<Application, "approximate_guild_count" | "interactions_endpoint_url">;
}

/** Stands in for Discord's REST API, its file host and its gateway. */
export async function startDiscordSandbox(): Promise<DiscordSandbox> {
  const gateway = await GatewayServer.start(TOKEN);
  const store = new Store(gateway);
  const channels = new ChannelRoutes(store);
  const application = { approximate_guild_count: 1, interactions_endpoint_url: null };
  const acknowledged: string[] = [];
  const deliveries = new Map<number, () => void>();

  function answer(request: LoopbackRequest): LoopbackAnswer | Promise<LoopbackAnswer> {
    const { url, headers } = request;
    const file = url.pathname.startsWith("/attachments/") && store.files.get(url.pathname.split("/")[2] ?? "");
    if (file) return { headers: { "content-type": file.contentType }, body: file.bytes };
    if (!url.pathname.startsWith(API_PATH)) return NOT_FOUND;
    if (!/^DiscordBot \(.+, .+\)/.test(headers["user-agent"] ?? "")) return { status: 403, body: "error code: 1010" };

    const path = url.pathname.slice(API_PATH.length);
    const press = /^\/interactions\/(\d+)\/interaction-token-\1\/callback$/.exec(path)?.[1];
    if (press) {
      acknowledged.push(press);
      return NO_CONTENT;
    }
    if (headers.authorization !== `Bot ${TOKEN}`) return UNAUTHORIZED;
    if (path.startsWith("/channels/")) return channels.answer(request, path.split("/").slice(2));
    const json = describe(path);
    return json ? { json } : NOT_FOUND;
  }

  function describe(path: string): object | undefined {
    const { url, identifies, allowsContent } = gateway;
    const limit = {
      total: SESSIONS_PER_DAY,
      remaining: SESSIONS_PER_DAY - identifies,
      reset_after: DAY_MS,
      max_concurrency: 1,
    };
    return {
      "/users/@me": BOT,
      "/users/@me/guilds": [{ id: SERVER_ID }] satisfies Partial<RESTAPIPartialCurrentUserGuild>[],
      [`/guilds/${SERVER_ID}/channels`]: store.groups(),
      [`/guilds/${SERVER_ID}/threads/active`]: { threads: [], members: [] } satisfies RESTGetAPIGuildThreadsResult,
      "/gateway": { url } satisfies RESTGetAPIGatewayResult,
      "/gateway/bot": { url, shards: 1, session_start_limit: limit } satisfies RESTGetAPIGatewayBotResult,
      "/applications/@me": {
        id: BOT.id,
        ...applicationFlags(allowsContent),
        ...application,
      } satisfies Partial<Application>,
    }[path];
  }

  /** Records what the person did. Returns the function that hands it to the gateway. */
  function compose(writing: Writing): () => void {
    const { from, text, group, quoting = "", buttonId, files } = writing;
    const [id, channel] = [store.nextId(), store.channelOf(from, group)];
    if (buttonId) {
      const pressed = store.messages.get(quoting) ?? messageOf(id, channel.id, BOT, {});
      return () =>
        gateway.deliver({ t: "INTERACTION_CREATE", d: pressOf(id, channel, userOf(from), pressed, buttonId) });
    }
    const message = messageOf(id, channel.id, userOf(from), contentOf(writing, channel.id));
    store.chats.record({
      kind: "added",
      message: { id, chat: channel.chat, author: "person", text, plain: text, files },
    });
    return () => store.publish("MESSAGE_CREATE", message);
  }

  function contentOf(writing: Writing, channelId: string): Partial<APIMessage> {
    const { text, quoting = "", forwarded, files = [] } = writing;
    const attachments = files.map((file) => store.attach(file));
    if (forwarded) {
      const { id, channel_id, author, ...original } = messageOf(store.nextId(), channelId, BOT, {
        content: text,
        attachments,
      });
      return { message_reference: { type: 1, channel_id, message_id: id }, message_snapshots: [{ message: original }] };
    }
    const replied = store.messages.get(quoting);
    return {
      ...typed(writing),
      attachments,
      ...(files.some(({ shownAs }) => shownAs === "voice") && { flags: VOICE_MESSAGE }),
      ...(replied && {
        type: 19,
        message_reference: { type: 0, channel_id: channelId, message_id: quoting },
        referenced_message: replied,
      }),
    };
  }

  async function write(writing: Writing): Promise<null> {
    const { eventNumber, forged } = writing;
    // A forger has no way into the gateway.
    if (forged) return null;
    const deliver = (eventNumber !== undefined && deliveries.get(eventNumber)) || compose(writing);
    if (eventNumber !== undefined) deliveries.set(eventNumber, deliver);
    deliver();
    return null;
  }

  async function edit(editing: Editing): Promise<null> {
    const change = { ...typed(store.chats.edit(editing)), edited_timestamp: timestampOf(editing.at ?? new Date()) };
    const message = store.messages.get(editing.id);
    if (message) store.publish("MESSAGE_UPDATE", { ...message, ...change });
    return null;
  }

  const server = await serveOnLoopback(answer);
  store.origin = server.url;
  return {
    channel: "discord",
    env: { DISCORD_BOT_TOKEN: TOKEN, DISCORD_API_URL: server.url + API_PATH },
    chats: store.chats,
    htmlOf: ({ text }) => htmlOf(text),
    addressOf: (person) => String(10n ** 17n + BigInt(person)),
    pointAt() {}, // Discord calls nobody.
    script(decide) {
      channels.decide = decide;
    },
    write,
    edit,
    gateway,
    nonces: channels.nonces,
    pings: channels.pings,
    acknowledged,
    application,
    onRequest: server.onRequest,
    intercept: server.intercept,
    async close() {
      await Promise.all([gateway.close(), server.close()]);
    },
  };
}

/** In a group, a person mentions the bot. */
function typed({ text, group }: Writing): Pick<APIMessage, "content" | "mentions"> {
  return group ? { content: `<@${BOT.id}> ${text}`, mentions: [BOT] } : { content: text, mentions: [] };
}
