import { describe, expect } from "vitest";
import { PORTAL } from "../../src/vocabulary/portal.ts";
import { failNext } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: [] });

let eventCount = 0;

/** The gateway's own calls. */
function callsOf(world) {
  const api = world.as("gateway", "gateway");
  return {
    announce: async (input) => (await api.request(op.ANNOUNCE, { input })).connection,
    async receive(connectionId, channel, text, sender = "customer-1") {
      const input = {
        connectionId,
        channel,
        text,
        sender,
        conversationId: sender,
        personal: true,
        eventId: String(++eventCount),
      };
      return (await api.request(op.RECEIVE, { input })).event;
    },
  };
}

const sendsOf = (gateway) =>
  gateway.operations.filter(({ type, data }) => type === "message.send" && !data.text.includes("now linked"));

describe("hosted channels", () => {
  test("a personal chat that has become a group gets no push until its owner writes from another", async ({
    world,
  }) => {
    await world.host(["matrix"]);
    const person = await world.person("matrix");
    const thread = await person.thread({ on: ["matrix"] });
    const own = person.address("matrix");
    const receive = (message) =>
      world.as("gateway", "gateway").request(op.RECEIVE, {
        input: { connectionId: "c1", channel: "matrix", eventId: message.sender, text: "Hello", ...message },
      });
    await receive({ conversationId: own, sender: "a newcomer", personal: false });
    await world.reply(thread, "Private");
    await receive({ conversationId: "a new room", sender: own, personal: true });
    await world.reply(thread, "Later");

    await person.expectPhone("matrix", []);
    expect(person.phone("matrix", "a new room")).toEqual(["Later"]);
    expect(await person.outcomes()).toEqual(["SKIPPED LINK_REJECTED", "SENT PUSHED"]);
  });

  test("one works with no settings of its own: it links, answers, pushes and takes quotes", async ({ world }) => {
    const gateway = await world.host(["matrix"]);
    const person = await world.person("matrix");
    const turns = world.assistant.subscribe(op.ON_TURN);
    await person.write("matrix", "Hello");
    await world.complete(await turns.next(), "**Hi**");
    const pushing = await person.thread({ on: ["matrix"] });
    await world.settled();
    await world.reply(pushing, "Pushed");
    await person.expectPhone("matrix", ["**Hi**", "Pushed"]);

    await person.write("matrix", "About that", { quoting: sendsOf(gateway)[1].webhookId });
    expect((await turns.next()).thread.id).toBe(pushing);
  });

  test("a connection that announces nothing posts and rotates", async ({ world }) => {
    await world.host(["matrix"]);
    expect(await callsOf(world).announce({ id: "bare" })).toEqual({
      provider: null,
      behaviour: { answer: "POST", replyTool: null, session: "ROTATE" },
    });
  });

  test("an event that comes before its connection's announcement gets the announced behaviour", async ({ world }) => {
    await world.host(["matrix"]);
    await world.person("matrix");
    const { announce, receive } = callsOf(world);
    expect(await receive("late", "matrix", "Early")).toEqual({ outcome: "HELD", reason: "unknown_connection" });
    await announce({ id: "late", behaviour: { answer: "TOOL", replyTool: "reply_matrix" } });
    expect(await world.assistant.subscribe(op.ON_TURN).next()).toMatchObject({
      answerMode: "TOOL",
      replyTool: "reply_matrix",
    });
  });

  test("an event whose connection is never announced is rejected after a day", async ({ world }) => {
    await world.host(["matrix"]);
    await callsOf(world).receive("never", "matrix", "Hello");
    await world.advance("24 hours");
    await world.settled();
    expect((await world.admin.request(op.INBOUND_EVENTS)).nodes).toMatchObject([
      { outcome: "REJECTED", reason: "unknown_connection" },
    ]);
  });

  test("two providers on one gateway each use only their own connections", async ({ world }) => {
    const gateway = await world.host(["matrix", "irc"], { provider: "matrix" });
    const { announce, receive } = callsOf(world);
    await announce({ id: "c2", provider: "irc" });
    const person = await world.person("matrix");
    await receive("c2", "irc", await person.code("irc"));
    expect(await receive("c2", "matrix", "Crossed")).toEqual({ outcome: "REJECTED", reason: "wrong_provider" });
    const thread = await person.thread({ on: ["matrix", "irc"] });
    const lines = async (text) => {
      await world.settled();
      return sendsOf(gateway)
        .filter(({ data }) => data.text.includes(text))
        .map(({ data }) => `${data.channel} ${data.connectionId}`)
        .sort();
    };
    await world.reply(thread, "first");
    expect(await lines("first")).toEqual(["irc c2", "matrix c1"]);

    await announce({ id: "c1", provider: "irc" });
    await world.reply(thread, "second");
    expect(await lines("second")).toEqual(["irc c2"]);
    expect((await person.outcomes({ channelId: "matrix" }))[1]).toBe("HELD PROVIDER_UNAVAILABLE");
    await announce({ id: "c3", provider: "matrix" });
    expect(await lines("second")).toEqual(["irc c2", "matrix c3"]);
  });

  test("a part keeps its webhook id across retries, and 410 rejects the link", async ({ world }) => {
    const gateway = await world.host(["matrix"], { maxTextLength: 200 });
    const person = await world.person("matrix");
    failNext(gateway, { kind: "noAnswer", arrives: true }, null, { kind: "addressRefused" });
    await world.reply(await person.thread({ on: ["matrix"] }), `${"a".repeat(150)}\n\n${"b".repeat(150)}`);
    expect(await person.outcomes()).toEqual(["HELD OUTCOME_UNKNOWN"]);
    await world.advance("1 min");
    expect(await person.outcomes()).toEqual(["FAILED LINK_REJECTED"]);
    const [first, repeat, second] = sendsOf(gateway).map(({ webhookId }) => webhookId);
    expect([repeat === first, second === first]).toEqual([true, false]);
  });

  test("a gateway may hand in events only for the hosted channels that it serves", async ({ world }) => {
    await world.host(["matrix"]);
    await world.admin.request(op.PUT_CHANNEL, { input: { id: "irc", label: "IRC" } });
    for (const channel of ["irc", "telegram", "web"]) {
      await expect(callsOf(world).receive("c1", channel, "Hello")).rejects.toMatchObject({ code: "FORBIDDEN" });
    }
    const unknown = world.as("other", "gateway").request(op.ANNOUNCE, { input: { id: "c1" } });
    await expect(unknown).rejects.toMatchObject({ code: "FORBIDDEN" });
    expect((await world.admin.request(op.INBOUND_EVENTS)).nodes).toEqual([]);
  });

  test("a secret is shown once, and a module's id can be hosted only where the module is left out or not set up", async ({
    world,
  }) => {
    const { url } = await world.host(["matrix"]);
    expect(await world.admin.request(op.PUT_GATEWAY, { input: { id: "gateway", url, channels: ["matrix"] } })).toEqual({
      secret: null,
    });
    const host = (id) => world.admin.request(op.PUT_CHANNEL, { input: { id, label: "Hosted" } });
    for (const id of ["browser", PORTAL])
      await expect(host(id)).rejects.toMatchObject({ code: "BAD_USER_INPUT", field: "id" });
    // Slack's module is installed, but not set up.
    expect((await host("slack")).channel).toEqual({ id: "slack", available: false });
    await world.restart({ THREADCAST_CHANNELS: "telegram" });
    expect((await host("browser")).channel).toEqual({ id: "browser", available: false });
  });
});
