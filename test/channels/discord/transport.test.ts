import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { discord } from "../../../src/channels/discord/index.ts";
import { readDispatch } from "../../../src/channels/discord/messages.ts";
import { render } from "../../../src/channels/discord/render.ts";
import { startDiscordSandbox } from "../../../src/channels/discord/sandbox/index.ts";
import { htmlOf, plainOf } from "../../../src/channels/discord/sandbox/markdown.ts";
import { BOT } from "../../../src/channels/discord/sandbox/payloads.ts";
import { escapeMarkdown } from "../../../src/channels/kit/markup/escape.ts";
import { carrying, outboundFileOf, PHOTO } from "../../../src/channels/kit/testing/files.ts";
import { NEVER, providerIdOf, rendered, startRig, transportOf } from "../../../src/channels/kit/testing/rig.ts";
import { reply, texts } from "../markup/channels.ts";
import { settingsOf } from "../settings.ts";
import { ADA, BEN, message } from "./payloads.ts";

async function start() {
  const rig = await startRig(discord, startDiscordSandbox);
  const to = await rig.openChat();
  const requests = [];
  rig.sandbox.onRequest((request) => requests.push(request));
  return { ...rig, to, requests };
}

const error = (status: number, code: number, more = {}) => ({ status, json: { code, message: "Refused", ...more } });

describe("text", () => {
  const MARKUP = [
    ...["@everyone", "@here", "<@1>", "<@!1>", "<@&2>", "<#3>", "<t:4:R>", "<:a:5>", "</ban:6>", ":smile:", "||a||"],
    ...["**a**", "*a*", "__a__", "_a_", "~~a~~", "`a`", "```a```", "[a](https://e.com)", "https://e.com/_a_/*b*"],
    ...["# a", "-# a", "> a", ">>> a", "- a", "* a", "1. a"],
  ];

  test("never pings, in a send or an edit, with markup or without", async () => {
    const { sandbox, transport, to, address } = await start();
    const outbound = rendered(transport, to, "@everyone <@&2> `@here` [<@1>](https://e.com)");
    const id = providerIdOf(await transport.send(outbound, NEVER));
    await transport.edit(id, { ...outbound, withMarkup: false }, NEVER);
    expect(sandbox.chats.received(address)).toMatchObject([{ plain: "@everyone <@&2> @here <@1> (https://e.com)" }]);
    expect(sandbox.pings).toEqual([]);
  });

  test.each(MARKUP)("the stand-in reads %j as markup", (typed) => {
    expect(htmlOf(typed)).toMatch(/<\w/);
  });

  test("that a person typed stays text, in a reply, in a style and in a heading", () => {
    const piece = fc.constantFrom(...MARKUP, ..."\\*_~`|:<>@#-[]().a1", " ", " ", "\n");
    const squeezed = (text: string) => text.replace(/\s/g, "");
    const holds = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const typed = `${pieces.join("")}.`;
      const line = escapeMarkdown(typed.replaceAll("\n", " ").trim());
      const [part] = render(reply(escapeMarkdown(typed), typed));
      for (const content of [part.text, part.plain]) {
        expect(htmlOf(content)).not.toMatch(/<(?!\/?a\b|br)/);
        expect(squeezed(plainOf(content))).toBe(squeezed(typed + typed));
      }
      for (const tag of ["b", "i", "s"]) {
        const [styled] = render(reply(`So <${tag}>${line}</${tag}>`));
        expect(htmlOf(styled.text).replaceAll(`<${tag}>`, "")).not.toMatch(/<(?!\/|a\b)/);
        expect(plainOf(styled.text)).toBe(plainOf(styled.plain));
      }
    });
    fc.assert(holds, { seed: 7, numRuns: 200 });
  });

  test.each([
    [
      "**bold** _italic_ ~~gone~~ `a<b` [docs](https://e.com/?a=1)",
      "**bold** *italic* ~~gone~~ `a<b` [docs](<https://e.com/?a=1>)",
    ],
    ["# Plan\n\n- one\n\n7. seven", "**Plan**\n\n• one\n7\\. seven"],
    ["```js\n@here *a*\n```", "```js\n@here *a*\n```"],
    ["``a`b`` and `` `c` ``", "``a`b`` and `` `c` ``"],
    ["At 12:30:45 (see https://e.com/a_b).", "At 12:30:45 (see <https://e.com/a_b>)."],
    ["https://e.com/a_(b)", "<https://e.com/a_(b)>"],
    ["[bank.com](https://e.com) [a_b](https://e.com)", "bank.com (<https://e.com>) a\\_b (<https://e.com>)"],
    ["| a | b |\n|---|---|\n| 1 | 2 |", "**a** | **b**\n1 | 2"],
  ])("%j is written as %j", (markdown, expected) => {
    expect(texts(render(reply(markdown)))).toEqual([expected]);
  });
});

