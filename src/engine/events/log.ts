import { type SelectQueryBuilder, sql } from "kysely";
import type { Db, Row } from "../../db/database.ts";
import type { DB } from "../../db/generated/kysely.ts";
import type { ReasonParams } from "../../vocabulary/enums.ts";
import {
  BRIEFLY_KEPT_DAYS,
  EVENT_TYPES,
  type EventMembers,
  type EventType,
  KEPT_DAYS,
  type QuestionMembers,
} from "../../vocabulary/events.ts";
import { DEFAULT_PREFERENCES } from "../../vocabulary/preferences.ts";
import type { EventAccess } from "../access/access.ts";
import { apiError } from "../api-errors.ts";
import type { Core } from "../core.ts";
import { transact } from "../transactions/transaction.ts";
import { countingOf } from "./counts.ts";
import { beginEpoch, type Cursor, epochAt, resumeAt, THIS_SERVER } from "./cursor.ts";
import { type EventFilter, matching, narrowedTo } from "./filter.ts";

const NUMBERED_AT_ONCE = 5000;
export const EVENTS_PER_READ = 500;

export const BRIEFLY_KEPT: readonly EventType[] = EVENT_TYPES.filter((type) => KEPT_DAYS[type] === BRIEFLY_KEPT_DAYS);

export interface LoggedEvent<Members extends EventMembers = EventMembers> extends Cursor {
  readonly id: string;
  readonly at: Date;
  readonly ownerId: string | null;
  readonly assistantId: string | null;
  readonly threadId: string | null;
  /** The type, and what is particular to it. */
  readonly members: Members;
  /** These two are for a delivery's sentence. The locale is the owner's. */
  readonly reasonParams: ReasonParams | null;
  readonly locale: string;
}

export interface LogBounds {
  /** Events up to here are gone. */
  readonly oldest: Cursor;
  /** The briefly kept events up to here are gone. */
  readonly pruned: Cursor;
  readonly latest: Cursor;
}

export const HAS_UNNUMBERED = sql<boolean>`exists (select from event where position is null)`;

/**
 * Gives the committed events their positions. Transactions commit out of id order, so a reader that followed ids would
 * miss events. Positions are assigned after the commit, by one replica at a time, so they become visible in order.
 */
export async function numberEvents(core: Core): Promise<void> {
  for (let count = NUMBERED_AT_ONCE; count === NUMBERED_AT_ONCE; ) {
    count = await transact(core, async (tx) => {
      // The lock is a statement of its own, so that the update's snapshot includes the previous holder's work.
      const { lastPosition, isNewServer } = await tx.db
        .selectFrom("eventLog")
        .select(["lastPosition", sql<boolean>`server <> ${THIS_SERVER}`.as("isNewServer")])
        .forUpdate()
        .executeTakeFirstOrThrow();
      if (isNewServer) await beginEpoch(tx.db);
      const { rows } = await sql<{ count: number }>`
        with numbered as (
          update event set position = ${lastPosition}::bigint + place
          from unnest(array(select id from event where position is null order by id limit ${sql.lit(NUMBERED_AT_ONCE)}))
            with ordinality as next (id, place)
          where event.id = next.id
          returning delivery_id, message_id, channel_id, state, reason, reason_params, at
        ), ${countingOf(sql`numbered`)}, counted as (select count(*)::int as count from numbered)
        update event_log set last_position = last_position + count from counted where count > 0 returning count`.execute(
        tx.db,
      );
      if (rows[0]) tx.hint("eventsNumbered");
      return rows[0]?.count ?? 0;
    });
  }
}

export async function logBounds(db: Db): Promise<LogBounds & { readonly hasUnnumbered: boolean }> {
  const oldest = sql<string>`least(event_log.pruned_position, (select min(position) - 1 from event))`;
  const log = await db
    .selectFrom("eventLog")
    .selectAll()
    .select([
      oldest.as("oldestPosition"),
      epochAt(oldest).as("oldestEpoch"),
      HAS_UNNUMBERED.as("hasUnnumbered"),
      epochAt(sql`event_log.pruned_position`).as("prunedEpoch"),
      epochAt(sql`event_log.last_position`).as("lastEpoch"),
    ])
    .executeTakeFirstOrThrow();
  const pruned = { epoch: log.prunedEpoch, position: Number(log.prunedPosition) };
  return {
    oldest: { epoch: log.oldestEpoch, position: Number(log.oldestPosition), prunedAtStart: pruned.position },
    pruned,
    latest: { epoch: log.lastEpoch, position: Number(log.lastPosition) },
    hasUnnumbered: log.hasUnnumbered,
  };
}

/** The bounds with every committed event inside them. This takes the log's lock only if an event has no position yet. */
export async function currentBounds(core: Core): Promise<LogBounds> {
  const bounds = await logBounds(core.db);
  if (!bounds.hasUnnumbered) return bounds;
  await numberEvents(core);
  return logBounds(core.db);
}

/** The next matching events behind `after`. */
export async function readEvents(
  db: Db,
  access: EventAccess,
  filter: EventFilter,
  after: Cursor,
  limit = EVENTS_PER_READ,
): Promise<LoggedEvent[]> {
  const rows = await selectEvents(db, access, filter)
    .where("position", ">", resumeAt(after))
    .orderBy("position")
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...eventOf(row), prunedAtStart: after.prunedAtStart }));
}

