import { type ContenderName, PRODUCT } from "./contenders/contender.ts";
import type { Figure, Runs } from "./figures.ts";
import type { Database } from "./postgres.ts";

/** What a scenario is run with. */
export interface Bench {
  /** Migrated, and there to be copied. */
  readonly empty: Database;
  readonly contenders: readonly ContenderName[];
  readonly runs: number;
  /** Multiplies a size or a duration by `--scale`. Every one goes through this, so that a scenario can run tiny. */
  scaled(size: number, least?: number): number;
  /** Variants that differ only in their numbers. A check that the scenario still works needs only the first. */
  variants<Variant>(all: readonly Variant[]): readonly Variant[];
  /** The name for a sender's profile, if profiles are wanted. */
  profile(name: string): string | undefined;
}

interface BenchOptions extends Pick<Bench, "contenders" | "runs"> {
  readonly scale: number;
  readonly profile?: boolean;
  readonly isCheck?: boolean;
}

export function benchOn(empty: Database, { contenders, runs, scale, profile, isCheck }: BenchOptions): Bench {
  return {
    empty,
    contenders,
    runs,
    scaled: (size, least = 1) => Math.max(Math.ceil(size * scale), least),
    variants: (all) => (isCheck ? all.slice(0, 1) : all),
    profile: (name) => (profile ? name : undefined),
  };
}

export type Scenario = (bench: Bench) => Promise<Figure[]>;

/** Takes the variants in turn, and in another order each run, so that a slow minute does not fall on one of them. */
export async function inTurns<Variant extends string, Result>(
  runs: number,
  variants: readonly Variant[],
  measure: (variant: Variant) => Promise<Result>,
): Promise<Record<Variant, Result[]>> {
  const results = Object.fromEntries(variants.map((variant) => [variant, []])) as Record<Variant, Result[]>;
  for (let run = 0; run < runs; run++) {
    for (const place of variants.keys()) {
      const variant = variants[(place + run) % variants.length];
      const startMs = performance.now();
      results[variant].push(await measure(variant));
      console.error(`  ${variant}, run ${run + 1}: ${((performance.now() - startMs) / 1000).toFixed(1)} s`);
    }
  }
  return results;
}

/** The same for a scenario of the product alone, with one variant. */
export async function repeated<Result>(runs: number, measure: () => Promise<Result>): Promise<Result[]> {
  const results: Runs<Result> = await inTurns(runs, [PRODUCT], measure);
  return results[PRODUCT];
}