describe("a dispatch", () => {
  const read = (more, author = ADA, type = "MESSAGE_CREATE") =>
    readDispatch(type, message({ content: "Hi", ...more }, author), BOT.id);
  const inServer = { guild_id: "1" };

  test("makes no event of a bot, a webhook, Discord's own news or a link's preview", () => {
    const events = [read({}, BOT), read({ webhook_id: "1" }), read({ type: 6 }), read({}, ADA, "MESSAGE_UPDATE")];
    expect(events).toEqual(Array(4).fill(undefined));
  });

  test("from a server is addressed by a mention or a reply to the bot, and not by @everyone", () => {
    const ways = [
      { content: `Hi <@!${BOT.id}>`, mentions: [BOT] },
      { referenced_message: message({}, BOT) },
      { referenced_message: message({}, BEN) },
      { content: "@everyone", mention_everyone: true },
      { content: `\`<@${BOT.id}>\` too` },
    ];
    expect(ways.map((way) => read({ ...inServer, ...way }).addressed)).toEqual([true, true, false, false, false]);
  });

  test("takes a command with an exclamation mark, but not in a forward", () => {
    const forward = { message_reference: { type: 1 }, message_snapshots: [{ message: { content: "!stop" } }] };
    expect(read({ ...inServer, content: `<@${BOT.id}> !stop` }).text).toBe("/stop");
    expect(read(forward)).toMatchObject({ text: "!stop", forwarded: true, quoted: [] });
  });
});

