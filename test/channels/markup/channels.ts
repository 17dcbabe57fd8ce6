import MarkdownIt from "markdown-it";
import { expect } from "vitest";
import { render as discord } from "../../../src/channels/discord/render.ts";
import { htmlOf as discordHtmlOf } from "../../../src/channels/discord/sandbox/markdown.ts";
import { render as email } from "../../../src/channels/email/render.ts";
import { render as imessage } from "../../../src/channels/imessage/render.ts";
import type { Part, Reply } from "../../../src/channels/kit/channel.ts";
import { renderMarkdown } from "../../../src/channels/kit/markup/markdown.ts";
import { render as matrix } from "../../../src/channels/matrix/render.ts";
import { render as slack } from "../../../src/channels/slack/render.ts";
import { render as teams } from "../../../src/channels/teams/render.ts";
import { render as telegram } from "../../../src/channels/telegram/render.ts";
import { render as whatsapp } from "../../../src/channels/whatsapp/render.ts";

export { email, imessage, slack, teams, telegram, whatsapp };

export const NOTE = "The rest is in the portal.";

export function reply(markdown: string, heading: string | null = null): Reply {
  return { heading, markdown, overflowNote: NOTE };
}

export const texts = (parts: Part[]) => parts.map((part) => part.text);

export interface Channel {
  readonly name: string;
  readonly limit: number;
  render(reply: Reply): Part[];
  /** What a person would see, with each link's address after its label. Throws if the markup is invalid. */
  read(text: string): string;
  readPlain?(plain: string): string;
}

const decode = (html: string) =>
  html.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&quot;", '"').replaceAll("&amp;", "&");

function htmlReader(tags: string, attributes = /^(?: href="(?:https?:\/\/|mailto:)[^"]*"| class="language-[^"]*")?$/i) {
  const allowed = new Set(tags.split(" "));
  return (html: string) => {
    const open: string[] = [];
    let href = "";
    expect(html).not.toMatch(/&(?!(?:amp|lt|gt|quot);)/);
    const text = html.replace(/<(\/?)(\w+)([^<>]*)>/g, (_, closes, tag, rest) => {
      if (!allowed.has(tag)) throw new Error(`<${tag}> is not allowed`);
      if (
        !/^(?: (?:(?:start|value)="\d+"|style="(?:text-align:\w+|white-space:pre-wrap)"|dir="auto"|class="unformatted"))+$/.test(
          rest,
        ) &&
        !attributes.test(rest)
      )
        throw new Error(rest);
      if (tag === "br" || tag === "hr") return "";
      if (tag === "a" && !closes && open.includes("a")) throw new Error("a link inside a link");
      if (!closes) open.push(tag);
      else if (open.pop() !== tag) throw new Error(`</${tag}> closes nothing`);
      if (tag === "a" && !closes) href = rest.slice(7, -1);
      return tag === "a" && closes ? ` (${href})` : "";
    });
    expect(open).toEqual([]);
    expect(text).not.toMatch(/[<>]/);
    return decode(text);
  };
}

const PAGE = "p h1 h2 h3 h4 h5 h6 ul ol li table thead tbody tr th td hr br strong em s a code pre blockquote";
/** With raw HTML on, so that a tag which got through is seen. */
const markdown = new MarkdownIt({ html: true });
const readTeamsPage = htmlReader("p br strong em s a code pre blockquote");

function readFences(text: string) {
  const fences = text.match(/```/g) ?? [];
  expect(fences.length % 2).toBe(0);
  return text.replaceAll("```", "");
}

function readSlack(text: string) {
  const unlinked = text.replace(/^> /gm, "").replace(/<((?:https?:\/\/|mailto:)[^<>|\s]*)\|([^<>\n]+)>/gi, "$2 ($1)");
  expect(unlinked).not.toMatch(/[<>]|&(?!(?:amp|lt|gt);)/);
  return decode(unlinked);
}

export function gateway(limit: number): Channel {
  return {
    name: `a gateway of ${limit}`,
    limit,
    render: (content) => renderMarkdown(content, limit),
    // A gateway is given Markdown as it was written, so it decides for itself about HTML and other schemes.
    read: (text) => htmlReader(`${PAGE} img`, /(?:)/)(new MarkdownIt().render(text).replace(/<img [^>]*>/g, "")),
  };
}

export const TEAMS: Channel = {
  name: "Teams",
  limit: 18_000,
  render: teams,
  read: (text) => readTeamsPage(markdown.render(text)),
};

export const TELEGRAM: Channel = {
  name: "Telegram",
  limit: 4096,
  render: telegram,
  read: htmlReader("b i s a code pre blockquote"),
};

/** A browser shows no line break of the source, except in code, and one around each block. */
const withShownBreaks = (html: string) =>
  html.replace(/<pre>.*?<\/pre>|<\/?blockquote>|<br>|\n/gs, (found) =>
    found === "\n" ? " " : found === "<br>" ? "\n" : `\n${found}\n`,
  );

export const MATRIX: Channel = {
  name: "Matrix",
  limit: 16_000,
  render: matrix,
  read: (text) => TELEGRAM.read(withShownBreaks(text)),
};

/** A mention, a spoiler or any other markup that was not meant has a tag which the reader refuses. */
const readDiscord = (text: string) =>
  TELEGRAM.read(
    discordHtmlOf(text)
      .replaceAll("<br>", "\n")
      .replace(/<a href="([^"]*)">\1<\/a>/g, "$1"),
  );

export const DISCORD: Channel = {
  name: "Discord",
  limit: 2000,
  render: discord,
  read: readDiscord,
  readPlain: readDiscord,
};

export const EMAIL: Channel = { name: "email", limit: Number.POSITIVE_INFINITY, render: email, read: htmlReader(PAGE) };

export const SPLITTING: Channel[] = [
  { name: "WhatsApp", limit: 4096, render: whatsapp, read: readFences },
  TELEGRAM,
  { name: "Slack", limit: 4000, render: slack, read: (text) => readSlack(readFences(text)), readPlain: readSlack },
  TEAMS,
  DISCORD,
  MATRIX,
  { name: "iMessage", limit: 10_000, render: imessage, read: (text) => text },
  gateway(100),
  gateway(1000),
];

export const CHANNELS = [...SPLITTING, EMAIL];

/** The length that the provider counts. */
export function lengthAt(channel: Channel, { text }: Part) {
  // Its limit is on the plain form. The HTML may take nearly twice as much.
  if (channel === MATRIX) return Buffer.byteLength(text) / 2;
  return channel === TELEGRAM ? decode(text.replace(/<[^>]*>/g, "")).length : text.length;
}
