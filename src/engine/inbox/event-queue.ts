import { sql } from "kysely";
import pLimit, { type LimitFunction } from "p-limit";
import { isTransientDbError } from "../../db/database.ts";
import { tryLockOf } from "../../db/locks.ts";
import { fromNow, NOW } from "../../db/sql.ts";
import { lookup, rowOfItem, statement } from "../../db/statements.ts";
import { backoffMs } from "../../util/time.ts";
import { conflict, notFound } from "../api-errors.ts";
import type { Core, Tx } from "../core.ts";
import { waitForLocks } from "../transactions/lock-lines.ts";
import { takeLock } from "../transactions/locks.ts";
import { transact, transactOnce } from "../transactions/transaction.ts";
import type { Claim, Queue, Task } from "../work/queue.ts";
import { handleEvent } from "./handle-event.ts";
import type { Settled } from "./outcome.ts";
import { type InboundEvent, QUEUED, type QueuedEvent } from "./store-events.ts";

/** How many of a group's chats are worked on at once. A chat that waits for a busy person's lock is one of them. */
const CHATS_PER_GROUP = 100;
/** How many of those may be in a transaction, since each takes a pooled connection. */
const TRANSACTIONS_PER_GROUP = 3;
/** A chat is released after this many events, so that a busy chat cannot starve the others. */
const EVENTS_PER_SLICE = 20;
/** With the backoff between them, these attempts hold up a chat for about 15 seconds. */
const FAILURES_MAX = 5;

const RETRYING = "retrying";
const GIVEN_UP = "internal_error";

/**
 * The events that are not handled yet. Those of one chat share a `queue`, which is the id that a replica claims, and are
 * handled one at a time in the order of their own ids.
 */
export class EventQueue implements Queue {
  readonly name = "events";
  readonly wakesOn = ["inbox"] as const;
  readonly rows = sql`
    select queue as id, case when sender_digest is null then channel_id || ' receipts' else channel_id end as group_id, due_at
    from inbound_event`;
  readonly concurrency = CHATS_PER_GROUP;
  readonly #core: Core;
  readonly #transactionLimits = new Map<string, LimitFunction>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** No channel waits for another, and no message for a flood of receipts. */
  groups(): string[] {
    return this.#core.catalog.current.channels.flatMap(({ id }) => [id, receiptsOf(id)]);
  }

  /** Null for an event that needs no handling. */
  taskOf({ queue, channelId, senderDigest }: InboundEvent): Task | null {
    return queue === null ? null : { id: queue, group: senderDigest === null ? receiptsOf(channelId) : channelId };
  }

