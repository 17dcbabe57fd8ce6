import { GraphQLError } from "graphql";
import { sql } from "kysely";
import { type Db, withIndexScans } from "../../db/database.ts";
import { type Access, visibleTo } from "../access/access.ts";
import { conflict, notFound } from "../api-errors.ts";
import type { Core, Tx } from "../core.ts";
import { transact } from "../transactions/transaction.ts";
import { deliverAgain } from "./enqueue.ts";
import { deliveriesMatching, HAS_ENDED_UNSENT, IS_RETRYABLE, type ListFilter } from "./list.ts";
import { lockDelivery } from "./lock.ts";

const RETRIES_PER_CALL = 200;
const CANDIDATES_MAX = 10_000;

/** Returns the new delivery's id. */
export function retryDelivery(core: Core, access: Access, id: string): Promise<string> {
  return transact(core, (tx) => queueAgain(tx, access, id));
}

/** Retries the matching deliveries in the order in which their replies completed, up to a limit for each call. */
export async function retryDeliveries(
  core: Core,
  access: Access,
  filter: ListFilter,
): Promise<{ retried: number; hasMore: boolean }> {
  const candidates = sql<{ id: string }>`
    select delivery.id from (${deliveriesMatching(access, { ...filter, retryable: true })}) found
    join delivery using (id) join message on message.id = delivery.message_id
    order by message.completed_at, message.position, delivery.id limit ${CANDIDATES_MAX}`;
  const { rows } = await withIndexScans(core.db, (db) => candidates.execute(db));
  let retried = 0;
  for (const { id } of rows) {
    if (retried === RETRIES_PER_CALL) return { retried, hasMore: true };
    if (await retryUnlessSkipped(core, access, id)) retried += 1;
  }
  return { retried, hasMore: retried > 0 && rows.length === CANDIDATES_MAX };
}

export async function areRetryable(db: Db, ids: readonly string[]): Promise<boolean[]> {
  const { rows } = await sql<{
    id: string;
  }>`select id from delivery where id = any(${ids}) and ${IS_RETRYABLE}`.execute(db);
  const retryable = new Set(rows.map(({ id }) => id));
  return ids.map((id) => retryable.has(id));
}

/**
 * A retry that is skipped at once, as when the person is not linked, is rolled back. Its delivery would stay retryable,
 * so a caller who repeats until `hasMore` is false would never get past it.
 */
async function retryUnlessSkipped(core: Core, access: Access, id: string): Promise<boolean> {
  try {
    await transact(core, async (tx) => {
      const retryId = await queueAgain(tx, access, id);
      const retry = await tx.db.selectFrom("delivery").select("state").where("id", "=", retryId).executeTakeFirst();
      if (retry?.state === "SKIPPED") throw conflict("WOULD_BE_SKIPPED", "This reply cannot go to the channel now.");
    });
    return true;
  } catch (error) {
    // Somebody else may also have retried the delivery, or deleted its thread, since the candidates were read.
    if (error instanceof GraphQLError) return false;
    throw error;
  }
}

async function queueAgain(tx: Tx, access: Access, id: string): Promise<string> {
  const delivery = await lockDelivery(tx, id);
  const found = await tx.db
    .selectFrom("delivery")
    .select([HAS_ENDED_UNSENT.as("hasEndedUnsent"), IS_RETRYABLE.as("isRetryable")])
    .where("id", "=", id)
    .where(visibleTo(access, "delivery"))
    .executeTakeFirst();
  if (!found || !delivery?.facts.thread) throw notFound("delivery");
  const { hasEndedUnsent, isRetryable } = found;
  if (!hasEndedUnsent)
    throw conflict("NOT_RETRYABLE", "Only a failed, expired or unconfirmed delivery can be sent again.");
  if (!isRetryable) throw conflict("ALREADY_RETRIED", "This delivery has already been queued again.");
  const reply = { ...delivery.facts.reply, isRetry: true, cancelledInFlight: false };
  return deliverAgain(tx, { ...delivery.facts, reply }, { replaces: id });
}
