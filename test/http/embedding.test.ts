import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { pino } from "pino";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { signToken } from "../../src/server/http/tokens.ts";
import { createThreadcast, type Threadcast } from "../../src/server/index.ts";
import { examplesIn } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { createDatabase } from "../support/postgres.ts";
import { scratchDatabase } from "../support/scratch.ts";
import { SECRET, testWith } from "../support/world.ts";

const ME = "{ me { id } }";
const nowSeconds = Math.floor(Date.now() / 1000);
const session = (sub: string, more = {}) => ({
  sub,
  scope: "person",
  iat: nowSeconds,
  exp: nowSeconds + 3600,
  ...more,
});
const sessions = new Map();
const logs: string[] = [];
let threadcast: Threadcast;
let url: string;

async function listen(host) {
  await once(host.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${host.address().port}`;
}

function listenWith(listener: RequestListener) {
  const host = createServer(listener);
  onTestFinished(() => host.close().closeAllConnections());
  return listen(host);
}

function holderOf(token: string) {
  const client = createClient({ url: `${url}/threadcast`, token });
  onTestFinished(client.close);
  return client;
}

beforeAll(async () => {
  const database = await createDatabase({ migrated: true });
  vi.stubEnv("THREADCAST_SEND_CONCURRENCY", "not a number");
  threadcast = await createThreadcast({
    databaseUrl: database.url,
    basePath: "threadcast/",
    publicUrl: "https://app.example",
    env: { PORT: "/run/app.sock" },
    log: pino({}, { write: (line) => logs.push(line) }),
    authenticate: (token) =>
      sessions.get(token) instanceof Error ? Promise.reject(sessions.get(token)) : sessions.get(token),
  });
  const example = (await examplesIn("extending/embedding")).find((code) => code.includes("createServer"));
  const app = (_request, response) => response.end("the host");
  const server = new Function("createServer", "threadcast", "app", `${example}; return server`)(
    createServer,
    threadcast,
    app,
  );
  url = await listen(server);
  return async () => {
    await threadcast.stop();
    server.close().closeAllConnections();
    await database.drop();
  };
});

test("every route lives under the base path, and nowhere else", async () => {
  const bare = await listenWith(threadcast.handle);
  const statuses = {
    healthz: 200,
    "graphql?query={__typename}": 200,
    "config.json": 200,
    metrics: 401,
    export: 401,
    mcp: 401,
    files: 405,
    "files/1": 401,
  };
  for (const [path, status] of Object.entries(statuses)) {
    expect((await fetch(`${url}/threadcast/${path}`)).status, path).toBe(status);
    for (const outside of ["/", "/threadcast", "/threadcast/../"])
      expect((await fetch(bare + outside + path)).status, outside + path).toBe(404);
  }
  expect((await fetch(`${url}/threadcast?a=1`)).url).toBe(`${url}/threadcast/?a=1`);
  expect(await (await fetch(`${url}/threadcaster`)).text()).toBe("the host");
});

test("a host that strips the path as Express does is answered too, and keeps its `originalUrl`", async () => {
  let seen: { originalUrl: string };
  const host = await listenWith((request, response) => {
    seen = Object.assign(request, { originalUrl: request.url, url: request.url.replace("/threadcast", "") });
    threadcast.handle(request, response);
  });
  const path = "/threadcast/graphql?query={__typename}";
  expect(await (await fetch(host + path)).json()).toEqual({ data: { __typename: "Query" } });
  expect(seen.originalUrl).toBe(path);
});

test("a body that the host has read gets an error that says so", async () => {
  const host = await listenWith(
    (request, response) => void text(request).then(() => threadcast.handle(request, response)),
  );
  for (const path of ["graphql", "webhooks/telegram", "files", "mcp"]) {
    const response = await fetch(`${host}/threadcast/${path}`, { method: "POST", body: "{}" });
    expect([response.status, await response.text()]).toEqual([500, expect.stringContaining("before any body parser")]);
  }
});

test("a client with no port takes turns, moves files, and stays under the access rule", async () => {
  const [ada, bob] = ["ada", "bob"].map((sub) => threadcast.client({ sub, scope: "person" }));
  const listener = threadcast.client({ sub: "bot", scope: "assistant" }).onTurn((turn) => `You said ${turn.prompt}`);
  const { id: threadId } = await ada.createThread({ title: "Mine" });
  const content = randomBytes(3_000_000);
  const file = await ada.uploadFile({ threadId, name: "noise.bin", content });
  await ada.sendMessage({ threadId, text: "hello", attachments: [file.id] });
  for await (const change of ada.subscribe(op.ON_MESSAGE, { threadId, from: 1 }))
    if (JSON.stringify(change).includes("You said hello")) break;
  await listener.stop();

  expect(content.equals(Buffer.from(await (await ada.readFile(file.id)).arrayBuffer()))).toBe(true);
  expect(ada.urlOf({ url: "/files/1" })).toBe("https://app.example/threadcast/files/1");
  await expect(bob.readFile(file.id)).rejects.toMatchObject({ code: "NOT_FOUND" });
  await expect(bob.uploadFile({ threadId, name: "a.bin", content })).rejects.toMatchObject({ code: "NOT_FOUND" });
  await expect(bob.postReply({ threadId, text: "Hi" })).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(() => threadcast.client({ sub: "ada" })).toThrow("needs a `sub` and a `scope`");
});

test("the host's token counts until the host forgets it, or it is revoked", async () => {
  sessions.set("one", session("cleo", { iat: nowSeconds - 5 })).set("two", sessions.get("one"));
  expect(await holderOf("one").request(ME)).toEqual({ me: { id: "cleo" } });
  sessions.delete("one");
  await expect(holderOf("one").request(ME)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });

  const settings = holderOf("two").subscribe(op.ON_SETTINGS);
  await settings.next();
  const revoke = 'mutation { revokeTokens(input: { subject: "cleo" }) { __typename } }';
  await threadcast.client({ sub: "admin", scope: "admin" }).request(revoke);
  await expect(settings.next()).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  await expect(holderOf("two").request(ME)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
});

test.for([
  [{ iat: undefined }, "must return `iat`"],
  [{ iat: Date.now() }, "in seconds"],
  [{ exp: nowSeconds - 1 }, "has expired"],
  [{ exp: undefined }, "no usable `exp`"],
  [{ sub: 7 }, "no usable `sub`"],
])("the host's claims %o are refused", async ([claims, message]) => {
  sessions.set("odd", session("dora", claims));
  await expect(holderOf("odd").request(ME)).rejects.toThrow(message);
});

test("a sign-in that is down signs nobody out, and the host's log gets no values of an error", async () => {
  sessions.set("down", Object.assign(new Error("It is down."), { detail: "Failing row contains (a secret)" }));
  await expect(holderOf("down").request(ME)).rejects.toMatchObject({ code: "UNAVAILABLE" });
  expect(logs.at(-1)).toContain("It is down.");
  expect(logs.join()).not.toContain("a secret");
});

test("a second instance in the process keeps apart, and its stop ends only its own", async () => {
  const signals = () => ["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => process.listenerCount(signal));
  const before = signals();
  const log = pino({ level: "silent" });
  const other = await createThreadcast({ databaseUrl: await scratchDatabase(), secret: SECRET, log });
  onTestFinished(other.stop);
  expect(signals()).toEqual(before);
  const [here, there] = [threadcast, other].map((each) => each.client({ sub: "eve", scope: "person" }));
  const { id } = await here.createThread({ title: "Here" });
  expect(await there.thread(id)).toBeNull();

  const settings = there.subscribe(op.ON_SETTINGS);
  await settings.next();
  await other.stop();
  expect((await settings.next()).done).toBe(true);
  await expect(there.request(ME)).rejects.toMatchObject({ code: "UNAVAILABLE" });
  expect((await here.thread(id)).title).toBe("Here");
});

test("without a public URL, a webhook has the address that was called, and the metrics leave the process alone", async () => {
  const receive = async ({ url }) => ({ kind: "handshake", answer: url });
  const other = await createThreadcast({
    databaseUrl: await scratchDatabase(),
    secret: SECRET,
    basePath: "/inbox",
    channels: [{ id: "sms", label: "SMS", create: () => ({ render() {}, send() {}, receive }) }],
    log: pino({ level: "silent" }),
  });
  onTestFinished(other.stop);
  const base = `${await listenWith(other.handle)}/inbox`;
  const called = `${base}/webhooks/sms?b=%20&a=1`;
  expect(await (await fetch(called)).text()).toBe(called);

  const token = await signToken(SECRET, { sub: "admin", scopes: ["admin"], ttlMs: 60_000 });
  const metrics = await (await fetch(`${base}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  expect(metrics).toContain("threadcast_backlog");
  expect(metrics).not.toContain("nodejs_gc");
});

