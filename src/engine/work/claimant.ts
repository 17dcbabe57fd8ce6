import { type RawBuilder, sql } from "kysely";
import { claimLockOf } from "../../db/locks.ts";
import type { Log } from "../../telemetry/log.ts";
import { Job } from "../../util/job.ts";
import { pause } from "../../util/wakeup.ts";
import { type Claim, NO_GROUP, type Queue, type Task } from "./queue.ts";

const AFTER_ERROR_MS = 1000;
/** A round that claims this many, and fills no group, shows steady traffic. */
const BUSY_CLAIMS = 8;
/** The next round then waits, so that it finds more and the statements of that work serve more at once. */
const BUSY_GAP_MS = 20;
/** More rows than a default Postgres has locks for, so that other replicas' claims cannot hide what is free. */
const CANDIDATES_MAX = 15_000;

/** One round in this many gives pressing lines no lead, so that a crowd of pressing rows cannot starve the other lines. */
const PLAIN_ROUND_EVERY = 20;

type Signals = Omit<Claim, keyof Task>;

function groupsOf(queue: Queue): readonly string[] {
  return queue.groups?.() ?? [NO_GROUP];
}

const GROUP = sql`served.group_id`;

/** Selects the lines of the group `served.group_id`. A queue without lines has one. */
function linesOf(queue: Queue): RawBuilder<unknown> {
  return queue.lines?.(GROUP) ?? sql`select '' as line, false as is_pressing`;
}

/** Selects the ids that are due in the group `served.group_id` and the line `waiting.line`, the longest due first. */
function dueIdsOf(queue: Queue, exceptIds: readonly string[]): RawBuilder<unknown> {
  return sql`
    select id::text from (${queue.rows}) given
    where due_at <= now() and id::text not in (select unnest(${exceptIds}::text[]))
      ${queue.groups ? sql`and given.group_id = ${GROUP}` : sql``} ${queue.lines ? sql`and given.line = waiting.line` : sql``}
    order by due_at`;
}

/** True if a row is due in one of the groups that this replica serves. */
export function hasDueRows(queue: Queue, exceptIds: readonly string[]): RawBuilder<boolean> {
  return sql`exists (select from unnest(${groupsOf(queue)}::text[]) as served (group_id),
    lateral (${linesOf(queue)}) waiting, lateral (${dueIdsOf(queue, exceptIds)} limit 1) due)`;
}

/** One queue's claims on one session. */
export class Claimant {
  readonly #log: Log;
  readonly #queue: Queue;
  readonly #signals: Signals;
  /** The advisory key for a column `id`. */
  readonly #lock: RawBuilder<unknown>;
  /** Postgres grants a lock again to the connection that holds it, so only this keeps the replica's own work apart. */
  readonly #held = new Map<string, { group: string; done: Promise<unknown> }>();
  readonly #toRelease: string[] = [];
  /** Each line with its group, the one that was served last at the end. */
  readonly #servedLines = new Set<string>();
  /** Counts the rounds that have claimed something, from 1. */
  #rounds = 1;
  readonly #job: Job;

  constructor(log: Log, queue: Queue, signals: Signals) {
    this.#log = log;
    this.#queue = queue;
    this.#signals = signals;
    this.#lock = claimLockOf(sql`hashtextextended(${sql.lit(`${queue.name}:`)} || id, 0)`);
    this.#job = new Job(`claim ${queue.name}`, log, () => this.#releaseAndClaim());
    this.wake();
  }

  wake(): void {
    this.#job.wake();
  }

