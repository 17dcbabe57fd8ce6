import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { prune } from "../../../src/engine/operator/retention.ts";
import { Endpoint, PUT_WEBHOOK } from "../../support/endpoint.ts";
import type { World } from "../../support/world.ts";
import { button, NARROW, test, textOf } from "./browser.ts";
import { overflowing } from "./screen.ts";

const dialog = (page: Page) => page.getByRole("dialog").last();
const rowOf = (page: Page, section: string, text: string) =>
  page.getByRole("region", { name: section, exact: true }).getByRole("listitem").filter({ hasText: text });

async function openAsAdmin(world: World, portal, view: string): Promise<Page> {
  const page = await portal.visit(`#token=${await world.token("olga", "admin")}`, NARROW);
  await page.getByRole("navigation").waitFor();
  await page.goto(`${world.url}/#/operator/${view}`);
  return page;
}

/** Opens a form, fills in its fields by their labels, and saves it. */
async function save(opener: Locator, fields: Record<string, string | boolean>) {
  const form = dialog(opener.page());
  await opener.click();
  for (const [label, value] of Object.entries(fields)) {
    const field = form.getByLabel(label, { exact: true });
    await (typeof value === "string" ? field.fill(value) : field.setChecked(value));
  }
  await button(form, "Save").click();
}

async function confirm(row: Locator, action: string) {
  await button(row, action).click();
  await button(dialog(row.page()), action).click();
}

async function takeSecret(page: Page) {
  const secret = await page.locator(".secret code").innerText();
  expect(await overflowing(page)).toEqual([]);
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  return secret;
}

test("an admin adds, edits and deletes a gateway, and edits an assistant", async ({ world, portal }) => {
  await world.admin.request('mutation { putAssistant(input: { id: "travel" }) { assistant { id } } }');
  const page = await openAsAdmin(world, portal, "settings");
  await save(button(rowOf(page, "Named assistants", "travel"), "Edit"), {
    "Name for people": "Travel desk",
    "Anyone may start a thread with it": true,
  });
  await textOf(rowOf(page, "Named assistants", "Travel desk")).toMatch(/Offered to\s+Everyone/);

  await save(button(page, "Add a hosted channel"), { Id: "telegram", "Name for people": "Mine" });
  await page.getByText("The id telegram is in use.").waitFor();
  await button(dialog(page), "Cancel").click();
  await save(button(page, "Add a hosted channel"), { Id: " tickets ", "Name for people": "Tickets" });
  await save(button(page, "Add a gateway"), { Id: "desk", URL: `${world.url}/one`, Tickets: true });
  const stored = () => world.sql("select url, channels, secret from gateway");
  const secret = await takeSecret(page);
  const gateway = rowOf(page, "Gateways", "desk");
  await save(button(gateway, "Edit"), { URL: `${world.url}/two` });
  await textOf(gateway).toContain("/two");
  expect(await stored()).toEqual([{ url: `${world.url}/two`, channels: ["tickets"], secret }]);

  // The server makes the change, and its answer is lost.
  await page.route("**/graphql", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await confirm(gateway, "New secret");
  await textOf(dialog(page)).toContain("The change may have been made");
  await page.goBack();
  await textOf(dialog(page)).toContain("Closing does not take it back");
  await button(dialog(page), "New secret").click();
  const renewed = await takeSecret(page);
  expect(await stored()).toMatchObject([{ secret: renewed }]);
  await confirm(gateway, "Delete");
  await page.getByText("There is no gateway.").waitFor();

  // The dialogs have left nothing in the history.
  await page.waitForFunction(() => history.state === null);
  await page.goBack();
  await textOf(page.getByRole("heading", { level: 1 })).toBe("Overview");
});

test("an admin edits a webhook, pauses it, resumes it after its events expired, and deletes it", async ({
  world,
  portal,
}) => {
  const endpoint = await Endpoint.start();
  world.defer(endpoint.close);
  const input = { id: "audit", url: endpoint.url, types: ["token.revoked"] };
  await world.admin.request(PUT_WEBHOOK, { input });
  const person = await world.person("telegram");
  const page = await openAsAdmin(world, portal, "settings");
  const webhook = rowOf(page, "Webhooks", "audit");
  await confirm(webhook, "New secret");
  endpoint.secret = await takeSecret(page);
  await save(button(webhook, "Edit"), { "token.revoked": false, "message.received": true });
  await textOf(webhook).toMatch(/Events\s+message\.received\s/);
  await button(webhook, "Pause").click();
  await textOf(webhook.locator(".status")).toBe("Paused");

  await person.write("telegram", "Expires");
  await world.settled();
  await world.admin.request("{ eventCursors { latest } }");
  await world.advance("31 days");
  await prune(world.replica.core, new AbortController().signal);
  await button(webhook, "Resume").click();
  await textOf(dialog(page)).toContain("Resume audit without the events that expired?");
  await button(dialog(page), "Resume").click();
  await textOf(webhook.locator(".status")).toBe("On");
  await person.write("telegram", "Arrives");
  await expect.poll(() => endpoint.taken).toMatchObject([{ type: "message.received" }]);

  await confirm(webhook, "Delete");
  await page.getByText("There is no webhook.").waitFor();
});

test("a person's page has their messages that wait or were rejected, and handles a failed one again", async ({
  world,
  portal,
}) => {
  const person = await world.person("telegram");
  await world.sql("alter table message add constraint poison check (text <> 'poison')");
  await person.write("telegram", "poison");
  const page = await openAsAdmin(world, portal, `people?id=${person.id}`);
  await expect
    .poll(async () => {
      await world.sql("update inbound_event set due_at = now() where due_at > now()");
      world.replica.core.hints.publish(["inbox"]);
      return world.sql("select from inbound_event where outcome = 'REJECTED'");
    })
    .toHaveLength(1);
  await world.settled();
  world.logs.length = 0;

  await world.sql("alter table message drop constraint poison");
  await button(page, "Handle again").click();
  await textOf(page.getByRole("region", { name: "Turns" })).toContain("Waits for an assistant");
  expect(await button(page, "Handle again").count()).toBe(0);

  for (const [holdWhileOff, shown] of [
    [false, /^Rejected\s+The channel was switched off/],
    [true, /^Waits\s+The channel is switched off/],
  ] as const) {
    await world.configure("telegram", { enabled: false, holdWhileOff });
    await person.write("telegram", "Anybody there?");
    await textOf(rowOf(page, "Inbound events", "Telegram").first()).toMatch(shown);
  }
});
