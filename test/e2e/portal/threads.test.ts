import { expect } from "vitest";
import * as op from "../../support/operations.ts";
import { button, NARROW, pushRow, test, textOf, toggle, transcript } from "./browser.ts";

test("a thread is made, renamed, archived and deleted, and the list follows", async ({ world, portal }) => {
  const person = await world.person();
  const page = await portal.open(person, "#/");
  const list = page.getByRole("navigation").getByRole("tabpanel");
  const choose = async (name: string) => {
    await button(page, "Thread actions").click();
    await page.getByRole("menuitem", { name }).click();
  };

  await button(page, "New thread").first().click();
  await page.keyboard.type("  <b>Plans</b> ");
  await page.getByLabel("Topics").fill(" tag:a, b \n\ncontext:home\n");
  await button(page, "Create thread").click();
  await textOf(list).toContain("<b>Plans</b>");
  await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe("Message the assistant");
  expect(await person.threads()).toMatchObject([{ title: "<b>Plans</b>", topics: ["tag:a, b", "context:home"] }]);

  await choose("Edit title and topics");
  await page.getByLabel("Title", { exact: true }).fill("Holidays");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("heading", { level: 1 })).toBe("Holidays");

  await choose("Archive");
  await textOf(list).toBe("No threads yet");
  await page.getByRole("tab", { name: "Archived" }).click();
  await textOf(list).toContain("Holidays");

  const address = page.url();
  await choose("Delete");
  await button(page.getByRole("dialog"), "Delete").click();
  await textOf(list).toBe("Nothing is archived");
  await page.goto(address);
  await page.getByText("This thread is not here").waitFor();
});

test("a reply streams in as Markdown, and a failed delivery can be sent again", async ({ world, portal }) => {
  const person = await world.person("telegram");
  const turns = world.assistant.subscribe(op.ON_TURN);
  const page = await portal.open(person, `#/threads/${await person.thread({ on: ["telegram"] })}`);
  await page.getByLabel("Message the assistant").fill("How did it go?");
  await page.keyboard.press("Enter");

  const turn = await turns.next();
  await world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text: "It **passed**" } });
  await textOf(transcript(page).locator("strong")).toBe("passed");
  await button(page, "Stop the reply").waitFor();

  world.providers.telegram.script(() => ({ kind: "messageRefused" }));
  await world.complete(turn, "It passed.");
  const deliveries = page.getByRole("list", { name: "Deliveries" });
  await textOf(deliveries).toContain("Failed");
  await textOf(deliveries).toContain((await person.deliveries())[0].sentence);

  world.providers.telegram.script(() => null);
  await button(page, "Send again").click();
  await textOf(deliveries).toMatch(/Telegram\s+Sent$/);
  await textOf(deliveries).not.toContain("Failed");
  await person.expectPhone("telegram", ["It passed."]);

  await person.toggle((await person.threads())[0].id, "telegram", false);
  await world.reply((await person.threads())[0].id, "Only here");
  await transcript(page).getByText("Not pushed to any channel").click();
  await textOf(transcript(page).getByRole("article").last()).toMatch(/Only here.*Telegram.*WhatsApp.*not linked/s);
});

test("a switch flipped in one tab flips in another, and the rules can take over again", async ({ world, portal }) => {
  const person = await world.person("whatsapp");
  const id = await person.thread();
  const first = await portal.open(person, `#/threads/${id}`);
  const second = await first.context().newPage();
  await second.goto(first.url());
  await textOf(pushRow(second, "WhatsApp")).toContain((await person.row(id, "whatsapp")).decision.sentence);

  await toggle(first, "WhatsApp").press("Space");
  await textOf(pushRow(second, "WhatsApp")).toContain("By hand");
  expect(await toggle(second, "WhatsApp").isChecked()).toBe(true);
  await textOf(pushRow(second, "WhatsApp")).toContain((await person.row(id, "whatsapp")).decision.sentence);
  await textOf(second.getByRole("navigation")).toContain("WhatsApp");

  await button(second, "Follow my rules again").press("Enter");
  await expect.poll(() => toggle(first, "WhatsApp").isChecked()).toBe(false);
  await expect.poll(() => second.evaluate(() => document.activeElement.ariaLabel)).toBe("Where replies go");
});

