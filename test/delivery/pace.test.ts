import { describe, expect, test as plainTest } from "vitest";
import { LearnedLimit } from "../../src/engine/delivery/sender/learned-limit.ts";
import { Pace } from "../../src/engine/delivery/sender/pace.ts";
import { groupBy } from "../../src/util/collections.ts";
import * as op from "../support/operations.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["telegram"] });

const ASK = "mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { question { id } } }";
const SETTING = "{ channels { id settings { sendsPerSecond defaultSendsPerSecond } } }";

/** People with a chat each, and a function by which a named assistant posts to the next of them. */
async function crowdOf(world, count: number) {
  const chats = Array.from({ length: count }, (_, number) => world.providers.telegram.addressOf(1000 + number));
  await world.sql(
    `with people as (insert into person (id) select unnest($1::text[]) returning id), rules as (
      insert into rule (id, owner_id, channel_id, topic, topic_key, changed_at)
      select gen_random_uuid(), id, 'telegram', '*', '*', now() - interval '1 min' from people)
    insert into person_channel (owner_id, channel_id, reachable_since, health, address, chat, route)
    select id, 'telegram', now() - interval '1 min', 'LINKED', id, id, '{}' from people`,
    [chats],
  );
  return (assistant: string, times: number, input, operation = op.POST_REPLY) => {
    const api = world.named(assistant);
    const post = (ownerId) => api.request(operation, { input: { ownerId, threadKey: "k", title: "T", ...input } });
    return Promise.all(chats.splice(0, times).map(post));
  };
}

const lastWords = (world) => world.providers.telegram.chats.all().map(({ plain }) => plain.match(/\w+$/)?.[0]);

test("what is pressing goes ahead of a crowd, and assistants take turns", async ({ world }) => {
  const post = await crowdOf(world, 41);
  await world.stopSending();
  await post("news", 8, { text: "crowd" });
  await post("builds", 2, { text: "build" });
  await post("news", 1, { text: "urgent", urgent: true });
  await post("news", 1, { text: "Deploy", freeText: true }, ASK);
  await world.restart({ THREADCAST_SEND_CONCURRENCY: "1" });
  await world.settled();
  const [urgent, question, ...rest] = world.providers.telegram.chats.all().map(({ plain }) => plain);
  expect([urgent, question]).toEqual([expect.stringContaining("urgent"), expect.stringContaining("Deploy")]);
  expect(rest.slice(0, 4).filter((text) => text.endsWith("build"))).toHaveLength(2);

  await world.stopSending();
  await post("news", 25, { text: "urgent", urgent: true });
  await post("builds", 1, { text: "single" });
  await world.restart({ THREADCAST_SEND_CONCURRENCY: "1" });
  await world.settled();
  expect(lastWords(world).slice(12).indexOf("single")).toBe(19);
});

test("a crowd of questions holds up no urgent one of the same assistant", async ({ world }) => {
  const post = await crowdOf(world, 11);
  await world.stopSending();
  await post("news", 10, { text: "Lunch", freeText: true }, ASK);
  await post("news", 1, { text: "Deploy", freeText: true, urgent: true }, ASK);
  await world.restart({ THREADCAST_SEND_CONCURRENCY: "1" });
  await world.settled();
  const sent = world.providers.telegram.chats.all();
  expect(sent.findIndex(({ plain }) => plain.includes("Deploy"))).toBeOneOf([0, 1]);
});

