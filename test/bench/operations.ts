import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { createClient } from "../../src/client/index.ts";
import { DEFAULT_OPEN_TURNS } from "../../src/engine/catalog/snapshot.ts";
import type { Bench } from "./bench.ts";
import { FIRST_PHONE, peopleOf, type Server } from "./installation.ts";
import { atPace, byCallers, mutation, type Pace, post, until } from "./load.ts";
import { asAssistant, assistantToken } from "./requests.ts";
import { Watchers } from "./watchers.ts";
import { postMessage, postReceipt, type WhatsApp } from "./whatsapp.ts";
import { ownerOf, replyText, THREADS_EACH, TOPIC, threadId } from "./workload.ts";

// What users do, through HTTP. Each operation first runs unmeasured, so that the server's code is compiled.

export const CALLERS = 20;
export const REPLIES = 4000;
export const PIECE_CHARACTERS = 20;
const WRITTEN_CHARACTERS = 20_000;
const PACED_SECONDS = 5;
export const PLAIN_TEXT = { "content-type": "text/plain" };

const POST = "mutation ($input: PostReplyInput!) { postReply(input: $input) { message { id } } }";
const POST_MANY = "mutation ($input: PostRepliesInput!) { postReplies(input: $input) { results { message { id } } } }";
const START = "mutation ($input: StartReplyInput!) { startReply(input: $input) { message { id } } }";
const APPEND = "mutation ($input: AppendReplyInput!) { appendReply(input: $input) { message { id } } }";
const COMPLETE = "mutation ($input: CompleteReplyInput!) { completeReply(input: $input) { message { id } } }";
const ON_TURNS = "subscription { turns(concurrency: 100) { id prompt thread { id } reply { id } } }";

export interface Cost {
  /** Of the server and Postgres together, for one operation. */
  readonly cpuMs: number;
  readonly perSecond: number;
}

const token = await assistantToken();

export const costOf = (count: number, { cpuMs, ms }): Cost => ({
  cpuMs: cpuMs / count,
  perSecond: (count / ms) * 1000,
});

/** Random, since Postgres would compress a repeated text to almost nothing. */
export const randomText = (length: number): string => randomBytes(length).toString("base64").slice(0, length);

/** 200 at full size, and the same number for each caller. */
export const chatsOf = ({ scaled }: Bench): number => CALLERS * Math.min(scaled(10), 10);

/** The chats in use are spread over all the people. */
function personOf(bench: Bench, chat: number, chats = chatsOf(bench)): number {
  return (chat % chats) * Math.floor(peopleOf(bench) / chats);
}

async function warmThenMeasure(server: Server, count: number, run: (count: number) => Promise<void>): Promise<Cost> {
  await run(count);
  await server.database.forgetStatements();
  return costOf(count, await server.measure(() => run(count)));
}

export const isNone = async (server: Server, rows: string): Promise<boolean> =>
  (await server.sql(`select from ${rows} limit 1`)).length === 0;

export function bareWrites({ scaled }: Bench, server: Server, callers = CALLERS): Promise<Cost> {
  const write = mutation(server.url, POST);
  const input = { threadId: threadId(0), text: replyText(1) };
  const count = scaled(callers === 1 ? 2000 : 10_000);
  return warmThenMeasure(server, count, () => byCallers(callers, count, () => write(input)));
}

export async function pacedBareWrites(bench: Bench, server: Server, pace: Pace): Promise<Cost> {
  const write = mutation(server.url, POST);
  const each = bench.scaled(PACED_SECONDS * pace.perSecond);
  const writeOne = () => write({ threadId: threadId(0), text: randomText(PIECE_CHARACTERS) });
  return costOf(pace.streams * each, await server.measure(() => atPace(pace, each, writeOne)));
}

/** One reply of the load: the first thread of a person, and its text. */
interface Post {
  readonly thread: number;
  readonly text: string;
}

const inputOf = ({ thread, text }: Post) => ({ threadId: threadId(thread), text });

const byEachCaller = (posts: Post[], call: (post: Post) => Promise<unknown>) =>
  byCallers(CALLERS, posts.length, (number) => call(posts[number]));

/** The ways to post. In each, a chat's replies come from one caller, and so in order. */
const WAYS = {
  single: (url, posts) => byEachCaller(posts, (each) => mutation(url, POST, token)(inputOf(each))),
  lone: (url, posts) => byCallers(1, posts.length, (number) => mutation(url, POST, token)(inputOf(posts[number]))),
  batched(url, posts, chats) {
    const size = chats / 2;
    const batch = (number: number) => ({ replies: posts.slice(number * size, (number + 1) * size).map(inputOf) });
    return byCallers(2, posts.length / size, (number) => mutation(url, POST_MANY, token)(batch(number)));
  },
  client(url, posts) {
    const client = createClient({ url, token });
    return byEachCaller(posts, (each) => client.postReply(inputOf(each)));
  },
  plain: (url, posts) =>
    byEachCaller(posts, ({ thread, text }) => {
      const path = `/send/builds?person=${ownerOf(thread)}&topic=${TOPIC}`;
      return post(url, path, { ...PLAIN_TEXT, authorization: `Bearer ${token}` }, text);
    }),
} satisfies Record<string, (url: string, posts: Post[], chats: number) => Promise<unknown>>;

