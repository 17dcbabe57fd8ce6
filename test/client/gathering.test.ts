import { expect, vi } from "vitest";
import { gathering } from "../../src/client/gather.ts";
import { createAuthorize, createExecute } from "../../src/client/http.ts";
import { APPEND_TO_TURN } from "../../src/client/turns/reply.ts";
import { holdLockOf } from "../delivery/busy.ts";
import { test } from "../support/world.ts";
import { clientIn, gate } from "./support/clients.ts";

const sizesOf = (sent) =>
  sent.mock.calls.splice(0).map(([, { body }]) => JSON.parse(body).variables.inputs?.length ?? "alone");
const outcomesOf = (calls) =>
  Promise.all(calls.map((call) => call.then(({ position }) => position).catch((error) => error)));

test("concurrent posts share requests, and each keeps its place, its error and its size limit", async ({ world }) => {
  const sent = vi.fn(fetch);
  const token = vi
    .fn(() => world.token("assistant", "assistant"))
    .mockImplementationOnce(() => world.token("assistant", "assistant", -60_000));
  const client = await clientIn(world, { fetch: sent, token });
  const post = (input) => client.postReply({ ownerId: "someone", threadKey: "one", text: "Hello", ...input });

  const reused = { ownerId: "someone", threadKey: "one", text: "" };
  const posted = await Promise.all(
    ["a", "b"].map((text) => client.postReply(Object.assign(reused, { text, key: text }))),
  );
  expect(posted.map(({ text }) => text)).toEqual(["a", "b"]);
  expect(sizesOf(sent), "once more with a new token").toEqual([2, 2]);

  expect(await outcomesOf([post({ key: "a" }), post({}), post({ text: " " })])).toMatchObject([
    { name: "ThreadcastError", code: "CONFLICT", reason: "KEY_REUSED", field: undefined },
    3,
    { code: "BAD_USER_INPUT", field: "text", reason: undefined },
  ]);
  expect(sizesOf(sent)).toEqual([3]);

  expect(await outcomesOf([post({}), post({ expiresAt: "soon" }), post({})])).toMatchObject([
    4,
    { code: "BAD_USER_INPUT", field: "expiresAt" },
    5,
  ]);
  expect(sizesOf(sent)).toEqual([3, "alone", "alone", "alone"]);

  const texts = ["Short", "字".repeat(200_000), "字".repeat(200_000), "x".repeat(1_100_000), "Short"];
  expect(await outcomesOf(texts.map((text) => post({ text })))).toMatchObject([6, 7, 8, { code: "LIMIT_EXCEEDED" }, 9]);
  expect(sizesOf(sent)).toEqual([2, "alone", "alone", "alone"]);

  const repeats = await outcomesOf(
    Array.from({ length: 102 }, () => client.postReply({ threadId: "none", text: "a" })),
  );
  expect(new Set(repeats.map(({ code }) => code))).toEqual(new Set(["NOT_FOUND"]));
  expect(sizesOf(sent)).toEqual([100, 2]);
});

test("a busy person delays no other post of the request, and their own keep their order", async ({ world }) => {
  const [client, busy] = [await clientIn(world), await world.person()];
  const post = (ownerId, threadKey) => client.postReply({ ownerId, threadKey, text: "Hello" });
  const { id: threadId } = await client.createThread({ ownerId: busy.id, key: "old", title: "Old" });
  const release = await holdLockOf(world, busy);
  const waiting = [post(busy.id, "old"), post(busy.id, "new"), client.postReply({ threadId, text: "Hello" })];
  expect(await outcomesOf([post("not busy", "old"), post("not busy", "old")])).toEqual([1, 2]);
  await release();
  expect(await outcomesOf(waiting)).toEqual([1, 1, 2]);
});

test("a busy person delays no later request, and their posts in it stay behind their earlier ones", async ({
  world,
}) => {
  const [client, busy] = [await clientIn(world), await world.person()];
  const post = (ownerId) => client.postReply({ ownerId, threadKey: "news", text: "Hello" });
  const crowd = (from) => Array.from({ length: 110 }, (_, number) => post(`person ${from + number}`));
  const release = await holdLockOf(world, busy);
  const [first, early, second, late] = [post(busy.id), crowd(0), post(busy.id), crowd(110)];
  expect(await outcomesOf([...early, ...late])).toEqual(Array(220).fill(1));
  await release();
  expect(await outcomesOf([first, second])).toEqual([1, 2]);
});

test("an append that is aborted ends at once, and the others of its request go on", async ({ world }) => {
  const client = await clientIn(world);
  const { id: threadId } = await client.createThread({ ownerId: "someone", title: "Streams" });
  const { id } = await client.startReply({ threadId });
  const held = gate();
  const sent = vi.fn((url, init) => held.opened.then(() => fetch(url, init)));
  const execute = createExecute(world.url, createAuthorize(await world.token("assistant", "assistant")), sent);
  const append = gathering(execute, APPEND_TO_TURN);
  const [early, late, all] = [new AbortController(), new AbortController(), new AbortController()];

  const calls = [append({ id, text: "a" }, early.signal), append({ id, text: "b" }, late.signal)];
  const kept = append({ id, text: "c" });
  early.abort("Early");
  await expect(calls[0]).rejects.toBe("Early");
  await expect.poll(() => sent.mock.calls.length).toBe(1);
  late.abort("Late");
  await expect(calls[1]).rejects.toBe("Late");

  const unwanted = Promise.allSettled(["x", "y"].map((text) => append({ id, text }, all.signal)));
  await expect.poll(() => sent.mock.calls.length).toBe(2);
  all.abort();
  await unwanted;
  expect(sent.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([false, true]);

  held.open();
  expect(await kept).toEqual({ id });
  const appended = await Promise.all(["d", "e"].map((text) => client.appendReply({ id, text })));
  expect(appended[1].text).toBe("bcde");
});
