import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Teardown } from "../../../src/util/teardown.ts";
import { findDaemon, startDaemon } from "../../support/daemon.ts";
import { freePort } from "../../support/ports.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { cpuMsOf } from "../cpu.ts";
import { ownFigure, ratioFigure } from "../figures.ts";
import { withInstallation, withPeople } from "../installation.ts";
import { byCallers, post } from "../load.ts";
import { CALLERS, type Cost, chatsOf, costOf, PLAIN_TEXT, REPLIES, replies } from "../operations.ts";
import { timeMs } from "../requests.ts";
import { replyText } from "../workload.ts";

/** `POST /send`, which stores and delivers, beside ntfy, which only stores. */
export const send: Scenario = (bench) =>
  withPeople(bench, async (seeded) => {
    const ntfy = findDaemon("ntfy");
    const runs = await inTurns(bench.runs, ntfy ? ["threadcast", "ntfy"] : ["threadcast"], (name) =>
      name === "ntfy"
        ? publishToNtfy(bench, ntfy)
        : withInstallation(seeded, bench.profile("send"), (server, whatsApp) =>
            replies(bench, server, whatsApp, "plain"),
          ),
    );
    return Object.entries({ perSecond: "messages/s", cpuMs: "CPU ms for each" }).flatMap(([key, unit]) => {
      const [own, other] = [runs.threadcast, runs.ntfy ?? []].map((each) => each.map((run) => run[key]));
      const label = `POST /send, stored and delivered, ${unit}`;
      if (!ntfy) return ownFigure(`send.${key}`, label, own);
      return [
        ratioFigure(`send.${key}`, label, [own, other], "× ntfy's"),
        ownFigure(`ntfy.${key}`, "… ntfy, stored only", other),
      ];
    });
  });

/** With a cache file, so that it stores, and with no limit on the caller's rate. Nobody subscribes. */
async function publishToNtfy(bench: Bench, program: string): Promise<Cost> {
  const teardown = new Teardown();
  try {
    const folder = await mkdtemp(join(tmpdir(), "threadcast-bench-"));
    teardown.add(() => rm(folder, { recursive: true }));
    const [port, config] = [await freePort(), join(folder, "server.yml")];
    const settings = {
      "listen-http": `127.0.0.1:${port}`,
      "cache-file": join(folder, "cache.db"),
      "visitor-request-limit-exempt-hosts": "127.0.0.1",
      "log-level": "warn",
    };
    await writeFile(config, JSON.stringify(settings));
    const { pid } = await startDaemon(program, ["serve", "--config", config], port, (stop) => teardown.add(stop));
    const count = bench.scaled(REPLIES, CALLERS);
    const publish = () =>
      byCallers(CALLERS, count, (number) =>
        post(`http://127.0.0.1:${port}`, `/chat-${number % chatsOf(bench)}`, PLAIN_TEXT, replyText(number)),
      );
    await publish();
    const before = cpuMsOf(pid);
    const ms = await timeMs(publish);
    return costOf(count, { ms, cpuMs: cpuMsOf(pid) - before });
  } finally {
    await teardown.run();
  }
}
