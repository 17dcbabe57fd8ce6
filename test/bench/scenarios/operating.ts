import assert from "node:assert";
import * as op from "../../support/operations.ts";
import { inTurns, repeated, type Scenario } from "../bench.ts";
import { ownFigure, ratioFigure, show } from "../figures.ts";
import { withInstallation } from "../installation.ts";
import { byCallers, mutation, until } from "../load.ts";
import { assistantToken, POST_REPLY, signIn, tokenOf } from "../requests.ts";
import { seedPeople, seedReplies } from "../seed.ts";
import { WHATSAPP } from "../whatsapp.ts";
import { oneThreadEach, ownerOf, replyText, THREADS_EACH, threadId } from "../workload.ts";

/** One person's export, with a delivered reply in each of their threads. */
export const exporting: Scenario = (bench) =>
  bench.empty.withCopy(async (seeded) => {
    const count = THREADS_EACH * bench.scaled(20_000 / THREADS_EACH);
    await seedPeople(seeded, { count: count / THREADS_EACH, channel: WHATSAPP });
    await seeded.sql("update thread set owner_id = $1", [ownerOf(0)]);
    await seedReplies(seeded, { threads: { first: 0, count, step: 1 }, each: 1, state: "SENT" });
    await seeded.settle();
    const headers = { authorization: `Bearer ${await tokenOf(ownerOf(0))}` };
    const runs = await repeated(bench.runs, () =>
      withInstallation(seeded, bench.profile("export"), (server) =>
        server.measure(async () => {
          const archive = await (await fetch(`${server.url}/export`, { headers })).text();
          assert.equal(archive.match(/Reply 1:/g)?.length, count);
        }),
      ),
    );
    return [
      ownFigure(
        "exportMs",
        `Exporting ${show(count)} threads, ms`,
        runs.map(({ ms }) => ms),
      ),
      ownFigure(
        "exportCpuMs",
        "… CPU ms",
        runs.map(({ cpuMs }) => cpuMs),
      ),
    ];
  });

/** `configureChannel` while many people have a reply that their quiet hours hold. */
export const configuring: Scenario = (bench) =>
  bench.empty.withCopy(async (seeded) => {
    const count = bench.scaled(2000);
    await seedPeople(seeded, { count, channel: WHATSAPP, quiet: true });
    await seedReplies(seeded, { threads: oneThreadEach(count), each: 1, state: "HELD" });
    await seeded.settle();
    const runs = await repeated(bench.runs, () =>
      withInstallation(seeded, bench.profile("configure"), async (server) => {
        const admin = await signIn(server.url, "admin", "admin");
        const configure = (change: object) =>
          server.measure(() => admin.request(op.CONFIGURE, { input: { channel: WHATSAPP, ...change } }));
        const costs = { setting: await configure({ drafts: false }), off: await configure({ enabled: false }) };
        assert.equal((await server.database.sql("select from delivery where state = 'SKIPPED'")).length, count);
        return costs;
      }),
    );
    return [
      ownFigure(
        "configureMs",
        `Changing a setting while ${show(count)} people have a held reply, ms`,
        runs.map(({ setting }) => setting.ms),
      ),
      ownFigure(
        "switchOffMs",
        "… switching the channel off, which skips them all, ms",
        runs.map(({ off }) => off.ms),
      ),
      ownFigure(
        "switchOffCpuMs",
        "… CPU ms of that",
        runs.map(({ off }) => off.cpuMs),
      ),
    ];
  });

const CALLERS = 20;

/** An installation's first replies, where Postgres has statistics of the empty tables and where it has none. */
export const analyzed: Scenario = async (bench) => {
  const people = CALLERS * bench.scaled(10);
  const count = people * bench.scaled(20);
  const runs = await inTurns(bench.runs, ["fresh", "analyzed"], (variant) =>
    bench.empty.withCopy(async (seeded) => {
      if (variant === "analyzed") await seeded.sql("analyze");
      await seedPeople(seeded, { count: people, channel: WHATSAPP });
      await seeded.sql(
        "update person_channel set window_opened_at = now(), address = 1000 + substr(owner_id, 8)::int, chat = 1000 + substr(owner_id, 8)::int",
      );
      return withInstallation(seeded, bench.profile(variant), async (server, { ledger }) => {
        const post = mutation(server.url, POST_REPLY, await assistantToken());
        const reply = (number: number) =>
          post({
            threadId: threadId((number % people) * THREADS_EACH),
            text: replyText(Math.floor(number / people) + 1),
          });
        const { cpuMs } = await server.measure(async () => {
          await byCallers(CALLERS, count, reply);
          await until(() => ledger.sent >= count);
        });
        ledger.verify(count);
        return cpuMs / count;
      });
    }),
  );
  const label = `Each of the first ${show(count)} replies after ANALYZE of the empty tables, CPU ms`;
  return [ratioFigure("afterAnalyze", label, [runs.analyzed, runs.fresh], "× that without")];
};
