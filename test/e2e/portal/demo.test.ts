import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { withConnection } from "../../../src/db/connection.ts";
import { signToken } from "../../../src/server/http/tokens.ts";
import { Teardown } from "../../../src/util/teardown.ts";
import { Api } from "../../support/api.ts";
import { CHAT_MODULES } from "../../support/channels.ts";
import { quietHoursAroundNow } from "../../support/clock.ts";
import { watchPhones } from "../../support/demo.ts";
import { png } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import { createDatabase } from "../../support/postgres.ts";
import { runProgram } from "../../support/program.ts";
import { SECRET } from "../../support/world.ts";
import { button, link, test, transcript } from "./browser.ts";

// What the manual says to try in the demo. Its scripts take seconds on purpose, so several people try them at once.

const CHANNELS = CHAT_MODULES.map(({ id }) => id);
const SCRIPT = { timeout: 45_000 };

const teardown = new Teardown();
let demo: ReturnType<typeof runProgram>;
let url: string;
let databaseUrl: string;

beforeAll(async () => {
  const [dataDir, database] = [mkdtempSync(join(tmpdir(), "threadcast-")), await createDatabase({ migrated: true })];
  teardown.add(() => rmSync(dataDir, { recursive: true }));
  teardown.add(database.drop);
  databaseUrl = database.url;
  const env = { DATABASE_URL: databaseUrl, THREADCAST_DATA_DIR: dataDir, THREADCAST_JWT_SECRET: SECRET, PORT: "0" };
  demo = runProgram(["demo"], env);
  teardown.add(() => demo.signal("SIGTERM"));
  [, url] = await demo.prints(/^Portal +(\S+)\/#token=/m);
}, 60_000);
afterAll(() => teardown.run());

const tokenOf = (sub: string, scope: string) => signToken(SECRET, { sub, scopes: [scope], ttlMs: 3_600_000 });

/** A person who has linked Telegram, and whose Telegram threads also push to `others`. */
async function visitor(expect, id: string, ...others: string[]) {
  const token = await tokenOf(id, "person");
  const [api, phones] = [new Api(() => url, token), await watchPhones(url, id)];
  await Promise.all(
    ["telegram", ...others].map(async (channel) => {
      await phones.write(channel, { text: (await api.request(op.CONNECT, { input: { channel } })).step.message });
      await expect.poll(() => phones.shown(channel, "now linked")).toHaveLength(1);
    }),
  );
  for (const channel of others) await api.request(op.CREATE_RULE, { input: { topic: "origin:telegram", channel } });
  /** What stands in an app after the link's confirmation: each text, and each file's name. */
  const screen = (channel: string) =>
    phones
      .received(channel)
      .slice(1)
      .flatMap(({ text, files }) => [text, ...files.map(({ name }) => name)].filter(Boolean));
  return { ...phones, api, token, screen };
}

async function openPortal(browser, token: string) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-GB" });
  await page.goto(`${url}/#token=${token}`);
  await page.getByRole("tab", { name: "Telegram" }).click();
  return page;
}

