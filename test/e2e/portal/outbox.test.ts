import type { Page, Route } from "playwright-core";
import { expect } from "vitest";
import { LIMITS } from "../../../src/vocabulary/limits.ts";
import * as op from "../../support/operations.ts";
import { button, composer, link, send, test, textOf, transcript } from "./browser.ts";

const unsent = (page: Page) => page.getByRole("article", { name: "Not sent yet" });

/** Lets the next call of a mutation reach the server, runs `then`, and keeps the answer from the page. */
async function loseAnswer(page: Page, mutation: string, then = async (): Promise<unknown> => null) {
  let isSpent = false;
  await page.route("**/graphql", async (route: Route) => {
    if (isSpent || !route.request().postData()?.includes(mutation)) return route.fallback();
    isSpent = true;
    await route.fetch();
    await then();
    await route.abort();
  });
}

test("what is sent to a server that stalls and then dies arrives once and in order", async ({ world, portal }) => {
  const person = await world.person();
  const id = await person.thread({ title: "Plans" });
  const stalling = world.use(await world.spawn());
  const PORT = new URL(world.url).port;
  const page = await portal.open(person, `#/threads/${id}`);
  const stored = async () => (await world.sql("select text from message order by position")).map(({ text }) => text);
  await textOf(transcript(page)).toContain("Nothing here yet");
  // The thread list has its own query, which a stalled server would never answer.
  await link(page, "Plans").waitFor();

  stalling.child.kill("SIGSTOP");
  for (const text of ["One", "Two", "Two"]) await send(page, text);
  await textOf(unsent(page)).toMatch(/One\s+Sending…\s+Two\s+Sending…\s+Two\s+Sending…/);
  await composer(page).fill("Half a thought");
  await link(page, "Settings").click();
  await stalling.stop();
  await link(page, "Plans").getByRole("img", { name: "Not sent yet" }).waitFor();

  // The next server stores the first message and dies before the page hears of it.
  await page.goto("about:blank");
  const dying = await world.spawn({ PORT });
  await loseAnswer(page, "sendMessage", dying.stop);
  await page.goto(`${world.url}/#/threads/${id}`);
  await dying.exited;
  expect(await stored()).toEqual(["One"]);

  await world.start({ PORT });
  await expect.poll(() => unsent(page).count()).toBe(0);
  await expect.poll(() => transcript(page).getByRole("article", { name: "You" }).count()).toBe(3);
  expect(await stored()).toEqual(["One", "Two", "Two"]);
  expect(await composer(page).inputValue()).toBe("Half a thought");
});

test("a refused message stays readable, and signing out leaves no text in the browser", async ({ world, portal }) => {
  const person = await world.person();
  const [kept, doomed] = [await person.thread({ title: "Kept" }), await person.thread()];
  const page = await portal.open(person, `#/threads/${kept}`);
  await composer(page).fill("A private draft");
  await page.goto(`${world.url}/#/threads/${doomed}`);
  await textOf(transcript(page)).toContain("Nothing here yet");
  await page.route(
    "**/graphql",
    async (route) => {
      await person.request(op.DELETE_THREAD, { input: { id: doomed } });
      await route.fallback();
    },
    { times: 1 },
  );
  await send(page, "A private message");
  await textOf(unsent(page)).toMatch(/A private message.*was not sent/s);

  await link(page, "Kept").click();
  await link(page, "Not sent yet: A private message").click();
  await textOf(unsent(page)).toContain("A private message");

  const storage = () => page.evaluate(() => JSON.stringify(localStorage));
  expect((await storage()).match(/A private/g)).toHaveLength(2);
  await link(page, "Settings").click();
  await button(page, "Sign out").click();
  await page.getByLabel("Token").waitFor();
  expect(await storage()).toBe("{}");
});

test("a message past the day's limit says so, and can be sent again the next day", async ({ world, portal }) => {
  const person = await world.person();
  const id = await person.thread();
  await world.sql("update person set written_characters = $1", [LIMITS.charactersOfDay]);
  const page = await portal.open(person, `#/threads/${id}`);
  await send(page, "One too many");
  await textOf(unsent(page)).toMatch(/One too many.*limit on text for one day/s);
  await world.advance("1 day");
  await unsent(page).getByRole("button", { name: "Send again" }).click();
  await expect.poll(() => world.sql("select text from message")).toEqual([{ text: "One too many" }]);
});

test("a thread's form makes one thread, warns before saving, and saves only what changed", async ({
  world,
  portal,
}) => {
  const person = await world.person();
  const page = await portal.open(person, "#/");
  const dialog = page.getByRole("dialog");
  await page.getByRole("tab", { name: "Archived" }).click();
  await loseAnswer(page, "createThread");

  await button(page, "New thread").first().click();
  await dialog.getByLabel("Title").fill("Plan");
  await dialog.getByLabel("Topics").fill("urgent\ntag:a, tag:b");
  await dialog.getByLabel("Title").press("Enter");
  await textOf(dialog).toMatch(/“urgent” matches nothing.*“tag:a, tag:b” counts as one topic/s);
  expect(await person.threads()).toEqual([]);
  await dialog.getByLabel("Topics").fill("tag:a");
  await button(dialog, "Create thread").click();
  await page.getByText("may still happen").waitFor();
  await dialog.getByLabel("Title").fill("Plans");
  await button(dialog, "Create thread").click();
  await link(page, "Plans").waitFor();
  const threads = await person.threads();
  expect(threads).toMatchObject([{ title: "Plans", topics: ["tag:a"] }]);

  await button(page, "Thread actions").click();
  await page.getByRole("menuitem", { name: "Edit title and topics" }).click();
  await dialog.getByLabel("Title").fill("Holidays");
  await person.request(op.UPDATE_THREAD, { input: { id: threads[0].id, topics: ["tag:elsewhere"] } });
  await page.getByText("tag:elsewhere").waitFor();
  await button(dialog, "Save").click();
  await expect.poll(() => person.threads()).toMatchObject([{ title: "Holidays", topics: ["tag:elsewhere"] }]);
});