/** About this many replies, as whole rounds of the chats. */
const roundsOf = (bench: Bench, count: number): number =>
  Math.ceil(bench.scaled(count) / chatsOf(bench)) * chatsOf(bench);

/** Posts `count` replies round the chats, and waits until each send is recorded. */
async function deliver(bench: Bench, server: Server, { ledger }: WhatsApp, way: keyof typeof WAYS, count: number) {
  const [chats, before] = [chatsOf(bench), ledger.sent];
  const posts = Array.from({ length: count }, (_, number) => ({
    thread: personOf(bench, number) * THREADS_EACH,
    text: replyText(Math.floor((before + number) / chats) + 1),
  }));
  await WAYS[way](server.url, posts, chats);
  await until(() => ledger.sent >= before + count);
  await until(() => isNone(server, "delivery where state <> 'SENT'"));
  ledger.verify(before + count);
}

/** From the request until the send is recorded. */
export function replies(bench: Bench, server: Server, whatsApp: WhatsApp, way: keyof typeof WAYS): Promise<Cost> {
  const count = roundsOf(bench, way === "lone" ? REPLIES / 10 : REPLIES);
  return warmThenMeasure(server, count, () => deliver(bench, server, whatsApp, way, count));
}

/** From the webhook until the delivery's new state is recorded. */
export async function receipts(bench: Bench, server: Server, whatsApp: WhatsApp): Promise<Cost> {
  const { sent } = whatsApp;
  await deliver(bench, server, whatsApp, "single", roundsOf(bench, REPLIES));
  const statuses: ("delivered" | "read")[] = ["delivered", "read"];
  const cost = await warmThenMeasure(server, sent.length, async (count) => {
    const status = statuses.shift();
    await byCallers(CALLERS, count, (number) => postReceipt(server.url, sent[number], status));
    await until(() => isNone(server, "inbound_event where due_at is not null"), 100);
  });
  const [{ read }] = await server.sql("select count(*)::int as read from delivery where state = 'READ'");
  assert.equal(read, sent.length);
  return cost;
}

/** From the webhook until the assistant has the turn and the chat shows typing. The turns are ended between the measurements. */
export async function messages(bench: Bench, server: Server, { typedFor }: WhatsApp): Promise<Cost> {
  const openTurnsMax = Math.min(chatsOf(bench), DEFAULT_OPEN_TURNS);
  const assistant = await asAssistant(server.url);
  const turns = assistant.subscribe<{ turns: { reply: { id: string } } }, never>(ON_TURNS);
  const complete = mutation(server.url, COMPLETE, token);
  const rounds = bench.scaled(10);
  const total = { cpuMs: 0, ms: 0 };
  for (let round = 0; round < 2 * rounds; round++) {
    const first = round * openTurnsMax;
    if (round === rounds) await server.database.forgetStatements();
    const { cpuMs, ms } = await server.measure(async () => {
      await byCallers(CALLERS, openTurnsMax, (number) => {
        const phone = String(FIRST_PHONE + personOf(bench, first + number));
        return postMessage(server.url, phone, `wamid.in.${first + number}`, "What is on my calendar today?");
      });
      await until(() => Math.min(turns.seen.length, typedFor.size) === first + openTurnsMax, 1);
    });
    if (round >= rounds) Object.assign(total, { cpuMs: total.cpuMs + cpuMs, ms: total.ms + ms });
    await byCallers(CALLERS, openTurnsMax, (number) => complete({ id: turns.seen[first + number].reply.id }));
  }
  assistant.close();
  return costOf(rounds * openTurnsMax, total);
}

/** Single appends to long running replies, each with a watcher. */
export async function appends(bench: Bench, server: Server, pace: Pace): Promise<Cost> {
  const [start, append] = [START, APPEND].map((query) => mutation(server.url, query, token));
  const watchers = new Watchers(server.url);
  const streams = [];
  await byCallers(CALLERS, pace.streams, async (number) => {
    const thread = personOf(bench, number, pace.streams) * THREADS_EACH + 1;
    const { id } = JSON.parse(await start({ threadId: threadId(thread) })).data.startReply.message;
    await append({ id, text: randomText(WRITTEN_CHARACTERS) });
    streams[number] = { id, expect: await watchers.watch(ownerOf(thread), id, WRITTEN_CHARACTERS) };
  });
  function appendOne(number: number): Promise<string> {
    const { id, expect } = streams[number];
    return append({ id, offset: expect(PIECE_CHARACTERS), text: randomText(PIECE_CHARACTERS) });
  }
  const allSeen = () => until(() => watchers.haveSeenAll());

  await byCallers(CALLERS, bench.scaled(4000), (number) => appendOne(number % pace.streams));
  await allSeen();
  const each = bench.scaled(PACED_SECONDS * pace.perSecond);
  const used = await server.measure(() => atPace(pace, each, appendOne).then(allSeen));
  watchers.close();
  return costOf(pace.streams * each, used);
}
