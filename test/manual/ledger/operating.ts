import type { Ledger } from "../support/ledger.ts";

const RUN = "test/manual/operating.test.ts";
const PROXY = "test/e2e/proxy.test.ts";
const LIVE = { notRun: "It goes to the provider's live service." };

export const operating: Ledger = {
  "docs/operating/monitoring.md": { "/metrics": RUN, OTEL_EXPORTER_OTLP_ENDPOINT: RUN },
  "docs/operating/operations.md": {
    "export THREADCAST_PUBLIC_URL": RUN,
    "npm pack": { notRun: "It installs globally. The package's own test packs and installs into a folder." },
    "[Unit]": { notRun: "It needs root and a running systemd." },
    "docker compose": { notRun: "It needs Docker and its registry." },
    "upstream threadcast": PROXY,
  },
  "docs/operating/operator-page.md": { "--scope admin": RUN },
  "docs/operating/people.md": {
    link_address: RUN,
    "threadcast invite": RUN,
    "threadcast export": RUN,
    erasePerson: RUN,
  },
  "docs/operating/postgres.md": { "threadcast migrate": RUN, "create schema": RUN },
  "docs/operating/sign-in.md": { THREADCAST_JWKS_URL: RUN, THREADCAST_JWT_SCOPE_CLAIM: RUN },
  "docs/operating/tokens.md": { "--revoke": RUN },
  "docs/operating/troubleshooting.md": {
    "threadcast doctor": RUN,
    "threadcast why": RUN,
    "query WhyNot": PROXY,
    "mutation Retry": PROXY,
  },
  "docs/operating/webhooks.md": { putWebhook: RUN, verifyWebhook: RUN, lagSeconds: RUN },
  "docs/channels/discord.md": { DISCORD_BOT_TOKEN: RUN },
  "docs/channels/imessage.md": { IMESSAGE_SERVER_URL: RUN },
  "docs/channels/matrix.md": {
    "m.login.password": { notRun: "It needs an account on a homeserver." },
    MATRIX_HOMESERVER_URL: RUN,
    "npm run test:matrix": { notRun: "It starts a test suite of its own." },
  },
  "docs/channels/slack.md": { event_subscriptions: LIVE, SLACK_APP_TOKEN: RUN },
  "docs/channels/teams.md": { supportsChannelFeatures: LIVE, TEAMS_APP_PASSWORD: RUN },
  "docs/channels/telegram.md": { "TELEGRAM_BOT_TOKEN=": RUN, setWebhook: LIVE },
  "docs/channels/whatsapp.md": { "WHATSAPP_APP_SECRET=": RUN, "graph.facebook.com": LIVE },
};
