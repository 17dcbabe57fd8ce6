import { DIRECT } from "../../src/channels/kit/provider-agent.ts";
import { openDatabase } from "../../src/db/database.ts";
import { Hints } from "../../src/db/hints.ts";
import { DEFAULT_SCHEMA } from "../../src/db/schema/find.ts";
import { Catalog } from "../../src/engine/catalog/catalog.ts";
import type { Core } from "../../src/engine/core.ts";
import { FILE_SETTINGS, fileSettingsOf } from "../../src/server/settings/files.ts";
import { createLog } from "../../src/telemetry/log.ts";
import { BenchProvider } from "./provider.ts";

export const POOL_SIZE = 10;
export const SECRET = "a-secret-for-the-benchmark-that-is-long-enough";
export const FILES = fileSettingsOf(FILE_SETTINGS.parse({}), DIRECT);
export const ON_BUILT_CODE = ["--import", "tsx", "--import", new URL("built.ts", import.meta.url).href];
export const log = createLog("warn", process.stderr);

/** The product's operations without a replica, so with nothing that sends. */
export async function openCore(url: string, { modules }: Pick<BenchProvider, "modules"> = new BenchProvider()) {
  const { db, close } = openDatabase({ url, schema: DEFAULT_SCHEMA }, POOL_SIZE, log, true);
  const core: Core = {
    db,
    log,
    publicUrl: null,
    fileLimits: FILES.limits,
    catalog: new Catalog(modules),
    hints: new Hints(),
  };
  await core.catalog.fresh(db);
  return { core, close };
}

export async function withCore<Result>(url: string, use: (core: Core) => Promise<Result>): Promise<Result> {
  const { core, close } = await openCore(url);
  return use(core).finally(close);
}