test("an urgent reply passes between the parts of a crowd's long replies, which keep their order", async ({
  world,
}) => {
  const post = await crowdOf(world, 7);
  const { chats } = world.providers.telegram;
  const parts = Array.from({ length: 8 }, (_, part) => `part${part}`);
  await world.configure("telegram", { sendsPerSecond: 8 });
  await post("news", 6, { text: parts.map((part) => `${"long ".repeat(700)}${part}`).join("\n\n") });
  await chats.next(({ plain }) => plain.endsWith("part1"));

  const arrived = chats.next(({ plain }) => plain.endsWith("urgent"));
  await post("builds", 1, { text: "urgent", urgent: true });
  const sentBefore = chats.all().length;
  await arrived;
  expect(lastWords(world).indexOf("urgent") - sentBefore).toBeLessThan(10);

  await world.configure("telegram", { sendsPerSecond: null });
  await world.settled();
  const ofChats = [...groupBy(chats.all(), ({ chat }) => chat).values()].filter((each) => each.length > 1);
  expect(ofChats.map((each) => each.map(({ plain }) => plain.match(/\w+$/)[0]))).toEqual(Array(6).fill(parts));
});

test("when the pace falls, all but a few of the chats that wait for it give up", async ({ world }) => {
  await world.configure("telegram", { sendsPerSecond: 0.01 });
  const pace = new Pace(world.replica.core, "telegram", async () => 1);
  const ending = new AbortController();
  const turns = Array.from({ length: 100 }, () => pace.waitForTurn({ ending: ending.signal }));
  expect(await Promise.all(turns.slice(0, 96))).toEqual([expect.not.stringMatching("none"), ...Array(95).fill("none")]);
  expect(pace.room).toBe(0);
  ending.abort();
  await Promise.all(turns);
});

test("the operator's pace holds on every replica, and an answer passes those who wait for it", async ({ world }) => {
  const person = await world.person("telegram");
  const post = await crowdOf(world, 30);
  const setting = async () => (await world.admin.request(SETTING)).find(({ id }) => id === "telegram").settings;
  await person.write("telegram", "Hello");
  await world.start();
  await world.start();
  await expect(world.configure("telegram", { sendsPerSecond: 0 })).rejects.toThrow(/sendsPerSecond/);
  await world.configure("telegram", { sendsPerSecond: 0.01, drafts: false });
  expect(await setting()).toEqual({ sendsPerSecond: 0.01, defaultSendsPerSecond: null });

  // Each replica has a first turn, and then none for minutes.
  await post("news", 30, { text: "crowd" });
  const crowd = () => lastWords(world).filter((word) => word === "crowd");
  await expect.poll(crowd).toHaveLength(3);
  await world.complete(await world.assistant.subscribe(op.ON_TURN).next(), "answer");
  const waiting = (await world.admin.request(op.DELIVERIES, { filter: { states: ["PENDING"] } })).nodes;
  expect(waiting.length).toBeGreaterThanOrEqual(28);
  expect(waiting[0].sentence).toBe("Waiting for its turn to go to Telegram.");

  // A busy machine can only make this take longer, and three replicas at the whole pace would take a third as long.
  const startMs = performance.now();
  await world.configure("telegram", { sendsPerSecond: 15 });
  await world.settled();
  expect(performance.now() - startMs).toBeGreaterThan((1000 * (28 - 2 * 3)) / 15);
  expect(crowd()).toHaveLength(30);
  const sent = lastWords(world).filter((word) => word === "crowd" || word === "answer");
  expect(sent.indexOf("answer")).toBeLessThan(24);

  await world.configure("telegram", { sendsPerSecond: null });
  expect(await setting()).toEqual({ sendsPerSecond: null, defaultSendsPerSecond: null });
});

test("a draft gives way while there is no free turn, and shows once there is one", async ({ world }) => {
  const person = await world.person("telegram");
  await person.write("telegram", "Hello");
  await world.configure("telegram", { sendsPerSecond: 0.01 });
  const post = await crowdOf(world, 1);
  await post("news", 1, { text: "takes the turn" });
  await world.settled();

  await world.assistant.subscribe(op.ON_TURN).next();
  const drafts = (where) => () => world.sql(`select from outbound where purpose = 'DRAFT' and ${where}`);
  await expect.poll(drafts("attempted_at is null and due_at > created_at")).toHaveLength(1);
  await world.configure("telegram", { sendsPerSecond: null });
  await expect.poll(drafts("attempted_at is not null")).toHaveLength(1);
});

