import { describe, expect } from "vitest";
import * as op from "../support/operations.ts";
import { test } from "../support/world.ts";

/** A linked person, and a way for them to write and have the turn answered. */
async function chatting(world) {
  const person = await world.person("telegram");
  const turns = world.assistant.subscribe(op.ON_TURN);
  const ask = async (text, more?) => {
    await person.write("telegram", text, more);
    const turn = await turns.next();
    await world.complete(turn, `Re: ${text}`);
    await world.settled();
    return turn;
  };
  return { person, turns, ask, chats: world.providers.telegram.chats };
}

describe("which thread", () => {
  test("a first message starts a thread titled from its first line, and the next continues it", async ({ world }) => {
    const { ask, chats } = await chatting(world);
    const { thread } = await ask("  Plan my trip \r\nto Lisbon");
    expect(thread).toMatchObject({ title: "Plan my trip", origin: "telegram" });
    expect((await ask("And back")).thread.id).toBe(thread.id);
    expect(chats.all().at(-1).plain).toBe("Re: And back");
  });

  test("a photo without a caption leaves the title to the next words", async ({ world }) => {
    const person = await world.person("telegram");
    const photo = { name: "a.png", contentType: "image/png", bytes: Buffer.from("png"), shownAs: "image" };
    async function titles() {
      await world.settled();
      return (await person.threads()).map(({ title }) => title);
    }
    await person.write("telegram", "", { files: [photo] });
    expect(await titles()).toEqual(["New thread"]);
    for (const text of ["What is this?", "Well?"]) await person.write("telegram", text);
    expect(await titles()).toEqual(["What is this?"]);
  });

  test("quoting a push continues its thread, and leaves the current one as it was", async ({ world }) => {
    const { person, ask, chats } = await chatting(world);
    const current = (await ask("Current")).thread.id;
    const pushing = await person.thread({ title: "Build", on: ["telegram"] });
    await world.reply(pushing, "It failed");
    const push = await chats.next(({ plain }) => plain.includes("It failed"));
    await world.settled();

    expect((await ask("Why?", { quoting: push.id })).thread.id).toBe(pushing);
    expect(chats.all().at(-1).plain).toBe("↪ Build\nRe: Why?");
    expect(await person.outcomes({ threadId: pushing })).toEqual(["SENT PUSHED", "SENT ORIGIN_ANSWER"]);
    expect((await ask("Anyway")).thread.id).toBe(current);
  });

  test("a quote of the address's last owner's reply does not reach their thread", async ({ world }) => {
    const { person, turns, chats } = await chatting(world);
    const theirs = await person.thread({ on: ["telegram"] });
    await world.reply(theirs, "Private");
    const push = await chats.next(({ plain }) => plain.includes("Private"));
    await person.request(op.UNLINK, { input: { channel: "telegram" } });
    const from = person.address("telegram");
    const next = await (await world.person()).link("telegram", from);
    await next.write("telegram", "What was that?", { from, quoting: push.id });
    expect(await turns.next()).toMatchObject({ thread: { ownerId: next.id }, recentPushes: [] });
  });

  test("an unquoted answer is told of the last five pushes since the person wrote", async ({ world }) => {
    const { person, ask } = await chatting(world);
    const pushing = await person.thread({ title: "Build", on: ["telegram"] });
    for (const number of [1, 2, 3, 4, 5, 6]) await world.reply(pushing, `push ${number}`);
    await world.settled();
    const turn = await ask("Fix it");
    expect(turn.recentPushes.map(({ text }) => text)).toEqual([2, 3, 4, 5, 6].map((number) => `push ${number}`));
    expect(turn.prompt).toMatch(/"Build": "push 6"\n\nFix it$/);
    expect((await ask("Thanks")).recentPushes).toEqual([]);
  });

  test("/new makes a new thread current; the old one then pushes only once it is turned on", async ({ world }) => {
    const { person, ask } = await chatting(world);
    const old = (await ask("Old")).thread.id;
    expect(await person.row(old, "telegram")).toMatchObject({
      on: true,
      source: "ORIGIN",
      decision: { reason: "ORIGIN_ANSWER" },
    });
    await person.write("telegram", "/NEW  Fresh start ");
    await world.settled();
    expect((await ask("Hello")).thread.title).toBe("Fresh start");

    expect(await person.row(old, "telegram")).toMatchObject({
      on: false,
      isOrigin: true,
      decision: { reason: "NOT_CURRENT_THREAD" },
    });
    await world.reply(old, "not sent");
    await person.toggle(old, "telegram", true);
    await world.reply(old, "pushed");
    await person.expectPhone("telegram", ["Re: Old", "Started a new thread.", "Re: Hello", "pushed"]);
  });

  test("after a long idle time ROTATE starts a thread and KEEP continues it, until it is archived or deleted", async ({
    world,
  }) => {
    const { person, ask } = await chatting(world);
    await ask("First");
    await world.advance("7201 s");
    const { thread } = await ask("Rotated");
    expect(thread.title).toBe("Rotated");

    await world.configure("telegram", { behaviour: { session: "KEEP" } });
    await world.advance("20 hours");
    expect((await ask("Kept")).thread.id).toBe(thread.id);
    await person.request(op.UPDATE_THREAD, { input: { id: thread.id, archived: true } });
    const { thread: next } = await ask("After archiving");
    expect(next.title).toBe("After archiving");
    await person.request(op.DELETE_THREAD, { input: { id: next.id } });
    expect((await ask("After deleting")).thread.title).toBe("After deleting");
  });

  test("a thread with a turn that waits is not idle", async ({ world }) => {
    const person = await world.person("telegram");
    await person.write("telegram", "First");
    await world.settled();
    await world.advance("3 hours");
    await person.write("telegram", "Hello?");
    await world.settled();
    expect(await person.threads()).toHaveLength(1);
  });

  test("simultaneous first messages share a thread, in arrival order, across replicas", async ({ world }) => {
    const person = await world.person("telegram");
    const replicas = [world.replica, await world.start()];
    // Both replicas have stored messages before either can finish the first. Only the one with the claim works on it.
    const blocker = await world.connection();
    await blocker.query("begin; lock table conversation");
    const texts = ["one", "two", "three", "four"];
    for (const [index, text] of texts.entries()) {
      world.use(replicas[index % 2]);
      await person.write("telegram", text);
    }
    await expect.poll(() => world.lockWaiters()).toBe(1);
    await blocker.query("commit");
    await world.settled();
    const threads = await person.threads();
    expect(threads).toHaveLength(1);
    expect((await person.messages(threads[0].id)).map(({ text }) => text)).toEqual(texts);
  });
});

