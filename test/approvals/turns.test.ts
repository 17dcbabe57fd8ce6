import { expect, test } from "vitest";
import { clientIn } from "../client/support/clients.ts";
import * as q from "../questions/support.ts";
import * as op from "../support/operations.ts";
import * as a from "./support.ts";

const shared = q.sharedWorld(["telegram"]);

const CURRENT = "query ($id: ID!) { thread(id: $id) { currentTurn { state waitsForApproval } } }";

/** Each test has an assistant of its own, so that none takes another's turns. */
async function setUp(name: string, ...channels: string[]) {
  const { world } = shared;
  const [assistant, owner, boss] = [
    world.named(name),
    await world.person(...channels),
    await a.approver(world, "Boss"),
  ];
  const { thread } = await assistant.request(op.CREATE_THREAD, { input: { ownerId: owner.id, title: "Work" } });
  const write = () => owner.request(op.SEND_MESSAGE, { input: { threadId: thread.id, text: "Ship it" } });
  const current = async () => (await owner.request(CURRENT, { id: thread.id })).currentTurn;
  const client = await clientIn(world, { token: await world.token(`assistant:${name}`, `assistant:${name}`) });
  async function decide(choiceId: string) {
    const [{ id }] = await q.openQuestions(boss);
    await boss.request(q.ANSWER, { input: { id, choiceId } });
    await world.settled();
  }
  const replies = async () =>
    (await owner.messages(thread.id)).filter(({ role, text }) => role === "ASSISTANT" && text).map(({ text }) => text);
  const handler = async (_turn, { requestApproval }) =>
    (await requestApproval(a.inputFor([boss], { key: "ship" }))).state;
  return { world, assistant, owner, boss, threadId: thread.id, write, current, client, decide, replies, handler };
}

test("a turn is suspended until its approval ends, and the next turn inherits no yes", async () => {
  const { write, current, client, decide, replies, handler } = await setUp("stays");
  client.onTurn(handler);
  await write();
  await expect.poll(current).toEqual({ state: "SUSPENDED", waitsForApproval: true });
  await write();
  await decide("approve");
  await decide("reject");
  await expect.poll(replies).toEqual(["APPROVED", "REJECTED"]);
});

test("a function returns at the approval, and its next run finds the outcome", async () => {
  const { write, current, client, decide, replies, handler } = await setUp("function");
  await write();
  await client.runTurn(handler);
  expect(await client.runTurn(handler)).toBeNull();
  await decide("approve");
  expect((await current()).state).toBe("WAITING");
  await client.runTurn(handler);
  expect(await replies()).toEqual(["APPROVED"]);
});

test("the owner cannot approve, and whatever ends the turn withdraws the approval", async () => {
  const { world, assistant, owner, boss, write, threadId } = await setUp("ends");
  const turns = assistant.subscribe(op.ON_TURN);
  for (const end of [
    (turn) => world.complete(turn, "Never mind"),
    () => owner.request(`mutation { stopTurn(input: { threadId: "${threadId}" }) { __typename } }`),
    () => owner.request(op.DELETE_THREAD, { input: { id: threadId } }),
  ]) {
    await write();
    const turn = await turns.next();
    await expect(a.request(world, [boss, owner], { turnId: turn.id }, assistant)).rejects.toThrow("the turn's owner");
    const approval = await a.request(world, [boss], { turnId: turn.id }, assistant);
    await end(turn);
    expect((await a.settled(world, approval)).state).toBe("WITHDRAWN");
    await q.openQuestions(boss, 0);
  }
});

test("an owner who writes meanwhile is told once what holds them up, and their erasure withdraws it", async () => {
  const { world, owner, boss } = await setUp("unused", "telegram");
  const write = (text: string) => q.handled(world, "telegram", () => owner.write("telegram", text));
  await write("Ship it");
  const approval = await a.request(world, [boss], { turnId: (await q.turnOf(world, owner)).id });
  await write("Well?");
  await write("Hello?");
  expect(owner.phone("telegram")).toEqual([expect.stringContaining("waiting for other people's approval")]);
  await owner.request(op.ERASE, { input: { id: owner.id } });
  expect((await a.settled(world, approval)).state).toBe("WITHDRAWN");
});
