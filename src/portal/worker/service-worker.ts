import type { Press, PushMessage, PushNotification } from "../../vocabulary/notification.ts";
import { wordsIn } from "./words.ts";

// Shows notifications while the portal is closed. It handles no request of the page, caches nothing and has no token.

declare const self: ServiceWorkerGlobalScope;

const PRESS_TIMEOUT_MS = 15_000;
const REPLY_PAGE = /#\/threads\/[^/]+\/[^/]+$/;

self.addEventListener("install", () => void self.skipWaiting());
// Only a window that the worker controls can be sent to another page.
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("push", (event) => {
  const message: PushMessage | undefined = event.data?.json();
  // A browser with Declarative Web Push has read the message itself.
  const notification = message?.notification ?? (event as { notification?: PushNotification }).notification;
  if (notification) event.waitUntil(show(notification));
  if (message && "setAppBadge" in navigator) event.waitUntil(navigator.setAppBadge(message.app_badge).catch(() => {}));
});

self.addEventListener("notificationclick", (event) => {
  const shown: PushNotification = event.notification.data;
  const button = event.action === "" ? undefined : shown.data.buttons[Number(event.action)];
  event.notification.close();
  event.waitUntil(button ? answer(shown, button) : open(shown.navigate));
});

async function show({ title, body, navigate, tag, lang, silent, data }: PushNotification): Promise<void> {
  // A browser drops the buttons that it has no room for, and the rest would be a different question.
  const { maxActions = 0 } = Notification as { maxActions?: number };
  const buttons = data.buttons.length <= maxActions ? data.buttons : [];
  const options = {
    body,
    tag,
    lang,
    // Safari knows no `notificationclick` on an iPhone. With buttons, `navigate` would take their presses too.
    ...(buttons.length === 0 && { navigate: pageOf(navigate) }),
    silent: silent || null,
    icon: "icon-192.png",
    requireInteraction: buttons.length > 0,
    actions: buttons.map(({ label }, index) => ({ action: String(index), title: label })),
    data: { title, body, navigate, tag, lang, silent, data: { buttons } } satisfies PushNotification,
  };
  // This comes first, since Chromium can forget a notification that is listed while it is being shown.
  if (silent && REPLY_PAGE.test(navigate)) await closeReminders(navigate, tag).catch(() => {});
  await self.registration.showNotification(title, options);
}

/** A question's outcome is shown silently, and outdates the reminders that lead to the same reply. */
async function closeReminders(navigate: string, questionTag: string): Promise<void> {
  for (const other of await self.registration.getNotifications())
    if (other.tag !== questionTag && other.data?.navigate === navigate) other.close();
}

async function answer(question: PushNotification, { label, press }: { label: string; press: Press }): Promise<void> {
  const words = wordsIn(question.lang);
  const sentences: Record<number, string> = {
    200: words.answered(label),
    202: words.pending,
    401: words.refused,
    403: words.refused,
    409: words.ended,
  };
  const status = await post(press);
  // The outcome comes first, where no screen cuts it off.
  const body = `${sentences[status] ?? words.lost}\n${question.body}`;
  await show({ ...question, body, silent: status === 200, data: { buttons: [] } });
}

/** Resolves with 0 if there was no answer. A redirect leads to some sign-in page, whose 200 would pass for ours. */
function post(press: Press): Promise<number> {
  return fetch("webhooks/browser", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(press),
    redirect: "error",
    signal: AbortSignal.timeout(PRESS_TIMEOUT_MS),
  }).then(
    ({ status }) => status,
    () => 0,
  );
}

/** The person is signed in where this worker lives, which need not be the installation's public URL. */
function pageOf(navigate: string): string {
  return self.registration.scope + new URL(navigate, self.registration.scope).hash;
}

async function open(navigate: string): Promise<void> {
  const windows = await self.clients.matchAll({ type: "window" });
  const portal = windows.find(({ url }) => url.split(/[?#]/)[0] === self.registration.scope);
  if (portal) await Promise.all([portal.focus(), portal.navigate(pageOf(navigate))]);
  else await self.clients.openWindow(pageOf(navigate));
}
