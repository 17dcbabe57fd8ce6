import { buffer } from "node:stream/consumers";
import { unzipSync } from "fflate";
import { expect } from "vitest";
import { button, pushRow, test, textOf, toggle } from "./browser.ts";

test("a cancelled code links nothing, the next one links by itself, and unlinking undoes it", async ({
  world,
  portal,
}) => {
  const person = await world.person();
  const page = await portal.open(person, "#/settings");
  const card = page.getByRole("listitem", { name: "Telegram" });
  await button(card, "Turn on and link").click();
  const cancelled = await card.getByRole("code").innerText();
  await button(card, "Cancel").click();
  await button(card, "Turn on and link").waitFor();
  await person.write("telegram", cancelled);
  await person.expectPhone("telegram", [expect.stringContaining("wrong, used or expired")]);

  await button(card, "Turn on and link").click();
  await card.getByRole("img", { name: "QR code" }).waitFor();
  expect(await page.getByText("Sandbox").count()).toBe(0);
  expect(await card.getByRole("link", { name: "Open in Telegram" }).getAttribute("href")).toContain("?start=");
  await person.write("telegram", await card.getByRole("code").innerText());
  await textOf(card).toContain(person.address("telegram"));
  expect(await card.getByRole("code").count()).toBe(0);
  expect(await toggle(page, "Telegram").isChecked()).toBe(true);

  await card.getByLabel("Take my messages from here").uncheck();
  await expect
    .poll(async () => (await person.request("{ me { channels { address reachable acceptsInbound } } }")).channels)
    .toContainEqual({ address: person.address("telegram"), reachable: true, acceptsInbound: false });

  await button(card, "Unlink").click();
  await button(page.getByRole("dialog"), "Unlink").click();
  await button(card, "Turn on and link").waitFor();
  expect((await person.setting("telegram")).address).toBeNull();
});

test("the right code after five wrong ones makes the page say to wait", async ({ world, portal }) => {
  const person = await world.person();
  const card = (await portal.open(person, "#/settings")).getByRole("listitem", { name: "Telegram" });
  await button(card, "Turn on and link").click();
  const code = await card.getByRole("code").innerText();
  for (const message of [...Array(5).fill("LINK 2222-2222"), code]) await person.write("telegram", message);
  await textOf(card.getByRole("alert")).toMatch(/too many wrong codes.*\d:\d\d/s);
  expect(await card.innerText()).not.toContain("Waiting for your message");
});

test("a rule is previewed, routes its topic, warns when it cannot match, and is removed", async ({ world, portal }) => {
  const person = await world.person("whatsapp", "telegram");
  await person.thread({ title: "Groceries", topics: ["tag:home"] });
  const id = await person.thread({ title: "Outage", topics: ["tag:urgent"] });
  const page = await portal.open(person, "#/settings");
  const dialog = page.getByRole("dialog");
  const outage = page.getByRole("link", { name: "Outage" });

  await button(page, "Add rule").click();
  await button(dialog, "tag:urgent").click();
  await textOf(dialog.getByRole("region", { name: "Threads that match" }).getByRole("listitem")).toMatch(/^\s*Outage$/);
  await dialog.getByLabel("Channel").selectOption("Telegram");
  await button(dialog, "Save").click();
  await textOf(outage).toContain("Telegram");

  await outage.click();
  await textOf(pushRow(page, "Telegram")).toContain("Rule tag:urgent");
  await world.reply(id, "The site is down");
  await person.expectPhone("telegram", ["The site is down"]);

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Edit the rule tag:urgent").click();
  await dialog.getByLabel("Topic", { exact: true }).fill("colour:red");
  await page.keyboard.press("Enter");
  await textOf(dialog).toContain("“colour:red” matches nothing");
  await button(dialog, "Save anyway").click();
  await textOf(page.getByRole("region", { name: "Rules" })).toContain("This rule matches nothing");
  await textOf(outage).toContain("Portal only");

  await button(page, "Remove the rule colour:red").click();
  await expect.poll(async () => (await person.request("{ me { rules { id } } }")).rules).toEqual([]);
});

