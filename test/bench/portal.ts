import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { startCluster } from "../../src/db/cluster/index.ts";
import { migrate } from "../../src/db/migrate.ts";
import { Teardown } from "../../src/util/teardown.ts";
import { COSTLY, repeated } from "../channels/markup/costly.ts";
import { CHROMIUM } from "../support/browsers.ts";
import * as op from "../support/operations.ts";
import { spawnReplica } from "../support/program.ts";
import { SECRET } from "./core.ts";
import { asAssistant, signIn, tokenOf } from "./requests.ts";

// Prints the longest task that each costly text gives Chromium's main thread, in milliseconds of CPU time.
// An argument chooses the texts whose name contains it.

const TASK_MS_MAX = 200;
/** The page has settled once it has been idle this many times in a row. */
const IDLE_PERIODS = 10;

/** Hard on the browser's layout, as `COSTLY` is on the parser. */
const LAYOUTS: Record<string, string> = {
  prose: repeated("The quick brown fox jumps over the lazy dog. "),
  "one word": repeated("a"),
  emoji: repeated("😀"),
  "combining marks": `a${repeated("\u0301", 199_000)}`,
  "mixed directions": repeated("a א "),
  "mixed scripts": repeated("aж字😀ก"),
  Thai: repeated("สวัสดีชาวโลก"),
  "Latin, Cyrillic and emoji": repeated("aж😀α→"),
  "Latin and rare Latin": repeated("aǅ…ỿ("),
  tabs: `a${repeated("\t", 199_000)}a`,
  "blank lines": `a${repeated("\n", 199_000)}a`,
};
/** Just within the budget, past which a reply is shown as plain text. */
const FORMATTED: Record<string, string> = {
  "a table": `${"|a".repeat(10)}|\n${"|-".repeat(10)}|\n${`${"|b".repeat(10)}|\n`.repeat(150)}`,
  "a list": "- a\n".repeat(1300),
  links: "[a](https://e.com) ".repeat(1000),
  "long Latin paragraphs": repeated(`${repeated("aŉ…ſ(\u00ad€", 49_000)}\n\n`),
  "Hindi paragraphs": repeated(`${repeated("नमस्ते दुनिया ", 600)}\n\n`),
  "long Thai paragraphs": repeated(`${repeated("สวัสดีชาวโลก", 9900)}\n\n`),
  "paragraphs of marks": repeated(`a${repeated("\u0301", 1990)}\n\n`),
  "a table in mixed directions": `|a|b|\n|-|-|\n${`|${"a א ".repeat(10)}|b|\n`.repeat(450)}`,
  "lines of code": `\`\`\`\n${repeated("let a = 1;\n", 100_000)}\`\`\``,
};

async function longestTaskMs(browser: Browser, page: Page, work: () => Promise<unknown>): Promise<number> {
  await browser.startTracing(page, { categories: ["toplevel"] });
  await work();
  for (let count = 0; count < IDLE_PERIODS; count++) await page.evaluate(() => new Promise(requestIdleCallback));
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const mainThreads = events.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid);
  const tasks = events.filter(({ tid, tdur }) => tdur && mainThreads.includes(tid));
  return Math.round(tasks.reduce((most, { tdur }) => Math.max(most, tdur), 0) / 1000);
}

const teardown = new Teardown();
try {
  const dataDir = await mkdtemp(join(tmpdir(), "threadcast-bench-"));
  teardown.add(() => rm(dataDir, { recursive: true }));
  const cluster = await startCluster({ dataDir, settings: { fsync: "off" }, say: console.error });
  teardown.add(() => cluster.stop("immediate"));
  await migrate(cluster.url);
  const { url } = teardown.own(
    await spawnReplica({ DATABASE_URL: cluster.url, THREADCAST_JWT_SECRET: SECRET, PORT: "0" }),
  );
  const browser = await chromium.launch(CHROMIUM);
  teardown.add(() => browser.close());
  const [person, assistant] = [await signIn(url, "person"), await asAssistant(url)];
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${url}/#token=${await tokenOf("person")}`);
  await page.getByRole("navigation").waitFor();

  const reply = (input: object) => assistant.request(op.POST_REPLY, { input });
  const write = (input: object) => person.request(op.SEND_MESSAGE, { input });
  const cases = [
    ...Object.entries({ ...COSTLY, ...LAYOUTS, ...FORMATTED }).map(([name, text]) => ({
      name: `Reply: ${name}`,
      text,
      post: reply,
      count: 1,
    })),
    ...Object.entries(LAYOUTS).map(([name, text]) => ({ name: `Message: ${name}`, text, post: write, count: 1 })),
    { name: "A page of 50 replies: a table", text: FORMATTED["a table"], post: reply, count: 50 },
    { name: "A page of 50 replies: emoji", text: LAYOUTS.emoji, post: reply, count: 50 },
    { name: "A page of 50 replies: prose", text: LAYOUTS.prose, post: reply, count: 50 },
  ];
  console.log("| Text | Shown as | Opening its thread | Scrolling through it |\n|---|---|---|---|");
  for (const { name, text, post, count } of cases.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
    const { thread } = await assistant.request(op.CREATE_THREAD, { input: { ownerId: "person", title: name } });
    for (let posted = 0; posted < count; posted++) await post({ threadId: thread.id, text });
    const opening = await longestTaskMs(browser, page, async () => {
      await page.goto(`${url}/#/threads/${thread.id}`);
      await page.waitForFunction((count) => document.querySelectorAll("article").length === count, count);
    });
    const scrolling = await longestTaskMs(browser, page, async () => {
      for (const share of [0.3, 0.6, 1]) {
        await page.evaluate((share) => {
          const log = document.querySelector("[role=log]");
          log.scrollTo({ top: -share * log.scrollHeight });
          return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        }, share);
      }
    });
    const shownAs = (await page.locator(".markdown > div").count()) > 0 ? "Markdown" : "plain text";
    console.log(`| ${name} | ${shownAs} | ${opening} | ${scrolling} |`);
    // The limit is for one text. A page of 50 can be 40 MB of JSON, which the browser parses in one task.
    if (count === 1 && Math.max(opening, scrolling) > TASK_MS_MAX) process.exitCode = 1;
    await page.goto(`${url}/#/questions`);
    await page.getByText("Nothing waits for you").waitFor();
  }
} finally {
  await teardown.run();
}
