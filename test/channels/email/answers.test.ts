import { expect, test } from "vitest";
import * as q from "../../questions/support.ts";
import { chatOn, standing } from "../../questions/support.ts";
import * as op from "../../support/operations.ts";
import { NOTICES, SIGNATURES } from "./additions.ts";
import { mailOf, multipartOf, OWN } from "./mails.ts";

const shared = q.sharedWorld(["email"]);
const [SIGNATURE, NOTICE] = [SIGNATURES[0], NOTICES[0]];
const QUESTION = `Deploy [release 4](https://ci.example/4) **now**?

| Check | Result |
|---|---|
| Unit | 412 ✅ |

1. Migrate, as ben@ci.example says
2. Restart

> No rollback`;

/** A person who was asked a question by mail, and the mails that they can send. */
async function asked(input = {}) {
  const { world } = shared;
  const chat = await chatOn(world, "email");
  const question = await chat.ask({ text: QUESTION, detail: "helm upgrade <app> --set a=b", ...input });
  const { id, plain, buttons = [] } = question.copy;
  const From = `Ana Berg <${chat.person.address("email")}>`;
  const replying = { From, Subject: "RE: [EXTERNAL] A thread", "In-Reply-To": id };
  const send = (mail: Buffer) => q.handled(world, "email", () => world.providers.email.deliver(mail));
  const links = buttons.map(({ id, label }) => `${label}<mailto:${OWN}?subject=%5Banswer%3A${id}%5D%20${label}>`);
  const earlier = `${plain}\n\n${links.join(" ")}`;
  return {
    chat,
    send,
    From,
    replying,
    html: question.copy.text,
    quoted: `On Mon, 5 Jan 2026 at 09:00, Assistant <\n${OWN}> wrote:\n\n${earlier.replace(/^/gm, "> ")}`,
    unquoted: `${"_".repeat(32)}\nFrom: Assistant <${OWN}>\nSent: Monday\nSubject: A thread\n\n${earlier}`,
    reply: (body: string, headers = {}) => send(mailOf(body, { ...replying, ...headers })),
    press: (label: string, body = "") => send(mailOf(body, { From, Subject: `[answer:${buttons[0].id}] ${label}` })),
    state: () => standing(world, question),
    written: async () => (await q.writtenIn(chat.person, chat.threadId)).map(({ text }) => text),
  };
}

test.each([
  ["a signature and a notice", (mail) => [`Yes\n\n${SIGNATURE}\n\n${mail.quoted}\n\n${NOTICE}`]],
  ["Outlook's history", (mail) => [`Yes\niPhoneから送信\n${mail.unquoted}\n\n${SIGNATURE}\n\n${NOTICE}`]],
  ["a history that was wrapped again", (mail) => [`Yes\n\n${mail.unquoted.replace(/(with|until|release) /g, "$1\n")}`]],
  [
    "a history in HTML",
    (mail) => [
      `Yes<hr>Subject: A thread<br>To: Ana<br>From: ${OWN}<br><br><p>${NOTICES[6]}</p>${mail.html}`,
      { "Content-Type": "text/html; charset=utf-8" },
    ],
  ],
])("a choice counts with %s", async (_, write) => {
  const mail = await asked();
  await mail.reply(...write(mail));
  expect(await mail.state()).toBe("ANSWERED yes");
});

test("a mail that answers a reminder is read like one that answers the question", async () => {
  const mail = await asked({ remindEverySeconds: 60 });
  await shared.world.advance("61 s");
  await expect.poll(() => mail.chat.last().plain).toContain("Reminder");
  await shared.world.settled();
  const { id, plain } = mail.chat.last();
  const history = `${"_".repeat(32)}\nFrom: Assistant <${OWN}>\nSent: Monday\nSubject: A thread\n\n${plain}`;
  await mail.reply(`Yes\n\n${history}\n\nBut not before Friday.`, { "In-Reply-To": id });
  await mail.reply("Yes", { "In-Reply-To": id, Subject: "Re: A thread - only staging" });
  expect(await mail.state()).toBe("OPEN");
  await mail.reply(`Yes\n\n${history}`, { "In-Reply-To": id });
  expect(await mail.state()).toBe("ANSWERED yes");
});

