import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { request } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { MODULES } from "../../../src/channels/modules.ts";
import { startTelegramSandbox } from "../../../src/channels/telegram/sandbox/index.ts";
import { htmlOf } from "../../../src/demo/phone-markup.ts";
import { phoneAddress, servePhones } from "../../../src/demo/phones.ts";
import { servePortal } from "../../../src/server/routes/portal.ts";

async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe("the portal's files", () => {
  test("come with a policy that allows no inline code and no host but the issuer", async () => {
    const oidc = { issuer: "https://id.example/realms/home", clientId: "portal" };
    const url = await listen(servePortal({ oidc, sandbox: false }));
    const page = await fetch(url);
    const policy = page.headers.get("content-security-policy");
    expect(page.status).toBe(200);
    expect(policy).toContain("default-src 'none'");
    expect(policy).toContain("connect-src 'self' https://id.example;");
    expect(policy).not.toMatch(/unsafe|\*/);
    expect(await (await fetch(`${url}/config.json`)).json()).toEqual({ oidc, sandbox: false });
  });

  test("are compressed, and kept for ever but for the page that names them", async () => {
    const url = await listen(servePortal({ oidc: null, sandbox: false }));
    const page = await fetch(url);
    const script = await fetch(`${url}/${/assets\/[^"]+\.js/.exec(await page.text())?.[0]}`);
    expect(page.headers.get("cache-control")).toBe("no-cache");
    expect(script.headers.get("cache-control")).toContain("immutable");
    expect(script.headers.get("content-encoding")).toMatch(/br|gzip/);
    expect(script.headers.get("content-type")).toContain("javascript");
  });

  test("are all that is served, and a backward range gets the whole file", async () => {
    const url = await listen(servePortal({ oidc: null, sandbox: false }));
    for (const path of ["/threads", "/..%2f..%2fpackage.json", "/%", "/%00", "/%2e%2e/%2e%2e/package.json"])
      expect((await fetch(url + path)).status).toBe(404);
    expect((await fetch(url, { method: "POST" })).status).toBe(404);
    expect((await fetch(url, { headers: { range: "bytes=9-2" } })).status).toBe(200);
  });
});

describe("the demo's phones", () => {
  async function startPhones() {
    const telegram = await startTelegramSandbox({ polling: true });
    onTestFinished(() => telegram.close());
    const url = `${await listen(servePhones([telegram]))}/sandbox/phones`;
    const write = async (body: string, headers = {}, channel = "telegram") =>
      (await request(`${url}/${channel}`, { method: "POST", body, headers })).statusCode;
    return { telegram, url, write };
  }

  test("stream the demo person's chat and nobody else's", async () => {
    const { telegram, url, write } = await startPhones();
    await telegram.write({ from: telegram.addressOf(2), text: "Not yours" });
    const { body } = await request(url);
    const lines = createInterface({ input: body }).on("error", () => {});
    const chats: { messages: object[] }[] = [];
    lines.on("line", (line) => line.startsWith("data: ") && chats.push(JSON.parse(line.slice(6))));

    expect(await write(JSON.stringify({ text: "Two\nlines" }))).toBe(204);
    await expect
      .poll(() => chats)
      .toMatchObject([{ messages: [] }, { messages: [{ author: "person", text: "Two\nlines" }] }]);
  });

  test.each([
    ["another origin", { origin: "http://elsewhere.example" }],
    ["another port of this host", { "sec-fetch-site": "same-site" }],
    ["a foreign name that points at loopback", { host: "elsewhere.example", origin: "http://elsewhere.example" }],
  ])("refuse %s", async (_name, headers) => {
    const { telegram, url, write } = await startPhones();
    expect((await request(url, { headers })).statusCode).toBe(403);
    expect(await write('{"text":"Hello"}', headers)).toBe(403);
    expect(telegram.chats.all()).toEqual([]);
  });

  test("give each person a phone of their own, and serve no file as a page", async () => {
    const { telegram, url, write } = await startPhones();
    expect(await write(JSON.stringify({ text: "Hello" }), {}, "telegram?person=second")).toBe(204);
    const [message] = telegram.chats.all();
    expect(message.chat).toBe(phoneAddress(telegram, "second"));
    expect(message.chat).not.toBe(phoneAddress(telegram, "demo"));

    const page = { name: "page.html", contentType: "text/html", bytes: Buffer.from("<script></script>") };
    telegram.chats.record({ kind: "edited", message: { ...message, files: [{ ...page, shownAs: "document" }] } });
    const file = await fetch(`${url}/telegram/file?message=${message.id}&index=0`);
    expect([file.headers.get("content-type"), await file.text()]).toEqual([
      "application/octet-stream",
      "<script></script>",
    ]);
  });

  test.each([
    [
      "whatsapp",
      "*a _b_* `<c>` a_b_c\nhttps://x.example/a_b_",
      '<b>a <i>b</i></b> <code>&lt;c&gt;</code> a_b_c<br><a href="https://x.example/a_b_">https://x.example/a_b_</a>',
    ],
    [
      "slack",
      "<https://x.example|the site> &lt;b&gt; ```\n*a*\n```",
      '<a href="https://x.example">the site</a> &lt;b&gt; <pre>*a*</pre>',
    ],
    [
      "telegram",
      '<a href="https://x.example">site</a>\n<code>a</code>',
      '<a href="https://x.example">site</a><br><code>a</code>',
    ],
    [
      "telegram",
      '<b>See</b> &lt;a href="https://x.example/?a=1&amp;b"&gt; <code>https://y.example</code>',
      '<b>See</b> &lt;a href="<a href="https://x.example/?a=1&amp;b">https://x.example/?a=1&amp;b</a>"&gt; <code>https://y.example</code>',
    ],
    ["tickets", "**a** <b>", "<p><strong>a</strong> &lt;b&gt;</p>\n"],
  ])("show %s's markup as its app does", async (channel, text, html) => {
    const provider = await MODULES.find(({ id }) => id === channel)?.sandbox({});
    await provider?.close();
    expect(htmlOf(provider ?? {}, { id: "1", chat: "1", author: "assistant", text, plain: "" })).toBe(html);
  });

  test("keep the indentation of plain text, and end a link before the quote that follows it", () => {
    const plain = 'if a:\n  get("https://x.example")';
    expect(htmlOf({}, { id: "1", chat: "1", author: "person", text: plain, plain })).toBe(
      'if a:<br>\u00a0\u00a0get(&quot;<a href="https://x.example">https://x.example</a>&quot;)',
    );
  });

  test("refuse what is not a message, and a channel that has no sandbox", async () => {
    const { write } = await startPhones();
    expect([await write("{"), await write('{"text":"  "}'), await write('{"text":"Hello"}', {}, "slack")]).toEqual([
      400, 400, 404,
    ]);
  });
});
