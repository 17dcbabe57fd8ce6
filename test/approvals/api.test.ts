import { createHmac } from "node:crypto";
import { strFromU8, unzipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { prune } from "../../src/engine/operator/retention.ts";
import { clientIn } from "../client/support/clients.ts";
import * as q from "../questions/support.ts";
import { failNext } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import type { Person } from "../support/person.ts";
import * as a from "./support.ts";

const shared = q.sharedWorld(["telegram"]);

const EVENTS = `query ($after: String) {
  events(after: $after, first: 200, filter: { types: ["approval.requested", "approval.ended"] }) {
    nodes { type ... on ApprovalEvent { approvalId digest approvalState approvedBy rejectedBy questionIds } }
  }
}`;

let ada: Person;
let bob: Person;
let cy: Person;

beforeAll(async () => {
  [ada, bob, cy] = await Promise.all(["Ada", "Bob", "Cy"].map((name) => a.approver(shared.world, name, "telegram")));
});

const lastLine = (person: Person) => person.phone("telegram").at(-1).split("\n").at(-1);
const askedIn = ({ approvers }) => approvers.map(({ asked }) => asked);
const eventsOf = async ({ id }, reader = shared.world.admin) =>
  (await reader.request(EVENTS)).nodes.filter(({ approvalId }) => approvalId === id);

test("the quorum approves after an escalation, and every copy says who did", async () => {
  const { world } = shared;
  const approval = await a.request(world, [ada, bob, [cy, 300]], { quorum: 2, detail: "./deploy.sh" });
  const states = world.assistant.subscribe(a.ON_APPROVAL, { id: approval.id });
  expect((await states.next()).state).toBe("OPEN");
  expect(ada.phone("telegram").at(-1)).toContain("2 approvals are needed. Also asked: Bob.");

  for (const _again of [1, 2]) await a.vote(world, bob, approval, "approve", "Looks good");
  const early = await a.settled(world, approval);
  expect([early.state, askedIn(early)]).toEqual(["OPEN", [true, true, false]]);
  expect(lastLine(bob)).toBe("You have approved. It still waits for others.");

  await world.advance("300 s");
  await world.settled();
  const copy = world.providers.telegram.chats.received(cy.address("telegram")).at(-1);
  expect(copy.plain).toContain("Also asked: Ada and Bob.");
  await cy.write("telegram", "", { quoting: copy.id, buttonId: copy.buttons[0].id });
  expect(await states.next()).toMatchObject({
    state: "APPROVED",
    votes: [
      { personId: bob.id, name: "Bob", approved: true, via: "web", text: "Looks good" },
      { personId: cy.id, approved: true, via: "telegram", text: null },
    ],
  });
  await world.settled();
  expect([ada, bob, cy].map(lastLine)).toEqual(Array(3).fill("Approved by Bob and Cy"));
  await expect(a.vote(world, ada, approval, "reject")).rejects.toMatchObject({ code: "CONFLICT" });

  const shown = JSON.stringify(["Deploy 2.4?", "./deploy.sh", ["Approve", "Reject"]]);
  const digest = createHmac("sha256", approval.salt).update(shown).digest("hex");
  const questionIds = await Promise.all(
    [ada, bob, cy].map(async (one) => (await a.questionOf(world, one, approval)).id),
  );
  expect(await eventsOf(approval, world.assistant)).toMatchObject([
    { type: "approval.requested", digest, approvalState: "OPEN", approvedBy: [] },
    { type: "approval.ended", digest, approvalState: "APPROVED", approvedBy: [bob.id, cy.id], questionIds },
  ]);
});

test("each other ending reaches every copy, and nobody is asked after it", async () => {
  const { world } = shared;
  const onQuestion = (operation, member) => async (approval) =>
    world.assistant.request(operation, { input: { id: (await a.questionOf(world, ada, approval))[member] } });
  const withdrawn = ["WITHDRAWN", "This request was withdrawn."];
  for (const [end, state, line] of [
    [(approval) => a.vote(world, bob, approval, "reject"), "REJECTED", "Rejected by Bob"],
    [() => world.advance("1 hour"), "EXPIRED", "This request expired without enough approvals."],
    [({ id }) => world.assistant.request(a.WITHDRAW, { id }), ...withdrawn],
    [onQuestion(q.WITHDRAW, "id"), ...withdrawn],
    [
      onQuestion("mutation ($input: IdInput!) { retractReply(input: $input) { __typename } }", "messageId"),
      ...withdrawn,
    ],
  ] as const) {
    const approval = await a.request(world, [ada, bob, [cy, 600]], { quorum: 2, expiresInSeconds: 3600 });
    await end(approval);
    await world.settled();
    await world.advance("10 min");
    const ended = await a.settled(world, approval);
    expect([ended.state, askedIn(ended), lastLine(bob)]).toEqual([state, [true, true, false], line]);
    expect((await world.assistant.request(a.WITHDRAW, { id: approval.id })).approval.state).toBe(state);
  }
  await q.openQuestions(bob, 0);
});

test("commit order decides between an approval and a rejection, and the loser is told", async () => {
  const { world } = shared;
  const approval = await a.request(world, [ada, bob]);
  const lock = await world.connection();
  await lock.query("begin");
  await lock.query("select from approval where id = $1 for update", [approval.id]);
  const votes = Promise.allSettled([a.vote(world, ada, approval), a.vote(world, bob, approval, "reject")]);
  await expect.poll(() => world.lockWaiters()).toBe(2);
  await lock.query("commit");
  const outcomes = await votes;
  const adaWon = outcomes[0].status === "fulfilled";
  expect(outcomes[adaWon ? 1 : 0]).toMatchObject({ reason: { code: "CONFLICT" } });
  expect(await a.settled(world, approval)).toMatchObject({
    state: adaWon ? "APPROVED" : "REJECTED",
    votes: [{ approved: adaWon }],
  });
  expect([ada, bob].map(lastLine)).toEqual(Array(2).fill(adaWon ? "Approved by Ada" : "Rejected by Bob"));
});

test("a line about an early vote that is sent late does not cover the ending", async () => {
  const { world } = shared;
  const approval = await a.request(world, [ada, bob], { quorum: 2 });
  await world.stopSending();
  await a.vote(world, ada, approval);
  await world.sql(
    "update outbound set due_at = now() + interval '1 hour' where purpose = 'UPDATE' and state = 'QUEUED'",
  );
  await world.restart();
  await a.vote(world, bob, approval);
  await world.settled();
  await world.advance("1 hour");
  await world.settled();
  expect(lastLine(ada)).toBe("Approved by Ada and Bob");
});

test("a yes with a comment counts only once its writer has said that the comment is no condition", async () => {
  const { world } = shared;
  const approval = await a.request(world, [ada, bob], { quorum: 2 });
  const answer = async (person, input) =>
    person.request(q.ANSWER, { input: { id: (await a.questionOf(world, person, approval)).id, ...input } });
  const conditional = answer(ada, { choiceId: "approve", text: "Only on staging" });
  await expect(conditional).rejects.toMatchObject({ code: "BAD_USER_INPUT", field: "unconditional" });
  expect((await a.settled(world, approval)).votes).toEqual([]);
  await answer(bob, { choiceId: "approve", text: " " });
  await answer(ada, { choiceId: "reject", text: "Only on staging" });
  expect(await a.settled(world, approval)).toMatchObject({
    state: "REJECTED",
    votes: [{ text: null }, { text: "Only on staging" }],
  });
});

describe("the next approvers are asked at once", () => {
  test("when somebody who was asked is out of reach", async () => {
    const { world } = shared;
    const portalOnly = await a.approver(world, "Dee");
    const asked = async (approvers, quorum) => {
      const approval = await a.settled(world, await a.request(world, approvers, { quorum }));
      await world.assistant.request(a.WITHDRAW, { id: approval.id });
      return askedIn(approval);
    };
    expect(await asked([ada, [bob, 300]], 2)).toEqual([true, false]);
    expect(await asked([portalOnly, ada, [bob, 300]], 1)).toEqual([true, true, false]);
    expect(await asked([portalOnly, [ada, 300], [bob, 600]], 1)).toEqual([true, true, false]);
    expect(await asked([portalOnly, [ada, 300], [bob, 600]], 2)).toEqual([true, true, true]);
  });

  test("when all who were asked have approved, and are too few", async () => {
    const { world } = shared;
    const approval = await a.request(world, [ada, [bob, 300], [cy, 600]], { quorum: 2 });
    await a.vote(world, ada, approval);
    await expect.poll(() => a.questionOf(world, bob, approval)).toBeDefined();
    await a.vote(world, bob, approval);
    expect(askedIn(await a.settled(world, approval))).toEqual([true, true, false]);
  });

  test("when a delivery fails, a thread is deleted or a thread is full", async () => {
    const { world } = shared;
    const dee = await a.approver(world, "Dee", "telegram");
    const bobIsAsked = (approval) => expect.poll(() => a.questionOf(world, bob, approval)).toBeDefined();

    failNext(world.providers.telegram, { kind: "messageRefused" });
    await bobIsAsked(await a.request(world, [dee, [bob, 300]]));

    const deleted = await a.request(world, [dee, [bob, 300]]);
    const voted = await a.request(world, [dee, ada], { quorum: 2 });
    await a.vote(world, dee, voted, "approve", "private-comment");
    await dee.request(op.DELETE_THREAD, { input: { id: (await a.questionOf(world, dee, deleted)).threadId } });
    await bobIsAsked(deleted);
    await a.vote(world, ada, voted);
    expect(await a.settled(world, voted)).toMatchObject({
      state: "APPROVED",
      votes: [{ name: "Dee", text: null }, {}],
    });

    const { threadId } = await a.questionOf(world, dee, await a.request(world, [dee]));
    await dee.toggle(threadId, "telegram", false);
    const [blocker] = await Promise.all(Array.from({ length: 19 }, () => q.ask(world, threadId)));
    const crowded = await a.request(world, [dee, [bob, 300]]);
    await bobIsAsked(crowded);
    await world.assistant.request(q.WITHDRAW, { input: { id: blocker.id } });
    await world.advance("10 s");
    await expect.poll(() => a.questionOf(world, dee, crowded)).toBeDefined();
  });
});

test("bad input is refused by name, and asks nobody", async () => {
  const { world } = shared;
  const neverHere = { id: "never-here" };
  await world.assistant.request(op.CREATE_THREAD, { input: { ownerId: neverHere.id, title: "Only a thread" } });
  const stored = () =>
    world.sql("select (select count(*) from approval) approvals, (select count(*) from thread) threads");
  const before = await stored();
  for (const [approvers, more, field, words] of [
    [[ada, bob], { quorum: 3 }, "quorum", "more than the number of approvers"],
    [[ada], { quorum: 0 }, "quorum", "from 1"],
    [[], {}, "approvers", "at least one"],
    [[ada, [{ id: ` ${ada.id} ` }, 5]], {}, "approvers.personId", `"${ada.id}" is named twice`],
    [[ada, { id: "typo" }, neverHere], {}, "approvers.personId", '"typo" or "never-here"'],
    [[ada, [bob, 600]], { expiresInSeconds: 600 }, "approvers.afterSeconds", bob.id],
    [[[ada, -1]], {}, "approvers.afterSeconds", "negative"],
    [Array.from({ length: 21 }, (_, index) => ({ id: `p${index}` })), {}, "approvers", "20 at most"],
    [[ada], { approveLabel: "ablehnen" }, "approveLabel", "could not tell"],
    [[ada], { key: " " }, "key", "blank"],
    [[ada], { threadKey: " " }, "threadKey", "blank"],
  ] as const) {
    const refused = world.assistant.request(a.REQUEST, { input: a.inputFor(approvers, { threadKey: "new", ...more }) });
    await expect(refused).rejects.toMatchObject({ field, message: expect.stringContaining(words) });
  }
  expect(await stored()).toEqual(before);
});

test("a key gives one approval for each assistant, also to simultaneous calls", async () => {
  const { world } = shared;
  const same = { key: "once", threadKey: "keys", topics: [] };
  const all = await Promise.all([1, 2, 3].map(() => a.request(world, [ada, bob], same)));
  expect(new Set(all.map(({ id }) => id)).size).toBe(1);
  await a.vote(world, ada, all[0]);
  expect(await a.request(world, [ada, bob], same)).toMatchObject({ id: all[0].id, state: "APPROVED" });
  for (const [approvers, more] of [[[ada]], [[ada, bob], { quorum: 2 }], [[ada, bob], { detail: "rm -rf" }]])
    await expect(a.request(world, approvers, { ...same, ...more })).rejects.toMatchObject({ reason: "KEY_REUSED" });
  expect((await a.request(world, [ada, bob], same, world.named("other"))).state).toBe("OPEN");
});

test("only a token that reaches every approver reads or withdraws it, and an approver reads no other's comment", async () => {
  const { world } = shared;
  const [release, bound] = [world.named("release"), world.named("release", { person: ada.id })];
  const approval = await a.request(world, [ada, bob], { quorum: 2 }, release);
  const { id } = approval;
  await a.vote(world, bob, approval, "approve", "private-comment");
  const question = await a.questionOf(world, ada, approval);

  for (const outsider of [bound, world.named("other")]) {
    expect(await outsider.request(a.APPROVAL, { id })).toBeNull();
    await expect(outsider.request(a.WITHDRAW, { id })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await eventsOf(approval, outsider)).toEqual([]);
  }
  expect(await eventsOf(approval, release)).toHaveLength(1);
  expect(await bound.request(a.THROUGH_QUESTION, question)).toEqual({ state: "OPEN", approval: null });
  for (const refused of [
    () => a.request(world, [ada, bob], { key: approval.key, quorum: 2 }, bound),
    () => bound.request(q.WITHDRAW, { input: { id: question.id } }),
    () => bound.request(`mutation { retractReply(input: { id: "${question.messageId}" }) { __typename } }`),
    () => ada.request(a.APPROVAL, { id }),
  ])
    await expect(refused()).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(await ada.request(`{ node(id: "${id}") { id } }`)).toBeNull();

  const votesFor = async (person) =>
    (await person.request(a.THROUGH_QUESTION, await a.questionOf(world, person, approval))).approval.votes;
  expect(await votesFor(ada)).toMatchObject([{ name: "Bob", text: null }]);
  expect(await votesFor(bob)).toMatchObject([{ text: "private-comment" }]);
  expect(await release.request(a.APPROVAL, { id })).toMatchObject({
    state: "OPEN",
    votes: [{ text: "private-comment" }],
  });
  const own = await a.request(world, [ada], {}, bound);
  expect((await bound.request(a.WITHDRAW, own)).approval.state).toBe("WITHDRAWN");
});

test("an erased approver's open vote no longer counts, and nothing stored names them", async () => {
  const { world } = shared;
  const gone = await a.approver(world, "Erasmus", "telegram");
  const [open, ended, rejected, alone] = [
    await a.request(world, [gone, ada, bob], { quorum: 2 }),
    await a.request(world, [gone, ada], { quorum: 2 }),
    await a.request(world, [gone, ada]),
    await a.request(world, [gone]),
  ];
  for (const approval of [open, ended]) await a.vote(world, gone, approval);
  await a.vote(world, gone, rejected, "reject");
  await a.vote(world, ada, ended);
  await world.settled();
  await gone.request(op.ERASE, { input: { id: gone.id } });

  await a.vote(world, ada, open);
  expect(await a.settled(world, open)).toMatchObject({ state: "OPEN", votes: [{ name: "Ada" }] });
  await a.vote(world, bob, open);
  expect(await a.settled(world, ended)).toMatchObject({ state: "APPROVED", votes: [{ personId: null }, {}] });
  expect((await eventsOf(ended)).at(-1).approvedBy).toEqual([null, ada.id]);
  expect(await eventsOf(alone)).toMatchObject([{ digest: null }, { digest: null, approvalState: "WITHDRAWN" }]);
  const tables = await world.sql("select tablename from pg_tables where schemaname = 'threadcast'");
  const naming = tables.map(({ tablename }) => `select row::text from ${tablename} row where row::text ~ $1`);
  expect(await world.sql(naming.join(" union all "), [`Erasmus|${gone.id}\\M`])).toEqual([]);
});

test("an export holds the person's own vote and nobody else's, and the metrics count what is open", async () => {
  const { world } = shared;
  const dee = await a.approver(world, "Dee");
  const approval = await a.request(world, [dee, bob, cy], { quorum: 3 });
  await a.vote(world, dee, approval);
  await a.vote(world, bob, approval, "approve", "private-comment");
  const exported = await fetch(`${world.url}/export`, { headers: await dee.headers() });
  const archive = unzipSync(new Uint8Array(await exported.arrayBuffer()));
  expect(JSON.parse(strFromU8(archive["approvals.jsonl"]))).toMatchObject({ id: approval.id, approved: true });
  const everything = Object.values(archive)
    .map((file) => strFromU8(file))
    .join();
  expect(everything).toContain('"name": "Dee"');
  expect(everything).not.toMatch(/Bob|private-comment/);

  const [{ count }] = await world.sql("select count(*) from approval where ended_at is null");
  const metrics = await fetch(`${world.url}/metrics`, { headers: await world.admin.headers() });
  expect(await metrics.text()).toContain(`threadcast_open_approvals ${count}\n`);
});

test("the client waits through a restart, in which the timers go on", async () => {
  const { world } = shared;
  const input = a.inputFor([ada, [cy, 300]], { threadKey: "restart" });
  const client = await clientIn(world, { token: await world.token("assistant", "assistant") });
  const approval = await client.startApproval(input);
  const ended = client.requestApproval(input);
  await world.replica.stop();
  await world.advance("300 s");
  await world.restart();
  await world.settled();
  await a.vote(world, cy, approval);
  expect(await ended).toMatchObject({ id: approval.id, state: "APPROVED", votes: [{ personId: cy.id }] });
});

test("an ended approval is pruned after a month, once none of its questions is left", async () => {
  const { world } = shared;
  const [kept, dropped] = [await a.request(world, [cy]), await a.request(world, [cy], { threadKey: "short-lived" })];
  for (const approval of [kept, dropped]) await a.vote(world, cy, approval);
  await cy.request(op.DELETE_THREAD, { input: { id: (await a.questionOf(world, cy, dropped)).threadId } });
  await world.settled();
  await world.sql("update approval set ended_at = ended_at - interval '31 days'");
  await prune(world.replica.core, new AbortController().signal);
  expect([(await a.settled(world, kept)).state, await a.settled(world, dropped)]).toEqual(["APPROVED", null]);
});
