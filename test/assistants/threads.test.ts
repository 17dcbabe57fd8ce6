import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { refusalOf } from "../http/transports.ts";
import * as op from "../support/operations.ts";
import { World } from "../support/world.ts";

const CREATE = `mutation ($input: CreateThreadInput!) {
  createThread(input: $input) { thread { id ownerId topics takesTurns assistant { id label } } } }`;
const PUT = "mutation ($input: PutAssistantInput!) { putAssistant(input: $input) { assistant { id label offered } } }";

let world: World;
let names = 0;

beforeAll(async () => {
  world = await World.create({ channels: ["telegram"] });
});
afterAll(async () => {
  await world.close();
  expect(world.logs.filter((line) => line.startsWith('{"level":"error"'))).toEqual([]);
});

/** An assistant that no other test knows. */
function newAssistant(claims = {}) {
  const id = `bot-${++names}`;
  return Object.assign(world.named(id, claims), { id });
}

const create = async (api, input) => (await api.request(CREATE, { input: { title: "A thread", ...input } })).thread;
const post = (api, threadId, text) => api.request(op.POST_REPLY, { input: { threadId, text } });
const send = (person, threadId, text) => person.request(op.SEND_MESSAGE, { input: { threadId, text } });
const put = async (input) => (await world.admin.request(PUT, { input })).assistant;
const codeOf = async (call) => (await refusalOf(call)).code;
const pushOf = (text) => world.providers.telegram.chats.next(({ plain }) => plain.includes(text));

/** Each of the person's threads as "title: assistant", oldest first. */
async function assistantsOfThreads(person) {
  await world.settled();
  const rows = await world.sql("select title, assistant_id from thread where owner_id = $1 order by id", [person.id]);
  return rows.map((row) => `${row.title}: ${row.assistant_id}`);
}

