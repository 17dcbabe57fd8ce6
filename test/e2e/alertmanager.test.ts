import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatOn, sharedWorld } from "../questions/support.ts";
import { findDaemon, startDaemon } from "../support/daemon.ts";
import { examplesIn } from "../support/examples.ts";
import { freePort } from "../support/ports.ts";
import { scratchFolder } from "../support/scratch.ts";

const ALERTMANAGER = findDaemon("prometheus-alertmanager");
const shared = sharedWorld(["telegram"]);

test.skipIf(!ALERTMANAGER)("Alertmanager's alerts reach the phone, as a webhook and in Slack's format", async () => {
  const { world } = shared;
  const { person, shown } = await chatOn(world, "telegram");
  await person.rule("agent:monitor", "telegram");
  const claims = { person: person.id, sendOnly: true };
  const token = await world.token("assistant:monitor", "assistant:monitor", undefined, claims);

  const [example] = await examplesIn("building/alerts", "yaml");
  const folder = scratchFolder();
  writeFileSync(
    join(folder, "config.yml"),
    `${example
      .replace("https://threadcast.example.com", world.url)
      .replace("TOKEN", token)
      .replace("route:", "route:\n  group_wait: 0s\n  group_interval: 1s")}
    slack_configs:
      - api_url: ${world.url}/send/as-slack/slack?token=${token}
        channel: "#ops"
        send_resolved: true
`,
  );
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = [`--config.file=${folder}/config.yml`, `--storage.path=${folder}`, "--cluster.listen-address="];
  await startDaemon(
    ALERTMANAGER,
    [...flags, `--web.listen-address=127.0.0.1:${port}`, `--web.external-url=${url}`],
    port,
  );

  const alert = {
    labels: { alertname: "DiskFull", severity: "critical", mount: "/var/*_log_*" },
    annotations: { summary: "Only <5% is *free*" },
    generatorURL: "https://prometheus.example/graph",
  };
  async function shownAfter(more: object, count: number) {
    const body = JSON.stringify([{ ...alert, ...more }]);
    const headers = { "content-type": "application/json" };
    expect((await fetch(`${url}/api/v2/alerts`, { method: "POST", headers, body })).status).toBe(200);
    await expect.poll(shown).toHaveLength(count);
    return shown().map(({ plain }) => plain);
  }
  const containing = (...texts: string[]) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));
  expect(await shownAfter({}, 2)).toEqual(
    containing(
      "Firing: DiskFull",
      "Only <5% is *free*",
      "mount=/var/*_log_*",
      "[FIRING:1] DiskFull (/var/*_log_* critical)",
    ),
  );
  expect((await shownAfter({ endsAt: new Date().toISOString() }, 4)).slice(2)).toEqual(
    containing("Resolved: DiskFull", "[RESOLVED] DiskFull"),
  );

  // Alertmanager itself judges the answers, and wants exactly `ok` from Slack.
  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics.match(/^alertmanager_notification_requests_failed_total.*"(slack|webhook)".* 0$/gm)).toHaveLength(2);
});
