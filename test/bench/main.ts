import { cpus } from "node:os";
import { Command, InvalidArgumentError } from "commander";
import { Teardown } from "../../src/util/teardown.ts";
import { benchOn } from "./bench.ts";
import { CONTENDERS } from "./contenders/contender.ts";
import { type Figure, summaryOf, tableOf } from "./figures.ts";
import { startPostgres } from "./postgres.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { checkSeeding } from "./seed-check.ts";

const NAMES = Object.keys(SCENARIOS);
const QUICK = ["drain", "latency"];

const someOf = (known: readonly string[]) => (typed: string) => {
  const names = typed.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (names.length > 0 && names.every((name) => known.includes(name))) return [...new Set(names)];
  throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
};

const numberThat = (fits: (value: number) => boolean, rule: string) => (typed: string) => {
  if (fits(Number(typed))) return Number(typed);
  throw new InvalidArgumentError(`It must be ${rule}.`);
};

const count = numberThat((value) => Number.isInteger(value) && value > 0, "a whole number from 1");
const factor = numberThat((value) => value > 0 && Number.isFinite(value), "above 0");

const options = new Command("npm run bench --")
  .description("Measures threadcast, graphile-worker and pg-boss on a Postgres of its own. The last line is JSON.")
  .option("--quick", "only drain and latency, at half their size", false)
  .option("--only <names>", `some of ${NAMES.join(", ")}`, someOf(NAMES))
  .option("--contenders <names>", "who takes part in whole, drain, sentences, http and latency", someOf(CONTENDERS), [
    ...CONTENDERS,
  ])
  .option("--runs <count>", "how many runs a median is taken of", count, 1)
  .option("--scale <factor>", "multiplies every size", factor, 1)
  .option("--profile", "writes CPU profiles, and prints the dearest functions and statements", false)
  .parse()
  .opts();

const { quick, contenders, runs, profile } = options;
const scale = options.scale * (quick ? 0.5 : 1);
const teardown = new Teardown();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => teardown.run().finally(() => process.exit(1)));

try {
  const empty = await startPostgres(teardown);
  const bench = benchOn(empty, { contenders, runs, scale, profile });
  await checkSeeding(empty);

  const figures: Figure[] = [];
  const failed: string[] = [];
  for (const name of options.only ?? (quick ? QUICK : NAMES)) {
    console.error(name);
    try {
      figures.push(...(await SCENARIOS[name](bench)));
    } catch (error) {
      console.error(error);
      failed.push(name);
      process.exitCode = 1;
    }
  }

  const [{ server_version: postgres }] = await empty.sql("show server_version");
  const machine = `${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, Postgres ${postgres}, fsync on`;
  const resultOf = (key: string) => figures.find((figure) => figure.key === key)?.ratio?.value ?? Number.NaN;
  const summary = {
    // JSON writes NaN, for what was not measured, as null.
    drainRatio: Math.min(resultOf("drainWide"), resultOf("drainDeep")),
    latencyRatio: resultOf("latencyP50"),
    failed,
    quick,
    runs,
    scale,
    machine,
    seconds: Math.round(process.uptime()),
    figures: summaryOf(figures),
  };
  console.log(`\n${tableOf(figures)}\n\n${machine}\n${JSON.stringify(summary)}`);
} finally {
  await teardown.run();
}
