import type { Ledger } from "../support/ledger.ts";

const REFERENCE = "test/manual/reference.test.ts";

export const reference: Ledger = {
  "README.md": {
    "npm start": { notRun: "These commands build the checkout and run its tests, so a test cannot run them." },
    curl: REFERENCE,
    onTurn: "test/e2e/approval.test.ts",
    pushPanel: REFERENCE,
  },
  "docs/internals/performance.md": {
    "npm run bench": { notRun: "It takes minutes. test/bench/scenarios.test.ts runs each scenario at a tiny size." },
  },
  "docs/reference/api.md": {
    curl: REFERENCE,
    "[FAILED]": REFERENCE,
    postReplies: REFERENCE,
    REPLY_FAILED: REFERENCE,
    deliveryEvents: REFERENCE,
  },
  "docs/reference/client.md": {
    createClient: "test/client/examples.test.ts",
    allSettled: REFERENCE,
    deliveryEvents: "test/client/examples.test.ts",
  },
  "docs/reference/events.md": {
    "client.events": REFERENCE,
    subscription: REFERENCE,
    "query ($id": REFERENCE,
    chosenLabel: REFERENCE,
  },
  "docs/reference/settings.md": { "PORT=8080": "test/cli/env-file.test.ts" },
};
