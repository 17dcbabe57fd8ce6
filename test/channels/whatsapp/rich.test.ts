import { describe, expect, onTestFinished, test } from "vitest";
import {
  type LoopbackAnswer,
  type LoopbackRequest,
  serveOnLoopback,
} from "../../../src/channels/kit/sandbox/loopback.ts";
import { carrying, outboundFileOf, PHOTO } from "../../../src/channels/kit/testing/files.ts";
import { NEVER, outboundOf, startRig } from "../../../src/channels/kit/testing/rig.ts";
import { whatsapp } from "../../../src/channels/whatsapp/index.ts";
import { startWhatsAppSandbox } from "../../../src/channels/whatsapp/sandbox/index.ts";
import { settingsOf } from "../settings.ts";
import { ENV } from "./webhooks.ts";

const TO = { address: "US.1", chat: "US.1", branch: null, route: {} };
const PART = { text: "Which?", plain: "Which?" };

const start = () => startRig(whatsapp, startWhatsAppSandbox);
const buttonsOf = (labels: string[]) => labels.map((label, index) => ({ id: `id${index}`, label }));
const graphError = (code: number, status = 400) => ({ status, json: { error: { code } } });

async function transportTo(answer: (request: LoopbackRequest) => LoopbackAnswer) {
  const server = await serveOnLoopback(answer);
  onTestFinished(server.close);
  return settingsOf(whatsapp).parse({ ...ENV, WHATSAPP_API_URL: server.url });
}

describe("choices", () => {
  test.each([
    [["Yes", "No", "x".repeat(20)], { type: "button" }],
    [["Yes", "x".repeat(21)], { type: "list" }],
    [["Monday", "Tuesday", "Wednesday", "Thursday"], { type: "list", action: { button: "Monday / Tuesday /…" } }],
    [["😀".repeat(12), "😎", "🙂", "🙃"], { type: "list" }],
  ])("%j go as %j, and a press names the choice", async (labels, interactive) => {
    const { sandbox, transport, address, openChat, eventWhere } = await start();
    const outbound = { ...outboundOf(await openChat(), PART), buttons: buttonsOf(labels) };
    const request = new Promise<LoopbackRequest>((resolve) => sandbox.onRequest(resolve));
    expect(await transport.send(outbound, NEVER)).toMatchObject({ kind: "accepted" });
    expect((await request).json).toMatchObject({ interactive, biz_opaque_callback_data: outbound.key });
    await sandbox.write({ from: address, text: "", quoting: sandbox.chats.received(address)[0]?.id, buttonId: "id1" });
    expect(await eventWhere(({ buttonId }) => buttonId === "id1")).toMatchObject({ text: labels[1] });
  });

  test.each([
    ["a text over 1,024 characters", "x".repeat(1025), ["Yes"]],
    ["a label over 24 characters", "Which?", ["x".repeat(25)]],
    ["eleven choices", "Which?", [..."abcdefghijk"]],
    ["a label with markup", "Which?", ["*Yes*"]],
    ["two labels that are the same", "Which?", ["Yes", "Yes"]],
  ])("do not fit with %s", (_name, text, labels) => {
    expect(settingsOf(whatsapp).parse(ENV).buttons?.(TO)?.fit({ text, plain: text }, buttonsOf(labels))).toBe(false);
  });
});

describe("a file", () => {
  test.each([
    ["image/jpeg", 5_000_000, true],
    ["image/jpeg", 5_000_001, false],
    ["image/webp", 1000, false],
    ["application/zip", 1000, false],
    ["application/pdf", 0, false],
    ["application/pdf", 25_000_000, true],
    ["audio/x-m4a", 1000, true],
    ["video/mp4", 16_000_001, false],
  ])("of type %s and %i bytes is accepted: %s", (contentType, size, accepted) => {
    expect(settingsOf(whatsapp).parse(ENV).files?.(TO)?.accepts({ id: "1", name: "a", contentType, size })).toBe(
      accepted,
    );
  });

  test.each([
    ["cut", "down"],
    [{ status: 502, body: "<html>" }, "down"],
    [{ status: 413, body: "<html>" }, "fileRefused"],
    [graphError(131053), "fileRefused"],
    [graphError(100), "fileRefused"],
    [graphError(200, 403), "fileRefused"],
    [graphError(190, 401), "credentialsRefused"],
    [graphError(130429), "busy"],
  ] as const)("whose upload is answered %j is %s, and no message is sent", async (answer, kind) => {
    const paths: string[] = [];
    const transport = await transportTo(({ url }) => {
      paths.push(url.pathname);
      return answer;
    });
    expect(await transport.send(carrying(TO, outboundFileOf(PHOTO)), NEVER)).toMatchObject({ kind });
    expect(paths).toEqual(["/42/media"]);
  });

  test("that Meta accepts and then cannot process is refused in its receipt", async () => {
    const { sandbox, transport, address, events, openChat } = await start();
    const outbound = carrying(await openChat(), outboundFileOf(PHOTO));
    await transport.send(outbound, NEVER);
    await sandbox.sendStatus(sandbox.chats.received(address)[0]?.id ?? "", { failed: 131053 });
    expect(events.at(-1)).toMatchObject({ key: outbound.key, status: { kind: "fileRefused" } });
  });
});

test.each([
  ["Meta no longer has the file", () => graphError(100), { body: "" }, "refused"],
  ["the token has expired", () => graphError(190, 401), { body: "" }, "down"],
  ["its address has expired", (url: string) => ({ json: { url } }), { status: 404, body: "" }, "down"],
  [
    "a web page comes instead",
    (url: string) => ({ json: { url } }),
    { headers: { "content-type": "text/html" }, body: "<html>" },
    "down",
  ],
])("a download fails when %s", async (_name, locate, file, kind) => {
  const transport = await transportTo(({ url }) => (url.pathname === "/file" ? file : locate(`${url.origin}/file`)));
  expect(await transport.download?.({ mediaId: "1" }, NEVER)).toMatchObject({ kind });
});

test("an undeliverable message never blames the link", async () => {
  const transport = await transportTo(({ url }) =>
    url.pathname.endsWith("/media") ? { json: { id: "1" } } : graphError(131026),
  );
  const text = outboundOf(TO, PART);
  const sends = [text, { ...text, buttons: buttonsOf(["Yes"]) }, carrying(TO, outboundFileOf(PHOTO))];
  const outcomes = await Promise.all(sends.map((outbound) => transport.send(outbound, NEVER)));
  expect(outcomes.map(({ kind }) => kind)).toEqual(["messageRefused", "messageRefused", "fileRefused"]);
});
