import * as current from "@modelcontextprotocol/client";
import { StdioClientTransport as CurrentStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { PROGRAM } from "../support/program.ts";
import * as q from "./support.ts";

const shared = q.sharedWorld(["telegram"]);

const APPROVAL = { threadKey: "deploy", text: "Deploy?", choices: ["Approve", "Deny"], explicit: true };

const boundToken = (person: string) => shared.world.token("assistant:coder", "assistant:coder", undefined, { person });

const JSON_RPC_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const AGENT = { name: "test", version: "1" };

/** A real client of each generation of the protocol. The pinned one never falls back to an older revision. */
const REVISIONS = {
  "2025-11-25": { newAgent: () => new Client(AGENT), Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport },
  "2026-07-28": {
    newAgent: () => new current.Client(AGENT, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    Stdio: CurrentStdio,
    Http: current.StreamableHTTPClientTransport,
  },
};

const TRANSPORTS = {
  "standard input": async ({ Stdio }, personId: string) =>
    new Stdio({
      command: process.execPath,
      args: [PROGRAM, "mcp"],
      env: { THREADCAST_URL: shared.world.url, THREADCAST_TOKEN: await boundToken(personId) },
    }),
  "/mcp": async ({ Http }, personId: string) =>
    new Http(new URL("/mcp", shared.world.url), {
      requestInit: { headers: { authorization: `Bearer ${await boundToken(personId)}` } },
    }),
};

const CONNECTIONS = Object.keys(TRANSPORTS).flatMap((each) =>
  Object.keys(REVISIONS).map((revision) => [each, revision]),
);

test.each(CONNECTIONS)("over %s in revision %s, a wait that runs out loses no answer", async (transport, revision) => {
  const { world } = shared;
  const { person, shown, last, press } = await q.chatOn(world, "telegram");
  const agent = REVISIONS[revision].newAgent();
  await agent.connect(await TRANSPORTS[transport](REVISIONS[revision], person.id));
  onTestFinished(() => agent.close());
  async function call(name: string, input: Record<string, unknown>) {
    const { isError, content, structuredContent } = await agent.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return structuredContent;
  }

  expect((await agent.listTools()).tools.map(({ name }) => name)).toContain("ask_person");
  await expect(call("ask_person", { ...APPROVAL, recipient: "ben" })).rejects.toThrow("recipient");

  await expect(call("ask_person", { ...APPROVAL, remindEverySeconds: 59 })).rejects.toThrow("remindEverySeconds");

  const unheard = await call("ask_person", { ...APPROVAL, threadKey: "unheard" });
  expect(unheard).toMatchObject({ state: "OPEN", warning: expect.stringContaining("portal only") });
  expect(await call("withdraw_question", { questionId: unheard.questionId })).toMatchObject({ state: "WITHDRAWN" });

  await person.rule("agent:mcp", "telegram");
  const { questionId, warning } = await call("ask_person", { ...APPROVAL, questionKey: "v2" });
  expect(warning).toBeUndefined();
  expect(await call("wait_for_answer", { questionId, waitSeconds: 0.1 })).toMatchObject({
    state: "OPEN",
    answer: null,
  });

  // The answer comes between two calls, and after a restart.
  await world.settled();
  expect(last().plain).toContain("only if it quotes");
  await world.restart();
  await press(last(), 1);
  const denied = { questionId, state: "ANSWERED", answer: { choiceId: "Deny", via: "telegram" } };
  expect(await call("wait_for_answer", { questionId })).toMatchObject(denied);
  expect(await call("ask_person", { ...APPROVAL, questionKey: "v2" })).toMatchObject(denied);
  expect(shown()).toHaveLength(1);

  const foreign = await q.ask(world, await (await world.person()).thread());
  for (const tool of ["wait_for_answer", "withdraw_question"])
    await expect(call(tool, { questionId: foreign.id })).rejects.toThrow(/no such question/i);
  expect(await q.standing(world, foreign)).toBe("OPEN");
});

test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])(
  "/mcp agrees to revision %s, in JSON",
  async (protocolVersion) => {
    const params = { protocolVersion, capabilities: {}, clientInfo: AGENT };
    const response = await fetch(`${shared.world.url}/mcp`, {
      method: "POST",
      headers: { ...JSON_RPC_HEADERS, authorization: `Bearer ${await boundToken("ada")}` },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
    });
    expect(await response.json()).toMatchObject({ result: { protocolVersion } });
  },
);

test("/mcp serves only a POST with a token that is bound to one person, from no foreign page", async () => {
  const { world } = shared;
  async function statusOf(token: string | null, { method = "POST", ...headers } = {}) {
    const response = await fetch(`${world.url}/mcp`, {
      method,
      headers: {
        ...JSON_RPC_HEADERS,
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
      body: method === "POST" ? JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) : undefined,
    });
    await response.arrayBuffer();
    return response.status;
  }
  const bound = await boundToken("ada");
  expect({
    bound: await statusOf(bound),
    none: await statusOf(null),
    plain: await statusOf(await world.token("agent", "assistant")),
    unbound: await statusOf(await world.token("assistant:coder", "assistant:coder")),
    person: await statusOf(await world.token("ada")),
    get: await statusOf(bound, { method: "GET" }),
    page: await statusOf(bound, { origin: "https://example.com" }),
  }).toEqual({ bound: 200, none: 401, plain: 403, unbound: 403, person: 403, get: 405, page: 403 });
});
