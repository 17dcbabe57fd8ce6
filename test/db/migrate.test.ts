import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { migrate, pendingMigrations } from "../../src/db/migrate.ts";
import { cleanName } from "../../src/engine/files/names.ts";
import { keysOfThread } from "../../src/engine/push/topics.ts";
import { scratchDatabase } from "../support/scratch.ts";
import { migrateAsReleased } from "./release.ts";

const FILES = readdirSync("sql").sort();
const NAMES = FILES.map((file) => file.replace(/\.sql$/, ""));
const RELEASED = readFileSync("test/db/released.sha256", "utf8");
const RELEASED_NAMES = NAMES.filter((name) => RELEASED.includes(name));
const ID = "'00000000-0000-7000-8000-000000000001'";

/** Rows for the tables that each migration makes, in the form that they had then. */
const ROWS = {
  "001_people": `
    insert into person (id, quiet_from, quiet_until) values ('ada', '22:00', '07:00');
    insert into person_channel (owner_id, channel_id, health, address) values ('ada', 'telegram', 'LINKED', '42');
    insert into rule (id, owner_id, channel_id, topic, topic_key) values (${ID}, 'ada', 'telegram', 'Tag:Ü', 'tag:ü')`,
  "002_catalog": `
    insert into channel (id, label) values ('desk', 'Desk');
    insert into gateway values ('gateway', 'http://127.0.0.1', 'secret', '{desk}');
    insert into connection (gateway_id, id, behaviour, can_edit) values ('gateway', 'one', '{}', true)`,
  "003_threads": `
    insert into thread (id, owner_id, title, origin, topics, topic_keys, push_mode)
      values (${ID}, 'ada', 'Trip', 'web', '{tag:a}', '{}', 'BY_HAND');
    insert into deleted_thread (id, owner_id) values (gen_random_uuid(), 'ada');
    insert into conversation (id, owner_id, channel_id, branch, route, personal, current_thread_id)
      values (${ID}, 'ada', 'telegram', '', '{}', true, ${ID});
    insert into message (id, thread_id, owner_id, position, role, status, text, text_length)
      values (${ID}, ${ID}, 'ada', 1, 'ASSISTANT', 'COMPLETED', '🛫', 2);
    insert into turn (id, thread_id, owner_id, position, channel_id, answer_mode, recent_push_ids)
      values (${ID}, ${ID}, 'ada', 1, 'web', 'POST', '{}')`,
  "004_deliveries": `
    insert into lane (id, owner_id, thread_id, channel_id, last_seq) values (1, 'ada', ${ID}, 'telegram', 1);
    insert into delivery (id, lane_id, seq, owner_id, thread_id, message_id, channel_id, state, reason)
      values (${ID}, 1, 1, 'ada', ${ID}, ${ID}, 'telegram', 'PENDING', 'QUEUED');
    insert into part (delivery_id, index, chat, sent_at) values (${ID}, 0, '42', now());
    insert into refusal (channel_id, chat, owner_id, reason, until) values ('telegram', '42', 'ada', 'RATE_LIMITED', now());
    insert into delivery_event (delivery_id, owner_id, thread_id, message_id, channel_id, state, reason, attempts, parts_sent)
      values (${ID}, 'ada', ${ID}, ${ID}, 'telegram', 'PENDING', 'QUEUED', 0, 0);
    insert into notice (channel_id, destination, language) values ('telegram', '{}', 'en');
    insert into presence (owner_id, channel_id, thread_id, reply_id, conversation_id, draft_id, draft_destination)
      values ('ada', 'telegram', ${ID}, ${ID}, ${ID}, '7', '{"chat": "42"}')`,
  "005_inbox": `
    insert into inbound_event (channel_id, outcome) values ('telegram', 'ACCEPTED');
    insert into stranger (sender_digest) values ('digest');
    insert into poller (channel_id, cursor) values ('telegram', '7')`,
};

