import { describe, expect } from "vitest";
import { failNext, stall } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import { freePort } from "../support/ports.ts";
import { test } from "../support/world.ts";
import { pushingThread } from "./support.ts";

const LONG = ["a", "b", "c"].map((letter) => letter.repeat(3000));

describe("what the provider answers", () => {
  test("a retry that comes before the link has healed leaves the chance to retry", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    failNext(provider, { kind: "addressRefused" });
    await world.reply(thread, "Refused");
    await world.settled();
    const [{ id }] = await person.deliveries();
    await person.request(op.RETRY, { input: { id } });
    await person.write("telegram", "/stop");
    await world.settled();
    await person.request(op.RETRY, { input: { id } });
    expect(await person.outcomes()).toEqual(["FAILED LINK_REJECTED", "SKIPPED LINK_REJECTED", "SENT PUSHED"]);
    await expect(person.request(op.RETRY, { input: { id } })).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("down, with postReply called three times under one key: one message, one copy once it is back", async ({
    world,
  }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    provider.script(() => ({ kind: "down" }));
    const replies = await Promise.all([1, 2, 3].map(() => world.reply(thread, "once", { key: "k" })));
    expect(new Set(replies.map(({ id }) => id)).size).toBe(1);
    expect(await person.outcomes()).toEqual(["HELD PROVIDER_UNAVAILABLE"]);
    expect((await person.setting("telegram")).health).toEqual({
      state: "UNDETERMINED",
      sentence: "Could not check. Replies may still be sent.",
    });

    provider.script(() => null);
    await expect.poll(() => person.outcomes()).toEqual(["SENT HEALTH_UNDETERMINED"]);
    await person.expectPhone("telegram", ["once"]);
    expect((await person.setting("telegram")).health.state).toBe("LINKED");
  });

  test("a refused connection is an ordinary retry", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    await world.restart({ TELEGRAM_API_URL: `http://127.0.0.1:${await freePort()}` });
    await world.reply(thread, "hello");
    expect(await person.outcomes()).toEqual(["HELD PROVIDER_UNAVAILABLE"]);
    await world.restart();
    await provider.chats.next(({ plain }) => plain.includes("hello"));
  });

  test("a connection cut after the request is sent once more, and a second cut ends as UNCONFIRMED", async ({
    world,
  }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    const cut = { kind: "noAnswer", arrives: false };
    const attempts = failNext(provider, cut, null, cut, cut);
    for (const text of ["one", "two", "three"]) await world.reply(thread, text);
    for (const _ of ["the repeat of one", "the repeat of two", "three"]) {
      await world.settled();
      await world.advance("1 min");
    }
    const outcomes = await person.outcomes();
    expect(outcomes).toEqual(["SENT PUSHED", "UNCONFIRMED OUTCOME_UNKNOWN", "SENT PUSHED"]);
    expect(attempts).toHaveLength(5);
    await person.expectPhone("telegram", ["one", "three"]);
  });

  test("a refused address is tried once, through two restarts, and writing from it heals the link", async ({
    world,
  }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    const attempts = failNext(provider, { kind: "addressRefused" });
    await world.reply(thread, "refused");
    await world.settled();
    await world.restart();
    await world.restart();
    await world.reply(thread, "skipped");
    expect(await person.outcomes()).toEqual(["FAILED LINK_REJECTED", "SKIPPED LINK_REJECTED"]);
    expect([attempts.length, (await person.setting("telegram")).health.state]).toEqual([1, "REJECTED"]);

    await person.write("telegram", "I am back");
    await world.settled();
    expect((await person.setting("telegram")).health.state).toBe("LINKED");
  });

  test("a reply that WhatsApp calls undeliverable fails alone, and the next one arrives", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "whatsapp");
    failNext(provider, { kind: "addressRefused" });
    await world.reply(thread, "undeliverable");
    await world.reply(thread, "next");
    await person.expectPhone("whatsapp", ["next"]);
    expect((await person.outcomes())[0]).toBe("FAILED PROVIDER_REFUSED");
    expect((await person.setting("whatsapp")).health.state).toBe("LINKED");
  });

  test("refused credentials hold the reply, blame no link, and show the token nowhere", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "whatsapp");
    provider.script(() => ({ kind: "credentialsRefused" }));
    await world.reply(thread, "held");
    expect(await person.outcomes()).toEqual(["HELD CREDENTIALS_REFUSED"]);
    expect((await person.setting("whatsapp")).health.state).toBe("UNDETERMINED");
    const [{ detail }] = await person.deliveries();
    expect(detail).toContain("190");
    expect([detail, ...world.logs].join()).not.toContain(world.env.WHATSAPP_ACCESS_TOKEN);
  });

  test("a refused message fails, the lane moves on, and its owner can retry it once", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    failNext(provider, { kind: "messageRefused" });
    await world.reply(thread, "one");
    await world.reply(thread, "two");
    expect(await person.outcomes()).toEqual(["FAILED PROVIDER_REFUSED", "SENT PUSHED"]);

    const [failed, sent] = await person.deliveries();
    expect([failed.retryable, sent.retryable]).toEqual([true, false]);
    const { delivery } = await person.request(op.RETRY, { input: { id: failed.id } });
    expect(delivery.replaces).toBe(failed.id);
    for (const { id } of [failed, sent])
      await expect(person.request(op.RETRY, { input: { id } })).rejects.toMatchObject({ code: "CONFLICT" });
    await person.expectPhone("telegram", ["two", "one"]);
  });

  test("a retry repeats no part that was accepted", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    failNext(provider, null, { kind: "busy", seconds: 60 });
    await world.reply(thread, LONG.join("\n\n"));
    await world.settled();
    await person.request(op.UPDATE_THREAD, { input: { id: thread, title: "x".repeat(300) } });
    await world.advance("61 s");
    await person.expectPhone("telegram", LONG);
    expect(await person.deliveries()).toMatchObject([{ state: "SENT", partsSent: 3, attempts: 2 }]);
  });

  test("after ten parts the last says that the rest is in the portal", async ({ world }) => {
    const { person, thread } = await pushingThread(world, "telegram");
    await world.restart({ THREADCAST_PUBLIC_URL: "https://portal.example/" });
    await world.reply(thread, "word ".repeat(20_000));
    await world.settled();
    expect(person.phone("telegram")).toHaveLength(10);
    expect(person.phone("telegram")[9]).toContain(
      `The rest is in the portal: https://portal.example/#/threads/${thread}`,
    );
  });

  test("a held reply expires after a day", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "telegram");
    failNext(provider, { kind: "busy", seconds: 3600 });
    await world.reply(thread, "stale");
    await world.settled();
    await world.advance("25 hours");
    expect(await person.outcomes()).toEqual(["SKIPPED EXPIRED"]);
    expect(await person.deliveries()).toMatchObject([{ retryable: true }]);
  });
});

