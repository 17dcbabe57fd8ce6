import { expect } from "vitest";
import { png } from "../../support/files.ts";
import { World } from "../../support/world.ts";
import { button, link, test, textOf, transcript } from "./browser.ts";

// biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern.
test.override("world", async ({}, { onCleanup }) => {
  const world = await World.create({ channels: ["email", "telegram"] });
  onCleanup(() => world.close());
  return world;
});

const INVOICE = `| Description | Quantity | Price | Total |
|---|---|---|---|
| Maintenance | 12 | 1,249.00 | 14,988.00 |`;

test("a sandbox phone sends a code once, keeps numbers whole, and shows what an answer quotes", async ({
  world,
  portal,
}) => {
  const person = await portal.withPhone();
  const page = await portal.open(person, "#/settings");
  const phone = page.getByRole("complementary", { name: "Sandbox phone" });
  const written = () => world.providers.email.chats.all().filter(({ author }) => author === "person");

  await button(page.getByRole("listitem", { name: "Email" }), "Turn on and link").click();
  await button(page, "Send from the sandbox phone").dblclick();
  await textOf(phone).toContain("now linked");
  expect(written()).toHaveLength(1);

  await world.reply(await person.thread({ on: ["email"] }), INVOICE);
  const linesOf = (cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  };
  expect(await phone.getByRole("cell", { name: "14,988.00" }).evaluate(linesOf)).toBe(1);

  await button(phone.getByRole("listitem").filter({ hasText: "Maintenance" }), "Reply to this message").click();
  await page.keyboard.type("Pay it");
  await page.keyboard.press("Enter");
  await textOf(phone.getByRole("listitem").filter({ hasText: "Pay it" })).toContain("Maintenance");
});

test("a photo from a chat is shown with its caption, and without the line that names it", async ({ world, portal }) => {
  const person = await world.person("telegram");
  const files = [{ name: "desk.png", contentType: "image/png", bytes: png(), shownAs: "image" }];
  for (const caption of ["", "My desk"]) await person.write("telegram", caption, { files });
  const page = await portal.open(person, "#/");
  await link(page, "My desk").click();
  await expect.poll(() => transcript(page).locator("img").count()).toBe(2);
  expect(await transcript(page).locator(".bubble").allInnerTexts()).toEqual(["My desk"]);
});
