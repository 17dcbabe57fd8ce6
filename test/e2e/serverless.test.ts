import { execFile, spawnSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { promisify } from "node:util";
import { expect } from "vitest";
import { serveOnLoopback } from "../../src/channels/kit/sandbox/loopback.ts";
import { repliesIn } from "../client/support/clients.ts";
import { moduleIn } from "../client/support/recipes.ts";
import * as q from "../questions/support.ts";
import { Endpoint, PUT_WEBHOOK, TAKEN } from "../support/endpoint.ts";
import { examplesIn } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { testWith, type World } from "../support/world.ts";

const test = testWith({ channels: ["telegram"] });

const hasPython = spawnSync("python3", ["--version"]).status === 0;
if (!hasPython) console.warn("Skipped the Python recipe: install python3 to run it.");

const settingsIn = async (world: World) => ({
  THREADCAST_URL: world.url,
  THREADCAST_TOKEN: await world.token("assistant", "assistant"),
});

/** Hosts the manual's Fetch handler as a platform does that keeps nothing: each request evaluates the module anew. */
async function deploy(world: World) {
  const [env, work] = [await settingsIn(world), []];
  const { url, close } = await serveOnLoopback(async ({ url, method, headers, body }) => {
    const request = new Request(url, { method, headers, body });
    const response = await (await moduleIn("building/serverless")).fetch(request, env, {
      waitUntil: (run) => work.push(run),
    });
    return { status: response.status, body: "" };
  });
  world.defer(close);
  const [printed] = await examplesIn("building/serverless", "graphql");
  env.THREADCAST_WEBHOOK_SECRET = (await world.admin.request(printed.replace(/https:[^"]+/, url))).secret;
  return { url, work };
}

test("a Fetch handler asks, is woken a restart later and finishes, and an audit that was down gets the whole story", async ({
  world,
}) => {
  const audit = await Endpoint.start();
  world.defer(audit.close);
  audit.answer = () => ({ status: 503, body: "" });
  const types = [
    "link.created",
    "message.received",
    "turn.waiting",
    "question.asked",
    "question.ended",
    "delivery.changed",
  ];
  audit.secret = (await world.admin.request(PUT_WEBHOOK, { input: { id: "audit", url: audit.url, types } })).secret;
  const assistant = await deploy(world);
  expect((await fetch(assistant.url, { method: "POST", body: "{}" })).status).toBe(401);

  const person = await world.person("telegram");
  const { chats } = world.providers.telegram;
  await person.write("telegram", "Ten toner cartridges");
  const copy = await chats.next(({ plain }) => plain.includes("Shall I order this?"));
  await expect.poll(() => assistant.work).toHaveLength(1);
  await Promise.all(assistant.work);
  await world.settled();
  const [{ id: questionId }] = await q.openQuestions(person);
  const { salt } = await person.request(`{ question(id: "${questionId}") { salt } }`);

  await world.restart();
  await world.advance("3 hours");
  await person.write("telegram", "", { quoting: copy.id, buttonId: copy.buttons[0].id });
  await chats.next(({ plain }) => plain.includes("It is ordered."));
  expect(await Promise.all(assistant.work)).toHaveLength(2);
  await world.settled();
  const [{ id: threadId }] = await person.threads();
  await person.request(op.DELETE_THREAD, { input: { id: threadId } });
  expect([audit.requests.length > 0, audit.taken]).toEqual([true, []]);

  audit.answer = () => TAKEN;
  await world.advance("5 minutes");
  const { nodes: logged } = await world.admin.request(
    "query ($types: [String!]) { events(first: 200, filter: { types: $types }) { nodes { id } } }",
    { types },
  );
  await expect.poll(() => audit.taken.map(({ id }) => ({ id }))).toEqual(logged);
  const asked = JSON.stringify(["Shall I order this?", "Ten toner cartridges", ["Order", "Cancel"]]);
  const question = { threadId, questionId, digest: createHmac("sha256", salt).update(asked).digest("hex") };
  const [{ linkId }] = audit.taken;
  const story = audit.taken.filter(({ type, state }) => type !== "delivery.changed" || state === "SENT");
  expect(story).toMatchObject([
    { type: "link.created", ownerId: person.id, linkId: expect.any(String) },
    { type: "message.received", threadId, via: "telegram" },
    { type: "turn.waiting", threadId },
    { type: "question.asked", ...question },
    { type: "delivery.changed", threadId },
    { type: "message.received", threadId },
    { type: "question.ended", ...question, questionState: "ANSWERED", choiceIndex: 0, method: "PRESS", linkId },
    { type: "turn.waiting", threadId },
    { type: "delivery.changed", threadId },
  ]);
});

test.skipIf(!hasPython)(
  "the Python script asks in each turn that waits, and its next run finishes them",
  async ({ world }) => {
    const [script] = await examplesIn("building/serverless", "python");
    const env = { PATH: process.env.PATH, ...(await settingsIn(world)) };
    // These flags leave it nothing but the standard library.
    const run = () => promisify(execFile)("python3", ["-I", "-S", "-c", script], { env });
    const person = await world.person();
    const threadIds = { order: await person.thread(), cancel: await person.thread() };
    for (const [text, threadId] of Object.entries(threadIds))
      await person.request(op.SEND_MESSAGE, { input: { threadId, text } });
    await run();
    for (const { id, detail } of await q.openQuestions(person, 2))
      await person.request(q.ANSWER, { input: { id, choiceId: detail } });
    await run();
    expect((await repliesIn(person, threadIds.order)).at(-1)).toBe("COMPLETED It is ordered.");
    expect((await repliesIn(person, threadIds.cancel)).at(-1)).toBe("COMPLETED Nothing was ordered.");
  },
);
