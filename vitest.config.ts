import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const LONG_FILES = /test\/(faults\/run|e2e\/package)\.test\.ts$/;

/** In a clean clone Vitest starts the largest files first. These small files take the longest, and would end the run alone. */
class LongFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rankOf = ({ moduleId }: TestSpecification): number => (LONG_FILES.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Much of a test is waiting for Postgres or a timer, so more workers than cores finish sooner.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
    sequence: { sequencer: LongFilesFirst },
    // Importing the server anew for each file would cost a fifth of the run.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Externalised packages load graphql's CommonJS build, and two copies of it refuse each other's schemas.
    alias: [{ find: /^graphql$/, replacement: "graphql/index.js" }],
  },
});
