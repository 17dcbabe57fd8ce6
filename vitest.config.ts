import { availableParallelism } from "node:os";
import { defineConfig, type TestUserConfig } from "vitest/config";

const SLOW = [
  "test/faults/run.test.ts",
  // Whole programs: the packed file, the demo, browsers and third-party servers.
  "test/e2e/**/*.test.ts",
  // These start further processes: replicas to kill, commands, clusters, other servers or a browser.
  "test/bench/scenarios.test.ts",
  "test/channels/email/dovecot.test.ts",
  "test/cli/commands.test.ts",
  "test/client/{ai-sdk,examples,files,mcp,model-proxy,testing}.test.ts",
  "test/db/{cluster,failover,managed,pooler,schema}.test.ts",
  "test/delivery/{drafts,poison,stuck-locks}.test.ts",
  "test/files/stores.test.ts",
  "test/http/{graphiql,plain-manual}.test.ts",
  "test/inbox/{failures,gateway-example,intake}.test.ts",
  "test/manual/!(pages).test.ts",
  "test/questions/{failures,hook,mcp,shell}.test.ts",
  // Crowds, and long searches through random or hostile input.
  "test/channels/*/{budget,properties}.test.ts",
  "test/delivery/{agreement,model}.test.ts",
  "test/operator/history-cost.test.ts",
  "test/questions/histories.test.ts",
  "test/turns/crowds.test.ts",
  // These repeat their cases on every channel, or wait out real timers.
  "test/channels/matrix/homeserver.test.ts",
  "test/delivery/{bad-message,speakers}.test.ts",
  "test/questions/channels.test.ts",
  "test/turns/turns.test.ts",
];

export const shared = {
  // Importing the server anew for each file would cost a fifth of the run.
  isolate: false,
  // A worker lives too briefly for optimized WebAssembly to repay its compilation, and most of its objects die young.
  execArgv: ["--liftoff-only", "--max-semi-space-size=32"],
  experimental: { fsModuleCache: true },
  restoreMocks: true,
  unstubEnvs: true,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000, interval: 25 } },
  // Externalised packages load graphql's CommonJS build, and two copies of it refuse each other's schemas.
  alias: [{ find: /^graphql$/, replacement: "graphql/index.js" }],
} satisfies TestUserConfig;

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Much of a test is waiting for Postgres or a timer, so more workers than cores finish sooner.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    projects: [
      { test: { ...shared, name: "quick", include: ["test/**/*.test.ts"], exclude: SLOW } },
      { test: { ...shared, name: "slow", include: SLOW } },
    ],
  },
});