test("quiet hours change the panel's sentence and hold a reply until they are off, and come back as they were", async ({
  world,
  portal,
}) => {
  const person = await world.person("telegram");
  const id = await person.thread({ on: ["telegram"] });
  const chat = await portal.open(person, `#/threads/${id}`);
  await textOf(pushRow(chat, "Telegram")).toContain("go to Telegram");
  const settings = await chat.context().newPage();
  await settings.goto(`${world.url}/#/settings`);
  const inHours = (hours: number) =>
    new Date(Date.now() + hours * 3_600_000).toLocaleTimeString("en-GB", {
      timeZone: "Europe/Zurich",
      timeStyle: "short",
    });
  const [from, until] = [inHours(-2), inHours(2)];

  await toggle(settings, "Quiet hours").click();
  await settings.getByLabel("From", { exact: true }).fill(from);
  await settings.getByLabel("Until").fill(from);
  await textOf(settings.getByRole("alert")).toContain("must end at another time");
  await settings.getByLabel("Until").fill(until);
  await button(settings, "Save").click();
  await textOf(pushRow(chat, "Telegram")).toContain(`Replies wait until ${until}`);

  await world.reply(id, "Good morning");
  await textOf(chat.getByRole("list", { name: "Deliveries" })).toMatch(/Waiting.*quiet hours/s);
  await toggle(settings, "Digest").click();
  await expect
    .poll(() => person.request("{ me { preferences { digest } } }"))
    .toEqual({ preferences: { digest: true } });
  for (const text of ["Two", "Three", "Four"]) await world.reply(id, text);
  await toggle(settings, "Quiet hours").click();
  await textOf(chat.getByRole("list", { name: "Deliveries" })).toMatch(
    /^(Telegram\s+In a digest\s+){3}Telegram\s+Sent$/,
  );

  await toggle(settings, "Quiet hours").click();
  expect(await settings.getByLabel("Until").inputValue()).toBe(until);

  await settings.getByLabel("Wait before pushing").selectOption("2 minutes");
  await settings.getByLabel("Fallback channel").selectOption("WhatsApp");
  await button(settings, "Save").click();
  await expect.poll(() => person.prefer({})).toMatchObject({ unseenDelaySeconds: 120, fallbackChannel: "whatsapp" });
});

test("the portal and the server's sentences follow the person's language", async ({ world, portal }) => {
  const person = await world.person();
  const id = await person.thread({ on: ["telegram"] });
  await world.reply(id, "Hello");
  const page = await portal.open(person, "#/settings");
  await page.getByLabel("Language").selectOption("Deutsch");
  await page.getByRole("heading", { name: "Einstellungen" }).waitFor();
  expect(await page.locator("html").getAttribute("lang")).toBe("de");

  await page.goto(`${world.url}/#/threads/${id}`);
  await textOf(page.getByRole("list", { name: "Zustellungen" })).toMatch(/Nicht gesendet.*nicht verknüpft/s);
  await person.prefer({ locale: "ja" });
  await textOf(page.getByRole("list", { name: "Deliveries" })).toMatch(/Not sent.*not linked/s);
  await person.prefer({ locale: "de-CH" });
  await textOf(pushRow(page, "Telegram")).toMatch(/ist nicht verknüpft.*Von Hand/s);
});

test("a double click removes one rule, which can be brought back, and a copy is refused", async ({ world, portal }) => {
  const person = await world.person("telegram");
  for (const topic of ["tag:a", "tag:b"]) await person.rule(topic, "telegram");
  const topics = async () => (await person.request("{ me { rules { topic } } }")).rules.map(({ topic }) => topic);
  const page = await portal.open(person, "#/settings");

  await button(page, "Remove the rule tag:a").hover();
  await page.mouse.down();
  await page.mouse.up();
  await expect.poll(topics).toEqual(["tag:b"]);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, "Bring back the rule tag:a").press("Enter");
  await expect.poll(topics).toEqual(["tag:b", "tag:a"]);

  await button(page, "Edit the rule tag:b").click();
  await page.getByLabel("Topic", { exact: true }).fill("TAG: a");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("dialog").getByRole("alert")).toContain("That rule exists");
});

test("a new person starts in their browser's language and zone, and edits wait for Save", async ({ world, portal }) => {
  const person = await world.person("telegram");
  const id = await person.thread({ on: ["telegram"] });
  const page = await portal.open(person, "#/settings", { locale: "de-CH", timezoneId: "Asia/Tokyo" });
  await page.getByRole("button", { name: "weitere Kanäle" }).click();
  await page.getByRole("heading", { name: "E-Mail" }).waitFor();
  expect(await page.getByText("Email").count()).toBe(0);
  expect(await person.prefer({})).toMatchObject({ locale: "de-CH", timeZone: "Asia/Tokyo" });

  const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
  await person.prefer({ timeZone: "UTC", quietHours: { from: inHours(-1), until: inHours(1) } });
  await world.reply(id, "Held");
  await page.getByText("Diese Zeiten gelten in UTC").waitFor();
  await page.getByLabel("Zeitzone").pressSequentially("Asia/Se");
  await page.goto(`${world.url}/#/threads/${id}`);
  await textOf(page.getByRole("list", { name: "Zustellungen" })).toContain("(Zeitzone: UTC)");
  expect(await person.outcomes()).toEqual(["HELD QUIET_HOURS"]);

  await person.prefer({ unseenDelaySeconds: 15 });
  await page.getByRole("link", { name: "Nicht gespeicherte Änderungen" }).click();
  await button(page, "Speichern").click();
  await expect.poll(() => person.prefer({})).toMatchObject({ timeZone: "Asia/Seoul", unseenDelaySeconds: 15 });
});

test("a person downloads their data", async ({ world, portal }) => {
  const person = await world.person();
  await world.reply(await person.thread(), "Worth keeping");
  const page = await portal.open(person, "#/settings");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download my data").click()]);
  const files = unzipSync(await buffer(await download.createReadStream()));
  expect(Buffer.concat(Object.values(files)).toString()).toContain("Worth keeping");
});