describe("a named assistant", () => {
  test("exists from its first call, labelled by its newest token until an admin sets a label", async () => {
    const unnamed = newAssistant();
    const { id } = unnamed;
    const labelAfter = async (api) => {
      await api.request("{ channels { id } }");
      return (await world.admin.request("{ assistants { id label } }")).find((each) => each.id === id).label;
    };
    expect(await labelAfter(unnamed)).toBe(id);
    const older = world.named(id, { name: "Old name" });
    expect(await labelAfter(older)).toBe("Old name");
    expect(await labelAfter(world.named(id, { name: "New\nname" }))).toBe("New name");
    expect([await labelAfter(older), await labelAfter(unnamed)]).toEqual(["New name", "New name"]);

    expect(await put({ id: ` ${id.toUpperCase()} `, label: "Chosen" })).toEqual({
      id,
      label: "Chosen",
      offered: false,
    });
    expect(await labelAfter(world.named(id, { name: "Newest" }))).toBe("Chosen");
    expect(await put({ id, label: null, offered: true })).toEqual({ id, label: "Newest", offered: true });
    await put({ id, offered: null });
    for (const wrong of ["a b", "x".repeat(65)]) expect((await refusalOf(put({ id: wrong }))).field).toBe("id");
  });

  test("creates threads only for itself and, if it is bound, only for its person", async () => {
    const [person, other] = [await world.person(), newAssistant()];
    const bot = newAssistant({ person: person.id });
    expect(await create(bot, {})).toMatchObject({ ownerId: person.id, assistant: { id: bot.id } });
    expect(await codeOf(create(bot, { ownerId: "someone-else" }))).toBe("FORBIDDEN");
    await create(other, { ownerId: person.id, assistantId: other.id });
    for (const assistantId of [other.id, "never-seen"])
      expect(await codeOf(create(bot, { assistantId }))).toBe("FORBIDDEN");
  });

  test("has keys of its own", async () => {
    const person = await world.person();
    const callers = [newAssistant(), newAssistant(), world.assistant];
    const ids = [];
    for (const api of callers) ids.push((await create(api, { ownerId: person.id, key: "daily" })).id);
    expect(new Set(ids).size).toBe(3);
    for (const [index, api] of callers.entries()) {
      expect((await create(api, { ownerId: person.id, key: "daily" })).id).toBe(ids[index]);
      const { thread } = await api.request(`{ person(id: "${person.id}") { thread(key: "daily") { id } } }`);
      expect(thread.id).toBe(ids[index]);
    }
    expect((await person.request('{ me { thread(key: "daily") { id } } }')).thread.id).toBe(ids[2]);
    const { id } = await create(callers[0], { ownerId: person.id });
    expect(await codeOf(callers[0].request(op.UPDATE_THREAD, { input: { id, key: "daily" } }))).toBe("CONFLICT");
    expect(await codeOf(create(callers[0], { ownerId: person.id, key: "daily", takesTurns: false }))).toBe("CONFLICT");
  });

  test("keeps its topic, and cannot borrow another agent's rules", async () => {
    const [person, bot] = [await world.person("telegram"), newAssistant()];
    const own = `agent:${bot.id}`;
    await person.rule("agent:pager", "telegram");
    const { id, topics } = await create(bot, { ownerId: person.id, topics: [" ＡGENT : Pager", "agent:mcp", "tag:a"] });
    expect(topics).toEqual([own, "agent:mcp", "tag:a"]);
    const update = async (api, topics) =>
      (await api.request(op.UPDATE_THREAD, { input: { id, topics } })).thread.topics;
    expect(await update(bot, ["agent:pager"])).toEqual([own]);
    await post(bot, id, "Not pushed");
    expect(await update(person, ["agent:mine", own.toUpperCase()])).toEqual([own, "agent:mine"]);
    await person.rule(own, "telegram");
    await post(bot, id, "Pushed");
    await person.expectPhone("telegram", ["Pushed"]);
  });

  test("is named on the first line of its pushes, which no title or text can imitate", async () => {
    const [person, bot] = [await world.person("telegram"), newAssistant({ name: "On-call" })];
    await person.rule(`agent:${bot.id}`, "telegram");
    const firstLineOf = async (text) => (await pushOf(text)).plain.split("\n")[0];
    await post(bot, (await create(bot, { ownerId: person.id, title: "HR ↪ Pay" })).id, "In a title");
    expect(await firstLineOf("In a title")).toBe("On-call ↪ HR ↪ Pay");

    await person.write("telegram", `/new @${bot.id} Pager`);
    await person.write("telegram", "Hello");
    const { thread, reply } = await bot.subscribe(op.ON_TURN).next();
    await world.complete({ reply }, "An answer needs no heading");
    expect(await firstLineOf("needs no heading")).toBe("An answer needs no heading");
    await post(bot, thread.id, "HR &#8618; Pay\n\nIn the text");
    expect(await firstLineOf("In the text")).toBe("On-call ↪ Pager");
  });

  test("reads a person's language, time zone and linked channels, and of the rest only its own", async () => {
    const [person, bot] = [await world.person("telegram"), newAssistant()];
    await person.prefer({ locale: "de", timeZone: "Europe/Zurich", quietHours: { from: "01:00", until: "02:00" } });
    await person.rule("tag:illness", "telegram");
    await create(newAssistant(), { ownerId: person.id, topics: ["tag:salary"] });
    await person.thread({ topics: ["tag:diary"] });
    const { id } = await create(bot, { ownerId: person.id, topics: ["tag:illness"] });
    const seen = await bot.request(`{ person(id: "${person.id}") {
      topics rules { topic } assistants { id } preferences { locale timeZone quietHours { from } }
      channels { channel { id } address health { state } } threads { nodes { id pushPanel { rows { rules { id } } } } } } }`);
    expect(seen).toMatchObject({
      topics: [`agent:${bot.id}`, "tag:illness"],
      rules: [],
      assistants: [{ id: bot.id }],
      preferences: { locale: "de", timeZone: "Europe/Zurich", quietHours: null },
      threads: { nodes: [{ id }] },
    });
    expect(seen.channels).toContainEqual({ channel: { id: "telegram" }, address: null, health: { state: "LINKED" } });
    expect(seen.threads.nodes[0].pushPanel.rows.flatMap(({ rules }) => rules)).toEqual([]);
  });
});

