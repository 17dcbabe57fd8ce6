import { describe, expect, vi } from "vitest";
import * as op from "../support/operations.ts";
import { test, testWith } from "../support/world.ts";

const EDIT = "mutation ($input: EditReplyInput!) { editReply(input: $input) { message { id } } }";

/** A person with two threads in one chat, whose provider meets every text that holds "bad" with the fault. */
async function chatWithBadText(world, channel: string, fault = { kind: "down" }) {
  if (channel === "sms") await world.host(["sms"], { canEdit: true });
  const person = await world.person(channel);
  const [a, b] = [await person.thread({ on: [channel] }), await person.thread({ on: [channel] })];
  await world.settled();
  const tries = { bad: 0 };
  world.providers[channel].script(({ text }) => (text.includes("bad") && ++tries.bad ? fault : null));
  return { person, a, b, tries, provider: world.providers[channel] };
}

async function waitOut(world, backoffs: number, interval = "5 min") {
  for (let round = 0; round < backoffs; round++) {
    await world.settled();
    await world.advance(interval);
    world.replica.core.hints.publishLocally(["outboundDue"]);
  }
  await world.settled();
}

const statesOf = async (person) => (await person.outcomes()).map((outcome) => outcome.split(" ")[0]);

describe("a text that is answered as if the provider were down", () => {
  testWith({ channels: ["telegram", "slack"] }).for([
    ["sms", "down"],
    ["sms", "credentialsRefused"],
    ["telegram", "down"],
    ["slack", "down"],
  ])("holds only its own thread, and fails once others pass: %s, %s", async ([channel, kind], { world }) => {
    const { person, a, b } = await chatWithBadText(world, channel, { kind });
    await world.reply(a, "bad");
    await world.reply(a, "behind it");
    await waitOut(world, 6);
    expect(await statesOf(person)).toEqual(["HELD", "HELD"]);

    // Its own delay is a minute by now, and the other thread does not wait for that.
    await world.reply(b, "other");
    await waitOut(world, 1, "1 s");
    expect(person.phone(channel)).toEqual(["other"]);
    await world.reply(b, "another");
    await person.expectPhone(channel, ["other", "another"]);

    await waitOut(world, 2);
    // A gateway cannot be asked whether it is up, so each strike takes a message that passes.
    const further = channel === "sms" ? ["a third"] : [];
    for (const text of further) await world.reply(b, text);
    await waitOut(world, further.length);
    expect(await person.outcomes()).toMatchObject({ 0: "FAILED PROVIDER_REFUSED" });
    expect(person.phone(channel)).toEqual(["other", "another", ...further, "behind it"]);
    const [failed] = await world.sql("select detail from delivery where state = 'FAILED'");
    expect(failed.detail).toMatch(/while the chat took other messages$/);
    expect((await person.setting(channel)).health.state).toBe("LINKED");
  });

  test("shields no other such text", async ({ world }) => {
    const { person, a, b } = await chatWithBadText(world, "sms");
    await world.reply(a, "bad");
    await world.reply(await person.thread({ on: ["sms"] }), "also bad");
    await waitOut(world, 10);
    // Each message that passes costs one of the two a strike.
    for (let round = 0; round < 6; round++) {
      await world.reply(b, "good");
      await waitOut(world, 3);
    }
    expect(await statesOf(person)).toEqual(["FAILED", "FAILED", ...Array(6).fill("SENT")]);
  });

  test("does not keep the chat to itself by being rate-limited", async ({ world }) => {
    const { person, a, b, provider } = await chatWithBadText(world, "sms", { kind: "busy", seconds: 0.1 });
    await world.reply(a, "bad");
    await world.reply(b, "other");
    await provider.chats.next(({ plain }) => plain.includes("other"));
    expect((await person.deliveries())[0].state).toBe("HELD");
  });

  test("holds no reply up as a notice", async ({ world }) => {
    const { person, a, provider } = await chatWithBadText(world, "sms");
    provider.script(({ text }) => (text.includes("reply") ? null : { kind: "down" }));
    await person.write("sms", "/help");
    await waitOut(world, 5);
    await world.reply(a, "reply");
    await waitOut(world, 1, "1 s");
    expect(person.phone("sms")).toEqual(["reply"]);
  });

  test("holds no answer up as a draft", async ({ world }) => {
    const { person, tries } = await chatWithBadText(world, "sms");
    await person.write("sms", "Hello");
    const turn = await world.assistant.subscribe(op.ON_TURN).next();
    await world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text: "bad" } });
    while (tries.bad < 4) await waitOut(world, 1, "4 s");
    await world.complete(turn, "Whole");
    await waitOut(world, 1, "1 s");
    expect(person.phone("sms")).toEqual(["Whole"]);
  });

  test("goes as a new message, if it is a correction whose edit keeps failing", async ({ world }) => {
    const { person, a, b } = await chatWithBadText(world, "telegram");
    const { id } = await world.reply(a, "500");
    await world.settled();
    const { transport } = world.replica.core.catalog.current.find("telegram");
    vi.spyOn(transport, "edit").mockResolvedValue({ kind: "unknown", detail: "HTTP 500" });
    await world.assistant.request(EDIT, { input: { id, text: "40" } });
    await world.reply(b, "other");
    await waitOut(world, 8);
    expect(person.phone("telegram")).toEqual(["500", "other", expect.stringMatching(/^Correct.*\n+40$/)]);
  });
});

describe("an outage", () => {
  test("fails nothing, though it lets a message through now and then", async ({ world }) => {
    const { person, a, b, provider } = await chatWithBadText(world, "sms");
    let passes = 0;
    provider.script(() => (passes > 0 && passes-- ? null : { kind: "down" }));
    const threads = [a, b, await person.thread({ on: ["sms"] }), await person.thread({ on: ["sms"] })];
    for (const thread of threads) await world.reply(thread, "owed");
    for (const _ of [1, 2]) {
      await waitOut(world, 12);
      passes = 1;
    }
    await waitOut(world, 20);
    expect((await statesOf(person)).toSorted()).toEqual(["HELD", "HELD", "SENT", "SENT"]);

    passes = 2;
    await waitOut(world, 1);
    expect(person.phone("sms")).toHaveLength(4);
  });

  test("of a gateway that begins after a suspect's first strike does not fail it", async ({ world }) => {
    const { person, a, b, provider } = await chatWithBadText(world, "sms");
    await world.reply(a, "bad");
    await world.reply(b, "other");
    await waitOut(world, 1, "1 s");
    expect(await world.sql("select from outbound where strikes > 0")).toHaveLength(1);
    provider.script(() => ({ kind: "down" }));
    await waitOut(world, 12);
    provider.script(() => null);
    await waitOut(world, 1);
    expect(person.phone("sms")).toEqual(["other", "bad"]);
  });

  test("that begins after a suspect's first strike does not fail it, where a ping can tell", async ({ world }) => {
    const { person, a, b, provider } = await chatWithBadText(world, "telegram");
    await world.reply(a, "bad");
    await world.reply(b, "other");
    await waitOut(world, 1, "1 s");
    expect(await world.sql("select from outbound where strikes > 0")).toHaveLength(1);
    provider.intercept(() => ({ status: 503, body: "" }));
    await waitOut(world, 12);
    provider.intercept(() => null);
    provider.script(() => null);
    await waitOut(world, 1);
    expect(person.phone("telegram")).toEqual(["other", "bad"]);
  });
});
