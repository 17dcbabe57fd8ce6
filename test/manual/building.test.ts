import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { decodeJwt } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { chose, createClient } from "../../src/client/index.ts";
import { evaluate } from "../client/support/recipes.ts";
import * as q from "../questions/support.ts";
import { PROGRAM } from "../support/program.ts";
import { scratchFolder } from "../support/scratch.ts";
import { blocksOf } from "./support/pages.ts";

// The tests run in order. The first links Bob and Cy as the manual does, and the others write to them.

const shared = q.sharedWorld(["telegram"]);
const PHONES = { bob: 101, cy: 102 };

/** The block of a page that has these words, aimed at the test's server. */
function block(page: string, words: string) {
  const { code } = blocksOf(`docs/${page}.md`).find(({ code }) => code.includes(words));
  return code.replaceAll("http://127.0.0.1:4000", shared.world.url);
}

/** A shell with the server's settings, in a folder where `threadcast` is installed. */
function shell(files: Record<string, string> = {}) {
  const cwd = scratchFolder();
  const commands = {
    threadcast: `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@"`,
    npx: '#!/bin/sh\nexec "$@"',
  };
  for (const [name, content] of Object.entries({ ...commands, ...files }))
    writeFileSync(join(cwd, name), content, { mode: 0o755 });
  const env = { ...shared.world.env, PATH: `${cwd}:${process.env.PATH}` };
  const run = async (script: string, more = {}) =>
    (await promisify(execFile)("sh", ["-ec", script], { cwd, env: { ...env, ...more } })).stdout;
  return { cwd, env, run };
}

async function tokenOf(scope: string, claims = {}) {
  return {
    THREADCAST_URL: shared.world.url,
    THREADCAST_TOKEN: await shared.world.token(scope, scope, undefined, claims),
  };
}

async function clientOf(scope: string) {
  const client = createClient({ url: shared.world.url, token: (await tokenOf(scope)).THREADCAST_TOKEN });
  onTestFinished(() => client.close());
  return client;
}

/** Runs a block of JavaScript, and resolves with the lines that it printed. */
async function printedBy(code: string, given = {}) {
  const lines = [];
  await evaluate(code, { ...given, console: { log: (...values) => lines.push(`${values.join(" ")}\n`) } });
  return lines.join("");
}

function phoneOf(id: keyof typeof PHONES) {
  const telegram = shared.world.providers.telegram;
  const from = telegram.addressOf(PHONES[id]);
  const write = (text: string, more = {}) => telegram.write({ from, text, ...more });
  async function find(isWanted) {
    await expect.poll(() => telegram.chats.received(from).some(isWanted)).toBe(true);
    await shared.world.settled();
    return telegram.chats.received(from).findLast(isWanted);
  }
  return {
    write,
    shows: (words: string) => find(({ plain }) => plain.includes(words)),
    hasFile: (name: string) => find(({ files }) => files?.some((file) => file.name === name)),
    async press(words: string, label: string) {
      const { id, buttons } = await find(({ plain, buttons }) => plain.includes(words) && buttons?.length);
      await write("", { quoting: id, buttonId: buttons.find((button) => button.label === label).id });
    },
  };
}

