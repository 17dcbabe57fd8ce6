import { tool } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { afterAll, beforeAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { startThreadcast, type TestServer } from "../../src/testing/index.ts";
import { recipeIn } from "./support/recipes.ts";

const FAILED = "The assistant could not answer that. Please try again.";

let threadcast: TestServer;
let answerWith: (...args) => { stop(): Promise<void> };

beforeAll(async () => {
  threadcast = await startThreadcast({ channels: ["telegram", "email"], databaseUrl: inject("postgresUrl") });
  answerWith = await recipeIn("building/ai-sdk", "answerWith");
});
afterAll(() => threadcast.stop());

const said = (...pieces) => [
  { type: "text-start", id: "t" },
  ...pieces.map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
];
const called = (toolName, input) => ({
  type: "tool-call",
  toolCallId: toolName,
  toolName,
  input: JSON.stringify(input),
});
const finish = (unified) => ({
  type: "finish",
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
});

/** Runs the recipe on a model that streams each of `steps` in turn, and then the last one for ever. */
function modelOf(steps, tools = {}) {
  const model = new MockLanguageModelV4({
    async doStream() {
      const step = steps.length > 1 ? steps.shift() : steps[0];
      if (step instanceof Error) throw step;
      return { stream: convertArrayToReadableStream(step) };
    },
  });
  const turns = answerWith(threadcast.client("assistant"), model, tools);
  onTestFinished(() => turns.stop());
  return model;
}

test("shows a tool step as activity, joins the steps' text, and gives the model the history", async () => {
  const person = await threadcast.person();
  let release: (forecast: string) => void;
  const forecast = new Promise((resolve) => (release = resolve));
  const model = modelOf(
    [
      [...said("Let me ", "look."), called("weather", { city: "Bern" }), finish("tool-calls")],
      [...said("It is **sunny**."), finish("stop")],
      [...said("You are welcome."), finish("stop")],
    ],
    { weather: tool({ inputSchema: z.object({ city: z.string() }), execute: () => forecast }) },
  );
  await person.phone().write("Weather in Bern?");
  const messages = () => person.client.request("{ me { threads { nodes { messages { nodes { activity } } } } } }");
  await expect.poll(async () => JSON.stringify(await messages())).toContain("Using weather");
  release("sunny");
  expect((await person.phone().next()).plain).toBe("Let me look.\n\nIt is sunny.");

  await person.phone().write("Thanks");
  expect((await person.phone().next()).plain).toBe("You are welcome.");
  expect(model.doStreamCalls[2].prompt.map(({ role, content }) => `${role}: ${content[0].text}`)).toEqual([
    "user: Weather in Bern?",
    "assistant: Let me look.\n\nIt is **sunny**.",
    "user: Thanks",
  ]);
});

const broken = tool({ inputSchema: z.object({}), execute: () => Promise.reject(new Error("The tool is down.")) });

test.each([
  ["refuses the request", new Error("Quoting the person's secret")],
  [
    "fails in mid-sentence",
    [...said("Half a sen"), { type: "error", error: new Error("Quoting the person's secret") }],
  ],
  ["breaks off", said("Half a sen")],
  ["reaches its token limit", [...said("Half a sen"), finish("length")]],
  ["never stops calling tools", [...said("Half a sen"), called("broken", {}), finish("tool-calls")]],
])("a model that %s fails the turn, and none of its text is sent", async (_, step) => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const person = await threadcast.person();
  modelOf([step], { broken });
  await person.phone().write("Hello");
  expect((await person.phone().next()).plain).toBe(FAILED);
  const { turnStatus } = await threadcast
    .client("admin")
    .request(`{ turnStatus(ownerId: "${person.id}") { state detail } }`);
  expect(turnStatus).toEqual([{ state: "FAILED", detail: expect.not.stringContaining("secret") }]);
});

test("a tool that throws lets the model answer anyway", async () => {
  const phone = (await threadcast.person()).phone();
  modelOf(
    [
      [called("broken", {}), finish("tool-calls")],
      [...said("I cannot check that."), finish("stop")],
    ],
    { broken },
  );
  await phone.write("Hello");
  expect((await phone.next()).plain).toBe("I cannot check that.");
});

test("in tool mode the sender gets what the model passes to the reply tool", async () => {
  const mailbox = (await threadcast.person()).phone("email");
  modelOf([
    [called("reply_email", { text: "It ships today." }), finish("tool-calls")],
    [...said("Told them."), finish("stop")],
  ]);
  await mailbox.write("Where is my parcel?");
  expect((await mailbox.next()).plain).toContain("It ships today.");
});
