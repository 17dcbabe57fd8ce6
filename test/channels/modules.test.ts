import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, onTestFinished, vi } from "vitest";
import { required } from "../../src/channels/kit/index.ts";
import { DIRECT } from "../../src/channels/kit/provider-agent.ts";
import { NEVER } from "../../src/channels/kit/testing/rig.ts";
import { telegram } from "../../src/channels/telegram/index.ts";
import { guardTransport } from "../../src/engine/catalog/guard.ts";
import { installChannels } from "../../src/server/settings/channels.ts";
import { createLog } from "../../src/telemetry/log.ts";
import { scratchFolder } from "../support/scratch.ts";
import { test } from "../support/world.ts";

const log = createLog("silent");
const least = { render: () => [], send: async () => ({ kind: "accepted", providerId: null }) };
const sms = { id: "sms", label: "SMS", create: () => least };
const install = (environment, ...further) =>
  installChannels({ environment, proxy: DIRECT }, { log, publicUrl: null }, further);

describe("loading", () => {
  test("built-in names are taken in any case, and a path as it is written", async () => {
    const path = join(scratchFolder(), "My SMS.mjs");
    writeFileSync(path, 'export default { id: "sms", label: "SMS", create: () => ({ render() {}, send() {} }) }');
    const modules = await install({ THREADCAST_CHANNELS: `Telegram SLACK, ${relative(".", path)},` });
    expect(modules.map(({ module, transport }) => `${module.id} ${!!transport}`)).toEqual([
      "slack false",
      "telegram false",
      "sms true",
    ]);
    await expect(install({ THREADCAST_CHANNELS: "./Absent.mjs" })).rejects.toThrow(/Absent\.mjs.*not found/);
  });

  test.for([
    [{ id: "telegram" }, /id "telegram" is taken/],
    [{ id: "web" }, /id "web" is taken/],
    [{ icon: '"><script>' }, /sms.*icon/],
    [{ color: "url(x)" }, /sms.*color/],
    [{ label: { de: "SMS" } }, /sms.*label/],
    [{ create: () => ({ render() {} }) }, /sms.*send: must be a function/],
    [{ variables: { SMS_A: required, SMS_B: required } }, /SMS_B: must be set/],
  ])("a module with %o stops the start", async ([change, message]) => {
    await expect(install({ SMS_A: "a" }, { ...sms, ...change })).rejects.toThrow(message);
  });

  test("a provider's pace holds only at its own address", async () => {
    const paceAt = async (url) =>
      (await install({ THREADCAST_CHANNELS: "telegram", TELEGRAM_BOT_TOKEN: "1:a", TELEGRAM_API_URL: url }))[0]
        .transport.sendsPerSecond;
    expect([await paceAt(undefined), await paceAt("http://127.0.0.1:1")]).toEqual([30, undefined]);
  });
});

describe("a faulty module", () => {
  const guarded = (members) => guardTransport({ ...least, ...members }, log, DIRECT);

  test("is done without, or fails the call", async () => {
    const junk = async () => ({ kind: "events", events: [{ kind: "message", id: "1" }] });
    const transport = guarded({
      buttons: () => 7,
      canEdit: () => Promise.reject(),
      linkUrl: async () => "javascript:x",
      receive: junk,
      render: () => "x",
    });
    expect([transport.buttons(), transport.canEdit(), await transport.linkUrl()]).toEqual([null, false, null]);
    expect(() => transport.render()).toThrow("malformed");
    await expect(transport.receive({})).rejects.toThrow("events.0.sender");
  });

  test("that hangs is given up", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const sending = guarded({ send: () => new Promise(() => {}) })
      .send({}, NEVER)
      .catch(String);
    await vi.advanceTimersByTimeAsync(62_000);
    expect(await sending).toContain("did not return in time");
  });
});

test.for([
  [3_600_000, "SENT", 4],
  [1, "UNCONFIRMED", 2],
])(
  "sends that are idempotent for %i ms end as %s after lost answers",
  async ([idempotentForMs, state, tries], { world }) => {
    const person = await world.person("telegram");
    const threadId = await person.thread({ on: ["telegram"] });
    await world.settled();
    const keys = [];
    const send = async ({ key }) => (keys.push(key) < 4 ? { kind: "unknown", detail: "Lost" } : least.send());
    const create = (...given) => ({ ...telegram.create(...given), idempotentForMs, send });
    await world.restart({ THREADCAST_CHANNELS: "none" }, { channels: [{ ...telegram, create }] });
    await world.reply(threadId, "Once");
    const ending = async () => {
      await world.advance("1 minute");
      return (await person.deliveries())[0].state;
    };
    await expect.poll(ending).toBe(state);
    expect(keys).toEqual(Array(tries).fill(keys[0]));
  },
);

