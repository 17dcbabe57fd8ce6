import assert from "node:assert";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { leadOf, mapRuns, median, ownFigure, percentile, ratioFigure, show } from "../figures.ts";
import type { Database } from "../postgres.ts";
import { STALLED_CHANNEL } from "../provider.ts";
import { seedPeople, seedReplies } from "../seed.ts";
import { type Sender, withSender } from "../sender.ts";
import { oneThreadEach, THREADS_EACH } from "../workload.ts";

const PER_SECOND = 200;
const PEOPLE = 2000;
const WARM_UP = 600;
const MEASURED = 1000;

/** All three commit the same transaction, from the process that sends. */
export const latency: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const runs = await inTurns(bench.runs, bench.contenders, (contender) =>
      seeded.withCopy((database) =>
        withSender(database, { contender, profile: bench.profile("latency") }, (sender) => trickle(bench, sender)),
      ),
    );
    const figure = (key: "p50" | "p99") => {
      const picked = mapRuns(runs, (run) => run[key]);
      return {
        key: `latency${key.toUpperCase()}`,
        label: `Commit to send at ${PER_SECOND} replies/s, ${key}, ms`,
        runs: picked,
        ratio: { value: leadOf(picked, "lower"), unit: "× as quick as the best peer" },
      };
    };
    // A producer that falls behind offers less load than the label says, and the latencies are then of no worth.
    const posted = mapRuns(runs, (run) => run.postedPerSecond);
    return [
      figure("p50"),
      figure("p99"),
      { key: "latencyRate", label: "Replies/s that were in fact posted", runs: posted },
    ];
  });

/** The same latency beside replies that cannot go: held ones on the same channel, and a provider that never answers. */
export const blocked: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const quietPeople = bench.scaled(50_000 / THREADS_EACH);
    const heldThreads = { first: PEOPLE * THREADS_EACH, count: quietPeople * THREADS_EACH, step: 1 };
    const stalledThreads = oneThreadEach(bench.scaled(2000), PEOPLE);
    const { alone, held, stalled } = await seeded.withCopy((held) =>
      seeded.withCopy(async (stalled) => {
        await seedPeople(held, { first: PEOPLE, count: quietPeople, quiet: true });
        await seedReplies(held, { threads: heldThreads, each: 1, state: "HELD" });
        await held.settle();
        await seedPeople(stalled, { first: PEOPLE, count: stalledThreads.count, channel: STALLED_CHANNEL });
        await seedReplies(stalled, { threads: stalledThreads, each: 10 });
        return inTurns(bench.runs, ["alone", "held", "stalled"], (variant) =>
          ({ alone: seeded, held, stalled })[variant].withCopy((database) =>
            withSender(database, { profile: bench.profile(`blocked-${variant}`) }, async (sender) => {
              const { p50 } = await trickle(bench, sender);
              assert.equal((await sender.call("stalledSends")) > 0, variant === "stalled");
              return p50;
            }),
          ),
        );
      }),
    );
    return [
      ownFigure("unblocked", "Commit to send with nothing else waiting, p50, ms", alone),
      ratioFigure("besideHeld", `… beside ${show(heldThreads.count)} held deliveries`, [held, alone], "× that"),
      ratioFigure("besideStalled", "… beside a stalled provider", [stalled, alone], "× that"),
    ];
  });

/** With some history, since plans made for empty tables would be nobody's real ones. */
function withPeople<Result>(bench: Bench, use: (seeded: Database) => Promise<Result>): Promise<Result> {
  return bench.empty.withCopy(async (seeded) => {
    await seedPeople(seeded, { count: bench.scaled(PEOPLE) });
    await seedReplies(seeded, { threads: oneThreadEach(bench.scaled(PEOPLE)), each: 2, state: "SENT" });
    return use(seeded);
  });
}

async function trickle({ scaled }: Bench, sender: Sender) {
  const replies = scaled(WARM_UP) + scaled(MEASURED);
  const { latenciesMs, postedPerSecond } = await sender.call(
    "trickle",
    oneThreadEach(scaled(PEOPLE)),
    replies,
    PER_SECOND,
  );
  const measured = latenciesMs.slice(scaled(WARM_UP));
  return { p50: median(measured), p99: percentile(measured, 0.99), postedPerSecond };
}
