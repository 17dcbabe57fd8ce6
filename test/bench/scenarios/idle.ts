import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { spawnReplica } from "../../support/program.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { SECRET } from "../core.ts";
import { ownFigure, show } from "../figures.ts";
import type { Database } from "../postgres.ts";
import { crowdsOf, SIZES } from "./crowds.ts";

/** For the pruning that a replica starts with. */
const SETTLE_MS = 2000;
const WATCH_MS = 4000;

/** The built `threadcast serve`, since the loader that runs TypeScript would count towards the memory. */
export const idle: Scenario = async (bench) => {
  const crowds = await crowdsOf(bench);
  const runs = await inTurns(bench.runs, SIZES, (size) => watch(bench, crowds[size].database));
  return SIZES.flatMap((size) => {
    const [key, label] = [size === "whole" ? "AtWhole" : "AtTenth", `Idle with ${show(crowds[size].people)} people`];
    const all = (name: "queries" | "residentMb") => runs[size].map((run) => run[name]);
    return [
      ownFigure(`idleQueries${key}`, `${label}, queries/s`, all("queries")),
      ownFigure(`idleMemory${key}`, `${label}, resident MB`, all("residentMb")),
    ];
  });
};

async function watch({ scaled }: Bench, database: Database) {
  const replica = await spawnReplica({ DATABASE_URL: database.url, THREADCAST_JWT_SECRET: SECRET, PORT: "0" });
  try {
    const watchMs = scaled(WATCH_MS);
    await sleep(scaled(SETTLE_MS));
    await database.forgetStatements();
    await sleep(watchMs);
    const calls = (await database.statements()).reduce((sum, statement) => sum + statement.calls, 0);
    const { stdout: kibibytes } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(replica.child.pid)]);
    return { queries: (calls / watchMs) * 1000, residentMb: (Number(kibibytes) * 1024) / 1e6 };
  } finally {
    await replica.stop();
  }
}