test("a provider that refuses every chat is left alone, where each chat would have tried it", async ({ world }) => {
  const post = await crowdOf(world, 30);
  await world.stopSending();
  await post("news", 30, { text: "crowd" });
  let calls = 0;
  world.providers.telegram.script(() => (++calls > 20 ? { kind: "busy", seconds: 60 } : null));
  await world.restart({ THREADCAST_SEND_CONCURRENCY: "1" });
  await expect.poll(() => world.logs.join()).toContain("a provider's limit slows its channel down");
  await world.replica.stop();
  expect(calls).toBeLessThan(28);
});

describe("learning a provider's limit", () => {
  /** Sends one message to each of `chats` as fast as the learned pace allows, on a clock of its own. */
  function announce(chats: number, takes: (nowMs: number) => boolean, afterMs = 1000) {
    const limit = new LearnedLimit();
    const waiting = Array.from({ length: chats }, (_, chat) => String(chat));
    let [nowMs, refusals] = [0, 0];
    for (const chat of waiting) {
      nowMs = Math.max(nowMs + Math.max(1000 / limit.perSecondAt(nowMs), 1), limit.pausedUntilMs);
      const call = limit.noteCall(chat, nowMs);
      if (takes(nowMs)) continue;
      limit.noteRefusal(call, nowMs, afterMs);
      refusals++;
      waiting.push(chat);
    }
    return { limit, nowMs, refusalsEach: refusals / chats, perSecond: (1000 * chats) / nowMs };
  }

  const PROVIDERS = {
    "in each second": (perSecond) => {
      const counts = [];
      return (nowMs) => {
        const second = Math.floor(nowMs / 1000);
        counts[second] = (counts[second] ?? 0) + 1;
        return counts[second] <= perSecond;
      };
    },
    "in any second": (perSecond) => {
      const taken = [];
      return (nowMs) => !(taken.at(-perSecond) > nowMs - 1000) && taken.push(nowMs) > 0;
    },
    "after a burst of five times as many": (perSecond) => {
      let emptyAtMs = -5000;
      return (nowMs) => {
        const next = Math.max(emptyAtMs, nowMs - 5000) + 1000 / perSecond;
        if (next <= nowMs) emptyAtMs = next;
        return next <= nowMs;
      };
    },
  };

  plainTest.for(Object.keys(PROVIDERS).flatMap((kind) => [5, 30, 200].map((perSecond) => [perSecond, kind])))(
    "finds a limit of %i %s",
    ([perSecond, kind]) => {
      const run = announce(50 * perSecond, PROVIDERS[kind](perSecond));
      expect(run.refusalsEach).toBeLessThan(0.2);
      expect(run.perSecond / perSecond).toBeGreaterThan(0.75);
    },
  );

  plainTest("waits out a provider that takes nothing for a while, and recovers once the limit is gone", () => {
    const { limit, nowMs, refusalsEach } = announce(1000, (nowMs) => nowMs < 30 || nowMs > 30_000, 30_000);
    expect(refusalsEach).toBeLessThan(0.03);
    expect(nowMs).toBeLessThan(80_000);
    expect(limit.perSecondAt(nowMs + 60_000)).toBe(Number.POSITIVE_INFINITY);
  });

  plainTest("takes no chat's own limit for the channel's, nor those of ten busy chats", () => {
    const limit = new LearnedLimit();
    for (let nowMs = 0; nowMs < 1000; nowMs++) {
      limit.noteRefusal(limit.noteCall("stuck", nowMs), nowMs);
      const busy = limit.noteCall(`busy ${nowMs % 10}`, nowMs);
      if (nowMs >= 10) limit.noteRefusal(busy, nowMs);
      limit.noteCall(`other ${nowMs}`, nowMs);
    }
    expect(limit.perSecondAt(1000)).toBe(Number.POSITIVE_INFINITY);
  });
});