test("words in the subject or the signature, or in or under the history, make a choice no answer and reach the thread", async () => {
  const mail = await asked();
  const cases = [
    ["Staging only", `Yes\n\n-- \nAna Berg\nStaging only\n\n${mail.quoted}`],
    ["But not before Friday.", `Yes\n\n${mail.quoted}\n\nBut not before Friday.`],
    ["But not before Monday.", `Yes\n\n${mail.unquoted}\n\nBut not before Monday.\n\n${NOTICE}`],
    ["\nNo", `Yes\n\n${mail.unquoted}\nNo`],
    ["release 5 instead", `Yes\n\n${mail.quoted.replace("now?", "now? release 5 instead")}`],
    ["Do not deploy", "Yes\n\nOn 5 Jan 2026 my boss wrote:\n> Do not deploy"],
    ["only staging", "Yes", { Subject: "Re: A thread - only staging" }],
    ["No", "Yes", { Subject: "Re: No" }],
    ["the blue cluster", "Yes", { Subject: "Re: the blue cluster" }],
    ["staging only", "Yes", { Subject: "[staging only] Re: A thread" }],
  ];
  for (const [words, body, headers] of cases) {
    await mail.reply(body, headers);
    expect([await mail.state(), (await mail.written()).at(-1)]).toEqual(["OPEN", expect.stringContaining(words)]);
  }
});

test("words in the history of a mail that was no question reach the thread, and an untouched history is cut", async () => {
  const mail = await asked();
  await shared.world.reply(mail.chat.threadId, QUESTION);
  await shared.world.settled();
  const { id, plain } = mail.chat.last();
  const unquoted = `${"_".repeat(32)}\nFrom: Assistant <${OWN}>\nSent: Monday\nSubject: A thread\n\n${plain}`;
  const quoted = `On Mon, 5 Jan 2026 at 09:00, Assistant <${OWN}> wrote:\n${plain.replace(/^/gm, "> ")}`;
  const read = async (history: string, answered = id) => {
    await mail.reply(`Thanks\n\n${history}`, { "In-Reply-To": answered, References: id });
    return (await mail.written()).at(-1);
  };
  for (const history of [unquoted, quoted]) {
    expect(await read(`${history}\n\n${NOTICE}`)).toBe("Thanks");
    expect(await read(history.replace("Restart", "Restart, but ask Ben first"))).toMatch(/ask Ben first.*Thanks$/s);
  }
  expect(await read(`${unquoted}\n\nAnd tell Cy.`)).toContain("And tell Cy.");
  expect(await read(`${unquoted}\n\nAnd tell Di.`, "<unknown@example.com>")).toContain("And tell Di.");
});

test("a question's history that has lost every line of the question makes a choice no answer", async () => {
  const mail = await asked();
  await mail.reply(`Yes\n\nOn Mon, 5 Jan 2026 at 09:00, Assistant <${OWN}> wrote:\n> Only on the blue cluster`);
  expect([await mail.state(), ...(await mail.written())]).toEqual(["OPEN", expect.stringContaining("blue cluster")]);
});

test("a reply that repeats the question's subject counts after the thread was renamed", async () => {
  const mail = await asked();
  await mail.chat.person.request(op.UPDATE_THREAD, { input: { id: mail.chat.threadId, title: "Release" } });
  await mail.reply("Yes");
  expect(await mail.state()).toBe("ANSWERED yes");
});

test.each(["Ship it to\nAna Berg\n12 High Street", "This address:\n\nAna Berg\n12 High Street"])(
  "the free answer %j keeps the lines that look like a signature",
  async (text) => {
    const mail = await asked({ choices: [], freeText: true });
    await mail.reply(`${text}\n\nSent from my iPhone\n\n${mail.quoted}`);
    expect(await mail.state()).toBe(`ANSWERED ${text}`);
  },
);

