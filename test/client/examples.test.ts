import { text } from "node:stream/consumers";
import { build } from "vite";
import { expect, test as plainTest } from "vitest";
import { examplesIn, runExample } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { test, type World } from "../support/world.ts";

async function run(world: World, code: string) {
  const running = runExample(code, {
    THREADCAST_URL: world.url,
    THREADCAST_TOKEN: await world.token("example", "assistant"),
  });
  return { ...running, output: text(running.program.stdout) };
}

test("the complete assistant is under 50 lines, answers in both modes, and exits on SIGTERM", async ({ world }) => {
  const [code] = await examplesIn("building/assistants");
  expect(code.split("\n").length).toBeLessThan(50);
  await world.configure("telegram", { behaviour: { answer: "TOOL", replyTool: "reply_telegram" } });
  const person = await world.person("whatsapp", "telegram");
  const { program, exited } = await run(world, code);
  await person.write("whatsapp", "Count these three");
  await person.write("telegram", "Hello");
  await expect.poll(() => person.phone("whatsapp")).toEqual(["You wrote 3 words."]);
  await expect.poll(() => person.phone("telegram")).toEqual(["Thank you, your message has arrived."]);
  program.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);
});

test("the shorter examples post, explain and follow deliveries", async ({ world }) => {
  const [opening, , following] = await examplesIn("reference/client");
  const [, unasked] = await examplesIn("building/assistants");
  const person = await world.person("telegram");
  await person.rule("tag:ops", "telegram");
  world.providers.telegram.script(() => ({ kind: "messageRefused" }));
  const { latest } = await world.admin.request(op.CURSORS);
  const given = `const ownerId = "${person.id}", loadCursor = () => "${latest}", saveCursor = () => client.close();`;
  const { exited, output } = await run(
    world,
    [given, opening.replace("await client.close();", ""), `{${unasked}}`, following].join("\n"),
  );
  expect(await exited).toEqual([0, null]);
  expect(await output).toMatch(/^Portal: .*^Telegram: .*^telegram /ms);
});

plainTest("a browser bundle of the client holds no server code and nothing of Node", async () => {
  const [{ output }] = await build({
    configFile: false,
    logLevel: "silent",
    build: { write: false, minify: false, lib: { entry: "src/client/index.ts", formats: ["es"] } },
  });
  const foreign = output[0].moduleIds.filter((id) => !/\/src\/(client|vocabulary)\//.test(id) && !id.startsWith("\0"));
  const allowed = /node_modules\/(graphql\/|graphql-ws\/|p-limit\/|standardwebhooks\/|yocto-queue\/|ws\/browser\.js)/;
  expect(foreign.filter((id) => !allowed.test(id))).toEqual([]);
});
