import { parse } from "csv-parse/sync";
import { expect, test as plain } from "vitest";
import { csvLine } from "../../src/portal/operator/record/csv.ts";
import { quietHoursAroundNow } from "../support/clock.ts";
import { Endpoint, PUT_WEBHOOK } from "../support/endpoint.ts";
import { failNext } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import { test, type World } from "../support/world.ts";

const OVERVIEW = `{ overview {
  problems { kind channelId assistantId webhookId count }
  channels { channel { id } pending held waitingSince counts { hour sent held failed } }
} }`;

/** Each problem as its kind, subject and count. */
async function problemsOf(world: World) {
  const { problems } = await world.admin.request(OVERVIEW);
  return problems.map((problem) => Object.values(problem).filter(Boolean).join(" "));
}

test("a delivery is counted once as held however often it is tried, and once as it ends", async ({ world }) => {
  const person = await world.person("telegram");
  const thread = await person.thread({ on: ["telegram"] });
  const busy = { kind: "busy", seconds: 600 };
  const attempts = failNext(world.providers.telegram, { kind: "messageRefused" }, null, busy, busy);
  const telegram = async () => {
    await world.settled();
    await world.admin.request(op.CURSORS);
    const { channels } = await world.admin.request(OVERVIEW);
    const { counts, ...status } = channels.find(({ channel }) => channel.id === "telegram");
    expect(counts.map(({ hour }) => Date.parse(hour) - Date.parse(counts[0].hour))).toEqual(
      Array.from({ length: 24 }, (_, index) => index * 3_600_000),
    );
    const totals = ["sent", "held", "failed"].map((name) => counts.reduce((sum, count) => sum + count[name], 0));
    return { ...status, totals };
  };

  for (const text of ["refused", "sent", "held twice"]) await world.reply(thread, text);
  expect(await telegram()).toMatchObject({ pending: 0, held: 1, waitingSince: expect.any(String), totals: [1, 1, 1] });
  await world.advance("11 minutes");
  await expect.poll(() => attempts.length).toBe(4);
  expect(await telegram()).toMatchObject({ held: 1, totals: [1, 1, 1] });
  expect(await problemsOf(world)).toEqual(["DELIVERIES_FAILED telegram 1", "DELIVERIES_LATE telegram 1"]);
  await world.advance("11 minutes");
  expect(await telegram()).toMatchObject({ held: 0, waitingSince: null, totals: [2, 1, 1] });

  await expect(world.admin.request("{ overview { channels { counts(hours: 721) { sent } } } }")).rejects.toMatchObject({
    code: "BAD_USER_INPUT",
  });
});

test("a reply is counted as sent once, also when a receipt then drops its file", async ({ world }) => {
  const person = await world.person("telegram");
  const thread = await person.thread({ on: ["telegram"] });
  await world.reply(thread, "Here is the file");
  await world.settled();
  await world.admin.request(op.CURSORS);
  // The first delivery's event is counted already. The second's two events are counted together.
  await world.sql(`
    insert into event (delivery_id, owner_id, thread_id, message_id, channel_id, state, reason, reason_params, attempts, parts_sent)
    select each, owner_id, thread_id, message_id, channel_id, state, reason, '{"unsentFiles": 1}', 1, 1
    from delivery, unnest(array[id, message_id, message_id]) each`);
  await world.admin.request(op.CURSORS);
  expect(await world.sql("select sum(sent)::int as sent from delivery_count")).toEqual([{ sent: 2 }]);
});

test("the overview lists what needs attention, the most urgent first, and not what somebody chose", async ({
  world,
}) => {
  const [person, sleeper] = [await world.person("telegram"), await world.person("whatsapp")];
  await sleeper.prefer({ quietHours: quietHoursAroundNow() });
  await world.reply(await sleeper.thread({ on: ["whatsapp"] }), "waits for the morning");
  for (const [id, status, enabled] of [
    ["gone", 410],
    ["down", 503],
    ["paused", 204, false],
  ] as const) {
    const endpoint = await Endpoint.start();
    world.defer(endpoint.close);
    endpoint.answer = () => ({ status, body: "" });
    const input = { id, url: endpoint.url, types: ["message.received"], enabled };
    endpoint.secret = (await world.admin.request(PUT_WEBHOOK, { input })).secret;
  }
  expect(await problemsOf(world)).toEqual([]);

  const thread = await person.thread({ on: ["telegram"] });
  world.providers.telegram.script(() => ({ kind: "credentialsRefused" }));
  await world.reply(thread, "is held");
  await person.request(op.SEND_MESSAGE, { input: { threadId: thread, text: "Anybody there?" } });
  await world.settled();
  await world.advance("6 minutes", { unattended: true });
  await world.sql("insert into poller (channel_id, due_at, failing_since) values ('whatsapp', 'infinity', now())");
  await world.sql(
    `insert into inbound_event (channel_id, outcome, reason, received_at, due_at, queue, body)
    select 'whatsapp', 'HELD', reason, now() - interval '6 minutes', now() + interval '1 hour', reason, '{}'
    from unnest(array['unknown_connection', 'channel_off']) reason`,
  );
  await expect
    .poll(() => problemsOf(world))
    .toEqual([
      "CREDENTIALS_REFUSED telegram 1",
      "POLL_FAILING whatsapp",
      "TURNS_UNATTENDED 1",
      "WEBHOOK_STOPPED gone",
      "INBOUND_LATE whatsapp 1",
      "WEBHOOK_LAGGING down",
    ]);
});

test("an observer finds a person by id but not by address, and reads events newest first", async ({ world }) => {
  const people = [await world.person("telegram"), await world.person("telegram"), await world.person("telegram")];
  const observer = world.as("olga", "observer");
  const find = (by: string) => observer.request(`{ people(${by}) { nodes { id } } }`);
  expect(await find(`id: "${people[1].id}"`)).toEqual({ nodes: [{ id: people[1].id }] });
  await expect(find(`address: "${people[1].address("telegram")}"`)).rejects.toMatchObject({ code: "FORBIDDEN" });

  const links = `query ($after: String) { events(filter: { types: ["link.created"] }, newestFirst: true, first: 2, after: $after) {
    nodes { ownerId } pageInfo { hasNextPage endCursor } } }`;
  const first = await observer.request(links);
  const second = await observer.request(links, { after: first.pageInfo.endCursor });
  expect([...first.nodes, ...second.nodes].map(({ ownerId }) => ownerId)).toEqual(people.map(({ id }) => id).reverse());
  expect(second.pageInfo.hasNextPage).toBe(false);
  expect((await people[0].request(links)).nodes).toEqual([{ ownerId: people[0].id }]);
});

plain("no cell of the record's CSV begins a formula, whichever separator a spreadsheet splits at", () => {
  const ordinary = ["ada", "ada-lovelace@example.com", 'say "hi", Zoë', "2026-01-31T09:00:00.000Z", "a\nb", ""];
  expect(parse(csvLine(ordinary))).toEqual([ordinary]);
  for (const before of ["", " ", "\t", "\r", "\n", "a;", "a,", "a\t", 'a;"', 'a",', "a\n ", "\u00a0"]) {
    for (const sign of "=+-@＝＋－＠") {
      const pieces = csvLine(["x", `${before}${sign}SUM(1)`]).split(/[,;\t\r\n]/);
      expect(pieces.filter((piece) => piece.replace(/^[\s"]*/, "").startsWith(sign))).toEqual([]);
    }
  }
});
