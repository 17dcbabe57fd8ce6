import { beforeAll, describe, expect, test } from "vitest";
import { CHAT_MODULES } from "../support/channels.ts";
import * as q from "./support.ts";
import { chatOn, choicesOf, standing } from "./support.ts";

const shared = q.sharedWorld(CHAT_MODULES.map(({ id }) => id));
beforeAll(async () => {
  await shared.world.host(["desk"], { hasButtons: true, canEdit: true });
});

const CHANNELS = [
  { channel: "whatsapp", hasButtons: true, edits: false, marksForwards: true, hasGroups: true },
  { channel: "teams", hasButtons: true, edits: true, marksForwards: true, hasGroups: true },
  { channel: "imessage", hasButtons: false, edits: false, marksForwards: false, hasGroups: true },
  { channel: "slack", hasButtons: true, edits: true, marksForwards: true, hasGroups: true },
  { channel: "telegram", hasButtons: true, edits: true, marksForwards: true, hasGroups: true },
  { channel: "discord", hasButtons: true, edits: true, marksForwards: true, hasGroups: true },
  { channel: "matrix", hasButtons: true, edits: true, marksForwards: false, hasGroups: true },
  { channel: "email", hasButtons: true, edits: false, marksForwards: true, hasGroups: false },
  { channel: "desk", hasButtons: true, edits: true, marksForwards: true, hasGroups: true },
];

/** Each of these characters is markup on some channel. */
const DETAIL = "rm -rf *.log_old_ && echo '<b>' ~a~ $(id) | tee [x](y)";

test("every channel is covered", () => {
  expect(CHANNELS.map(({ channel }) => channel)).toEqual(expect.arrayContaining(CHAT_MODULES.map(({ id }) => id)));
});

