import { updateRule } from "../../../src/engine/people/rules.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { withCore } from "../core.ts";
import { median, ownFigure, ratioFigure, show } from "../figures.ts";
import type { Database } from "../postgres.ts";
import { CHANNEL } from "../provider.ts";
import { asAssistant, PANEL, POST_REPLY, signIn, THREADS, TOGGLE, timeMs } from "../requests.ts";
import { seedReplies } from "../seed.ts";
import { withSender } from "../sender.ts";
import { numbersOf, ownerOf, replyText, THREADS_EACH, type Threads, threadId } from "../workload.ts";
import { type Crowd, crowdsOf, SIZES } from "./crowds.ts";

const REPLIES_EACH = 10;
const MEASURES = {
  toggle: "Toggle, p50, ms",
  panel: "Panel, p50, ms",
  threadList: "Thread list, p50, ms",
  postReply: "postReply, p50, ms",
  drain: "Drain, ms for 1,000 replies",
};

export const people: Scenario = async (bench) => {
  const crowds = await crowdsOf(bench);
  const { tenth, whole } = await inTurns(bench.runs, SIZES, (size) => measure(bench, crowds[size], size));
  const [few, many] = SIZES.map((size) => crowds[size].people);
  const comparisons = Object.entries(MEASURES).flatMap(([key, label]) => {
    const [small, large] = [tenth, whole].map((runs) => runs.map((run) => run[key]));
    return [
      ownFigure(`${key}AtTenth`, `${label}, with ${show(few)} people and ${show(few * THREADS_EACH)} threads`, small),
      ratioFigure(`${key}AtWhole`, `… with ${show(many)} and ${show(many * THREADS_EACH)}`, [large, small], "× that"),
    ];
  });
  const written = [await rowsWrittenByRuleEdit(crowds.whole.database)];
  return [...comparisons, ownFigure("ruleEditRows", "Rows that a rule edit writes", written)];
};

/** Requests go one at a time through HTTP, each for another person, from all over the tables. */
async function measure(bench: Bench, { database, people }: Crowd, size: string) {
  const spread = (count: number, first: number): Threads => ({
    first,
    count,
    step: Math.floor(people / count) * THREADS_EACH,
  });
  const backlog = spread(bench.scaled(1000), 0);
  await seedReplies(database, { threads: backlog, each: REPLIES_EACH });
  return withSender(database, { profile: bench.profile(`people-${size}`) }, async (sender) => {
    const drain = 1_000_000 / (await sender.call("drain", backlog.count * REPLIES_EACH));
    const assistant = await asAssistant(sender.url);
    const visits = [];
    for (const thread of numbersOf(spread(bench.scaled(150), 1))) {
      const [person, id] = [await signIn(sender.url, ownerOf(thread)), threadId(thread)];
      const toggle = (on: boolean) => person.request(TOGGLE, { input: { threadId: id, channel: CHANNEL, on } });
      visits.push({
        threadList: await timeMs(() => person.request(THREADS, { first: 50 })),
        panel: await timeMs(() => person.request(PANEL, { id })),
        toggle: (await timeMs(() => toggle(false).then(() => toggle(true)))) / 2,
        postReply: await timeMs(() => assistant.request(POST_REPLY, { input: { threadId: id, text: replyText(1) } })),
      });
    }
    await sender.call("drain", visits.length);
    const warm = visits.slice(visits.length / 3);
    const medians = Object.keys(visits[0]).map((key) => [key, median(warm.map((visit) => visit[key]))]);
    return { drain, ...Object.fromEntries(medians) };
  });
}

/** Counts, in every table, the rows that a later transaction wrote and those that went missing. */
async function rowsWrittenByRuleEdit(database: Database): Promise<number> {
  const [{ id, ownerId, xid }] = await database.sql(
    `select id, owner_id as "ownerId", pg_current_xact_id()::xid as xid from rule order by id desc limit 1`,
  );
  const counts = (await database.tables()).map(
    (table) =>
      `select count(*)::int as rows, count(*) filter (where age(xmin) < age($1::xid))::int as new from ${table}`,
  );
  const count = async () =>
    (
      await database.sql(`select sum(rows)::int as rows, sum(new)::int as new from (${counts.join(" union all ")}) t`, [
        xid,
      ])
    )[0];
  const before = await count();
  await withCore(database.url, (core) => updateRule(core, ownerId, { id, topic: "tag:other" }));
  const after = await count();
  return after.new + Math.max(before.rows - after.rows, 0);
}
