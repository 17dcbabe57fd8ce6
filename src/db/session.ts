import { setMaxListeners } from "node:events";
import { type PostgresPoolClient, type RawBuilder, sql } from "kysely";
import pLimit from "p-limit";
import pg from "pg";
import type { Log } from "../telemetry/log.ts";
import { pause } from "../util/wakeup.ts";
import { CONNECT_TIMEOUT_MS, type Db, INDEX_SCANS_ONLY, setUpWritable } from "./database.ts";
import { isDataError } from "./errors.ts";
import { kyselyOn, SILENCE_MS } from "./kysely.ts";
import { statementNamer } from "./prepared.ts";
import { type DatabaseAddress, setSearchPath } from "./schema/search-path.ts";

const RECONNECT_MS = 250;
/**
 * A session plans its statements anew after it has spent this long in them. A plan that was made for an empty table may
 * read a whole index, and Postgres would keep it until autovacuum came by.
 */
const PLANS_KEPT_MS = 1000;

// A session runs each plan many times while its tables grow, so the planner is left with index lookups only.
export const SESSION_SETUP = [
  `idle_session_timeout = ${SILENCE_MS}`,
  `tcp_user_timeout = ${SILENCE_MS}`,
  "plan_cache_mode = force_generic_plan",
  ...INDEX_SCANS_ONLY,
]
  .map((setting) => `set ${setting}`)
  .join(";");

/** What Postgres calls this installation's sessions of one kind. A schema's whole name might not fit in. */
export function sessionNameOf(kind: string): RawBuilder<string> {
  return sql`(${sql.lit(kind)} || ' ' || to_hex(lock_space(0)))`;
}

/**
 * A dedicated connection, for what a pool cannot do: holding advisory locks, and LISTEN. Postgres ends the session after
 * `SILENCE_MS` without a statement. An error ends it too, unless the error is about the statement's own values.
 */
export class Session {
  readonly db: Db;
  readonly #client: pg.Client;
  readonly #ended = new AbortController();
  readonly #oneAtATime = pLimit(1);
  /** A session repeats a few statements, so it prepares each at once. */
  readonly #nameOf = statementNamer(0);
  readonly #openedAtMs = performance.now();
  #answeredAtMs = performance.now();
  #busySincePlanningMs = 0;

  private constructor(client: pg.Client) {
    this.#client = client;
    setMaxListeners(0, this.ended);
    client.on("error", (error) => this.end(error));
    const connection = { query: this.#query, release() {} } as unknown as PostgresPoolClient;
    this.db = kyselyOn({ connect: async () => connection, end: async () => {} });
  }

  static async open({ url, schema }: DatabaseAddress, name: string): Promise<Session> {
    // The bare name is that of an older replica's session, which would stop another installation's migrations.
    const client = directClient(url, `${name}, connecting`);
    const session = new Session(client);
    try {
      await client.connect();
      await setUpWritable(client, `${SESSION_SETUP}; ${setSearchPath(schema)}`);
      await sql`select set_config('application_name', ${sessionNameOf(name)}, false)`.execute(session.db);
    } catch (error) {
      session.end(error);
      throw error;
    }
    return session;
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  get ageMs(): number {
    return performance.now() - this.#openedAtMs;
  }

  /** Counted from the sending of the last answered statement, so never less than the silence that Postgres has seen. */
  get silentMs(): number {
    return performance.now() - this.#answeredAtMs;
  }

  /** A process that wakes from a freeze has not read its socket yet, so only the clock shows that the session is over. */
  get isAlive(): boolean {
    return !this.ended.aborted && this.silentMs < SILENCE_MS;
  }

  onNotification(listener: (payload: string) => void): void {
    this.#client.on("notification", ({ payload }) => listener(payload ?? ""));
  }

  end(reason?: unknown): void {
    if (this.ended.aborted) return;
    this.#ended.abort(reason);
    this.#client.end().catch(() => {});
  }

  readonly #query = (text: string, values: unknown[]): Promise<pg.QueryResult> =>
    this.#oneAtATime(async () => {
      const sentAtMs = performance.now();
      try {
        if (this.#busySincePlanningMs > PLANS_KEPT_MS) {
          await this.#client.query("discard plans");
          this.#busySincePlanningMs = 0;
        }
        const result = await this.#client.query({ name: this.#nameOf(text), text, values });
        this.#answeredAtMs = sentAtMs;
        this.#busySincePlanningMs += performance.now() - sentAtMs;
        return result;
      } catch (error) {
        if (!isDataError(error)) this.end(error);
        throw error;
      }
    });
}

/** Runs `use` on a session, and reconnects whenever the session ends, until `stopping` aborts. */
export async function keepSession(
  target: { address: DatabaseAddress; name: string; log: Log; stopping: AbortSignal },
  use: (session: Session) => Promise<void>,
): Promise<void> {
  const { address, name, log, stopping } = target;
  let reported = false;
  while (!stopping.aborted) {
    let session: Session | undefined;
    try {
      session = await Session.open(address, name);
      if (reported) log.info({ session: name }, "the database is back");
      reported = false;
      await use(session);
      session.ended.throwIfAborted();
    } catch (err) {
      if (!reported) log.warn({ err, session: name }, "lost the database; reconnecting");
      reported = true;
    }
    session?.end();
    await pause(RECONNECT_MS, stopping);
  }
}

export function directClient(url: string, name: string, queryTimeoutMs = SILENCE_MS): pg.Client {
  return new pg.Client({
    connectionString: url,
    application_name: name,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: queryTimeoutMs,
  });
}