test("a module cannot take the id of a channel that a gateway serves", async ({ world }) => {
  await world.host(["sms"]);
  await expect(world.start({}, { channels: [sms] })).rejects.toThrow(/sms.*id is taken/);
});

test("a built-in module leaves its id to a hosted channel, until it is set up and no gateway serves that", async ({
  world,
}) => {
  const { telegram: provider } = world.providers;
  await world.restart({ THREADCAST_CHANNELS: "none" });
  await world.host(["telegram", "slack"]);
  const person = await world.person("telegram");
  const threadId = await person.thread({ on: ["telegram"] });

  await world.restart();
  await world.reply(threadId, "Still here");
  await expect.poll(() => person.phone("telegram").join()).toContain("Still here");
  expect(world.logs.join()).toContain("its module is not used");
  expect(world.replica.core.catalog.current.find("telegram").transport.poll).toBeUndefined();

  world.providers.telegram = provider;
  await world.admin.request('mutation { deleteGateway(input: { id: "gateway" }) { __typename } }');
  const isHosted = (id) => world.replica.core.catalog.current.find(id).isHosted;
  expect([isHosted("telegram"), isHosted("slack")]).toEqual([false, true]);
});

test("a module that hangs in all its slots holds up no other channel", async ({ world }) => {
  const people = [await world.person("telegram", "whatsapp"), await world.person("telegram")];
  const threads = await Promise.all(people.map((person) => person.thread({ on: ["telegram"] })));
  await people[0].toggle(threads[0], "whatsapp", true);
  await world.settled();
  const hanging = [];
  const send = () => new Promise((resolve) => hanging.push(resolve));
  const channels = [{ ...telegram, create: (...given) => ({ ...telegram.create(...given), send }) }];
  await world.restart({ THREADCAST_CHANNELS: "whatsapp", THREADCAST_SEND_CONCURRENCY: "2" }, { channels });
  for (const threadId of threads) await world.reply(threadId, "First");
  await expect.poll(() => hanging).toHaveLength(2);

  await world.reply(await people[0].thread({ on: ["whatsapp"] }), "Second");
  await expect.poll(() => people[0].phone("whatsapp").join()).toMatch(/First.*Second/s);
  expect(hanging).toHaveLength(2);
  for (const resolve of hanging) resolve(least.send());
});

test("a notice whose answer was lost is repeated under its key, where sends are idempotent", async ({ world }) => {
  const person = await world.person("telegram");
  await world.settled();
  const keys = [];
  const send = async ({ key }) => (keys.push(key) < 3 ? { kind: "unknown", detail: "Lost" } : least.send());
  const create = (...given) => ({ ...telegram.create(...given), idempotentForMs: 7 * 24 * 3_600_000, send });
  await world.restart({ THREADCAST_CHANNELS: "none" }, { channels: [{ ...telegram, create }] });
  await person.write("telegram", "/new");
  await expect.poll(() => keys).not.toEqual([]);
  const ending = async () => {
    await world.advance("1 minute");
    return world.sql("select from outbound where key = $1 and state <> 'SENT'", [keys[0]]);
  };
  await expect.poll(ending).toEqual([]);
  expect(keys).toEqual(Array(3).fill(keys[0]));
});

test("a provider's pace holds over all chats, and a reply that waits for its turn can still be stopped", async ({
  world,
}) => {
  const people = [await world.person("telegram", "whatsapp"), await world.person("telegram")];
  const [first, second] = await Promise.all(people.map((person) => person.thread({ on: ["telegram"] })));
  const bystander = await people[0].thread({ on: ["whatsapp"] });
  await world.settled();
  const restartAt = (sendsPerSecond) => {
    const create = (...given) => ({ ...telegram.create(...given), sendsPerSecond });
    return world.restart({ THREADCAST_CHANNELS: "whatsapp" }, { channels: [{ ...telegram, create }] });
  };
  const shown = (channel) => people.flatMap((person) => person.phone(channel)).join();

  await restartAt(0.001);
  await world.reply(first, "Alpha");
  await expect.poll(() => shown("telegram")).toContain("Alpha");
  for (const threadId of [first, second]) await world.reply(threadId, "Beta");
  await world.reply(bystander, "Gamma");
  await expect.poll(() => shown("whatsapp")).toContain("Gamma");
  await people[0].toggle(first, "telegram", false);
  await world.replica.stop();
  expect(shown("telegram")).not.toContain("Beta");
  expect(await world.sql("select from outbound where state = 'SENDING'")).toEqual([]);

  await restartAt(20);
  await world.reply(second, `${"Long. ".repeat(1000)}Omega`);
  await people[0].write("telegram", "/new");
  await expect.poll(() => people[1].phone("telegram").join()).toMatch(/Beta.*Omega/s);
  await expect.poll(() => people[0].phone("telegram").join()).toMatch(/new (thread|conversation)/i);
  expect(people[0].phone("telegram").join()).not.toContain("Beta");
});
