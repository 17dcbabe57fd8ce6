import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";
import { describe, expect, onTestFinished, test } from "vitest";
import { email } from "../../../src/channels/email/index.ts";
import { smtpUrl } from "../../../src/channels/email/settings.ts";
import { submit } from "../../../src/channels/email/smtp.ts";
import type { Outbound } from "../../../src/channels/kit/channel.ts";
import { NEVER, outboundOf } from "../../../src/channels/kit/testing/rig.ts";
import { settingsOf } from "../settings.ts";
import { mailOf, OWN, PERSON, read } from "./mails.ts";
import { MAILBOX_USER, startTokenService } from "./token-service.ts";

const PUSH = { address: PERSON, chat: PERSON, branch: null, route: { messageId: "<unrelated@people.example>" } };
const push = () => outboundOf(PUSH, { text: "<p><b>Hi</b></p>", plain: "Hi" });
const urlOf = (port: number) => `smtp://user:hunter2@127.0.0.1:${port}`;
const transportTo = (port: number) =>
  settingsOf(email).parse({ EMAIL_SMTP_URL: urlOf(port), EMAIL_IMAP_URL: "imaps://u:p@imap.invalid", EMAIL_FROM: OWN });

async function start(options: SMTPServerOptions = {}) {
  const received: Buffer[] = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: (_auth, _session, done) => done(null, { user: "user" }),
    async onData(stream, _session, done) {
      received.push(await buffer(stream));
      done();
    },
    ...options,
  });
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  const { port } = server.server.address() as AddressInfo;
  const transport = transportTo(port);
  async function sent(outbound: Outbound) {
    const outcome = await transport.send(outbound, NEVER);
    return { outcome, ...(await PostalMime.parse(received.at(-1) ?? expect.unreachable())) };
  }
  return { server, port, transport, sent };
}

test("a refusal does not repeat the mail's subject or links", async () => {
  const said = '5.7.1 Spam in "Divorce": https://law.example/case/7 is listed (law.example)';
  const { transport } = await start({
    onData: (stream, _session, done) =>
      buffer(stream).then(() => done(Object.assign(new Error(said), { responseCode: 554 }))),
  });
  const outbound = {
    ...outboundOf(PUSH, { text: "See", plain: "See https://law.example/case/7" }),
    thread: { id: "1", title: "Divorce" },
  };
  expect(await transport.send(outbound, NEVER)).toEqual({
    kind: "messageRefused",
    detail: '554 5.7.1 Spam in "…": … is listed (…)',
  });
});

describe("a mail", () => {
  test("has text and HTML, asks for no automatic reply, and keeps its id on a second attempt", async () => {
    const { sent } = await start();
    const outbound = push();
    const mail = await sent(outbound);
    expect([mail.subject, mail.text?.trim(), mail.html?.trim()]).toEqual(["Trip", "Hi", "<p><b>Hi</b></p>"]);
    expect(mail.headers).toContainEqual(expect.objectContaining({ key: "auto-submitted", value: "auto-generated" }));
    expect(mail.outcome).toEqual({ kind: "accepted", providerId: mail.messageId });
    expect((await sent(outbound)).messageId).toBe(mail.messageId);
  });

  test("joins the mails of its thread, and no others", async () => {
    const { sent } = await start();
    const [first, second] = [await sent(push()), await sent(push())];
    const other = await sent({ ...push(), thread: { id: crypto.randomUUID(), title: "Trip" } });
    expect(first.references).toMatch(/^<\S+@sandbox\.example>$/);
    expect([second.references, second.inReplyTo]).toEqual([first.references, first.references]);
    expect(other.references).not.toBe(first.references);
    expect(second.messageId).not.toBe(first.messageId);
  });

  test("that answers a person's mail leads their next one back to the same conversation", async () => {
    const { sent } = await start();
    const answer = await sent({ ...push(), to: { ...PUSH, branch: "<1@x>", route: { messageId: "<2@x>" } } });
    expect([answer.subject, answer.inReplyTo]).toEqual(["Re: Trip", "<2@x>"]);
    const next = await read(mailOf("More", { References: `${answer.references} ${answer.messageId}` }));
    expect(next).toMatchObject({ branch: "<1@x>", quoted: expect.arrayContaining([answer.messageId]) });
  });

  test.each([
    ["Trip\r\nBcc: other@example.com\r\n\r\nBody", "Trip Bcc: other@example.com Body"],
    ["=?utf-8?Q?a=0D=0ABcc:_x?=", "=?utf-8?Q?a=0D=0ABcc:_x?="],
    ["Grüße 😀\u0085x", "Grüße 😀 x"],
  ])("takes the title %j as its subject's text", async (title, subject) => {
    const mail = await (await start()).sent({ ...push(), thread: { id: "t", title } });
    expect([mail.subject, mail.bcc, mail.text?.trim()]).toEqual([subject, undefined, "Hi"]);
  });

  test("is known by the id that a relay gives it", async () => {
    const id = "<relayed@mail.prod.outlook.com>";
    const { transport } = await start({
      onData: (stream, _session, done) => void buffer(stream).then(() => done(null, `2.0.0 OK ${id}`)),
    });
    expect(await transport.send(push(), NEVER)).toEqual({ kind: "accepted", providerId: id });
  });
});

