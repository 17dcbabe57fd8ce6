import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { withConnection } from "../../src/db/connection.ts";
import { CHROMIUM } from "../support/browsers.ts";
import { examplesIn } from "../support/examples.ts";
import { freePort } from "../support/ports.ts";
import { scratchDatabase } from "../support/scratch.ts";
import { button, composer, send, textOf, transcript } from "./portal/browser.ts";

// The manual's hosts, run in a project that has installed the packed file.

/** What the hosts need, and other versions of what threadcast itself stands on. */
export const HOST_PACKAGES = [
  "express@5",
  "fastify@5",
  "pg@8",
  "graphql-yoga@5.10",
  "@pothos/core@3",
  "@prisma/client@6",
  "zod@3",
];

const HOST_TABLES = `
  create table person (id serial primary key, name text);
  create table session (token text, person_id int references person, created_at timestamptz default now());
  insert into person (name) values ('Ada'), ('Bob');
  insert into session values ('ada+1/a', 1), ('bob+2/b', 2);`;

const SIGN_IN = `
  import pg from "pg";
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, allowExitOnIdle: true });
  export async function findSession(token) {
    const { rows } = await pool.query(
      \`select token, person_id as "personId", name, created_at as "createdAt", created_at + '1 hour' as "endsAt"
      from session join person on id = person_id where token = $1\`, [token]);
    return rows[0];
  }
  export async function requireSession(request, response, next) {
    request.session = await findSession(request.headers.cookie?.replace("session=", ""));
    if (request.session) next();
    else response.sendStatus(401);
  }`;

/** Around the manual's lines for Fastify: a host that has a GraphQL API of its own. */
const fastifyHost = (mounting: string) => `
  import SchemaBuilder from "@pothos/core";
  import Fastify from "fastify";
  import { createYoga } from "graphql-yoga";
  import { createThreadcast } from "threadcast";
  import { createClient } from "threadcast/client";
  import { z } from "zod";
  const builder = new SchemaBuilder({});
  builder.queryType({ fields: (t) => ({ own: t.string({ resolve: () => z.string().parse("own") }) }) });
  const yoga = createYoga({ schema: builder.toSchema() });
  const fastify = Fastify();
  fastify.get("/graphql", async ({ url }) => (await yoga.fetch("http://host" + url)).text());
  const threadcast = await createThreadcast({
    databaseUrl: process.argv[2],
    schema: "second",
    basePath: "/threadcast",
    env: { THREADCAST_LOG_LEVEL: "error" },
    authenticate: (sub) => ({ sub, scope: "person", iat: 1, exp: Date.now() / 1000 + 600 }),
  });
  ${mounting}
  const url = await fastify.listen({ host: "127.0.0.1", port: 0 });
  const client = createClient({ url: url + "/threadcast", token: "cleo" });
  const { title } = await client.createThread({ title: "Mounted" });
  const { value } = await client.subscribe("subscription { settings { id } }").next();
  const { data } = await (await fetch(url + "/graphql?query={own}")).json();
  console.log(title, value.settings.id, data.own);
  await client.close();
  await fastify.close();`;

/** An Express app with its own `person` table and sign-in shows the portal under a path, and then ends by itself. */
export async function runExpressHost(home: string) {
  const [databaseUrl, port] = [await scratchDatabase({ migrated: false }), await freePort()];
  const sql = (text: string) => withConnection(databaseUrl, (client) => client.query(text));
  await sql(HOST_TABLES);
  writeFileSync(join(home, "sign-in.js"), SIGN_IN);
  writeFileSync(join(home, "app.js"), (await examplesIn("extending/embedding"))[0]);
  const url = `http://127.0.0.1:${port}`;
  const env = { DATABASE_URL: databaseUrl, APP_URL: url, HOST: "127.0.0.1", PORT: String(port) };
  const app = spawn(process.execPath, ["app.js"], { cwd: home, env, stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(app, "exit");
  onTestFinished(() => void app.kill("SIGKILL"));
  await expect.poll(async () => (await fetch(`${url}/threadcast/readyz`)).status, { timeout: 90_000 }).toBe(200);

  const headers = { cookie: "session=ada+1/a", "content-type": "application/json" };
  const { threadId } = await (await fetch(`${url}/invoices`, { method: "POST", headers, body: '{"number":7}' })).json();
  if (CHROMIUM.executablePath) await usePortal(url, threadId);
  expect((await sql("select name from public.person order by id")).rows).toEqual([{ name: "Ada" }, { name: "Bob" }]);

  app.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);
}

async function usePortal(url: string, threadId: string) {
  const browser = await chromium.launch(CHROMIUM);
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ locale: "en-GB" });
  const signInAs = (value: string) => page.context().addCookies([{ name: "session", value, url }]);
  const problems: string[] = [];
  page.on("pageerror", ({ message }) => problems.push(message));
  page.on("response", (response) => response.status() >= 400 && problems.push(response.url()));

  await signInAs("ada+1/a");
  await page.goto(`${url}/threadcast#/threads/${threadId}`);
  await button(page, `Continue with ${new URL(url).host}`).click();
  await textOf(transcript(page)).toContain("Invoice 7 is ready.");
  await send(page, "Thanks");
  await textOf(transcript(page)).toContain("Billing has noted: Thanks");

  // The host's tokens say nothing of whose they are, and what Ada has typed must still not pass to Bob.
  const stored = () => page.evaluate(() => JSON.stringify(localStorage));
  await composer(page).fill("For Ada's eyes");
  await expect.poll(stored).toContain("For Ada's eyes");
  await signInAs("bob+2/b");
  await page.goto(`${url}/open-threadcast`);
  await expect.poll(stored).not.toContain("For Ada's eyes");

  const explorer = await page.request.get(`${url}/threadcast/graphql?query={me{id}}`, {
    headers: { accept: "text/html" },
  });
  expect([explorer.status(), explorer.headers()["content-type"]]).toEqual([200, expect.stringContaining("text/html")]);
  expect(problems).toEqual([]);
  await browser.close();
}

/** `runNode` resolves with a program's output once that program has ended by itself. */
export async function runFastifyHost(home: string, runNode: (...args: string[]) => Promise<string>) {
  const mounting = (await examplesIn("extending/embedding")).find((code) => code.includes("addHook"));
  writeFileSync(join(home, "fastify.js"), fastifyHost(mounting));
  expect(await runNode("fastify.js", await scratchDatabase({ migrated: false }))).toBe("Mounted cleo own\n");
}