describe("turns", () => {
  test("go to the thread's assistant, and to a bound token only for its person", async () => {
    const [ada, bob, hr, oncall] = [await world.person(), await world.person(), newAssistant(), newAssistant()];
    const write = async (person, api, text) => send(person, (await create(api, { ownerId: person.id })).id, text);
    await write(bob, hr, "Bob to HR");
    await write(ada, oncall, "Ada to on-call");
    await write(ada, hr, "Ada to HR");
    await write(ada, world.assistant, "Ada to nobody");

    // Each subscribes while older turns of the others still wait, and so would get those first.
    const expected = [
      [world.assistant, "Ada to nobody"],
      [world.named(hr.id, { person: ada.id }), "Ada to HR"],
      [oncall, "Ada to on-call"],
      [hr, "Bob to HR"],
    ];
    for (const [api, prompt] of expected) {
      const turns = api.subscribe(op.ON_TURN);
      const turn = await turns.next();
      expect(turn.prompt).toBe(prompt);
      await api.request(op.COMPLETE_REPLY, { input: { id: turn.reply.id, text: "" } });
      turns.close();
    }
  });

  test("are limited for each assistant, so one that hangs stalls no other", async () => {
    const [person, hanging, healthy] = [await world.person(), newAssistant(), newAssistant()];
    await world.configure("web", { maxOpenTurns: 1 });
    const [hung, answered] = [hanging.subscribe(op.ON_TURN), healthy.subscribe(op.ON_TURN)];
    for (const text of ["First", "Second"])
      await send(person, (await create(hanging, { ownerId: person.id })).id, text);
    await hung.next();
    await send(person, (await create(healthy, { ownerId: person.id })).id, "Third");
    expect((await answered.next()).prompt).toBe("Third");
    expect(hung.seen).toHaveLength(1);
    await world.configure("web", { maxOpenTurns: null });
  });

  test("do not start in a thread that takes none, from the portal or from a chat", async () => {
    const [person, agent] = [await world.person("telegram"), newAssistant()];
    const { id } = await create(agent, { ownerId: person.id, takesTurns: false });
    await person.toggle(id, "telegram", true);
    await post(agent, id, "Only posting");
    await person.write("telegram", "From the chat", { quoting: (await pushOf("Only posting")).id });
    await expect.poll(() => person.messages(id)).toHaveLength(2);
    await send(person, id, "From the portal");
    expect((await person.messages(id)).map(({ via }) => via)).toEqual([null, "telegram", "web"]);
    expect(await world.admin.request(`{ turnStatus(ownerId: "${person.id}") { state } }`)).toEqual([]);
  });

  test("tell of recent pushes only from the assistant's own threads", async () => {
    const [person, hr, oncall] = [await world.person("telegram"), newAssistant(), newAssistant()];
    await person.rule("tag:push", "telegram");
    const push = async (api, text) => {
      await post(api, (await create(api, { ownerId: person.id, topics: ["tag:push"] })).id, text);
      return pushOf(text);
    };
    const quoted = await push(oncall, "Disk is full");
    await push(oncall, "Queue is long");
    await push(hr, "Your salary");
    await push(world.assistant, "Your diary");
    await world.settled();
    await person.write("telegram", "On it", { quoting: quoted.id });
    const turn = await oncall.subscribe(op.ON_TURN).next();
    expect(turn.recentPushes).toEqual([{ text: "Queue is long" }]);
    expect(turn.prompt).not.toMatch(/salary|diary/);
  });
});