  async work(claim: Claim): Promise<void> {
    const limit = this.#transactionLimits.get(claim.group) ?? pLimit(TRANSACTIONS_PER_GROUP);
    this.#transactionLimits.set(claim.group, limit);
    for (let count = 0; count < EVENTS_PER_SLICE && !claim.ending.aborted; count++) {
      if (!(await handleNextEvent(this.#core, claim, limit))) return;
    }
  }
}

/** Receipts have no sender, and are a group of their own. */
function receiptsOf(channelId: string): string {
  return `${channelId} receipts`;
}

/**
 * Handles a chat's oldest event. Its work and its outcome commit together, so each event takes effect once.
 * Returns whether the chat has a further event that can go at once.
 */
async function handleNextEvent(core: Core, claim: Claim, limit: LimitFunction): Promise<boolean> {
  // No attempt is on record while the event waits in line, so that a crash counts only against the events being handled.
  const ended = await waitForLocks(core.db, (mayWait) => attemptNextEvent(core, claim, mayWait), {
    limit,
    signal: claim.ending,
  });
  return typeof ended === "boolean" ? ended : recordFailure(core, claim.id, ended.attempt, ended.err);
}

async function attemptNextEvent(
  core: Core,
  { id: queue, session }: Claim,
  mayWait: boolean,
): Promise<boolean | { attempt: Attempt; err: unknown }> {
  const [attempt] = await startAttempt(session.db, { queue });
  if (!attempt) return false;
  if (attempt.lastOneDied) return { attempt, err: new Error("Its last attempt never ended.") };
  try {
    return await transactOnce(core, (tx) => handleUnderLock(tx, queue, attempt.id), mayWait);
  } catch (err) {
    if (!isTransientDbError(err)) return { attempt, err };
    // A lock or the database is at fault, and not the event, so the attempt does not count.
    if (attempt.isRecorded)
      await core.db.updateTable("inboundEvent").set({ attemptStartedAt: null }).where("id", "=", attempt.id).execute();
    throw err;
  }
}

/** Queues an event again that was given up on. It goes ahead of whatever its chat has written since. */
export async function requeueEvent(core: Core, id: string): Promise<InboundEvent> {
  const requeued = await core.db
    .updateTable("inboundEvent")
    .set({ outcome: "HELD", reason: QUEUED, failures: 0, dueAt: NOW })
    .where((where) => where.and({ id, outcome: "REJECTED", reason: GIVEN_UP }))
    .where("body", "is not", null)
    .returningAll()
    .executeTakeFirst();
  if (requeued) return requeued;
  const other = await core.db.selectFrom("inboundEvent").select("id").where("id", "=", id).executeTakeFirst();
  throw other
    ? conflict("NOT_REPLAYABLE", "Only an event that failed, and was kept, can be replayed.")
    : notFound("event");
}

interface Attempt extends Pick<InboundEvent, "id" | "failures"> {
  /** False if the event is locked, as by a former claimant whose transaction is still open. This one then waits for it. */
  readonly isRecorded: boolean;
  readonly lastOneDied: boolean;
}

/**
 * Commits before the event is touched, so that an event which kills its process is counted too. It runs on the connection
 * that holds the claim, so only the claimant can start an attempt, and it waits for no lock.
 */
const startAttempt = statement<{ queue: string }, Attempt>(
  { queue: "text" },
  (item) => sql`
    with ${item}, oldest as (
      select index, queue, event.* from item, lateral (
        select id, failures, attempt_started_at from inbound_event
        where queue = item.queue and outcome = 'HELD' order by id limit 1) event
    ), started as (
      update inbound_event set attempt_started_at = ${NOW} where id = any(array(
        select free.id from oldest, lateral (
          select id, outcome from inbound_event where id = oldest.id offset 0 for no key update skip locked) free
        where outcome = 'HELD' and ${tryLockOf("inboxQueue", sql`oldest.queue`)}))
      returning id
    )
    select index, id, failures, is_recorded, is_recorded and attempt_started_at is not null as last_one_died
    from oldest, lateral (select id in (select id from started) as is_recorded) own`,
);

const readHeld = lookup<
  Pick<InboundEvent, "id">,
  InboundEvent & { now: Date; isOvertaken: boolean; hasNext: boolean; catalogRevision: number }
>(
  { id: "bigint" },
  sql`select *, ${NOW} as now, (select revision from catalog_revision) as catalog_revision,
      exists (select from inbound_event edit where edit.message_digest = inbound_event.message_digest
        and edit.id < inbound_event.id and edit.version -> 'editedAtMs' > '0') as is_overtaken,
      exists (select from inbound_event other where other.queue = inbound_event.queue
        and other.id <> inbound_event.id and other.outcome = 'HELD') as has_next
    from ${rowOfItem("inbound_event")} where outcome = 'HELD'`,
);

/** An event that waits or is set aside may never reach the code that finds its person. An operator looks for it under them. */
const OWNER_OF_SENDER = sql<string | null>`(select owner_id from person_channel link
  where link.channel_id = inbound_event.channel_id and link.address = inbound_event.body ->> 'sender')`;

const settle = statement<Pick<InboundEvent, "id"> & Settled>(
  { id: "bigint", outcome: "inbound_outcome", reason: "text", ownerId: "text", messageId: "uuid" },
  (item) => sql`
    with ${item} update inbound_event set outcome = item.outcome, reason = item.reason,
      owner_id = coalesce("ownerId", case when item.outcome = 'REJECTED' then ${OWNER_OF_SENDER} end),
      message_id = "messageId", body = null, queue = null, sender_digest = null, due_at = null, attempt_started_at = null
    from item where inbound_event.id = item.id`,
);

/** The caller has recorded the start of an attempt. Returns whether the queue can go on at once. */
async function handleUnderLock(tx: Tx, queue: string, id: string): Promise<boolean> {
  // A transaction can outlive its claim, which is on another connection. This keeps it apart from the next claimant's.
  await takeLock(tx, "inboxQueue", queue);
  const [row] = await readHeld(tx.db, { id });
  // Another replica has handled the event while this one waited for the lock.
  if (!row) return true;
  const { channelId, position, receivedAt, dueAt, now, isOvertaken } = row;
  // A newer event made the queue due, but the oldest is still backing off.
  if (row.reason === RETRYING && dueAt && dueAt > now)
    return hold(tx, queue, RETRYING, dueAt.getTime() - now.getTime());

  const catalog = await tx.catalog.atRevision(tx.db, row.catalogRevision);
  const event = row.body as QueuedEvent;
  const ageMs = now.getTime() - receivedAt.getTime();
  const result = await handleEvent(tx, catalog, {
    id,
    channelId,
    position: Number(position),
    receivedAt,
    event,
    ageMs,
    isOvertaken,
  });
  if (result.outcome === "HELD") {
    const isStale = (await lockCatalogRevision(tx)) !== catalog.revision;
    await hold(tx, queue, result.reason, isStale ? 0 : result.forMs);
    return isStale;
  }
  await settle(tx.db, { id, ...result });
  return row.hasNext;
}

/** A change of the catalog wakes the held events. The share lock keeps that wake-up from coming before the hold. */
async function lockCatalogRevision(tx: Tx): Promise<number> {
  return (await tx.db.selectFrom("catalogRevision").select("revision").forShare().executeTakeFirstOrThrow()).revision;
}

/** The events behind a held event wait with it. Returns false, since the queue cannot go on. */
async function hold(tx: Tx, queue: string, reason: string, forMs: number): Promise<false> {
  await tx.db
    .updateTable("inboundEvent")
    .set({ reason, ownerId: OWNER_OF_SENDER, dueAt: fromNow(forMs), attemptStartedAt: null })
    .where((where) => where.and({ queue, outcome: "HELD" }))
    .execute();
  return false;
}

/** Backs off, or gives the event up and lets the next one go. The body is kept for `requeueEvent`. */
async function recordFailure(core: Core, queue: string, attempt: Attempt, err: unknown): Promise<boolean> {
  const failures = attempt.failures + 1;
  const givesUp = failures >= FAILURES_MAX;
  const failed = await transact(core, async (tx) => {
    await takeLock(tx, "inboxQueue", queue);
    const counted = await tx.db
      .updateTable("inboundEvent")
      .set({ failures })
      .$if(givesUp, (update) =>
        update.set({
          outcome: "REJECTED",
          reason: GIVEN_UP,
          ownerId: OWNER_OF_SENDER,
          dueAt: null,
          attemptStartedAt: null,
        }),
      )
      .where((where) => where.and({ id: attempt.id, failures: attempt.failures, outcome: "HELD" }))
      .returning("channelId")
      .executeTakeFirst();
    if (counted && !givesUp) await hold(tx, queue, RETRYING, backoffMs(failures));
    return counted;
  });
  if (!failed) return true;
  const named = { err, eventId: attempt.id, channel: failed.channelId, failures };
  if (givesUp) core.log.error(named, "an event could not be handled; it is kept for replayInboundEvent");
  else core.log.warn(named, "an event could not be handled; it will be tried again");
  return givesUp;
}
