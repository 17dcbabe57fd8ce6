import assert from "node:assert";
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { ignoreConnectionError } from "../../src/db/database.ts";
import { PROGRAM, spawnReplica } from "../support/program.ts";
import type { Bench } from "./bench.ts";
import type { ContenderName } from "./contenders/contender.ts";
import { ON_BUILT_CODE, SECRET } from "./core.ts";
import { cpuMsOf } from "./cpu.ts";
import type { Database } from "./postgres.ts";
import { reportProfile } from "./profile.ts";
import { seedPeople, seedReplies } from "./seed.ts";
import { startWhatsApp, WHATSAPP, type WhatsApp } from "./whatsapp.ts";
import { ASSISTANT, THREADS_EACH } from "./workload.ts";

export interface Server {
  readonly url: string;
  readonly database: Database;
  /** The CPU time that the server and Postgres spend on `work`, and the time that it takes. */
  measure(work: () => Promise<unknown>): Promise<{ cpuMs: number; ms: number }>;
  /** On a connection that stays open, since opening one would cost more than much of what is measured. */
  sql(text: string): Promise<pg.QueryResultRow[]>;
}

/** Person n's phone number is this plus n. */
export const FIRST_PHONE = 15_550_100_000;

/** People whose WhatsApp is linked and whose window is open. Every thread has had a reply. */
export async function seedInstallation(database: Database, people: number): Promise<void> {
  await seedPeople(database, { count: people, channel: WHATSAPP });
  await database.sql(
    `update person_channel set window_opened_at = now(), last_inbound_at = now(),
      address = $1::bigint + substr(owner_id, 8)::int, chat = $1::bigint + substr(owner_id, 8)::int`,
    [FIRST_PHONE],
  );
  await database.sql("update person set known = true");
  await database.sql("insert into channel (id, has_credentials, assistant_id) values ($1, true, $2)", [
    WHATSAPP,
    ASSISTANT,
  ]);
  await seedReplies(database, { threads: { first: 0, count: people * THREADS_EACH, step: 1 }, each: 1, state: "SENT" });
  await database.settle();
}

/** At least one for each caller. */
export const peopleOf = ({ scaled }: Bench): number => scaled(1000, 20);

export function withPeople<Result>(bench: Bench, use: (seeded: Database) => Promise<Result>): Promise<Result> {
  return bench.empty.withCopy(async (seeded) => {
    await seedInstallation(seeded, peopleOf(bench));
    return use(seeded);
  });
}

async function useServer<Result>(
  url: string,
  pid: number,
  database: Database,
  use: (server: Server) => Promise<Result>,
): Promise<Result> {
  const connection = new pg.Client(database.url);
  await connection.on("error", ignoreConnectionError).connect();
  const cpuMs = (): number => cpuMsOf(pid) + cpuMsOf(database.postmasterPid);
  return use({
    url,
    database,
    sql: async (text) => (await connection.query(text)).rows,
    async measure(work) {
      const [before, startMs] = [cpuMs(), performance.now()];
      await work();
      return { cpuMs: cpuMs() - before, ms: performance.now() - startMs };
    },
  }).finally(() => connection.end());
}

/** The built `threadcast serve` with its default settings, on a copy of `seeded`. */
export function withInstallation<Result>(
  seeded: Database,
  profile: string | undefined,
  use: (server: Server, whatsApp: WhatsApp) => Promise<Result>,
): Promise<Result> {
  return seeded.withCopy(async (database) => {
    const whatsApp = await startWhatsApp();
    const folder = await mkdtemp(join(tmpdir(), "threadcast-bench-"));
    const replica = await spawnReplica(
      { DATABASE_URL: database.url, THREADCAST_JWT_SECRET: SECRET, PORT: "0", ...whatsApp.settings },
      [...(profile ? ["--cpu-prof", `--cpu-prof-dir=${folder}`] : []), PROGRAM],
    );
    try {
      return await useServer(replica.url, replica.child.pid, database, (server) => use(server, whatsApp));
    } finally {
      const { output } = await replica.signal("SIGTERM");
      for (const line of output.match(/.*"level":"(warn|error)".*/g) ?? []) console.error(line);
      for (const name of await readdir(folder))
        await reportProfile(profile, JSON.parse(await readFile(join(folder, name), "utf8")), database);
      await rm(folder, { recursive: true });
      whatsApp.close();
    }
  });
}

export function withBareWrite<Result>(seeded: Database, use: (server: Server) => Promise<Result>): Promise<Result> {
  return withProcess(seeded, ["bare-write.ts"], {}, use);
}

export async function withContender<Result>(
  seeded: Database,
  name: ContenderName,
  use: (server: Server, whatsApp: WhatsApp) => Promise<Result>,
): Promise<Result> {
  const whatsApp = await startWhatsApp();
  return withProcess(seeded, ["contender-server.ts", name], whatsApp.settings, (server) =>
    use(server, whatsApp),
  ).finally(whatsApp.close);
}

function withProcess<Result>(
  seeded: Database,
  [file, ...args]: string[],
  env: Record<string, string>,
  use: (server: Server) => Promise<Result>,
): Promise<Result> {
  return seeded.withCopy(async (database) => {
    const child = fork(new URL(file, import.meta.url), [database.url, ...args], {
      env: { ...process.env, ...env },
      execArgv: ON_BUILT_CODE,
    });
    const exited = once(child, "exit");
    try {
      const [url] = await Promise.race([once(child, "message"), exited.then(() => assert.fail(`${file} ended`))]);
      return await useServer(url, child.pid, database, use);
    } finally {
      child.kill("SIGKILL");
      await exited;
    }
  });
}
