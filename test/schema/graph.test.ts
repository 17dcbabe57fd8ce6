import { afterAll, beforeAll, expect, test } from "vitest";
import { refusalOf } from "../http/transports.ts";
import { ask } from "../questions/support.ts";
import * as op from "../support/operations.ts";
import { statementsDuring } from "../support/plans.ts";
import { World } from "../support/world.ts";

let world: World;

beforeAll(async () => {
  world = await World.create({ channels: ["telegram"], env: { THREADCAST_SEND_CONCURRENCY: "0" } });
});
afterAll(() => world.close());

test("a delivery leads to its message and thread only for those who may see the thread", async () => {
  const [owner, stranger] = [await world.person(), await world.person()];
  const { latest } = await owner.request(op.CURSORS);
  const threadId = await owner.thread({ title: "Leave", on: ["telegram"] });
  await world.reply(threadId, "Approved");
  await owner.request(op.CURSORS);
  const filter = `filter: { threadId: "${threadId}" }`;
  const relations = "{ message { text } thread { title } channel { label } }";
  const seenBy = async (api) => [
    (await api.request(`{ deliveries(${filter}) { nodes ${relations} } }`)).nodes[0],
    (await api.request(`{ deliveryEvents(${filter}, after: "${latest}") { nodes { delivery ${relations} } } }`))
      .nodes[0].delivery,
  ];

  const whole = { message: { text: "Approved" }, thread: { title: "Leave" }, channel: { label: "Telegram" } };
  const bare = { ...whole, message: null, thread: null };
  for (const api of [owner, world.assistant, world.as(owner.id, "person observer")])
    expect(await seenBy(api)).toEqual([whole, whole]);
  for (const api of [world.admin, world.as(owner.id, "observer"), world.as(stranger.id, "person admin")])
    expect(await seenBy(api)).toEqual([bare, bare]);
});

test("a thread leads to a message by position, and to its questions by state and page", async () => {
  const person = await world.person();
  const threadId = await person.thread();
  const ids = [];
  for (const text of ["One?", "Two?", "Three?"]) ids.push((await ask(world, threadId, { text, freeText: true })).id);
  await world.sql(`update question set expires_at = now() - interval '1 second' where id = '${ids[1]}'`);
  const read = (selection) => person.request(`{ thread(id: "${threadId}") { ${selection} } }`);
  const page = async (args) =>
    (await read(`questions(${args}) { nodes { id } pageInfo { endCursor hasNextPage } }`)).questions;
  const idsOf = ({ nodes }) => nodes.map(({ id }) => id);

  expect(idsOf(await page("state: OPEN"))).toEqual([ids[0], ids[2]]);
  expect(idsOf(await page("state: EXPIRED"))).toEqual([ids[1]]);
  const first = await page("first: 2");
  const second = await page(`after: "${first.pageInfo.endCursor}"`);
  expect([idsOf(first), idsOf(second)]).toEqual([ids.slice(0, 2), ids.slice(2)]);
  expect([first, second].map(({ pageInfo }) => pageInfo.hasNextPage)).toEqual([true, false]);
  expect(
    await read("a: message(position: 2) { text } b: message(position: 4) { text } c: message(position: -1) { text }"),
  ).toEqual({ a: { text: "Two?" }, b: null, c: null });
});

test("a turn can be read from waiting to done, also as a node", async () => {
  const person = await world.person();
  const threadId = await person.thread();
  await person.request(op.SEND_MESSAGE, { input: { threadId, text: "Hello" } });
  const { id } = (await person.request(`{ thread(id: "${threadId}") { currentTurn { id } } }`)).currentTurn;
  const read = () => person.request(`{ turn(id: "${id}") { state thread { id } messages { text } reply { text } } }`);
  const asked = { thread: { id: threadId }, messages: [{ text: "Hello" }] };
  expect(await read()).toEqual({ ...asked, state: "WAITING", reply: null });

  const turns = world.assistant.subscribe(op.ON_TURN);
  await world.complete(await turns.next((turn) => turn.id === id), "Hi");
  turns.close();
  expect(await read()).toEqual({ ...asked, state: "DONE", reply: { text: "Hi" } });
  const node = `{ node(id: "${id}") { __typename } }`;
  expect([await person.request(node), await world.admin.request(node)]).toEqual([{ __typename: "ThreadTurn" }, null]);
});

