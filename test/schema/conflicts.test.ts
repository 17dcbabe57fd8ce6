import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { clientIn, repliesIn } from "../client/support/clients.ts";
import * as q from "../questions/support.ts";
import * as op from "../support/operations.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: [] });

const reasonOf = (call: Promise<unknown>) => call.then(String, ({ code, reason }) => `${code} ${reason}`);

test("a CONFLICT has a reason over HTTP and a socket, and the client goes by it", async ({ world }) => {
  const [person, client] = [await world.person(), await clientIn(world)];
  const threadId = await person.thread();
  const { id } = await client.startReply({ threadId, key: "k" });
  const question = await client.withdrawQuestion(await q.ask(world, threadId).then(({ id }) => ({ id })));
  const overSocket = world.assistant.subscribe(op.APPEND_REPLY, { input: { id, text: "a", offset: 1 } });
  expect([
    await reasonOf(overSocket.next()),
    await reasonOf(client.postReply({ threadId, key: "k", text: "Other" })),
    await reasonOf(person.request(q.ANSWER, { input: { id: question.id, choiceId: "yes" } })),
    await reasonOf(client.completeReply({ id, text: "Done" }).then(() => client.appendReply({ id, text: "a" }))),
  ]).toEqual(["CONFLICT OFFSET_GAP", "CONFLICT KEY_REUSED", "CONFLICT QUESTION_WITHDRAWN", "CONFLICT REPLY_COMPLETED"]);

  // Neither of these conflicts means that the turn is lost.
  client.onTurn(async (_turn, { ask, callReplyTool }) => {
    await ask({ key: "k", text: "One?", freeText: true, expiresIn: 1 });
    return [
      await reasonOf(callReplyTool("Hi")),
      await reasonOf(ask({ key: "k", text: "Two?", freeText: true })),
    ].join();
  });
  await person.request(op.SEND_MESSAGE, { input: { threadId, text: "Go" } });
  await expect
    .poll(() => repliesIn(person, threadId))
    .toContain("COMPLETED CONFLICT NOT_TOOL_MODE,CONFLICT KEY_REUSED");
});

test("the manual lists every reason", async () => {
  const [reasons] = /type ConflictReason[^;]*/.exec(await readFile("src/vocabulary/error-code.ts", "utf8"));
  const [, table] = /### Conflicts.*?\|---\|---\|(.*?)\n\n/s.exec(await readFile("docs/reference/api.md", "utf8"));
  const listed = table.match(/(?<=^\| )[A-Z_, ]+(?= \|)/gm).flatMap((cell) => cell.split(", "));
  expect(listed.sort()).toEqual(reasons.match(/(?<=")[A-Z_]+(?=")/g).sort());
});
