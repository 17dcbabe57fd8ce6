import { expect } from "vitest";
import { scrape } from "../http/transports.ts";
import { quietHoursAroundNow } from "../support/clock.ts";
import { failNext } from "../support/gate.ts";
import { addHistory } from "../support/history.ts";
import * as op from "../support/operations.ts";
import { statementsDuring } from "../support/plans.ts";
import { test } from "../support/world.ts";

/** Runs the request's reads of `delivery` again under EXPLAIN, with its planner settings, and counts their buffers. */
async function buffersOf(connection, request) {
  const statements = (await statementsDuring(request)).filter((each) => each.connection === "threadcast");
  let buffers = 0;
  await connection.query("begin");
  for (const { text, values } of statements) {
    if (text.startsWith("set local")) await connection.query(text);
    if (!/from delivery\b/.test(text)) continue;
    const { rows } = await connection.query(`explain (analyze, buffers, format json) ${text}`, values);
    const [{ Plan }] = rows[0]["QUERY PLAN"];
    buffers += Plan["Shared Hit Blocks"] + Plan["Shared Read Blocks"];
  }
  await connection.query("rollback");
  return buffers;
}

test("lists by state, reason, channel, assistant or time, the metrics and the overview cost the same at ten times the history", async ({
  world,
}) => {
  const person = await world.person("telegram", "whatsapp");
  const [busy, rare] = [await person.thread({ on: ["telegram"] }), await person.thread({ on: ["whatsapp"] })];
  failNext(world.providers.whatsapp, { kind: "messageRefused" });
  await world.reply(rare, "fails");
  await world.settled();
  await person.prefer({ quietHours: quietHoursAroundNow() });
  await world.reply(rare, "is held");
  await world.settled();
  await world.admin.request(op.CURSORS);

  const since = new Date(Date.now() - 3_600_000).toISOString();
  const filters = [
    ...["FAILED", "UNCONFIRMED", "HELD", "PENDING", "READ", "SENT"].map((state) => ({ states: [state] })),
    { channelId: "whatsapp" },
    { channelId: "telegram", states: ["FAILED"] },
    { retryable: true },
    ...["PROVIDER_REFUSED", "QUIET_HOURS", "QUEUED", "FALLBACK", "PUSHED"].map((reason) => ({ reasons: [reason] })),
    { states: ["FAILED"], reasons: ["ORIGIN_ANSWER"] },
    { retryable: true, reasons: ["ORIGIN_ANSWER"] },
    { states: ["SENT"], reasons: ["SEEN_IN_PORTAL"] },
    { assistantId: "idle", states: ["SENT"] },
    { since },
    {},
  ];
  const connection = await world.connection();
  async function costs() {
    await world.sql(`
      update delivery set state = case when seq % 3 = 1 then 'SKIPPED' else state end,
        reason = case when seq % 3 = 1 then 'SEEN_IN_PORTAL' else 'ORIGIN_ANSWER' end::reason_code
      where reason = 'PUSHED' and seq % 3 > 0`);
    await world.sql("vacuum analyze");
    const measured = {
      metrics: await buffersOf(connection, () => scrape(world)),
      overview: await buffersOf(connection, () => world.admin.request("{ overview { problems { kind } } }")),
    };
    for (const [name, caller] of Object.entries({ person, admin: world.admin })) {
      for (const filter of filters) {
        const list = () => caller.request(op.DELIVERIES, { filter });
        measured[`${name} ${JSON.stringify(filter)}`] = await buffersOf(connection, list);
      }
    }
    return measured;
  }

  await addHistory(world, busy, 2000);
  const before = await costs();
  await addHistory(world, busy, 18_000);
  const after = await costs();
  for (const [name, buffers] of Object.entries(before)) {
    expect.soft(buffers, name).toBeGreaterThan(0);
    // The indexes gain a level.
    expect.soft(after[name], name).toBeLessThanOrEqual(buffers * 1.6 + 5);
  }
});
