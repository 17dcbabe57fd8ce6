import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { SCOPES } from "../../schema/context.ts";
import { schema } from "../../schema/index.ts";
import { inputFor, REQUEST } from "../approvals/support.ts";
import { TRANSPORTS } from "../http/transports.ts";
import { ask } from "../questions/support.ts";
import { Api } from "../support/api.ts";
import { failNext } from "../support/gate.ts";
import * as op from "../support/operations.ts";
import type { Person } from "../support/person.ts";
import { World } from "../support/world.ts";
import { everythingBelow } from "./selections.ts";

const ANY = SCOPES.join(" ");
const OPERATORS = "observer admin";
const READERS = "person assistant observer admin";

/**
 * Who may use each root field, its arguments, and what another person gets for them: a refusal, or "own" for an
 * answer with nothing of the owner's in it. Words in capitals stand for the owner's ids. What deletes comes last.
 */
const ACCESS = {
  "query channels": [ANY, "", "own"],
  "query caller": [ANY, "", "own"],
  "query topicKinds": [ANY, "", "own"],
  "query browserPushKey": ["person", "", "own"],
  "query me": ["person", "", "own"],
  "query person": ["assistant", "id: OWNER"],
  "query thread": ["person assistant", "id: THREAD", "own"],
  "query question": ["person assistant", "id: QUESTION", "own"],
  "query approval": ["assistant", "id: APPROVAL"],
  "query turn": ["person assistant", "id: TURN", "own"],
  "query node": [READERS, "id: RUNNING", "own"],
  "query deliveries": [READERS, "filter: { ownerId: OWNER, threadId: THREAD }", "own"],
  "query deliveryEvents": [READERS, "after: OLDEST", "own"],
  "query events": [READERS, "after: OLDEST", "own"],
  "query eventCursors": [READERS, "", "own"],
  "query answers": ["person", "", "own"],
  "query replyOutcomes": [OPERATORS, "ownerId: OWNER"],
  "query people": [OPERATORS, ""],
  "query deliveryEventCursors": [READERS, "", "own"],
  "query rulePreview": ["person", 'topic: "origin:web", first: 3', "own"],
  "query repliesWaitingOnRule": ["person", "id: RULE", "own"],
  "query repliesHeldOnChannel": ["person", 'channel: "telegram", threadId: THREAD', "own"],
  "query fileLimits": ["person assistant", "", "own"],
  "query checkTopics": ["person assistant", 'topics: ["urgent"]', "own"],
  "query unseenThreadCount": ["person", "", "own"],
  "query explain": ["admin", "ownerId: OWNER"],
  "query inboundEvents": [OPERATORS, "ownerId: OWNER"],
  "query turnStatus": [OPERATORS, "ownerId: OWNER"],
  "query unsentNotices": ["admin", ""],
  "query assistants": [OPERATORS, ""],
  "query gateways": [OPERATORS, ""],
  "query webhooks": [OPERATORS, ""],
  "query overview": [OPERATORS, ""],
  "subscription overview": [OPERATORS, ""],
  "subscription pushPanel": ["person assistant", "threadId: THREAD", "NOT_FOUND"],
  "subscription settings": ["person", "", "own"],
  "subscription linkCode": ["person", 'channel: "telegram"', "own"],
  "subscription threadChanged": ["person", "", "own"],
  "subscription threadDeleted": ["person", "", "own"],
  "subscription messages": ["person assistant", "threadId: THREAD, from: 1", "NOT_FOUND"],
  "subscription replyText": ["person assistant", "id: RUNNING", "NOT_FOUND"],
  "subscription question": ["person assistant", "id: QUESTION", "NOT_FOUND"],
  "subscription approval": ["assistant", "id: APPROVAL"],
  "subscription deliveryEvents": [READERS, "after: OLDEST", "own"],
  "subscription events": [READERS, "after: OLDEST", "own"],
  "subscription turns": ["assistant", ""],
  "mutation setReachable": ["person", 'channel: "telegram", reachable: true', "own"],
  "mutation connectChannel": ["person", 'channel: "telegram"', "own"],
  "mutation cancelLinkCode": ["person", 'channel: "telegram"', "own"],
  "mutation initPreferences": ["person", 'locale: "en"', "own"],
  "mutation createRule": ["person", 'topic: "tag:new", channel: "telegram"', "own"],
  "mutation createAgent": ["person", 'name: "new"', "own"],
  "mutation updateRule": ["person", "id: RULE", "NOT_FOUND"],
  "mutation setPreferences": ["person", 'locale: "en"', "own"],
  "mutation createThread": ["person assistant", 'ownerId: OWNER, title: "New"', "FORBIDDEN"],
  "mutation updateThread": ["person assistant", "id: THREAD", "NOT_FOUND"],
  "mutation resetThreadPush": ["person", "threadId: THREAD", "NOT_FOUND"],
  "mutation setThreadPush": ["person", 'threadId: THREAD, channel: "telegram", on: true', "NOT_FOUND"],
  "mutation sendMessage": ["person", 'threadId: THREAD, text: "Hello"', "NOT_FOUND"],
  "mutation markSeen": ["person", "threadId: THREAD, position: 1", "NOT_FOUND"],
  "mutation callReplyTool": ["assistant", 'turnId: TURN, text: "Hello"'],
  "mutation takeMessages": ["assistant", "turnId: TURN"],
  "mutation askQuestion": ["assistant", 'threadId: THREAD, text: "May I?", freeText: true'],
  "mutation answerQuestion": ["person", 'id: QUESTION, text: "Yes"', "NOT_FOUND"],
  "mutation withdrawQuestion": ["assistant", "id: QUESTION"],
  "mutation requestApproval": [
    "assistant",
    'key: "new", threadKey: "new", text: "May I?", approvers: [{ personId: OWNER, afterSeconds: 3600 }]',
  ],
  "mutation withdrawApproval": ["assistant", "id: APPROVAL"],
  "mutation takeTurn": ["assistant", "id: TURN"],
  "mutation releaseTurn": ["assistant", "id: TURN"],
  "mutation postReply": ["assistant", 'threadId: THREAD, text: "Hello"'],
  "mutation postReplies": ["assistant", 'replies: [{ threadId: THREAD, text: "Hello" }]'],
  "mutation startReply": ["assistant", "threadId: THREAD"],
  "mutation setActivity": ["assistant", 'id: RUNNING, text: "Working"'],
  "mutation appendReply": ["assistant", 'id: RUNNING, text: "Hello"'],
  "mutation appendReplies": ["assistant", 'appends: [{ id: RUNNING, text: "Hello" }]'],
  "mutation completeReply": ["assistant", "id: RUNNING"],
  "mutation failReply": ["assistant", "id: RUNNING"],
  "mutation editReply": ["assistant", 'id: RUNNING, text: "Changed"'],
  "mutation retractReply": ["assistant", "id: RUNNING"],
  "mutation stopTurn": ["person", "threadId: THREAD", "NOT_FOUND"],
  "mutation retryDelivery": ["person admin", "id: DELIVERY", "NOT_FOUND"],
  "mutation retryDeliveries": ["person admin", "filter: { ownerId: OWNER }", "own"],
  "mutation configureChannel": ["admin", 'channel: "telegram"'],
  "mutation putAssistant": ["admin", 'id: "offered", offered: true'],
  "mutation putHostedChannel": ["admin", 'id: "matrix", label: "Matrix"'],
  "mutation replayInboundEvent": ["admin", 'id: "1"'],
  "mutation putGateway": ["admin", 'id: "a-gateway", url: GATEWAY, channels: ["matrix"]'],
  "mutation announceConnection": ["gateway", 'id: "c1"'],
  "mutation receiveEvent": [
    "gateway",
    'connectionId: "c1", channel: "matrix", eventId: "1", conversationId: "1", sender: "1", personal: false, text: "Hi"',
  ],
  "mutation rotateGatewaySecret": ["admin", 'id: "a-gateway"'],
  "mutation deleteConnection": ["gateway admin", 'id: "c1"'],
  "mutation deleteGateway": ["admin", 'id: "a-gateway"'],
  "mutation putWebhook": ["admin", 'id: "audit", url: GATEWAY, types: ["link.ended"]'],
  "mutation rotateWebhookSecret": ["admin", 'id: "audit"'],
  "mutation deleteWebhook": ["admin", 'id: "audit"'],
  "mutation unlinkChannel": ["person", 'channel: "telegram"', "own"],
  "mutation registerDevice": ["person", "endpoint: ENDPOINT, p256dh: PUBLIC, auth: AUTH", "own"],
  "mutation removeDevice": ["person", "id: DEVICE", "NOT_FOUND"],
  "mutation revokeAgent": ["person", "id: AGENT", "NOT_FOUND"],
  "mutation deleteRule": ["person", "id: RULE", "NOT_FOUND"],
  "mutation deleteThread": ["person", "id: THREAD", "NOT_FOUND"],
  "mutation erasePerson": ["person admin", "id: OWNER", "NOT_FOUND"],
  "mutation revokeTokens": ["person admin", "subject: OWNER", "FORBIDDEN"],
};

