import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { textOf } from "../../src/engine/inbox/message-text.ts";
import { wordingFor } from "../../src/language/speak.ts";
import { mailOf, OWN } from "../channels/email/mails.ts";
import * as q from "../questions/support.ts";
import { Api } from "../support/api.ts";
import * as op from "../support/operations.ts";
import { PROGRAM } from "../support/program.ts";
import { scratchFolder } from "../support/scratch.ts";
import { SECRET } from "../support/world.ts";
import { blocksOf } from "./support/pages.ts";

const shared = q.sharedWorld(["telegram", "imessage", "email", "browser"], { THREADCAST_PERSONAL_AGENTS: "on" });

const AsyncFunction = (async () => {}).constructor;

const block = (page: string, words: string) =>
  blocksOf(`docs/${page}.md`)
    .find(({ code }) => code.includes(words))
    .code.trimEnd();

/** Runs a script in which `threadcast` is the built program, with a home folder of its own. */
function shell(script: string, env = {}, home = scratchFolder()) {
  const program = `threadcast() { "${process.execPath}" "${PROGRAM}" "$@"; }`;
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } };
  return promisify(execFile)("bash", ["-c", `${program}\n${script}`], options);
}

async function clientOf(person: { id: string }) {
  const client = createClient({ url: shared.world.url, token: await shared.world.token(person.id) });
  onTestFinished(() => client.close());
  return client;
}

test("an agent that is added as printed reaches the phone, asks, and installs the hook", async () => {
  const { world } = shared;
  const person = await world.person("telegram");
  const addAgent = AsyncFunction("client", `${block("using/agents", "createAgent")} return token;`);
  const token = await addAgent(await clientOf(person));
  const curl = (words: string) =>
    shell(block("getting-started", words).replace("TOKEN", token).replace("http://127.0.0.1:4000", world.url));

  await curl("/send/");
  await person.expectPhone("telegram", ["Hello from backups"]);
  for (const choiceId of ["yes", "no"]) {
    const ended = Promise.allSettled([curl("/ask/")]);
    const [{ id }] = await q.openQuestions(person);
    await person.request(q.ANSWER, { input: { id, choiceId } });
    expect((await ended)[0].status).toBe(choiceId === "yes" ? "fulfilled" : "rejected");
  }
  expect((await person.request(block("reference/deliveries", "deliveries("))).nodes).toContainEqual(
    expect.objectContaining({ state: "SENT", reason: "PUSHED" }),
  );

  const home = scratchFolder();
  const install = block("using/coding-agents", "hook install");
  await shell(install.replace("…", token).replace("https://threadcast.example.com", world.url), {}, home);
  expect(readFileSync(join(home, ".claude/settings.json"), "utf8")).toContain("cli/hook/main.js");
});

test("the printed link signs its person in", async () => {
  const { stdout } = await shell(block("using/portal", "threadcast open"), { THREADCAST_JWT_SECRET: SECRET });
  const holder = new Api(() => shared.world.url, stdout.trim().split("#token=")[1]);
  expect(await holder.request("{ me { id } }")).toEqual({ id: "PERSON_ID" });
});

test("a push has the printed heading, and a channel takes the printed pace", async () => {
  const { world } = shared;
  const person = await world.person("telegram");
  await world.admin.request('mutation { putAssistant(input: { id: "ops", label: "Ops" }) { assistant { id } } }');
  await person.rule("agent:ops", "telegram");
  const input = { ownerId: person.id, threadKey: "deploys", title: "Deploys", text: "The build is green." };
  await world.named("ops").request(op.POST_REPLY, { input });
  await world.settled();
  const { plain } = world.providers.telegram.chats.received(person.address("telegram")).at(-1);
  expect(plain).toBe(block("using/pushing", "↪"));

  const { channel } = await world.admin.request(block("reference/deliveries", "sendsPerSecond"));
  expect(channel.settings.sendsPerSecond).toBe(20);
});

test("a code, a forward and an edit read as printed", async () => {
  const { world } = shared;
  const chat = await q.chatOn(world, "telegram");
  const shapeOf = (code: string) => code.replace(/(?<=LINK .*)\w/g, "X");
  expect(shapeOf(await chat.person.code("imessage"))).toBe(shapeOf(block("using/conversations", "LINK")));

  await chat.write("Pay Ben 500");
  const provider = world.providers.telegram;
  const { id } = provider.chats.all().findLast(({ author }) => author === "person");
  const turn = await q.turnOf(world, chat.person);
  await q.handled(world, "telegram", () =>
    provider.edit({ from: chat.person.address("telegram"), id, text: "Pay Ben 40" }),
  );
  expect((await q.writtenIn(chat.person, turn.thread.id)).at(-1).text).toBe(block("using/conversations", "Pay Ben"));

  const excerpts = [{ kind: "forward", author: "Ops", text: "The disk is full." }];
  const stored = textOf({ text: "Is this urgent?", attachments: [], excerpts }, wordingFor("en"));
  expect(stored).toBe(block("reference/inbound", "Forwarded"));
});

test("a question and the notice that it waits read as printed", async () => {
  const { world } = shared;
  const chat = await q.chatOn(world, "imessage");
  await chat.write("Bill them");
  const turn = await q.turnOf(world, chat.person);
  const [text, ...choices] = block("using/answering", "1. ✅").split("\n");
  const labels = choices.map((line) => line.slice("1. ".length));
  const asking = { text, choices: q.choicesOf(...labels), turnId: turn.id, replyId: turn.reply.id };
  const question = await chat.ask(asking, turn.thread.id);
  expect(question.copy.plain.split("\n")).toEqual(expect.arrayContaining([text, ...choices]));

  await chat.write("Send, but to the new address");
  expect(chat.last().plain).toBe(block("using/answering", "is waiting"));
  await chat.write("send", { quoting: question.copy.id });
  expect(await q.standing(world, question)).toBe("ANSWERED ✅ send");
});

test("the printed mail counts as Yes", async () => {
  const { world } = shared;
  const chat = await q.chatOn(world, "email");
  const question = await chat.ask();
  const headers = {
    From: `Ana Berg <${chat.person.address("email")}>`,
    Subject: "Re: A thread",
    "In-Reply-To": question.copy.id,
  };
  const mail = mailOf(block("using/answering", "Best regards").replace("assistant@example.com", OWN), headers);
  await q.handled(world, "email", () => world.providers.email.deliver(mail));
  expect(await q.standing(world, question)).toBe("ANSWERED yes");
});

test("a device that is registered as printed is notified", async () => {
  const { world } = shared;
  const person = await world.person();
  const subscribe = ({ applicationServerKey }) => {
    const { endpoint, ...keys } = world.providers.browser.subscribe("laptop", applicationServerKey);
    return { toJSON: () => ({ endpoint, keys }) };
  };
  const register = AsyncFunction("client", "navigator", block("channels/browser", "registerDevice"));
  await register(await clientOf(person), { serviceWorker: { ready: { pushManager: { subscribe } } } });
  await world.reply(await person.thread({ on: ["browser"] }), "Done");
  await world.settled();
  expect(person.phone("browser", "laptop")).toEqual(["Done"]);
});