describe("WhatsApp", () => {
  const sent = (provider, text) => provider.chats.next(({ plain }) => plain.includes(text));

  test("receipts move a delivery forward in any order, and never back", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "whatsapp");
    const events = person.subscribe(op.ON_EVENT, { after: (await person.request(op.CURSORS)).latest });
    await world.reply(thread, "hello");
    const { id } = await sent(provider, "hello");
    await world.settled();
    for (const status of ["read", "delivered", "sent"]) {
      await provider.sendStatus(id, status);
      await world.settled();
    }
    await events.next(({ state }) => state === "READ");
    expect(events.seen.map(({ state }) => state)).toEqual(["PENDING", "SENT", "READ"]);
    expect(await person.outcomes()).toEqual(["READ PUSHED"]);
  });

  test("a receipt that comes before its send is recorded still counts, after SENT", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "whatsapp");
    const events = person.subscribe(op.ON_EVENT, { after: (await person.request(op.CURSORS)).latest });
    const slow = stall(provider);
    await world.reply(thread, "hello");
    await slow.reached;
    const blocker = await world.connection();
    await blocker.query("begin; select from lane for update");
    slow.open();
    await provider.sendStatus((await sent(provider, "hello")).id, "delivered");
    await blocker.query("commit");
    await events.next(({ state }) => state === "DELIVERED");
    expect(events.seen.map(({ state }) => state)).toEqual(["PENDING", "SENT", "DELIVERED"]);
  });

  test("a receipt settles a send whose outcome was unknown, so it is not repeated", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "whatsapp");
    failNext(provider, { kind: "noAnswer", arrives: true });
    await world.reply(thread, "hello");
    expect(await person.outcomes()).toEqual(["HELD OUTCOME_UNKNOWN"]);
    await provider.sendStatus((await sent(provider, "hello")).id, "delivered");
    expect(await person.outcomes()).toEqual(["DELIVERED PUSHED"]);
    await person.expectPhone("whatsapp", ["hello"]);
  });

  test("a closed window holds replies, asks once to be reopened, and lets them follow in order", async ({ world }) => {
    const { person, thread } = await pushingThread(world, "whatsapp");
    await world.restart({ WHATSAPP_TEMPLATE: "reopen" });
    await world.advance("25 hours");
    await world.reply(thread, "one");
    await world.reply(thread, "two");
    expect(await person.outcomes()).toEqual(["HELD WINDOW_CLOSED", "HELD WINDOW_CLOSED"]);
    await person.expectPhone("whatsapp", ["[template reopen, en]"]);

    await person.write("whatsapp", "Here I am");
    await person.expectPhone("whatsapp", ["[template reopen, en]", "one", "two"]);
  });

  test("a part that is accepted and then dropped for the window is sent again, alone", async ({ world }) => {
    const { person, thread, provider } = await pushingThread(world, "whatsapp");
    await world.reply(thread, LONG.join("\n\n"));
    await world.settled();
    await provider.sendStatus((await sent(provider, "bbb")).id, { failed: 131047 });
    expect(await person.outcomes()).toEqual(["FAILED WINDOW_CLOSED", "HELD WINDOW_CLOSED"]);
    await person.write("whatsapp", "Here I am");
    await person.expectPhone("whatsapp", [...LONG, LONG[1]]);
  });
});
