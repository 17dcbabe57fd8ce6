import assert from "node:assert/strict";
import { createClient } from "../../../src/client/index.ts";
import { noise } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import type { Bench, Scenario } from "../bench.ts";
import { type Figure, median, ownFigure, show } from "../figures.ts";
import { type Server, withInstallation, withPeople } from "../installation.ts";
import { post, until } from "../load.ts";
import { isNone, PLAIN_TEXT } from "../operations.ts";
import { asAssistant, assistantToken, timeMs, tokenOf } from "../requests.ts";
import { seedReplies } from "../seed.ts";
import { documentOf, ownerOf, THREADS_EACH, TOPIC, threadId } from "../workload.ts";

const CALLS = 8;

const ASK = "mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { question { id } } }";
const EDIT = "mutation ($input: EditReplyInput!) { editReply(input: $input) { message { id } } }";
const RETRACT = "mutation ($input: IdInput!) { retractReply(input: $input) { message { id } } }";
const READ = "query ($id: ID!) { thread(id: $id) { messages(last: 50) { nodes { id role text } } } }";
const OUTCOMES = "query ($id: ID!) { node(id: $id) { ... on Message { outcomes { state sentence } } } }";

type Caller = Awaited<ReturnType<typeof callerFor>>;

/** What a feature's calls work on. Each call has a thread of its own, with one reply. */
interface Subject {
  readonly size: number;
  readonly text: string;
  readonly threadId: string;
  readonly threadKey: string;
  readonly id: string;
  readonly position: number;
}

type Call = (caller: Caller, subject: Subject) => Promise<unknown>;

interface Feature {
  readonly unit: "characters" | "messages" | "bytes";
  readonly sizes: [small: number, large: number];
  readonly calls: Record<string, Call>;
}

/** The same operation over HTTP and over a socket. */
const graphql = (operation, variablesOf: (subject: Subject) => object): Record<string, Call> => ({
  HTTP: ({ api }, subject) => api.request(operation, variablesOf(subject)),
  "a socket": ({ api }, subject) => api.subscribe(operation, variablesOf(subject)).next(),
});

const TEXT = { unit: "characters", sizes: [100, 50_000] } satisfies Partial<Feature>;
const HISTORY = { unit: "messages", sizes: [1, 2000] } satisfies Partial<Feature>;
const choices = ["Yes", "No"].map((label) => ({ id: label, label }));

const FEATURES: Record<string, Feature> = {
  Posting: {
    ...TEXT,
    calls: {
      ...graphql(op.POST_REPLY, ({ threadId, text }) => ({ input: { threadId, text } })),
      "the client": ({ client }, { threadId, text }) => client.postReply({ threadId, text }),
      MCP: ({ tool }, { threadKey, text }) => tool("post_to_thread", { threadKey, text }),
      "a plain route": ({ plain }, { threadKey, text }) => plain(`/send/${threadKey}`, text),
    },
  },
  Asking: {
    unit: "characters",
    sizes: [100, 9000],
    calls: {
      ...graphql(ASK, ({ threadId, text }) => ({ input: { threadId, text, choices } })),
      "the client": ({ client }, { threadId, text }) => client.askQuestion({ threadId, text, choices }),
      MCP: ({ tool }, { threadKey, text }) => tool("ask_person", { threadKey, text, choices }),
      "a plain route": ({ plain }, { threadKey, text }) => plain(`/ask/${threadKey}?choice=Yes&choice=No&wait=0`, text),
    },
  },
  Streaming: {
    ...TEXT,
    calls: {
      async "the client"({ client }, { threadId, text }) {
        const { id } = await client.startReply({ threadId });
        await client.appendReply({ id, text, offset: 0 });
        await client.completeReply({ id });
      },
      async MCP({ tool }, { threadKey, text }) {
        const { position } = await tool("show_progress", { threadKey, activity: "Working" });
        await tool("post_to_thread", { threadKey, text, completes: position });
      },
    },
  },
  Editing: {
    ...TEXT,
    calls: {
      ...graphql(EDIT, ({ id, text }) => ({ input: { id, text } })),
      "the client": ({ client }, { id, text }) => client.editReply({ id, text }),
      MCP: ({ tool }, { threadKey, position, text }) => tool("edit_message", { threadKey, position, text }),
    },
  },
  Retracting: {
    ...HISTORY,
    calls: {
      ...graphql(RETRACT, ({ id }) => ({ input: { id } })),
      "the client": ({ client }, { id }) => client.retractReply({ id }),
      MCP: ({ tool }, { threadKey, position }) => tool("retract_message", { threadKey, position }),
    },
  },
  "Reading a thread": {
    ...HISTORY,
    calls: {
      ...graphql(READ, ({ threadId }) => ({ id: threadId })),
      "the client": ({ client }, { threadId }) => client.messages({ threadId, last: 50 }),
      MCP: ({ tool }, { threadKey }) => tool("read_answers", { threadKey }),
    },
  },
  "Checking a delivery": {
    ...HISTORY,
    calls: {
      ...graphql(OUTCOMES, ({ id }) => ({ id })),
      "the client": ({ client }, { id }) => client.outcomes(id),
      MCP: ({ tool }, { threadKey }) => tool("check_delivery", { threadKey }),
    },
  },
  "Writing as the person": {
    ...TEXT,
    calls: { "the client": ({ owner }, { threadId, text }) => owner.sendMessage({ threadId, text }) },
  },
  "Uploading and downloading": {
    unit: "bytes",
    sizes: [1000, 5_000_000],
    calls: {
      async "the client"({ client }, { threadId, size }) {
        await client.readFile((await client.uploadFile({ threadId, name: "data.bin", content: noise(size) })).id);
      },
    },
  },
};

