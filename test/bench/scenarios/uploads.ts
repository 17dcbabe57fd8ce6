import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import type { SandboxProvider } from "../../../src/channels/kit/sandbox/provider.ts";
import { startTelegramSandbox } from "../../../src/channels/telegram/sandbox/index.ts";
import { Teardown } from "../../../src/util/teardown.ts";
import type { Api } from "../../support/api.ts";
import { noise } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import { spawnReplica } from "../../support/program.ts";
import { findS3, startS3 } from "../../support/s3.ts";
import { type Bench, inTurns, type Scenario } from "../bench.ts";
import { SECRET } from "../core.ts";
import { median, ownFigure, percentile } from "../figures.ts";
import type { Database } from "../postgres.ts";
import { asAssistant, POST_REPLY, signIn, timeMs } from "../requests.ts";

const UPLOADS = 20;
const UPLOAD_BYTES = 24_000_000;
/** The texts go round these people's chats, so that no chat's own pace counts. */
const READERS = 25;
const TEXT_GAP_MS = 50;
const QUIET_MS = 2000;

type Store = "Postgres" | "S3";

/** Large uploads at once, as fast as loopback takes them, beside other people's text. It needs Linux, for the memory. */
export const uploads: Scenario = async (bench) => {
  const stores: Store[] = findS3() ? ["Postgres", "S3"] : ["Postgres"];
  const runs = await inTurns(bench.runs, stores, (store) =>
    bench.empty.withCopy(async (database) => {
      const teardown = new Teardown();
      return measure(bench, database, store, teardown).finally(() => teardown.run());
    }),
  );
  return stores.flatMap((store) => {
    const figure = (name: keyof (typeof runs)[Store][number], label: string) =>
      ownFigure(
        `uploads${store}.${name}`,
        label,
        runs[store].map((run) => run[name]),
      );
    return [
      figure("riseMb", `${UPLOADS} uploads of 24 MB to ${store}, rise of the peak resident MB`),
      figure("seconds", "… seconds until all are stored"),
      figure("quietMs", "… others' text from post to phone, before the uploads, p50, ms"),
      figure("busyMs", "… during the uploads, p50, ms"),
      figure("slowestMs", "… during the uploads, p99, ms"),
    ];
  });
};

async function measure({ scaled }: Bench, database: Database, store: Store, teardown: Teardown) {
  const telegram = await startTelegramSandbox();
  teardown.add(telegram.close);
  const s3 = store === "S3" ? await startS3((stop) => teardown.add(stop)) : null;
  const env = { DATABASE_URL: database.url, THREADCAST_JWT_SECRET: SECRET, PORT: "0", ...telegram.env, ...s3?.env };
  const { url, child } = teardown.own(await spawnReplica(env));
  telegram.pointAt(url);
  const assistant = await asAssistant(url);
  const readers = await Promise.all(
    Array.from({ length: scaled(READERS) }, (_, number) => linkedThread(url, telegram, number)),
  );
  let texts = 0;
  async function sendTextsUntil(end: Promise<unknown>): Promise<number[]> {
    const timesMs: number[] = [];
    do {
      const [threadId, text] = [readers[texts % readers.length], `Text ${++texts}.`];
      const arrival = telegram.chats.next(({ plain }) => plain.endsWith(text));
      timesMs.push(
        await timeMs(() => Promise.all([assistant.request(POST_REPLY, { input: { threadId, text } }), arrival])),
      );
    } while (await Promise.race([end.then(() => false), sleep(TEXT_GAP_MS, true)]));
    return timesMs;
  }

  const uploader = await signIn(url, "uploader");
  const { thread } = await uploader.request(op.CREATE_THREAD, { input: { title: "Files" } });
  const bytes = noise(scaled(UPLOAD_BYTES));
  await sendTextsUntil(sleep(scaled(QUIET_MS)));
  const quiet = await sendTextsUntil(sleep(scaled(QUIET_MS)));
  const beforeMb = memoryMb(child.pid, "VmRSS");
  const uploading = timeMs(() =>
    Promise.all(Array.from({ length: UPLOADS }, () => upload(url, uploader, thread.id, bytes))),
  );
  const busy = await sendTextsUntil(uploading);
  return {
    riseMb: memoryMb(child.pid, "VmHWM") - beforeMb,
    seconds: (await uploading) / 1000,
    quietMs: median(quiet),
    busyMs: median(busy),
    slowestMs: percentile(busy, 0.99),
  };
}

async function linkedThread(url: string, telegram: SandboxProvider, number: number): Promise<string> {
  const ownerId = `reader-${number}`;
  const [person, from] = [await signIn(url, ownerId), telegram.addressOf(number + 1)];
  const { step } = await person.request(op.CONNECT, { input: { channel: "telegram" } });
  await telegram.write({ from, text: step.message });
  await telegram.chats.next(({ chat }) => chat === from);
  const { thread } = await (await asAssistant(url)).request(op.CREATE_THREAD, { input: { title: "Texts", ownerId } });
  await person.request(op.TOGGLE, { input: { threadId: thread.id, channel: "telegram", on: true } });
  return thread.id;
}

async function upload(url: string, api: Api, threadId: string, body: Buffer): Promise<void> {
  const headers = { authorization: (await api.headers()).authorization };
  const response = await request(`${url}/files?threadId=${threadId}`, { method: "POST", headers, body });
  assert.deepEqual([response.statusCode, (await response.body.json()).size], [201, body.length]);
}

/** `VmRSS` is what is resident now, and `VmHWM` the most that ever was. */
function memoryMb(pid: number, field: "VmRSS" | "VmHWM"): number {
  const [, kibibytes] = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return (Number(kibibytes) * 1024) / 1e6;
}
