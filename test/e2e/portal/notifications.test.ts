import { chromium } from "playwright-core";
import { expect } from "vitest";
import { createClient } from "../../../src/client/index.ts";
import { CHROMIUM, findProgram } from "../../support/browsers.ts";
import { testWith } from "../../support/world.ts";
import { button, textOf } from "./browser.ts";

// The headless shell has no notifications.
const executablePath = findProgram("chromium", "chromium-browser", "google-chrome");
const test = testWith({ channels: ["browser"], start: false }).skipIf(!executablePath);

/** Chromium subscribes only at Google's service, so the page is given the sandbox's subscription instead. */
function subscribeAtSandbox({ endpoint, p256dh, auth }) {
  const subscription = {
    endpoint,
    toJSON: () => ({ keys: { p256dh, auth } }),
    unsubscribe: async () => localStorage.removeItem("isSubscribed"),
  };
  PushManager.prototype.getSubscription = async () => (localStorage.isSubscribed ? subscription : null);
  PushManager.prototype.subscribe = async () => {
    localStorage.isSubscribed = true;
    return subscription;
  };
}

/** Runs in the service worker. Only a real tap may open a window, so this returns the address that it would open. */
async function click({ tag, action }) {
  const [notification] = await self.registration.getNotifications({ tag });
  const opened = [];
  self.clients.openWindow = async (url) => void opened.push(url);
  const event = new NotificationEvent("notificationclick", { notification, action });
  await new Promise((resolve) => {
    event.waitUntil = resolve;
    self.dispatchEvent(event);
  });
  return opened[0];
}

/** Runs in the service worker. */
function watchNextShow() {
  const { registration } = self;
  self.nextShow = new Promise((resolve) => {
    setTimeout(resolve, 5000);
    registration.showNotification = (...args) => {
      delete registration.showNotification;
      return registration.showNotification(...args).then(resolve);
    };
  });
}

async function countAfterShow(tag) {
  await self.nextShow;
  return (await self.registration.getNotifications({ tag })).length;
}

test("with the portal closed, a tap opens the reply and a press approves", async ({ world }) => {
  world.use(await world.start());
  const sandbox = world.providers.browser;
  const person = await world.person();
  const assistant = createClient({ url: world.url, token: await world.token("assistant", "assistant") });
  world.defer(() => assistant.close());
  const portal = `${world.url}/`;
  const context = await chromium.launchPersistentContext("", {
    ...CHROMIUM,
    executablePath,
    // The full browser has a client for Google's push service, which must reach nothing.
    args: [...CHROMIUM.args, "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    locale: "en-GB",
    permissions: ["notifications"],
  });
  world.defer(() => context.close());
  await context.addInitScript(subscribeAtSandbox, sandbox.subscribe("chromium"));
  const [page] = context.pages();
  const devtools = await context.newCDPSession(page);
  let registrationId: string;
  devtools.on(
    "ServiceWorker.workerRegistrationUpdated",
    ({ registrations }) =>
      (registrationId ??= registrations.find(({ scopeURL }) => scopeURL === portal)?.registrationId),
  );
  await devtools.send("ServiceWorker.enable");

  await page.goto(`${portal}#token=${await world.token(person.id)}`);
  await page.locator('a.sidebar-link[href="#/settings"]').click();
  const row = page.getByRole("listitem", { name: "Browser" });
  await button(row, "Turn on and link").click();
  await textOf(row).toMatch(/Chrome · \w+\s+This device/);
  await expect
    .poll(() => world.sql("select topic, channel_id from rule"))
    .toEqual([{ topic: "agent:*", channel_id: "browser" }]);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect([errors, JSON.parse(data).display]).toEqual([[], "standalone"]);
  await page.goto("about:blank");

  const worker = context.serviceWorkers().find((each) => each.url().startsWith(portal));
  const shown = (tag: string) =>
    expect.poll(() =>
      worker.evaluate(async (tag) => {
        const notifications = await self.registration.getNotifications({ tag });
        return notifications.map(({ title, body, actions }) => [title, body, ...actions.map(({ title }) => title)]);
      }, tag),
    );
  async function deliver() {
    await world.settled();
    const { message } = sandbox.pushes.at(-1);
    const { tag } = message.notification;
    // DevTools can drop a message, and Chromium can forget a notification that is listed while it is being shown.
    await expect
      .poll(async () => {
        await worker.evaluate(watchNextShow);
        const data = JSON.stringify(message);
        await devtools.send("ServiceWorker.deliverPushMessage", { origin: world.url, registrationId, data });
        return worker.evaluate(countAfterShow, tag);
      })
      .toBe(1);
    return tag;
  }

  const threadId = await person.thread({ title: "Deploys", on: ["browser"] });
  const reply = await world.reply(threadId, "The build **failed**.");
  const replyTag = await deliver();
  await shown(replyTag).toEqual([["↪ Deploys", "The build failed."]]);
  const tapped = await worker.evaluate(click, { tag: replyTag, action: "" });
  expect(tapped).toBe(`${portal}#/threads/${threadId}/${reply.id}`);

  async function ask(text: string, remindEverySeconds?: number) {
    await assistant.askQuestion({
      threadId,
      text,
      remindEverySeconds,
      choices: ["Approve", "Reject"].map((label) => ({ id: label, label })),
    });
    const tag = await deliver();
    await shown(tag).toEqual([[expect.stringContaining("Deploys"), text, "Approve", "Reject"]]);
    return tag;
  }
  const [first, second] = [await ask("Roll back?", 60), await ask("Try again?")];
  await world.advance("61 s");
  await sandbox.chats.next(({ plain }) => plain.includes("Reminder"));
  const reminder = await deliver();
  await worker.evaluate(click, { tag: first, action: "0" });
  await shown(reminder).toEqual([]);
  await shown(first).toEqual([[expect.any(String), "You answered: Approve\nRoll back?"]]);
  await world.settled();
  await world.replica.stop();
  await worker.evaluate(click, { tag: second, action: "0" });
  await shown(second).toEqual([[expect.any(String), expect.stringMatching(/^Your press did not arrive/)]]);
  expect(await world.sql("select state, answered_via from question order by expires_at")).toEqual([
    { state: "ANSWERED", answered_via: "browser" },
    { state: "OPEN", answered_via: null },
  ]);

  await world.restart();
  await world.reply(threadId, "More.\n\n".repeat(80));
  await page.goto(tapped);
  const tappedReply = page.getByRole("log").getByText("The build failed.");
  await expect.poll(async () => (await tappedReply.boundingBox()).y).toBeGreaterThan(0);

  await page.locator('a.sidebar-link[href="#/settings"]').click();
  await textOf(row).toContain("This device");
  await page.addInitScript(() => Object.defineProperty(Notification, "permission", { value: "denied" }));
  await page.reload();
  await textOf(row).toMatch(/Notifications are blocked for this site.*This device/s);
  await button(page, "Sign out").click();
  await expect.poll(() => world.sql("select from device")).toEqual([]);
  await shown("").toEqual([]);
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
});
