import { describe, expect, vi } from "vitest";
import { failNext, stall } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["telegram", "slack"] });

const SET_ACTIVITY = "mutation ($input: SetActivityInput!) { setActivity(input: $input) { message { id } } }";
const ASK = "mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { __typename } }";
const RELEASE = "mutation ($input: IdInput!) { releaseTurn(input: $input) { __typename } }";

async function openTurn(world, channel: string, writing = {}, linked = undefined) {
  const person = linked ?? (await world.person(channel));
  const provider = world.providers[channel];
  const activity = [];
  provider.chats.watch((each) => each.message?.author !== "person" && activity.push(each));
  await person.write(channel, "Hello", writing);
  const turns = world.assistant.subscribe(op.ON_TURN);
  const turn = await turns.next();
  return {
    turns,
    person,
    provider,
    turn,
    activity,
    append: (text) => world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text } }),
    shows: (text) => expect.poll(() => activity.map((each) => each.preview ?? each.message?.plain)).toContain(text),
    over: () => expect.poll(() => world.sql("select from outbound where draft is not null")).toEqual([]),
    /** The messages that notified the person. */
    rings: () => activity.filter(({ kind, message }) => kind === "added" && !message.silent),
  };
}

describe("a streamed answer notifies once, and leaves one message with its final text", () => {
  test.for([
    ["as Telegram's own preview", "telegram", {}],
    ["as a silent message in a Telegram group", "telegram", { group: "climbing" }],
    ["as a Slack message that becomes the answer", "slack", {}],
    ["as a silent message at a gateway that can edit", "matrix", {}],
  ])("%s", async ([, channel, writing], { world }) => {
    if (channel === "matrix") await world.host(["matrix"], { canEdit: true });
    const { person, turn, append, shows, over, rings } = await openTurn(world, channel, writing);
    await append("One two");
    await shows("One two");
    await append(" three");
    await shows("One two three");
    await world.complete(turn, "Whole");
    await over();
    expect(await person.outcomes()).toEqual(["SENT ORIGIN_ANSWER"]);
    expect(person.phone(channel, writing.group)).toEqual(["Whole"]);
    expect(rings()).toHaveLength(1);
  });
});

describe("Telegram's preview, under which nobody can write on Android,", () => {
  async function previewing(world) {
    const opened = await openTurn(world, "telegram");
    const canWrite = () => opened.provider.canWrite(opened.person.address("telegram"));
    await opened.append("Half");
    await opened.shows("Half");
    expect(canWrite()).toBe(false);
    return { ...opened, canWrite };
  }

  test("gives way to a silent message when the text stands still", async ({ world }) => {
    const { person, turn, append, shows, over, rings, canWrite } = await previewing(world);
    await world.advance("3 s");
    await expect.poll(() => person.phone("telegram")).toEqual(["Half"]);
    await append(" more");
    await shows("Half more");
    expect(canWrite()).toBe(true);
    await world.complete(turn, "Whole");
    await over();
    await person.expectPhone("telegram", ["Whole"]);
    expect(rings()).toHaveLength(1);
  });

  test("is not used for an activity", async ({ world }) => {
    const { person, turn, activity, shows, rings } = await openTurn(world, "telegram");
    await world.assistant.request(SET_ACTIVITY, { input: { id: turn.reply.id, text: "Testing" } });
    await shows("Testing");
    expect(person.phone("telegram")).toEqual(["Testing"]);
    expect([...activity.filter(({ preview }) => preview), ...rings()]).toEqual([]);
  });

  test.for([
    [
      "asks a question",
      ASK,
      ({ id, thread }) => ({ turnId: id, threadId: thread.id, text: "Which?", freeText: true }),
      1,
    ],
    ["is given back", RELEASE, ({ id }) => ({ id }), 0],
  ])("does not linger when its turn %s", async ([, mutation, inputOf, messages], { world }) => {
    const { person, turn, turns, over, rings, canWrite } = await previewing(world);
    await world.assistant.request(mutation, { input: inputOf(turn) });
    turns.close();
    await over();
    await world.settled();
    expect(canWrite()).toBe(true);
    expect(person.phone("telegram")).toHaveLength(messages);
    expect(rings()).toHaveLength(messages);
  });
});

test.for([
  ["telegram", { kind: "messageRefused", detail: "deprecated" }],
  ["slack", { kind: "busy", detail: "ratelimited", afterMs: 600_000 }],
])("a failed typing call neither ends nor delays a draft's text on %s", async ([channel, failure], { world }) => {
  const { transport } = world.replica.core.catalog.current.find(channel);
  const showTyping = vi.spyOn(transport, "showTyping").mockResolvedValue(failure);
  const { append, shows } = await openTurn(world, channel);
  await expect.poll(() => showTyping).toHaveBeenCalled();
  await append("Half");
  await shows("Half");
  expect(showTyping).toHaveBeenCalledOnce();
});

