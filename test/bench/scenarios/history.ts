import assert from "node:assert";
import { print } from "graphql";
import * as op from "../../support/operations.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { ratioFigure, show } from "../figures.ts";
import { type Server, withInstallation } from "../installation.ts";
import { byCallers, post } from "../load.ts";
import type { Database } from "../postgres.ts";
import { assistantToken } from "../requests.ts";
import { seedPeople, seedReplies } from "../seed.ts";
import { WHATSAPP } from "../whatsapp.ts";
import { ownerOf, threadId } from "../workload.ts";

const [LONG_THREAD, FAILING_THREAD] = [0, 1];
const THREAD_KEY = "builds";

const listOf = (field: string, filterType: string, filter: object) => ({
  path: "/graphql",
  body: {
    query: `query ($filter: ${filterType}) { ${field}(filter: $filter) { nodes { __typename } } }`,
    variables: { filter },
  },
});
const deliveries = (filter: object) => ({
  path: "/graphql",
  body: { query: print(op.DELIVERIES), variables: { filter } },
});
const deliveryEvents = (filter: object) => listOf("deliveryEvents", "DeliveryFilter", filter);
const readAnswers = { name: "read_answers", arguments: { threadKey: THREAD_KEY } };

const READS = {
  read_answers: { path: "/mcp", body: { jsonrpc: "2.0", id: 1, method: "tools/call", params: readAnswers } },
  "deliveries by state": deliveries({ states: ["FAILED"] }),
  "deliveries by reason": deliveries({ reasons: ["PROVIDER_REFUSED"] }),
  "retryable deliveries": deliveries({ retryable: true }),
  "deliveryEvents by state": deliveryEvents({ states: ["FAILED"] }),
  "deliveryEvents by reason": deliveryEvents({ reasons: ["PROVIDER_REFUSED"] }),
  "events by thread": listOf("events", "EventFilter", { threadId: threadId(FAILING_THREAD) }),
  "events by type": listOf("events", "EventFilter", { types: ["question.ended"] }),
};

/** Reads that find a few rows, or none, in a history and in one ten times as long. */
export const history: Scenario = async (bench) => {
  const sizes = { short: bench.scaled(10_000), long: 10 * bench.scaled(10_000) };
  const runs = await inTurns(bench.runs, ["short", "long"], (size) =>
    bench.empty.withCopy(async (seeded) => {
      await seed(seeded, sizes[size]);
      return withInstallation(seeded, bench.profile(`history-${size}`), (server) => measure(bench, server));
    }),
  );
  return Object.keys(READS).map((name) => {
    const [short, long] = [runs.short.map((run) => run[name]), runs.long.map((run) => run[name])];
    const label = `${name} among ${show(sizes.long)} replies, CPU ms`;
    return ratioFigure(`history: ${name}`, label, [long, short], "× that among a tenth");
  });
};

/** The failures are the oldest deliveries and the newest events, which is where each list looks last. */
async function seed(database: Database, replies: number): Promise<void> {
  await seedPeople(database, { count: 1, channel: WHATSAPP });
  await seedReplies(database, { threads: { first: FAILING_THREAD, count: 1, step: 1 }, each: 5, state: "SENT" });
  await database.sql("update delivery set state = 'FAILED', reason = 'PROVIDER_REFUSED'");
  await seedReplies(database, { threads: { first: LONG_THREAD, count: 1, step: 1 }, each: replies, state: "SENT" });
  await database.sql("update thread set key = $1 where id = $2", [THREAD_KEY, threadId(LONG_THREAD)]);
  const columns = "owner_id, assistant_id, thread_id, message_id, channel_id, state, reason, attempts, parts_sent";
  await database.sql(
    `insert into event (delivery_id, ${columns}) select id, ${columns} from delivery order by state = 'FAILED'`,
  );
  await database.settle();
}

async function measure(bench: Bench, server: Server): Promise<Record<string, number>> {
  const calls = bench.scaled(100);
  const costs = {};
  for (const [name, { path, body }] of Object.entries(READS)) {
    const token = await assistantToken(path === "/mcp" ? ownerOf(LONG_THREAD) : undefined);
    const headers = { authorization: `Bearer ${token}`, accept: "application/json, text/event-stream" };
    const read = async () =>
      assert.doesNotMatch(await post(server.url, path, headers, JSON.stringify(body)), /"(isError|error)"/);
    await byCallers(1, Math.ceil(calls / 4), read);
    costs[name] = (await server.measure(() => byCallers(1, calls, read))).cpuMs / calls;
  }
  return costs;
}
