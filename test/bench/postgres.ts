import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { startCluster } from "../../src/db/cluster/index.ts";
import { migrate } from "../../src/db/migrate.ts";
import { numberEvents } from "../../src/engine/events/log.ts";
import type { Teardown } from "../../src/util/teardown.ts";
import { withCore } from "./core.ts";

/** Otherwise on Postgres's defaults. The larger log keeps the seeding from forcing checkpoints into a measurement. */
const SETTINGS = { fsync: "on", max_wal_size: "8GB", shared_preload_libraries: "pg_stat_statements" };

export async function startPostgres(teardown: Teardown, settings: Record<string, string> = {}): Promise<Database> {
  const dataDir = await mkdtemp(join(tmpdir(), "threadcast-bench-"));
  teardown.add(() => rm(dataDir, { recursive: true }));
  const cluster = await startCluster({ dataDir, settings: { ...SETTINGS, ...settings }, say: console.error });
  teardown.add(() => cluster.stop("immediate"));
  const [{ pid }] = await query(
    cluster.url,
    "select split_part(pg_read_file('postmaster.pid'), E'\\n', 1)::int as pid",
  );
  const empty = new Database(cluster.url, pid, "template1");
  await migrate(empty.url);
  await query(cluster.url, "create extension pg_stat_statements");
  return empty;
}

let copies = 0;

/** It keeps no connection open, so that it can be copied and is silent while something is measured. */
export class Database {
  readonly url: string;
  readonly postmasterPid: number;
  readonly #clusterUrl: string;
  readonly #name: string;

  constructor(clusterUrl: string, postmasterPid: number, name: string) {
    this.postmasterPid = postmasterPid;
    this.url = new URL(`/${name}`, clusterUrl).href;
    this.#clusterUrl = clusterUrl;
    this.#name = name;
  }

  sql(text: string, values?: unknown[]) {
    return query(this.url, text, values);
  }

  async copy(): Promise<Database> {
    const name = `bench_${++copies}`;
    await query(this.#clusterUrl, `create database ${name} template ${this.#name} strategy file_copy`);
    return new Database(this.#clusterUrl, this.postmasterPid, name);
  }

  async withCopy<Result>(use: (copy: Database) => Promise<Result>): Promise<Result> {
    const copy = await this.copy();
    return use(copy).finally(() => query(this.#clusterUrl, `drop database ${copy.#name} with (force)`));
  }

  /** Does what a running installation would have done since the rows were written. */
  async settle(): Promise<void> {
    await withCore(this.url, numberEvents);
    // Autovacuum leaves alone a table that was never written to.
    const written = await this.sql(
      "select relid::regclass as name from pg_stat_user_tables where pg_relation_size(relid) > 0",
    );
    await this.sql(`vacuum analyze ${written.map(({ name }) => name)}`);
    await this.sql("checkpoint");
  }

  async tables(): Promise<string[]> {
    const rows = await this.sql("select tablename from pg_tables where schemaname = 'threadcast' order by 1");
    return rows.map(({ tablename }) => tablename);
  }

  async forgetStatements(): Promise<void> {
    await query(this.#clusterUrl, "select pg_stat_statements_reset()");
  }

  /** Since `forgetStatements`, the slowest in total first. */
  statements(): Promise<{ text: string; calls: number; rows: number; totalMs: number }[]> {
    return query(
      this.#clusterUrl,
      `select query as text, calls::int, rows::int, total_exec_time as "totalMs" from pg_stat_statements
      where dbid = (select oid from pg_database where datname = $1) order by total_exec_time desc`,
      [this.#name],
    );
  }
}

async function query(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}
