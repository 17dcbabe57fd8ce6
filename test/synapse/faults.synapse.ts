import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { linkedPerson, RAISED_LIMIT, registerAssistant } from "../channels/matrix/scene.ts";
import { DatabaseProxy as TcpProxy } from "../faults/proxy.ts";
import { Random } from "../faults/random.ts";
import { World } from "../support/world.ts";
import { startSynapse } from "./synapse.ts";

const PEOPLE = 10;
const REPLIES_EACH = 100;
const REPLICAS = 2;
/** After every so many replies that Synapse has taken, there is a fault. */
const REPLIES_PER_FAULT = 30;

async function proxyTo(url: string) {
  const proxy = new TcpProxy(() => Number(new URL(url).port));
  onTestFinished(() => proxy.stop());
  return { cut: () => proxy.cut(), url: Object.assign(new URL(url), { port: await proxy.listen() }).href };
}

test("1,000 replies arrive exactly once and in order, under killed replicas and cut connections", {
  timeout: 900_000,
}, async () => {
  const synapse = await startSynapse({ isLimited: false });
  onTestFinished(synapse.close);
  const { assistant, env } = await registerAssistant(synapse.url, RAISED_LIMIT);
  const world = await World.create({ channels: [], env });
  onTestFinished(() => world.close());
  const people = [];
  for (let index = 0; index < PEOPLE; index++) people.push(await linkedPerson(world, synapse.url, assistant.id));

  // This replica only takes the replies in. The processes send and sync, and have their connections cut.
  await world.restart({ THREADCAST_SEND_CONCURRENCY: "0" });
  const replies = Array.from({ length: REPLIES_EACH }, (_, index) => `Reply ${index}`);
  await Promise.all(
    people.map(async ({ threadId }) => {
      for (const text of replies) await world.reply(threadId, text);
    }),
  );
  await world.replica.stop();
  const [toSynapse, toPostgres] = [await proxyTo(synapse.url), await proxyTo(world.env.DATABASE_URL)];
  const spawn = () => world.spawn({ MATRIX_HOMESERVER_URL: toSynapse.url, DATABASE_URL: toPostgres.url });
  const replicas = await Promise.all(Array.from({ length: REPLICAS }, spawn));

  const random = new Random("synapse");
  const faults = { kills: 0, synapseCuts: 0, postgresCuts: 0 };
  const FAULTS = {
    async kills() {
      await replicas.shift().stop();
      replicas.push(await spawn());
    },
    synapseCuts: toSynapse.cut,
    postgresCuts: toPostgres.cut,
  };
  const count = async (rows: string) => (await world.sql(`select count(*)::int from ${rows}`))[0].count;
  const settled = () => count("delivery where state not in ('PENDING', 'HELD')");
  const wrote = people.map((): string[] => []);
  for (let round = 0, nextAt = REPLIES_PER_FAULT; nextAt < PEOPLE * REPLIES_EACH; round++) {
    await expect.poll(settled, { timeout: 400_000 }).toBeGreaterThanOrEqual(nextAt);
    const writer = round % PEOPLE;
    wrote[writer].push(`Message ${round}`);
    await people[writer].user.write(people[writer].roomId, `Message ${round}`);
    await sleep(random.between(0, 50));
    const kind = Object.keys(FAULTS)[round % 3];
    faults[kind]++;
    await FAULTS[kind]();
    nextAt = (await settled()) + REPLIES_PER_FAULT;
  }
  await expect.poll(settled, { timeout: 400_000 }).toBe(PEOPLE * REPLIES_EACH);

  world.use(replicas[0]);
  for (const [index, { texts, written }] of people.entries()) {
    expect((await texts()).filter((text) => text.startsWith("Reply"))).toEqual(replies);
    await expect.poll(written).toEqual(wrote[index]);
  }
  expect(await count("delivery where state <> 'SENT'")).toBe(0);
  // Without lost outcomes, the run would prove nothing about repeats.
  const lostOutcomes = await count("event where reason = 'OUTCOME_UNKNOWN'");
  expect(lostOutcomes).toBeGreaterThan(0);
  console.log({ ...faults, lostOutcomes });
});