test("a reply lands on the sandbox phone, and an answer there joins its thread", async ({ world, portal }) => {
  const person = await portal.withPhone("telegram");
  const id = await person.thread();
  const page = await portal.open(person, `#/threads/${id}`);
  const phone = page.getByRole("complementary", { name: "Sandbox phone" });

  await toggle(page, "Telegram").click();
  await textOf(pushRow(page, "Telegram")).toContain("By hand");
  await world.reply(id, "Shall I book it?");
  await button(phone.getByRole("listitem").filter({ hasText: "Shall I book it?" }), "Reply to this message").click();
  await page.keyboard.type("Yes, please");
  await page.keyboard.press("Enter");
  await textOf(transcript(page).getByRole("article", { name: "You" })).toMatch(/Yes, please.*via Telegram/s);
});

test("the page catches up by itself after a restart of the server", async ({ world, portal }) => {
  const person = await world.person("telegram");
  const [id, doomed] = [await person.thread(), await person.thread({ title: "Doomed" })];
  const page = await portal.open(person, `#/threads/${id}`);
  await textOf(page.getByRole("navigation")).toContain("Doomed");
  await page.getByRole("button", { name: "more channels" }).click();
  await toggle(page, "WhatsApp").waitFor();
  await textOf(transcript(page)).toContain("Nothing here yet");
  await page.getByLabel("Message the assistant").fill("Half a thought");

  const { port } = new URL(world.url);
  await world.replica.stop();
  await page.getByText("Reconnecting").waitFor();
  await toggle(page, "WhatsApp").click();
  await page.getByText("The server does not answer").waitFor();
  expect(await toggle(page, "WhatsApp").isChecked()).toBe(false);

  // On another port, where the page cannot hear of it.
  world.use(await world.start());
  await person.toggle(id, "telegram", true);
  await world.reply(id, "While you were away");
  await person.thread({ title: "Made meanwhile" });
  await person.request(op.DELETE_THREAD, { input: { id: doomed } });
  await world.start({ PORT: port });

  await textOf(transcript(page)).toMatch(/While you were away.*Telegram\s+Sent/s);
  await textOf(pushRow(page, "Telegram")).toContain("By hand");
  await textOf(page.getByRole("navigation")).toContain("Made meanwhile");
  await textOf(page.getByRole("navigation")).not.toContain("Doomed");
  await page.getByText("Reconnecting").waitFor({ state: "detached" });
  await page.getByText("The server does not answer").waitFor({ state: "detached", timeout: 1000 });
  expect(await page.getByLabel("Message the assistant").inputValue()).toBe("Half a thought");
});

test("a reply counts as seen only when it is finished, in view and in a visible tab", async ({ world, portal }) => {
  const person = await world.person("telegram");
  await person.prefer({ unseenDelaySeconds: 3600 });
  const id = await person.thread({ on: ["telegram"] });
  const page = await portal.open(person, `#/threads/${id}`, NARROW);
  // A headless tab is always visible.
  const setVisibility = (value: string) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  let marks = 0;
  page.on("request", (request) => request.postData()?.includes("markSeen") && marks++);
  const expectMarks = async (count: number) => {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await world.settled();
    expect(marks).toBe(count);
  };

  const { message } = await world.assistant.request(op.START_REPLY, { input: { threadId: id } });
  await world.assistant.request(op.APPEND_REPLY, { input: { id: message.id, text: "First" } });
  await textOf(transcript(page)).toContain("First");
  await expectMarks(0);

  await setVisibility("hidden");
  await world.complete({ reply: message }, "First\n\n".repeat(60));
  await textOf(transcript(page)).toContain("Waiting");
  await expectMarks(0);
  await setVisibility("visible");
  await expect.poll(() => person.outcomes()).toEqual(["SKIPPED SEEN_IN_PORTAL"]);

  await transcript(page).evaluate((log) => log.scrollTo({ top: -log.scrollHeight }));
  await world.reply(id, "Second");
  await textOf(transcript(page)).toMatch(/Second.*Waiting/s);
  await expectMarks(1);
  await page.getByText("Second").scrollIntoViewIfNeeded();
  await expect.poll(() => person.outcomes()).toEqual(["SKIPPED SEEN_IN_PORTAL", "SKIPPED SEEN_IN_PORTAL"]);
});
