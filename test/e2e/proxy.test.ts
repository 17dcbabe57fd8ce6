import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { print } from "graphql";
import { expect } from "vitest";
import { findDaemon, startDaemon } from "../support/daemon.ts";
import { examplesIn } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { freePort } from "../support/ports.ts";
import { scratchFolder } from "../support/scratch.ts";
import { testWith } from "../support/world.ts";

const NGINX = findDaemon("nginx");
const MANUAL = readFileSync("docs/operating/monitoring.md", "utf8");
const test = testWith({ channels: ["whatsapp"] });

/** The manual's configuration on loopback, without its certificate. */
async function startNginx(replicaUrl: string) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const site = (await examplesIn("operating/operations", "nginx"))[0]
    .replace("127.0.0.1:4000", new URL(replicaUrl).host)
    .replace("443 ssl", `127.0.0.1:${port}`)
    .replace(/ssl_certificate.*/g, "")
    .replace("/var/log/nginx", folder);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}";
  writeFileSync(join(folder, "nginx.conf"), `${main} http { ${paths.join(" ")}\n${site} }`);
  await startDaemon(NGINX, ["-e", "stderr", "-p", folder, "-c", "nginx.conf"], port);
  return { url: `http://127.0.0.1:${port}`, accessLog: () => readFileSync(join(folder, "threadcast.log"), "utf8") };
}

test.skipIf(!NGINX)(
  "the manual's nginx carries signed webhooks, WebSockets and server-sent events",
  async ({ world }) => {
    const nginx = world.use(await startNginx(world.url));
    const ada = await world.person("whatsapp");
    expect(await ada.write("whatsapp", "Forged", { forged: true })).toBe(401);

    const threadId = await ada.thread({ on: ["whatsapp"] });
    const socket = ada.subscribe(op.ON_MESSAGE, { threadId, from: 1 });
    const stream = await fetch(`${nginx.url}/graphql`, {
      method: "POST",
      headers: { ...(await ada.headers()), accept: "text/event-stream" },
      body: JSON.stringify({ query: print(op.ON_MESSAGE), variables: { threadId, from: 1 } }),
    });
    await world.reply(threadId, "Through the proxy");
    expect(await socket.next()).toMatchObject({ text: "Through the proxy" });
    let events = "";
    for await (const chunk of stream.body.pipeThrough(new TextDecoderStream())) {
      events += chunk;
      if (events.includes("Through the proxy")) break;
    }
    expect(events).toMatch(/^data: .*Through the proxy/m);

    await fetch(`${nginx.url}/webhooks/imessage?secret=hunter2`);
    await expect.poll(nginx.accessLog).toContain("/webhooks/imessage");
    expect(nginx.accessLog()).not.toContain("hunter2");
  },
);

test("the manual's query says why a reply did not arrive, and its metrics exist", async ({ world }) => {
  const ada = await world.person("whatsapp");
  await world.reply(await ada.thread(), "Pushed nowhere");
  const [whyNot, retry] = await examplesIn("operating/troubleshooting", "graphql");
  const { data, errors } = await world.admin.post(whyNot, { ownerId: ada.id });
  expect(errors).toBeUndefined();
  expect(data.explain.find(({ channelId }) => channelId === "whatsapp").decision.verdict).toBe("SKIP");
  expect(data.replyOutcomes.nodes[0].channels).toContainEqual(expect.objectContaining({ reason: "NOT_IN_PUSH_SET" }));
  const span = { since: new Date(0), until: new Date() };
  expect(await world.admin.request(retry, span)).toEqual({ retried: 0, hasMore: false });

  const scraped = await (await fetch(`${world.url}/metrics`, { headers: await world.admin.headers() })).text();
  expect(new Set(MANUAL.match(/threadcast_\w+/g))).toEqual(new Set(scraped.match(/(?<=# TYPE )threadcast_\w+/g)));
});
