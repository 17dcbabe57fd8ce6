import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { Api } from "../support/api.ts";
import { watchPhones } from "../support/demo.ts";
import { runExample } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { freePort } from "../support/ports.ts";
import { launch, scratchDatabase, scratchFolder } from "../support/scratch.ts";

/** The README's example, with what it leaves out. */
async function startAgent(env: Record<string, string>, printed: string[]) {
  const [, example] = /^```js\n(.*?)^```/ms.exec(await readFile("README.md", "utf8"));
  const agent = runExample(
    `const deploy = async () => (console.log("deployed"), "It is live.");
    ${example}`,
    env,
  );
  createInterface({ input: agent.program.stdout }).on("line", (line) => printed.push(line));
  return agent;
}

async function startDemo(env: Record<string, string>) {
  const demo = launch(["demo", "--no-assistant"], env);
  const [, url, personToken] = await demo.prints(/^Portal +(\S+)\/#token=(\S+)\n/m);
  const [, token] = await demo.prints(/THREADCAST_TOKEN=(\S+)\n/);
  await demo.prints(/The nightly build failed/);
  return {
    ...demo,
    ...(await watchPhones(url)),
    person: new Api(() => url, personToken),
    agentEnv: { THREADCAST_URL: url, THREADCAST_TOKEN: token },
  };
}

test("an approval outlasts the death of the agent and the server, and is acted on once", async () => {
  const env = {
    DATABASE_URL: await scratchDatabase(),
    THREADCAST_DATA_DIR: scratchFolder(),
    PORT: String(await freePort()),
  };
  const printed: string[] = [];
  const first = await startDemo(env);
  const agent = await startAgent(first.agentEnv, printed);
  const { threads } = await first.person.request(op.THREADS, {});
  const threadId = threads.nodes.find(({ key }) => key === "release").id;
  await first.person.request(op.SEND_MESSAGE, { input: { threadId, text: "deploy" } });
  const withButtons = [{ buttons: [{ label: "Deploy" }, { label: "Cancel" }] }];
  for (const phone of ["whatsapp", "telegram"])
    await expect.poll(() => first.shown(phone, "Deploy 2.4?")).toMatchObject(withButtons);
  // A kill before a send is recorded may repeat the message, which is another test's subject.
  const states = async () =>
    (await first.person.request(op.DELIVERIES, { filter: { threadId } })).nodes.map(({ state }) => state);
  await expect.poll(states).not.toContain("PENDING");
  agent.program.kill("SIGKILL");
  await first.signal("SIGKILL");

  const second = await startDemo(env);
  await startAgent(second.agentEnv, printed);
  await expect.poll(() => second.shown("whatsapp", "Deploy 2.4?")).toMatchObject(withButtons);
  const [{ id: quoting, buttons }] = second.shown("whatsapp", "Deploy 2.4?");
  const press = (buttonId: string) => second.write("whatsapp", { quoting, buttonId });
  await press(buttons[0].id);
  await expect.poll(() => second.shown("telegram", "Answered: Deploy")).toHaveLength(1);
  await second.prints(/^\[webhook demo-audit\] question.ended: ANSWERED$/m);
  await press(buttons[1].id);
  await expect.poll(() => second.shown("whatsapp", "no longer open")).toHaveLength(1);

  for (const phone of ["whatsapp", "telegram"])
    await expect.poll(() => second.shown(phone, "It is live.")).toHaveLength(1);
  expect(second.shown("telegram", "Deploy 2.4?").map(({ buttons = [] }) => buttons)).toEqual([[]]);
  expect(printed).toEqual(["deployed"]);
}, 120_000);
