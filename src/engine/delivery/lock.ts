import type { Tx } from "../core.ts";
import { lockPerson } from "../transactions/locks.ts";
import { type Delivery, loadDelivery } from "./load-deliveries.ts";

/** Takes the owner's lock and the lane's row lock, and reads the delivery under them. */
export async function lockDelivery(tx: Tx, id: string): Promise<Delivery | undefined> {
  const found = await tx.db
    .selectFrom("delivery")
    .select(["ownerId", "laneId"])
    .where("id", "=", id)
    .executeTakeFirst();
  if (!found) return undefined;
  await lockPerson(tx, found.ownerId);
  await lockLane(tx, found.laneId);
  return loadDelivery(tx, id);
}

/** Whoever writes a delivery or one of its parts holds this lock. Returns the lane's revision, if the lane exists. */
export async function lockLane(tx: Tx, id: string): Promise<number | undefined> {
  return (await tx.db.selectFrom("lane").select("revision").where("id", "=", id).forNoKeyUpdate().executeTakeFirst())
    ?.revision;
}
