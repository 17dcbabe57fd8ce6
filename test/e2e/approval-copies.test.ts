import { beforeAll, expect, test } from "vitest";
import * as a from "../approvals/support.ts";
import * as q from "../questions/support.ts";
import { CHAT_MODULES } from "../support/channels.ts";
import { quietHoursAroundNow } from "../support/clock.ts";
import * as op from "../support/operations.ts";

const BUILT_IN = CHAT_MODULES.map(({ id }) => id);
const CHANNELS = ["desk", ...BUILT_IN];

const shared = q.sharedWorld([...BUILT_IN, "browser"]);
beforeAll(async () => {
  await shared.world.host(["desk"]);
});

test("every channel shows the terms, takes a vote, and says how it ended, in each person's language", async () => {
  const { world } = shared;
  const people = [];
  for (const channel of CHANNELS) people.push({ channel, person: await a.approver(world, `*${channel}*`, channel) });
  const dora = await a.approver(world, "Dora", "telegram");
  await dora.prefer({ locale: "de" });
  const quorum = CHANNELS.length;
  const approval = await a.request(world, [...people.map(({ person }) => person), dora], { quorum });
  await world.advance("2 s");
  expect(dora.phone("telegram").at(-1)).toContain(`${quorum} Genehmigungen sind nötig. Ebenfalls gefragt: *desk*,`);

  for (const { channel, person } of people) {
    const copy = world.providers[channel].chats.received(person.address(channel)).at(-1);
    expect(copy.plain, channel).toMatch(/\d+ approvals are needed\. Also asked: .*and Dora\./s);
    await q.handled(world, channel, () => person.write(channel, "Approve", { quoting: copy.id }));
    if (channel !== CHANNELS.at(-1)) expect(person.phone(channel).at(-1), channel).toContain("still waits for others");
  }
  expect((await a.settled(world, approval)).votes.map(({ via }) => via)).toEqual(CHANNELS);
  for (const { channel, person } of people) {
    const endings = person.phone(channel).filter((text) => text.includes("Approved by"));
    expect(endings, channel).toEqual([expect.stringMatching(/Deploy 2\.4\?.*Approved by .*desk.*, .* and /s)]);
  }
  expect(dora.phone("telegram").at(-1)).toContain("Genehmigt von *desk*, ");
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
  expect(ada.phone("whatsapp")).toHaveLength(1);
  await ada.prefer({ quietHours: null });
  await world.advance("1 hour");
  await world.settled();
  expect(ada.phone("whatsapp").at(-1)).toBe("“Deploy 2.4?”\nRejected by Bob");

  const copy = world.providers.whatsapp.chats.received(ada.address("whatsapp")).at(-2);
  await q.handled(world, "whatsapp", () =>
    ada.write("whatsapp", "", { quoting: copy.id, buttonId: copy.buttons[0].id }),
  );
  expect(ada.phone("whatsapp").at(-1)).toMatch(/no longer open.*Rejected by Bob/s);
});

test("an ending waits for a closed window, says what is true by then, and is said once", async () => {
  const { world } = shared;
  const people = await Promise.all(["Ada", "Bob", "Cy"].map((name) => a.approver(world, name, "whatsapp")));
  const [writes, presses, deletes] = people;
  const gone = await a.approver(world, "Erasmus");
  const approval = await a.request(world, [...people, gone], { expiresInSeconds: 3 * 86_400 });
  const copy = world.providers.whatsapp.chats.received(presses.address("whatsapp")).at(-1);
  await world.advance("25 hours");
  await a.vote(world, gone, approval);
  await world.settled();
  await gone.request(op.ERASE, { input: { id: gone.id } });
  await deletes.request(op.DELETE_THREAD, { input: { id: (await a.questionOf(world, deletes, approval)).threadId } });
  await world.advance("2 days");
  await world.settled();
  const endings = () => people.map((person) => person.phone("whatsapp").filter((text) => text.includes("Approved by")));
  expect(endings()).toEqual([[], [], []]);

  for (const person of [writes, deletes]) await q.handled(world, "whatsapp", () => person.write("whatsapp", "Hello"));
  await q.handled(world, "whatsapp", () =>
    presses.write("whatsapp", "", { quoting: copy.id, buttonId: copy.buttons[0].id }),
  );
  expect(endings()).toEqual([
    ["“Deploy 2.4?”\nApproved by a deleted account"],
    [expect.stringContaining("no longer open")],
    [],
  ]);
});

test("a notification shows the terms, takes a vote, and gives way to the ending", async () => {
  const { world } = shared;
  const [ada, bob] = [await a.approver(world, "Ada"), await a.approver(world, "Bob")];
  const address = ada.address("browser");
  await ada.request("mutation ($input: RegisterDeviceInput!) { registerDevice(input: $input) { __typename } }", {
    input: world.providers.browser.subscribe(address),
  });
  await ada.rule("tag:deploys", "browser");
  const approval = await a.request(world, [ada, bob], { quorum: 2 });
  const copy = world.providers.browser.chats.received(address).at(-1);
  expect(copy.plain).toContain("2 approvals are needed. Also asked: Bob.");
  await q.handled(world, "browser", () => ada.write("browser", "", { quoting: copy.id, buttonId: copy.buttons[0].id }));
  expect(ada.phone("browser")).toEqual([expect.stringContaining("still waits for others")]);
  await a.vote(world, bob, approval);
  expect((await a.settled(world, approval)).votes).toMatchObject([{ via: "browser" }, { via: "web" }]);
  expect(ada.phone("browser")).toEqual([expect.stringMatching(/Deploy 2\.4\?.*Approved by Ada and Bob/s)]);
});