async function emptyDatabase() {
  const url = await scratchDatabase({ migrated: false });
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  return { url, client };
}

async function contentsOf(client: pg.Client) {
  const tables = await client.query(
    "select tablename from pg_tables where schemaname in ('public', 'threadcast') and tablename not like 'threadcast_migration%'",
  );
  const contents = {};
  for (const { tablename } of tables.rows) contents[tablename] = (await client.query(`table "${tablename}"`)).rows;
  return contents;
}

test("a released migration never changes; `npm run release:record` releases a new one", () => {
  const digestOf = (file) =>
    createHash("sha256")
      .update(readFileSync(`sql/${file}`))
      .digest("hex");
  const digests = RELEASED_NAMES.map((name) => `${digestOf(`${name}.sql`)}  sql/${name}.sql\n`).join("");
  expect(digests).toBe(RELEASED);
});

test.each(Object.keys(ROWS))("a database that was filled at %s comes whole to the latest", async (name) => {
  const { url, client } = await emptyDatabase();
  const applied = NAMES.filter((each) => each <= name);
  for (const each of applied) {
    await migrateAsReleased(client, each);
    await client.query(ROWS[each] ?? "");
  }
  const before = await contentsOf(client);
  expect(Object.keys(before).filter((table) => before[table].length === 0)).toEqual([]);

  expect(await pendingMigrations(url)).toEqual(NAMES.slice(applied.length));
  expect(await migrate(url)).toEqual(NAMES.slice(applied.length));
  // The sender's tables were reshaped, and upgrade.test.ts shows that their rows still work.
  const {
    part = [],
    notice = [],
    presence = [],
    refusal = [],
    lane = [],
    delivery = [],
    delivery_event: events = [],
    ...kept
  } = before;
  // A turn now has a code. The error's text stays with the failed reply, as upgrade.test.ts shows.
  for (const turn of kept.turn ?? []) delete turn.detail;
  const after = await contentsOf(client);
  expect(after).toMatchObject(kept);
  expect(
    [after.outbound, after.chat_backoff, after.lane, after.delivery, after.event].map((rows) => rows.length),
  ).toEqual([[...part, ...notice, ...presence], refusal, lane, delivery, events].map((rows) => rows.length));
});

test("a turn that waited for an open question comes through suspended, and each thread keeps its order", async () => {
  const { url, client } = await emptyDatabase();
  await migrateAsReleased(client, "015_sender_indexes");
  await client.query(`
    create temporary table seed as
      select *, md5(title)::uuid as thread, gen_random_uuid() as turn, gen_random_uuid() as asking from (values
        ('asks', 1, 'RUNNING', 'OPEN'), ('asks', 5, 'WAITING', null), ('given back', 1, 'WAITING', 'OPEN'),
        ('runs', 1, 'RUNNING', null), ('waits', 1, 'DONE', 'OPEN'), ('waits', 5, 'WAITING', null), ('waits', 6, 'WAITING', null)
      ) given (title, position, state, question);
    insert into person (id) values ('ada');
    insert into thread (id, owner_id, title, origin, topics, topic_keys, push_mode)
      select distinct thread, 'ada', title, 'web', '{}'::text[], '{}'::jsonb, 'BY_HAND'::push_mode from seed;
    insert into turn (id, thread_id, owner_id, position, channel_id, answer_mode, recent_push_ids, state, attempt, reply_id)
      select turn, thread, 'ada', position, 'web', 'POST', '{}', state::turn_state, 1, gen_random_uuid() from seed;
    insert into message (id, thread_id, owner_id, position, role, status, text, text_length)
      select asking, thread, 'ada', 3, 'ASSISTANT', 'COMPLETED', '?', 1 from seed where question = 'OPEN';
    insert into question (id, message_id, thread_id, owner_id, turn_id, choices, free_text, start_turn, expires_at)
      select gen_random_uuid(), asking, thread, 'ada', turn, '[]', true, false, now() + interval '1 day' from seed where question = 'OPEN'`);
  await migrate(url);
  const { rows } = await client.query(`
    select title, position, state, reply_id is not null as held from turn join thread on thread.id = thread_id where is_current order by title`);
  expect(rows.map(Object.values)).toEqual([
    ["asks", 1, "SUSPENDED", true],
    ["given back", 1, "SUSPENDED", false],
    ["runs", 1, "RUNNING", true],
    ["waits", 5, "WAITING", false],
  ]);
});

