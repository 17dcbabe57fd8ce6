import { expect } from "vitest";
import { failNext } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["telegram"] });

const ASK = "mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { __typename } }";
const EDIT = "mutation ($input: EditReplyInput!) { editReply(input: $input) { __typename } }";
const RETRACT = "mutation ($input: IdInput!) { retractReply(input: $input) { __typename } }";

/** A chat whose current thread is "Plans", with the unnamed assistant. The assistant "Ops" pushes "Deploys" to it. */
async function sharedChat(world, channel = "telegram", turns = world.assistant.subscribe(op.ON_TURN)) {
  const person = await world.person(channel);
  const ops = world.named("ops", { name: "Ops" });
  const { thread } = await ops.request(op.CREATE_THREAD, { input: { ownerId: person.id, title: "Deploys" } });
  await person.toggle(thread.id, channel, true);
  await person.write(channel, "Plans");
  const turn = await turns.next();
  const provider = world.providers[channel];
  const settle = (result) => world.settled().then(() => result);
  return {
    person,
    provider,
    turn,
    plans: (text) => world.reply(turn.thread.id, text).then(settle),
    deploys: (text) => ops.request(op.POST_REPLY, { input: { threadId: thread.id, text } }).then(settle),
    askInDeploys: (input) =>
      ops.request(ASK, { input: { threadId: thread.id, freeText: true, ...input } }).then(settle),
    ask: (text) => world.assistant.request(ASK, { input: { threadId: turn.thread.id, text, freeText: true } }),
    /** The heading of the message that holds the text. */
    async headingOf(text: string) {
      await world.settled();
      const message = provider.chats.received(person.address(channel)).findLast(({ plain }) => plain.includes(text));
      return /^.*↪.*/.exec(message.plain)?.[0] ?? null;
    },
  };
}

testWith({ channels: ["telegram", "whatsapp", "slack", "teams", "imessage"] })(
  "a reply in the current thread names its assistant after another has spoken, on every channel",
  async ({ world }) => {
    await world.host(["sms"]);
    const turns = world.assistant.subscribe(op.ON_TURN);
    for (const channel of Object.keys(world.providers)) {
      const { turn, plans, deploys, headingOf } = await sharedChat(world, channel, turns);
      await world.complete(turn, "First");
      expect(await headingOf("First"), channel).toBeNull();
      await deploys("Done");
      await world.reply(turn.thread.id, "Second");
      await plans("Third");
      expect([await headingOf("Second"), await headingOf("Third")], channel).toEqual(["Assistant ↪ Plans", null]);
    }
  },
);

test("only a question has its heading after another thread of the same assistant", async ({ world }) => {
  const { person, turn, plans, ask, headingOf } = await sharedChat(world);
  await world.complete(turn, "First");
  await ask("One?");
  const other = await person.thread({ on: ["telegram"] });
  for (const send of [() => plans("Second"), () => ask("Two?")]) {
    await world.settled();
    await world.reply(other, "Push");
    await world.settled();
    await send();
  }
  expect(await Promise.all(["One?", "Second", "Two?"].map(headingOf))).toEqual([null, null, "↪ Plans"]);
});

test("a heading is in the person's language, and outlasts a correction", async ({ world }) => {
  const { person, plans, deploys, headingOf } = await sharedChat(world);
  await person.prefer({ locale: "de" });
  await deploys("Done");
  const { id } = await plans("Old");
  await plans("Later");
  await world.assistant.request(EDIT, { input: { id, text: "New" } });
  expect(await headingOf("New")).toBe("Assistent ↪ Plans");
});

test("a question that waited while another assistant spoke gets its heading", async ({ world }) => {
  const { provider, turn, deploys, ask, headingOf } = await sharedChat(world);
  await world.complete(turn, "First");
  await world.settled();
  provider.script(({ text }) => (text.includes("Sure?") && !text.includes("↪") ? { kind: "down" } : null));
  await ask("Sure?");
  await world.settled();
  await deploys("Done");
  await provider.chats.next(({ plain }) => plain.includes("Sure?"));
  expect(await headingOf("Sure?")).toBe("Assistant ↪ Plans");
});

test("a reply under another assistant's reminder names its own", async ({ world }) => {
  const { provider, plans, askInDeploys, headingOf } = await sharedChat(world);
  await askInDeploys({ text: "Sure?", remindEverySeconds: 60 });
  await plans("First");
  await world.advance("61 s");
  await provider.chats.next(({ plain }) => plain.includes("Reminder"));
  await plans("Second");
  await plans("Third");
  expect([await headingOf("Second"), await headingOf("Third")]).toEqual(["Assistant ↪ Plans", null]);
});

test("a reply that the chat does not show hides no change of speaker", async ({ world }) => {
  const { provider, plans, deploys, headingOf } = await sharedChat(world);
  await deploys("Done");
  const { id } = await plans("Retracted");
  await world.assistant.request(RETRACT, { input: { id } });
  await world.settled();
  failNext(provider, { kind: "messageRefused" }, { kind: "noAnswer", arrives: false });
  await plans("Refused");
  await plans("Repeated");
  await world.advance("1 min");
  expect(await headingOf("Repeated")).toBe("Assistant ↪ Plans");
});

testWith({ channels: ["slack"] })(
  "a draft has the heading too, and no answer goes above a later speaker",
  async ({ world }) => {
    const { person, provider, turn, deploys, headingOf } = await sharedChat(world, "slack");
    await deploys("Started");
    await world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text: "Half" } });
    await provider.chats.next(({ plain }) => plain.includes("Half"));
    expect(await headingOf("Half")).toBe("Assistant ↪ Plans");
    await deploys("Done");
    await world.complete(turn, "Whole");
    await expect.poll(() => person.phone("slack")).toEqual(["Started", "Done", "Whole"]);
    expect(await headingOf("Whole")).toBe("Assistant ↪ Plans");
  },
);
