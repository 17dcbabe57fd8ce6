import { describe, expect } from "vitest";
import { quietHoursAroundNow } from "../support/clock.ts";
import { failNext, stall } from "../support/gate.ts";
import { test } from "../support/world.ts";
import { longReply, pushingThread } from "./support.ts";

async function inQuietHours(world, preferences = {}, channel = "telegram") {
  const pushing = await pushingThread(world, channel);
  await pushing.person.prefer({ quietHours: quietHoursAroundNow(), ...preferences });
  return { ...pushing, wake: () => pushing.person.prefer({ quietHours: null }) };
}

test("a copy that has not begun by the reply's expiry is dropped, and says so", async ({ world }) => {
  const { person, thread, wake } = await inQuietHours(world);
  await world.reply(thread, "stale", { expiresAt: new Date(Date.now() + 60_000).toISOString() });
  await world.reply(thread, "fresh", { expiresAt: new Date(Date.now() + 600_000).toISOString() });
  await world.advance("2 min");
  expect(await person.outcomes()).toEqual(["SKIPPED EXPIRED", "HELD QUIET_HOURS"]);
  expect((await person.deliveries())[0].sentence).toContain("deadline");
  await wake();
  await person.expectPhone("telegram", ["fresh"]);
});

describe("a collapse key", () => {
  test("drops the earlier copies with that key, and no others", async ({ world }) => {
    const { person, thread, wake } = await inQuietHours(world);
    for (const [text, collapseKey] of [
      ["disk 90", "disk"],
      ["cpu 99", "cpu"],
      ["plain"],
      ["disk 95", "disk"],
      ["disk ok", "disk"],
    ])
      await world.reply(thread, text, { collapseKey });
    expect((await person.outcomes()).filter((outcome) => outcome === "SKIPPED SUPERSEDED")).toHaveLength(2);
    await wake();
    await person.expectPhone("telegram", ["cpu 99", "plain", "disk ok"]);
  });

  test("leaves a copy that has begun", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world);
    const slow = stall(provider);
    await world.reply(thread, "one", { collapseKey: "k" });
    await slow.reached;
    for (const text of ["two", "three"]) await world.reply(thread, text, { collapseKey: "k" });
    slow.open();
    await person.expectPhone("telegram", ["one", "three"]);
  });
});

describe("a digest", () => {
  async function heldAlerts(world, count: number, digest = true, channel = "telegram") {
    const held = await inQuietHours(world, { digest }, channel);
    for (let number = 1; number <= count; number++)
      await world.reply(held.thread, `**Alert ${number}**\n\nDetails ${number}`);
    return held;
  }

  test("stands for thirty held replies, once and in order, with two replicas sending", async ({ world }) => {
    const { person, wake } = await heldAlerts(world, 30);
    await world.start();
    await wake();
    expect(await person.outcomes()).toEqual([...Array(29).fill("SKIPPED IN_DIGEST"), "SENT PUSHED"]);
    const [text, ...others] = person.phone("telegram");
    expect(others).toEqual([]);
    expect(text).toMatch(/^30 replies were waiting.*portal/);
    expect(text.match(/(Alert|Details) \d+/g)).toEqual([
      ...[25, 26, 27, 28, 29, 30].map((number) => `Alert ${number}`),
      "Details 30",
    ]);
  });

  test.for([
    ["three replies", 3, true],
    ["a person who has not asked for digests", 4, false],
  ])("is not made for %s", async ([, count, digest], { world }) => {
    const { person, wake } = await heldAlerts(world, count, digest);
    await wake();
    expect(await person.outcomes()).toEqual(Array(count).fill("SENT PUSHED"));
  });

  test("leaves an urgent reply out", async ({ world }) => {
    const { person, thread } = await heldAlerts(world, 4);
    await world.reply(thread, "Fire", { urgent: true });
    await person.expectPhone("telegram", [expect.stringMatching(/^4 replies/), "Fire"]);
  });

  test("counts its replies as sent only once it is, and is the same digest when it is tried again", async ({
    world,
  }) => {
    const { person, provider, wake } = await heldAlerts(world, 5);
    failNext(provider, { kind: "busy", seconds: 60 });
    await wake();
    expect(await person.outcomes()).toEqual([...Array(4).fill("HELD IN_DIGEST"), "HELD RATE_LIMITED"]);
    await world.advance("61 s");
    await person.expectPhone("telegram", [expect.stringMatching(/^5 replies/)]);
    expect(await person.outcomes()).toEqual([...Array(4).fill("SKIPPED IN_DIGEST"), "SENT PUSHED"]);
  });

  test("that is refused gives its replies back", async ({ world }) => {
    const { person, provider, wake } = await heldAlerts(world, 4);
    failNext(provider, { kind: "messageRefused" });
    await wake();
    expect(await person.outcomes()).toEqual([...Array(3).fill("SENT PUSHED"), "FAILED PROVIDER_REFUSED"]);
  });

  describe("that WhatsApp accepts and then drops", () => {
    async function droppedDigest(world, code: number) {
      const { person, provider, wake } = await heldAlerts(world, 4, true, "whatsapp");
      await wake();
      const { id } = await provider.chats.next(({ plain }) => plain.includes("4 replies"));
      await world.settled();
      await provider.sendStatus(id, { failed: code });
      await world.settled();
      return { person, provider, sentSince: () => person.phone("whatsapp").slice(1) };
    }

    test("for good gives its replies back", async ({ world }) => {
      const { person, sentSince } = await droppedDigest(world, 131051);
      expect(sentSince().map((text) => text.match(/Details \d/)[0])).toEqual(["Details 1", "Details 2", "Details 3"]);
      expect((await person.outcomes()).slice(3)).toEqual(["FAILED PROVIDER_REFUSED", ...Array(3).fill("SENT PUSHED")]);
    });

    test("in two parts gives its replies back, whichever part is reported first", async ({ world }) => {
      const { person, thread, provider, wake } = await heldAlerts(world, 3, true, "whatsapp");
      await world.reply(thread, longReply("Long").slice(1).join("\n\n"));
      await wake();
      await world.settled();
      const parts = provider.chats.received(person.address("whatsapp")).slice(1);
      expect(parts).toHaveLength(2);
      for (const { id } of parts.toReversed()) {
        await provider.sendStatus(id, { failed: 131051 });
        await world.settled();
      }
      expect((await person.outcomes()).slice(3)).toEqual(["FAILED PROVIDER_REFUSED", ...Array(3).fill("SENT PUSHED")]);
    });

    test("for the window is made again, and still gives its replies back if that digest is refused", async ({
      world,
    }) => {
      const { person, provider, sentSince } = await droppedDigest(world, 131047);
      expect((await person.outcomes()).slice(4)).toEqual(Array(4).fill("HELD WINDOW_CLOSED"));
      provider.script(({ text }) => (text.includes("4 replies") ? { kind: "messageRefused" } : null));
      await person.write("whatsapp", "Here I am");
      await world.settled();
      expect(sentSince().map((text) => text.match(/Details \d/)[0])).toEqual(["Details 1", "Details 2", "Details 3"]);
    });
  });
});