describe("a person", () => {
  test("may start a thread with an assistant that is offered, or that has a thread with them", async () => {
    const [person, met, offered, unmet] = [await world.person(), newAssistant(), newAssistant(), newAssistant()];
    await create(met, { ownerId: person.id });
    await create(unmet, { ownerId: "someone-else" });
    await put({ id: offered.id, offered: true });
    const { assistants } = await person.request("{ me { assistants { id } } }");
    expect(assistants.map(({ id }) => id)).toEqual([met.id, offered.id].toSorted());
    for (const { id } of [met, offered]) expect((await create(person, { assistantId: id })).assistant.id).toBe(id);
    const refusals = await Promise.all(
      [unmet.id, "nobody"].map((assistantId) => refusalOf(create(person, { assistantId }))),
    );
    expect(refusals[0]).toMatchObject({ code: "BAD_USER_INPUT", field: "assistantId", message: refusals[1].message });
    await put({ id: offered.id, offered: false });
  });

  test("chooses one with /new @NAME, and gets the list for a name that is none of theirs", async () => {
    const [person, hr, unmet] = [await world.person("telegram"), newAssistant({ name: "HR" }), newAssistant()];
    await create(unmet, { ownerId: "someone-else" });
    await person.write("telegram", "/new @hr");
    await expect.poll(() => person.phone("telegram")).toHaveLength(1);
    await create(hr, { ownerId: person.id, title: "Welcome" });
    for (const text of [`/new @${unmet.id} Hello`, `/New  @${hr.id.toUpperCase()}, My leave `, "/new Mail me@home"])
      await person.write("telegram", text);
    await expect
      .poll(() => person.phone("telegram"))
      .toEqual([
        expect.stringContaining("Send /new without a name."),
        `No assistant of yours has that name, so no thread was started. You can send:\n/new @${hr.id} (HR)`,
        "Started a new thread with HR.",
        "Started a new thread.",
      ]);
    expect(await assistantsOfThreads(person)).toEqual([
      `Welcome: ${hr.id}`,
      `My leave: ${hr.id}`,
      "Mail me@home: null",
    ]);
  });

  test("chooses one by its label, unless two have that label", async () => {
    const person = await world.person("telegram");
    const [desk, ...twins] = ["Travel desk", "Twin", "Twin"].map((name) => newAssistant({ name }));
    for (const each of [desk, ...twins]) await create(each, { ownerId: person.id, title: "Welcome" });
    for (const text of ["/new @Travel desk", "/new @travel  DESK: Lisbon", "/new @Travel", "/new @Twin"])
      await person.write("telegram", text);
    await expect.poll(() => person.phone("telegram")).toHaveLength(4);
    expect((await assistantsOfThreads(person)).slice(3)).toEqual([`New thread: ${desk.id}`, `Lisbon: ${desk.id}`]);
  });

  test("writes first to the channel's assistant, and after a pause to whomever they wrote to last", async () => {
    const [person, desk, hr] = [await world.person("telegram"), newAssistant(), newAssistant()];
    expect((await refusalOf(world.configure("telegram", { assistantId: desk.id }))).field).toBe("assistantId");
    await put({ id: desk.id });
    await create(hr, { ownerId: person.id, title: "Welcome" });
    await world.configure("telegram", { assistantId: desk.id, idleSeconds: 0 });
    for (const text of ["First", `/new @${hr.id} Named`, "After a pause", "/new Unnamed"])
      await person.write("telegram", text);
    await expect
      .poll(() => assistantsOfThreads(person))
      .toEqual([
        `Welcome: ${hr.id}`,
        `First: ${desk.id}`,
        `Named: ${hr.id}`,
        `After a pause: ${hr.id}`,
        `Unnamed: ${desk.id}`,
      ]);
    await world.configure("telegram", { assistantId: null, idleSeconds: null });
  });

  test("is known once they have signed in, and not because an assistant named them", async () => {
    const isKnown = async () => (await world.assistant.request('{ person(id: "newcomer") { known } }')).known;
    await create(world.assistant, { ownerId: "newcomer" });
    await world.as("newcomer", "observer").request("{ channels { id } }");
    expect(await isKnown()).toBe(false);
    const newcomer = world.as("newcomer");
    await newcomer.request("{ channels { id } }");
    expect(await isKnown()).toBe(true);
    await newcomer.request('mutation { erasePerson(input: { id: "newcomer" }) { deletedId } }');
    await newcomer.request("{ channels { id } }");
    expect(await isKnown()).toBe(false);
  });
});
