import { inTurns, repeated, type Scenario } from "../bench.ts";
import { type Figure, leadOf, mapRuns, ownFigure, type Runs, ratioFigure } from "../figures.ts";
import { withBareWrite, withContender, withInstallation, withPeople } from "../installation.ts";
import { appends, bareWrites, messages, pacedBareWrites, receipts, replies } from "../operations.ts";

const APPEND_PACE = { streams: 20, perSecond: 10 };

/** A reply's whole way, from a request over HTTP to a provider over HTTP. */
export const wholeWay: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const costs = await inTurns(bench.runs, bench.contenders, (name) =>
      withContender(seeded, name, async (server, whatsApp) => ({
        single: await replies(bench, server, whatsApp, "single"),
        batched: await replies(bench, server, whatsApp, "batched"),
      })),
    );
    const [single, batched] = ["single", "batched"].map((way) => mapRuns(costs, (run) => run[way].perSecond));
    const lead = (runs: Runs, better) => ({ runs, ratio: { value: leadOf(runs, better), unit: "× the best peer" } });
    const cpuOf = (way: string) => mapRuns(costs, (run) => run[way].cpuMs);
    const againstSingle = { ...single, threadcast: batched.threadcast };
    return [
      { key: "wholeWay", label: "From postReply to the provider, replies/s", ...lead(single, "higher") },
      { key: "wholeWayCpu", label: "… CPU ms for each", ...lead(cpuOf("single"), "lower") },
      { key: "batchedWay", label: "From postReplies to the provider, replies/s", ...lead(batched, "higher") },
      { key: "batchedWayCpu", label: "… CPU ms for each", ...lead(cpuOf("batched"), "lower") },
      {
        key: "batchedLead",
        label: "postReplies against the peers' postReply, replies/s",
        ...lead(againstSingle, "higher"),
      },
    ];
  });

/** Each operation's label, and the pace of the bare writes that it is counted in. */
const OPERATIONS = {
  single: ["A reply through postReply, from 20 callers", "busy"],
  batched: ["A reply through postReplies, 100 in a call", "busy"],
  client: ["A reply through the client, from 20 callers", "busy"],
  lone: ["A lone reply, from one caller", "lone"],
  receipt: ["A receipt, from its webhook to recorded", "busy"],
  message: ["A person's message, from its webhook to the turn's offer", "busy"],
  append: ["An append with one watcher", "paced"],
};

/** What each operation costs in CPU time, counted in bare writes. */
export const costs: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const runs = await repeated(bench.runs, async () => ({
      bare: await withBareWrite(seeded, async (server) => ({
        busy: await bareWrites(bench, server),
        lone: await bareWrites(bench, server, 1),
        paced: await pacedBareWrites(bench, server, APPEND_PACE),
      })),
      ...(await withInstallation(seeded, bench.profile("replies"), async (server, whatsApp) => {
        const ofWay = {};
        for (const way of ["single", "batched", "client", "lone"] as const)
          ofWay[way] = await replies(bench, server, whatsApp, way);
        return ofWay;
      })),
      ...(await withInstallation(seeded, bench.profile("inbound"), async (server, whatsApp) => ({
        receipt: await receipts(bench, server, whatsApp),
        append: await appends(bench, server, APPEND_PACE),
        message: await messages(bench, server, whatsApp),
      }))),
    }));
    const bareAt = (pace: string): number[] => runs.map(({ bare }) => bare[pace].cpuMs);
    return [
      ownFigure("bareWrite", "A bare write, from 20 callers, CPU ms", bareAt("busy")),
      ownFigure("loneBareWrite", "… from one caller", bareAt("lone")),
      ownFigure("pacedBareWrite", "… at the appends' pace", bareAt("paced")),
      ...Object.entries(OPERATIONS).map(
        ([key, [label, pace]]): Figure =>
          ratioFigure(
            `${key}Cost`,
            `${label}, CPU ms`,
            [runs.map((run) => run[key].cpuMs), bareAt(pace)],
            " bare writes",
          ),
      ),
    ];
  });