const ROOTS = {
  query: schema.getQueryType(),
  mutation: schema.getMutationType(),
  subscription: schema.getSubscriptionType(),
};
const WORDS = ["Private title", "Private reply", "Private question", "tag:private", "private-agent"];

let world: World;
let owner: Person;
let stranger: Person;
let ids: Record<string, string>;
/** The same for a thread that the owner has with the named assistant `hr`. */
let idsOfHr: Record<string, string>;
let named: Record<"hr" | "oncall" | "hrForStranger" | "agent" | "sendOnly", Api>;

async function addAgent(person: Person, input: string) {
  const { agent, token } = await person.request(`mutation { createAgent(input: { ${input} }) { agent { id } token } }`);
  const api = new Api(() => world.url, token);
  world.defer(() => api.close());
  return { id: agent.id, api };
}

async function addAgents() {
  return {
    agent: (await addAgent(owner, 'name: "coder"')).api,
    sendOnly: (await addAgent(owner, 'name: "cron", sendOnly: true')).api,
  };
}

/** A thread of this person and assistant, with a failed delivery, a running turn and reply, an open question, and an approval. */
async function fillThread(person: Person, assistant: Api, [title, reply, question, topic]: string[]) {
  const create = async () =>
    (await assistant.request(op.CREATE_THREAD, { input: { ownerId: person.id, title, topics: [topic] } })).thread.id;
  const threadId = await create();
  const { oldest } = await person.request(op.CURSORS);
  await person.toggle(threadId, "telegram", true);
  failNext(world.providers.telegram, { kind: "messageRefused" });
  await assistant.request(op.POST_REPLY, { input: { threadId, text: reply } });
  const outcomes = person.subscribe(
    `subscription { deliveryEvents(after: "${oldest}", filter: { threadId: "${threadId}", states: [FAILED, SENT] }) { state } }`,
  );
  expect(await outcomes.next()).toEqual({ state: "FAILED" });
  await person.request(op.SEND_MESSAGE, { input: { threadId, text: question } });
  const turn = await assistant.subscribe("subscription { turns(concurrency: 1) { id } }").next();
  // This turn waits for the test of `turns`.
  await person.request(op.SEND_MESSAGE, { input: { threadId: await create(), text: question } });
  const made = {
    THREAD: threadId,
    DELIVERY: (await person.deliveries({ threadId }))[0].id,
    RUNNING: (await assistant.request(op.START_REPLY, { input: { threadId } })).message.id,
    QUESTION: (await ask(world, threadId, { text: reply, freeText: true })).id,
    APPROVAL: (await assistant.request(REQUEST, { input: inputFor([[person, 3600]], { text: reply }) })).approval.id,
    TURN: turn.id,
  };
  // An unsent question would take the refusal that the next thread scripts.
  expect(await outcomes.next()).toEqual({ state: "SENT" });
  return made;
}

