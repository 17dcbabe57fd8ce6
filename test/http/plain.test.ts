import { expect } from "vitest";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["telegram"] });

const FORM = { "content-type": "application/x-www-form-urlencoded" };
const JSON_TYPE = { "content-type": "application/json" };
const APPROVAL = "/ask/deploys?choice=yes&choice=no&expect=yes";
const ANSWER = "mutation ($input: AnswerQuestionInput!) { answerQuestion(input: $input) { question { id } } }";

/** As curl calls: a POST if there is a body, and with the form's type unless told otherwise. */
function curlOf(world, token) {
  return async (path, body?, headers = {}) => {
    const authorization = token ? { authorization: `Bearer ${await token}` } : {};
    const init = { method: body === undefined ? "GET" : "POST", headers: { ...FORM, ...authorization, ...headers } };
    const response = await fetch(world.url + path, { ...init, body });
    const { errors, ...answer } = await response.json();
    return { status: response.status, ...answer, ...errors?.[0].extensions, message: errors?.[0].message };
  };
}

const tokenOf = (world, name, claims = {}) => world.token(`assistant:${name}`, `assistant:${name}`, undefined, claims);

test("/send makes the thread, says where the reply went, and reads bodies as people send them", async ({ world }) => {
  const person = await world.person("telegram");
  const curl = curlOf(world, world.token("cron", "assistant"));
  const path = `/send/n%C3%A4chte%2F1?person=${person.id}`;

  const unheard = await curl(`${path}&title=Backups&topic=tag:ops`, "Nobody hears");
  expect(unheard).toMatchObject({ status: 201, warning: expect.stringContaining("portal only") });
  expect(unheard.outcomes).toContainEqual({
    channelId: "telegram",
    reason: "NOT_IN_PUSH_SET",
    sentence: expect.any(String),
  });
  await person.rule("agent:shell", "telegram");
  const heard = await curl(`${path}&title=Ignored`, "The backup **failed**", { "idempotency-key": "41" });
  expect(heard).toMatchObject({ status: 201, threadId: unheard.threadId });
  expect(heard).not.toHaveProperty("warning");
  expect((await curl(path, JSON.stringify({ text: "The backup **failed**", key: 41 }), JSON_TYPE)).id).toBe(heard.id);
  expect(await curl(`${path}&key=41`, "Other words")).toMatchObject({ status: 409, reason: "KEY_REUSED" });
  await person.expectPhone("telegram", ["The backup failed"]);
  expect(await world.sql("select key, title, topics, takes_turns from thread")).toEqual([
    { key: "nächte/1", title: "Backups", topics: ["agent:shell", "tag:ops"], takes_turns: false },
  ]);

  const text = "Größe: 100% + a=b&key=c\n😀";
  const bodies = [
    [text],
    [`\uFEFF${text.replace("\n", "\r\n")}\r\n`, { "content-type": "text/plain" }],
    [Buffer.from(`\uFEFF${text}`, "utf16le"), { "content-type": 'text/plain; charset="UTF-16"' }],
    [
      `\uFEFF${JSON.stringify({ text, urgent: true, title: null })}`,
      { "content-type": "Application/JSON; charset=utf-8" },
    ],
  ];
  for (const [body, headers] of bodies) await curl(path, body, headers);
  await curl(`${path}&urgent`, Buffer.from("Größe", "latin1"), { "content-type": "text/plain; charset=iso-8859-1" });
  expect(await world.sql("select text, urgent from message where position > 2 order by position")).toEqual([
    ...bodies.map((_, index) => ({ text, urgent: index === bodies.length - 1 })),
    { text: "Größe", urgent: true },
  ]);
});

