import { GraphQLError } from "graphql";
import { sql } from "kysely";
import { type Db, isLockTimeout, isTransientDbError } from "../../db/database.ts";
import { LockBusy } from "../../db/locks.ts";
import { batched } from "../../util/batch.ts";
import { inOrderByKey } from "../../util/in-order.ts";
import type { Core, Tx } from "../core.ts";
import { transact, transactOnce, type Work } from "./transaction.ts";

// Short, uniform writes that arrive together run side by side in one transaction, and so share its statements and its
// commit. The locks belong to the transaction, so they do not keep the items apart: no two may change the same rows.

const ITEMS_MAX = 100;
/** Far below the time after which Postgres looks for a deadlock, so a deadlock between two batches ends this way too. */
const SHORT_LOCK_TIMEOUT = sql`set local lock_timeout = '50 ms'`;

/** Why an item has written nothing. It is returned and not thrown, so that the other items still commit. */
export type Refusal = GraphQLError | LockBusy;

/** For the part of an item's work that comes before its first write. */
export function orRefusal<Checked>(checks: Promise<Checked>): Promise<Checked | Refusal> {
  return checks.catch((error: unknown) => {
    if (isRefusal(error)) return error;
    throw error;
  });
}

export function isRefusal(value: unknown): value is Refusal {
  return value instanceof GraphQLError || value instanceof LockBusy;
}

/**
 * Starts the work for all items at once, so that each `statement` in it runs once for all of them. A loop would give the
 * same results with a round trip for each item. When some work fails this still waits for the rest, so that no statement
 * outlives its transaction.
 */
export async function mapBatched<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const running = items.map((item) => work(item));
  await Promise.allSettled(running);
  return Promise.all(running);
}

interface SharingOptions<Item, Result> {
  /** For the metric and the log. */
  readonly name: string;
  /** False for an item that may take long. */
  mayShare?(item: Item): boolean;
  /** How an item runs by itself, if not with `transact`. */
  alone?(core: Core, work: Work<Result>): Promise<Result>;
}

/** Stands for the result of an item that must run again by itself. */
class Fallback {
  /** With `lock_busy` only this item's lock was taken. With the others the whole transaction was rolled back. */
  readonly cause: "lock_busy" | "lock_timeout" | "error";

  constructor(cause: Fallback["cause"]) {
    this.cause = cause;
  }
}

/**
 * Gives concurrent callers one transaction. If that fails, each runs alone, so that nobody fails because of another.
 * `run` returns a result or a refusal for each item. Items with the same key never share a transaction, and run in the
 * order of their calls.
 */
export function sharedTransaction<Item, Result>(
  core: Core,
  keyOf: (item: Item) => string,
  run: (tx: Tx, items: readonly Item[]) => Promise<(Result | Refusal)[]>,
  { name, mayShare = () => true, alone = transact }: SharingOptions<Item, Result>,
): (item: Item) => Promise<Result> {
  const together = batched(async (items: Item[]): Promise<(Result | GraphQLError | Fallback)[]> => {
    try {
      const results = await transactOnce(core, (tx) => SHORT_LOCK_TIMEOUT.execute(tx.db).then(() => run(tx, items)));
      return results.map((result) => (result instanceof LockBusy ? new Fallback("lock_busy") : result));
    } catch (err) {
      if (isLockTimeout(err)) return items.map(() => new Fallback("lock_timeout"));
      // If the connection was lost, the commit may have gone through, and the work must not be done again.
      if (isTransientDbError(err)) throw err;
      core.log.warn({ err, work: name, items: items.length }, "a shared transaction failed, and its items run alone");
      return items.map(() => new Fallback("error"));
    }
  }, ITEMS_MAX);
  const inOrder = inOrderByKey();

  async function runItem(item: Item): Promise<Result> {
    if (mayShare(item)) {
      const result = await together(item);
      if (!(result instanceof Fallback)) return unlessRefused(result);
      fallbackObservers.get(core.db)?.(name, result.cause);
    }
    return alone(core, async (tx) => unlessRefused((await run(tx, [item]))[0] as Result | Refusal));
  }

  return (item) => inOrder(keyOf(item), () => runItem(item));
}

export function unlessRefused<Result>(result: Result | Refusal): Result {
  if (isRefusal(result)) throw result;
  return result;
}

type FallbackObserver = (work: string, cause: Fallback["cause"]) => void;

const fallbackObservers = new WeakMap<Db, FallbackObserver>();

/** `observe` is told of each item that leaves one of this replica's shared transactions to run alone. */
export function observeFallbacks({ db }: Core, observe: FallbackObserver): void {
  fallbackObservers.set(db, observe);
}
