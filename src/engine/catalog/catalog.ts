import { DIRECT, type ProxySettings } from "../../channels/kit/provider-agent.ts";
import type { Db } from "../../db/database.ts";
import { CatalogSnapshot, type InstalledModule } from "./snapshot.ts";

/**
 * This replica's copy of the operator's settings. Whatever acts on them checks its revision against the database.
 * Revisions are only ever compared for equality, since a failover can bring an earlier one back.
 */
export class Catalog {
  readonly modules: readonly InstalledModule[];
  /** For the calls to gateways and webhooks. */
  readonly proxy: ProxySettings;
  #current: CatalogSnapshot;
  /** Reads overlap. They are numbered, so that a slow one does not replace what a later one found. */
  #lastReadBegun = 0;
  #lastReadKept = 0;

  constructor(modules: readonly InstalledModule[], proxy: ProxySettings = DIRECT) {
    this.modules = modules;
    this.proxy = proxy;
    this.#current = new CatalogSnapshot(modules, proxy, {
      revision: 0,
      channels: [],
      gateways: [],
      connections: [],
      assistants: [],
      webhooks: [],
    });
  }

  /** May be a moment behind another replica's change. */
  get current(): CatalogSnapshot {
    return this.#current;
  }

  /** The catalog at a revision that the caller has just read, or as it has become since. */
  async atRevision(db: Db, revision: number): Promise<CatalogSnapshot> {
    return revision === this.#current.revision ? this.#current : this.fresh(db);
  }

  async fresh(db: Db): Promise<CatalogSnapshot> {
    const read = ++this.#lastReadBegun;
    // The revision is read before the rows are, so a snapshot is never older than it says.
    const { revision } = await db.selectFrom("catalogRevision").select("revision").executeTakeFirstOrThrow();
    const snapshot = revision === this.#current.revision ? this.#current : await this.#load(db, revision);
    if (read > this.#lastReadKept) [this.#current, this.#lastReadKept] = [snapshot, read];
    return snapshot;
  }

  async #load(db: Db, revision: number): Promise<CatalogSnapshot> {
    const channels = await db.selectFrom("channel").selectAll().orderBy("createdAt").orderBy("id").execute();
    const gateways = await db.selectFrom("gateway").selectAll().orderBy("id").execute();
    const connections = await db.selectFrom("connection").selectAll().orderBy("gatewayId").orderBy("id").execute();
    const assistants = await db.selectFrom("assistant").selectAll().orderBy("id").execute();
    const webhooks = await db.selectFrom("webhook").select(["id", "batchSize"]).where("enabled", "=", true).execute();
    return new CatalogSnapshot(this.modules, this.proxy, {
      revision,
      channels,
      gateways,
      connections,
      assistants,
      webhooks,
    });
  }
}
