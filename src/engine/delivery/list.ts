import { type RawBuilder, sql } from "kysely";
import { MAX, NIL, v7 as uuidAt } from "uuid";
import { type Db, withIndexScans } from "../../db/database.ts";
import { DeliveryState } from "../../db/generated/kysely.ts";
import { DAY_MS } from "../../util/time.ts";
import type { ReasonCode } from "../../vocabulary/enums.ts";
import type { Access } from "../access/access.ts";
import { type DeliveryFilter, matching, narrowedTo } from "../events/filter.ts";
import { isWaitingAs } from "./waiting.ts";

export interface ListFilter extends DeliveryFilter {
  readonly retryable?: boolean | null;
}

/** An id holds its replica's time and `created_at` the database's. The two clocks are trusted to be this close. */
const CLOCK_SKEW_MS = DAY_MS;

const endedUnsent = (table: string): RawBuilder<boolean> =>
  sql`(${sql.id(table, "state")} in ('FAILED', 'UNCONFIRMED') or ${sql.id(table, "reason")} = 'EXPIRED')`;

export const HAS_ENDED_UNSENT = endedUnsent("delivery");

/** The only states in which a delivery can have ended unsent. */
export const UNSENT_STATES: readonly DeliveryState[] = ["FAILED", "UNCONFIRMED", "SKIPPED"];

/** A retry that was skipped, as when the link had not healed yet, leaves the delivery retryable. */
export const IS_RETRYABLE = sql<boolean>`(${HAS_ENDED_UNSENT} and not exists (
  select from delivery other where other.message_id = delivery.message_id and other.channel_id = delivery.channel_id
    and (${isWaitingAs("other")}
      or other.replaces = delivery.id and (other.state <> 'SKIPPED' or ${endedUnsent("other")}))))`;

interface Page {
  /** The id below which the page starts. */
  readonly before?: string | null;
  readonly size: number;
}

/** The ids of the matching deliveries, newest first. */
export async function listDeliveries(db: Db, access: Access, filter: ListFilter, page: Page): Promise<string[]> {
  const query = sql<{ id: string }>`
    select id from (${deliveriesMatching(access, filter, page)}) found order by id desc limit ${page.size}`;
  const { rows } = await withIndexScans(db, (tx) => query.execute(tx));
  return rows.map(({ id }) => id);
}

/**
 * A query for the ids of matching deliveries, in no order. With `page`, it may leave out those that cannot be on the
 * page. Each branch reads through an index that skips the unrelated history.
 */
export function deliveriesMatching(access: Access, asked: ListFilter, page?: Page): RawBuilder<unknown> {
  const filter = narrowedTo(access, asked);
  const { ownerId, assistantId, threadId, messageId, channelId, states, reasons, retryable } = filter;
  const newest = page?.size ?? null;
  const isWanted = sql`${matching(filter, "createdAt")} and ${withinIds(filter, page?.before)}
    and ${retryable == null ? sql`true` : retryable ? IS_RETRYABLE : sql`not ${IS_RETRYABLE}`}`;
  if (messageId) return sql`select id from delivery where ${isWanted}`;
  if (threadId) return inLanes(sql`thread_id = ${threadId}`, isWanted);
  if (!ownerId && !assistantId && !channelId && !states && !reasons && !retryable) {
    return sql`select id from delivery where ${isWanted} order by id desc limit ${newest}`;
  }

  const channels = channelId ? sql`select ${channelId}::text as id` : channelsOf(matching({ ownerId }));
  /** Reads one index range. `nulls last` selects these indexes over the primary key, if the planner sees the values. */
  const read = ({ state, reason }: Range): RawBuilder<unknown> => sql`(
    select id from delivery where channel_id = channel.id and listed_state = ${sql.lit(state)}
      and ${reason ? sql`listed_reason = ${sql.lit(reason)}` : sql`true`} and ${isWanted}
    order by id desc nulls last limit ${newest})`;
  const ranges = rangesOf(filter);
  const listed = [
    sql`select null::uuid as id where false`,
    ...ranges.filter(({ state }) => state !== "PENDING").map(read),
  ];
  const branches = [
    sql`select distinct found.id from (${channels}) channel, lateral (${sql.join(listed, sql` union all `)}) found`,
  ];
  // Pending deliveries are indexed with the sent ones. Without those, the waiting lanes are the shorter way.
  const hasAllOf = (wanted: DeliveryState): boolean => ranges.some(({ state, reason }) => state === wanted && !reason);
  if (hasAllOf("PENDING") && !hasAllOf("SENT")) {
    const isPending = sql`seq > lane.cursor and state = 'PENDING' and ${isWanted}`;
    branches.push(inLanes(sql`due_at is not null and ${matching({ ownerId })}`, isPending));
  }
  return sql.join(branches, sql` union `);
}

/** A channel's deliveries in one state, or only those among them with one reason. */
interface Range {
  readonly state: DeliveryState;
  readonly reason?: ReasonCode;
}

/** The two reasons that most deliveries have are left out of the index of reasons, and are found by their states. */
const STATES_OF_UNLISTED: Partial<Record<ReasonCode, readonly DeliveryState[]>> = {
  QUEUED: ["PENDING"],
  PUSHED: ["SENT", "DELIVERED", "READ"],
};

/** The ranges that hold all the deliveries that match, and as few others as possible. */
function rangesOf({ states, reasons, retryable }: ListFilter): Range[] {
  const possible = retryable ? UNSENT_STATES : Object.values(DeliveryState);
  const wanted = possible.filter((state) => states?.includes(state) ?? true);
  if (!reasons)
    return wanted.map((state) => (retryable && state === "SKIPPED" ? { state, reason: "EXPIRED" } : { state }));
  return [...new Set(reasons)].flatMap((reason) => {
    const own = STATES_OF_UNLISTED[reason];
    return wanted.flatMap((state) => (!own ? { state, reason } : own.includes(state) ? { state } : []));
  });
}

/** `offset 0` keeps the join a lookup for each lane. */
function inLanes(isLaneWanted: RawBuilder<unknown>, isWanted: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    select found.id from (select id, cursor from lane where ${isLaneWanted}) lane,
      lateral (select id from delivery where lane_id = lane.id and ${isWanted} offset 0) found`;
}

/** Every channel that has deliveries, installed or not, with one index lookup for each. */
function channelsOf(isOwn: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    with recursive used (id) as (
      select ''::text
      union all
      select (select channel_id from delivery where ${isOwn} and channel_id > used.id order by channel_id limit 1)
      from used where id is not null)
    select id from used where id <> ''`;
}

/** Ids rise with time, so `since` and `until` also bound the index scan. */
function withinIds({ since, until }: DeliveryFilter, before?: string | null): RawBuilder<boolean> {
  const idAt = (time: Date, skewMs: number): string => uuidAt({ msecs: Math.max(time.getTime() + skewMs, 0) });
  return sql`id >= ${since ? idAt(since, -CLOCK_SKEW_MS) : NIL}
    and id < least(${before ?? MAX}::uuid, ${until ? idAt(until, CLOCK_SKEW_MS) : MAX}::uuid)`;
}
