import { pause } from "../../src/util/wakeup.ts";
import { Client } from "./client.ts";
import type { Failover } from "./history.ts";
import { Person } from "./person.ts";
import type { Random } from "./random.ts";
import { CONFIGURE, type Stage } from "./stage.ts";
import { cursorsOf } from "./subscribers.ts";
import { poll, until } from "./waiting.ts";

const POST = "mutation ($input: PostReplyInput!) { postReply(input: $input) { message { id } } }";
const REVOKE = "mutation ($input: RevokeTokensInput!) { revokeTokens(input: $input) { __typename } }";
const FOLLOW = `subscription ($filter: DeliveryFilter, $after: String) {
  deliveryEvents(filter: $filter, after: $after) { cursor messageId } }`;
const READ = `query ($filter: DeliveryFilter, $after: String) { deliveryEvents(filter: $filter, after: $after, first: 200) {
  nodes { cursor messageId } } }`;

/** Fewer than are posted afterwards, so that the standby uses all of the lost positions again. */
const LOST_REPLIES = { least: 3, most: 10 };
const LATER_REPLIES = 15;
/** Several sweeps, in which every replica learns of a change. */
const LEARN_MS = 10_000;

/**
 * Crashes the primary in the middle of work, and promotes a standby that lacks the last commits. Those commits are
 * forgotten, which the main load's checks would count as losses. So this plays after that load, and records what
 * becomes of everything else.
 */
export async function failOver(stage: Stage, number: number, random: Random): Promise<Failover> {
  const { admin, balancer, observer, postgres, providers, replicas } = stage;
  const person = new Person(stage, `failover-${number}`);
  for (const channel of ["telegram", "whatsapp"]) await person.link(channel);
  const { id: threadId, assistantId } = await person.startThread(["telegram", "whatsapp"], "billing");
  const post = async (text: string) =>
    (await stage.assistantOf(assistantId).request(POST, { input: { threadId, text, key: text } })).postReply.message.id;
  const phone = (channel: string, word: string) =>
    providers.phone(channel, person.addressOn(channel)).flatMap(({ plain }) => plain.match(`${word} \\d+`) ?? []);
  const revokeNew = async (name: string) => {
    const client = new Client(balancer, `${name}-${number}`, "person");
    await client.request("{ me { id } }");
    await admin.request(REVOKE, { input: { subject: `${name}-${number}` } });
    return client;
  };
  const countTakers = async (client: Client) => {
    const count = async () => (await Promise.all(replicas.map((on) => client.isTakenBy(on)))).filter(Boolean).length;
    await poll(async () => (await count()) === 0, LEARN_MS);
    return count();
  };

  const filter = { threadId };
  const ending = new AbortController();
  const following: Promise<void>[] = [];
  const follow = (start: string) => {
    const seen = [];
    const take = ({ deliveryEvents: event }) => seen.push(event);
    following.push(
      (async () => {
        while (!ending.signal.aborted)
          await observer.subscribe(FOLLOW, { filter, after: seen.at(-1)?.cursor ?? start }, ending.signal, take);
      })(),
    );
    return seen;
  };
  const { latest: start } = await cursorsOf(stage);
  const open = replicas.map(() => follow(start));
  await post("Kept 0");
  await until("the first event", () => open.every((seen) => seen.length > 0));

  const promote = await postgres.takeStandby();
  const revokedBefore = await revokeNew("revoked-before");
  await countTakers(revokedBefore);
  await admin.request(CONFIGURE, { input: { channel: "whatsapp", enabled: true } });
  for (let count = random.between(LOST_REPLIES.least, LOST_REPLIES.most); count > 0; count--) {
    const id = await post(`Lost ${count}`);
    await until("an event that will be lost", () => open[0].some(({ messageId }) => messageId === id));
  }
  const lostCursor = open[0].at(-1).cursor;
  await promote();

  const revokedAfter = await revokeNew("revoked-after");
  await admin.request(CONFIGURE, { input: { channel: "whatsapp", enabled: false } });
  const posted = Array.from({ length: LATER_REPLIES }, (_, index) => `Later ${index}`);
  const ids: string[] = [];
  for (const text of posted) {
    ids.push(await post(text));
    await pause(random.between(0, 100), ending.signal);
  }
  await poll(async () => phone("telegram", "Later").length >= posted.length && (await postgres.backlog()) === 0);
  const sentWhileOff = phone("whatsapp", "Later");
  await admin.request(CONFIGURE, { input: { channel: "whatsapp", enabled: true } });

  const laterOf = (events) => events.filter(({ messageId }) => ids.includes(messageId)).map(({ cursor }) => cursor);
  const { deliveryEvents } = await observer.request(READ, { filter, after: start });
  const events = laterOf(deliveryEvents.nodes);
  const subscribers = [...open, follow(lostCursor), stage.audit.events];
  await poll(() => subscribers.every((seen) => laterOf(seen).includes(events.at(-1))), LEARN_MS);
  ending.abort();
  await Promise.all(following);
  return {
    posted,
    arrived: phone("telegram", "Later"),
    sentWhileOff,
    revokedTokensTaken: (await countTakers(revokedBefore)) + (await countTakers(revokedAfter)),
    events,
    seen: subscribers.map(laterOf),
  };
}
