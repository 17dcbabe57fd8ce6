import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import type { Db } from "../../db/database.ts";
import { lookup } from "../../db/statements.ts";
import type { Caller } from "../access/caller.ts";
import type { Core } from "../core.ts";

const REMEMBERED_MAX = 100_000;

const readKnown = lookup<{ id: string }, { known: boolean }>(
  { id: "text" },
  sql`select known from person where id = item.id`,
);

export async function isKnown(db: Db, id: string): Promise<boolean> {
  return (await readKnown(db, { id }))[0]?.known ?? false;
}

/** Notes that the person has signed in or linked, which `Person.known` reports, and the name in their token. */
export async function markKnown(db: Db, id: string, name?: string): Promise<void> {
  const stored = await db.selectFrom("person").select(["known", "name"]).where("id", "=", id).executeTakeFirst();
  if (stored?.known && (name === undefined || name === stored.name)) return;
  await db
    .insertInto("person")
    .values({ id, known: true, name })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ known: true, name }))
    .execute();
}

/**
 * Returns the function to call for each request with a person's token. It queries once for each token. So a person
 * who was erased is stored again when they sign in anew, and not by a page that was left open.
 */
export function signInRecorder({ db, log }: Core): (caller: Caller) => Promise<void> {
  const recorded = new LRUCache<string, Promise<void>>({ max: REMEMBERED_MAX });
  return ({ id: personId, name, issuedAtMs }) => {
    const key = JSON.stringify([issuedAtMs, personId, name]);
    const recording =
      recorded.get(key) ??
      markKnown(db, personId, name).catch((err: unknown) => {
        // The request may not need the database at all, so it goes on. The next request tries again.
        recorded.delete(key);
        log.debug({ err }, "a sign-in could not be recorded");
      });
    recorded.set(key, recording);
    return recording;
  };
}
