import { afterEach, expect, onTestFinished, test } from "vitest";
import { failNext, stall } from "../support/gate.ts";
import { World } from "../support/world.ts";
import * as q from "./support.ts";
import { chatOn, choicesOf, standing } from "./support.ts";

const shared = q.sharedWorld(["whatsapp", "telegram"]);

afterEach(() => {
  for (const provider of Object.values(shared.world.providers)) provider.script(() => null);
});

const linesOf = (messages) =>
  messages.map(({ plain, buttons }) => (buttons?.length ? "buttons" : plain.split("\n").at(-1)));

test("of two presses at the same moment on two replicas, one is stored, and both chats show that one", async () => {
  const { world } = shared;
  const second = await world.start();
  world.providers.whatsapp.pointAt(second.url);
  const chat = await chatOn(world, "telegram", "whatsapp");
  const question = await chat.ask();
  const blocker = await world.connection();
  await blocker.query("begin; lock table question");
  for (const [index, channel] of ["telegram", "whatsapp"].entries()) {
    const { id: quoting, buttons } = chat.last(channel);
    await chat.person.write(channel, "", { quoting, buttonId: buttons[index].id });
  }
  await expect.poll(() => world.lockWaiters()).toBeGreaterThan(1);
  await blocker.query("commit");
  await world.settled();

  const [answer, ...others] = await q.writtenIn(chat.person, chat.threadId);
  expect(others).toEqual([]);
  expect(await standing(world, question)).toBe(`ANSWERED ${answer.via === "telegram" ? "yes" : "no"}`);
  expect(new Set(linesOf([...chat.shown(), chat.last("whatsapp")]))).toEqual(new Set([`Answered: ${answer.text}`]));
  world.use(world.replica);
  await second.stop();
});

test("an outcome that was committed and not yet shown is shown by the next replica", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "telegram");
  const { id } = await chat.ask();
  await world.stopSending();
  await chat.person.request(q.ANSWER, { input: { id, choiceId: "no" } });
  expect(linesOf(chat.shown())).toEqual(["buttons"]);
  await world.restart();
  await world.settled();
  expect(linesOf(chat.shown())).toEqual(["Answered: No"]);
});

test("a copy that is in flight when its question ends loses its buttons too", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "telegram");
  const slow = stall(world.providers.telegram);
  const { id } = await q.ask(world, chat.threadId);
  await slow.reached;
  await world.assistant.request(q.WITHDRAW, { input: { id } });
  slow.open();
  await expect.poll(() => linesOf(chat.shown())).toEqual(["This question was withdrawn."]);

  const [copy] = chat.shown();
  await chat.write("Yes", { quoting: copy.id });
  expect(chat.last().plain).toMatch(/nothing has changed\.\s+This question was withdrawn/);
  expect([await standing(world, { id }), await chat.turns()]).toEqual(["WITHDRAWN", 0]);
});

test("a press counts on a copy whose send got no answer", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "telegram");
  failNext(world.providers.telegram, { kind: "noAnswer", arrives: true }, { kind: "busy", seconds: 600 });
  const question = await q.ask(world, chat.threadId);
  await world.settled();
  world.providers.telegram.script(() => null);
  await chat.press(chat.last(), 0);
  expect(await standing(world, question)).toBe("ANSWERED yes");
  await world.advance("11 min");
  await expect.poll(() => linesOf(chat.shown())).toEqual(["Answered: Yes"]);
});

test("an outcome that follows a copy with no known id is not posted again after its replica dies", async () => {
  const world = await World.create({ channels: ["telegram"] });
  onTestFinished(() => world.close());
  const chat = await chatOn(world, "telegram");
  failNext(world.providers.telegram, { kind: "noAnswer", arrives: true });
  const { id } = await q.ask(world, chat.threadId);
  await world.settled();
  await world.stopSending();
  await world.assistant.request(q.WITHDRAW, { input: { id } });
  await world.advance("1 min");
  const slow = stall(world.providers.telegram);
  const doomed = await world.spawn();
  await slow.reached;
  await doomed.signal("SIGKILL");
  slow.open();
  await world.restart();
  await world.settled();
  await world.advance("1 min");
  await world.settled();
  expect(slow.attempts.map(({ text }) => text)).toEqual([expect.stringMatching(/withdrawn/i)]);
});

test("a question of which the chat has only the start cannot be answered there", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "telegram");
  failNext(world.providers.telegram, null, { kind: "messageRefused" });
  const question = await chat.ask({ detail: "step\n".repeat(1500), freeText: true });
  expect(chat.shown()).toHaveLength(1);
  await chat.write("Yes");
  await chat.write("Yes", { quoting: question.copy.id });
  expect(await standing(world, question)).toBe("OPEN");
});

test("a gateway that can neither show buttons nor edit gets letters for numeric labels, here in German", async () => {
  const { world } = shared;
  await world.host(["desk"]);
  const chat = await chatOn(world, "desk");
  await chat.person.prefer({ locale: "de" });
  const question = await chat.ask({ text: "Wie viele?", choices: choicesOf("2", "1") });
  expect(question.copy.buttons).toBeUndefined();
  expect(question.copy.plain).toMatch(/a\\?\. 2\s+b\\?\. 1\s+Antworte .* Offen bis/s);
  await chat.write("B");
  expect(await standing(world, question)).toBe("ANSWERED 1");
  expect(chat.last().plain).toBe("Beantwortet: 1");
});
