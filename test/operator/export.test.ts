import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, vi } from "vitest";
import { exportCommand } from "../../src/cli/export.ts";
import { Files } from "../../src/engine/files/files.ts";
import { exportPerson } from "../../src/engine/operator/export.ts";
import { ANSWER, ask } from "../questions/support.ts";
import { runCommand } from "../support/command.ts";
import { addHistory } from "../support/history.ts";
import { statementsDuring } from "../support/plans.ts";
import { scratchFolder } from "../support/scratch.ts";
import { test } from "../support/world.ts";

const download = async (world, caller) => fetch(`${world.url}/export`, { headers: await caller.headers() });
const textOf = (bytes) => Buffer.from(bytes).toString();
const linesOf = (bytes) =>
  textOf(bytes)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test("a person's export has all that is theirs, files included, and nothing of anybody else's", async ({ world }) => {
  const [person, other] = [await world.person("telegram"), await world.person("telegram")];
  await ask(world, await other.thread({ title: "Not theirs", on: ["telegram"] }), { text: "Not theirs" });
  await person.rule("tag:mine", "telegram");
  const threadId = await person.thread({ title: "Mine", on: ["telegram"] });
  await world.settled();
  await addHistory(world, threadId, 510);
  const bytes = randomBytes(600_000);
  const upload = await fetch(`${world.url}/files?threadId=${threadId}&name=a:b${"é".repeat(290)}.bin`, {
    method: "POST",
    headers: { ...(await world.assistant.headers()), "content-type": "application/octet-stream" },
    body: bytes,
  });
  await world.reply(threadId, "Grüße\n👋", { attachments: [(await upload.json()).id] });
  await world.settled();

  const response = await download(world, person);
  expect(response.headers.get("content-disposition")).toContain("attachment");
  const archive = unzipSync(new Uint8Array(await response.arrayBuffer()));
  expect(JSON.parse(textOf(archive["person.json"]))).toMatchObject({
    id: person.id,
    preferences: { locale: "en" },
    channels: [{ channelId: "telegram", address: person.address("telegram") }],
    rules: [{ topic: "tag:mine" }],
  });
  expect(linesOf(archive["threads.jsonl"])).toMatchObject([{ id: threadId, title: "Mine" }]);
  expect(linesOf(archive["deliveries.jsonl"])).toHaveLength(511);
  expect(linesOf(archive["events.jsonl"])).toMatchObject([{ type: "link.created", data: { channelId: "telegram" } }]);
  const messages = linesOf(archive["messages.jsonl"]);
  expect(messages.map(({ position }) => position)).toEqual(Array.from({ length: 511 }, (_, index) => index + 1));
  const { text, attachments } = messages.at(-1);
  expect([text, attachments[0].path]).toEqual([
    "Grüße\n👋",
    expect.stringMatching(/^files\/[\w-]+\/a_bé{106}…é{16}\.bin$/),
  ]);
  expect(bytes.equals(archive[attachments[0].path])).toBe(true);
  expect(Object.values(archive).map(textOf).join()).not.toMatch(new RegExp(`Not theirs|${other.id}`));

  const output = join(scratchFolder(), "export.zip");
  const command = (id) => runCommand((teardown) => exportCommand(world.env, { person: id, output }, teardown));
  await expect(command("mistyped")).rejects.toThrow("Nobody has the id");
  await command(person.id);
  await expect(command(person.id)).rejects.toThrow("exists already");
  expect(statSync(output).mode & 0o777).toBe(0o600);
  expect(linesOf(unzipSync(readFileSync(output))["messages.jsonl"])).toEqual(messages);

  // It streams: the first bytes of the archive cost no read of the messages.
  const { core } = world.replica;
  const reader = exportPerson(core, new Files(core, null), person.id).getReader();
  const statements = await statementsDuring(() => reader.read());
  await expect(reader.cancel("enough")).rejects.toBe("enough");
  expect(statements.filter(({ text }) => text.includes("from message where thread_id"))).toEqual([]);

  expect((await fetch(`${world.url}/export`)).status).toBe(401);
  for (const caller of [world.admin, world.assistant]) expect((await download(world, caller)).status).toBe(403);
});

test("a cancelled download is no fault, and the next one has the questions with their answers", async ({ world }) => {
  const person = await world.person();
  const { id } = await ask(world, await person.thread(), { detail: "./deploy.sh" });
  await person.request(ANSWER, { input: { id, choiceId: "no", text: "Not on a Friday" } });

  const blocker = await world.connection();
  await blocker.query("begin; lock table reply_chunk");
  const first = await download(world, person);
  expect((await download(world, person)).status).toBe(429);
  await first.body.cancel();
  await blocker.query("commit");

  const second = await vi.waitUntil(async () => {
    const response = await download(world, person);
    return response.ok && new Uint8Array(await response.arrayBuffer());
  }, 30_000);
  expect(linesOf(unzipSync(second)["questions.jsonl"])).toMatchObject([
    { id, detail: "./deploy.sh", state: "ANSWERED", choiceId: "no", answerText: "Not on a Friday" },
  ]);
});

test("an export has every reply of more threads than one read takes, where reads end just at a thread's end", async ({
  world,
}) => {
  const person = await world.person("telegram");
  await world.sql(
    `with threads as (
      insert into thread (id, owner_id, title, origin, topics, topic_keys, push_mode, last_position)
      select gen_random_uuid(), $1, '', 'web', '{}', '{}', 'BY_HAND', 2 from generate_series(1, 510) returning *)
    insert into message (id, thread_id, owner_id, position, role, status, text, text_length, completed_at)
    select gen_random_uuid(), id, owner_id, n, 'ASSISTANT', 'COMPLETED', 'old', 3, now() from threads, generate_series(1, 2) n`,
    [person.id],
  );
  const archive = unzipSync(new Uint8Array(await (await download(world, person)).arrayBuffer()));
  const messages = linesOf(archive["messages.jsonl"]);
  expect(messages.map(({ position }) => position)).toEqual(Array(510).fill([1, 2]).flat());
  expect(new Set(messages.map(({ id }) => id)).size).toBe(1020);
});
