import type { Ledger } from "../support/ledger.ts";

const RUN = "test/manual/using.test.ts";

export const using: Ledger = {
  "docs/getting-started.md": {
    "npm run serve": { notRun: "It builds the project anew, and needs a real bot's token." },
    curl: RUN,
  },
  "docs/using/agents.md": { createAgent: RUN },
  "docs/using/answering.md": { "Send the invoice?": RUN, "Best regards": RUN },
  "docs/using/coding-agents.md": { "hook install": RUN },
  "docs/using/conversations.md": { LINK: RUN, "Pay Ben": RUN },
  "docs/using/portal.md": { "threadcast open": RUN },
  "docs/using/pushing.md": { "Ops ↪ Deploys": RUN },
  "docs/channels/browser.md": {
    registerDevice: RUN,
    "tailscale serve": { notRun: "Each command needs an account or a public name." },
  },
  "docs/channels/email.md": {
    EMAIL_SMTP_URL: { notRun: "The settings name a provider's mail servers." },
    "New-ServicePrincipal": { notRun: "It needs a Microsoft 365 tenant." },
    "read-costly.ts": { notRun: "It measures processor time, which a test must not depend on." },
  },
  "docs/reference/deliveries.md": { "deliveries(": RUN, sendsPerSecond: RUN },
  "docs/reference/inbound.md": { Forwarded: RUN },
  "docs/internals/portal.md": {
    "npx vite": { notRun: "It starts a development server. The build and the slow tests run the other commands." },
  },
};
