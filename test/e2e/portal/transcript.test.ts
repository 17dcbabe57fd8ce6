import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { ANSWER, ask } from "../../questions/support.ts";
import { noise, upload } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import { button, composer, link, NARROW, send, test, textOf, transcript } from "./browser.ts";
import { expectAccessible, overflowing } from "./screen.ts";

const articles = (page: Page) => transcript(page).getByRole("article");

function isInView(element: Locator) {
  return expect.poll(async () => {
    const { y } = await element.boundingBox();
    return y > 0 && y < element.page().viewportSize().height;
  });
}

test("a long thread opens with its last answer, its running reply and a way to its open question", async ({
  world,
  portal,
}) => {
  const person = await world.person();
  const threadId = await person.thread({ title: "Release" });
  const start = async () => (await world.assistant.request(op.START_REPLY, { input: { threadId } })).message;
  const [slow, running] = [await start(), await start()];
  const question = await ask(world, threadId, { text: "Ship it?" });
  for (let number = 1; number <= 55; number++) await world.reply(threadId, `Post ${number}.`);
  await world.complete({ reply: slow }, "The final answer");
  await world.assistant.request(op.APPEND_REPLY, { input: { id: running.id, text: "Still writing" } });

  const page = await portal.open(person, `#/threads/${threadId}`, NARROW);
  await textOf(transcript(page)).toMatch(/Post 55\..*The final answer.*Still writing/s);
  expect(await articles(page).count()).toBe(50);
  await button(page, "Stop the reply").waitFor();
  await button(page, "To the open question").waitFor();
  expect(await overflowing(page)).toEqual([]);
  await expectAccessible(page);

  // The replies that began before the page are followed like the others, also across a lost connection.
  await world.restart();
  await world.complete({ reply: running }, "Written at last");
  await textOf(articles(page).last()).toContain("Written at last");
  await button(page, "To the open question").click();
  await isInView(page.getByText("Ship it?")).toBe(true);
  await button(page, "To the open question").waitFor({ state: "detached" });

  await page.goto(`${world.url}/#/questions`);
  await link(page, "Release").click();
  await isInView(transcript(page).getByText("Ship it?")).toBe(true);
  await person.request(ANSWER, { input: { id: question.id, choiceId: "yes", text: "But not on <b>Friday</b>" } });
  await textOf(page.locator("form.question")).toMatch(/But not on <b>Friday<\/b>\s+Answered: Yes/);
});

test("the reader's place holds while long texts are laid out and replies arrive", async ({ world, portal }) => {
  const person = await world.person();
  const threadId = await person.thread();
  // Short paragraphs and tables are much higher than their length suggests.
  const long = (number: number) => `## Part ${number}\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\nA line.\n\n`.repeat(150);
  for (let number = 1; number <= 12; number++) await world.reply(threadId, long(number));
  const page = await portal.open(person, "#/questions");
  await link(page, "A thread").waitFor();

  // In the first frame, every piece still has its guessed height.
  const movedPx = await page.evaluate(async (threadId) => {
    const drawn = async (count: number) => {
      do await new Promise(requestAnimationFrame);
      while (document.querySelectorAll(".log article").length < count);
    };
    location.hash = `#/threads/${threadId}`;
    await drawn(1);
    const last = [...document.querySelectorAll(".log article")].at(-1);
    const before = last.getBoundingClientRect().bottom;
    document.querySelector(".log").scrollBy({ top: -300 });
    await drawn(12);
    return last.getBoundingClientRect().bottom - before;
  }, threadId);
  expect(movedPx).toBeCloseTo(300, -1);

  /** Scrolls up, and returns how far a line that was in view has moved on screen once the page is at rest. */
  const scrollUp = (byPx: number) =>
    transcript(page).evaluate(async (log, byPx) => {
      const frames = async (count: number) => {
        while (count-- > 0) await new Promise(requestAnimationFrame);
      };
      await frames(2);
      const { x, y, width } = log.getBoundingClientRect();
      const line = [100, 110, 120, 130, 140, 150]
        .map((down) => document.elementFromPoint(x + width / 2, y + down))
        .find((element) => element.matches("h2, p, figure, table *"));
      const before = line.getBoundingClientRect().top;
      log.scrollBy({ top: -byPx });
      await frames(3);
      return line.getBoundingClientRect().top - before;
    }, byPx);
  for (let step = 0; step < 15; step++) expect(await scrollUp(500)).toBeCloseTo(500, -1);

  const read = articles(page).nth(-2).getByRole("heading").last();
  await read.scrollIntoViewIfNeeded();
  await scrollUp(0);
  const anchor = await read.elementHandle();
  const { y } = await anchor.boundingBox();
  await world.reply(threadId, long(13));
  await button(page, "New reply").waitFor();
  await scrollUp(0);
  expect(Math.abs((await anchor.boundingBox()).y - y)).toBeLessThan(2);
});

test("a message says when it waits behind another channel's turn, and when a stop has dropped it", async ({
  world,
  portal,
}) => {
  const person = await world.person("telegram");
  const turns = world.assistant.subscribe(op.ON_TURN);
  await person.write("telegram", "Run the checks");
  const turn = await turns.next();
  await world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text: "Step 1" } });
  const page = await portal.open(person, `#/threads/${turn.thread.id}`);
  await send(page, "Skip step 4");
  await textOf(transcript(page)).toMatch(/Skip step 4.*waits until the assistant has answered .* via Telegram/s);
  expect(await button(page, "Stop the reply").innerText()).toContain("Stop");

  await send(page, " /STOP ");
  await textOf(articles(page).filter({ hasText: "Skip step 4" })).toContain("Stopped before it was answered");
  await textOf(articles(page).last()).toMatch(/Step 1\s+You stopped this reply\.$/);
  expect(await composer(page).inputValue()).toBe("");
  await button(page, "Stop the reply").waitFor({ state: "detached" });
  await send(page, "/stop");
  await page.getByText("Nothing is running in this thread").waitFor();
  expect(await person.messages(turn.thread.id)).toHaveLength(3);

  // Telegram takes no empty file.
  await world.reply(turn.thread.id, "The log", {
    attachments: [await upload(world, turn.thread.id, "a.bin", noise(0))],
  });
  await textOf(articles(page).last()).toMatch(/Sent\s+without 1 file\s+.*could not take 1 of this reply's files/s);
});
