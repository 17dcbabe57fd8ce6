import type { Ledger } from "../support/ledger.ts";

const BUILDING = "test/manual/building.test.ts";
const PLAIN = "test/http/plain-manual.test.ts";
const SERVERLESS = "test/e2e/serverless.test.ts";
const OUTPUT = { notRun: "It shows a result, and is no code." };

export const building: Ledger = {
  "docs/building/ai-sdk.md": {
    "npm install": { notRun: "It needs the registry." },
    answerWith: "test/client/ai-sdk.test.ts",
  },
  "docs/building/alerts.md": {
    webhook_configs: "test/e2e/alertmanager.test.ts",
    "Firing (2)": OUTPUT,
    "/slack?token=": { notRun: "It is the form of an address, which test/e2e/alertmanager.test.ts posts to." },
  },
  "docs/building/approvals.md": {
    "threadcast token": BUILDING,
    "threadcast ask": "test/questions/shell.test.ts",
    answerWithApprovals: "test/client/ai-sdk-approvals.test.ts",
  },
  "docs/building/assistants.md": {
    onTurn: "test/client/examples.test.ts",
    "threadcast token": BUILDING,
    postReply: "test/client/examples.test.ts",
  },
  "docs/building/files.md": { uploadFile: BUILDING, onTurn: BUILDING, curl: BUILDING, "[File: Q3.pdf]": OUTPUT },
  "docs/building/first-agent.md": {
    "npm install": { notRun: "test/e2e/package.test.ts installs the packed file, which takes too long to do twice." },
    "threadcast token": BUILDING,
    requestApproval: BUILDING,
    "node agent.mjs": { notRun: "The file's code runs in the test's own process." },
    "Bob approved": BUILDING,
    TELEGRAM_BOT_TOKEN: { notRun: "It needs a real bot." },
    "threadcast invite": BUILDING,
    "threadcast open": BUILDING,
    "Which day": BUILDING,
  },
  "docs/building/http.md": {
    curl: PLAIN,
    '"outcomes"': OUTPUT,
    "Invoke-RestMethod": { notRun: "It needs PowerShell." },
    "?token=": { notRun: "It is the form of an address." },
    '"errors"': OUTPUT,
  },
  "docs/building/long-turns.md": { onTurn: BUILDING, followReply: BUILDING },
  "docs/building/mcp.md": { mcpServers: BUILDING, "threadcast token": BUILDING },
  "docs/building/named-assistants.md": { "threadcast token": BUILDING, putAssistant: BUILDING },
  "docs/building/no-code.md": { ASSISTANT_BASE_URL: { notRun: "It needs Ollama and a model." } },
  "docs/building/on-call.md": { onAlert: "test/client/on-call.test.ts" },
  "docs/building/questions.md": { "client.ask": BUILDING, "Reminder:": BUILDING, onTurn: BUILDING },
  "docs/building/serverless.md": { verifyWebhook: SERVERLESS, putWebhook: SERVERLESS, urllib: SERVERLESS },
  "docs/building/shell.md": { threadcast: BUILDING },
  "docs/building/team-approvals.md": { createClient: "test/e2e/approve-command.test.ts", onTurn: BUILDING },
  "docs/building/testing.md": { "test(": "test/client/testing.test.ts" },
};
