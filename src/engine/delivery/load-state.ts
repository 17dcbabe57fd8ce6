import assert from "node:assert";
import { sql } from "kysely";
import type { Destination, Route } from "../../channels/kit/channel.ts";
import { NOW } from "../../db/sql.ts";
import { lookup } from "../../db/statements.ts";
import { latest } from "../../util/time.ts";
import type { HealthState, PushMode, ReasonCode } from "../../vocabulary/enums.ts";
import { DEFAULT_PREFERENCES } from "../../vocabulary/preferences.ts";
import type { CatalogSnapshot, Channel } from "../catalog/snapshot.ts";
import { assistantOf, type ThreadAssistant } from "../catalog/thread-assistant.ts";
import type { Reader } from "../core.ts";
import type { LinkFacts, ThreadChannelFacts, ThreadFacts } from "../push/facts.ts";
import { mapBatched } from "../transactions/shared-transaction.ts";

/** How a thread stands on a channel, with what it takes to act on a decision or to show it. */
export interface ThreadChannelState extends ThreadChannelFacts {
  readonly ownerId: string;
  readonly threadId: string | null;
  readonly title: string;
  /** The thread's named assistant. */
  readonly assistant: ThreadAssistant | null;
  readonly channel: Channel;
  readonly link: LinkFacts & { readonly address: string | null; readonly acceptsInbound: boolean };
  /** Where a reply would go now: the conversation for an answer, the owner's link for a push. */
  readonly to: Destination | null;
  /** The key by which a replica claims that destination's chat. */
  readonly chatKey: string;
  /** The conversation on this channel whose message the reply answers. */
  readonly askedIn: string | null;
}

/** A thread's state on a channel, as a panel shows it. */
export interface ThreadChannelView extends ThreadChannelState {
  readonly lastDeliveryId: string | null;
  /** Counted from the lane's cursor, so it includes some settled deliveries. */
  readonly laneLength: number;
}

export interface StateSubject {
  readonly ownerId: string;
  /** Null for the person's settings alone. */
  readonly threadId: string | null;
  /** The conversation whose message the reply answers. */
  readonly askedIn?: string | null;
}

/**
 * The one query behind every decision. These joins follow a relation `subject`, which has an owner_id, a thread_id, a
 * channel_id and a conversation_id. `offset 0` keeps each join a lookup by key: the planner cannot know how few the
 * subjects are, and would scan whole tables to hash them.
 */
export const STATE_JOINS = sql`
  left join lateral (select * from person where id = subject.owner_id offset 0) person on true
  left join lateral (select * from person_channel
    where owner_id = subject.owner_id and channel_id = subject.channel_id offset 0) link on true
  left join lateral (select * from thread where id = subject.thread_id offset 0) thread on thread.owner_id = subject.owner_id
  left join lateral (select * from lane where thread_id = subject.thread_id and channel_id = subject.channel_id offset 0) lane on true
  left join lateral (select * from conversation where id = coalesce(subject.conversation_id, thread.conversation_id) offset 0)
    conversation on conversation.channel_id = subject.channel_id
      and (subject.conversation_id is not null or conversation.current_thread_id = thread.id)
  left join lateral (select * from chat_backoff
    where channel_id = subject.channel_id and chat = coalesce(conversation.chat, link.chat) offset 0) backoff on true`;

