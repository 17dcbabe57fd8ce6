import { afterAll, beforeAll, describe, expect, test } from "vitest";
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

describe("at a tiny size", { timeout: 180_000 }, () => {
  async function check(name: string) {
    const contenders = WITH_PEERS.includes(name) ? CONTENDERS : ([PRODUCT] as const);
    const figures = await SCENARIOS[name](benchOn(empty, { contenders, runs: 1, scale: 0.001, isCheck: true }));
    expect(figures).not.toEqual([]);
    for (const { label, runs } of figures) expect(runs[PRODUCT], label).toEqual([expect.toSatisfy(Number.isFinite)]);
  }

  // Nearly all of the time goes into starting processes, which several cores can do at once.
  test.concurrent.for(Object.keys(SCENARIOS).filter((name) => name !== "idle"))("%s gives its figures", check);
  // It uses the same databases as `people`.
  test("idle gives its figures", () => check("idle"));
});
