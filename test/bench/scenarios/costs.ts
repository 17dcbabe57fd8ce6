import { type Bench, inTurns, repeated, type Scenario } from "../bench.ts";
import { type Figure, leadOf, mapRuns, ownFigure, percentile, type Runs, ratioFigure, show } from "../figures.ts";
import { seedInstallation, withBareWrite, withContender, withInstallation } from "../installation.ts";
import { appends, bareWrites, CHATS, messages, pacedBareWrites, receipts, replies } from "../operations.ts";
import type { Database } from "../postgres.ts";

const PEOPLE = 1000;
const APPEND_PACE = { streams: 20, perSecond: 10 };

const OPERATIONS = {
  reply: "A Markdown reply, from postReply to recorded as sent",
  append: "An append with one watcher",
  receipt: "A receipt, from its webhook to recorded",
  message: "A person's message, from its webhook to the turn's offer",
};

/** A reply's whole way, from `postReply` over HTTP to a provider over HTTP. */
export const wholeWay: Scenario = (bench) =>
  withPeople(bench, PEOPLE, async (seeded) => {
    const costs = await inTurns(bench.runs, bench.contenders, (name) =>
      withContender(seeded, name, (server, whatsApp) => replies(bench, server, whatsApp, PEOPLE)),
    );
    const [speed, cpu] = [mapRuns(costs, ({ perSecond }) => perSecond), mapRuns(costs, ({ cpuMs }) => cpuMs)];
    const lead = (runs: Runs, better) => ({ runs, ratio: { value: leadOf(runs, better), unit: "× the best peer" } });
    return [
      { key: "wholeWay", label: "From postReply to the provider, replies/s", ...lead(speed, "higher") },
      { key: "wholeWayCpu", label: "… CPU ms for each", ...lead(cpu, "lower") },
    ];
  });

/** What each operation costs in CPU time, counted in bare writes, and again with ten times the people. */
export const costs: Scenario = (bench) =>
  withPeople(bench, PEOPLE, (few) =>
    withPeople(bench, bench.scaled(10 * PEOPLE, CHATS), async (many, manyPeople) => {
      const runs = await repeated(bench.runs, async () => ({
        bare: await withBareWrite(few, async (server) => ({
          busy: await bareWrites(bench, server),
          paced: await pacedBareWrites(bench, server, APPEND_PACE),
        })),
        few: await measureAll(bench, few, PEOPLE),
        many: await measureAll(bench, many, manyPeople),
      }));
      const [busy, paced] = ["busy", "paced"].map((pace) => runs.map(({ bare }) => bare[pace].cpuMs));
      const figures: Figure[] = [
        ownFigure("bareWrite", "A bare write, CPU ms", busy),
        ownFigure("pacedBareWrite", "… at the appends' pace", paced),
      ];
      for (const [key, label] of Object.entries(OPERATIONS)) {
        const [small, large] = ["few", "many"].map((size) => runs.map((run) => run[size][key].cpuMs));
        figures.push(
          ratioFigure(key, `${label}, CPU ms`, [small, key === "append" ? paced : busy], " bare writes"),
          ratioFigure(`${key}AtTenfold`, `… with ${show(manyPeople)} people`, [large, small], "× that"),
        );
      }
      return figures;
    }),
  );

async function measureAll(bench: Bench, seeded: Database, people: number) {
  const on = <Result>(name: string, use: Parameters<typeof withInstallation<Result>>[2]) =>
    withInstallation(seeded, bench.profile(`${name}-${people}`), use);
  return {
    ...(await on("reply", async (server, whatsApp) => ({
      reply: await replies(bench, server, whatsApp, people),
      receipt: await receipts(server, whatsApp),
    }))),
    append: await on("append", (server) => appends(bench, server, people, APPEND_PACE)),
    message: await on("message", (server, whatsApp) => messages(bench, server, whatsApp, people)),
  };
}

/** Many answers that stream at once, each with a watcher. */
export const streams: Scenario = (bench) =>
  withPeople(bench, PEOPLE, async (seeded) => {
    const figures: Figure[] = [];
    for (const count of new Set([400, 700, 1000].map((count) => bench.scaled(count)))) {
      const delays = await repeated(bench.runs, () =>
        withInstallation(seeded, bench.profile(`streams-${count}`), async (server) => {
          const { delaysMs } = await appends(bench, server, PEOPLE, { streams: count, perSecond: 5 });
          return percentile(delaysMs, 0.99);
        }),
      );
      figures.push(ownFigure(`streams${count}`, `${count} answers at 5 appends/s, until seen, p99, ms`, delays));
    }
    return figures;
  });

export function withPeople<Result>(
  { empty }: Bench,
  people: number,
  use: (seeded: Database, people: number) => Promise<Result>,
): Promise<Result> {
  return empty.withCopy(async (seeded) => {
    await seedInstallation(seeded, people);
    return use(seeded, people);
  });
}
