import { buffer } from "node:stream/consumers";
import type { Locator, Route } from "playwright-core";
import { expect } from "vitest";
import { ask } from "../../questions/support.ts";
import { messagesWithFiles, pdf, png, upload } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import { button, composer, link, send, test, textOf, transcript } from "./browser.ts";

function hand(field: Locator, type: "paste" | "drop", name: string) {
  return field.evaluate(
    (box, [type, name]) => {
      const data = new DataTransfer();
      data.items.add(new File([name], name, { type: "text/plain" }));
      const options = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
      box.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
    },
    [type, name],
  );
}

test("files go by button, paste and drop, wait for their upload, and are shown", async ({ world, portal }) => {
  const person = await world.person();
  const id = await person.thread();
  const page = await portal.open(person, `#/threads/${id}`);
  const held = new Promise<Route>((hold) => page.route("**/files?*", hold, { times: 1 }));

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
  await chooser.setFiles({ name: "<b>Foto ü.png", mimeType: "image/png", buffer: png() });
  await page.getByRole("progressbar").waitFor();
  await composer(page).fill("Look");
  await composer(page).press("Enter");
  await page.getByText("A file is not uploaded yet").waitFor();
  await (await held).abort();
  await button(page, "Upload <b>Foto ü.png again").click();
  await hand(composer(page), "paste", "pasted.txt");
  await hand(composer(page), "drop", "dropped.txt");
  await expect.poll(() => page.getByRole("progressbar").count()).toBe(0);

  await page.reload();
  await composer(page).press("Enter");
  const photo = transcript(page).getByRole("img", { name: "<b>Foto ü.png" });
  await expect.poll(() => photo.evaluate((image) => image.naturalWidth)).toBe(1);
  const [{ attachments }] = await messagesWithFiles(person, id);
  expect(attachments.map(({ name }) => name)).toEqual(["<b>Foto ü.png", "pasted.txt", "dropped.txt"]);

  const files = [await upload(world, id, "report.pdf", pdf()), await upload(world, id, "note.wav", silence())];
  await world.reply(id, "", { attachments: files });
  await expect.poll(() => page.locator("audio").evaluate((audio) => audio.duration)).toBe(1);
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, "report.pdf").click()]);
  expect(await buffer(await download.createReadStream())).toEqual(pdf());
});

/** One second of 8-bit WAV at 8 kHz. */
function silence() {
  const header = "52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000";
  return Buffer.concat([Buffer.from(header, "hex"), Buffer.alloc(8000, 128)]);
}

test("a thread is started with a named assistant, and says who it is with", async ({ world, portal }) => {
  const person = await world.person();
  await world.admin.request(
    'mutation { putAssistant(input: { id: "hr", label: "People team", offered: true }) { assistant { id } } }',
  );
  const turns = world.as("hr-bot", "assistant:hr");
  const page = await portal.open(person, "#/");
  await button(page, "New thread").first().click();
  await page.getByLabel("Title").fill("Leave");
  await page.getByLabel("Assistant").selectOption("People team");
  await button(page, "Create thread").click();
  await page.getByText("With People team").waitFor();
  await textOf(link(page, "Leave")).toContain("People team");
  const [{ id: threadId }] = await person.threads();
  await turns.request(op.POST_REPLY, { input: { threadId, text: "You have 12 days left." } });
  await textOf(transcript(page).getByRole("article", { name: "People team" })).toContain("12 days");
});

test("the phone keeps a draft, sends files, and shows links, code and receipts", async ({ world, portal }) => {
  const person = await portal.withPhone("whatsapp", "telegram");
  const id = await person.thread({ on: ["whatsapp", "telegram"] });
  const page = await portal.open(person, `#/threads/${id}`);
  const phone = page.getByRole("complementary", { name: "Sandbox phone" });
  const deliveries = page.getByRole("list", { name: "Deliveries" });
  await world.reply(id, "Run `npm test`, see [the log](https://ci.example/7)");
  await textOf(deliveries).toMatch(/WhatsApp\s+Sent/);

  const { whatsapp } = world.providers;
  const sent = whatsapp.chats.received(person.address("whatsapp")).at(-1);
  await whatsapp.sendStatus(sent.id, "delivered");
  await textOf(deliveries).toMatch(/WhatsApp\s+Delivered/);
  await whatsapp.sendStatus(sent.id, "read");
  await textOf(deliveries).toMatch(/WhatsApp\s+Read/);

  await phone.getByLabel("Write on WhatsApp").fill("My desk");
  await phone.getByRole("tab", { name: "Telegram" }).click();
  await textOf(phone.getByRole("code")).toBe("npm test");
  expect(await phone.getByRole("link", { name: "the log" }).getAttribute("href")).toBe("https://ci.example/7");

  await phone.getByRole("tab", { name: "WhatsApp" }).click();
  await button(phone.getByRole("listitem").filter({ hasText: "npm test" }), "Reply to this message").click();
  await phone.locator("[type=file]").setInputFiles({ name: "desk.png", mimeType: "image/png", buffer: png() });
  for (const place of [phone.getByRole("log"), transcript(page)]) {
    await textOf(place).toContain("My desk");
    await expect.poll(() => place.locator("img").evaluate((image) => image.naturalWidth)).toBe(1);
  }

  for (const type of ["paste", "drop"] as const) {
    await hand(phone.getByLabel("Write on WhatsApp"), type, `${type}.txt`);
    await transcript(page)
      .getByRole("link", { name: `${type}.txt` })
      .waitFor();
  }
  expect(await page.getByRole("button", { name: "Remove" }).count()).toBe(0);
});

