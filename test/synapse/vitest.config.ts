import { defineConfig } from "vitest/config";
import { shared } from "../../vitest.config.ts";

// `npm run test:matrix`. Synapse's version cannot be pinned, so these are no part of the other test commands.
export default defineConfig({
  test: {
    ...shared,
    include: ["test/synapse/*.synapse.ts"],
    globalSetup: ["test/synapse/synapse.ts", "test/support/global-setup.ts"],
    fileParallelism: false,
  },
});