test("the first agent gets its token and its two people, and asks them", async () => {
  const page = "building/first-agent";
  const [bob, cy] = [phoneOf("bob"), phoneOf("cy")];
  const { run } = shell();
  const codes = (await run(block(page, "threadcast invite"))).match(/LINK [\w-]+/g);
  for (const phone of [bob, cy]) {
    await phone.write(codes.shift());
    await phone.shows("now linked");
  }
  const exported = await run(`${block(page, "export THREADCAST_URL")}\necho "$THREADCAST_URL" "$THREADCAST_TOKEN"`);
  const [THREADCAST_URL, THREADCAST_TOKEN] = exported.trim().split(" ");

  const printed = printedBy(block(page, "requestApproval"), { process: { env: { THREADCAST_URL, THREADCAST_TOKEN } } });
  await bob.press("Deploy 2.4 to production?", "Approve");
  await bob.shows("You have approved");
  await cy.press("Deploy 2.4 to production?", "Approve");
  expect(await printed).toBe(block(page, "Bob approved on").replace("slack", "telegram"));
  for (const phone of [bob, cy]) await phone.shows("2.4 is being deployed.");

  const answers = printedBy(block(page, "Which day"), { client: await clientOf("assistant:release") });
  await bob.press("Which day", "Tuesday");
  await cy.write("It is faster.", { quoting: (await cy.shows("release notes")).id });
  expect(await answers).toBe("Tuesday It is faster.\n");

  const links = await run(block(page, "threadcast open"), { PORT: new URL(shared.world.url).port });
  expect(links.match(/(?<=#token=).+/g).map((token) => decodeJwt(token).sub)).toEqual(["bob", "cy"]);
});

test("questions are asked, made explicit and reminded of", async () => {
  const page = "building/questions";
  const bob = phoneOf("bob");
  const client = await clientOf("assistant:release");
  const printed = printedBy(block(page, "createClient"), { process: { env: await tokenOf("assistant:release") } });
  await bob.press("Send the invoice?", "Send");
  expect(await printed).toBe("Sending.\n");

  const dropping = evaluate(`${block(page, "drop table")} return question;`, { client });
  await bob.press("drop table orders_2019;", "Keep");
  expect(await dropping).toMatchObject({ explicit: true, answer: { choiceId: "Keep" } });

  const reminding = evaluate(block(page, "remindEverySeconds"), { client });
  await q.openQuestions(shared.world.as("bob"));
  await shared.world.settled();
  await shared.world.advance("10 min");
  await bob.shows(block(page, "Reminder:").trim());
  await bob.press("Send the invoice?", "Wait");
  await reminding;
});

test("the shell's commands send and ask", async () => {
  const page = "building/shell";
  const bob = phoneOf("bob");
  const { run } = shell({
    "deploy.sh": '#!/bin/sh\necho "deploying $1"',
    make: "#!/bin/sh\necho 12 tests passed",
    "report.pdf": "%PDF-1.4",
    "chart.png": "A chart",
  });
  const env = await tokenOf("assistant:release");
  await run(block(page, "export THREADCAST_URL"));
  await bob.shows("The build is green.");
  await run(block(page, "--file"), env);
  await Promise.all([bob.hasFile("report.pdf"), bob.hasFile("chart.png"), bob.shows("12 tests passed")]);

  const asked = run(block(page, "threadcast ask"), env);
  await bob.press("Deploy?", "yes");
  expect(await asked).toBe("yes\ndeploying \n");

  const ada = shared.world.as("ada");
  await q.openQuestions(ada, 0);
  const approved = run(block(page, "threadcast approve"), env);
  const [{ id }] = await q.openQuestions(ada);
  await ada.request(q.ANSWER, { input: { id, choiceId: "approve" } });
  await bob.press("Deploy 2.4?", "Approve");
  expect(await approved).toBe("approved by ada, bob\ndeploying v2.4\n");
});

test("files are uploaded with the client and with curl", async () => {
  const page = "building/files";
  const { cwd, run } = shell({ "chart.png": "A chart", "report.pdf": "%PDF-1.4" });
  const client = await clientOf("assistant:release");
  const code = block(page, "uploadFile").replace('readFile("chart.png")', "readFile(path)");
  const THREAD = await evaluate(`${code} return threadId;`, { client, path: join(cwd, "chart.png") });
  await phoneOf("bob").shows("This week's builds:");
  expect((await client.transcript(THREAD).next()).value.attachments).toMatchObject([{ name: "chart.png" }]);

  const { THREADCAST_URL: URL, THREADCAST_TOKEN: TOKEN } = await tokenOf("assistant:release");
  const uploaded = JSON.parse(await run(block(page, "curl"), { URL, TOKEN, THREAD }));
  expect(uploaded).toMatchObject({ name: "report.pdf", size: 8 });
});

test("handlers ask, wait for approvers, read files and show their progress", async () => {
  const cy = phoneOf("cy");
  async function answering(code: string, given, converse) {
    const client = await clientOf("assistant");
    await evaluate(code, { client, ...given });
    await converse(client);
    await client.close();
  }

  const book = (what: string) => `Booked: ${what.split("\n").at(-1)}`;
  await answering(block("building/questions", "onTurn"), { chose, book }, async () => {
    await cy.write("A table for two");
    await cy.press("Shall I book this?", "Book");
    await cy.shows("Booked: A table for two");
  });

  await answering(block("building/team-approvals", "onTurn"), { refund: () => "It is refunded." }, async () => {
    await cy.write("Refund order 7");
    const bob = shared.world.as("bob");
    const [{ id }] = await q.openQuestions(bob);
    await bob.request(q.ANSWER, { input: { id, choiceId: "approve" } });
    await cy.shows("It is refunded.");
  });

  await answering(block("building/files", "onTurn"), {}, async () => {
    const file = { name: "a.txt", contentType: "text/plain", shownAs: "document", bytes: Buffer.from("quiet") };
    await cy.write("", { files: [file] });
    expect(String((await cy.hasFile("upper-a.txt")).files[0].bytes)).toBe("QUIET");
  });

  const [gate, heard] = [new EventTarget(), []];
  const steps = [
    { name: "Linting", run: () => once(gate, "open") },
    { name: "Testing", run: (instructions) => heard.push(...instructions.slice(1)) },
  ];
  await answering(block("building/long-turns", "onTurn"), { steps }, async (client) => {
    await cy.write("Run the checks");
    const running = () => shared.world.sql("select id from message where status = 'RUNNING'");
    await expect.poll(running).toHaveLength(1);
    const shown = [];
    const given = { client, replyId: (await running())[0].id, render: (...values) => shown.push(values) };
    const following = evaluate(block("building/long-turns", "followReply"), given);
    await expect.poll(() => shown).toContainEqual(["", "Linting…", "RUNNING"]);
    await cy.write("Skip step 4");
    await shared.world.settled();
    gate.dispatchEvent(new Event("open"));
    await following;
    expect([heard, shown.at(-1)[0]]).toEqual([["Skip step 4"], "All steps are done."]);
  });
});

test("the printed commands make tokens of the kinds that their pages describe", async () => {
  const exported = (page: string) => `${block(page, "export THREADCAST_TOKEN")}\necho "$THREADCAST_TOKEN"`;
  const script = [
    exported("building/assistants"),
    exported("building/approvals"),
    block("building/named-assistants", "threadcast token"),
    block("building/mcp", "threadcast token"),
  ];
  const tokens = (await shell().run(script.join("\n"))).trim().split("\n");
  expect(tokens.map(decodeJwt).map(({ scope, person }) => [scope, person])).toEqual([
    ["assistant", undefined],
    ["assistant:release", "ada"],
    ["assistant:hr", undefined],
    ["assistant:editor", "ada"],
    ["assistant:coder", "ada"],
  ]);
});

test("an admin offers a named assistant", async () => {
  await shared.world.admin.request(block("building/named-assistants", "putAssistant"));
  const { assistants } = await shared.world.as("bob").request("{ me { assistants { id label } } }");
  expect(assistants).toContainEqual({ id: "hr", label: "People team" });
});

test("both entries for an agent's MCP settings reach the phone", async () => {
  const { THREADCAST_TOKEN: token } = await tokenOf("assistant:release", { person: "bob" });
  const entry = (words: string) =>
    JSON.parse(block("building/mcp", words).replace("the token", token)).mcpServers.threadcast;
  const [http, stdio] = [entry('"http"'), entry('"command"')];
  const { cwd, env } = shell();
  const transports = {
    "Over HTTP": new StreamableHTTPClientTransport(new URL(http.url), { requestInit: { headers: http.headers } }),
    "Over standard input": new StdioClientTransport({ ...stdio, cwd, env: { ...stdio.env, PATH: env.PATH } }),
  };
  for (const [text, transport] of Object.entries(transports)) {
    const agent = new Client({ name: "agent", version: "1" });
    onTestFinished(() => agent.close());
    await agent.connect(transport);
    await agent.callTool({ name: "post_to_thread", arguments: { threadKey: "nightly-build", text } });
    await phoneOf("bob").shows(text);
  }
});