test("loading the package replaces no global, extends no built-in, and leaves the host its own `fetch` dispatcher", () => {
  const host = `
    const builtIns = [Object, Array, String, Promise, Symbol, Error, Date, Function].flatMap((each) => [each, each.prototype]);
    const globals = Object.getOwnPropertyNames(globalThis).map((name) => [name, globalThis[name]]);
    const members = () => builtIns.flatMap((each) => Reflect.ownKeys(each)).length;
    const before = members();
    await import("threadcast/channel");
    await import("threadcast");
    const { Agent } = await import("undici");
    console.log(JSON.stringify({
      replaced: globals.filter(([name, value]) => !Object.is(globalThis[name], value)).map(([name]) => name),
      added: members() - before,
      hasOurDispatcher: globalThis[Symbol.for("undici.globalDispatcher.1")] instanceof Agent,
      hasDirname: "__dirname" in globalThis,
    }));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", host], { encoding: "utf8" });
  expect(JSON.parse(printed)).toEqual({ replaced: [], added: 0, hasOurDispatcher: false, hasDirname: false });
});

test.for([
  [{ secret: SECRET }, "DATABASE_URL"],
  [{ databaseUrl: "postgres://localhost/app" }, "THREADCAST_JWT_SECRET"],
  [
    { databaseUrl: "postgres://localhost/app", secret: SECRET, basePath: "https://app.example/x" },
    "basePath must be a path",
  ],
])("the options %o are refused", async ([options, message]) => {
  await expect(createThreadcast(options)).rejects.toThrow(message);
});

testWith({ channels: [], env: { THREADCAST_PUBLIC_URL: "https://app.example/inbox/" } })(
  "with a path in its public URL, a replica answers with and without that path",
  async ({ world }) => {
    for (const path of ["", "/inbox"]) {
      const client = createClient({ url: world.url + path, token: await world.token("ada") });
      onTestFinished(client.close);
      expect(await client.request(ME)).toEqual({ me: { id: "ada" } });
      expect((await client.subscribe(op.ON_SETTINGS).next()).done).toBe(false);
    }
  },
);
