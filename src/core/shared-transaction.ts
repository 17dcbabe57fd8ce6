import { sql } from "kysely";
import { isLockTimeout, isTransientDbError } from "../db/database.ts";
import { batched } from "../runtime/batch.ts";
import type { Core, Tx } from "./core.ts";
import { transact, transactOnce } from "./transaction.ts";

// Work that arrives together can run side by side in one transaction, and so share its statements and its commit.
// The locks belong to the transaction, so they do not keep the pieces of work apart: no two may change the same rows.

const ITEMS_MAX = 100;
/** Far below the time after which Postgres looks for a deadlock, so a deadlock between two batches ends this way too. */
const SHORT_LOCK_TIMEOUT = sql`set local lock_timeout = '50 ms'`;

/**
 * Undefined if any of the work failed or had to wait for a lock. Nothing is committed then, and the caller runs each
 * piece in a transaction of its own, so that nobody fails or waits because of another.
 */
export async function tryTogether<Result>(core: Core, work: (tx: Tx) => Promise<Result>): Promise<Result | undefined> {
  try {
    return await transactOnce(core, async (tx) => {
      await SHORT_LOCK_TIMEOUT.execute(tx.db);
      return work({ ...tx, isShared: true });
    });
  } catch (error) {
    // If the connection was lost, the commit may have gone through, and the work must not be done again.
    if (isTransientDbError(error) && !isLockTimeout(error)) throw error;
    return undefined;
  }
}

/** For work that is about to take long, which it may do only in a transaction of its own. */
export function refuseToShare(tx: Tx): void {
  if (tx.isShared) throw new Error("This work needs a transaction of its own.");
}

/** Unlike `Promise.all`, this waits for all of the work when some fails, so that no statement outlives its transaction. */
export async function sideBySide<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const running = items.map((item) => work(item));
  await Promise.allSettled(running);
  return Promise.all(running);
}

/**
 * Gives concurrent callers one transaction. `work` returns a result for each of its items. Items with the same key
 * never share a transaction, and run in the order of their calls.
 */
export function sharedTransaction<Item, Result>(
  core: Core,
  keyOf: (item: Item) => string,
  work: (tx: Tx, items: readonly Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  const together = batched(
    async (items: Item[]) => (await tryTogether(core, (tx) => work(tx, items)))?.map((result) => [result]) ?? [],
    ITEMS_MAX,
  );
  const lastOfKey = new Map<string, Promise<unknown>>();

  async function run(item: Item, previous: Promise<unknown> | undefined): Promise<Result> {
    if (previous) await Promise.allSettled([previous]);
    const [result] = (await together(item)) ?? (await transact(core, (tx) => work(tx, [item])));
    return result as Result;
  }

  return (item) => {
    const key = keyOf(item);
    const running: Promise<Result> = run(item, lastOfKey.get(key)).finally(() => {
      if (lastOfKey.get(key) === running) lastOfKey.delete(key);
    });
    lastOfKey.set(key, running);
    return running;
  };
}