describe("answers on the origin", () => {
  test("go out although the channel is off in settings, and are not pushed there as well", async ({ world }) => {
    const { person, ask } = await chatting(world);
    await person.rule("origin:telegram", "telegram");
    await ask("On");
    await person.reachable("telegram", false);
    await ask("Off");
    await person.expectPhone("telegram", ["Re: On", "Re: Off"]);
  });

  test.for(["before", "after"])(
    "off, reply, on, with a restart %s the on: that reply stays unsent",
    async (when, { world }) => {
      const { person, ask } = await chatting(world);
      const thread = (await ask("Hello")).thread.id;
      await world.stopSending();
      await world.reply(thread, "was waiting");
      await person.toggle(thread, "telegram", false);
      await world.reply(thread, "while off");
      if (when === "before") await world.restart();
      await person.toggle(thread, "telegram", true);
      if (when === "after") await world.restart();
      await world.reply(thread, "next");
      expect(await person.outcomes()).toEqual([
        "SENT ORIGIN_ANSWER",
        "SKIPPED PUSHED_OFF",
        "SKIPPED PUSHED_OFF",
        "SENT ORIGIN_ANSWER",
      ]);
    },
  );

  test("a group gets only the answers to what was written in it", async ({ world }) => {
    const { person, turns, ask } = await chatting(world);
    const threadId = (await ask("In the group", { group: "family" })).thread.id;
    await person.request(op.SEND_MESSAGE, { input: { threadId, text: "Just between us" } });
    await world.complete(await turns.next(), "Private");
    await world.reply(threadId, "Unasked");
    expect(await person.outcomes()).toEqual(["SENT ORIGIN_ANSWER", "SKIPPED NOT_ASKED_HERE", "SKIPPED NOT_ASKED_HERE"]);
    expect([person.phone("telegram", "family"), person.phone("telegram")]).toEqual([["Re: In the group"], []]);
  });

  test("two people in one group each have their own thread", async ({ world }) => {
    const { turns, ask } = await chatting(world);
    const other = await world.person("telegram");
    await ask("Mine", { group: "family" });
    await other.write("telegram", "And mine", { group: "family" });
    expect((await turns.next()).thread).toMatchObject({ ownerId: other.id, title: "And mine" });
  });
});
