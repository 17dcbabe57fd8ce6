import { expect } from "vitest";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import * as op from "../support/operations.ts";
import { test } from "../support/world.ts";

const RESULTS = "results { message { id position text } error { code message field reason } }";
const POST = `mutation ($all: [PostReplyInput!]!) { postReplies(input: { replies: $all }) { ${RESULTS} } }`;
const APPEND = `mutation ($all: [AppendReplyInput!]!) { appendReplies(input: { appends: $all }) { ${RESULTS} } }`;

async function outcomes(api, operation: string, all: object[]) {
  const { results } = await api.request(operation, { all });
  return results.map(({ message, error }) => message?.position ?? error.reason ?? error.field ?? error.code);
}

test("many posts keep each thread's order, however it is named, and a refusal stops no other", async ({ world }) => {
  const person = await world.person("telegram");
  const [ownerId, hr] = [person.id, world.named("hr")];
  const { id: threadId } = (await hr.request(op.CREATE_THREAD, { input: { ownerId, key: "old", title: "Old" } }))
    .thread;
  await person.toggle(threadId, "telegram", true);
  const replies = [
    { ownerId, threadKey: "old", text: "One", key: "1" },
    { threadId, text: "Two", key: "2" },
    { threadId: await person.thread(), text: "Not its thread" },
    { ownerId, threadKey: "new", text: "First", key: "1" },
    { threadId, text: "Other words", key: "1" },
    { threadId, text: "x".repeat(LIMITS.textCharacters + 1) },
    { ownerId, threadKey: "new", text: "Second", key: "2" },
    { ownerId, threadKey: "old", text: "Three", key: "3" },
    { threadId, text: "Two", key: "2" },
  ];
  const expected = [1, 2, "NOT_FOUND", 1, "KEY_REUSED", "text", 2, 3, 2];
  expect(await outcomes(hr, POST, replies)).toEqual(expected);
  expect(await outcomes(hr, POST, replies), "repeated").toEqual(expected);
  await person.expectPhone("telegram", ["One", "Two", "Three"]);

  expect(await outcomes(hr, POST, [])).toEqual([]);
  await expect(outcomes(hr, POST, Array(101).fill({ threadId, text: "Too many" }))).rejects.toMatchObject({
    code: "LIMIT_EXCEEDED",
    field: "replies",
  });

  const sendOnly = world.named("hr", { sendOnly: true });
  const withFile = { threadId, text: "Five", attachments: [threadId] };
  expect(await outcomes(sendOnly, POST, [{ threadId, text: "Four" }, withFile])).toEqual([4, "FORBIDDEN"]);
});

test("many appends keep each reply's order, and a refusal stops no other", async ({ world }) => {
  const threadId = await (await world.person()).thread();
  const start = async () => (await world.assistant.request(op.START_REPLY, { input: { threadId } })).message.id;
  const [id, other] = [await start(), await start()];
  const all = [
    { id, text: "a\ud83d" },
    { id: other, text: "One", offset: 0 },
    { id, text: "\ude00b" },
    { id, text: "gap", offset: 9 },
    { id: threadId, text: "No reply" },
    { id: other, text: "One two", offset: 0 },
    { id, text: "c", offset: 4 },
  ];
  const { results } = await world.assistant.request(APPEND, { all });
  const [whole, both] = ["a😀bc", "One two"];
  expect(results.map(({ message, error }) => message?.text ?? error.reason ?? error.code)).toEqual([
    whole,
    both,
    whole,
    "OFFSET_GAP",
    "NOT_FOUND",
    both,
    whole,
  ]);

  const emoji = (count: number) => ({ id: other, text: "😀".repeat(count) });
  const room = LIMITS.textCharacters - both.length;
  const nearLimit = [emoji(room - 1), emoji(2), { id: other, text: "\ud83d" }, { id: other, text: "\ude00" }, emoji(1)];
  expect(await outcomes(world.assistant, APPEND, nearLimit)).toEqual([2, "LIMIT_EXCEEDED", 2, 2, "LIMIT_EXCEEDED"]);
});

test("each post counts against a person's rate limit, and a fault's own words stay in the log", async ({ world }) => {
  const both = world.as("someone", "person assistant");
  const blank = Array(LIMITS.repliesOfCall).fill({ threadId: "none", text: " " });
  // The allowance refills meanwhile, but far more slowly than these calls use it.
  let found = [];
  while (!found.includes("LIMIT_EXCEEDED")) found = await outcomes(both, POST, blank);
  expect(found[0]).toBe("text");

  const threadId = await (await world.person()).thread();
  await world.sql("alter table message add constraint broken check (text <> 'Breaks')");
  const all = ["Breaks", "Works"].map((text) => ({ threadId, text }));
  expect((await world.assistant.request(POST, { all })).results).toMatchObject([
    { message: null, error: { code: "INTERNAL_SERVER_ERROR", message: "Unexpected error." } },
    { message: { position: 1 }, error: null },
  ]);
  expect(world.logs.splice(0).join()).toContain("an operation failed");
});
