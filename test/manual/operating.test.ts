import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv, promisify } from "node:util";
import pg from "pg";
import { expect, onTestFinished, test as plainTest, vi } from "vitest";
import { serveOnLoopback } from "../../src/channels/kit/sandbox/loopback.ts";
import { readServerSettings, unknownNamesIn } from "../../src/server/settings/server.ts";
import { moduleIn } from "../client/support/recipes.ts";
import { Api } from "../support/api.ts";
import * as op from "../support/operations.ts";
import { freePort } from "../support/ports.ts";
import { PROGRAM } from "../support/program.ts";
import { scratchDatabase, scratchFolder } from "../support/scratch.ts";
import { SECRET, testWith } from "../support/world.ts";
import { blocksOf } from "./support/pages.ts";

const test = testWith({ channels: ["whatsapp", "telegram", "email"] });

const blockIn = (page: string, words: string) =>
  blocksOf(`docs/${page}.md`).find(({ code }) => code.includes(words)).code;

/** An empty folder, in which scripts find `threadcast` and have these settings. */
function shellWith(settings) {
  const cwd = scratchFolder();
  symlinkSync(PROGRAM, join(cwd, "threadcast"));
  const options = { cwd, env: { ...settings, PATH: `${cwd}:${process.env.PATH}` } };
  return {
    cwd,
    run: async (script) => (await promisify(execFile)("sh", ["-ec", script], options)).stdout,
    /** For a script that ends in `threadcast serve`. Returns the replica's address, and a function that stops it. */
    async serve(script) {
      const PORT = String(await freePort());
      // With `env`, the replica can replace the shell, and so gets the signals.
      const child = spawn("sh", ["-ec", script.replace(/^.*threadcast serve$/m, "exec env $&")], {
        cwd,
        env: { ...options.env, PORT },
        stdio: ["ignore", "ignore", "inherit"],
      });
      onTestFinished(() => void child.kill("SIGKILL"));
      const url = `http://127.0.0.1:${PORT}`;
      await expect.poll(async () => (await fetch(`${url}/readyz`)).status).toBe(200);
      return { url, stop: () => child.kill() && once(child, "exit") };
    },
  };
}

const withDatabase = (script: string, url: string) => script.replace(/postgres:\/\/[^'\s]+/, url);

test("a person is invited, looked into, exported, revoked and erased", async ({ world }) => {
  const { cwd, run } = shellWith(world.env);
  writeFileSync(join(cwd, "people.csv"), blockIn("operating/people", "link_address"));
  await run(blockIn("operating/people", "threadcast invite"));
  expect(readFileSync(join(cwd, "codes.csv"), "utf8").match(/^\w+(?=,.*LINK \w{4}-\w{4})/gm)).toEqual([
    "ada",
    "grace",
    "alan",
  ]);

  expect(await run(blockIn("operating/troubleshooting", "threadcast why"))).toContain("ada is linked on no channel");
  await run(blockIn("operating/people", "threadcast export"));
  expect(readFileSync(join(cwd, "ada.zip"), "latin1")).toContain("agent:researcher");

  const ada = world.as("ada");
  const me = () => ada.request("{ me { id } }").catch(({ code }) => code);
  expect(await me()).toEqual({ id: "ada" });
  await run(blockIn("operating/tokens", "--revoke"));
  await expect.poll(me).toBe("UNAUTHENTICATED");

  const token = (await run(blockIn("operating/operator-page", "--scope admin"))).trim();
  const olga = new Api(() => world.url, Promise.resolve(token));
  world.defer(() => olga.close());
  expect(await olga.request(blockIn("operating/people", "erasePerson"))).toEqual({ existed: true });
});

test("the doctor finds the database, metrics are scraped, and traces are exported", async ({ world }) => {
  const { run, serve } = shellWith(world.env);
  expect(await run(blockIn("operating/troubleshooting", "threadcast doctor"))).toMatch(/^ok +Database/m);
  const scrape = blockIn("operating/monitoring", "/metrics").replace("http://127.0.0.1:4000", world.url);
  expect(await run(scrape)).toContain("# TYPE threadcast_backlog gauge");

  let exported = "";
  const collector = await serveOnLoopback(({ body }) => {
    exported += body;
    return { body: "" };
  });
  onTestFinished(collector.close);
  const replica = await serve(blockIn("operating/monitoring", "OTEL_").replace("http://127.0.0.1:4318", collector.url));
  const threadId = await (await world.person()).thread();
  await world.as("assistant", "assistant", replica).request(op.POST_REPLY, { input: { threadId, text: "Traced" } });
  await replica.stop();
  expect(exported).toContain("mutation postReply");
});

test("the webhook's endpoint takes a question's event, and refuses a forged request", async ({ world }) => {
  const handle = await moduleIn("operating/webhooks");
  const endpoint = await serveOnLoopback(async ({ url, headers, body }) => {
    const { status } = await handle(new Request(url, { method: "POST", headers, body }));
    return { status, body: "" };
  });
  onTestFinished(endpoint.close);
  const put = blockIn("operating/webhooks", "putWebhook").replace("https://audit.example", endpoint.url);
  vi.stubEnv("WEBHOOK_SECRET", (await world.admin.request(put)).secret);
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});

  const input = { threadId: await (await world.person()).thread(), text: "Go?", freeText: true };
  await world.assistant.request("mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { __typename } }", {
    input,
  });
  await expect.poll(() => printed.mock.calls.map(([, type]) => type)).toEqual(["question.asked"]);
  expect(await world.admin.request(blockIn("operating/webhooks", "lagSeconds"))).toMatchObject([
    { id: "audit", enabled: true, lastError: null },
  ]);
  expect((await fetch(endpoint.url, { method: "POST", body: "{}" })).status).toBe(401);
});

plainTest("a database with a prepared schema is migrated and served", async () => {
  const url = await scratchDatabase({ migrated: false });
  const database = new pg.Client(url);
  await database.connect();
  onTestFinished(() => database.end());
  await database.query(blockIn("operating/postgres", "create schema").replace("threadcast_user", "current_user"));

  const { run, serve } = shellWith({});
  await run(withDatabase(blockIn("operating/postgres", "threadcast migrate"), url));
  expect((await database.query("select from threadcast.thread")).rows).toEqual([]);
  const replica = await serve(withDatabase(blockIn("operating/operations", "THREADCAST_PUBLIC_URL"), url));
  expect(await replica.stop()).toEqual([0, null]);
});

plainTest.for([
  "channels/discord",
  "channels/imessage",
  "channels/matrix",
  "channels/slack",
  "channels/teams",
  "channels/telegram",
  "channels/whatsapp",
  "operating/sign-in",
])("the settings in %s are complete, well formed and known", (page) => {
  const blocks = blocksOf(`docs/${page}.md`).filter(({ language }) => language === "dotenv");
  const env = parseEnv(blocks.map(({ code }) => code).join(""));
  expect(env).not.toEqual({});
  expect(unknownNamesIn(readServerSettings({ ...env, THREADCAST_JWT_SECRET: SECRET }), [])).toEqual([]);
});