describe("an outcome", () => {
  test.each([
    ["onConnect", 554, "No service", "down"],
    ["onAuth", 454, "4.7.0 Try later", "busy"],
    ["onAuth", 535, "5.7.8 hunter2 is wrong", "credentialsRefused"],
    ["onMailFrom", 553, "5.7.1 Not your address", "credentialsRefused"],
    ["onRcptTo", 450, "4.2.0 Greylisted", "busy"],
    ["onRcptTo", 550, `5.1.1 <${PERSON}> is unknown`, "addressRefused"],
    ["onRcptTo", 550, "Relaying denied for 10.5.1.1", "messageRefused"],
    ["onRcptTo", 553, "5.1.8 Sender domain not found", "credentialsRefused"],
    ["onRcptTo", 550, "5.1.10 RESOLVER.ADR.RecipientNotFound", "addressRefused"],
    ["onRcptTo", 550, "5.1.0 Address rejected", "messageRefused"],
    ["onRcptTo", 550, "5.1.90 You've reached your daily limit for message recipients", "busy"],
    ["onMailFrom", 550, "5.4.5 Daily user sending limit exceeded", "busy"],
    ["onRcptTo", 554, "5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", "busy"],
    ["onRcptTo", 554, "5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException", "busy"],
    ["onRcptTo", 552, "5.2.2 The recipient's mailbox is over quota", "messageRefused"],
    ["onRcptTo", 554, "5.2.252 SendAsDenied; not allowed to send as this sender", "credentialsRefused"],
  ])("of a refusal at %s with %i %s is %s", async (step, responseCode, text, kind) => {
    const refuse = (...args: ((error: Error) => void)[]) =>
      args.at(-1)?.(Object.assign(new Error(text), { responseCode }));
    const outcome = await (await start({ [step]: refuse })).transport.send(push(), NEVER);
    expect(outcome).toEqual({ kind, detail: expect.stringMatching(new RegExp(`^${responseCode} `)) });
    expect(JSON.stringify(outcome)).not.toMatch(/hunter2|people\.example/);
  });

  test("of a mail over the server's size is a refusal of the message", async () => {
    expect(await (await start({ size: 100 })).transport.send(push(), NEVER)).toMatchObject({ kind: "messageRefused" });
  });

  test("of a drop before the greeting is down", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const transport = transportTo((server.address() as AddressInfo).port);
    expect(await transport.send(push(), NEVER)).toMatchObject({ kind: "down" });
  });

  test.each([
    ["onRcptTo", "down"],
    ["onData", "unknown"],
  ])("of a drop, or a stop, at %s is %s", async (step, kind) => {
    let interrupt = () => {};
    const { server, transport } = await start({
      [step]: (given: NodeJS.ReadableStream) => (step === "onData" ? given.resume().on("end", interrupt) : interrupt()),
    });
    interrupt = () => {
      for (const connection of server.connections) connection.close();
    };
    expect(await transport.send(push(), NEVER)).toMatchObject({ kind });
    const stop = new AbortController();
    interrupt = () => stop.abort();
    expect(await transport.send(push(), stop.signal)).toMatchObject({ kind });
  });
});

test.each([
  ["offers no STARTTLS", ["STARTTLS"]],
  ["has a certificate that nobody vouches for", []],
])("where TLS is required, a server that %s never sees the password", async (_, disabledCommands) => {
  let signIns = 0;
  const { port } = await start({ disabledCommands, onAuth: () => void signIns++ });
  const outcome = await submit({ ...smtpUrl.parse(urlOf(port)), security: "starttls" }, null, NEVER);
  expect({ kind: outcome.kind, signIns }).toEqual({ kind: "down", signIns: 0 });
});

test("with OAuth, sends share a token, a revoked one is replaced, and none goes while no token can be had", async () => {
  const tokens = await startTokenService();
  const { port } = await start({
    authMethods: ["XOAUTH2"],
    onAuth: ({ username, accessToken }, _session, done) =>
      done(
        null,
        username === MAILBOX_USER && tokens.valid.has(accessToken) ? { user: username } : { data: { status: "401" } },
      ),
  });
  const transport = settingsOf(email).parse({
    ...tokens.env,
    EMAIL_OAUTH_REFRESH_TOKEN: "refresh",
    EMAIL_SMTP_URL: `smtp://${MAILBOX_USER}@127.0.0.1:${port}`,
    EMAIL_IMAP_URL: "imaps://u@imap.invalid",
    EMAIL_FROM: OWN,
  });
  const send = async () => (await transport.send(push(), NEVER)).kind;
  const outcomes = await Promise.all([send(), send()]);
  tokens.valid.clear();
  outcomes.push(await send());
  tokens.valid.clear();
  await tokens.close();
  expect([...outcomes, await send()]).toEqual(["accepted", "accepted", "accepted", "down"]);
  expect(tokens.requests).toMatchObject(Array(2).fill({ grant_type: "refresh_token", refresh_token: "refresh" }));
});
