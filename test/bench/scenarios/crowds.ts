import type { Bench } from "../bench.ts";
import type { Database } from "../postgres.ts";
import { seedPeople, seedReplies } from "../seed.ts";
import { THREADS_EACH } from "../workload.ts";

export const SIZES = ["tenth", "whole"] as const;

export interface Crowd {
  readonly database: Database;
  readonly people: number;
}

type Crowds = Record<(typeof SIZES)[number], Crowd>;

let seeding: Promise<Crowds> | undefined;

/** Two installations in which every thread has had a reply. They are slow to seed, so scenarios share them. */
export function crowdsOf(bench: Bench): Promise<Crowds> {
  const tenth = bench.scaled(2000);
  seeding ??= Promise.all([seed(bench, tenth), seed(bench, tenth * 10)]).then(([tenth, whole]) => ({ tenth, whole }));
  return seeding;
}

async function seed({ empty }: Bench, people: number): Promise<Crowd> {
  const database = await empty.copy();
  await seedPeople(database, { count: people });
  await seedReplies(database, { threads: { first: 0, count: people * THREADS_EACH, step: 1 }, each: 1, state: "SENT" });
  await database.settle();
  return { database, people };
}
