import type { Db } from "../../db/database.ts";
import type { Core, Tx } from "../core.ts";
import { redecideWaiting } from "../delivery/redecide.ts";
import { lockPerson } from "../transactions/locks.ts";
import { transact } from "../transactions/transaction.ts";

/** A person is stored by the first write that names them. Until then they read as having every default. */
export async function ensurePerson(tx: Tx, id: string): Promise<void> {
  await tx.db
    .insertInto("person")
    .values({ id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** For a person who is stored. */
export async function localeOf(db: Db, id: string): Promise<string> {
  return (await db.selectFrom("person").select("locale").where("id", "=", id).executeTakeFirstOrThrow()).locale;
}

/** Changes what concerns all of a person's threads, and decides their waiting replies anew in the same transaction. */
export function changePerson<Result>(
  core: Core,
  ownerId: string,
  change: (tx: Tx) => Promise<Result>,
): Promise<Result> {
  return transact(core, async (tx) => {
    await lockPerson(tx, ownerId);
    await ensurePerson(tx, ownerId);
    const result = await change(tx);
    await personChanged(tx, ownerId);
    return result;
  });
}

/** The caller holds the person's lock. */
export async function personChanged(tx: Tx, ownerId: string): Promise<void> {
  await redecideWaiting(tx, { ownerId });
  tx.hint("settings", ownerId);
}
