import { describe, expect } from "vitest";
import { EventStore } from "../../src/engine/inbox/store-events.ts";
import * as op from "../support/operations.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["whatsapp", "telegram", "slack"] });

/** Oldest first, without the link's own. */
async function inbound(world, channel) {
  await world.settled();
  const { nodes } = await world.admin.request(op.INBOUND_EVENTS, { channel });
  return nodes
    .toReversed()
    .slice(1)
    .map(({ outcome, reason }) => [outcome, reason].join(" ").trim());
}

const textsOf = (turn) => turn.messages.map(({ text }) => text);

describe("taking an event in", () => {
  test("a redelivery is a duplicate, and a handled event keeps no body", async ({ world }) => {
    const person = await world.person("telegram");
    for (const _ of [1, 2]) await person.write("telegram", "Once", { eventNumber: 7 });
    expect(await inbound(world, "telegram")).toEqual(["ACCEPTED", "DUPLICATE"]);
    expect(textsOf(await world.assistant.subscribe(op.ON_TURN).next())).toEqual(["Once"]);
    expect(await world.sql("select from inbound_event where body is not null")).toEqual([]);
  });

  test("while off, Slack's events are held, any other's rejected, and the other channels go on", async ({ world }) => {
    const person = await world.person("slack", "telegram", "whatsapp");
    const other = world.as("admin", "admin", await world.start());
    for (const channel of ["slack", "telegram"])
      await other.request(op.CONFIGURE, { input: { channel, enabled: false } });
    for (const text of ["one", "two"]) await person.write("slack", text);
    await person.write("telegram", "lost");
    await person.write("whatsapp", "goes on");
    expect(await inbound(world, "slack")).toEqual(["HELD channel_off", "HELD channel_off"]);
    expect(await inbound(world, "telegram")).toEqual(["REJECTED configuration_invalid"]);
    expect(await inbound(world, "whatsapp")).toEqual(["ACCEPTED"]);

    await other.request(op.CONFIGURE, { input: { channel: "slack", enabled: true } });
    expect(await inbound(world, "slack")).toEqual(["ACCEPTED", "ACCEPTED"]);
    const turns = world.assistant.subscribe(op.ON_TURN);
    expect([await turns.next(), await turns.next()].map(textsOf)).toEqual([["goes on"], ["one", "two"]]);
  });

  test("with acceptsInbound off a message is rejected, the chat is told once, and /unlink still works", async ({
    world,
  }) => {
    const person = await world.person("telegram");
    await person.reachable("telegram", true, false);
    for (const text of ["Hello", "Hello?", "/unlink", "Hello"]) await person.write("telegram", text);
    const told = [/not passed on/, /no longer linked/, /not linked/];
    await person.expectPhone(
      "telegram",
      told.map((words) => expect.stringMatching(words)),
    );
    expect(await inbound(world, "telegram")).toEqual([
      "REJECTED inbound_off",
      "REJECTED inbound_off",
      "ACCEPTED unlinked",
      "REJECTED unknown_sender",
    ]);
    expect(await person.threads()).toEqual([]);
  });

  test("an acknowledged event survives a replica that stops before handling it", async ({ world }) => {
    const person = await world.person("telegram");
    await world.configure("telegram", { behaviour: { answer: "TOOL" } });
    const blocker = await world.connection();
    await blocker.query("begin; lock table conversation");
    const doomed = world.use(await world.spawn());
    expect(await person.write("telegram", "Still there?")).toBe(200);
    await doomed.signal("SIGKILL");
    await blocker.query("commit");
    world.use(await world.start());
    expect(await world.assistant.subscribe(op.ON_TURN).next()).toMatchObject({
      answerMode: "TOOL",
      messages: [{ text: "Still there?" }],
    });
  });

  test("an event that cannot be stored is not acknowledged", async ({ world }) => {
    const person = await world.person("telegram");
    const back = await world.takeDatabaseAway();
    expect(await person.write("telegram", "Hello")).toBe(503);
    await back();
  });

  test("a change of the sender's id waits for what they wrote under the old one", async ({ world }) => {
    const person = await world.person("whatsapp");
    await world.configure("whatsapp", { enabled: false, holdWhileOff: true });
    await person.write("whatsapp", "Before");
    const [previous, current] = [person.address("whatsapp"), world.providers.whatsapp.addressOf(99)];
    await new EventStore(world.replica.core).store("whatsapp", [
      { kind: "addressChanged", id: "change", previous, current },
    ]);
    await expect.poll(() => inbound(world, "whatsapp")).toEqual(["HELD channel_off", "HELD earlier_events"]);
    await person.write("whatsapp", "After", { from: current });
    await world.configure("whatsapp", { enabled: true });

    await expect.poll(() => inbound(world, "whatsapp")).toEqual(["ACCEPTED", "ACCEPTED", "ACCEPTED"]);
    expect(textsOf(await world.assistant.subscribe(op.ON_TURN).next())).toEqual(["Before", "After"]);
  });

  test.for([
    ["unlinking", (person) => person.request(op.UNLINK, { input: { channel: "telegram" } })],
    ["erasure", (person) => person.request(op.ERASE, { input: { id: person.id } })],
  ])("a held message does not outlive %s", async ([, end], { world }) => {
    const person = await world.person("telegram");
    await world.configure("telegram", { enabled: false, holdWhileOff: true });
    await person.write("telegram", "A secret");
    const bodies = () => world.sql("select from inbound_event where body is not null");
    await world.settled();
    expect(await bodies()).toHaveLength(1);
    await end(person);
    expect(await bodies()).toEqual([]);
  });

  test("a gateway's calls for a stuck chat leave the pool to the other channels", async ({ world }) => {
    await world.host(["matrix"]);
    const [stuck, free] = [await world.person("matrix"), await world.person("whatsapp")];
    const blocker = await world.connection();
    await blocker.query("begin; select from person_channel where channel_id = 'matrix' for update");
    const calls = Array.from({ length: 20 }, () => stuck.write("matrix", "stuck"));
    await expect.poll(() => world.sql("select from inbound_event where body is not null")).toHaveLength(20);
    expect(await free.write("whatsapp", "free")).toBe(200);
    expect(textsOf(await world.assistant.subscribe(op.ON_TURN).next())).toEqual(["free"]);
    await blocker.query("commit");
    await Promise.all(calls);
  });

  test("a channel whose events are stuck holds up no other", async ({ world }) => {
    const stuck = [];
    for (let count = 0; count < 12; count++) stuck.push(await world.person("telegram"));
    const free = await world.person("whatsapp");
    const blocker = await world.connection();
    await blocker.query("begin; select from person_channel where channel_id = 'telegram' for update");
    for (const person of stuck) await person.write("telegram", "stuck");
    await free.write("whatsapp", "free");
    expect(textsOf(await world.assistant.subscribe(op.ON_TURN).next())).toEqual(["free"]);
    await blocker.query("commit");
  });

  test("a message says what its attachments were, and keeps text that Postgres would refuse", async ({ world }) => {
    const person = await world.person("telegram");
    const sender = person.address("telegram");
    const message = {
      kind: "message",
      sender,
      chat: sender,
      branch: null,
      route: {},
      personal: true,
      addressed: true,
      quoted: [],
    };
    await new EventStore(world.replica.core).store("telegram", [
      {
        ...message,
        id: "1",
        text: "Look\0 \ud83d",
        attachments: [{ kind: "photo" }, { kind: "file", name: "a\nb.pdf" }],
      },
      { ...message, id: "2", text: "", attachments: [{ kind: "other", name: "dice" }] },
      { ...message, id: "3", text: "Among ourselves", attachments: [], personal: false, addressed: false },
    ]);
    expect(await inbound(world, "telegram")).toEqual(["ACCEPTED", "ACCEPTED"]);
    expect(textsOf(await world.assistant.subscribe(op.ON_TURN).next())).toEqual([
      "[Photo]\n[File: a b.pdf]\nLook\ufffd \ufffd",
      "[Message that cannot be read here: dice]",
    ]);
  });
});
