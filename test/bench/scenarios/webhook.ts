import assert from "node:assert/strict";
import { serveOnLoopback } from "../../../src/channels/kit/sandbox/loopback.ts";
import { EVENT_TYPES } from "../../../src/vocabulary/events.ts";
import { LIMITS } from "../../../src/vocabulary/limits.ts";
import { PUT_WEBHOOK, TAKEN } from "../../support/endpoint.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { ownFigure, ratioFigure } from "../figures.ts";
import { type Server, withInstallation, withPeople } from "../installation.ts";
import { until } from "../load.ts";
import { isNone, replies } from "../operations.ts";
import { signIn } from "../requests.ts";
import type { WhatsApp } from "../whatsapp.ts";

/** A reply's whole way, with and without one webhook that takes every event in batches. */
export const webhook: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const runs = await inTurns(bench.runs, ["plain", "webhook"], (variant) =>
      withInstallation(seeded, bench.profile(variant), (server, whatsApp) =>
        measure(bench, server, whatsApp, variant === "webhook"),
      ),
    );
    const [cpu, speed, lag] = ["cpuMs", "perSecond", "lagMs"].map(
      (key) => [runs.webhook, runs.plain].map((each) => each.map((run) => run[key])) as [number[], number[]],
    );
    return [
      ownFigure("withoutWebhookCpu", "From postReply to the provider, CPU ms for each", cpu[1]),
      ratioFigure("webhookCpu", "… with a webhook that takes every event in batches", cpu, "× that"),
      ratioFigure("webhookSpeed", "… replies/s", speed, "× without"),
      ownFigure("webhookLag", "… the longest time from an event to the endpoint, ms", lag[0]),
    ];
  });

async function measure(bench: Bench, server: Server, whatsApp: WhatsApp, hasWebhook: boolean) {
  const sent = new Set<string>();
  let lagMs = 0;
  const endpoint = await serveOnLoopback(({ json }) => {
    for (const { at, state, deliveryId } of json.data) {
      lagMs = Math.max(lagMs, Date.now() - Date.parse(at));
      if (state === "SENT") sent.add(deliveryId);
    }
    return TAKEN;
  });
  const input = { id: "bench", url: endpoint.url, types: EVENT_TYPES, batchSize: LIMITS.eventsOfBatch };
  if (hasWebhook) await (await signIn(server.url, "admin", "admin")).request(PUT_WEBHOOK, { input });
  // The cost includes the last events: their numbering in both variants, and their way to the endpoint.
  const caughtUp = () =>
    until(async () =>
      hasWebhook ? sent.size >= whatsApp.ledger.sent : isNone(server, "event where position is null"),
    );
  const including: Server = {
    ...server,
    async measure(work) {
      await caughtUp();
      const replying = await server.measure(work);
      return { ms: replying.ms, cpuMs: replying.cpuMs + (await server.measure(caughtUp)).cpuMs };
    },
  };
  try {
    const cost = await replies(bench, including, whatsApp, "single");
    assert.equal(sent.size, hasWebhook ? whatsApp.ledger.sent : 0);
    return { ...cost, lagMs };
  } finally {
    await endpoint.close();
  }
}