test("stored files count toward their quota, and their names are cleaned as new ones are", async () => {
  const { url, client } = await emptyDatabase();
  await migrateAsReleased(client, "015_sender_indexes");
  const names = ["../a/b", "C:\\a", "..", ".", "at 10:30.", "Ü.pdf"];
  await client.query(`
    insert into person (id) values ('ada');
    insert into thread (id, owner_id, title, origin, topics, topic_keys, push_mode)
      values (${ID}, 'ada', 'Trip', 'web', '{}', '{}', 'BY_HAND')`);
  await client.query(
    `with given as (select gen_random_uuid() as id, * from unnest($1::text[]) with ordinality as named (name, size)),
      blobs as (insert into blob (id, store, state) select id, 'POSTGRES', 'STORED' from given)
    insert into file (id, thread_id, kind, name, content_type, size, state, blob_id)
      select id, ${ID}, 'FILE', name, 'text/plain', size, 'READY', id from given`,
    [names],
  );
  await migrate(url);
  const rowsOf = async (query: string) => (await client.query(query)).rows;
  expect(await rowsOf("select name from file order by size")).toEqual(names.map((name) => ({ name: cleanName(name) })));
  expect(await rowsOf("select files, bytes::int from file_usage")).toEqual([{ files: 6, bytes: 21 }]);
  await client.query("delete from thread");
  expect(await rowsOf("select from file_usage")).toEqual([]);
});

test("a stored thread gains the keys that a new one has for the rules `*` and `kind:*`", async () => {
  const { url, client } = await emptyDatabase();
  await migrateAsReleased(client, "015_sender_indexes");
  const stored = { "origin:web": "2026-01-01T00:00:00Z", "model:llama3:8b": "2026-02-01T00:00:00Z" };
  await client.query(`
    insert into person (id) values ('ada');
    insert into thread (id, owner_id, title, origin, topics, topic_keys, push_mode)
      values (${ID}, 'ada', 'Trip', 'web', '{model:llama3:8b}', '${JSON.stringify(stored)}', 'FOLLOW_RULES')`);
  await migrate(url);
  const [{ topic_keys: keys }] = (await client.query("select topic_keys from thread")).rows;
  expect(Object.keys(keys).toSorted()).toEqual(keysOfThread("web", ["model:llama3:8b"]).toSorted());
  expect(keys).toMatchObject(stored);
});

test("of several that start together on an empty database, one applies everything", async () => {
  const { url } = await emptyDatabase();
  const results = await Promise.all([1, 2, 3, 4].map(() => migrate(url)));
  expect(results.filter((applied) => applied.length > 0)).toEqual([NAMES]);
});

test("a migration that fails leaves nothing behind", async () => {
  const { url, client } = await emptyDatabase();
  await client.query("create schema threadcast; create table threadcast.poller ()");
  await expect(migrate(url)).rejects.toThrow('"poller" already exists');
  expect(await contentsOf(client)).toEqual({ poller: [] });
});

test("a database that a newer version has migrated is refused", async () => {
  const { url, client } = await emptyDatabase();
  await migrate(url);
  await client.query("insert into threadcast_migration values ('999_future', now())");
  await expect(migrate(url)).rejects.toThrow(/a newer threadcast .*999_future/);
  await expect(pendingMigrations(url)).rejects.toThrow("a newer threadcast");
});
