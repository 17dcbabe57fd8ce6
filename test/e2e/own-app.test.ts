import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import relay from "relay-runtime";
import { build } from "vite";
import { expect } from "vitest";
import { serveOnLoopback } from "../../src/channels/kit/sandbox/loopback.ts";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import * as q from "../questions/support.ts";
import { examplesIn } from "../support/examples.ts";
import { scratchFolder } from "../support/scratch.ts";
import { test } from "../support/world.ts";
import { test as browserTest, textOf } from "./portal/browser.ts";

const require = createRequire(import.meta.url);

const MAIN = `
  import { ApolloProvider } from "@apollo/client/react";
  import { gql } from "@apollo/client";
  import { createRoot } from "react-dom/client";
  import { connect, PushPanel } from "./panel.jsx";
  const { url, threadId } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const client = connect(url, window.getToken);
  window.query = async (text) => (await client.query({ query: gql(text) })).data;
  createRoot(document.querySelector("main")).render(
    <ApolloProvider client={client}><PushPanel threadId={threadId} /></ApolloProvider>,
  );`;

const LABELS = ["Deploy", "Delete"];

/** Asks two questions whose choices have the same id. */
async function askBoth(world, threadId: string) {
  for (const label of LABELS) await q.ask(world, threadId, { text: `${label}?`, choices: [{ id: "yes", label }] });
}

const labelsIn = ({ edges }) => edges.flatMap(({ node }) => node.question?.choices[0].label ?? []);

/** Bundles the manual's component into a page, and serves the page on an origin of its own. */
async function serveApp() {
  const root = scratchFolder();
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(root, "node_modules"));
  writeFileSync(join(root, "panel.jsx"), (await examplesIn("extending/own-app", "jsx"))[0]);
  writeFileSync(join(root, "main.jsx"), MAIN);
  const { output } = await build({
    root,
    configFile: false,
    logLevel: "error",
    oxc: { jsx: { runtime: "automatic" } },
    build: { write: false, minify: false, rolldownOptions: { input: join(root, "main.jsx") } },
  });
  return serveOnLoopback(({ url }) =>
    url.pathname === "/main.js"
      ? { headers: { "content-type": "text/javascript" }, body: output[0].code }
      : {
          headers: { "content-type": "text/html" },
          body: '<main></main><script type="module" src="/main.js"></script>',
        },
  );
}

browserTest(
  "the manual's Apollo panel flips a switch, follows changes also after its token has ended, and keeps choices apart",
  async ({ world, browser }) => {
    const app = await serveApp();
    world.defer(app.close);
    await world.restart({ THREADCAST_CORS_ORIGINS: app.url });
    const person = await world.person("telegram");
    const threadId = await person.thread();
    const url = `${world.url.replace("http", "ws")}/graphql`;
    const page = await browser.newPage();
    world.defer(() => page.close());
    let tokens = 0;
    await page.exposeFunction("getToken", () => world.token(person.id, "person", tokens++ === 0 ? 2000 : undefined));
    await page.goto(`${app.url}/#${new URLSearchParams({ url, threadId })}`);

    const telegram = page.getByRole("checkbox", { name: "Telegram" });
    await textOf(page.locator("main")).toContain("does not push to Telegram");
    await expect.poll(() => tokens, { timeout: 10_000 }).toBeGreaterThan(1);
    await telegram.click();
    await expect.poll(() => telegram.isChecked()).toBe(true);
    await world.reply(threadId, "Switched on from the app");
    await person.expectPhone("telegram", ["Switched on from the app"]);

    await person.reachable("telegram", false);
    await textOf(page.locator("main")).toContain("Telegram is off in your settings");
    await person.toggle(threadId, "telegram", false);
    await expect.poll(() => telegram.isChecked()).toBe(false);

    await askBoth(world, threadId);
    const choices = `{ thread(id: "${threadId}") { id messages { edges { node { id question { id choices { id label } } } } } } }`;
    expect(labelsIn((await page.evaluate((text) => window.query(text), choices)).thread.messages)).toEqual(LABELS);
  },
);

test("Relay compiles the manual's fragment with the exported schema, pages a thread, and keeps choices apart", async ({
  world,
}) => {
  const root = scratchFolder();
  const [fragment] = await examplesIn("extending/own-app", "graphql");
  writeFileSync(join(root, "Transcript.js"), `graphql\`${fragment}\`;`);
  writeFileSync(join(root, "schema.graphql"), readFileSync(require.resolve("threadcast/schema.graphql")));
  const config = { src: ".", schema: "schema.graphql", language: "javascript", eagerEsModules: false };
  writeFileSync(join(root, "relay.config.json"), JSON.stringify(config));
  await promisify(execFile)(require("relay-compiler"), [], { cwd: root });
  const query = require(join(root, "__generated__/TranscriptPageQuery.graphql.js"));
  const transcript = require(join(root, "__generated__/Transcript_thread.graphql.js"));

  const person = await world.person();
  const id = await person.thread();
  for (const text of ["one", "two", "three"]) await world.reply(id, text);
  await askBoth(world, id);

  // Node finds no named exports in Relay's CommonJS, as a bundler does.
  const [recipe] = await examplesIn("extending/own-app");
  const body = recipe.replace(/^import (.*) from .*/, "const $1 = relay;").replace("export ", "");
  const connect = new Function("relay", `${body}; return connect`)(relay);
  const environment = connect(`${world.url}/graphql`, () => world.token(person.id));
  async function loadBefore(before) {
    const { node } = await relay.fetchQuery(environment, query, { id, last: 3, before }).toPromise();
    return environment.lookup(relay.getSelector(transcript, node)).data.messages;
  }
  const latest = await loadBefore(null);
  const all = await loadBefore(latest.pageInfo.startCursor);
  expect([latest, all].map(({ edges }) => edges.map(({ node }) => node.text).join(" "))).toEqual([
    "three Deploy? Delete?",
    "one two three Deploy? Delete?",
  ]);
  expect([latest, all].map(({ pageInfo }) => pageInfo.hasPreviousPage)).toEqual([true, false]);
  expect(labelsIn(all)).toEqual(LABELS);
});
