import { expect, onTestFinished, test } from "vitest";
import { discord } from "../../../src/channels/discord/index.ts";
import { startDiscordSandbox } from "../../../src/channels/discord/sandbox/index.ts";
import { NEVER, transportOf } from "../../../src/channels/kit/testing/rig.ts";

/** A transport whose polls the test makes itself. `stored` is the cursor as the database would hold it. */
async function start(setUp = {}) {
  const sandbox = await startDiscordSandbox();
  onTestFinished(sandbox.close);
  const { gateway } = sandbox;
  Object.assign(gateway, setUp);
  function replica(env = {}) {
    const transport = transportOf(discord, { ...sandbox.env, ...env });
    onTestFinished(transport.close);
    return transport;
  }
  const rig = {
    sandbox,
    gateway,
    replica,
    transport: replica(),
    stored: null,
    write: (text: string, more = {}) => sandbox.write({ from: sandbox.addressOf(1), text, ...more }),
    async poll(signal = NEVER) {
      const { events, cursor } = await rig.transport.poll(rig.stored, signal);
      rig.stored = cursor;
      return events.map(({ text }) => text);
    },
    /** Polls and stores until this text has come. Resolves with all that came. */
    async until(text: string, signal = NEVER) {
      const texts = [];
      while (!texts.includes(text)) texts.push(...(await rig.poll(signal)));
      return texts;
    },
  };
  return rig;
}

test("what is not stored is offered again, also to the next replica, and a press is acknowledged only afterwards", async () => {
  const rig = await start();
  const claim = new AbortController();
  await rig.poll(claim.signal);
  await rig.write("", { buttonId: "yes" });
  const offered = await rig.transport.poll(rig.stored, claim.signal);
  expect(offered.events).toMatchObject([{ buttonId: "yes" }]);
  expect(await rig.transport.poll(rig.stored, claim.signal)).toEqual(offered);
  claim.abort();
  await expect.poll(() => rig.gateway.openSockets()).toBe(0);
  expect(rig.sandbox.acknowledged).toEqual([]);

  await rig.write("Meanwhile");
  rig.transport = rig.replica();
  expect(await rig.until("Meanwhile")).toEqual(["", "Meanwhile"]);
  await rig.write("Later");
  await rig.until("Later");
  await expect.poll(() => rig.sandbox.acknowledged).toEqual([offered.events[0].id]);
  expect(rig.gateway.identifies).toBe(1);
});

test.each(["reconnect", "cut", 4000, 4008] as const)("a socket that ends (%s) is resumed", async (how) => {
  const rig = await start();
  await rig.poll();
  rig.gateway.disconnect(how);
  for (const text of ["One", "Two"]) await rig.write(text);
  expect([await rig.until("Two"), rig.gateway.identifies]).toEqual([["One", "Two"], 1]);
});

test("a session whose own address is gone is resumed at the general one", async () => {
  const rig = await start({ hasResumeAddress: false });
  await rig.poll();
  rig.gateway.disconnect("cut");
  await rig.write("Meanwhile");
  await expect(rig.until("Meanwhile")).rejects.toThrow(/gateway cannot be read/);
  expect([await rig.until("Meanwhile"), rig.gateway.identifies]).toEqual([["Meanwhile"], 1]);
});

test("a session is not taken to another API", async () => {
  const [rig, other] = [await start(), await start()];
  await rig.poll();
  other.stored = rig.stored;
  await other.poll();
  expect(other.gateway.identifies).toBe(1);
});

test("more events than a replica will hold all come, in order", async () => {
  const rig = await start();
  await rig.poll();
  const texts = Array.from({ length: 1100 }, (_, index) => `Message ${index}`);
  for (const text of texts) await rig.write(text);
  await expect.poll(() => rig.gateway.openSockets()).toBe(0);
  expect([await rig.until("Message 1099"), rig.gateway.identifies]).toEqual([texts, 1]);
});

test("a heartbeat is sent when asked for, and names the last event that is stored", async () => {
  const rig = await start({ heartbeatIntervalMs: 2 ** 30 });
  await rig.poll();
  await rig.write("Not stored");
  await rig.transport.poll(rig.stored, NEVER);
  rig.gateway.askForHeartbeat();
  await expect.poll(() => rig.gateway.heartbeats).toEqual([1]);
});

test("a socket that answers no heartbeat is given up", async () => {
  const rig = await start();
  await rig.poll();
  Object.assign(rig.gateway, { heartbeatIntervalMs: 10, answersHeartbeats: false }).disconnect("cut");
  while (rig.gateway.heartbeats.length === 0) await rig.poll().catch(() => {});
  await expect.poll(() => rig.gateway.openSockets()).toBe(0);
});

test("after a final close code, the gateway is not called again", async () => {
  const rig = await start();
  await rig.poll();
  rig.gateway.disconnect(4004);
  for (let polls = 0; polls < 2; polls++) await expect(rig.poll()).rejects.toThrow(/4004.*doctor/);
  expect(rig.gateway.identifies).toBe(1);
});

test("an Identify whose intents are refused is not repeated", async () => {
  const rig = await start({ allowsContent: false });
  rig.sandbox.intercept(({ url }) =>
    url.pathname.endsWith("/applications/@me") ? { json: { id: "1", flags: 1 << 19 } } : null,
  );
  for (let polls = 0; polls < 2; polls++) await expect(rig.poll()).rejects.toThrow(/4014/);
  expect(rig.gateway.identifies).toBe(1);
});

test("the day's last sessions are not used, and doctor says why", async () => {
  const rig = await start({ identifies: 980 });
  await expect(rig.poll()).rejects.toThrow(/only 20 more sessions/);
  expect(await rig.transport.check(NEVER)).toEqual([expect.stringMatching(/only 20 more sessions.*1440 minutes/)]);
  expect(rig.gateway.identifies).toBe(980);
});

test("the Message Content intent is asked for only while it is allowed, and mentions need none", async () => {
  const rig = await start();
  await rig.poll();
  Object.assign(rig.gateway, { allowsContent: false }).disconnect(4014);
  while (rig.gateway.identifies < 2) await rig.poll();
  await rig.write("Not for the bot", { group: "team", forwarded: true });
  await rig.write("Hello", { group: "team" });
  expect([await rig.until("Hello"), rig.gateway.identifies]).toEqual([["Hello"], 2]);
});

test("an intent that has been switched on since the session began starts a new one", async () => {
  const rig = await start({ allowsContent: false });
  await rig.poll();
  rig.gateway.allowsContent = true;
  rig.transport = rig.replica();
  await rig.poll();
  await rig.write("LINK 7KQ4-M2XD", { group: "team", forwarded: true });
  expect([await rig.until("LINK 7KQ4-M2XD"), rig.gateway.identifies]).toEqual([["LINK 7KQ4-M2XD"], 2]);
});
