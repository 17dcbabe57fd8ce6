import assert from "node:assert/strict";
import { createRule } from "../../src/engine/people/rules.ts";
import { ReplyWriter } from "../../src/engine/threads/reply-writer.ts";
import { createThread } from "../../src/engine/threads/threads.ts";
import { withCore } from "./core.ts";
import type { Database } from "./postgres.ts";
import { CHANNEL } from "./provider.ts";
import { seedLinks, seedPeople, seedReplies } from "./seed.ts";
import { ACCESS, oneThreadEach, ownerOf, replyText, THREADS_EACH, TOPIC } from "./workload.ts";

const REPLIES = 3;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+[+-][\d:]+/g;

/** Throws unless seeding leaves every table as the product's own operations do, for due and for held replies. */
export async function checkSeeding(empty: Database): Promise<void> {
  for (const state of ["PENDING", "HELD"] as const) {
    const person = { count: 1, quiet: state === "HELD" };
    const seeded = await empty.withCopy(async (database) => {
      await seedPeople(database, person);
      await seedReplies(database, { threads: oneThreadEach(1), each: REPLIES, state });
      return dump(database);
    });
    const posted = await empty.withCopy(async (database) => {
      await seedLinks(database, person);
      await post(database);
      return dump(database);
    });
    assert.deepEqual(seeded, posted);
  }
}

function post({ url }: Database): Promise<void> {
  const ownerId = ownerOf(0);
  return withCore(url, async (core) => {
    await createRule(core, ownerId, { topic: TOPIC, channel: CHANNEL });
    const thread = (number: number) =>
      createThread(core, ACCESS, {
        ownerId,
        title: `Thread ${number}`,
        topics: [TOPIC],
        pushMode: "FOLLOW_RULES",
      });
    const { id: threadId } = await thread(0);
    for (let number = 1; number < THREADS_EACH; number++) await thread(number);
    for (let number = 1; number <= REPLIES; number++)
      await new ReplyWriter(core).postReply(ACCESS, {
        threadId,
        text: replyText(number),
        attachments: [],
        urgent: false,
      });
  });
}

/** Every row, with its times as past or future and its UUIDs numbered as they first appear. No sender reads `undelivered`. */
async function dump(database: Database): Promise<object[]> {
  const rows: string[] = [];
  for (const table of await database.tables()) {
    const found = await database.sql(
      `select jsonb_build_object('${table}', to_jsonb(t) - 'undelivered')::text as row from ${table} t order by t`,
    );
    rows.push(...found.map(({ row }) => row));
  }
  const ids = [...new Set(rows.join().match(UUID))];
  const when = (time: string): string => (Date.parse(time) > Date.now() + 1000 ? "future" : "past");
  return rows.map((row) => JSON.parse(row.replace(UUID, (id) => `id ${ids.indexOf(id)}`).replace(TIME, when)));
}
