import { execFile } from "node:child_process";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { CURSORS, eventsOf } from "../events/support.ts";
import { ANSWER, ask } from "../questions/support.ts";
import { runExample } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { World } from "../support/world.ts";
import { blocksOf } from "./support/pages.ts";

let world: World;
beforeAll(async () => {
  world = await World.create({ channels: ["telegram"] });
});
afterAll(() => world.close());

const blockWith = (page: string, words: string) => blocksOf(page).find(({ code }) => code.includes(words)).code;

async function shell(script: string, env: Record<string, string>) {
  const { stdout } = await promisify(execFile)("sh", ["-c", script], { env: { PATH: process.env.PATH, ...env } });
  return JSON.parse(stdout);
}

test("the README's curl line reaches the phone, and its subscription follows that thread's panel", async () => {
  const person = await world.person("telegram");
  await person.rule("agent:backups", "telegram");
  const TOKEN = await world.token("assistant:backups", "assistant:backups", undefined, { person: person.id });
  const { threadId } = await shell(blockWith("README.md", "curl"), { URL: world.url, TOKEN });
  await person.expectPhone("telegram", ["The backup failed"]);

  const panel = person.subscribe(blockWith("README.md", "pushPanel"), { threadId });
  const telegram = async () => (await panel.next()).rows.find(({ channel }) => channel.label === "Telegram");
  expect(await telegram()).toMatchObject({
    on: true,
    decision: { sentence: expect.stringContaining("go to Telegram") },
  });
  await person.toggle(threadId, "telegram", false);
  expect(await telegram()).toMatchObject({ on: false });
});

test("the API page's request lists a person's threads", async () => {
  const { thread } = await world.as("me").request(op.CREATE_THREAD, { input: { title: "Mine" } });
  const request = blockWith("docs/reference/api.md", "curl").replace("http://127.0.0.1:4000", world.url);
  const { data } = await shell(`threadcast() { node dist/src/cli/main.js "$@"; }\n${request}`, world.env);
  expect(data.me.threads.nodes).toEqual([{ id: thread.id, title: "Mine" }]);
});

test("the API page's operations post many replies, follow their deliveries, and find the one that failed", async () => {
  const operation = (words: string) => blockWith("docs/reference/api.md", words);
  const person = await world.person("telegram");
  const threadId = await person.thread({ on: ["telegram"] });
  const { latest } = await person.request(op.CURSORS);
  world.providers.telegram.script(() => ({ kind: "messageRefused" }));
  onTestFinished(() => world.providers.telegram.script(() => null));

  const replies = ["One", "Another"].map((text) => ({ threadId, key: "same", text }));
  const { results } = await world.assistant.request(operation("postReplies"), { replies });
  expect(results).toMatchObject([{ error: null }, { message: null, error: { reason: "KEY_REUSED" } }]);

  const events = person.subscribe(operation("deliveryEvents"), { after: latest });
  expect(await events.next(({ state }) => state === "FAILED")).toMatchObject({ messageKey: "same" });
  expect((await person.request(operation("[FAILED]"))).nodes).toMatchObject([
    { channel: { label: "Telegram" }, message: { text: "One" }, thread: { title: "A thread" } },
  ]);

  const { message } = await world.assistant.request(
    "mutation ($id: ID!) { startReply(input: { threadId: $id }) { message { id } } }",
    { id: threadId },
  );
  await person.request("mutation ($id: ID!) { stopTurn(input: { threadId: $id }) { __typename } }", { id: threadId });
  const { errors } = await world.assistant.post(op.COMPLETE_REPLY, { input: { id: message.id, text: "Late" } });
  expect(errors).toMatchObject([JSON.parse(operation("REPLY_FAILED"))]);
});

test("the client page's concurrent calls write to each person", async () => {
  const people = [await world.person(), await world.person()];
  const client = createClient({ url: world.url, token: await world.token("news", "assistant") });
  onTestFinished(() => client.close());
  const code = blockWith("docs/reference/client.md", "allSettled");
  const ids = people.map(({ id }) => id);
  await new Function("client", "people", "text", `return (async () => { ${code} })()`)(client, ids, "It is out.");
  for (const person of people) {
    const [{ id }] = await person.threads();
    expect(await person.messages(id)).toMatchObject([{ text: "It is out." }]);
  }
});

test("the events page's programs print an answer, resume from a cursor, and prove what was chosen", async () => {
  const example = (words: string) => blockWith("docs/reference/events.md", words);
  const { latest } = await world.admin.request(CURSORS);
  const person = await world.person("telegram");
  const { id } = await ask(world, await person.thread(), { detail: "./deploy.sh" });
  const record = await world.assistant.request(example("query ($id"), { id });
  await person.request(ANSWER, { input: { id, choiceId: "no" } });

  const events = person.subscribe(example("subscription"), { after: latest });
  expect(await events.next()).toMatchObject({ type: "link.created", channelId: "telegram" });
  expect(await events.next()).toMatchObject({ type: "question.ended", questionId: id });

  const [event] = await eventsOf(person, { types: ["question.ended"] });
  const { program, exited } = runExample(
    `const loadCursor = () => "${latest}", saveCursor = () => client.close();
    ${example("client.events")}
    ${example("chosenLabel")}
    const [event, record] = ${JSON.stringify([event, record])};
    console.log(chosenLabel(event, record));
    try { chosenLabel(event, { ...record, detail: "./drop.sh" }); } catch ({ message }) { console.log(message); }`,
    { THREADCAST_URL: world.url, THREADCAST_TOKEN: await world.token("audit", "observer") },
  );
  expect((await text(program.stdout)).trim().split("\n")).toEqual([
    `${event.at} ${person.id} 1 ${event.via} PORTAL`,
    "No",
    "This event is about another question.",
  ]);
  expect(await exited).toEqual([0, null]);
});
