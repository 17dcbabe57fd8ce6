import { expect } from "vitest";
import { prune } from "../../src/engine/operator/retention.ts";
import * as op from "../support/operations.ts";
import { test } from "../support/world.ts";

test("events, event ids and deleted threads go after 30 days; younger ones and living threads stay", async ({
  world,
}) => {
  const person = await world.person("telegram");
  const [kept, deleted] = [await person.thread({ on: ["telegram"] }), await person.thread({ on: ["telegram"] })];
  for (const thread of [kept, deleted]) await world.reply(thread, "old");
  await world.settled();
  await person.request(op.DELETE_THREAD, { input: { id: deleted } });
  // More than one batch.
  await world.sql(`insert into event (delivery_id, owner_id, thread_id, message_id, channel_id, state, reason, attempts, parts_sent)
    select id, owner_id, thread_id, message_id, channel_id, state, reason, 1, 1 from delivery, generate_series(1, 1200)`);
  const before = await person.request(op.CURSORS);
  await world.advance("2 days");
  await world.reply(kept, "young");
  await person.write("telegram", "young");
  await world.settled();
  await person.request(op.CURSORS);
  await world.advance("29 days");
  await world.sql(`insert into delivery_count select now() - days * interval '1 day', 'old', days, 0, 0 from unnest('{29,31}'::int[]) days;
    insert into counted_hold select gen_random_uuid(), days, now() - days * interval '1 day' from unnest('{7,9}'::int[]) days`);

  await prune(world.replica.core, new AbortController().signal);
  expect((await person.request(op.CURSORS)).oldest).toBe(before.latest);
  expect(await person.subscribe(op.ON_EVENT, { after: before.oldest }).ended()).toMatchObject({
    code: "CURSOR_EXPIRED",
  });
  expect(await person.subscribe(op.ON_EVENT, { after: before.latest }).next()).toMatchObject({ state: "PENDING" });
  expect((await person.deliveries()).map(({ threadId }) => threadId)).toEqual([kept, kept]);
  expect((await world.admin.request(op.INBOUND_EVENTS)).nodes).toHaveLength(1);
  expect(await world.sql("select from deleted_thread")).toEqual([]);
  expect(await world.sql("select sent from delivery_count where channel_id = 'old'")).toEqual([{ sent: 29 }]);
  expect(await world.sql("select channel_id as days from counted_hold")).toEqual([{ days: "7" }]);
});