beforeAll(async () => {
  world = await World.create({ channels: ["telegram", "browser"], env: { THREADCAST_PERSONAL_AGENTS: "on" } });
  [owner, stranger] = [await world.person("telegram"), await world.person("telegram")];
  named = {
    hr: world.named("hr", { person: owner.id }),
    oncall: world.named("oncall"),
    hrForStranger: world.named("hr", { person: stranger.id }),
    ...(await addAgents()),
  };
  const [registered, fresh] = ["owner", "anyone"].map((address) => world.providers.browser.subscribe(address));
  const register = "mutation ($input: RegisterDeviceInput!) { registerDevice(input: $input) { device { id } } }";
  const shared = {
    DEVICE: (await owner.request(register, { input: registered })).device.id,
    ENDPOINT: fresh.endpoint,
    PUBLIC: fresh.p256dh,
    AUTH: fresh.auth,
    OWNER: owner.id,
    OLDEST: (await owner.request(op.CURSORS)).oldest,
    RULE: (await owner.rule("tag:private", "telegram")).id,
    AGENT: (await addAgent(owner, 'name: "private-agent"')).id,
    GATEWAY: `${world.url}/no-gateway`,
  };
  idsOfHr = { ...shared, ...(await fillThread(owner, named.hr, WORDS)) };
  ids = { ...shared, ...(await fillThread(owner, world.assistant, WORDS)) };
  // The outsiders' own come last, so that their subscriptions would hear of the owner's first.
  const theirOwn = ["Their own", "Their own", "Their own", "tag:own"];
  await fillThread(owner, named.oncall, theirOwn);
  await fillThread(owner, named.agent, theirOwn);
  // A list's page is short here, and the owner's must still hold the private threads.
  await world.sql("update thread set updated_at = updated_at - interval '1 hour' where title = 'Their own'");
  await fillThread(stranger, named.hrForStranger, theirOwn);
});