test("bad input is refused by name, and stores nothing", async ({ world }) => {
  const person = await world.person("telegram");
  const curl = curlOf(world, tokenOf(world, "cron", { person: person.id }));
  const cases = [
    [400, "body", "/send/a", ""],
    [400, "body", "/send/a", "\uFEFF\r\n"],
    [400, "body", "/send/a", Buffer.from("Größe", "latin1")],
    [400, "body", "/send/a", "Hi", { "content-type": "text/plain; charset=klingon" }],
    [400, "body", "/send/a", "--x\r\n", { "content-type": "multipart/form-data; boundary=x" }],
    [400, "body", "/send/a", "Hi", JSON_TYPE],
    [400, "body", "/send/a", "[]", JSON_TYPE],
    [400, "text", "/send/a", '{"message": "Hi"}', JSON_TYPE],
    [400, "text", "/send/a", '{"text": " "}', JSON_TYPE],
    [400, "priority", "/send/a", '{"text": "Hi", "priority": 5}', JSON_TYPE],
    [400, "urgnet", "/send/a?urgnet=1", "Hi"],
    [400, "constructor", "/send/a?constructor=1", "Hi"],
    [400, "urgent", "/send/a?urgent=very", "Hi"],
    [400, "title", "/send/a?title=a&title=b", "Hi"],
    [400, "key", "/send/a?key=a", "Hi", { "idempotency-key": "b" }],
    [400, "topic", "/send/a?topic=", "Hi"],
    [400, "thread", "/send/100%", "Hi"],
    [400, "thread", "/send/%20", "Hi"],
    [413, "body", "/send/a", "x".repeat(LIMITS.requestBytes + 1)],
    [413, "text", "/send/a", "x".repeat(LIMITS.textCharacters + 1)],
    [400, "choice", "/ask/a", "Deploy?"],
    [400, "choice", "/ask/a?choice=yes&choice=Yes", "Deploy?"],
    [400, "wait", `${APPROVAL}&wait=51`, "Deploy?"],
    [400, "wait", `${APPROVAL}&wait=`, "Deploy?"],
    [400, "expiresIn", `${APPROVAL}&expiresIn=31d`, "Deploy?"],
    [400, "expiresIn", `${APPROVAL}&expiresIn=soon`, "Deploy?"],
    [400, "expect", `${APPROVAL}&expect=no`, "Deploy?"],
    [400, "expect", `${APPROVAL}&freeText`, "Deploy?"],
    [400, "expect", "/ask/a?choice=yes&expect=", "Deploy?"],
    [400, "expect", "/ask/a?choice=yes&expect=ja", "Deploy?"],
    [400, "expect", "/ask/a?choice=yes&choice=no", "Deploy?&expect=yes"],
    [400, "expect", "/ask/a?choice=yes&choice=no", '{"text": "Deploy?", "expect": "yes"}'],
    [400, "expcet", "/ask/a?choice=yes&expcet=yes", "Deploy?"],
  ];
  for (const [status, field, ...request] of cases) {
    const message = expect.stringMatching(`^${field}: `);
    expect(await curl(...request), `${request[0]} ${field}`).toMatchObject({ status, field, message });
  }
  expect(await curl(`${APPROVAL}&requireDelivery`, "Deploy?")).toMatchObject({ status: 409, reason: "NO_CHANNEL" });
  const unbound = curlOf(world, tokenOf(world, "cron"));
  for (const path of ["/send/a?urgent", APPROVAL]) {
    expect(await unbound(path, "Hi")).toMatchObject({ status: 400, field: "person" });
    expect(await unbound(`${path}&person=mistyped`, "Hi")).toMatchObject({ status: 404, field: "person" });
  }
  expect(await world.sql("select from thread")).toEqual([]);
  expect(await world.sql("select id from person")).toEqual([{ id: person.id }]);
});

test("with `expect`, only that choice gets a 200", async ({ world }) => {
  const person = await world.person("telegram");
  await person.rule("agent:ci", "telegram");
  const curl = curlOf(world, tokenOf(world, "ci", { person: person.id }));
  const ask = (key, more = "") => curl(`${APPROVAL}&requireDelivery&key=${key}${more}`, `Deploy ${key}?`);

  expect(JSON.stringify(await ask("a", "&remindEvery=30s"))).toMatch(/remindEvery\b.*60/);
  const open = await ask("a", "&remindEvery=10m");
  expect(await world.sql("select remind_every_seconds as seconds from question")).toEqual([{ seconds: 600 }]);
  expect(open).toEqual({ status: 412, id: expect.any(String), state: "OPEN", answer: null });
  await world.settled();
  await person.write("telegram", "yes");
  await world.settled();
  expect(await ask("a"), "a yes that quotes nothing").toMatchObject({ status: 412, id: open.id, state: "OPEN" });
  const waits = [ask("a", "&wait=50"), curl(`/questions/${open.id}?wait=50s&expect=yes`)];
  await person.request(ANSWER, { input: { id: open.id, choiceId: "yes" } });
  for (const wait of waits) expect(await wait).toMatchObject({ status: 200, answer: { choiceId: "yes" } });

  const denied = await ask("b");
  await person.request(ANSWER, { input: { id: denied.id, choiceId: "no" } });
  expect(await ask("b")).toMatchObject({ status: 412, state: "ANSWERED", answer: { choiceId: "no" } });
  expect((await curl(`/questions/${denied.id}?expect=yes`)).status).toBe(412);
  expect(await curl(`/questions/${denied.id}`)).toMatchObject({ status: 200, answer: { choiceId: "no" } });

  const hedged = await ask("if");
  await person.request(ANSWER, { input: { id: hedged.id, choiceId: "yes", text: "But only after six" } });
  expect(await ask("if")).toMatchObject({ status: 412, answer: { choiceId: "yes", text: "But only after six" } });

  await ask("c", "&expiresIn=10m");
  await world.advance("11 minutes");
  expect(await ask("c", "&wait=50")).toMatchObject({ status: 412, state: "EXPIRED" });

  const casual = await curl("/ask/deploys?choice=yes&choice=no", "Lunch?");
  expect(casual).toMatchObject({ status: 200, state: "OPEN" });
  await person.request(ANSWER, { input: { id: casual.id, choiceId: "yes" } });
  expect(await curl(`/questions/${casual.id}?expect=yes`)).toMatchObject({ status: 400, field: "expect" });

  for (let open = 0; open < LIMITS.openQuestionsOfThread; open++) await ask(open);
  expect(await ask("one more")).toMatchObject({ status: 429, code: "LIMIT_EXCEEDED" });
});

