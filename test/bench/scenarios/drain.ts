import { setTimeout as sleep } from "node:timers/promises";
import { serveOnLoopback } from "../../../src/channels/kit/sandbox/loopback.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { PRODUCT } from "../contenders/contender.ts";
import { type Figure, leadOf, median, type Runs, show } from "../figures.ts";
import { CHANNEL } from "../provider.ts";
import { seedPeople, seedReplies } from "../seed.ts";
import { type SenderOptions, withSender } from "../sender.ts";
import { oneThreadEach, REPLY_FORMAT, SENTENCE_FORMAT } from "../workload.ts";

const SHAPES = { Wide: 2000, Deep: 100 };
const BACKLOG = 10_000;
/** Four seconds at the provider's pace. */
const HTTP_BACKLOG = 2000;
const PROVIDER_MS = 100;
const IN_FLIGHT = 50;
const CEILING = (IN_FLIGHT * 1000) / PROVIDER_MS;

export const drain: Scenario = (bench) => drainBothShapes(bench, "drain", "Markdown", REPLY_FORMAT);

export const sentences: Scenario = (bench) => drainBothShapes(bench, "sentences", "one-sentence", SENTENCE_FORMAT);

async function drainBothShapes(bench: Bench, name: string, kind: string, format: string): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [shape, lanes] of bench.variants(Object.entries(SHAPES))) {
    const key = `${name}${shape}`;
    const { backlog, runs } = await race(bench, BACKLOG, lanes, { profile: bench.profile(key) }, format);
    const ratio = { value: leadOf(runs, "higher"), unit: "× the best peer" };
    figures.push({ key, label: `Draining ${backlog}, ${kind}, replies/s`, runs, ratio });
  }
  return figures;
}

/** The provider sets the pace here, so the peers run only once. */
export const http: Scenario = async (bench) => {
  const provider = await serveOnLoopback(() => sleep(PROVIDER_MS, { json: { ok: true } }));
  const own = { ...bench, contenders: bench.contenders.filter((name) => name === PRODUCT) };
  const peers = { ...bench, contenders: bench.contenders.filter((name) => name !== PRODUCT), runs: 1 };
  const figures: Figure[] = [];
  try {
    for (const [shape, lanes] of bench.variants(Object.entries(SHAPES))) {
      const key = `http${shape}`;
      const options = { providerUrl: provider.url, concurrency: IN_FLIGHT, profile: bench.profile(key) };
      const { backlog, runs } = await race(own, HTTP_BACKLOG, lanes, options);
      const share = runs[PRODUCT] && (100 * median(runs[PRODUCT])) / CEILING;
      figures.push({
        key,
        label: `${backlog} through HTTP, ${PROVIDER_MS} ms, ${IN_FLIGHT} in flight, replies/s`,
        runs: { ...runs, ...(await race(peers, HTTP_BACKLOG, lanes, options)).runs },
        ratio: { value: share, unit: `% of ${CEILING}/s` },
      });
    }
  } finally {
    await provider.close();
  }
  return figures;
};

/** Each run of each contender drains a copy of one backlog. */
function race(bench: Bench, size: number, lanesMax: number, options: SenderOptions, format?: string) {
  const lanes = Math.min(lanesMax, bench.scaled(size));
  const each = Math.round(bench.scaled(size) / lanes);
  return bench.empty.withCopy(async (seeded) => {
    await seedPeople(seeded, { count: lanes });
    await seedReplies(seeded, { threads: oneThreadEach(lanes), each, format });
    // Otherwise the replica would first decide the whole backlog again, as it does when a channel is new.
    await seeded.sql("insert into channel (id, has_credentials) values ($1, true)", [CHANNEL]);
    await seeded.settle();
    const runs: Runs = await inTurns(bench.runs, bench.contenders, (contender) =>
      seeded.withCopy((database) =>
        withSender(database, { ...options, contender }, (sender) => sender.call("drain", lanes * each)),
      ),
    );
    return { backlog: `${show(lanes * each)} replies over ${show(lanes)} lanes`, runs };
  });
}
