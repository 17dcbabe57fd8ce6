import { expect } from "vitest";
import { failNext } from "../../support/gate.ts";
import { testWith, type World } from "../../support/world.ts";

const test = testWith({ channels: ["discord"] });

/** What people have written, thread by thread, each in the order in which it was taken. */
const written = (world: World) =>
  expect.poll(async () =>
    (await world.sql("select text from message where role = 'PERSON' order by thread_id, id")).map(({ text }) => text),
  );

/** Resolves once the session is stored. A replica that stops sooner has nothing to resume. */
async function linked(world: World) {
  const person = await world.person("discord");
  await expect.poll(() => world.sql("select from poller where cursor is not null")).toHaveLength(1);
  return { person, provider: world.providers.discord };
}

test("a restart, a takeover and a lost database lose no message, and start no new session", async ({ world }) => {
  const { person, provider } = await linked(world);
  // With the history out of reach, only a resume can bring the messages.
  provider.intercept(({ method, url }) =>
    method === "GET" && url.pathname.endsWith("/messages") ? { json: [] } : null,
  );

  await world.replica.stop();
  await person.write("discord", "While none ran");
  const first = world.use(await world.start());
  await written(world).toEqual(["While none ran"]);

  world.use(await world.start());
  await person.write("discord", "With two");
  await written(world).toHaveLength(2);
  expect(provider.gateway.openSockets()).toBe(1);
  await Promise.all([first.stop(), person.write("discord", "In the takeover")]);
  await written(world).toHaveLength(3);

  const giveBack = await world.takeDatabaseAway();
  await person.write("discord", "Without a database");
  await giveBack();
  await written(world).toEqual(["While none ran", "With two", "In the takeover", "Without a database"]);
  expect(provider.gateway.identifies).toBe(1);
  world.logs.length = 0; // The lost database is logged as an error.
});

test("after a failed resume, what was missed is fetched once, in order and with its edits", async ({ world }) => {
  const { person, provider } = await linked(world);
  await person.write("discord", "Before", { group: "team" });
  await written(world).toEqual(["Before"]);
  const { id } = provider.chats.all().find(({ plain }) => plain === "Before");

  provider.gateway.forgetSessions();
  await provider.edit({ from: person.address("discord"), id, text: "Changed" });
  await person.write("discord", "In the group", { group: "team" });
  // More than a page of other people's talk comes after it.
  for (let count = 0; count < 120; count++)
    await provider.write({ from: provider.addressOf(9), text: "Talk", group: "team", forwarded: true });
  for (const text of ["One", "Two"]) await person.write("discord", text);
  provider.gateway.disconnect("cut");

  await written(world).toEqual([expect.stringContaining("Changed"), "In the group", "One", "Two"]);
  await person.write("discord", "After");
  await written(world).toHaveLength(5);
  expect(provider.gateway.identifies).toBe(2);
  expect(await world.sql("select from conversation")).toHaveLength(2);
});

test("a lost outcome gives no second copy, while Discord knows the nonce and afterwards", async ({ world }) => {
  const { person, provider } = await linked(world);
  const thread = await person.thread({ on: ["discord"] });
  const lastOutcome = () =>
    expect.poll(async () => {
      await world.advance("10 s");
      return (await person.outcomes()).at(-1);
    });

  // Without the nonce, a second unknown outcome would end the delivery.
  let attempts = 0;
  provider.script(() => (++attempts <= 2 ? { kind: "noAnswer", arrives: true } : null));
  await world.reply(thread, "Soon");
  await lastOutcome().toBe("SENT PUSHED");
  expect(attempts).toBe(3);

  for (const arrives of [true, false]) {
    const sends = failNext(provider, { kind: "noAnswer", arrives });
    await world.reply(thread, `Late, arrived: ${arrives}`);
    await world.settled();
    provider.nonces.clear();
    await world.advance("10 min");
    await lastOutcome().toBe("SENT PUSHED");
    expect(sends).toHaveLength(arrives ? 1 : 2);
  }
  expect(person.phone("discord")).toEqual(["Soon", "Late, arrived: true", "Late, arrived: false"]);
});

test("a lost outcome gives no second copy when the reply's heading would have changed since", async ({ world }) => {
  const { person, provider } = await linked(world);
  const thread = await person.thread({ on: ["discord"] });
  const sends = failNext(provider, { kind: "noAnswer", arrives: true });
  await world.reply(thread, "Once");
  await world.settled();
  await world.sql("update thread set title = 'Renamed' where id = $1", [thread]);
  provider.nonces.clear();
  await world.advance("10 min");
  await expect.poll(() => person.outcomes()).toEqual(["SENT PUSHED"]);
  expect(sends).toHaveLength(1);
});

test("after a failed resume, a first mention in a channel is fetched too", async ({ world }) => {
  const { person, provider } = await linked(world);
  provider.gateway.forgetSessions();
  await person.write("discord", "Anybody here?", { group: "new" });
  provider.gateway.disconnect("cut");
  await written(world).toEqual(["Anybody here?"]);
});
