import { z } from "zod";
import {
  type ChannelEvent,
  HistoryRounds,
  isRefusal,
  listOf,
  MINUTE_MS,
  maybe,
  pause,
  SECOND_MS,
  UnreadableError,
} from "../kit/index.ts";
import { type ApiSettings, callSlack } from "./api.ts";
import { idSchema, isWrittenByPerson, messageSchema, readMessage, timeOf } from "./messages.ts";

const PAGE_SIZE = 200;
const PAGES_MAX = 50;
/** Slack allows about 50 calls a minute, and short bursts. The sender's searches for a lost message need some too. */
const CALL_GAP_MS = 2 * SECOND_MS;

/** These errors hold a send until the operator acts, but must not keep the other chats from being read. */
const CHAT_RESTRICTIONS = new Set([
  "missing_scope",
  "restricted_action",
  "ekm_access_denied",
  "team_access_not_granted",
]);

const rowSchema = z.looseObject({
  ts: idSchema,
  subtype: z.string().optional(),
  bot_id: z.string().nullish(),
  latest_reply: maybe(idSchema),
  edited: maybe(z.object({ ts: idSchema })),
});
type Row = z.output<typeof rowSchema>;

const pageSchema = z.object({
  messages: listOf(rowSchema),
  response_metadata: maybe(z.object({ next_cursor: z.string().optional() })),
});
const identitySchema = z.object({ user_id: idSchema });

/**
 * Finds in Slack's history what people wrote while no event got through, as `Transport.catchUp`. A message gets the id
 * that its event has, so one that did arrive counts as a duplicate.
 */
export class CatchUp {
  readonly rounds = new HistoryRounds({ callGapMs: CALL_GAP_MS, eventsIn: (...args) => this.#eventsIn(...args) });
  readonly #api: ApiSettings;
  #botUser: string | undefined;

  constructor(api: ApiSettings) {
    this.#api = api;
  }

  async #eventsIn(channel: string, sinceMs: number, signal: AbortSignal): Promise<ChannelEvent[]> {
    const isNew = (ts: string | undefined): boolean => ts !== undefined && (timeOf(ts) ?? 0) >= sinceMs;
    // The first page is read whole, since an older message may have been edited or have got a reply.
    const rows = await this.#list("conversations.history", { channel }, signal, ({ ts }) => isNew(ts));
    const oldest = (sinceMs / SECOND_MS).toFixed(6);
    for (const { ts } of rows.filter(({ latest_reply }) => isNew(latest_reply)))
      rows.push(...(await this.#list("conversations.replies", { channel, ts, oldest }, signal)));

    const written = rows.filter((row) => isWrittenByPerson(row) && isNew(row.edited?.ts ?? row.ts));
    // A thread's replies begin with its first message, and a reply may have been sent to the channel too.
    const distinct = [...new Map(written.map((row) => [row.ts, row])).values()];
    const events: ChannelEvent[] = [];
    for (const row of distinct.sort((a, b) => Number(a.ts) - Number(b.ts))) {
      const message = messageSchema.safeParse({ ...row, channel }).data;
      const event = message && (await readMessage(this.#api, message, await this.#identify(signal)));
      if (event) events.push(event);
    }
    return events;
  }

  /** Reads page after page while `goesOn` holds for a page's last row. Empty where the app may not read the chat. */
  async #list(
    method: string,
    args: Record<string, string>,
    signal: AbortSignal,
    goesOn: (last: Row) => boolean = () => true,
  ): Promise<Row[]> {
    const query = new URLSearchParams({ ...args, limit: String(PAGE_SIZE) });
    const rows: Row[] = [];
    for (let pages = 0; pages < PAGES_MAX; pages++) {
      const page = pageSchema.safeParse(await this.#call(method, query, signal)).data;
      rows.push(...(page?.messages ?? []));
      const [last, next] = [page?.messages.at(-1), page?.response_metadata?.next_cursor];
      if (!next || (last && !goesOn(last))) break;
      query.set("cursor", next);
    }
    return rows;
  }

  async #identify(signal: AbortSignal): Promise<string> {
    this.#botUser ??= identitySchema.parse(await this.#call("auth.test", {}, signal)).user_id;
    return this.#botUser;
  }

  /** Undefined if Slack refuses this one chat. Any other failure throws, so that the chat is read again. */
  async #call(method: string, args: object, signal: AbortSignal): Promise<unknown> {
    for (;;) {
      await this.rounds.pace(signal);
      const result = await callSlack(this.#api, method, args, signal);
      if (result.kind === "ok") return result.json;
      const isAboutChat = isRefusal(result);
      if (isAboutChat || CHAT_RESTRICTIONS.has(result.detail)) return undefined;
      if (result.kind !== "busy") throw new UnreadableError(`Slack's history cannot be read: ${result.detail}`);
      await pause(result.afterMs ?? MINUTE_MS, signal);
    }
  }
}
