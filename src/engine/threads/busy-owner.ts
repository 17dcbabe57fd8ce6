import { sql } from "kysely";
import type { Db } from "../../db/database.ts";
import { trySharedLockOf } from "../../db/locks.ts";
import { lookup, rowOfItem } from "../../db/statements.ts";
import { ACCESS_COLUMNS, type Access, canSeePerson, VISIBLE_TO_ITEM } from "../access/access.ts";
import type { ThreadName } from "./by-key.ts";

const findIfBusy = lookup<Access & { id?: string; personId?: string }>(
  { id: "uuid", personId: "text", ...ACCESS_COLUMNS },
  sql`select where not ${trySharedLockOf(
    "person",
    sql`coalesce("personId", (select owner_id from ${rowOfItem("thread")} where ${VISIBLE_TO_ITEM}))`,
  )}`,
);

/** Whether a write to this thread would now wait for its owner's lock. `pool` is no transaction, which would keep the lock. */
export async function isOwnerBusy(pool: Db, access: Access, name: ThreadName): Promise<boolean> {
  if (typeof name !== "string" && !canSeePerson(access, name.ownerId)) return false;
  const named = typeof name === "string" ? { id: name } : { personId: name.ownerId };
  return (await findIfBusy(pool, { ...access, ...named })).length > 0;
}
