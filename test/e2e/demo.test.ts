import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { jwtVerify } from "jose";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { demoFolder, secretFile } from "../../src/cli/data-folder.ts";
import { Api } from "../support/api.ts";
import * as op from "../support/operations.ts";
import { occupyPort } from "../support/ports.ts";
import { PROGRAM } from "../support/program.ts";
import { launch, postgresIn, scratchDatabase, scratchFolder } from "../support/scratch.ts";
import { testWith } from "../support/world.ts";

async function startDemo(dataDir: string) {
  // A real provider's settings are passed over, even wrong ones.
  const demo = launch(["demo"], { THREADCAST_DATA_DIR: dataDir, PORT: "0", TELEGRAM_BOT_TOKEN: "x", HOST: "x/" });
  const [, url, token] = await demo.prints(/^Portal +(\S+)\/#token=(\S+)\n/m);
  await demo.prints(/\[sandbox Telegram\] (↪ Nightly build\s+)?The nightly build failed/);
  const person = new Api(() => url, token);
  const write = (channel: string, text: string) =>
    fetch(`${url}/sandbox/phones/${channel}`, { method: "POST", body: JSON.stringify({ text }) });
  const threadIds = async () => (await person.request(op.THREADS, {})).threads.nodes.map(({ id }) => id).sort();
  return { ...demo, url, token, person, write, threadIds };
}

test("the demo pushes, answers, stops its Postgres however it ends, and keeps its data", async () => {
  const dataDir = scratchFolder();
  const first = await startDemo(dataDir);
  await first.prints(/\[sandbox WhatsApp\] ↪ Trip to Lisbon\s+Your flight now leaves at 14:05/);

  const isSignedIn = (folder: string) =>
    jwtVerify(first.token, Buffer.from(readFileSync(secretFile(folder), "utf8"))).then(Boolean, () => false);
  expect([await isSignedIn(dataDir), await isSignedIn(demoFolder(dataDir))]).toEqual([false, true]);

  const [, operatorToken] = await first.prints(/^Operator +\S+\/#operator&token=(\S+)\n/m);
  const operator = new Api(() => first.url, operatorToken);
  expect((await operator.request("{ overview { problems { kind } } }")).problems).toEqual([]);

  // Long enough to be drafted on Telegram while it streams.
  await first.write("telegram", "a ".repeat(60));
  await first.prints(/You wrote: “a a .*\s+This answer goes to every channel .* push panel\./);
  expect(first.output().match(/\[sandbox Telegram\] (↪.*\s+)?\W*Scripted/g)).toHaveLength(1);

  await first.write(
    "tickets",
    (await first.person.request(op.CONNECT, { input: { channel: "tickets" } })).step.message,
  );
  await first.prints(/\[sandbox Tickets\] This chat is now linked/);
  await first.write("tickets", "My parcel is late");
  await first.prints(/\[sandbox Tickets\] Scripted assistant: your message has arrived/);

  await first.person.request(op.DELETE_THREAD, { input: { id: (await first.threadIds())[0] } });
  await first.person.request(op.UNLINK, { input: { channel: "whatsapp" } });
  const threadIds = await first.threadIds();
  expect(postgresIn(join(dataDir, "demo"))).toBeDefined();
  const { code, output } = await first.signal("SIGINT");
  expect(code).toBe(0);
  expect(output).not.toMatch(/tool mode|"level"/);
  expect(postgresIn(join(dataDir, "demo"))).toBeUndefined();

  const second = await startDemo(dataDir);
  expect(await second.threadIds()).toEqual(threadIds);
  const { channels } = await second.person.request("{ me { channels { channel { id } address } } }");
  expect(channels).toContainEqual({ channel: { id: "whatsapp" }, address: null });
  const phones = createInterface({ input: (await request(`${second.url}/sandbox/phones`)).body }).on("error", () => {});
  for await (const line of phones) if (line.includes("My parcel is late")) break;
  await second.write("tickets", "It is still late");
  await second.prints(/\[sandbox Tickets\] Scripted assistant/);
  expect((await second.signal("SIGKILL")).output).not.toContain("now linked");
  await expect.poll(() => postgresIn(join(dataDir, "demo"))).toBeUndefined();
}, 120_000);

test("under `npm start` it ends when its parent is killed", async () => {
  const env = { DATABASE_URL: await scratchDatabase(), THREADCAST_DATA_DIR: scratchFolder(), PORT: "0" };
  const parent = spawn("/bin/sh", ["-c", '"$@"; exit', "sh", process.execPath, PROGRAM, "demo"], {
    cwd: env.THREADCAST_DATA_DIR,
    env: { ...env, npm_lifecycle_event: "start" },
  });
  onTestFinished(() => void parent.kill("SIGKILL"));
  const [banner] = await once(parent.stdout, "data");
  expect(String(banner)).toContain("Ready");
  parent.kill("SIGKILL");
  // The demo holds the other end of this pipe for as long as it lives.
  await once(parent.stdout, "end");
});

test("a port in use is one line", async () => {
  const { port } = await occupyPort();
  const env = { DATABASE_URL: await scratchDatabase(), THREADCAST_DATA_DIR: scratchFolder(), PORT: String(port) };
  expect(await launch(["demo"], env).exited).toEqual({
    code: 1,
    output: `Port ${port} is in use. Stop what listens there, or set PORT.\n`,
  });
});

testWith({ channels: ["telegram"] })("it refuses a database where real people are linked", async ({ world }) => {
  await world.person("telegram");
  expect(await launch(["demo"], world.env).exited).toEqual({ code: 1, output: expect.stringContaining("real people") });
});