test("the mail for Yes is no answer once the person has changed it, and their words are kept", async () => {
  const mail = await asked();
  for (const [label, body, kept] of [
    ["No", "", "No"],
    ["Yes", "No", "No"],
    ["Yes but only staging", SIGNATURE, "only staging"],
    ["Yes", `Ask Ben first\n\n${SIGNATURE}`, "Ask Ben first"],
  ]) {
    const [told, written] = [mail.chat.shown().length, (await mail.written()).length];
    await mail.press(label, body);
    expect(await mail.state()).toBe("OPEN");
    expect(mail.chat.shown()).toHaveLength(told + 1);
    expect((await mail.written()).slice(written)).toEqual([expect.stringContaining(kept)]);
  }
  await mail.press("Yes", `${SIGNATURE}\n\nSent from my iPhone\n\n${NOTICE}`);
  expect(await mail.state()).toBe("ANSWERED yes");
});

test.each(["reply", "press"])("a motto that came with the link code is a signature in a %s", async (way) => {
  const mail = await asked();
  const signature = "Ana Berg\nWe never stop shipping!\nÞessi póstur er trúnaðarmál.";
  const answer = (added = "") =>
    way === "press"
      ? mail.press("Yes", signature + added)
      : mail.reply(`Yes\n\n${signature}${added}\n\n${mail.quoted}`);
  // Sending the same words again does not make a signature of them.
  for (const _ of [1, 2]) await answer();
  expect(await mail.state()).toBe("OPEN");

  const Subject = await mail.chat.person.code("email");
  await mail.send(mailOf(`${Subject}\n\nNo\n${signature}`, { From: mail.From, Subject }));
  await answer("\nNo");
  expect(await mail.state()).toBe("OPEN");
  await answer();
  expect(await mail.state()).toBe("ANSWERED yes");
});

test("a name inside a signature is the person's own words if the question has it, or their known signature lacks it", async () => {
  const mail = await asked({ text: "Shall I book the blue plan or the red one?" });
  const signed = (line: string) => `Ana Berg\n${line}\n+44 20 7946 0000`;
  const expectKept = async (words: string) =>
    expect([await mail.state(), (await mail.written()).at(-1)]).toEqual(["OPEN", expect.stringContaining(words)]);
  for (const [words, send] of [
    ["Blue Plan", () => mail.reply(`Yes\n\n${signed("Blue Plan")}\n\n${mail.quoted}`)],
    ["Red One", () => mail.reply(`Yes\n\n-- \n${signed("Red One")}`)],
    ["Green Plan", () => mail.reply(`Yes\n\n${mail.quoted}\n\n${signed("Green Plan")}`)],
    ["Ana | Red", () => mail.reply("Yes\n\nAna | Red")],
    ["Gold Plan", () => mail.reply("Yes\n\nThanks\nGold Plan", { From: mail.chat.person.address("email") })],
    ["Blue", () => mail.press("Yes", signed("Blue"))],
  ]) {
    await send();
    await expectKept(words);
  }

  const Subject = await mail.chat.person.code("email");
  await mail.send(mailOf(`${Subject}\n\n${signed("Blue Harbour")}`, { From: mail.From, Subject }));
  await mail.reply(`Yes\n\n${signed("Window Seat")}`);
  await expectKept("Window Seat");
  await mail.reply(`Yes\n\n${signed("Blue Harbour")}`);
  expect(await mail.state()).toBe("ANSWERED yes");
});

test("a firm's name that has nothing to do with the question belongs to the signature", async () => {
  const mail = await asked();
  await mail.reply("Yes\n\nAna Berg\nAcme Widgets\n+44 20 7946 0000");
  expect(await mail.state()).toBe("ANSWERED yes");
});

test("a free question is answered by neither a reaction nor an absence notice, but by words less their signature", async () => {
  const mail = await asked({ choices: [], freeText: true });
  const reaction = ["\n👍\n\nAna Berg reacted via Gmail", "Content-Type: text/vnd.google.email-reaction+json\n\n{}"];
  await mail.send(multipartOf("alternative", reaction, mail.replying));
  for (const Subject of ["Out of office: Deploy", "Fjarverandi: Deploy", "Re: A thread (fjarverandi)"])
    await mail.reply("I am back on Monday.", { Subject });
  expect(await mail.state()).toBe("OPEN");
  await mail.reply(`Tuesday\n\n${SIGNATURE}\n\n${mail.quoted}`);
  expect(await mail.state()).toBe("ANSWERED Tuesday");
});
