import * as a from "../../approvals/support.ts";
import { button, test, textOf, transcript } from "./browser.ts";

test("an approver's card follows the count, and says who approved", async ({ world, portal }) => {
  const [ada, bob, cy] = await Promise.all(["Ada", "<b>Bob</b>", "Cy"].map((name) => a.approver(world, name)));
  const approval = await a.request(world, [ada, bob, cy], { quorum: 3 });
  const page = await portal.open(ada, `#/threads/${(await a.questionOf(world, ada, approval)).threadId}`);
  const card = transcript(page).locator(".question");
  await textOf(card.getByRole("status")).toContain("0 of 3 approvals · Waiting for Ada, <b>Bob</b> and Cy");
  await a.vote(world, bob, approval);
  await textOf(card.getByRole("status")).toContain("1 of 3 approvals · So far: <b>Bob</b> · Waiting for Ada and Cy");

  await button(card, "Add a comment").click();
  await textOf(card).toContain("An approval counts in full");
  const [comment, noCondition] = [card.getByRole("textbox"), card.getByLabel("My comment is no condition")];
  await comment.fill("Fine");
  await noCondition.check();
  await comment.fill("Fine, but only on staging");
  await button(card, "Approve").click();
  await page.getByText("Nothing was sent").first().waitFor();
  await comment.fill("I checked the migration");
  await noCondition.check();
  await button(card, "Approve").click();
  await textOf(card.locator("blockquote")).toContain("I checked the migration");
  await textOf(card.getByRole("status")).toMatch(/2 of 3 approvals.*Waiting for Cy.*Answered: Approve/s);
  await a.vote(world, cy, approval);
  await textOf(card.getByRole("status")).toContain("Approved by <b>Bob</b>, Ada and Cy");
  await ada.prefer({ locale: "de" });
  await textOf(page.locator(".question").getByRole("status")).toContain("Genehmigt von <b>Bob</b>, Ada und Cy");
});
