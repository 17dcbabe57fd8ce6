import { tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import * as q from "../questions/support.ts";
import * as op from "../support/operations.ts";
import { clientIn, repliesIn } from "./support/clients.ts";
import { recipeIn } from "./support/recipes.ts";

const shared = q.sharedWorld([]);

const TOOL_APPROVAL = { remove: "user-approval", archive: "approved", format: "denied" };

/**
 * Runs the recipe on a model that makes the calls of each of `steps`, such as "remove build", and then answers. The model
 * reads from its prompt how far it has come, so a step that the recipe drops from the history is made again.
 */
async function setUp(name: string, steps: string[][], lastReason = "stop") {
  const { world } = shared;
  const person = await world.person();
  const client = await clientIn(world, { token: await world.token(`assistant:${name}`, `assistant:${name}`) });
  const ran: string[] = [];
  const toolOf = (verb: string) =>
    tool({
      inputSchema: z.object({ path: z.string() }),
      execute: async ({ path }) => `Done as number ${ran.push(`${verb} ${path}`)}`,
    });
  const tools = Object.fromEntries(["list", "remove", "archive", "format"].map((verb) => [verb, toolOf(verb)]));
  const callOf = (call: string) => {
    const [toolName, path] = call.split(" ");
    return { type: "tool-call", toolCallId: call, toolName, input: JSON.stringify({ path }) };
  };
  const model = new MockLanguageModelV4({
    async doGenerate({ prompt }) {
      const calls = steps.find(([first]) => !JSON.stringify(prompt).includes(first));
      return {
        content: calls?.map(callOf) ?? [{ type: "text", text: "Tidied up" }],
        finishReason: { unified: calls ? "tool-calls" : lastReason },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
  const answerWithApprovals = await recipeIn("building/approvals", "answerWithApprovals");
  function start() {
    const turns = answerWithApprovals(client, model, tools, TOOL_APPROVAL);
    onTestFinished(() => turns.stop());
    return turns;
  }
  const turns = start();
  const { id: threadId } = await client.createThread({ ownerId: person.id, title: "Work" });
  await person.request(op.SEND_MESSAGE, { input: { threadId, text: "Tidy up" } });

  /** Answers the next question, and returns the path that it showed. */
  async function answer(choiceId: string, text?: string) {
    const [{ id, detail }] = await q.openQuestions(person);
    await person.request(q.ANSWER, { input: { id, choiceId, text } });
    return JSON.parse(detail).path;
  }
  const replies = () => repliesIn(person, threadId);
  const lastPrompt = () => JSON.stringify(model.doGenerateCalls.at(-1).prompt);
  return { person, ran, turns, start, answer, replies, lastPrompt };
}

test.each([
  ["together", [["remove build", "remove cache"]], ["remove build", "remove cache"]],
  ["in-a-row", [["remove build"], ["remove cache"]], ["remove build", "remove cache"]],
  ["after-a-free-tool", [["list all"], ["remove build"]], ["list all", "remove build"]],
  ["beside-a-free-tool", [["list all", "remove build"]], ["list all", "remove build"]],
  ["after-automatic-ones", [["archive logs", "format disk"], ["remove build"]], ["archive logs", "remove build"]],
])("approved calls (%s) each run once, and the model sees every result", async (name, steps, expected) => {
  const { ran, answer, replies, lastPrompt } = await setUp(name, steps);
  for (const call of expected.filter((each) => each.startsWith("remove")))
    expect(`remove ${await answer("Approve")}`).toBe(call);
  await expect.poll(replies).toContain("COMPLETED Tidied up");
  expect(ran).toEqual(expected);
  expect(lastPrompt().match(/Done as number/g)).toHaveLength(expected.length);
});

test("only the approved call runs, across a restart, and the model is told why not the other", async () => {
  const { person, ran, turns, start, answer, replies, lastPrompt } = await setUp("denial", [
    ["remove build", "remove src"],
  ]);
  await q.openQuestions(person);
  await turns.stop();
  expect(await answer("Approve")).toBe("build");
  start();
  expect(await answer("Deny", "That is my work")).toBe("src");
  await expect.poll(replies).toContain("COMPLETED Tidied up");
  expect(ran).toEqual(["remove build"]);
  expect(lastPrompt()).toContain("That is my work");
});

test("an answer that reaches the token limit fails the turn", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const { replies } = await setUp("limit", [], "length");
  await expect.poll(replies).toEqual([expect.stringMatching(/^FAILED/)]);
});
