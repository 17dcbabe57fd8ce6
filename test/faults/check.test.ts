import { describe, expect, test } from "vitest";
import { check } from "./check/index.ts";
import { History } from "./history.ts";
import { PLANTS, type Plant, quietLaneOf, toggleOff } from "./plants.ts";
import { STORIES } from "./stories/index.ts";

/** Two replies on one lane, each sent once, with a subscriber and a chat. */
function soundHistory(): History {
  const history = new History();
  const [channel, ownerId] = ["telegram", "owner"];
  for (const id of [ownerId, "other"])
    history.links.push({ ownerId: id, channel, address: `phone of ${id}`, askedAt: 0, endedAt: null });
  for (const label of [1, 2]) {
    const [messageId, at] = [`message ${label}`, 100 * label];
    const reply = { label, messageId, ownerId, threadId: "thread", position: label, parts: 1, channels: [channel] };
    history.replies.push({ ...reply, askedAt: 10, ackedAt: 20 });
    history.attempts.push({ label, part: 0, channel, to: "phone of owner", at, shownAt: at, refusedForGood: false });
    const event = { deliveryId: `delivery ${label}`, ownerId, messageId, channelId: channel, seenAt: at + 10 };
    history.events.push(
      { ...event, cursor: `e${label}0`, state: "PENDING", reason: "QUEUED", partsSent: 0 },
      { ...event, cursor: `e${label}5`, state: "SENT", reason: "PUSHED", partsSent: 1 },
    );
  }
  history.subscriptions.push({ filter: {}, seen: structuredClone(history.events), resumes: 1 });
  history.webhook.taken = ["OPEN", "ANSWERED"].map((questionState) => ({
    id: questionState,
    questionId: "q",
    questionState,
  }));
  history.webhook.logged = ["OPEN", "ANSWERED"];
  history.answered.push("q");
  const written = ["first", "second"];
  const thread = written.map((text) => ({ role: "PERSON", status: "COMPLETED", text }));
  history.chats.push({ name: "chat", written, thread });
  history.offered.push(...written);
  history.stops.push({ label: 1, exitCode: 0, ms: 1 });
  const [posted, events] = [
    ["Later 0", "Later 1"],
    ["e1", "e2"],
  ];
  history.failovers.push({
    posted,
    arrived: [...posted],
    sentWhileOff: [],
    revokedTokensTaken: 0,
    events,
    seen: [[...events]],
  });
  history.calmUntil = "e15";
  return history;
}

function kindsAfter(plant: Plant, history = soundHistory()) {
  plant(history, quietLaneOf(history));
  return Object.entries(check(history)).flatMap(([kind, found]) => (found.length > 0 ? [kind] : []));
}

/** With no subscriber and no SIGTERM in it, for a case to rewrite events and sends. */
function kindsOfSendsAfter(plant: Plant) {
  return kindsAfter((history, lane) => {
    plant(history, lane);
    Object.assign(history, { subscriptions: [], stops: [], calmUntil: "" });
  });
}

function doubt({ events }: History, { ending }, partsSent = 0) {
  events.splice(events.indexOf(ending), 0, { ...ending, state: "HELD", reason: "OUTCOME_UNKNOWN", partsSent });
}

test("a sound history has no violation", () => {
  expect(kindsAfter(() => {})).toEqual([]);
});

test.each(PLANTS)("catches %s as %s", (_name, kind, plant) => {
  expect(kindsAfter(plant)).toContain(kind);
});

test.each([
  { copies: 1, doubtedPart: 0, kinds: [] },
  { copies: 2, doubtedPart: 0, kinds: ["repeat"] },
  { copies: 1, doubtedPart: 1, kinds: ["order", "repeat"] },
])("an unknown outcome explains one late copy of its own part: %j", ({ copies, doubtedPart, kinds }) => {
  const found = kindsOfSendsAfter((history, { first }) => {
    doubt(history, first, doubtedPart);
    history.attempts.push(...Array(copies).fill({ ...first.send, at: 300, shownAt: 300 }));
  });
  expect(found).toEqual(kinds);
});

test("a reply may end unconfirmed after a second unknown outcome", () => {
  const found = kindsOfSendsAfter((history, { second }) => {
    doubt(history, second);
    Object.assign(second.ending, { state: "UNCONFIRMED", reason: "OUTCOME_UNKNOWN", partsSent: 0 });
    second.send.shownAt = null;
  });
  expect(found).toEqual([]);
});

test("the send in flight may outlast an opt-out", () => {
  expect(kindsAfter((history, { second }) => toggleOff(history, second.send.at - 1))).toEqual([]);
});

test.each([
  { offAt: 150, kinds: [] },
  { offAt: 250, kinds: ["loss"] },
])("an opt-out explains a skip only if it came first: %j", ({ offAt, kinds }) => {
  const found = kindsOfSendsAfter((history, { second }) => {
    history.attempts.pop();
    Object.assign(second.ending, { state: "SKIPPED", reason: "NOT_IN_PUSH_SET", partsSent: 0 });
    toggleOff(history, offAt);
  });
  expect(found).toEqual(kinds);
});

test("a turn that was lost three times need not have reached the assistant", () => {
  const found = kindsAfter(({ offered, chats: [{ thread }] }) => {
    offered.pop();
    thread.push(...Array(3).fill({ role: "ASSISTANT", status: "FAILED", text: "" }));
  });
  expect(found).toEqual([]);
});

describe.each(Object.entries(STORIES))("the check of %s", (_name, { check: checkEpisode, example, plants }) => {
  test("passes a sound episode", () => expect([...checkEpisode(example)]).toEqual([]));
  test.each(Object.entries(plants))("catches %s", (_plant, change) => {
    expect([...checkEpisode({ ...example, ...change })]).not.toEqual([]);
  });
});

test.each(Object.entries(STORIES.approvals.plants))("the check of approvals names %s", (finding, change) => {
  const { check: checkEpisode, example } = STORIES.approvals;
  expect([...checkEpisode({ ...example, ...change })]).toContain(finding);
});
