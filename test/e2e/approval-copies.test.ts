import { expect, test } from "vitest";
import * as a from "../approvals/support.ts";
import * as q from "../questions/support.ts";
import { quietHoursAroundNow } from "../support/clock.ts";

const CHANNELS = ["telegram", "slack", "teams", "whatsapp", "imessage", "email"];

const shared = q.sharedWorld(CHANNELS);

test("every channel shows the terms, takes a vote, and says how it ended, in each person's language", async () => {
  const { world } = shared;
  const people = [];
  for (const channel of CHANNELS) people.push({ channel, person: await a.approver(world, `*${channel}*`, channel) });
  const dora = await a.approver(world, "Dora", "telegram");
  await dora.prefer({ locale: "de" });
  const quorum = CHANNELS.length;
  const approval = await a.request(world, [...people.map(({ person }) => person), dora], { quorum });
  await world.advance("2 s");
  expect(dora.phone("telegram").at(-1)).toContain(`${quorum} Genehmigungen sind nötig. Ebenfalls gefragt: *telegram*,`);

  for (const { channel, person } of people) {
    const copy = world.providers[channel].chats.received(person.address(channel)).at(-1);
    expect(copy.plain, channel).toMatch(/6 approvals are needed\. Also asked: .*and Dora\./s);
    await q.handled(world, channel, () => person.write(channel, "Approve", { quoting: copy.id }));
    if (channel !== CHANNELS.at(-1)) expect(person.phone(channel).at(-1), channel).toContain("still waits for others");
  }
  expect((await a.settled(world, approval)).votes.map(({ via }) => via)).toEqual(CHANNELS);
  for (const { channel, person } of people) {
    const endings = person.phone(channel).filter((text) => text.includes("Approved by"));
    expect(endings, channel).toEqual([
      expect.stringMatching(/Deploy 2\.4\?.*Approved by .*telegram.*, .* and .*email/s),
    ]);
  }
  expect(dora.phone("telegram").at(-1)).toContain("Genehmigt von *telegram*, *slack*");
});

test("where a copy cannot be edited, the ending waits for quiet hours, and a late press is told of it", async () => {
  const { world } = shared;
  const [ada, bob] = [await a.approver(world, "Ada", "whatsapp"), await a.approver(world, "Bob", "whatsapp")];
  const approval = await a.request(world, [ada, bob]);
  for (const person of [ada, bob]) await person.prefer({ quietHours: quietHoursAroundNow() });
  await a.vote(world, bob, approval, "reject");
  await world.settled();
  expect(bob.phone("whatsapp").at(-1)).toBe("“Deploy 2.4?”\nRejected by Bob");
  expect(ada.phone("whatsapp")).toHaveLength(1);
  await world.advance("1 hour");
  await world.settled();
  expect(ada.phone("whatsapp").at(-1)).toBe("“Deploy 2.4?”\nRejected by Bob");

  const copy = world.providers.whatsapp.chats.received(ada.address("whatsapp")).at(-2);
  await q.handled(world, "whatsapp", () =>
    ada.write("whatsapp", "", { quoting: copy.id, buttonId: copy.buttons[0].id }),
  );
  expect(ada.phone("whatsapp").at(-1)).toMatch(/no longer open.*Rejected by Bob/s);
});
