import { expect } from "vitest";
import * as op from "../../support/operations.ts";
import { button, test, toggle } from "./browser.ts";
import { expectAccessible, tabTo } from "./screen.ts";

test("among many channels the linked ones lead, and the rest unfold by keyboard", async ({ world, portal }) => {
  await world.host(["pager", "radio", "siren"]);
  const [person, newcomer] = [await world.person("telegram"), await world.person()];
  const id = await person.thread();
  const count = (await person.request(op.THREAD, { id })).pushPanel.rows.length;
  const page = await portal.open(person, `#/threads/${id}`);
  const shown = () =>
    page
      .getByRole("region", { name: "Where replies go" })
      .getByRole("switch")
      .evaluateAll((all) => all.map((it) => it.ariaLabel));
  await expect.poll(shown).toEqual(["Portal", "Telegram"]);

  const more = button(page, `${count - 2} more channels`);
  await tabTo(more);
  await page.keyboard.press("Enter");
  await expect.poll(shown).toHaveLength(count);
  expect(await more.getAttribute("aria-expanded")).toBe("true");
  await expectAccessible(page);

  // The row stays where it is, with the focus, until the list is folded again.
  const order = await shown();
  await tabTo(toggle(page, "Slack"));
  await page.keyboard.press("Space");
  await page.getByText("By hand", { exact: true }).waitFor();
  expect([await shown(), await page.evaluate(() => document.activeElement.ariaLabel)]).toEqual([order, "Slack"]);
  await more.press("Space");
  await expect.poll(shown).toEqual(["Portal", "Slack", "Telegram"]);

  await person.prefer({ locale: "de" });
  await page.goto(`${world.url}/#/settings`);
  const cards = (on) => on.locator(".channel-card h3").allInnerTexts();
  await expect.poll(() => cards(page)).toEqual(["Telegram"]);
  await button(page, `${count - 2} weitere Kanäle`).press("Enter");
  await expect.poll(() => cards(page)).toHaveLength(count - 1);

  const first = await portal.open(newcomer, "#/settings");
  await expect.poll(() => cards(first)).toEqual(["WhatsApp", "Telegram", "Browser", "PAGER", "RADIO", "SIREN"]);
});
