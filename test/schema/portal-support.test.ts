import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { describe as describeFile } from "../../src/engine/files/describe.ts";
import * as op from "../support/operations.ts";
import type { Person } from "../support/person.ts";
import { World } from "../support/world.ts";

let world: World;
beforeAll(async () => {
  world = await World.create({ channels: ["telegram"] });
});
afterAll(() => world.close());

describe("searching threads", () => {
  const SEARCH = `query ($search: String, $all: Boolean) {
    me { threads(search: $search, includeArchived: $all) { nodes { title } } }
  }`;
  const TITLES = ["Übersicht Straße", "100% [done]_ a\\b ^.*", "ΟΔΟΣ Отчёт 東京 🚀", "Trip", "Łódź Ørsted Æbleø Đà"];
  let person: Person;
  const found = async (search: string, all = false) =>
    (await person.request(SEARCH, { search, all })).threads.nodes.map(({ title }) => title);

  beforeAll(async () => {
    person = await world.person();
    for (const title of TITLES) await person.thread({ title, topics: title === "Trip" ? ["context:home/Lisboa"] : [] });
    await (await world.person()).thread({ title: "Trip of somebody else" });
  });

  test.each([
    ["übersicht", 0],
    ["  STRASSE   ubers ", 0],
    ["U\u0308BERSICHT STRAẞE", 0],
    ["%", 1],
    ["[DONE]_", 1],
    ["a\\b", 1],
    ["^.*", 1],
    ["οδός отчет", 2],
    ["京 🚀", 2],
    ["ｔｒｉｐ", 3],
    ["trip home/lisb", 3],
    ["lodz orsted", 4],
    ["ŁÓDŹ ørsted aebleo da", 4],
  ])("%j finds its thread and no other", async (search, index) => {
    expect(await found(search)).toEqual([TITLES[index]]);
  });

  test("every word must occur, a blank search lists all, and archived threads come on request", async () => {
    expect(await found("trip übersicht")).toEqual([]);
    expect(await found(" ")).toEqual(TITLES.toReversed());
    await person.request(op.UPDATE_THREAD, { input: { id: await person.thread({ title: "Old" }), archived: true } });
    expect([await found("old"), await found("old", true)]).toEqual([[], ["Old"]]);
  });
});

test("a browser's language and zone apply only where the person has none", async () => {
  const INIT = `mutation ($input: InitPreferencesInput!) {
    initPreferences(input: $input) { person { preferences { locale timeZone } } }
  }`;
  const init = async (person: Person, locale: string, timeZone: string) =>
    Object.values((await person.request(INIT, { input: { locale, timeZone } })).person.preferences);
  const [fresh, english, quiet] = [await world.person("telegram"), await world.person(), await world.person()];
  await english.prefer({ locale: "en" });
  await quiet.prefer({ quietHours: { from: "22:00", until: "07:00" } });

  expect(await init(fresh, "de-AT", "Asia/Tokyo")).toEqual(["de-AT", "Asia/Tokyo"]);
  expect(await init(fresh, "en-US", "Europe/Paris")).toEqual(["de-AT", "Asia/Tokyo"]);
  expect(await init(english, "de", "Asia/Tokyo")).toEqual(["en", "Asia/Tokyo"]);
  expect(await init(quiet, "de", "Asia/Tokyo")).toEqual(["de", "UTC"]);
});

test("a cancelled code links nothing", async () => {
  const person = await world.person();
  const code = await person.code("telegram");
  const status = person.subscribe('subscription { linkCode(channel: "telegram") { expiresAt } }');
  expect((await status.next()).expiresAt).not.toBeNull();
  await person.request('mutation { cancelLinkCode(input: { channel: "telegram" }) { setting { address } } }');
  expect(await status.next()).toEqual({ expiresAt: null });
  await person.write("telegram", code);
  await person.expectPhone("telegram", [expect.stringContaining("wrong, used or expired")]);
  expect((await person.setting("telegram")).address).toBeNull();
});

test.each([
  ["tag:urgent", null, null],
  ["tag:salt, pepper", null, null],
  ["model:llama3:8b", null, null],
  ["urgent", "UNKNOWN_KIND", "UNKNOWN_KIND"],
  ["tags:urgent", "UNKNOWN_KIND", "UNKNOWN_KIND"],
  ["context: / ", "NO_VALUE", "NO_VALUE"],
  ["tag:urgent, tag:travel", "SEVERAL", "SEVERAL"],
  ["tag:urgent Agent : ci", "SEVERAL", "SEVERAL"],
  ["origin:telegram", "ORIGIN_OF_THREAD", null],
  ["origin:fax", "ORIGIN_OF_THREAD", "UNKNOWN_ORIGIN"],
])("the topic %j is checked for a thread and for a rule", async (topic, ofThread, ofRule) => {
  const check = "query ($topic: String!, $use: TopicUse!) { checkTopics(topics: [$topic], use: $use) { problem } }";
  expect(await world.assistant.request(check, { topic, use: "THREAD" })).toEqual([{ problem: ofThread }]);
  expect(await world.assistant.request(check, { topic, use: "RULE" })).toEqual([{ problem: ofRule }]);
});

