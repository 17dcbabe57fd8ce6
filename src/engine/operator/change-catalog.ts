import { randomInt } from "node:crypto";
import { sql } from "kysely";
import { NOW } from "../../db/sql.ts";
import type { Setting } from "../../vocabulary/events.ts";
import type { CatalogSnapshot } from "../catalog/snapshot.ts";
import type { Core, Tx } from "../core.ts";
import { recordEvent } from "../events/record.ts";
import { transact } from "../transactions/transaction.ts";

/** Runs one change to the catalog at a time, and gives it a new revision. Afterwards, `core.catalog.current` holds the change. */
export async function changeCatalog<Result>(
  core: Core,
  change: (tx: Tx, before: CatalogSnapshot) => Promise<Result>,
): Promise<Result> {
  const result = await transact(core, async (tx) => {
    const { revision } = await tx.db
      .selectFrom("catalogRevision")
      .select("revision")
      .forUpdate()
      .executeTakeFirstOrThrow();
    const changed = await change(tx, await core.catalog.atRevision(tx.db, revision));
    // A counter would repeat itself after a failover, and a replica would take new settings for those that it has.
    await tx.db
      .updateTable("catalogRevision")
      .set({ revision: randomInt(1, 2 ** 31) })
      .execute();
    tx.hint("catalog");
    tx.hint("turns");
    return changed;
  });
  await core.catalog.fresh(core.db);
  return result;
}

/** What an admin changes. `actorId` is the `sub` of their token. */
interface AdminAct {
  readonly actorId: string;
  readonly setting: Setting;
  readonly targetId: string;
  readonly deleted?: boolean;
}

export function recordSetting(tx: Tx, act: AdminAct): Promise<void> {
  return recordEvent(tx, { type: "settings.changed", deleted: false, ...act });
}

/** `changeCatalog` for an admin's change, which leaves an event. */
export function changeSetting<Result>(
  core: Core,
  act: AdminAct,
  change: (tx: Tx, before: CatalogSnapshot) => Promise<Result>,
): Promise<Result> {
  return changeCatalog(core, async (tx, before) => {
    await recordSetting(tx, act);
    return change(tx, before);
  });
}

/** Makes the channels' held inbound events due, since a change to the catalog may let them through. */
export async function retryHeldEvents(tx: Tx, channelIds: readonly string[]): Promise<void> {
  await tx.db
    .updateTable("inboundEvent")
    .set({ dueAt: NOW })
    .where("channelId", "=", sql<string>`any(${channelIds})`)
    .where("dueAt", ">", NOW)
    .execute();
  tx.hint("inbox");
}
