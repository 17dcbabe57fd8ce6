import { z } from "zod";
import {
  type Accepted,
  type ChannelEvent,
  HistoryRounds,
  isRefusal,
  listOf,
  maybe,
  type Outbound,
  UnreadableError,
} from "../kit/index.ts";
import type { Api } from "./api.ts";
import { DIRECT_CHANNEL, isWrittenByPerson, type Message, messageSchema, readMessage } from "./messages.ts";
import { SILENT, textOf } from "./outbound.ts";
import { snowflake, timeOf } from "./snowflake.ts";

const PAGE_SIZE = 100;
const PAGES_MAX = 100;
const SERVERS_PAGE_SIZE = 200;
/** A tenth of what Discord allows the bot. */
const CALL_GAP_MS = 200;

const pageSchema = listOf(messageSchema);
const channelSchema = z.object({ type: z.int() });
const serversSchema = z.array(z.object({ id: snowflake }));
const channelsSchema = listOf(z.object({ id: snowflake, last_message_id: maybe(snowflake) }));
const threadsSchema = z.object({ threads: channelsSchema });

/** Finds what people wrote while the bot had no session. */
export function historyRounds(api: Api): HistoryRounds {
  const rounds: HistoryRounds = new HistoryRounds({ callGapMs: CALL_GAP_MS, eventsIn, chatsWithNews });

  async function eventsIn(chat: string, sinceMs: number, signal: AbortSignal): Promise<ChannelEvent[]> {
    const written: Message[] = [];
    await rounds.pace(signal);
    for await (const page of pagesSince(api, chat, sinceMs, signal)) {
      // A page is read whole, since an older message may have been edited.
      written.push(
        ...page.filter((each) => (each.edited_timestamp ?? timeOf(each.id)) >= sinceMs && isWrittenByPerson(each)),
      );
      if (page.length === PAGE_SIZE) await rounds.pace(signal);
    }
    if (written.length === 0) return [];
    await rounds.pace(signal);
    // The history does not say whether a message is from a server.
    const { type } = await api.read(`/channels/${chat}`, channelSchema, signal);
    const botId = await api.botId(signal);
    return written.reverse().flatMap((message) => readMessage(message, type === DIRECT_CHANNEL, botId) ?? []);
  }

  /** Only in servers. Discord tells a bot nothing of its direct chats. */
  async function chatsWithNews(sinceMs: number, signal: AbortSignal): Promise<string[]> {
    async function read(path: string): Promise<unknown> {
      await rounds.pace(signal);
      return readIfAllowed(api, path, signal);
    }
    const chats: string[] = [];
    for (let after: string | undefined = "0"; after !== undefined; ) {
      const servers = serversSchema.parse(
        (await read(`/users/@me/guilds?limit=${SERVERS_PAGE_SIZE}&after=${after}`)) ?? [],
      );
      for (const { id } of servers) {
        const channels = channelsSchema.parse(await read(`/guilds/${id}/channels`));
        const threads = threadsSchema.safeParse(await read(`/guilds/${id}/threads/active`)).data?.threads ?? [];
        const active = [...channels, ...threads].filter(({ last_message_id: last }) => last && timeOf(last) >= sinceMs);
        chats.push(...active.map((chat) => chat.id));
      }
      after = servers[SERVERS_PAGE_SIZE - 1]?.id;
    }
    return chats;
  }

  return rounds;
}

/** The history has no nonces, so a send is known by its time, its text, its file's size, and whether it was silent. */
export async function lookUp(api: Api, outbound: Outbound, since: Date, signal: AbortSignal): Promise<Accepted | null> {
  const botId = await api.botId(signal);
  const isSame = ({ id, author, content, attachments, flags }: Message): boolean =>
    author.id === botId &&
    timeOf(id) >= since.getTime() &&
    content.trim() === textOf(outbound).trim() &&
    attachments[0]?.size === outbound.files?.[0]?.size &&
    Boolean(flags & SILENT) === Boolean(outbound.silent);
  for await (const page of pagesSince(api, outbound.to.chat, since.getTime(), signal)) {
    const found = page.find(isSame);
    if (found) return { kind: "accepted", providerId: found.id };
  }
  return null;
}

/** Newest first, up to the page that reaches back to that time. None where the bot may not read the chat. */
async function* pagesSince(api: Api, chat: string, sinceMs: number, signal: AbortSignal): AsyncIterable<Message[]> {
  const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
  for (let pages = 0; pages < PAGES_MAX; pages++) {
    const json = await readIfAllowed(api, `/channels/${chat}/messages?${query}`, signal);
    const page = pageSchema.parse(json);
    yield page;
    const oldest = page.at(-1);
    const isLast = !Array.isArray(json) || json.length < PAGE_SIZE;
    if (isLast || !oldest || timeOf(oldest.id) < sinceMs) return;
    query.set("before", oldest.id);
  }
}

/** Undefined for what is gone, or hidden from the bot. Throws while Discord cannot be asked. */
async function readIfAllowed(api: Api, path: string, signal: AbortSignal): Promise<unknown> {
  const answer = await api.get(path, signal);
  if (isRefusal(answer)) return undefined;
  if (answer.kind !== "ok") throw new UnreadableError(`Discord's history cannot be read: ${answer.detail}`);
  return answer.json;
}
