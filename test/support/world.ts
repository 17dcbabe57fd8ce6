import { test as base, expect } from "vitest";
import { MODULES } from "../../src/channels/modules.ts";
import { listen } from "../../src/cli/listen.ts";
import { createClient } from "../../src/client/index.ts";
import { startGatewaySandbox } from "../../src/demo/gateway.ts";
import { signToken } from "../../src/server/http/tokens.ts";
import { createThreadcast } from "../../src/server/threadcast.ts";
import { createLog } from "../../src/telemetry/log.ts";
import { Api } from "./api.ts";
import * as op from "./operations.ts";
import { Person } from "./person.ts";
import { throughPooler } from "./pooler.ts";
import { freePort } from "./ports.ts";
import { execute } from "./postgres.ts";
import { spawnReplica } from "./program.ts";
import { WorldDatabase } from "./world-database.ts";

export const SECRET = "a-secret-for-tests-that-is-long-enough";

/** By default PgBouncer lets a client wait two minutes for a database that is away, and retries it after 15 seconds. */
const POOLER_SETTINGS = ["pool_mode = transaction", "query_wait_timeout = 5", "server_login_retry = 1"];

const LOCK_NOT_AVAILABLE = "55P03";

interface WorldOptions {
  /** Which sandbox providers run. The other modules are installed without credentials. */
  channels?: string[];
  env?: Record<string, string>;
  /** False leaves starting a replica to the test. */
  start?: boolean;
  /** False leaves the database empty, for a replica that migrates it. */
  migrated?: boolean;
  /** Whether the replicas reach their database through PgBouncer. */
  pooled?: boolean;
}

/** A database of its own, sandbox providers, and any number of real replicas on them. */
export class World {
  readonly #cleanups: (() => unknown)[] = [];
  /** By channel id. */
  readonly providers = {};
  /** What the in-process replicas have logged. */
  readonly logs: string[] = [];
  readonly assistant = this.as("assistant", "assistant");
  readonly admin = this.as("admin", "admin");
  /** The settings of every replica. */
  env: Record<string, string>;
  /** The replica that people, the assistant and webhooks talk to. */
  replica;
  #database: WorldDatabase;
  #people = 0;

  static async create({
    channels = ["whatsapp", "telegram"],
    env = {},
    start = true,
    migrated = true,
    pooled = Boolean(process.env.TEST_POOLED),
  }: WorldOptions = {}) {
    const world = new World();
    const database = await WorldDatabase.take({ migrated });
    world.#database = database;
    // Such a test must find no connections but those of the replicas that it starts.
    if (!start || pooled) await database.closeReplicaPool();
    world.env = { DATABASE_URL: database.url, THREADCAST_JWT_SECRET: SECRET, PORT: "0" };
    if (pooled) {
      world.env.DATABASE_DIRECT_URL = database.url;
      world.env.DATABASE_URL = await throughPooler(database.url, POOLER_SETTINGS, (stop) => world.defer(stop));
    }
    for (const channel of channels) {
      const provider = await MODULES.find(({ id }) => id === channel).sandbox({ isDemo: false });
      world.providers[channel] = provider;
      world.defer(provider.close);
      Object.assign(world.env, provider.env);
    }
    Object.assign(world.env, env);
    if (start) world.use(await world.start());
    return world;
  }

  get url(): string {
    return this.replica.url;
  }

  use(replica) {
    this.replica = replica;
    for (const provider of Object.values(this.providers)) provider.pointAt(replica.url);
    return replica;
  }