export const STATE_COLUMNS = sql`
  ${NOW} as now, (select revision from catalog_revision) as catalog_revision,
  subject.owner_id, subject.thread_id, subject.channel_id, subject.conversation_id as asked_in,
  person.locale, person.time_zone, person.quiet_from, person.quiet_until, person.unseen_delay_seconds,
  person.fallback_channel, person.digest,
  link.health, link.reachable_since, link.window_opened_at, link.address, link.accepts_inbound,
  thread.title, thread.assistant_id, thread.topics[:1] as topics,
  thread.push_mode, thread.origin, thread.created_at as thread_created_at, thread.seen_position,
  (select json_agg(json_build_array(rule.id, rule.changed_at, thread.topic_keys -> rule.topic_key) order by rule.id)
    from rule where rule.owner_id = subject.owner_id and rule.channel_id = subject.channel_id
      and thread.topic_keys ? rule.topic_key) as rules,
  case when thread.origin = subject.channel_id and thread.conversation_id is not null then not exists (
    select from conversation origin where origin.id = thread.conversation_id and origin.current_thread_id = thread.id offset 0)
    else false end as is_replaced,
  lane.manual_push, lane.manual_push_since,
  conversation.personal, conversation.branch,
  case when conversation.id is null then link.address else conversation.address end as to_address,
  case when conversation.id is null then link.chat else conversation.chat end as to_chat,
  coalesce(conversation.route, link.route) as route,
  chat_key(subject.channel_id, coalesce(conversation.chat, link.chat, '')) as chat_key,
  backoff.reason as backoff_reason, backoff.since as backoff_since, backoff.until as suspects_until, backoff.needs_ping,
  case when lane.failed_at >= backoff.since then backoff.until else least(backoff.until, backoff.others_until) end as backoff_until`;

/** The columns of a joined row are there together, or are all null. */
type Joined<Columns> = Columns | { [Name in keyof Columns]: null };

/** What is the same on all of a thread's channels. */
type ThreadColumns = {
  now: Date;
  catalogRevision: number;
  ownerId: string;
  threadId: string | null;
  assistantId: string | null;
  /** Only the first, which names its assistant. */
  topics: string[] | null;
  quietFrom: string | null;
  quietUntil: string | null;
  fallbackChannel: string | null;
} & Joined<{ locale: string; timeZone: string; unseenDelaySeconds: number; digest: boolean }> &
  Joined<{ title: string; pushMode: PushMode; origin: string; threadCreatedAt: Date; seenPosition: number }>;

type ChannelColumns = {
  askedIn: string | null;
  reachableSince: Date | null;
  windowOpenedAt: Date | null;
  address: string | null;
  rules: [id: string, changedAt: string, topicSince: string][] | null;
  /** Whether the conversation that the thread began in has gone on to another thread. Asked only on the thread's origin. */
  isReplaced: boolean;
  route: Route | null;
  chatKey: string;
} & Joined<{ health: HealthState; acceptsInbound: boolean }> &
  Joined<{ manualPush: boolean; manualPushSince: Date }> &
  Joined<{ personal: boolean; branch: string }> &
  Joined<{ toAddress: string; toChat: string }> &
  Joined<{
    backoffReason: ReasonCode;
    backoffSince: Date;
    backoffUntil: Date;
    suspectsUntil: Date;
    needsPing: boolean;
  }>;

export type StateRow = ThreadColumns & ChannelColumns & { channelId: string };

type ViewRow = StateRow & Pick<ThreadChannelView, "lastDeliveryId" | "laneLength">;

/** A row for each channel that the thread or its owner has anything to do with, and at least one. */
const readState = lookup<StateSubject, ViewRow>(
  { ownerId: "text", threadId: "uuid", askedIn: "uuid" },
  sql`
    select ${STATE_COLUMNS}, (select id from delivery where lane_id = lane.id and seq = lane.last_seq) as last_delivery_id,
      coalesce(lane.last_seq - lane.cursor, 0) as lane_length
    from (
      select "ownerId" as owner_id, "threadId" as thread_id, channel_id,
        (select id from conversation where id = "askedIn" and channel_id = involved.channel_id) as conversation_id
      -- The empty select gives one row, with a null channel, when no channel is involved.
      from (select) always left join (
        select origin as channel_id from thread where id = "threadId" and conversation_id is not null
        union select channel_id from person_channel where owner_id = "ownerId"
        union select channel_id from rule where owner_id = "ownerId"
        union select channel_id from lane where thread_id = "threadId"
        union select channel_id from conversation where id = "askedIn") involved on true
      offset 0) subject
    ${STATE_JOINS}`,
);

/** What the joins find on any other channel. A delivery there is skipped at once, so its chat's key is not used. */
const UNINVOLVED: ChannelColumns = {
  askedIn: null,
  health: null,
  reachableSince: null,
  windowOpenedAt: null,
  address: null,
  acceptsInbound: null,
  rules: null,
  isReplaced: false,
  manualPush: null,
  manualPushSince: null,
  personal: null,
  branch: null,
  toAddress: null,
  toChat: null,
  route: null,
  chatKey: "0",
  backoffReason: null,
  backoffSince: null,
  backoffUntil: null,
  suspectsUntil: null,
  needsPing: null,
};

