import { describe, expect, onTestFinished, test } from "vitest";
import { type LoopbackAnswer, serveOnLoopback } from "../../../src/channels/kit/sandbox/loopback.ts";
import { NEVER, outboundOf, startRig } from "../../../src/channels/kit/testing/rig.ts";
import { whatsapp } from "../../../src/channels/whatsapp/index.ts";
import { startWhatsAppSandbox } from "../../../src/channels/whatsapp/sandbox/index.ts";
import { settingsOf } from "../settings.ts";
import { ENV } from "./webhooks.ts";

const PART = { text: "Hello", plain: "Hello" };
const BY_PHONE = { address: "12025550123", chat: "12025550123", branch: null, route: {} };

const start = () => startRig(whatsapp, startWhatsAppSandbox);

async function outcomeOf(answer: LoopbackAnswer) {
  const server = await serveOnLoopback(() => answer);
  onTestFinished(server.close);
  return settingsOf(whatsapp)
    .parse({ ...ENV, WHATSAPP_API_URL: server.url })
    .send(outboundOf(BY_PHONE, PART), NEVER);
}

test("a user id goes in `recipient` and a phone number in `to`", async () => {
  const { sandbox, address, openChat, send } = await start();
  const recipients: object[] = [];
  sandbox.onRequest(({ body }) => {
    const { to, recipient } = JSON.parse(body.toString());
    recipients.push({ to, recipient });
  });
  await send(await openChat(), "Hello");
  await send(BY_PHONE, "Hello");
  expect(recipients).toEqual([{ recipient: address }, { to: BY_PHONE.address }]);
});

test("typing shows under the person's last message", async () => {
  const { sandbox, transport, address, openChat } = await start();
  const to = await openChat();
  const seen: object[] = [];
  sandbox.chats.watch((activity) => seen.push(activity));
  expect(await transport.showTyping?.(to, NEVER)).toEqual({ kind: "accepted", providerId: null });
  expect(seen).toEqual([{ kind: "typing", chat: address }]);
});

describe("errors", () => {
  test.each([
    ["busy", [4, 80007, 130429, 131048, 131056, 131064]],
    ["down", [2, 131000, 131016, 131057, 133004]],
    ["windowClosed", [131047]],
    ["credentialsRefused", [0, 3, 10, 190, 200, 299, 368, 131005, 131031, 131037, 131042, 131045, 133010]],
    ["fileRefused", [131053]],
    ["messageRefused", [100, 300, 131009, 131026, 131030, 132001, 999999]],
  ])("%s: %j", async (kind, codes) => {
    for (const code of codes)
      expect(await outcomeOf({ status: 400, json: { error: { code } } })).toEqual({ kind, detail: `Error ${code}` });
  });

  test.each([
    ["an unlisted server error", { status: 500, json: { error: { code: 1 } } }],
    ["a proxy's page", { status: 502, json: "Bad gateway" }],
    ["a success that names no message", { json: { messages: [] } }],
  ])("%s leaves the outcome unknown", async (_name, answer) => {
    expect(await outcomeOf(answer)).toMatchObject({ kind: "unknown" });
  });

  test("error 190 keeps Meta's words and loses the token", async () => {
    const error = { code: 190, message: `Cannot parse ${ENV.WHATSAPP_ACCESS_TOKEN}` };
    expect(await outcomeOf({ status: 401, json: { error } })).toEqual({
      kind: "credentialsRefused",
      detail: "Error 190: Cannot parse …",
    });
  });
});

describe("receipts", () => {
  test("name the part's key even when its send got no answer, each status under its own id", async () => {
    const { sandbox, transport, events, openChat } = await start();
    const outbound = outboundOf(await openChat(), PART);
    sandbox.script(() => ({ kind: "noAnswer", arrives: true }));
    await transport.send(outbound, NEVER);
    const { id } = await sandbox.chats.next(() => true);
    for (const status of ["read", "sent", "delivered", "read", { failed: 131047 }] as const)
      await sandbox.sendStatus(id, status);

    const receipts = events.filter(({ kind }) => kind === "receipt");
    const statuses = ["read", "sent", "delivered", "read", { kind: "windowClosed" }];
    expect(receipts).toMatchObject(statuses.map((status) => ({ key: outbound.key, providerId: id, status })));
    expect(new Set(receipts.map((receipt) => receipt.id)).size).toBe(4);
  });

  test("come by themselves from a sandbox that is told to send them", async () => {
    const { events, openChat, send } = await startRig(whatsapp, () => startWhatsAppSandbox({ sendsReceipts: true }));
    await send(await openChat(), "Hello");
    const statuses = () => events.flatMap((event) => (event.kind === "receipt" ? event.status : []));
    await expect.poll(statuses, { timeout: 30_000 }).toEqual(["delivered", "read"]);
  });
});

describe("the window", () => {
  test("opens when the person wrote, not when the webhook came", async () => {
    const { sandbox, address, heard } = await start();
    const sentAt = new Date("2026-01-05T09:00:00Z");
    await sandbox.write({ from: address, text: "Late", sentAt });
    expect(await heard("Late")).toMatchObject({ sentAtMs: sentAt.getTime() });
  });

  test("is not asked to be reopened without a template", () => {
    expect(settingsOf(whatsapp).parse(ENV).askToReopen).toBeUndefined();
  });

  test.each([
    ["reopen", "[template reopen, de]"],
    ["reopen:en_US", "[template reopen, en_US]"],
  ])("with the template %s, a German speaker gets %s", async (template, text) => {
    const { sandbox, address, openChat, transportWith } = await start();
    const outcome = await transportWith({ WHATSAPP_TEMPLATE: template }).askToReopen?.(await openChat(), "de", NEVER);
    expect(outcome).toMatchObject({ kind: "accepted" });
    expect(sandbox.chats.received(address)).toMatchObject([{ text }]);
  });
});

describe("settings", () => {
  test.each([
    ["+1 (202) 555-0100", "https://wa.me/12025550100?text=LINK%207KQ4-M2XD"],
    [undefined, null],
  ])("the display number %s gives the link %s", async (number, url) => {
    expect(
      await settingsOf(whatsapp)
        .parse({ ...ENV, WHATSAPP_DISPLAY_NUMBER: number })
        .linkUrl("7KQ4-M2XD"),
    ).toBe(url);
  });

  test.each([
    ["WHATSAPP_APP_SECRET", undefined],
    ["WHATSAPP_ACCESS_TOKEN", "Bearer token"],
    ["WHATSAPP_PHONE_NUMBER_ID", "+12025550100"],
    ["WHATSAPP_DISPLAY_NUMBER", "030 123456"],
    ["WHATSAPP_TEMPLATE", "Please reopen"],
  ])("%s cannot be %s", (name, value) => {
    expect(settingsOf(whatsapp).safeParse({ ...ENV, [name]: value }).error?.issues).toMatchObject([{ path: [name] }]);
  });

  test("a wrong phone number id holds replies instead of failing them", async () => {
    const { send, transportWith } = await start();
    const outcome = await send(BY_PHONE, "Hello", transportWith({ WHATSAPP_PHONE_NUMBER_ID: "1" }));
    expect(outcome.kind).toBe("credentialsRefused");
  });
});