afterAll(async () => {
  await world.close();
  expect(world.logs.filter((line) => line.startsWith('{"level":"error"'))).toEqual([]);
});

/** A subscription answers with its first event. It runs over server-sent events, which need no token to connect. */
async function attempt(api: Api, name: string, given = ids) {
  const [kind, field] = name.split(" ");
  const args = ACCESS[name][1].replace(/\b[A-Z]{4,}\b/g, (word) => JSON.stringify(given[word]));
  const list = args && (kind === "mutation" ? `(input: { ${args} })` : `(${args})`);
  // A call for many replies is priced as for 100, and all that lies below 100 threads would be too much.
  const leftOut = field.endsWith("Replies") ? ["Thread"] : [];
  const operation = `${kind} { ${field}${list} ${everythingBelow(ROOTS[kind].getFields()[field], leftOut)} }`;
  const feed = kind === "subscription" && TRANSPORTS[1].subscribe(api, world.url, operation);
  let outcome: { code: string; text: string };
  const answered = (feed ? feed.next() : api.request(operation)).then(
    (value) => (outcome = { code: "OK", text: JSON.stringify(value) }),
    ({ code, message }) => (outcome = { code, text: message }),
  );
  // These say nothing until a thread changes. The owner's goes first, so that a stranger would hear of it first.
  while (feed && field.startsWith("thread") && !outcome) {
    for (const person of [owner, stranger]) {
      const id = await person.thread({ title: person === owner ? "Private title" : "Their own" });
      if (person === owner) ids[id] = id;
      await person.request(op.DELETE_THREAD, { input: { id } });
    }
  }
  await answered;
  if (feed) await feed.close();
  return feed && field.startsWith("thread") && outcome.code === "OK"
    ? { ...outcome, text: JSON.stringify(feed.seen) }
    : outcome;
}

test("the table has every root field", () => {
  const fields = Object.entries(ROOTS).flatMap(([kind, type]) =>
    Object.keys(type.getFields()).map((field) => `${kind} ${field}`),
  );
  expect(Object.keys(ACCESS).toSorted()).toEqual(fields.toSorted());
});

test("the owner's own view holds what the others must not see", async () => {
  const { text } = await attempt(owner, "query me");
  for (const secret of [...WORDS, owner.address("telegram")]) expect(text).toContain(secret);
});

test("an assistant whose `sub` is the owner's, or that is also another person, sees no address", async () => {
  for (const api of [world.as(owner.id, "assistant"), world.as(stranger.id, "person assistant")]) {
    const { text } = await attempt(api, "query person");
    expect(text).toContain("Private reply");
    expect(text).not.toContain(owner.address("telegram"));
  }
});

