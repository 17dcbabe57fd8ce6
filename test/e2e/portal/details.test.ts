import { expect } from "vitest";
import { MIB } from "../../../src/vocabulary/limits.ts";
import { ask } from "../../questions/support.ts";
import { quietHoursAroundNow } from "../../support/clock.ts";
import { pdf, png } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import { button, composer, link, NARROW, test, textOf, toggle } from "./browser.ts";
import { expectAccessible, overflowing } from "./screen.ts";

test("the settings say what a switch does not hold back and what a removal drops, in the person's terms", async ({
  world,
  portal,
}) => {
  const person = await world.person("telegram");
  const hour = new Date().getUTCHours();
  const [from, until] = [hour + 23, hour + 2].map((each) => `${String(each % 24).padStart(2, "0")}:00`);
  await person.prefer({ locale: "en", timeZone: "UTC", quietHours: { from, until } });
  await person.rule("tag:a", "telegram");
  const threadId = await person.thread({ topics: ["tag:a"] });
  await world.reply(threadId, "Waits");
  const page = await portal.open(person, "#/settings", { locale: "en-US", timezoneId: "UTC" });
  const dialog = page.getByRole("dialog");
  await textOf(page.getByRole("listitem", { name: "Telegram" })).toMatch(
    /Replies wait until \d+:00\s[AP]M\.\s+Answers to what you write on Telegram still arrive at once/,
  );
  expect(await page.getByLabel("Time zone").locator("option").allInnerTexts()).toEqual(
    expect.arrayContaining(["Asia/Kolkata", "Europe/Kyiv"]),
  );

  await toggle(page, "Telegram").click();
  await textOf(dialog).toMatch(/1 reply waits to go to Telegram.*even if you turn it on again/s);
  await button(dialog, "Cancel").click();
  expect(await toggle(page, "Telegram").isChecked()).toBe(true);

  await button(page, "Edit the rule tag:a").click();
  await textOf(dialog).toContain("1 reply waits to go by this rule");
  await button(dialog, "Cancel").click();
  await button(page, "Remove the rule tag:a").click();
  await textOf(dialog).toMatch(/1 reply waits to go to Telegram.*even if you bring the rule back/s);
  expect(await person.outcomes()).toEqual(["HELD QUIET_HOURS"]);
  await button(dialog, "Remove anyway").click();
  await button(page, "Bring back the rule tag:a").waitFor();
  await expect.poll(() => person.outcomes()).toEqual(["SKIPPED NOT_IN_PUSH_SET"]);

  await button(page.getByRole("listitem", { name: "WhatsApp" }), "Turn on and link").click();
  await page.getByText("within 15 minutes").waitFor();
  await page.getByLabel("Language").selectOption("de");
  await page.getByText("innerhalb von 15 Minuten").waitFor();
  await button(page, "Abmelden").click();
  await page.reload();
  await page.getByRole("heading", { name: "Anmelden" }).waitFor();
});

test("a thread's switch drops a held reply only once the person has agreed", async ({ world, portal }) => {
  const person = await world.person("telegram");
  await person.prefer({ quietHours: quietHoursAroundNow() });
  const threadId = await person.thread({ on: ["telegram"] });
  await world.reply(threadId, "Waits");
  const page = await portal.open(person, `#/threads/${threadId}`);
  await toggle(page, "Telegram").click();
  await textOf(page.getByRole("dialog")).toContain("1 reply waits to go to Telegram");
  expect(await person.outcomes()).toEqual(["HELD QUIET_HOURS"]);
  await button(page, "Turn off anyway").click();
  await expect.poll(() => toggle(page, "Telegram").isChecked()).toBe(false);
  expect(await person.outcomes()).toEqual(["SKIPPED NOT_IN_PUSH_SET"]);
});

