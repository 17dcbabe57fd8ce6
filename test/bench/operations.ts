import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import type { Bench } from "./bench.ts";
import { FIRST_PHONE, type Server } from "./installation.ts";
import { atPace, byCallers, mutation, type Pace, until } from "./load.ts";
import { asAssistant, assistantToken, signIn } from "./requests.ts";
import { postMessage, postReceipt, type WhatsApp } from "./whatsapp.ts";
import { ownerOf, replyText, THREADS_EACH, threadId } from "./workload.ts";

// What users do, through HTTP. Each operation first runs unmeasured, so that the server's code is compiled.

export const CHATS = 200;
export const CALLERS = 20;
export const PIECE_CHARACTERS = 20;
export const WRITTEN_CHARACTERS = 20_000;

const POST = "mutation ($input: PostReplyInput!) { postReply(input: $input) { message { id } } }";
const START = "mutation ($input: StartReplyInput!) { startReply(input: $input) { message { id } } }";
const APPEND = "mutation ($input: AppendReplyInput!) { appendReply(input: $input) { message { id } } }";
const COMPLETE = "mutation ($input: CompleteReplyInput!) { completeReply(input: $input) { message { id } } }";
const ON_TEXT = "subscription ($id: ID!, $from: Int) { replyText(id: $id, from: $from) { offset text } }";
const ON_TURNS = "subscription { turns(concurrency: 100) { id prompt thread { id } reply { id } } }";

export interface Cost {
  /** Of the server and Postgres together, for one operation. */
  readonly cpuMs: number;
  readonly perSecond: number;
}

const token = await assistantToken();

const costOf = (count: number, { cpuMs, ms }): Cost => ({ cpuMs: cpuMs / count, perSecond: (count / ms) * 1000 });

/** Random, since Postgres would compress a repeated text to almost nothing. */
const randomText = (length: number): string => randomBytes(length).toString("base64").slice(0, length);

/** The chats in use are spread over all the people. */
const personOf = (chat: number, people: number, chats = CHATS): number => (chat % chats) * Math.floor(people / chats);

async function warmThenMeasure(server: Server, count: number, run: (count: number) => Promise<void>): Promise<Cost> {
  await run(count);
  await server.database.forgetStatements();
  return costOf(count, await server.measure(() => run(count)));
}

const isNone = async ({ database }: Server, rows: string): Promise<boolean> =>
  (await database.sql(`select from ${rows} limit 1`)).length === 0;

export function bareWrites({ scaled }: Bench, server: Server): Promise<Cost> {
  const write = mutation(server.url, POST);
  const input = { threadId: threadId(0), text: replyText(1) };
  return warmThenMeasure(server, scaled(15_000), (count) => byCallers(CALLERS, count, () => write(input)));
}

export async function pacedBareWrites(bench: Bench, server: Server, pace: Pace): Promise<Cost> {
  const write = mutation(server.url, POST);
  const each = bench.scaled(10 * pace.perSecond);
  const writeOne = () => write({ threadId: threadId(0), text: randomText(PIECE_CHARACTERS) });
  return costOf(pace.streams * each, await server.measure(() => atPace(pace, each, writeOne)));
}

/** From `postReply` until the send is recorded. */
export function replies(bench: Bench, server: Server, { ledger }: WhatsApp, people: number): Promise<Cost> {
  const post = mutation(server.url, POST, token);
  return warmThenMeasure(server, bench.scaled(30) * CHATS, async (count) => {
    const [before, total] = [ledger.sent, ledger.sent + count];
    await byCallers(CALLERS, count, (number) =>
      post({
        threadId: threadId(personOf(number, people) * THREADS_EACH),
        text: replyText(Math.floor((before + number) / CHATS) + 1),
      }),
    );
    await until(() => ledger.sent >= total);
    await until(() => isNone(server, "delivery where state <> 'SENT'"));
    ledger.verify(total);
  });
}

/** From the webhook until the delivery's new state is recorded. The replies must have been sent. */
export async function receipts(server: Server, { sent }: WhatsApp): Promise<Cost> {
  const statuses: ("delivered" | "read")[] = ["delivered", "read"];
  const cost = await warmThenMeasure(server, sent.length, async (count) => {
    const status = statuses.shift();
    await byCallers(CALLERS, count, (number) => postReceipt(server.url, sent[number], status));
    await until(() => isNone(server, "inbound_event where due_at is not null"), 100);
  });
  const [{ read }] = await server.database.sql("select count(*)::int as read from delivery where state = 'READ'");
  assert.equal(read, sent.length);
  return cost;
}

/** From the webhook until the assistant has the turn and the chat shows typing. The turns are ended between the measurements. */
export async function messages(bench: Bench, server: Server, { typedFor }: WhatsApp, people: number): Promise<Cost> {
  const openTurnsMax = 100;
  const assistant = await asAssistant(server.url);
  const turns = assistant.subscribe<{ turns: { reply: { id: string } } }, never>(ON_TURNS);
  const complete = mutation(server.url, COMPLETE, token);
  const rounds = bench.scaled(20);
  const total = { cpuMs: 0, ms: 0 };
  for (let round = 0; round < 2 * rounds; round++) {
    const first = round * openTurnsMax;
    if (round === rounds) await server.database.forgetStatements();
    const { cpuMs, ms } = await server.measure(async () => {
      await byCallers(CALLERS, openTurnsMax, (number) => {
        const phone = String(FIRST_PHONE + personOf(first + number, people));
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

/** Running replies, each with a watcher. A delay counts from when the append was due until its watcher has the text. */
export async function appends(bench: Bench, server: Server, people: number, pace: Pace) {
  const [start, append] = [START, APPEND].map((query) => mutation(server.url, query, token));
  const streams = [];
  await byCallers(CALLERS, pace.streams, async (number) => {
    const thread = personOf(number, people, pace.streams) * THREADS_EACH + 1;
    const { id } = JSON.parse(await start({ threadId: threadId(thread) })).data.startReply.message;
    await append({ id, text: randomText(WRITTEN_CHARACTERS) });
    const person = await signIn(server.url, ownerOf(thread));
    const watcher = person.subscribe(ON_TEXT, { id, from: WRITTEN_CHARACTERS });
    await watcher.next();
    streams[number] = { id, person, watcher, length: WRITTEN_CHARACTERS, unseen: [] };
  });
  const delaysMs: number[] = [];
  for (const { watcher, unseen } of streams) {
    watcher.push = ({ offset, text }) => {
      while (unseen[0]?.end <= offset + text.length) delaysMs.push(performance.now() - unseen.shift().dueAtMs);
    };
  }
  function appendOne(number: number, dueAtMs: number): Promise<string> {
    const stream = streams[number];
    const offset = stream.length;
    stream.length += PIECE_CHARACTERS;
    stream.unseen.push({ end: stream.length, dueAtMs });
    return append({ id: stream.id, offset, text: randomText(PIECE_CHARACTERS) });
  }
  const allSeen = () => until(() => streams.every(({ unseen }) => unseen.length === 0));

  await byCallers(CALLERS, bench.scaled(10_000), (number) => appendOne(number % pace.streams, 0));
  await allSeen();
  delaysMs.length = 0;
  await server.database.forgetStatements();
  const each = bench.scaled(10 * pace.perSecond);
  const cost = costOf(pace.streams * each, await server.measure(() => atPace(pace, each, appendOne).then(allSeen)));
  for (const { person } of streams) person.close();
  return { ...cost, delaysMs };
}