/** How a thread stands on every installed channel, in display order. */
export async function loadState(reader: Reader, subject: StateSubject): Promise<ThreadChannelView[]> {
  const rows = await readState(reader.db, subject);
  const [first] = rows;
  assert(first, "the query has a row for every subject");
  const catalog = await reader.catalog.atRevision(reader.db, first.catalogRevision);
  return catalog.channels.map((channel) => {
    const row = rows.find(({ channelId }) => channelId === channel.id);
    const state = stateOn(channel, first, row ?? UNINVOLVED, catalog);
    return Object.assign(state, { lastDeliveryId: row?.lastDeliveryId ?? null, laneLength: row?.laneLength ?? 0 });
  });
}

/** The same for several subjects. */
export function loadStates(reader: Reader, subjects: readonly StateSubject[]): Promise<ThreadChannelView[][]> {
  return mapBatched(subjects, (subject) => loadState(reader, subject));
}

/** Undefined for a channel that is not installed. */
export function stateOf(row: StateRow, catalog: CatalogSnapshot): ThreadChannelState | undefined {
  const channel = catalog.find(row.channelId);
  return channel && stateOn(channel, row, row, catalog);
}

function stateOn(
  channel: Channel,
  row: ThreadColumns,
  own: ChannelColumns,
  catalog: CatalogSnapshot,
): ThreadChannelState {
  const route = own.route ?? {};
  return {
    now: row.now,
    ownerId: row.ownerId,
    threadId: row.threadId,
    title: row.title ?? "",
    assistant: assistantOf(catalog, { assistantId: row.assistantId, topics: row.topics ?? [] }),
    askedIn: own.askedIn,
    chatKey: own.chatKey,
    channel,
    to: own.toChat === null ? null : { address: own.toAddress, chat: own.toChat, branch: own.branch || null, route },
    link: {
      health: channel.isPortal ? "LINKED" : (own.health ?? "NOT_LINKED"),
      reachableSince: own.reachableSince,
      windowOpenedAt: own.windowOpenedAt,
      address: own.address,
      acceptsInbound: own.acceptsInbound ?? true,
    },
    thread: threadFactsOf(row, own, channel),
    conversation:
      own.personal === null
        ? null
        : {
            asked: own.askedIn !== null,
            personal: own.personal,
            ended: own.toChat === null,
            answerMode: catalog.behaviourOf(channel, route).answer,
          },
    backoff:
      own.backoffReason === null
        ? null
        : {
            reason: own.backoffReason,
            since: own.backoffSince,
            until: own.backoffUntil,
            suspectsUntil: own.suspectsUntil,
            needsPing: own.needsPing,
          },
    preferences: {
      locale: row.locale ?? DEFAULT_PREFERENCES.locale,
      timeZone: row.timeZone ?? DEFAULT_PREFERENCES.timeZone,
      quietHours: row.quietFrom && row.quietUntil ? { from: row.quietFrom, until: row.quietUntil } : null,
      unseenDelaySeconds: row.unseenDelaySeconds ?? DEFAULT_PREFERENCES.unseenDelaySeconds,
      fallbackChannel: row.fallbackChannel,
      digest: row.digest ?? DEFAULT_PREFERENCES.digest,
    },
  };
}

function threadFactsOf(row: ThreadColumns, own: ChannelColumns, channel: Channel): ThreadFacts | null {
  if (row.pushMode === null) return null;
  return {
    mode: row.pushMode,
    createdAt: row.threadCreatedAt,
    seenPosition: row.seenPosition,
    isOrigin: row.origin === channel.id,
    isCurrentHere: row.origin === channel.id && !own.isReplaced,
    manualPush: own.manualPush === null ? null : { on: own.manualPush, since: own.manualPushSince },
    rules: (own.rules ?? []).map(([id, changedAt, topicSince]) => ({
      id,
      since: latest(new Date(changedAt), new Date(topicSince)),
    })),
  };
}