test("the list follows a search and the date, and leads to a draft whose thread is gone", async ({ world, portal }) => {
  const person = await world.person();
  const [lodz, other] = [await person.thread({ title: "Łódź" }), await person.thread({ title: "Other" })];
  const page = await portal.open(person, "#/settings", { permissions: ["clipboard-write"] });
  await page.clock.install();
  await page.reload();
  const list = page.getByRole("tabpanel");
  const rename = (id: string, title: string) => person.request(op.UPDATE_THREAD, { input: { id, title } });

  await page.getByRole("searchbox").fill("lodz");
  await textOf(list.locator(".thread-link-title")).toBe("Łódź");
  await rename(lodz, "Kraków");
  await rename(other, "To Lodz");
  await textOf(list.locator(".thread-link-title")).toBe("To Lodz");

  await link(page, "To Lodz").click();
  await composer(page).fill("Half a thought");
  await ask(world, other, { choices: [], freeText: true });
  await page.getByLabel("Your answer").fill("Half an answer");
  await link(page, "Settings").click();
  await person.request(op.DELETE_THREAD, { input: { id: other } });
  await page.getByRole("searchbox").clear();
  await link(page, "Your draft: Half a thought").click();
  await textOf(page.getByRole("article", { name: "Your draft" })).toContain("Half a thought");
  await button(page, "Discard").click();
  await link(page, "Your draft").waitFor({ state: "detached" });
  await link(page, "Questions").click();
  await textOf(page.getByRole("main")).toMatch(/thread was deleted.*Half an answer/s);

  // A field with this many emoji would take most of a second for each key.
  await link(page, "Kraków").click();
  await page.evaluate(() => navigator.clipboard.writeText("😀".repeat(90_000)));
  await composer(page).press("Control+v");
  await textOf(page.getByRole("list", { name: "Files" })).toMatch(/text\.txt\s+360\skB/);
  expect(await composer(page).inputValue()).toBe("");

  await textOf(list.locator("time")).toMatch(/^\d+:\d\d$/);
  await page.clock.fastForward("24:00:00");
  await textOf(list.locator("time")).toMatch(/^\d+ [A-Z]/);
});

test("a phone has room for fingers, new lines, a working Back, and refused files in view", async ({
  world,
  portal,
}) => {
  await world.restart({ THREADCAST_FILE_MAX_MB: "1", THREADCAST_FILE_QUOTA_MB: "1" });
  const person = await world.person("telegram");
  await person.prefer({ locale: "de" });
  const threadId = await person.thread({ title: "Reise" });
  const page = await portal.open(person, "#/", { ...NARROW, hasTouch: true, isMobile: true, colorScheme: "dark" });
  await button(page, "Neuer Thread").click();
  await page.getByRole("dialog").waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await link(page, "Reise").click();
  await button(page, "Aktionen für den Thread").click();
  await page.getByRole("menuitem", { name: "Löschen" }).click();
  await page.getByRole("dialog").waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(page.url()).toContain(threadId);

  const field = page.getByRole("textbox");
  await field.pressSequentially("Eins\nZwei");
  await button(page, "Senden").click();
  await expect.poll(() => person.messages(threadId)).toMatchObject([{ text: "Eins\nZwei" }]);
  await button(page, "Kanäle").click();
  for (const control of [toggle(page, "Telegram"), page.locator(".page-header .icon-button").last()])
    expect((await control.boundingBox()).height).toBeGreaterThanOrEqual(44);
  await page.goBack();

  const attach = (...files: [string, Buffer][]) =>
    page
      .locator("[type=file]")
      .setInputFiles(
        files.map(([name, buffer]) => ({ name, buffer, mimeType: name.endsWith("png") ? "image/png" : "" })),
      );
  await attach(["foto.png", png()], ["a.pdf", pdf(MIB / 2)], ["b.pdf", pdf()], ["c.pdf", pdf()], ["d.pdf", pdf()]);
  await page.locator("canvas.thumbnail").waitFor();
  await attach(["voll.pdf", pdf(MIB * 0.75)]);
  await textOf(page.getByRole("alert")).toMatch(/passt nicht mehr in die 1\sMB/);
  await button(page, "voll.pdf erneut hochladen").waitFor();
  await attach(["gross.pdf", pdf(2 * MIB)]);
  const refusal = page.getByRole("alert").last();
  await textOf(refusal).toMatch(/zu groß\. Die Grenze liegt bei 1\sMB/);
  expect(await button(page, "gross.pdf erneut hochladen").count()).toBe(0);
  const [list, box] = [await page.locator(".draft-files").boundingBox(), await refusal.boundingBox()];
  expect(box.y + box.height).toBeLessThanOrEqual(list.y + list.height);
  expect(await overflowing(page)).toEqual([]);
  await expectAccessible(page, ["dark"]);
});