test("a send-only token cannot attach a file of the thread", async ({ world }) => {
  const person = await world.person("telegram");
  const [full, sendOnly] = await Promise.all(
    [false, true].map((sendOnly) => tokenOf(world, "hr", { person: person.id, sendOnly })),
  );
  const { threadId } = await curlOf(world, full)("/send/a", "Hi");
  const file = await curlOf(world, full)(`/files?threadId=${threadId}&name=pay.txt`, "Private");
  const query = "mutation ($input: PostReplyInput!) { postReply(input: $input) { message { attachments { url } } } }";
  const body = JSON.stringify({ query, variables: { input: { threadId, text: "Hi", attachments: [file.id] } } });
  expect(await curlOf(world, sendOnly)("/graphql", body, JSON_TYPE)).toMatchObject({ data: null, code: "FORBIDDEN" });
  expect(await curlOf(world, full)("/graphql", body, JSON_TYPE)).toHaveProperty(
    "data.postReply.message.attachments.0.url",
  );
});

test("each kind of token gets on each route what it gets from GraphQL, and none is logged", async ({ world }) => {
  await world.restart({ THREADCAST_PERSONAL_AGENTS: "on" });
  world.replica.core.log.level = "debug";
  const [owner, stranger] = [await world.person(), await world.person()];
  const agentOf = async (person, name, sendOnly = false) => {
    const create = "mutation ($input: CreateAgentInput!) { createAgent(input: $input) { token } }";
    return (await person.request(create, { input: { name, sendOnly } })).token;
  };
  for (const person of [owner, stranger]) await person.threads();
  const asker = tokenOf(world, "hr", { person: owner.id });
  const { id } = await curlOf(world, asker)("/ask/a?freeText", "Private question");

  // The statuses of /send, of /send?token=, of /ask, and of the question that `hr` asked.
  const kinds = {
    none: ["", 401, 401, 401, 401],
    expired: [world.token("late", "assistant", -5000), 401, 401, 401, 401],
    owner: [world.token(owner.id), 403, 403, 403, 200],
    stranger: [world.token(stranger.id), 403, 403, 403, 404],
    observer: [world.token("a", "observer"), 403, 403, 403, 403],
    gateway: [world.token("a", "gateway"), 403, 403, 403, 403],
    admin: [world.token("a", "admin"), 403, 403, 403, 403],
    assistant: [world.token("a", "assistant"), 201, 403, 200, 200],
    asker: [asker, 201, 403, 200, 200],
    "another assistant": [tokenOf(world, "oncall"), 201, 403, 200, 404],
    "bound to another": [tokenOf(world, "hr", { person: stranger.id }), 403, 403, 403, 404],
    "send-only": [tokenOf(world, "hr", { sendOnly: true }), 201, 201, 403, 403],
    agent: [agentOf(owner, "coder"), 201, 403, 200, 404],
    "send-only agent": [agentOf(owner, "cron", true), 201, 201, 403, 403],
    "another's agent": [agentOf(stranger, "coder"), 403, 403, 403, 404],
  };
  const bare = curlOf(world, "");
  for (const [kind, [pending, ...statuses]] of Object.entries(kinds)) {
    const token = await pending;
    const curl = curlOf(world, token);
    const answers = [
      await curl(`/send/a?person=${owner.id}`, "Hi"),
      await bare(`/send/a?person=${owner.id}&token=${token}`, "Hi"),
      await curl(`/ask/a?person=${owner.id}&freeText`, "Hi?"),
      await curl(`/questions/${id}`),
    ];
    expect(
      answers.map(({ status }) => status),
      kind,
    ).toEqual(statuses);
    const alert = JSON.stringify({ text: "Hi", groupKey: "a", alerts: [{ status: "firing" }] });
    for (const path of ["alertmanager", "slack"].map((format) => `/send/a/${format}?person=${owner.id}`)) {
      const post = (query, headers) => fetch(world.url + path + query, { method: "POST", headers, body: alert });
      const alerts = [await post("", { authorization: `Bearer ${token}` }), await post(`&token=${token}`, {})];
      expect(
        alerts.map(({ ok, status }) => (ok ? 201 : status)),
        `${kind} on ${path}`,
      ).toEqual(statuses.slice(0, 2));
    }
    expect((await bare(`/questions/${id}?token=${token}`)).status, kind).toBe(401);
    if (token) expect(world.logs.join(), kind).not.toContain(token);
  }
  expect(world.logs.join()).toContain('"path":"/send/a"');
  // One thread for each of the five assistants that got in.
  expect(await world.sql("select owner_id from thread")).toEqual(Array(5).fill({ owner_id: owner.id }));
});