describe("a draft", () => {
  async function halfWritten(world) {
    const opened = await openTurn(world, "slack");
    await opened.append("Half");
    await opened.shows("Half");
    return opened;
  }

  test("shows the latest activity above the text, and the answer has none", async ({ world }) => {
    const { person, turn, append, shows, over } = await openTurn(world, "slack");
    const setActivity = (text) => world.assistant.request(SET_ACTIVITY, { input: { id: turn.reply.id, text } });
    await setActivity("Running *.test.ts…");
    await shows("Running *.test.ts…");
    await append("Half");
    await setActivity("Reading");
    await shows("Reading\n\nHalf");
    await world.assistant.request(op.COMPLETE_REPLY, { input: { id: turn.reply.id } });
    await over();
    await person.expectPhone("slack", ["Half"]);
  });

  test("has a stop button on Telegram, which stops the turn and leaves only the notice", async ({ world }) => {
    const { person, provider, append, shows, over } = await openTurn(world, "telegram");
    await append("Half");
    await shows("Half");
    await provider.stopPreview(person.address("telegram"));
    await over();
    await person.expectPhone("telegram", [expect.stringMatching(/^Stopped/)]);
    await expect(append(" more")).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("ends on Telegram when its turn is stopped in the portal", async ({ world }) => {
    const { person, turn, activity, shows, over } = await openTurn(world, "telegram");
    await world.assistant.request(SET_ACTIVITY, { input: { id: turn.reply.id, text: "Step 1" } });
    await shows("Step 1");
    await person.request(op.STOP_TURN, { input: { threadId: turn.thread.id } });
    await over();
    // Only a message ends a preview.
    expect(activity.slice(-2).map(({ kind }) => kind)).toEqual(["added", "removed"]);
    await person.expectPhone("telegram", []);
  });

  test("is only typing where the operator has turned drafts off", async ({ world }) => {
    await world.configure("telegram", { drafts: false });
    const { turn, activity, append, over } = await openTurn(world, "telegram");
    await append("Half");
    const since = activity.length;
    await world.advance("5 s");
    await expect.poll(() => activity.length).toBeGreaterThan(since);
    await world.complete(turn, "Whole");
    await over();
    await world.settled();
    expect(activity.flatMap((each) => each.preview ?? each.message?.plain ?? [])).toEqual(["Whole"]);
  });

  test("does not become an answer that would then stand before an earlier reply", async ({ world }) => {
    const { person, turn, over } = await halfWritten(world);
    await world.reply(turn.thread.id, "Meanwhile");
    await world.complete(turn, "Whole");
    await over();
    await person.expectPhone("slack", ["Meanwhile", "Whole"]);
  });

  test("whose edits are refused does not delay the answer", async ({ world }) => {
    const { person, turn, append, over } = await halfWritten(world);
    const { transport } = world.replica.core.catalog.current.find("slack");
    const edit = vi
      .spyOn(transport, "edit")
      .mockResolvedValue({ kind: "busy", detail: "ratelimited", afterMs: 60_000 });
    await append(" more");
    await expect.poll(() => edit).toHaveBeenCalled();
    await world.complete(turn, "Whole");
    expect(await person.outcomes()).toEqual(["SENT ORIGIN_ANSWER"]);
    await over();
    await person.expectPhone("slack", ["Whole"]);
  });

  test("of a failed turn is removed, and one notice follows without the detail", async ({ world }) => {
    const { person, turn, over } = await halfWritten(world);
    for (const _ of [1, 2])
      await world.assistant.request(op.FAIL_REPLY, { input: { id: turn.reply.id, detail: "INTERNAL-123" } });
    await over();
    await person.expectPhone("slack", ["The assistant could not answer that. Please try again."]);
  });

  test("whose replica was killed during its post is found and removed by another replica", async ({ world }) => {
    const person = await world.person("slack");
    await world.settled();
    await world.stopSending();
    const doomed = await world.spawn();
    const { provider, turn, append, shows, over } = await openTurn(world, "slack", {}, person);
    const slow = stall(provider);
    await append("Half");
    await slow.reached;
    await doomed.signal("SIGKILL");
    slow.open();
    await shows("Half");
    await person.request(op.DELETE_THREAD, { input: { id: turn.thread.id } });
    await world.restart();
    await over();
    await person.expectPhone("slack", []);
  });

  test("is taken away when its origin is turned off, and no notice follows", async ({ world }) => {
    const { person, turn, over } = await halfWritten(world);
    await person.toggle(turn.thread.id, "slack", false);
    await expect.poll(() => person.phone("slack")).toEqual([]);
    await world.assistant.request(op.FAIL_REPLY, { input: { id: turn.reply.id } });
    await over();
    await person.expectPhone("slack", []);
  });

  test("whose post is told to wait holds every message to that chat", async ({ world }) => {
    const { person, provider, turn, append, over } = await openTurn(world, "slack");
    const attempts = failNext(provider, { kind: "busy", seconds: 33 });
    await append("Half");
    await expect
      .poll(() => world.sql("select round(extract(epoch from until - since))::int as wait from chat_backoff"))
      .toEqual([{ wait: 33 }]);
    await world.reply(await person.thread({ on: ["slack"] }), "Push");
    await world.complete(turn, "Whole");
    expect(await person.outcomes()).toEqual(["HELD RATE_LIMITED", "HELD RATE_LIMITED"]);
    expect(attempts).toHaveLength(1);

    await world.advance("33 s");
    expect(await person.outcomes()).toEqual(["SENT PUSHED", "SENT ORIGIN_ANSWER"]);
    await over();
  });
});