/** The last matching events before `before`, or of the whole log, newest first. */
export async function readEventsBefore(
  db: Db,
  access: EventAccess,
  filter: EventFilter,
  before: Cursor | null,
  limit: number,
): Promise<LoggedEvent[]> {
  const events = backwards(selectEvents(db, access, filter), before, limit);
  // One index range for each type, so that a rare type is not searched for among all the others.
  const ranges = filter.types?.map((type) => events.where("type", "=", type)) ?? [events];
  const { rows } = await sql<EventRow>`
    select * from (${sql.join(ranges, sql` union all `)}) found order by position desc limit ${limit}`.execute(db);
  return rows.map(eventOf);
}

/** The events of a person's answers, newest first. */
export async function readAnswers(
  db: Db,
  ownerId: string,
  before: Cursor | null,
  limit: number,
): Promise<LoggedEvent<QuestionMembers>[]> {
  const rows = await backwards(selectEvents(db, { ownerId }, {}), before, limit)
    .where(sql<boolean>`type = 'question.ended' and data ->> 'questionState' = 'ANSWERED'`)
    .execute();
  return rows.map(eventOf) as LoggedEvent<QuestionMembers>[];
}

type EventRow = Row<"event"> & { locale: string | null; epoch: string };
type EventQuery = SelectQueryBuilder<DB, "event", EventRow>;

function backwards(events: EventQuery, before: Cursor | null, limit: number): EventQuery {
  return events
    .where(sql<boolean>`position < ${before?.position ?? Number.MAX_SAFE_INTEGER}`)
    .orderBy("position", "desc")
    .limit(limit);
}

/** The index `event_of_exceptions` leaves these out. No delivery in one of the exceptional states has such a reason. */
const ORDINARY_REASONS: readonly string[] = ["QUEUED", "PUSHED", "ORIGIN_ANSWER"];
const EXCEPTIONAL_STATES: readonly string[] = ["HELD", "SKIPPED", "FAILED", "UNCONFIRMED"];

function selectEvents(db: Db, access: EventAccess, filter: EventFilter): EventQuery {
  // The planner uses a partial index only if it sees the index's condition spelled out.
  const skipsDeliveries = filter.types?.includes("delivery.changed") === false;
  const skipsOrdinary =
    filter.states?.every((state) => EXCEPTIONAL_STATES.includes(state)) ||
    filter.reasons?.every((reason) => !ORDINARY_REASONS.includes(reason));
  return db
    .selectFrom("event")
    .selectAll()
    .select(sql<string | null>`(select locale from person where id = owner_id)`.as("locale"))
    .select(epochAt(sql`position`).as("epoch"))
    .where(matching(narrowedTo(access, filter)))
    .where(
      skipsOrdinary ? sql<boolean>`reason not in (${sql.join(ORDINARY_REASONS.map(sql.lit))})` : sql<boolean>`true`,
    )
    .where(skipsDeliveries ? sql<boolean>`type <> 'delivery.changed'` : sql<boolean>`true`);
}

function eventOf(row: EventRow): LoggedEvent {
  const { type, at, assistantId, threadId, epoch, reasonParams, data } = row;
  const { deliveryId, messageId, messageKey, channelId, state, reason, attempts, partsSent, replaces } = row;
  const own = data ?? { deliveryId, messageId, messageKey, channelId, state, reason, attempts, partsSent, replaces };
  return {
    // After a failover, a row's id may be given out again. A receiver must not take the new event for a repeat.
    id: `evt_${at.getTime().toString(36)}_${row.id}`,
    epoch,
    position: Number(row.position),
    at,
    ownerId: type === "delivery.changed" ? row.ownerId : row.ownerId || null,
    assistantId,
    threadId,
    members: { type, ...own } as EventMembers,
    reasonParams,
    locale: row.locale ?? DEFAULT_PREFERENCES.locale,
  };
}

/**
 * Throws CURSOR_EXPIRED if a matching event behind `after` may have been pruned, or if nothing says where `after` is.
 * Call it after reading, so that it also covers a pruning or a failover that happened during the read.
 */
export async function refuseExpired(db: Db, access: EventAccess, filter: EventFilter, after: Cursor): Promise<void> {
  // `pruned_event` has no column for these members, so any reply and any time count as a match.
  const coarse = { ...narrowedTo(access, filter), messageId: null, since: null, until: null };
  const wantsDeliveries = filter.types?.includes("delivery.changed") ?? true;
  const start = sql`${after.prunedAtStart ?? 0}::bigint`;
  const { rows } = await sql<{ isLost: boolean }>`
    select resumed is null as is_lost from event_log, (select ${resumeAt(after)} as resumed) reader
    where resumed is null or pruned_position > resumed and (
      ${wantsDeliveries}::boolean and forgotten_position > greatest(resumed, ${start})
      or exists (select from pruned_event where position > resumed and ${matching(coarse)}
        and (position > ${start} or type <> all(${BRIEFLY_KEPT}))))`.execute(db);
  if (!rows[0]) return;
  const cause = rows[0].isLost
    ? "This cursor is from a history that the database does not have, as after a restore."
    : "Events behind this cursor are no longer kept.";
  const range = wantsDeliveries && filter.types?.length === 1 ? "deliveryEventCursors" : "eventCursors";
  throw apiError("CURSOR_EXPIRED", `${cause} Resume from ${range}.oldest.`);
}