test("an admin reads back what was configured, and nobody else does", async () => {
  const settings = "idleSeconds: 60, maxOpenTurns: 3, drafts: false, holdWhileOff: true";
  await world.admin.request(`mutation {
    configureChannel(input: { channel: "telegram", ${settings}, behaviour: { session: KEEP } }) { __typename }
    putHostedChannel(input: { id: "sms", label: "SMS", maxTextLength: 160 }) { __typename }
    putGateway(input: { id: "texts", url: "${world.url}/no-gateway", channels: ["sms"] }) { __typename } }`);
  const query = `{ channels { id settings { idleSeconds maxOpenTurns drafts holdWhileOff maxTextLength behaviour { session } } } }`;
  const readBy = async (api) =>
    Object.fromEntries((await api.request(query)).map(({ id, settings }) => [id, settings]));

  expect(await readBy(world.admin)).toMatchObject({
    telegram: { idleSeconds: 60, maxOpenTurns: 3, drafts: false, holdWhileOff: true, behaviour: { session: "KEEP" } },
    sms: { idleSeconds: 7200, maxTextLength: 160, behaviour: null },
  });
  expect(await world.admin.request("{ gateways { channels } }")).toEqual([{ channels: ["sms"] }]);
  expect(await readBy(world.as("watcher", "observer"))).toEqual(await readBy(world.admin));
  for (const api of [await world.person(), world.assistant])
    expect(new Set(Object.values(await readBy(api)))).toEqual(new Set([null]));
});

test("the pages of a plain list add up to the list, even where times are equal", async () => {
  const person = await world.person();
  for (const key of ["a", "b", "c"]) {
    await ask(world, await person.thread(), { text: "May I?", freeText: true });
    await person.request(op.SEND_MESSAGE, { input: { threadId: await person.thread(), text: "Hello" } });
    await world.sql(`insert into outbound (key, purpose, channel_id, chat, state, created_at)
      values ('${key}', 'NOTICE', 'telegram', '1', 'FAILED', current_date)`);
  }
  await world.sql(`update question set expires_at = current_date + 2 where owner_id = '${person.id}'`);
  const lists = {
    openQuestions: async (args) => (await person.request(`{ me { openQuestions(${args}) { cursor } } }`)).openQuestions,
    turnStatus: (args) => world.admin.request(`{ turnStatus(ownerId: "${person.id}", ${args}) { cursor } }`),
    unsentNotices: (args) => world.admin.request(`{ unsentNotices(${args}) { cursor } }`),
  };
  for (const [name, list] of Object.entries(lists)) {
    const [all, first] = [await list("first: null"), await list("first: 2")];
    expect([all.length, first.length], name).toEqual([3, 2]);
    expect([...first, ...(await list(`after: "${first[1].cursor}"`))], name).toEqual(all);
    expect((await refusalOf(list('after: "nonsense"'))).field, name).toBe("after");
    expect((await refusalOf(list("first: 1001"))).code, name).toBe("LIMIT_EXCEEDED");
  }
});

test("the relations of 20 deliveries take fewer statements than there are deliveries", async () => {
  const person = await world.person();
  for (let count = 0; count < 20; count++)
    await ask(world, await person.thread({ on: ["telegram"] }), { text: "May I?", freeText: true });
  await person.request(op.CURSORS);
  const statements = await statementsDuring(async () => {
    const { nodes } = await person.request(`{ deliveries { nodes {
      message { text } thread { message(position: 1) { id } questions(first: 5) { nodes { key } } } } } }`);
    expect(nodes.flatMap(({ thread }) => thread.questions.nodes)).toHaveLength(20);
  });
  expect(statements.length).toBeLessThan(20);
});

test("a blank reply is refused unless it has a file", async () => {
  const person = await world.person();
  const threadId = await person.thread();
  for (const text of ["", " \n\t", "\u00a0"])
    expect(await refusalOf(world.reply(threadId, text))).toMatchObject({ code: "BAD_USER_INPUT", field: "text" });
  expect(await person.messages(threadId)).toEqual([]);
});