test("a thread is unseen from a completed reply until its owner has seen it", async () => {
  const person = await world.person();
  const [read, running, archived, unread] = await Promise.all(
    ["a", "b", "c", "d"].map((title) => person.thread({ title })),
  );
  for (const id of [read, archived, unread]) await world.reply(id, "Hello");
  await world.assistant.request(op.START_REPLY, { input: { threadId: running } });
  await person.request(op.MARK_SEEN, { input: { threadId: read, position: 1 } });
  await person.request(op.UPDATE_THREAD, { input: { id: archived, archived: true } });

  const { data } = await person.post("{ unseenThreadCount me { threads { nodes { id unseen } } } }");
  expect(data.unseenThreadCount).toBe(1);
  expect(data.me.threads.nodes.filter(({ unseen }) => unseen)).toEqual([{ id: unread, unseen: true }]);
});

test("German sentences call email E-Mail", async () => {
  const person = await world.person();
  await person.prefer({ locale: "de" });
  expect((await person.setting("email")).decision.sentence).toMatch(/^E-Mail /);
});

test("a transcript with its unfinished replies is paged in the order in which they ended", async () => {
  const person = await world.person();
  const threadId = await person.thread();
  const start = async () => (await world.assistant.request(op.START_REPLY, { input: { threadId } })).message;
  const [, failing, slow] = [await start(), await start(), await start()];
  await world.reply(threadId, "Fourth");
  await world.assistant.request(`mutation { failReply(input: { id: "${failing.id}" }) { message { id } } }`);
  await world.complete({ reply: slow }, "Third");

  const positions = [];
  for (let before = null, hasMore = true; hasMore; ) {
    const { transcript } = await person.request(
      `query ($before: String) { thread(id: "${threadId}") {
        transcript(last: 1, before: $before, unfinished: true) { nodes { position } pageInfo { hasPreviousPage startCursor } }
      } }`,
      { before },
    );
    positions.unshift(transcript.nodes[0].position);
    ({ startCursor: before, hasPreviousPage: hasMore } = transcript.pageInfo);
  }
  expect(positions).toEqual([4, 2, 3, 1]);

  const changes = person.subscribe(
    `subscription { messages(threadId: "${threadId}", from: 4, including: [2, 99]) { position stopped } }`,
  );
  expect([await changes.next(), await changes.next()]).toMatchObject([
    { position: 2, stopped: false },
    { position: 4 },
  ]);
  await person.request(`mutation { stopTurn(input: { threadId: "${threadId}" }) { thread { id } } }`);
  expect(await changes.next()).toEqual({ position: 1, stopped: true });
});

test("a rule counts the waiting replies that nothing else would send", async () => {
  const person = await world.person("telegram");
  await person.prefer({ unseenDelaySeconds: 3600 });
  const [rule, other] = [await person.rule("tag:a", "telegram"), await person.rule("tag:b", "telegram")];
  const alone = await person.thread({ topics: ["tag:a"] });
  const byBoth = await person.thread({ topics: ["tag:a", "tag:b"] });
  const byHand = await person.thread({ topics: ["tag:a"], on: ["telegram"] });
  for (const threadId of [alone, alone, byBoth, byHand]) await world.reply(threadId, "Waits");
  const count = (caller: Person, { id }) => caller.request(`{ repliesWaitingOnRule(id: "${id}") }`);
  expect([await count(person, rule), await count(person, other), await count(await world.person(), rule)]).toEqual([
    2, 0, 0,
  ]);

  await person.request(`mutation { deleteRule(input: { id: "${rule.id}" }) { deletedId } }`);
  await person.rule("tag:a", "telegram");
  const dropped = (await person.deliveries()).filter(({ state }) => state === "SKIPPED");
  expect(dropped.map(({ sentence }) => sentence)).toEqual(
    Array(2).fill(expect.stringContaining("was still waiting when")),
  );
});

test("a switch counts the held replies that turning it off would drop", async () => {
  const person = await world.person("telegram");
  const [one, other] = [await person.thread({ on: ["telegram"] }), await person.thread({ on: ["telegram"] })];
  await world.reply(one, "Sent");
  await world.settled();
  await person.prefer({ unseenDelaySeconds: 3600 });
  for (const threadId of [one, other, other]) await world.reply(threadId, "Waits");
  const count = (caller: Person, threadId: string | null) =>
    caller.request(`{ repliesHeldOnChannel(channel: "telegram", threadId: ${JSON.stringify(threadId)}) }`);
  expect([await count(person, null), await count(person, one), await count(await world.person(), one)]).toEqual([
    3, 1, 0,
  ]);
  await person.toggle(one, "telegram", false);
  expect(await count(person, null)).toBe(2);
});

test("a file past Telegram's own limit names that limit", async () => {
  const person = await world.person("telegram");
  const file = {
    kind: "file",
    name: "large.pdf",
    contentType: "application/pdf",
    bytes: Buffer.alloc(21 * 1024 * 1024),
  };
  await person.write("telegram", "", { files: [file] });
  await person.expectPhone("telegram", [expect.stringContaining("Telegram passes on 20 MB at most")]);
});

test("a photo that EXIF turns on its side is measured as it is shown", async () => {
  const exif = "ffe10022457869660000" + "4d4d002a00000008" + "0001" + "011200030000000100060000" + "00000000";
  const frame = "ffc0000b08001e002801011100";
  const described = await describeFile(Buffer.from(`ffd8${exif}${frame}ffd9`, "hex"), {});
  expect(described).toMatchObject({ width: 30, height: 40 });
});
