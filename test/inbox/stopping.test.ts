import { afterAll, beforeAll, expect, test } from "vitest";
import * as op from "../support/operations.ts";
import { World } from "../support/world.ts";

// No assistant is connected, unless a test takes one turn, so turns wait.
let world: World;
beforeAll(async () => {
  world = await World.create({ channels: ["telegram", "slack", "email"] });
});
afterAll(() => world.close());

const statusOf = async (person) =>
  (await world.admin.request(op.TURN_STATUS, { ownerId: person.id })).map(({ state }) => state);
const start = async (threadId) => (await world.assistant.request(op.START_REPLY, { input: { threadId } })).message;
const repliesOf = async (person, threadId) =>
  (await person.messages(threadId)).filter(({ role }) => role === "ASSISTANT").map(({ status }) => status);

/** Writes, and returns the next thing that the chat gets. */
async function answerTo(person, channel, text, more = {}) {
  const { chats } = world.providers[channel];
  await world.settled();
  const earlier = new Set(chats.all().map(({ id }) => id));
  await person.write(channel, text, more);
  const chat = more.group ?? person.address(channel);
  return chats.next((message) => message.chat === chat && !earlier.has(message.id));
}

async function push(person, channel, title) {
  const threadId = await person.thread({ title, on: [channel] });
  await world.reply(threadId, `News of ${person.id} on ${title}`);
  const { id } = await world.providers[channel].chats.next(({ plain }) => plain.includes(`${person.id} on ${title}`));
  await world.settled();
  return { threadId, quoting: id };
}

test.for(["telegram", "slack", "email"])("/stop on %s drops a waiting turn and says so", async (channel) => {
  const person = await world.person(channel);
  await person.write(channel, "Do the risky thing");
  await expect.poll(() => statusOf(person)).toEqual(["WAITING"]);
  const [thread] = await person.threads();
  expect((await answerTo(person, channel, " /Stop ")).plain).toContain(`Stopped “${thread.title}”.`);
  expect(await statusOf(person)).toEqual([]);
  expect(await person.messages(thread.id)).toMatchObject([{ text: expect.stringContaining("risky") }]);
  expect((await answerTo(person, channel, "/stop")).plain).toContain("Nothing was running.");
});

test("a message after /stop starts a turn of its own, without the stopped one's messages", async () => {
  const person = await world.person("telegram");
  for (const text of ["Risky", "/stop", "Harmless"]) await person.write("telegram", text);
  await world.settled();
  const turns = world.assistant.subscribe(op.ON_TURN);
  expect((await turns.next()).prompt).toBe("Harmless");
  turns.close();
});

test.for(["telegram", "slack", "email"])("/stop that quotes a reply on %s stops that thread alone", async (channel) => {
  const person = await world.person(channel);
  const [build, deploy] = [await push(person, channel, "Build"), await push(person, channel, "Deploy")];
  for (const { threadId } of [build, deploy]) await start(threadId);
  expect((await answerTo(person, channel, "/stop", { quoting: build.quoting })).plain).toContain("Stopped “Build”.");
  expect(await repliesOf(person, build.threadId)).toEqual(["COMPLETED", "FAILED"]);
  expect(await repliesOf(person, deploy.threadId)).toEqual(["COMPLETED", "RUNNING"]);
});

test("a bare /stop stops the one reply that the chat would receive, and does not guess between two", async () => {
  const person = await world.person("telegram");
  await person.prefer({ locale: "de" });
  const silent = await person.thread({ title: "Silent" });
  const [first, second] = [await push(person, "telegram", "First"), await push(person, "telegram", "Second")];
  for (const threadId of [silent, first.threadId, second.threadId]) await start(threadId);
  expect((await answerTo(person, "telegram", "/stop")).plain).toMatch(/^Nichts wurde gestoppt.*„First“, „Second“/);

  await person.request(op.STOP_TURN, { input: { threadId: first.threadId } });
  expect(await repliesOf(person, first.threadId)).toEqual(["COMPLETED", "FAILED"]);
  expect((await answerTo(person, "telegram", "/stop")).plain).toBe("Gestoppt: „Second“.");
  expect(await repliesOf(person, silent)).toEqual(["RUNNING"]);
});

test("/stop in a group stops only what was asked there, and names no title", async () => {
  const person = await world.person("telegram");
  await person.write("telegram", "In private");
  await person.write("telegram", "In the group", { group: "family" });
  expect((await answerTo(person, "telegram", "/stop", { group: "family" })).plain).toBe("Stopped.");
  expect(await statusOf(person)).toEqual(["WAITING"]);
});

test("stopTurn drops the turns that wait behind the running one", async () => {
  const person = await world.person();
  const threadId = await person.thread();
  const send = (text) => person.request(op.SEND_MESSAGE, { input: { threadId, text } });
  await send("First");
  const turns = world.assistant.subscribe(op.ON_TURN);
  await turns.next(({ thread }) => thread.id === threadId);
  await send("Second");
  await person.request(op.STOP_TURN, { input: { threadId } });
  expect(await statusOf(person)).toEqual([]);
  turns.close();
});

test.for(["slack", "email"])("/new in the answers to a push on %s moves on from that thread", async (channel) => {
  const person = await world.person(channel);
  const { threadId, quoting } = await push(person, channel, "Build");
  expect((await answerTo(person, channel, "/new Holiday", { quoting })).plain).toContain(
    "Started a new thread. To write in it, reply to this message.",
  );
  await person.write(channel, "Where to?", { quoting });
  const holiday = (await person.threads()).find(({ title }) => title === "Holiday");
  await expect.poll(() => person.messages(holiday.id)).toMatchObject([{ text: "Where to?" }]);
  expect(await person.messages(threadId)).toHaveLength(1);
});