describe.each(CHANNELS)("on $channel", ({ channel, hasButtons, edits, marksForwards, hasGroups }) => {
  type Chat = Awaited<ReturnType<typeof chatOn>>;
  const choose = (chat: Chat, copy, index: number, more = {}) =>
    hasButtons ? chat.press(copy, index, more) : chat.write(`${index + 1}`, { quoting: copy.id, ...more });

  test("a question shows its detail and deadline, takes one answer, and shows that answer", async () => {
    const { world } = shared;
    const chat = await chatOn(world, channel);
    const question = await chat.ask({ detail: `${DETAIL} \u202Etxt.exe` });
    const { copy } = question;
    expect(copy.plain).toContain(`${DETAIL} ⟨U+202E⟩txt.exe`);
    expect(copy.plain).toContain("Open until");
    if (hasButtons) expect(copy.buttons.map(({ label }) => label)).toEqual(["Yes", "No"]);
    else expect(copy.plain).toContain("1. Yes\n2. No");

    await choose(chat, copy, 1);
    expect(await standing(world, question)).toBe("ANSWERED no");
    expect(chat.shown()).toHaveLength(edits ? 1 : 2);
    expect(chat.last().plain).toContain("Answered: No");
    expect(chat.last().buttons ?? []).toEqual([]);

    await choose(chat, copy, 0);
    expect(await standing(world, question)).toBe("ANSWERED no");
    expect(chat.last().plain).toMatch(/nothing has changed\.\s+Answered: No/);
    expect(await q.writtenIn(chat.person, chat.threadId)).toEqual([
      { role: "PERSON", text: "No", via: channel, inReplyTo: question.message.id },
    ]);
    expect(await chat.turns()).toBe(0);
  });

  test("words answer when they are exactly a choice, quoted or not", async () => {
    const { world } = shared;
    const chat = await chatOn(world, channel);
    const [first, second] = [await chat.ask(), await chat.ask({ text: "Delete?" })];
    await chat.write("yes, but only staging", { quoting: first.copy.id });
    expect(chat.last().plain).toContain("still open");
    await chat.write("yes");
    expect(chat.last().plain).toContain("not taken as an answer");
    expect([await standing(world, first), await standing(world, second)]).toEqual(["OPEN", "OPEN"]);

    await chat.write(" YES! ", { quoting: first.copy.id });
    await chat.write("no.");
    expect([await standing(world, first), await standing(world, second)]).toEqual(["ANSWERED yes", "ANSWERED no"]);
    expect(await chat.turns()).toBe(1);
  });

  test("the person's own words answer a free question, and a forward does not", async () => {
    const { world } = shared;
    const chat = await chatOn(world, channel);
    const question = await chat.ask({ freeText: true });
    if (marksForwards)
      for (const quoting of [undefined, question.copy.id]) await chat.write("Yes", { quoting, forwarded: true });
    expect(await standing(world, question)).toBe("OPEN");
    await chat.write("After lunch", { quoting: question.copy.id });
    expect(await standing(world, question)).toBe("ANSWERED After lunch");
  });

  test("a choice after the deadline changes nothing, and the chat never shows it as taken", async () => {
    const { world } = shared;
    const chat = await chatOn(world, channel);
    const question = await chat.ask({ expiresInSeconds: 60 });
    await world.advance("1 min");
    await choose(chat, question.copy, 0);
    expect(await standing(world, question)).toBe("EXPIRED");
    const shown = chat.shown().map(({ plain }) => plain);
    expect(shown.filter((text) => text.includes("expired without an answer"))).toHaveLength(edits ? 2 : 1);
    expect(shown.join()).not.toContain("Answered");
  });

  test("choices that do not fit the provider's buttons can still be picked", async () => {
    const { world } = shared;
    const chat = await chatOn(world, channel);
    const labels = Array.from({ length: 10 }, (_, index) => `Plan ${index} `.padEnd(75, "x"));
    const question = await chat.ask({ text: "word ".repeat(1900), choices: choicesOf(...labels) });
    const { copy } = question;
    await (copy.buttons?.length ? chat.press(copy, 9) : chat.write("10", { quoting: copy.id }));
    expect(await standing(world, question)).toBe(`ANSWERED ${labels[9].toLowerCase()}`);
  });

  if (hasGroups)
    test("in a group, only the person who was asked can answer", async () => {
      const { world } = shared;
      const chat = await chatOn(world, channel);
      const [member, group] = [await world.person(channel), `team-${chat.person.id}`];
      const { chats, addressOf } = world.providers[channel];
      await chat.write("Ship it", { group });
      const turn = await q.turnOf(world, chat.person);
      const question = await q.ask(world, turn.thread.id, { turnId: turn.id });
      await world.settled();
      await world.advance("2 s");
      const copy = chats.received(group).at(-1);
      for (const from of [member.address(channel), addressOf(9999)]) {
        await choose(chat, copy, 0, { group, from });
        await chat.write("Yes", { group, from, quoting: copy.id });
      }
      // The owner may be agreeing with anybody.
      await chat.write("Yes", { group });
      expect(await standing(world, question)).toBe("OPEN");
      await choose(chat, copy, 1, { group });
      expect(await standing(world, question)).toBe("ANSWERED no");
      await world.complete(turn, "Cancelled");
    });

  // A reaction carries no button's id that could be made up.
  if (hasButtons && channel !== "matrix")
    test("a button that was made up, or is another question's or person's, is refused", async () => {
      const { world } = shared;
      const [chat, other] = [await chatOn(world, channel), await chatOn(world, channel)];
      const [own, foreign] = [await chat.ask(), await other.ask()];
      const [{ id: foreignId }] = foreign.copy.buttons;
      for (const buttonId of ["yes", foreignId, foreignId.replace(foreign.id, own.id)]) {
        const before = chat.shown().length;
        await chat.write("", { quoting: own.copy.id, buttonId });
        expect(chat.shown().slice(before)).toMatchObject([{ plain: expect.stringContaining("no open question") }]);
      }
      expect([await standing(world, own), await standing(world, foreign)]).toEqual(["OPEN", "OPEN"]);
    });
});

test("one question on every channel is settled by one answer, also after a restart", async () => {
  const { world } = shared;
  const chat = await chatOn(world, "whatsapp", ...CHANNELS.slice(1).map(({ channel }) => channel));
  const question = await chat.ask();
  await world.restart();
  await chat.press(question.copy, 0);
  expect(await standing(world, question)).toBe("ANSWERED yes");
  for (const { channel } of CHANNELS.filter(({ edits }) => edits)) {
    const shown = chat.shown(channel).map(({ plain, buttons = [] }) => ({ plain, buttons }));
    expect(shown, channel).toEqual([{ plain: expect.stringMatching(/Deploy\?\s+\W*Answered: Yes/), buttons: [] }]);
  }
});
