import { beforeAll, expect, test } from "vitest";
import { remindDue } from "../../src/engine/questions/reminders.ts";
import { CHAT_MODULES } from "../support/channels.ts";
import { quietHoursAroundNow } from "../support/clock.ts";
import * as op from "../support/operations.ts";
import * as q from "./support.ts";
import { chatOn, standing } from "./support.ts";

const CHANNELS = CHAT_MODULES.map(({ id }) => id);
const EACH_MINUTE = { remindEverySeconds: 60 };

const shared = q.sharedWorld([...CHANNELS, "browser"]);
beforeAll(async () => {
  await shared.world.host(["desk"], { hasButtons: true, canEdit: true });
});

/** Lets time pass, and resolves once every reminder that fell due has been dealt with. */
async function pass(interval = "61 s") {
  const { world } = shared;
  // A sender that has read a backoff's end before the clock moves would put its message off until the old time.
  await world.settled();
  await world.advance(interval);
  // The sweep would find them too, but only once a second.
  await remindDue(world.replica.core);
  await expect.poll(() => world.sql("select from question where state = 'OPEN' and remind_at <= now()")).toEqual([]);
  await world.settled();
}

const remindersIn = (chat, channel?: string) =>
  chat.shown(channel).filter(({ plain }) => /Reminder|Erinnerung/.test(plain));

