import { afterAll, beforeAll, expect, test } from "vitest";
import { Teardown } from "../../src/util/teardown.ts";
import { benchOn } from "./bench.ts";
import { CONTENDERS, PRODUCT } from "./contenders/contender.ts";
import { type Database, startPostgres } from "./postgres.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { checkSeeding } from "./seed-check.ts";

/** Each peer takes a process of its own, and these two scenarios use all of a peer's code. */
const WITH_PEERS = ["whole", "drain"];

const teardown = new Teardown();
let empty: Database;

beforeAll(async () => {
  empty = await startPostgres(teardown, { fsync: "off" });
});
afterAll(() => teardown.run());

test("the seeded rows are those that the product would write", () => checkSeeding(empty));

test.for(Object.keys(SCENARIOS))("%s gives its figures at a tiny size", { timeout: 180_000 }, async (name) => {
  const contenders = WITH_PEERS.includes(name) ? CONTENDERS : ([PRODUCT] as const);
  const figures = await SCENARIOS[name](benchOn(empty, { contenders, runs: 1, scale: 0.001 }));
  expect(figures).not.toEqual([]);
  for (const { label, runs } of figures) expect(runs[PRODUCT], label).toEqual([expect.toSatisfy(Number.isFinite)]);
});
