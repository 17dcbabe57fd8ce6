import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { examplesIn } from "../support/examples.ts";
import { freePort } from "../support/ports.ts";
import { launch, scratchDatabase, scratchFolder } from "../support/scratch.ts";

// The commands of the pages, in a project that links to the built package. test/e2e/package.test.ts installs the packed one.

/** A project with each file that the page shows whole, under a comment with its name. */
async function projectOf(page: string) {
  const home = scratchFolder();
  mkdirSync(join(home, "node_modules"));
  symlinkSync(PACKAGE_ROOT, join(home, "node_modules/threadcast"));
  symlinkSync(join(PACKAGE_ROOT, "node_modules/express"), join(home, "node_modules/express"));
  writeFileSync(join(home, "package.json"), '{ "type": "module" }');
  for (const code of await examplesIn(page)) {
    const name = /^\/\/ (\S+)\n/.exec(code)?.[1];
    if (name) writeFileSync(join(home, name), code);
  }
  const commands = await examplesIn(page, "sh");
  return { home, command: (words: string) => commands.find((command) => command.includes(words)).trim() };
}

/** The variables that stand before a command. */
const variablesOf = (command: string) =>
  Object.fromEntries([...command.matchAll(/(\w+)=(\S+)/g)].map((match) => match.slice(1)));

test("the embedding page's app tells Ada of her invoice, and answers her", async () => {
  const { home, command } = await projectOf("extending/embedding");
  const port = String(await freePort());
  const url = `http://127.0.0.1:${port}`;
  const env = variablesOf(command("node app.js").replaceAll("3000", port));
  launch([], { ...env, DATABASE_URL: await scratchDatabase() }, home, ["app.js"]);
  await expect.poll(async () => (await fetch(`${url}/threadcast/readyz`)).status).toBe(200);

  const { stdout } = await promisify(execFile)("sh", ["-c", command("curl").replace("3000", port)], {
    env: { PATH: process.env.PATH },
  });
  const { threadId } = JSON.parse(stdout);
  const redirect = await fetch(`${url}/open-threadcast`, { redirect: "manual" });
  const ada = createClient({ url: `${url}/threadcast`, token: redirect.headers.get("location").split("#token=")[1] });
  await ada.request(`mutation { sendMessage(input: { threadId: "${threadId}", text: "Thanks" }) { __typename } }`);
  const texts = async () =>
    (await ada.request(`{ thread(id: "${threadId}") { messages { edges { node { text } } } } }`)).thread.messages.edges;
  await expect
    .poll(texts)
    .toEqual(["Invoice 7 is ready.", "Thanks", "Billing has noted: Thanks"].map((text) => ({ node: { text } })));
  await ada.close();
});

test("the channel page's module is served with its webhook, and is linked from its phone in the demo", async () => {
  const { home, command } = await projectOf("extending/adding-a-channel");
  async function start(name: string, env: Record<string, string>) {
    const place = { DATABASE_URL: await scratchDatabase(), THREADCAST_DATA_DIR: scratchFolder(), PORT: "0" };
    return launch([name], { ...variablesOf(command(`threadcast ${name}`)), ...place, ...env }, home);
  }
  const secrets = { SMS_TOKEN: "token", THREADCAST_JWT_SECRET: "s".repeat(32) };
  const [server, demo] = await Promise.all([start("serve", secrets), start("demo", {})]);

  const [, url] = await server.prints(/"url":"([^"]+)".*"ready"/);
  const body = JSON.stringify({ id: "1" });
  const statusWith = async (authorization: string) =>
    (await fetch(`${url}/webhooks/sms`, { method: "POST", headers: { authorization }, body })).status;
  expect([await statusWith("Bearer wrong"), await statusWith("Bearer token")]).toEqual([401, 400]);

  const [, portal, token] = await demo.prints(/^Portal +(\S+)\/#token=(\S+)\n/m);
  const person = createClient({ url: portal, token });
  const { message: text } = await person.connectChannel({ channel: "sms" });
  await fetch(`${portal}/sandbox/phones/sms`, { method: "POST", body: JSON.stringify({ text }) });
  await demo.prints(/\[sandbox SMS\].*linked/);
  await person.close();
});
