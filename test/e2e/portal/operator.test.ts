import { readFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { REQUEST } from "../../approvals/support.ts";
import { ask } from "../../questions/support.ts";
import { Endpoint, PUT_WEBHOOK } from "../../support/endpoint.ts";
import { failNext } from "../../support/gate.ts";
import type { World } from "../../support/world.ts";
import { button, link, NARROW, test, textOf } from "./browser.ts";
import { expectAccessible, overflowing, tabTo } from "./screen.ts";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const dialog = (page: Page) => page.getByRole("dialog");
const rows = (page: Page) => page.getByRole("main").getByRole("listitem");
const signedIn = async (world: World, scope: string) => `#token=${await world.token("olga", scope)}`;

async function press(control: Locator) {
  await tabTo(control);
  await control.page().keyboard.press("Enter");
}

test("by keyboard, an operator finds why a reply did not arrive in an outage, and sends it again", async ({
  world,
  portal,
}) => {
  const person = await portal.withPhone("telegram");
  const thread = await person.thread({ title: "Private title", on: ["telegram"] });
  const page = await portal.visit(await signedIn(world, "admin"));
  const setOutage = (label: string) =>
    Promise.all([page.waitForResponse("**/outages/telegram/*"), page.getByLabel("Telegram").selectOption(label)]);
  const attention = region(page, "Needs attention");
  await textOf(attention).toContain("Nothing needs your attention");

  await setOutage("Is down");
  await world.reply(thread, "Private reply");
  await textOf(attention).toContain("Telegram cannot be reached");
  await world.advance("25 hours");
  await textOf(attention).toContain("Replies did not get through on Telegram");
  await setOutage("Works");

  await press(link(page, "People"));
  await tabTo(page.getByRole("searchbox", { name: "Id or address" }));
  await page.keyboard.type(` ${person.address("telegram")}\n`);
  await press(link(page, person.id));
  const replies = region(page, "Replies");
  await textOf(replies).toContain("It waited too long and expired");
  await press(button(replies, "History"));
  await textOf(dialog(page)).toContain("The provider could not be reached");
  const shown = await page.locator("body").innerText();
  for (const secret of ["Private", person.address("telegram")]) expect(shown + page.url()).not.toContain(secret);
  await page.keyboard.press("Escape");

  await press(button(replies, "Retry"));
  await textOf(replies.locator(".status")).toBe("Sent");
  await person.expectPhone("telegram", [expect.stringContaining("Private reply")]);
  await press(link(page, "Overview"));
  await textOf(attention).toContain("Nothing needs your attention");
  await textOf(region(page, "Channels").getByRole("listitem").filter({ hasText: "Telegram" })).toMatch(
    /Working.*Sent 1\s+Held 1\s+Failed 1/s,
  );
});

test("an admin retries what matches, changes settings, saves the record and erases", async ({ world, portal }) => {
  const person = await world.person("telegram", "whatsapp");
  const thread = await person.thread({ on: ["telegram", "whatsapp"] });
  const refusals = [{ kind: "messageRefused" }, { kind: "messageRefused" }];
  for (const channel of ["telegram", "whatsapp"]) failNext(world.providers[channel], ...refusals);
  for (const text of ["one", "two"]) await world.reply(thread, text);
  const page = await portal.visit(await signedIn(world, "admin"));

  await link(page, "Deliveries").first().click();
  await page.getByLabel("State").selectOption("Can be retried");
  await expect.poll(() => rows(page).count()).toBe(4);
  await page.getByLabel("Before").fill("2020-01-01T10:00");
  await textOf(page.getByRole("main")).toContain("No delivery matches");
  expect(page.url()).toContain("until=2020-01-01T09%3A00");
  await page.goBack();
  await page.getByLabel("Channel").selectOption("Telegram");
  await button(page, "Retry all that match").click();
  await button(dialog(page), "Retry all that match").click();
  await textOf(page.getByRole("main")).toContain("Queued again: 2.");
  await person.expectPhone("telegram", [expect.stringContaining("one"), expect.stringContaining("two")]);
  expect(await person.deliveries({ channelId: "whatsapp", retryable: true })).toHaveLength(2);

  await link(page, "Settings").click();
  const telegram = rows(page).filter({ hasText: "Telegram" });
  await button(telegram, "Edit").click();
  await dialog(page).getByLabel("Messages a second").fill("2.5");
  await button(dialog(page), "Save").click();
  await textOf(telegram).toMatch(/Messages a second\s+2\.5/);
  // What was not touched goes on following its default.
  expect(await world.sql("select drafts, idle_seconds from channel where id = 'telegram'")).toEqual([
    { drafts: null, idle_seconds: null },
  ]);

  const endpoint = await Endpoint.start();
  world.defer(endpoint.close);
  await button(page, "Add a webhook").click();
  await dialog(page).getByLabel("Id", { exact: true }).fill("=1+1");
  await dialog(page).getByLabel("URL").fill(endpoint.url);
  await dialog(page).getByLabel("person.erased").check();
  await button(dialog(page), "Save").click();
  endpoint.secret = await dialog(page).locator("code").innerText();
  await page.keyboard.press("Escape");

  await link(page, "Record").click();
  await page.getByLabel("Kind").selectOption("Settings");
  await textOf(rows(page).first()).toMatch(/Setting changed\s+Webhook\s+=1\+1\s+By\s+olga/);
  // More than a page of the API.
  await world.sql(
    "insert into event (type, data) select type, data from event, generate_series(1, 250) where data ->> 'targetId' = '=1+1'",
  );
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download as CSV").click()]);
  const saved = parse<Record<string, string>>(await readFile(await download.path()), { bom: true, columns: true });
  expect(saved.map(({ targetId }) => targetId)).toEqual([...Array(251).fill("'=1+1"), "telegram"]);

  await page.goto(`${world.url}/#/operator/people?id=${person.id}`);
  await button(page, "Revoke tokens").click();
  await button(dialog(page), "Revoke tokens").click();
  await textOf(page.getByRole("main")).toContain("Their tokens are revoked.");
  await expect(person.threads()).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  await button(page, "Erase person").click();
  await button(dialog(page), "Erase person").click();
  await textOf(page.getByRole("main")).toContain("the person has been erased");
  await expect.poll(() => endpoint.taken).toMatchObject([{ type: "person.erased", actorId: "olga" }]);
});

test("every view fits 320 px in German and is accessible, and an observer has no buttons", async ({
  world,
  portal,
}) => {
  const person = await world.person("telegram");
  const thread = await person.thread({ on: ["telegram"] });
  failNext(world.providers.telegram, { kind: "messageRefused" });
  await ask(world, thread);
  const approval = { key: "deploy", threadKey: "deploys", text: "Deploy?", approvers: [{ personId: person.id }] };
  await world.assistant.request(REQUEST, { input: approval });
  await world.host(["tickets"]);
  await world.admin.request('mutation { putAssistant(input: { id: "travel" }) { assistant { id } } }');
  const input = { id: "audit", url: `${world.url}/secret-path`, types: ["token.revoked"] };
  await world.admin.request(PUT_WEBHOOK, { input });
  await world.settled();

  const views = {
    overview: "Antworten kamen auf Telegram nicht durch",
    deliveries: "Der Anbieter lehnte diese Nachricht ab",
    [`people?id=${person.id}`]: "Der Anbieter lehnte diese Nachricht ab",
    record: "Freigabe angefragt",
    settings: "token.revoked",
  };
  const admin = await portal.visit(await signedIn(world, "admin"), { ...NARROW, locale: "de-CH" });
  const observer = await portal.visit(await signedIn(world, "observer"), { locale: "de-CH" });
  const observersButtons = new Set<string>();
  for (const [view, text] of Object.entries(views)) {
    for (const page of [admin, observer]) {
      await page.goto(`${world.url}/#/operator/${view}`);
      await textOf(page.getByRole("main")).toContain(text);
    }
    expect(await overflowing(admin), view).toEqual([]);
    await expectAccessible(admin);
    for (const name of await observer.getByRole("main").getByRole("button").allInnerTexts())
      observersButtons.add(name.trim());
  }
  expect([...observersButtons]).toEqual(["Verlauf", "Als CSV herunterladen"]);
  expect(await observer.getByRole("main").innerText()).not.toContain("secret-path");

  await button(admin, "Bearbeiten").first().click();
  await dialog(admin).waitFor();
  expect(await overflowing(admin)).toEqual([]);
  await expectAccessible(admin);
});

test("only an operator who opens the page downloads any of it", async ({ world, portal }) => {
  const person = await world.person();
  const hasItsCode = (page: Page) =>
    page.evaluate(async () => {
      const assets = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/assets/"));
      const all = (await Promise.all(assets.map(async ({ name }) => (await fetch(name)).text()))).join();
      return ["Needs attention", "waitingSince", ".chart-bars"].map((piece) => all.includes(piece));
    });
  const page = await portal.open(person, "#/operator");
  await link(page, "Settings").first().waitFor();
  expect(await link(page, "Operations").count()).toBe(0);
  expect(await hasItsCode(page)).toEqual([false, false, false]);

  await page.goto(`${world.url}/#operator&token=${await world.token(person.id, "person admin")}`);
  await region(page, "Needs attention").waitFor();
  expect(await hasItsCode(page)).toEqual([true, true, true]);
  await link(page, "Back to threads").click();
  await link(page, "Operations").click();
  await region(page, "Needs attention").waitFor();
});