/** Each feature through each interface that has it, one call at a time. The commands have a scenario of their own. */
export const interfaces: Scenario = (bench) =>
  withPeople(bench, (seeded) =>
    withInstallation(seeded, bench.profile("interfaces"), async (server) => {
      const figures: Figure[] = [];
      // Each feature and size has a person of their own, so that one's open questions and backlog do not slow the next.
      let person = 0;
      for (const [name, { unit, sizes, calls }] of Object.entries(FEATURES)) {
        for (const size of [sizes[0], bench.scaled(sizes[1], sizes[0])]) {
          const caller = await callerFor(server, person++);
          const nextSubject = await subjectsOf(server, caller, unit, size);
          for (const [through, call] of Object.entries(calls)) {
            const { ms, cpuMs } = await measure(bench, server, nextSubject, (subject) => call(caller, subject));
            const label = `${name} through ${through}, ${show(size)} ${unit}`;
            figures.push({
              ...ownFigure(label, `${label}, p50, ms`, [ms]),
              ratio: { value: cpuMs, unit: " ms of CPU" },
            });
          }
          caller.api.close();
        }
      }
      return figures;
    }),
  );

/** The time is the caller's wait. The CPU time also has the sending that the call causes. */
async function measure(
  { scaled }: Bench,
  server: Server,
  nextSubject: () => Promise<Subject>,
  call: (subject: Subject) => Promise<unknown>,
) {
  const subjects: Subject[] = [];
  while (subjects.length <= scaled(CALLS)) subjects.push(await nextSubject());
  const allSent = () => until(() => isNone(server, "lane where due_at is not null"), 50);
  await allSent();
  await call(subjects.shift());
  await allSent();
  const timesMs: number[] = [];
  const { cpuMs } = await server.measure(async () => {
    for (const subject of subjects) timesMs.push(await timeMs(() => call(subject)));
    await allSent();
  });
  return { ms: median(timesMs), cpuMs: cpuMs / subjects.length };
}

/** Where the size is a thread's history, all calls share that thread. */
async function subjectsOf({ database }: Server, { client, person }: Caller, unit: Feature["unit"], size: number) {
  const text = documentOf(unit === "characters" ? size : 100);
  const first = person * THREADS_EACH;
  if (unit === "messages") {
    await seedReplies(database, { threads: { first, count: 1, step: 1 }, each: size, state: "SENT" });
    await database.sql("update thread set key = 'long' where id = $1", [threadId(first)]);
  }
  let made = 0;
  return async (): Promise<Subject> => {
    const threadKey = unit === "messages" ? "long" : `thread-${made++}`;
    const { id, position } = await client.postReply({ threadKey, topics: [TOPIC], text: "Before" });
    const thread = await client.threadByKey({ ownerId: ownerOf(first), key: threadKey });
    return { size, text, threadId: thread.id, threadKey, id, position };
  };
}

async function callerFor({ url }: Server, person: number) {
  const ownerId = ownerOf(person * THREADS_EACH);
  const token = await assistantToken(ownerId);
  const authorization = `Bearer ${token}`;
  return {
    person,
    api: await asAssistant(url),
    client: createClient({ url, token }),
    owner: createClient({ url, token: await tokenOf(ownerId) }),
    plain: (path: string, text: string) => post(url, path, { ...PLAIN_TEXT, authorization }, text),
    async tool(name: string, input: object) {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
      const headers = { authorization, accept: "application/json, text/event-stream" };
      const { result } = JSON.parse(await post(url, "/mcp", headers, body));
      assert(!result.isError, result.content[0].text);
      return JSON.parse(result.content[0].text);
    },
  };
}
