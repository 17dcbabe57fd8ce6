import type { Page, Route } from "playwright-core";
import { expect } from "vitest";
import { button, link, NARROW, send, test, textOf, toggle, transcript } from "./browser.ts";
import { expectAccessible, overflowing } from "./screen.ts";

const dialogOf = (page: Page) => page.getByRole("dialog");
const unsent = (page: Page) => page.getByRole("article", { name: "Not sent yet" });
const written = (page: Page) => transcript(page).getByRole("article", { name: "You" });

test("what a stalled server is asked is not called failed or cancelled, and shows once it has happened", async ({
  world,
  portal,
}) => {
  const person = await world.person("telegram");
  await world.admin.request('mutation { putAssistant(input: { id: "hr", offered: true }) { assistant { id } } }');
  const [kept, doomed] = [await person.thread({ title: "Kept" }), await person.thread({ title: "Doomed" })];
  const server = world.use(await world.spawn());
  const [writing, deleting, creating, setting] = await Promise.all([
    portal.open(person, `#/threads/${kept}`),
    portal.open(person, `#/threads/${doomed}`, NARROW),
    portal.open(person, "#/questions"),
    portal.open(person, "#/settings"),
  ]);
  await textOf(transcript(writing)).toContain("Nothing here yet");
  await toggle(writing, "Telegram").waitFor();
  await button(deleting, "Thread actions").click();
  await deleting.getByRole("menuitem", { name: "Delete" }).click();
  await button(dialogOf(deleting), "Cancel").waitFor();
  await button(creating, "New thread").click();
  await creating.getByLabel("Title").fill("Made");
  await creating.getByLabel("Assistant").waitFor();
  await toggle(setting, "Quiet hours").waitFor();

  // One stall serves all four pages, since each waits ten seconds for its answer.
  server.child.kill("SIGSTOP");
  await send(writing, "Once");
  await toggle(writing, "Telegram").click();
  await button(dialogOf(deleting), "Delete").click();
  await button(creating, "Create thread").click();
  await toggle(setting, "Quiet hours").click();
  await button(dialogOf(deleting), "Cancel").waitFor({ state: "detached" });

  for (const page of [writing, deleting, creating, setting]) await page.getByText("may still happen").first().waitFor();
  await textOf(dialogOf(deleting)).toContain("Closing does not take it back");
  expect(await button(dialogOf(deleting), "Cancel").count()).toBe(0);
  expect(await overflowing(deleting)).toEqual([]);
  await expectAccessible(deleting, ["dark"]);
  await deleting.keyboard.press("Escape");
  expect(await creating.getByLabel("Assistant").isDisabled()).toBe(true);
  await button(unsent(writing), "Discard").click();
  await textOf(dialogOf(writing)).toContain("may have reached the server already");
  await button(dialogOf(writing), "Discard").click();
  await unsent(writing).waitFor({ state: "detached" });

  server.child.kill("SIGCONT");
  await textOf(written(writing)).toContain("Once");
  await expect.poll(() => toggle(writing, "Telegram").isChecked()).toBe(true);
  await expect.poll(() => toggle(setting, "Quiet hours").isChecked()).toBe(true);
  await deleting.getByText("This thread is not here").waitFor();
  await button(creating, "Create thread").click();
  await textOf(creating.getByRole("heading", { level: 1 })).toBe("Made");
  expect((await person.threads()).map(({ title }) => title).sort()).toEqual(["Kept", "Made"]);

  // A message whose answer is held back is known by its key, and the next one need not wait.
  await link(writing, "Made").waitFor();
  const answers: Route[] = [];
  await writing.route("**/graphql", async (route) => {
    await route.fetch();
    answers.push(route);
  });
  for (const text of ["Twice", "Thrice"]) await send(writing, text);
  await expect.poll(() => written(writing).count()).toBe(3);
  expect(await unsent(writing).count()).toBe(0);
  await expect.poll(() => answers.length).toBe(2);
});
