import { expect } from "vitest";
import { failNext } from "../support/gate.ts";
import { test } from "../support/world.ts";
import { clientIn } from "./support/clients.ts";

test("an admin's client finds why a reply did not arrive, sends it again, and erases its person", async ({ world }) => {
  const admin = await clientIn(world, { token: await world.token("olga", "admin") });
  const person = await world.person("telegram");
  const ownerId = person.id;
  failNext(world.providers.telegram, { kind: "messageRefused" });
  await world.reply(await person.thread({ on: ["telegram"] }), "Hello");
  await world.settled();

  const overviews = admin.followOverview({ hours: 2 });
  const { value: first } = await overviews.next();
  expect(first).toMatchObject({ problems: [{ kind: "DELIVERIES_FAILED", channelId: "telegram", count: 1 }] });
  expect(first.channels[0].counts).toHaveLength(2);
  await overviews.return();
  expect((await admin.people({ address: person.address("telegram") })).nodes).toMatchObject([{ id: ownerId }]);
  const [{ channels }] = (await admin.replyOutcomes({ ownerId })).nodes;
  expect(channels.filter(({ delivery }) => delivery?.retryable)).toMatchObject([{ reason: "PROVIDER_REFUSED" }]);
  expect(await admin.retryDeliveries({ filter: { ownerId } })).toEqual({ retried: 1, hasMore: false });
  expect((await admin.overview()).problems).toEqual([]);

  await person.write("telegram", "Thanks");
  await world.settled();
  expect(await admin.turnStatus({ ownerId })).toMatchObject([{ state: "WAITING" }]);
  const [{ id }] = (await admin.inboundEvents({ ownerId, outcome: "ACCEPTED" })).nodes;
  await expect(admin.replayInboundEvent({ id })).rejects.toMatchObject({ code: "CONFLICT" });
  expect(await admin.erasePerson({ id: ownerId })).toBe(ownerId);
});
