import type { Ledger } from "../support/ledger.ts";

export const extending: Ledger = {
  "docs/extending/adding-a-channel.md": {
    "// sms.mjs": "test/e2e/packed-channel.ts",
    "// sandbox.mjs": "test/e2e/packed-channel.ts",
    "// sms.test.mjs": "test/e2e/packed-channel.ts",
    "threadcast serve": "test/manual/extending.test.ts",
    "threadcast demo": "test/manual/extending.test.ts",
  },
  "docs/extending/embedding.md": {
    "npm install": { notRun: "It names a release's file. test/e2e/package.test.ts installs one that it has packed." },
    "// app.js": "test/e2e/package-host.ts",
    "// sign-in.js": "test/manual/extending.test.ts",
    "node app.js": "test/manual/extending.test.ts",
    curl: "test/manual/extending.test.ts",
    createServer: "test/http/embedding.test.ts",
    addHook: "test/e2e/package-host.ts",
  },
  "docs/extending/gateways.md": {
    putHostedChannel: "test/inbox/gateway-example.test.ts",
    "threadcast token": "test/inbox/gateway-example.test.ts",
    createServer: "test/inbox/gateway-example.test.ts",
    '"timestamp"': { notRun: "It is a sample of what the gateway above it receives." },
  },
  "docs/extending/own-app.md": {
    ApolloClient: "test/e2e/own-app.test.ts",
    getDataID: "test/e2e/own-app.test.ts",
    Transcript_thread: "test/e2e/own-app.test.ts",
  },
  "docs/internals/architecture.md": { blobDeletionQueue: "test/manual/internals.test.ts" },
  "docs/internals/development.md": {
    "npm test": { notRun: "It is the command that runs these tests." },
    "upgrade.test.ts": { notRun: "It runs a test that is part of the suite." },
  },
  "docs/internals/guarantees.md": {
    "test:faults": { notRun: "It takes minutes. test/faults/run.test.ts is a short run." },
  },
};
