import { sql } from "kysely";
import { expect, onTestFinished } from "vitest";
import { PREPARING_SETUP } from "../../src/db/database.ts";
import { SESSION_SETUP, Session } from "../../src/db/session.ts";
import { addHistory } from "../support/history.ts";
import { ON_TURN } from "../support/operations.ts";
import { nodesOf, statementsDuring } from "../support/plans.ts";
import { scratchDatabase } from "../support/scratch.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["telegram"], pooled: false });

/**
 * Tables that hold only a few rows. A download's row goes once its file is fetched or given up, and a deferred turn's
 * once that turn can be taken.
 */
const TINY = ["catalog_revision", "deferred_turn", "download", "erasure", "event_log", "poller", "webhook"];

/** On the tables that hold the history, only these partial indexes are of work under way, and so stay small. */
const QUEUES_IN_HISTORY = [
  "event_unnumbered",
  "message_running",
  "message_running_alone",
  "outbound_by_chat",
  "outbound_due",
  "outbound_standalone",
];

async function queueIndexes(world) {
  const partial = await world.sql(`
    select indexrelid::regclass::text as name, indrelid::regclass::text in ('message', 'delivery', 'event', 'outbound') as in_history
    from pg_index where indpred is not null`);
  return [...partial.filter((index) => !index.in_history).map(({ name }) => name), ...QUEUES_IN_HISTORY];
}

/** Reads a whole table, a whole index that is no queue, or a whole queue to find one chat's rows. */
function isFullScan(node, queues) {
  const table = node["Relation Name"];
  if (!table || TINY.includes(table) || table.startsWith("pg_")) return false;
  if (node["Node Type"] === "Seq Scan" || /(chat_key|hashtextextended\(.*\)) = /.test(node.Filter ?? "")) return true;
  return /^Index/.test(node["Node Type"]) && !node["Index Cond"] && !queues.includes(node["Index Name"]);
}

// A new version of Postgres, or an edit that drops an `offset 0`, could turn a lookup into a scan with no other sign.
test("the prepared statements of replies, messages, claims and sweeps look rows up by index", async ({ world }) => {
  const person = await world.person("telegram");
  const threadId = await person.thread({ on: ["telegram"] });
  await world.settled();
  await addHistory(world, threadId, 3000);
  await world.sql(`
    insert into person (id) select n from generate_series(1, 3000) n;
    insert into person_channel (owner_id, channel_id) select id, 'slack' from person;
    insert into rule (id, owner_id, channel_id, topic, topic_key) select gen_random_uuid(), id, 'slack', 'tag:a', 'tag:a' from person;
    insert into thread (id, owner_id, title, origin, topics, topic_keys, push_mode)
      select gen_random_uuid(), id, '', 'web', '{}', '{}', 'BY_HAND' from person;
    insert into conversation (id, owner_id, channel_id, branch, route, personal) select gen_random_uuid(), id, 'slack', '', '{}', true from person;
    insert into chat_backoff (channel_id, chat, reason, until) select 'slack', id, 'RATE_LIMITED', now() from person;
    insert into lane (owner_id, thread_id, channel_id) select owner_id, id, 'slack' from thread;
    insert into outbound (key, purpose, channel_id, chat, state, delivery_id) select id, 'DELIVERY', channel_id, '', 'SENT', id from delivery;
    insert into inbound_event (channel_id, outcome) select 'slack', 'ACCEPTED' from person;
    insert into turn (id, thread_id, owner_id, position, channel_id, answer_mode, recent_push_ids, state)
      select gen_random_uuid(), id, owner_id, 1, 'slack', 'POST', '{}', 'DONE' from thread;
    analyze`);

  const statements = await statementsDuring(async () => {
    await world.restart();
    await world.reply(threadId, "Hello");
    await person.expectPhone("telegram", ["Hello"]);
    await person.write("telegram", "Thanks");
    await world.complete(await world.assistant.subscribe(ON_TURN).next(), "Welcome");
    await world.settled();
  });
  const prepared = new Map(
    statements
      .filter(
        ({ name, text }) => (name || text.includes("with item as")) && !/^(listen|commit|rollback|set)/.test(text),
      )
      .map((each) => [each.text, each]),
  );
  for (const step of ["insert into delivery (", "pg_try_advisory_lock", "insert into turn", "as found"])
    expect(
      [...prepared.keys()].filter((text) => text.includes(step)),
      step,
    ).not.toEqual([]);

  const queues = await queueIndexes(world);
  const [onPool, onSession] = [await world.connection(), await world.connection()];
  await onPool.query(`${PREPARING_SETUP}; set plan_cache_mode = force_generic_plan`);
  await onSession.query(SESSION_SETUP);
  for (const { text, values, connection } of prepared.values()) {
    const client = connection === "threadcast" ? onPool : onSession;
    await client.query(`deallocate all; prepare hot as ${text}`);
    const nulls = values.length > 0 ? `(${values.map(() => "null")})` : "";
    const { rows } = await client.query(`explain (format json) execute hot ${nulls}`);
    const scans = nodesOf(rows[0]["QUERY PLAN"][0].Plan).filter((node) => isFullScan(node, queues));
    expect
      .soft(
        scans.map((node) => `${node["Node Type"]} ${node["Index Name"] ?? node["Relation Name"]}`),
        text.replace(/\s+/g, " ").slice(0, 100),
      )
      .toEqual([]);
  }
});

test("sending a reply changes no indexed column of its delivery, so the update is HOT", async ({ world }) => {
  const person = await world.person("telegram");
  await world.stopSending();
  await world.reply(await person.thread({ on: ["telegram"] }), "Hello");
  const indexed = await world.sql(`
    select distinct attname from pg_depend join pg_attribute on (attrelid, attnum) = (refobjid, refobjsubid)
    where attrelid = 'delivery'::regclass and objid in (select indexrelid from pg_index)`);
  const read = () => world.sql(`select ${indexed.map(({ attname }) => attname)} from delivery`);
  const pending = await read();
  expect(pending[0]).toHaveProperty("listed_state");
  await world.restart();
  await person.expectPhone("telegram", ["Hello"]);
  expect(await read()).toEqual(pending);
});

test("a session drops a plan that was made for an empty table, once it has been busy for a while", async () => {
  const session = await Session.open({ url: await scratchDatabase(), schema: "threadcast" }, "test");
  onTestFinished(() => session.end());
  const run = async (text: string) => (await sql.raw(text).execute(session.db)).rows;
  const scanOfLookup = async () => {
    const [{ "QUERY PLAN": plans }] = await run("explain (format json) execute lookup");
    return nodesOf(plans[0].Plan).find((node) => node["Relation Name"] === "grows");
  };
  await run("create table grows (id int primary key) with (autovacuum_enabled = off)");
  await run("analyze grows");
  await run("prepare lookup as select from grows");
  expect((await scanOfLookup())["Plan Rows"]).toBe(1);

  await run("insert into grows select generate_series(1, 5000)");
  await run("select pg_sleep(1.01)");
  expect((await scanOfLookup())["Plan Rows"]).toBeGreaterThan(1000);
});