  /** Another replica in this process. `overrides` are `createThreadcast`'s internal options, and its `channels`. */
  async start(env = {}, { channels, ...overrides } = {}) {
    const all = { HOST: "127.0.0.1", ...this.env, PORT: String(await freePort()), ...env };
    const threadcast = await createThreadcast(
      { env: all, channels, log: createLog("info", { write: (line) => this.logs.push(line) }) },
      { isMigrated: true, isTracing: false, openDatabase: this.#database.open, ...overrides },
    );
    const replica = { ...threadcast, ...(await listen(threadcast, all.HOST, Number(all.PORT))) };
    this.defer(replica.stop);
    return replica;
  }

  /** Another replica, as a `threadcast serve` process. */
  async spawn(env = {}) {
    const replica = await spawnReplica({ ...this.env, PORT: String(await freePort()), ...env });
    this.defer(replica.stop);
    return replica;
  }

  /** Stops the replica and starts one on the same port. */
  async restart(env = {}, overrides = {}) {
    await this.replica.stop();
    return this.use(await this.start({ PORT: new URL(this.url).port, ...env }, overrides));
  }

  /** Restarts with a replica that does everything but send. `restart()` ends that. */
  stopSending() {
    return this.restart({ THREADCAST_SEND_CONCURRENCY: "0" });
  }

  token(sub: string, scope = "person", ttlMs = 3_600_000, claims = {}) {
    return signToken(SECRET, { sub, scopes: scope.split(" "), ttlMs, ...claims });
  }

  /** A named assistant. `claims` may hold a `name`, and the `person` that it is bound to. */
  named(id: string, claims = {}) {
    const api = new Api(() => this.url, this.token(`assistant:${id}`, `assistant:${id}`, undefined, claims));
    this.defer(() => api.close());
    return api;
  }

  as(sub: string, scope = "person", replica?: { url: string }) {
    const api = new Api(() => (replica ?? this).url, this.token(sub, scope));
    this.defer(() => api.close());
    return api;
  }

  /** A new person, linked on these channels. */
  async person(...channels: string[]) {
    const person = new Person(this, ++this.#people);
    this.defer(() => person.close());
    for (const channel of channels) await person.link(channel);
    return person;
  }

  async reply(threadId: string, text: string, more = {}) {
    return (await this.assistant.request(op.POST_REPLY, { input: { threadId, text, ...more } })).message;
  }

  async complete(turn: { reply: { id: string } }, text: string) {
    return (await this.assistant.request(op.COMPLETE_REPLY, { input: { id: turn.reply.id, text } })).message;
  }

  configure(channel: string, change) {
    return this.admin.request(op.CONFIGURE, { input: { channel, ...change } });
  }

  /** Hosts channels on a sandbox gateway with the id "gateway". It becomes the first one's provider. */
  async host(channels: string[], connection = {}) {
    const gateway = await startGatewaySandbox(channels[0]);
    const client = createClient({ url: this.url, token: await this.token("gateway", "gateway") });
    this.defer(() => Promise.all([gateway.close(), client.close()]));
    for (const id of channels) await this.admin.request(op.PUT_CHANNEL, { input: { id, label: id.toUpperCase() } });
    const { secret } = await this.admin.request(op.PUT_GATEWAY, {
      input: { id: "gateway", url: gateway.url, channels },
    });
    await gateway.connect(client, secret, { id: "c1", ...connection });
    this.providers[channels[0]] = gateway;
    return gateway;
  }

  async sql(text: string, values?: unknown[]) {
    return (await this.#database.pool.query(text, values)).rows;
  }

  /** A connection of the test's own, for holding locks. */
  async connection() {
    const client = await this.#database.pool.connect();
    this.defer(() => client.on("error", () => {}).release(true));
    return client;
  }

  /** How many connections wait for a lock. */
  async lockWaiters() {
    return (
      await this.sql("select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()")
    ).length;
  }

  /**
   * Lets time pass, by moving every stored time back. The database's clock is the only one that decides. Many tests have
   * no assistant, so the notice that says so falls due only with `unattended`. The hourly counts stay, since the hour is their key.
   */
  async advance(interval: string, { unattended = false } = {}) {
    const tables = await this.sql(
      `
      select format('update %I set %s', table_name, string_agg(format('%1$I = %1$I - interval %2$L', column_name, $1::text), ', '))
      from information_schema.columns where table_schema = 'threadcast' and data_type = 'timestamp with time zone'
        and ($2 or column_name <> 'unattended_at') and table_name <> 'delivery_count'
      group by table_name order by table_name`,
      [interval, unattended],
    );
    // A replica locks rows in another order. Giving way before Postgres looks for a deadlock keeps both sides from failing.
    const statements = ["set local lock_timeout = '100ms'", ...tables.map(({ format }) => format)].join(";");
    for (;;) {
      try {
        return void (await this.sql(statements));
      } catch (error) {
        if (error.code !== LOCK_NOT_AVAILABLE) throw error;
      }
    }
  }

  /** Cuts the replicas off from the database, until the returned function is called. `sql` goes on working. */
  async takeDatabaseAway() {
    const [{ name }] = await this.sql("select current_database() as name");
    await execute(`alter database ${name} allow_connections false`);
    await this.sql(
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = $1 and application_name <> 'test'",
      [name],
    );
    return () => execute(`alter database ${name} allow_connections true`);
  }

  /** Resolves once no event, notice, lane or step of an approval is due. What is held for later stays held. */
  async settled() {
    const due = [
      "inbound_event",
      "download",
      "(select * from outbound where draft is null) notice",
      "lane",
      "approval",
      "approver",
    ].map((table) => `select '${table}' from ${table} where due_at <= now() + interval '2 ms'`);
    await expect.poll(() => this.sql(due.join(" union all ")), { interval: 10 }).toEqual([]);
  }

  defer(cleanup: () => unknown) {
    this.#cleanups.push(cleanup);
  }

  async close() {
    await this.#database?.giveBack(async () => {
      for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    });
    // It may be another world's from now on.
    this.#database = undefined;
  }
}

/** `test`, with a fresh world for each. An error that a replica logs fails the test. */
export function testWith(options: WorldOptions = {}) {
  return base.extend<{ world: World }>({
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern.
    world: async ({}, use) => {
      const world = await World.create(options);
      await use(world);
      await world.close();
      expect(world.logs.filter((line) => line.startsWith('{"level":"error"'))).toEqual([]);
    },
  });
}

export const test = testWith();
