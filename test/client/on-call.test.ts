import { expect } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { handled } from "../questions/support.ts";
import { test } from "../support/world.ts";
import { moduleIn } from "./support/recipes.ts";

const ALERT = { fingerprint: "c6eadffa", startsAt: "2026-03-01T02:00:00Z", annotations: { summary: "Checkout fails" } };

test("the manual's recipe pages the first on-call, then the second, and rolls back after two approvals", async ({
  world,
}) => {
  const onAlert = await moduleIn("building/on-call");
  const [first, second, lead] = await Promise.all([1, 2, 3].map(() => world.person("telegram")));
  for (const person of [first, second, lead]) await person.rule("tag:urgent", "telegram");
  const rolledBack: string[] = [];
  async function start() {
    const client = createClient({ url: world.url, token: await world.token("pager", "assistant") });
    world.defer(() => client.close());
    const team = { first: first.id, second: second.id, lead: lead.id, rollBack: (id) => rolledBack.push(id) };
    return { client, done: onAlert(client, ALERT, team) };
  }
  const copyOf = (person, words: string) =>
    world.providers.telegram.chats.next(
      ({ chat, plain, buttons }) => chat === person.address("telegram") && plain.includes(words) && buttons?.length > 0,
    );
  async function agree(person, words: string) {
    const { id: quoting, buttons } = await copyOf(person, words);
    await handled(world, "telegram", () => person.write("telegram", "", { quoting, buttonId: buttons[0].id }));
  }

  const dying = await start();
  dying.done.catch(() => {});
  expect((await copyOf(first, "Checkout fails")).buttons[0].label).toBe("Acknowledge");
  await second.expectPhone("telegram", []);
  await dying.client.close();

  await world.advance("5 min");
  await world.providers.telegram.chats.next(({ plain }) => plain.includes("Reminder"));
  await agree(second, "is firing");
  const { done } = await start();
  await agree(second, "Roll production back");
  expect(rolledBack).toEqual([]);
  await agree(first, "Roll production back");
  await done;
  expect(rolledBack).toHaveLength(1);
  expect(second.phone("telegram")).toHaveLength(2);
  await lead.expectPhone("telegram", []);
});