test.each([...CHANNELS, "desk"])(
  "on %s a reminder names its question, and a quote of it answers that",
  async (channel) => {
    const chat = await chatOn(shared.world, channel);
    const question = await chat.ask({ ...EACH_MINUTE, text: "Drop **orders**?", detail: "rm *a* <b>", explicit: true });
    const other = await chat.ask({ text: "Something else?" });
    await pass();
    expect(remindersIn(chat)).toHaveLength(1);
    expect(chat.last().plain).toMatch(/Reminder: “Drop orders\?” still waits for your answer\.[\s`]+rm \*a\* <b>/);
    await chat.write("No", { quoting: chat.last().id });
    expect([await standing(shared.world, question), await standing(shared.world, other)]).toEqual([
      "ANSWERED no",
      "OPEN",
    ]);
  },
);

test("a browser gets it as a notification", async () => {
  const { world } = shared;
  const person = await world.person();
  const input = world.providers.browser.subscribe(person.address("browser"));
  await person.request("mutation ($input: RegisterDeviceInput!) { registerDevice(input: $input) { __typename } }", {
    input,
  });
  await q.ask(world, await person.thread({ on: ["browser"] }), EACH_MINUTE);
  await world.settled();
  await pass();
  expect(person.phone("browser").at(-1)).toContain("Reminder: “Deploy?”");
});

test("each chat gets five at most, in the person's language, and none comes early, unasked or after the end", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "telegram", "slack");
  await chat.person.prefer({ locale: "de" });
  await chat.ask(EACH_MINUTE);
  const [plain, ended] = [await chatOn(world, "telegram"), await chatOn(world, "telegram")];
  await plain.ask();
  await world.assistant.request(q.WITHDRAW, { input: { id: (await ended.ask(EACH_MINUTE)).id } });
  await pass("20 s");
  expect(remindersIn(chat)).toEqual([]);
  for (let minute = 1; minute <= 7; minute++) {
    await pass();
    expect([remindersIn(chat).length, remindersIn(chat, "slack").length]).toEqual(Array(2).fill(Math.min(minute, 5)));
  }
  expect(chat.last().plain).toContain("Erinnerung: „Deploy?“");
  expect([...remindersIn(plain), ...remindersIn(ended)]).toEqual([]);
});

test("quiet hours hold it, also in the chat that asked, unless it is urgent, and one follows when they end", async () => {
  const { world } = shared;
  const [calm, urgent, asking] = await Promise.all([1, 2, 3].map(() => chatOn(world, "telegram")));
  await calm.ask(EACH_MINUTE);
  await urgent.ask({ ...EACH_MINUTE, urgent: true });
  await asking.person.link("slack");
  await asking.person.prefer({ fallbackChannel: "slack" });
  await asking.write("Deploy it");
  const turn = await q.turnOf(world, asking.person);
  await asking.ask({ ...EACH_MINUTE, turnId: turn.id }, turn.thread.id);
  const counts = () => [calm, urgent, asking].map((chat) => remindersIn(chat).length);
  for (const { person } of [calm, urgent, asking]) await person.prefer({ quietHours: quietHoursAroundNow() });
  for (const _ of Array(6)) await pass();
  expect(counts()).toEqual([0, 5, 0]);
  expect(asking.shown("slack")).toEqual([]);
  for (const { person } of [calm, asking]) await person.prefer({ quietHours: null });
  await pass();
  expect(counts()).toEqual([1, 5, 1]);
  expect(asking.shown("slack")[0].buttons).toHaveLength(2);
});

test("a held question is reminded of only an interval after it has arrived, and not where it was turned off", async () => {
  const chat = await chatOn(shared.world, "telegram", "slack");
  await chat.person.prefer({ quietHours: quietHoursAroundNow() });
  await chat.ask(EACH_MINUTE);
  await pass();
  await pass("50 s");
  await chat.person.prefer({ quietHours: null });
  await shared.world.settled();
  await chat.person.toggle(chat.threadId, "slack", false);
  await pass("20 s");
  expect(chat.shown()).toHaveLength(1);
  await pass();
  expect([chat.shown().length, chat.shown("slack").length]).toEqual([2, 1]);
});

test("behind a failing provider one waits at most, and it is dropped when the question ends", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "slack");
  const question = await chat.ask(EACH_MINUTE);
  const address = chat.person.address("slack");
  const waiting = () => world.sql("select from outbound where owner_id = $1 and due_at is not null", [chat.person.id]);
  world.providers.slack.script(({ to }) => (to === address ? { kind: "busy", seconds: 240 } : null));
  for (const _ of Array(3)) await pass();
  expect(await waiting()).toHaveLength(1);
  world.providers.slack.script(() => null);
  await world.assistant.request(q.WITHDRAW, { input: { id: question.id } });
  await pass("5 min");
  expect([...(await waiting()), ...remindersIn(chat)]).toEqual([]);
});

test("with the first, the question goes to the fallback channel once, and can be answered there", async () => {
  const { world } = shared;
  const [chat, served, silent] = [
    await chatOn(world, "telegram"),
    await chatOn(world, "telegram", "slack"),
    await chatOn(world, "slack"),
  ];
  await chat.person.link("slack");
  await silent.person.toggle(silent.threadId, "slack", false);
  for (const { person } of [chat, served, silent]) await person.prefer({ fallbackChannel: "slack" });
  const question = await chat.ask(EACH_MINUTE);
  await served.ask(EACH_MINUTE);
  await silent.ask(EACH_MINUTE, await silent.person.thread());
  const copiesOf = ({ shown }) => shown("slack").filter(({ buttons }) => buttons?.length);
  expect(copiesOf(chat)).toEqual([]);
  await pass();
  expect(chat.shown("slack")).toHaveLength(1);
  await pass();
  expect([chat, served, silent].map((each) => copiesOf(each).length)).toEqual([1, 1, 0]);
  expect(remindersIn(chat, "slack")).toHaveLength(1);
  await q.handled(world, "slack", () => chat.person.write("slack", "Yes", { quoting: copiesOf(chat)[0].id }));
  expect(await standing(world, question)).toBe("ANSWERED yes");
});

test("a bare yes after a reminder answers only what it would have answered without one", async () => {
  const { world } = shared;
  const [alone, explicit, buried, rival] = await Promise.all([1, 2, 3, 4].map(() => chatOn(world, "telegram")));
  const questions = [
    await alone.ask(EACH_MINUTE),
    await explicit.ask({ ...EACH_MINUTE, explicit: true }),
    await buried.ask(EACH_MINUTE),
  ];
  await world.reply(buried.threadId, "Shall I also book the flight?");
  const reminded = await rival.ask(EACH_MINUTE);
  questions.push(await rival.ask({ text: "Drop the table?" }));
  await pass();
  // The last line of this chat is now about another question than its last reply, the only one that is open.
  await world.assistant.request(q.WITHDRAW, { input: { id: reminded.id } });
  await pass("2 min");
  for (const chat of [alone, explicit, buried, rival]) await chat.write("yes");
  const states = await Promise.all(questions.map((question) => standing(world, question)));
  expect(states).toEqual(["ANSWERED yes", "OPEN", "OPEN", "OPEN"]);
});

test("an away message that a reminder sets off is no free answer", async () => {
  const chat = await chatOn(shared.world, "whatsapp");
  const question = await chat.ask({ ...EACH_MINUTE, choices: [], freeText: true });
  await pass();
  await chat.write("I am away until Monday");
  expect(await standing(shared.world, question)).toBe("OPEN");
});

test("other words that quote a reminder go to the question's thread, and its text goes with that thread", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "telegram");
  const question = await chat.ask({ ...EACH_MINUTE, text: "Sell the house?" });
  await pass();
  await chat.write("For how much?", { quoting: chat.last().id });
  expect(await q.writtenIn(chat.person, chat.threadId)).toMatchObject([{ inReplyTo: question.message.id }]);
  const stored = () =>
    world.sql("select from outbound where reminds_of is not null and operation::text like '%house%'");
  expect(await stored()).toHaveLength(1);
  await chat.person.request(op.DELETE_THREAD, { input: { id: chat.threadId } });
  expect(await stored()).toEqual([]);
});

test.each([59, 0, -1, 31 * 86_400])("an interval of %i seconds is refused", async (remindEverySeconds) => {
  const threadId = await (await shared.world.person()).thread();
  await expect(q.ask(shared.world, threadId, { remindEverySeconds })).rejects.toThrow(/remindEverySeconds/);
});
