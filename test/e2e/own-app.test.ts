import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "vite";
import { expect } from "vitest";
import { serveOnLoopback } from "../../src/channels/kit/sandbox/loopback.ts";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { examplesIn } from "../support/examples.ts";
import { scratchFolder } from "../support/scratch.ts";
import { test } from "../support/world.ts";
import { test as browserTest, textOf } from "./portal/browser.ts";

const require = createRequire(import.meta.url);

const MAIN = `
  import { ApolloProvider } from "@apollo/client/react";
  import { createRoot } from "react-dom/client";
  import { connect, PushPanel } from "./panel.jsx";
  const { url, threadId } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  createRoot(document.querySelector("main")).render(
    <ApolloProvider client={connect(url, window.getToken)}><PushPanel threadId={threadId} /></ApolloProvider>,
  );`;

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
  "the manual's Apollo panel flips a switch, and follows changes made elsewhere, also after its token has ended",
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
  },
);

test("Relay compiles the manual's fragment with the exported schema, and its query pages a thread", async ({
  world,
}) => {
  const root = scratchFolder();
  const [fragment] = await examplesIn("extending/own-app", "graphql");
  writeFileSync(join(root, "Transcript.js"), `graphql\`${fragment}\`;`);
  writeFileSync(join(root, "schema.graphql"), readFileSync(require.resolve("threadcast/schema.graphql")));
  const config = { src: ".", schema: "schema.graphql", language: "javascript", eagerEsModules: false };
  writeFileSync(join(root, "relay.config.json"), JSON.stringify(config));
  await promisify(execFile)(require("relay-compiler"), [], { cwd: root });
  const { params } = require(join(root, "__generated__/TranscriptPageQuery.graphql.js"));

  const person = await world.person();
  const id = await person.thread();
  for (const text of ["one", "two", "three"]) await world.reply(id, text);
  const pageOf = async (before) => (await person.request(params.text, { id, last: 2, before })).messages;
  const latest = await pageOf(null);
  const earlier = await pageOf(latest.pageInfo.startCursor);
  expect([earlier, latest].map(({ edges }) => edges.map(({ node }) => node.text))).toEqual([["one"], ["two", "three"]]);
  expect([earlier, latest].map(({ pageInfo }) => pageInfo.hasPreviousPage)).toEqual([false, true]);
});
