import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../../../src/client/index.ts";
import * as op from "../../support/operations.ts";
import { type Bench, repeated, type Scenario } from "../bench.ts";
import { type Figure, ownFigure, percentile, show } from "../figures.ts";
import { type Server, withInstallation, withPeople } from "../installation.ts";
import { byCallers, until } from "../load.ts";
import { CALLERS, PIECE_CHARACTERS, randomText } from "../operations.ts";
import { assistantToken, signIn } from "../requests.ts";
import { Watchers } from "../watchers.ts";
import { ownerOf, THREADS_EACH, threadId } from "../workload.ts";

const COUNTS = [700, 1000];
const PIECE_MS = 200;
const WARM_UP_PIECES = 20;
const PIECES = 40;

/** Many answers that one client streams at once, each with a watcher. */
export const streams: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const figures: Figure[] = [];
    for (const count of new Set(COUNTS.map((each) => bench.scaled(each)))) {
      const runs = await repeated(bench.runs, () =>
        withInstallation(seeded, bench.profile(`streams-${count}`), (server) => measure(bench, server, count)),
      );
      const all = (key: string): number[] => runs.map((run) => run[key]);
      figures.push(
        ownFigure(`streams${count}`, `${show(count)} answers at 5 pieces/s, until seen, p99, ms`, all("p99")),
        ownFigure(`streams${count}Cpu`, "… CPU ms for each piece", all("cpuMs")),
      );
    }
    return figures;
  });

async function measure({ scaled }: Bench, server: Server, count: number) {
  const admin = await signIn(server.url, "admin", "admin");
  await admin.request(op.CONFIGURE, { input: { channel: "web", maxOpenTurns: count } });
  const [warmUp, pieces] = [scaled(WARM_UP_PIECES), scaled(PIECES)];
  const watchers = new Watchers(server.url);
  const client = createClient({ url: server.url, token: await assistantToken() });
  let [ready, ended, startMs] = [0, 0, Number.POSITIVE_INFINITY];
  let start: () => void;
  const started = new Promise<void>((resolve) => (start = resolve));

  client.onTurn(
    async function* ({ thread, reply }) {
      const expect = await watchers.watch(thread.ownerId, reply.id, 0);
      const phase = ready++ / count;
      await started;
      for (let piece = 0; piece < warmUp + pieces; piece++) {
        const dueAtMs = startMs + (phase + piece) * PIECE_MS;
        await sleep(Math.max(dueAtMs - performance.now(), 0));
        expect(PIECE_CHARACTERS, piece < warmUp ? undefined : dueAtMs);
        yield randomText(PIECE_CHARACTERS);
      }
      ended++;
      // A reply that completes costs more than a piece, and all of these would complete at once.
      await until(() => ended === count && watchers.haveSeenAll(), PIECE_MS);
    },
    { concurrency: count },
  );
  try {
    await byCallers(CALLERS, count, async (number) => {
      const thread = number * THREADS_EACH + 1;
      const person = await signIn(server.url, ownerOf(thread));
      await person.request(op.SEND_MESSAGE, { input: { threadId: threadId(thread), text: "Tell me a story." } });
    });
    await until(() => ready === count);
    startMs = performance.now();
    start();
    await sleep(warmUp * PIECE_MS);
    await server.database.forgetStatements();
    const { cpuMs } = await server.measure(() => until(() => ended === count && watchers.haveSeenAll(), 20));
    return { p99: percentile(watchers.delaysMs, 0.99), cpuMs: cpuMs / (count * pieces) };
  } finally {
    start();
    await client.close();
    watchers.close();
  }
}