describe.each(Object.entries(ACCESS))("%s", (name, [scopes, , forStranger = "FORBIDDEN"]) => {
  const allowed = scopes.split(" ");
  const callerWith = (scope) => (scope === "person" ? owner : world.as(`a-${scope}`, scope));
  // These let the caller in, and then find a turn that is not in tool mode, or something that has ended.
  const conflicts = /callReplyTool|failReply|replayInbound/.test(name);

  // The erasure just before has ended the owner's agents.
  if (name === "mutation revokeTokens") beforeAll(async () => void Object.assign(named, await addAgents()));

  test("is closed without a token, and to every other scope", async () => {
    expect((await attempt(new Api(() => world.url, ""), name)).code).toBe("UNAUTHENTICATED");
    for (const scope of SCOPES.filter((each) => !allowed.includes(each)))
      expect(await attempt(world.as(owner.id, scope), name), scope).toEqual({
        code: "FORBIDDEN",
        text: `That needs a token with the scope ${allowed.join(" or ")}.`,
      });
  });

  // `postReply` too, since all that lies below it is selected here.
  test("is closed to a send-only token", async () => {
    expect(await attempt(named.sendOnly, name)).toEqual({
      code: "FORBIDDEN",
      text: expect.stringContaining("send-only"),
    });
  });

  test("gives another person nothing of the owner's", async () => {
    const { code, text } = await attempt(stranger, name);
    expect(code).toBe(forStranger === "own" ? "OK" : forStranger);
    const { OLDEST, ...owned } = ids;
    for (const secret of [...WORDS, ...Object.values(owned), owner.address("telegram")])
      expect(text).not.toContain(secret);
  });

  test("shows a named assistant or a person's agent another's threads, or another person's, exactly as it shows what does not exist", async () => {
    if (!allowed.includes("assistant")) {
      for (const api of [named.hr, named.agent]) expect((await attempt(api, name, idsOfHr)).code).toBe("FORBIDDEN");
      return;
    }
    for (const outsider of [named.oncall, named.agent, named.hrForStranger]) {
      const namesRows = /THREAD|RUNNING|QUESTION|APPROVAL|TURN/.test(ACCESS[name][1]);
      // Only one turn waits for each outsider, so a field that names no row is tried once.
      for (const hidden of namesRows ? [ids, idsOfHr] : [idsOfHr]) {
        const outcome = await attempt(outsider, name, hidden);
        const rows = ["THREAD", "DELIVERY", "RUNNING", "QUESTION", "APPROVAL", "TURN", "RULE"];
        for (const secret of [...WORDS, ...rows.flatMap((word) => [ids[word], idsOfHr[word]])])
          expect(outcome.text).not.toContain(secret);
        const nothing = { ...hidden, ...Object.fromEntries(rows.map((word) => [word, randomUUID()])) };
        if (namesRows) expect(outcome).toEqual(await attempt(outsider, name, nothing));
      }
    }
    const { code, text } = await attempt(named.hr, name, idsOfHr);
    expect(code, text).toBe(conflicts ? "CONFLICT" : "OK");
    expect(text).not.toContain(ids.THREAD);
  });

  test(`is open to ${scopes}, and shows each only what it may see`, async () => {
    for (const scope of allowed.toReversed()) {
      const { code, text } = await attempt(callerWith(scope), name);
      const isSpent = conflicts || (name.endsWith("retryDelivery") && scope === "person");
      const secondCall = {
        "mutation deleteConnection gateway": "NOT_FOUND",
        "mutation revokeTokens person": "UNAUTHENTICATED",
      };
      expect(code, `${scope}: ${text}`).toBe(secondCall[`${name} ${scope}`] ?? (isSpent ? "CONFLICT" : "OK"));
      if (scope !== "person") expect(text, scope).not.toContain(owner.address("telegram"));
      if (scope !== "person" && scope !== "assistant")
        for (const word of WORDS) expect(text, scope).not.toContain(word);
    }
  });
});