test("a running reply shows its activity, grows by what is new, and ends behind what came meanwhile", async ({
  world,
  portal,
}) => {
  const person = await world.person();
  const id = await person.thread();
  const page = await portal.open(person, "#/settings");
  const frames: string[] = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(String(payload))));
  await page.reload();
  await link(page, "A thread").click();
  const { message } = await world.assistant.request(op.START_REPLY, { input: { threadId: id } });
  const append = (text: string) => world.assistant.request(op.APPEND_REPLY, { input: { id: message.id, text } });
  await world.assistant.request(
    "mutation ($input: SetActivityInput!) { setActivity(input: $input) { message { id } } }",
    {
      input: { id: message.id, text: "Running the tests…" },
    },
  );
  await textOf(transcript(page)).toContain("Running the tests…");

  for (const word of ["First", " second", " third"]) {
    await append(word);
    await textOf(transcript(page)).toContain(word);
  }
  expect(frames.filter((frame) => frame.includes("First"))).toHaveLength(1);

  await world.reply(id, "Meanwhile");
  await world.complete({ reply: message }, "Finished");
  await textOf(transcript(page).locator(".markdown")).toBe("Meanwhile\nFinished");
  expect(await transcript(page).innerText()).not.toContain("Running the tests…");
  await expect.poll(() => world.sql("select seen_position from thread")).toEqual([{ seen_position: 2 }]);
});

test("a turn that begins again shows one reply, says when it waits, and can be stopped", async ({ world, portal }) => {
  const person = await world.person();
  const page = await portal.open(person, `#/threads/${await person.thread()}`);
  const replies = transcript(page).getByRole("article", { name: "Assistant" });
  await send(page, "Hello");
  const lost = await world.start();
  await world.as("lost", "assistant", lost).subscribe(op.ON_TURN).next();
  await lost.stop();
  await world.advance("12 s");

  const { id: turnId, thread, reply } = await world.assistant.subscribe(op.ON_TURN).next();
  await world.assistant.request(op.APPEND_REPLY, { input: { id: reply.id, text: "Once more" } });
  await textOf(replies).toContain("Once more");
  expect(await replies.count()).toBe(1);
  await ask(world, thread.id, { turnId });
  await textOf(replies.last()).toMatch(/Once more\s+Waits for your answer/);
  await button(page, "Stop the reply").click();
  await textOf(replies).toMatch(/Once more\s+You stopped this reply/);
  await textOf(replies).toContain("Withdrawn");
});

test("an edited reply is marked here and on the phone, and a withdrawn reply says so", async ({ world, portal }) => {
  const person = await portal.withPhone("telegram");
  const threadId = await person.thread({ on: ["telegram"] });
  const { id } = await world.reply(threadId, "Sales rose by 4%");
  const page = await portal.open(person, `#/threads/${threadId}`);
  const phone = page.getByRole("log", { name: "Chat on Telegram" });
  await textOf(phone).toContain("4%");

  await world.assistant.request(
    `mutation { editReply(input: { id: "${id}", text: "Sales rose by 40%" }) { message { id } } }`,
  );
  await textOf(transcript(page)).toMatch(/edited.*40%.*Telegram\s+Correction\s+Sent/s);
  await textOf(phone).toMatch(/40%\s+edited/);

  await world.assistant.request(`mutation { retractReply(input: { id: "${id}" }) { message { id } } }`);
  await textOf(transcript(page)).toMatch(/^[^%]*This reply was withdrawn[^%]*Withdrawal\s+Sent$/);
  await textOf(phone).not.toContain("Sales");
});

test("the phone shows a preview until its message comes, and counts past the messages that it shows", async ({
  world,
  portal,
}) => {
  const person = await portal.withPhone();
  const page = await portal.open(person, "#/");
  const { chats } = world.providers.telegram;
  const chat = person.address("telegram");
  const receive = (text: string) =>
    chats.record({ kind: "added", message: { id: text, chat, author: "assistant", text, plain: text } });
  await page.getByRole("tab", { name: "Telegram" }).waitFor();
  for (let number = 1; number <= 105; number++) receive(`Alert ${number}`);
  await page.getByRole("tab", { name: "Telegram, 105 unread" }).click();

  const preview = page.getByRole("listitem", { name: "Reply so far" });
  chats.record({ kind: "typing", chat, preview: "So far" });
  await textOf(preview).toBe("So far");
  receive("So far, so good");
  await preview.waitFor({ state: "detached" });
});