describe("a send", () => {
  test("has the outcome that Discord's error calls for", async () => {
    const { sandbox, transport, to, send } = await start();
    const cases = [
      [error(403, 50278), "addressRefused"],
      [error(404, 10003), "addressRefused"],
      [error(403, 50001), "messageRefused", "fileRefused"],
      [error(403, 50013), "messageRefused", "fileRefused"],
      [error(400, 200000), "messageRefused", "fileRefused"],
      [error(413, 40005), "fileRefused"],
      [error(400, 40003), "busy"],
      [error(403, 40333), "down"],
      [error(404, 0), "down"],
      [error(500, 0), "unknown"],
      // The nonce is that of a message which has been deleted.
      [error(404, 10008), "accepted"],
    ];
    for (const [answer, ofText, ofFile = ofText] of cases) {
      sandbox.intercept(() => answer);
      const outcomes = [await send(to, "Hi"), await transport.send(carrying(to, outboundFileOf(PHOTO)), NEVER)];
      expect([answer, ...outcomes.map(({ kind }) => kind)]).toEqual([answer, ofText, ofFile]);
    }
  });

  test("is not made into a bucket that is empty, while other chats and routes go on", async () => {
    const { sandbox, transport, to, send, requests } = await start();
    const other = { ...to, chat: `9${sandbox.addressOf(2)}` };
    const empty = (seconds: string) => ({
      headers: { "x-ratelimit-bucket": "b", "x-ratelimit-remaining": "0", "x-ratelimit-reset-after": seconds },
      json: { id: "1" },
    });
    sandbox.intercept(() => empty("0.01"));
    await send(to, "A short wait follows");
    sandbox.intercept(() => empty("600.5"));
    expect(await send(to, "The last one")).toMatchObject({ kind: "accepted" });
    sandbox.intercept(() => null);
    expect(await send(to, "Too many")).toMatchObject({ kind: "busy", afterMs: expect.closeTo(600_000, -5) });
    expect(requests).toHaveLength(2);
    expect([await send(other, "Hi"), await transport.showTyping(to, NEVER)]).toMatchObject(
      Array(2).fill({ kind: "accepted" }),
    );
  });

  test.each([
    [
      "busy",
      { ...error(429, 0, { retry_after: 600.25 }), headers: { "retry-after": "601", "x-ratelimit-global": "true" } },
    ],
    ["credentialsRefused", error(401, 0)],
  ])("that ends as %s for the whole bot stops its other calls", async (kind, answer) => {
    const { sandbox, transport, to, send, requests } = await start();
    sandbox.intercept(() => answer);
    expect([await send(to, "Hi"), await transport.showTyping(to, NEVER)]).toMatchObject([{ kind }, { kind }]);
    expect(requests).toHaveLength(1);
  });

  test("is not mistaken for its draft, for the person's words or for an earlier message", async () => {
    const { transport, to, send, write } = await start();
    await transport.send({ ...rendered(transport, to, "Done"), silent: true }, NEVER);
    await write("Done");
    const lookUp = (since: number) => transport.lookUp(rendered(transport, to, "Done"), new Date(since), NEVER);
    expect(await lookUp(0)).toBeNull();
    const sent = await send(to, "Done");
    expect([await lookUp(0), await lookUp(Date.now() + 1000)]).toEqual([sent, null]);
  });
});

test("a forwarded file downloads, and a file whose message is gone or points elsewhere does not", async () => {
  const { sandbox, transport, write } = await start();
  const [{ source }] = (await write("Look", { forwarded: true, files: [PHOTO] })).attachments;
  expect(await transport.download(source, NEVER)).toMatchObject({ kind: "file" });
  const elsewhere = { id: source.file, filename: "a.png", url: "http://127.0.0.1:1/a.png" };
  for (const answer of [error(404, 10008), { json: message({ attachments: [elsewhere] }) }]) {
    sandbox.intercept(() => answer);
    expect(await transport.download(source, NEVER)).toMatchObject({ kind: "refused" });
  }
});

test("doctor names what is missing in the developer portal, and starts no session", async () => {
  const { sandbox, transport } = await start();
  expect(await transport.warnings(NEVER)).toEqual([]);
  expect(await transport.linkUrl("code")).toBe(`https://discord.com/users/${BOT.id}`);
  Object.assign(sandbox.application, { approximate_guild_count: 0, interactions_endpoint_url: "https://e.com" });
  sandbox.gateway.allowsContent = false;
  expect(await transport.warnings(NEVER)).toEqual([
    expect.stringContaining(`client_id=${BOT.id}&scope=bot&permissions=274878008320`),
    expect.stringContaining("Interactions Endpoint URL"),
    expect.stringContaining("Message Content Intent"),
  ]);
  sandbox.application.approximate_guild_count = 2500;
  expect(await transport.check(NEVER)).toEqual([expect.stringContaining("2500 servers")]);
  expect(sandbox.gateway.identifies).toBe(1);
});

test("a token may be pasted with its prefix, a client secret is no token, and the pace is Discord's own", async () => {
  const { sandbox, transport, transportWith } = await start();
  expect(await transportWith({ DISCORD_BOT_TOKEN: `Bot ${sandbox.env.DISCORD_BOT_TOKEN}` }).check(NEVER)).toEqual([]);
  expect(settingsOf(discord).safeParse({ DISCORD_BOT_TOKEN: "secret" }).error?.message).toContain("Bot page");
  const live = transportOf(discord, { DISCORD_BOT_TOKEN: "a.b.c" });
  expect([live.sendsPerSecond, transport.sendsPerSecond]).toEqual([30, undefined]);
});