  heldIds(): string[] {
    return [...this.#held.keys()];
  }

  /**
   * Works on the task, or waits for the work that this replica has begun on it. Returns false if neither is possible,
   * because another replica has the claim or the group has no free slot.
   */
  async tryNow({ id, group }: Task): Promise<boolean> {
    const begun = this.#held.get(id);
    if (begun) return begun.done.then(() => true);
    if (this.#freeSlots([group]).get(group) === 0) return false;
    let isLocked = false;
    const working = this.#locking(sql<{ isLocked: boolean }>`
      select pg_try_advisory_lock(${this.#lock}) as is_locked from (select ${id}::text as id) task`).then((row) => {
      isLocked = row?.isLocked ?? false;
      return isLocked ? this.#queue.work({ id, group, ...this.#signals }) : undefined;
    });
    // The caller hears of a failure. What is still due afterwards is claimed like any other work.
    const done = Promise.allSettled([working]).then(() => {
      this.#held.delete(id);
      if (isLocked) this.#release(id);
    });
    this.#held.set(id, { group, done });
    await done;
    await working;
    return isLocked;
  }

  async finish(): Promise<void> {
    // A claim that is being made now still joins `held`.
    do await Promise.all([...this.#held.values()].map(({ done }) => done));
    while (this.#held.size > 0);
    await this.#job.stop();
  }

  async #releaseAndClaim(): Promise<void> {
    if (this.#signals.session.ended.aborted) return;
    const slots = this.#freeSlots(groupsOf(this.#queue));
    if (slots.size === 0 && this.#toRelease.length === 0) return;
    const heedsPressing = this.#rounds % PLAIN_ROUND_EVERY > 0;
    const row = await this.#locking(sql<{ claimed: [id: string, group: string, line: string][] | null }>`
      select (select count(pg_advisory_unlock(${this.#lock})) from unnest(${this.#toRelease.splice(0)}::text[]) id) as released,
        (select json_agg(json_build_array(won.id, served.group_id, won.line))
          from unnest(${[...slots.keys()]}::text[], ${[...slots.values()]}::int[]) as served (group_id, free_slots),
            lateral (
              select id, line from (
                select line from (${linesOf(this.#queue)}) lines order by is_pressing and ${heedsPressing} desc,
                  array_position(${[...this.#servedLines]}::text[], served.group_id || ' ' || line) nulls first) waiting,
                -- This limit keeps the lock function above the sort, so that no row is locked and then left out.
                lateral (${dueIdsOf(this.#queue, this.heldIds())} limit ${sql.lit(CANDIDATES_MAX)}) due
              where pg_try_advisory_lock(${this.#lock}) limit served.free_slots) won) as claimed`);
    const claimed = row?.claimed ?? [];
    if (claimed.length > 0) this.#rounds++;
    for (const [id, group, line] of claimed) {
      this.#servedLines.delete(`${group} ${line}`);
      this.#servedLines.add(`${group} ${line}`);
      slots.set(group, (slots.get(group) ?? 0) - 1);
      if (!this.#held.has(id)) this.#held.set(id, { group, done: this.#work({ id, group, ...this.#signals }) });
      else this.#release(id); // Several rows had this id, or `tryNow` has it, and each took the lock once more.
    }
    const mayHaveBacklog = [...slots.values()].includes(0);
    if (claimed.length >= BUSY_CLAIMS && !mayHaveBacklog) await pause(BUSY_GAP_MS, this.#signals.ending);
  }

  async #locking<Row>(statement: RawBuilder<Row>): Promise<Row | undefined> {
    const { session } = this.#signals;
    try {
      return (await statement.execute(session.db)).rows[0];
    } catch (error) {
      // A failed statement keeps the advisory locks that it took, and nobody knows which those are.
      session.end(error);
      throw error;
    }
  }

  /** How many more claims each group may have. `tryNow` can fill a slot that a round under way has counted as free. */
  #freeSlots(groups: readonly string[]): Map<string, number> {
    const concurrency = this.#signals.ending.aborted ? 0 : this.#queue.concurrency;
    const slots = new Map(groups.map((group) => [group, concurrency]));
    for (const { group } of this.#held.values()) {
      const free = slots.get(group);
      if (free) slots.set(group, free - 1);
    }
    for (const [group, free] of slots) slots.set(group, Math.min(free, this.#queue.room?.(group) ?? free));
    return slots;
  }

  async #work(claim: Claim): Promise<void> {
    try {
      await this.#queue.work(claim);
    } catch (err) {
      if (!claim.session.ended.aborted) this.#log.warn({ err, queue: this.#queue.name }, "claimed work failed");
      // The work is still due. Released at once, it would be claimed and would fail again without end.
      await pause(AFTER_ERROR_MS, claim.ending);
    }
    this.#held.delete(claim.id);
    this.#release(claim.id);
  }

  #release(id: string): void {
    this.#toRelease.push(id);
    this.wake();
  }
}