describe.concurrent("in the demo", { timeout: 120_000 }, () => {
  test("a photo gets a chart and a PDF on every phone, and erasure leaves no bytes", async ({ browser, expect }) => {
    const others = CHANNELS.filter((channel) => channel !== "telegram");
    const { token, screen, received } = await visitor(expect, "photographer", ...others);
    const page = await openPortal(browser, token);
    const chooser = page.waitForEvent("filechooser");
    await button(page, "Send files from the phone").click();
    await (await chooser).setFiles({ name: "desk.png", mimeType: "image/png", buffer: png() });

    await link(page, "New thread").click();
    const widths = () =>
      transcript(page).evaluate((log) => [...log.querySelectorAll("img")].map((i) => i.naturalWidth));
    await expect.poll(widths, SCRIPT).toEqual([1, expect.toSatisfy((width) => width > 1)]);

    const answer = /a picture of 1 × 1 pixels/;
    for (const channel of CHANNELS) {
      const expected = channel === "teams" ? [/1 × 1 pixels.*builds\.pdf/s, /\.png$/] : [answer, /\.png$/, /\.pdf$/];
      await expect.poll(() => screen(channel), SCRIPT).toEqual(expected.map((text) => expect.stringMatching(text)));
    }
    const contents = new Set<string>();
    for (const file of CHANNELS.flatMap((channel) => received(channel).flatMap(({ files }) => files)))
      contents.add(await (await fetch(`${url}/${file.url}`)).text());
    expect(contents.size).toBe(2);
    await demo.prints(/\[sandbox Telegram\] \[builds\.pdf, \d+ bytes\]/);

    const blobs = () => withConnection(databaseUrl, (db) => db.query("select distinct blob_id from blob_chunk"));
    expect((await blobs()).rows).toHaveLength(3);
    const admin = new Api(() => url, tokenOf("admin", "admin"));
    await admin.request(op.ERASE, { input: { id: "photographer" } });
    await expect.poll(async () => (await blobs()).rows).toEqual([]);
  });

  test("a long turn shows its steps, obeys a message sent meanwhile, and leaves a clean answer", async ({ expect }) => {
    const { write, screen } = await visitor(expect, "reviewer");
    await write("telegram", { text: "Run the checks" });
    await expect.poll(() => screen("telegram").join()).toContain("Step 1 of 4");
    await write("telegram", { text: "Wait, skip step 4!" });
    await expect
      .poll(() => screen("telegram"), SCRIPT)
      .toEqual([expect.stringMatching(/^Scripted[^\n]*\s+(\d\. [^\n]*: done\n){3}4\. [^\n]*skipped, as you asked$/)]);
  });

  test("a long turn is stopped from the phone, and its draft goes", async ({ expect }) => {
    const { write, screen } = await visitor(expect, "impatient");
    await write("telegram", { text: "Run the checks" });
    await expect.poll(() => screen("telegram").join()).toContain("Step 1 of 4");
    await write("telegram", { text: "/stop" });
    await expect.poll(() => screen("telegram"), SCRIPT).toEqual(["Stopped “Run the checks”."]);
  });

  test("a correction changes the message on Telegram, and follows it on WhatsApp", async ({ expect }) => {
    const { write, received, screen } = await visitor(expect, "pedant", "whatsapp");
    await write("telegram", { text: "Make a mistake" });
    await expect
      .poll(() => screen("whatsapp"), SCRIPT)
      .toEqual([expect.stringMatching(/is 41\.$/), expect.stringMatching(/Correction.*is 42\.$/s)]);
    await expect
      .poll(() => received("telegram").slice(1))
      .toMatchObject([{ text: expect.stringMatching(/is 42\.$/), edited: true }]);
  });

  test("a message that is edited on the phone is edited in the thread", async ({ browser, expect }) => {
    const { token, write } = await visitor(expect, "editor");
    await write("telegram", { text: "Pay Ben 500" });
    const page = await openPortal(browser, token);
    await link(page, "Pay Ben 500").click();
    await button(page, "Edit this message").last().click();
    await page.locator(".handset-composer input:focus").fill("Pay Ben 40");
    await page.keyboard.press("Enter");
    await expect
      .poll(() => transcript(page).locator(".written").first().innerText())
      .toMatch(/^Pay Ben 40\n.*edited/is);
  });

  test("the phone is switched to a colleague's, and writes in their name", async ({ browser, expect }) => {
    const { token, screen } = await visitor(expect, "colleague");
    await demo.prints(/\[sandbox Slack of Cy\] This chat is now linked/);
    const page = await openPortal(browser, token);
    await page.getByRole("combobox", { name: "Whose phone" }).selectOption({ label: "Cy’s phone" });
    await page.getByRole("textbox", { name: "Write on Slack" }).fill("Cy here");
    await page.keyboard.press("Enter");
    const cy = await watchPhones(url, "cy");
    await expect.poll(() => cy.shown("slack", "Cy here"), SCRIPT).toHaveLength(1);
    expect(screen("slack")).toEqual([]);
  });

  test("thirty replies that quiet hours held arrive as one", async ({ expect }) => {
    const { api, write, screen } = await visitor(expect, "sleeper");
    await api.request(op.SET_PREFERENCES, { input: { digest: true, quietHours: quietHoursAroundNow() } });
    await api.request(op.CREATE_RULE, { input: { topic: "tag:urgent", channel: "telegram" } });
    await write("telegram", { text: "Send alerts" });
    const held = async () => (await api.request(op.DELIVERIES, {})).nodes.filter(({ state }) => state === "HELD");
    await expect.poll(held, SCRIPT).toHaveLength(30);
    await api.request(op.SET_PREFERENCES, { input: { quietHours: null } });
    await expect.poll(held).toEqual([]);
    await expect
      .poll(() => screen("telegram"))
      .toEqual([
        expect.stringContaining("30 alerts follow"),
        expect.stringMatching(/^↪ Disk alerts\s+30 replies.*All is well again/s),
      ]);
  });
});
