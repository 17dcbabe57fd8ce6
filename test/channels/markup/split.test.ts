import { describe, expect, test } from "vitest";
import { renderMarkdown } from "../../../src/channels/kit/markup/markdown.ts";
import { CHANNELS, email, imessage, NOTE, reply, SPLITTING, teams, telegram, texts, whatsapp } from "./channels.ts";

const numbered = (count: number, line: (index: number) => string) => Array.from({ length: count }, (_, i) => line(i));

test("5,000 emoji without a space go to Telegram in parts that join to the input", () => {
  const input = "\u{1F600}".repeat(5000);
  const parts = texts(telegram(reply(input)));
  expect(parts.map((part) => part.length)).toEqual([4096, 4096, 1808]);
  expect(parts.join("")).toBe(input);
});

test("a code block of 5,400 characters goes to Telegram as whole code blocks with no line lost", () => {
  const lines = numbered(200, (index) => `  line ${index}`.padEnd(26, "."));
  const parts = texts(telegram(reply(`\`\`\`py\n${lines.join("\n")}\n\`\`\``)));
  const bodies = parts.map((part) => /^<pre><code class="language-py">([^<]*)<\/code><\/pre>$/.exec(part)?.[1]);
  expect(bodies).toHaveLength(2);
  expect(bodies.join("\n").split("\n")).toEqual(lines);
});

test("Telegram's limit counts the text that is left once the markup is parsed", () => {
  expect(telegram(reply(`**${"a&".repeat(2047)}ab**`))).toHaveLength(1);
  expect(telegram(reply(`**${"a&".repeat(2047)}abc**`))).toHaveLength(2);
});

test("120 links go to Telegram with at most 100 entities in a message", () => {
  const links = numbered(120, (index) => `- [${index}](https://e.com/${index})`);
  const counts = texts(telegram(reply(links.join("\n")))).map((part) => part.split("<a ").length - 1);
  expect(counts).toHaveLength(2);
  expect(counts[0]).toBeLessThanOrEqual(100);
  expect(counts[0] + counts[1]).toBe(120);
});

test("a link that is defined past the cut of a long source is resolved", () => {
  const parts = texts(whatsapp(reply(`See [docs].\n\n${"word ".repeat(30_000)}\n\n[docs]: https://e.com`)));
  expect(parts[0]).toMatch(/^See docs \(https:\/\/e.com\)\./);
  expect(parts[9].endsWith(NOTE)).toBe(true);
});

test("a paragraph that fits a part of its own is not cut", () => {
  const paragraphs = ["Short.", "word ".repeat(819).trim()];
  expect(texts(whatsapp(reply(paragraphs.join("\n\n"))))).toEqual(paragraphs);
});

test("a section's heading moves on with its text", () => {
  const [first, second] = ["one ".repeat(800).trim(), "two ".repeat(800).trim()];
  expect(texts(whatsapp(reply(`${first}\n\n# Two\n\n${second}`)))).toEqual([first, `*Two*\n\n${second}`]);
});

test("a style that is cut is closed and reopened", () => {
  const parts = texts(whatsapp(reply(`**${"word ".repeat(1000).trim()}**`)));
  expect(parts).toHaveLength(2);
  for (const part of parts) expect(part).toMatch(/^\*word( word)*\*$/);
});

test("an address moves whole to the next part, though no space is near", () => {
  const url = `https://example.com/${"a".repeat(60)}`;
  expect(texts(renderMarkdown(reply(`${"x".repeat(50)}:${url}`), 100))).toEqual([`${"x".repeat(50)}:`, url]);
});

test("a link or a character longer than a whole part is cut rather than lost", () => {
  const url = `https://example.com/${"a".repeat(300)}`;
  expect(texts(renderMarkdown(reply(`[here](${url})`), 100)).join("")).toBe(`here (${url})`);
  const pile = `e${"\u0301".repeat(250)}`;
  expect(texts(renderMarkdown(reply(pile), 100)).join("")).toBe(pile);
});

test("blank lines in code never make a part of their own", () => {
  const parts = imessage(reply(`\`\`\`\na${"\n".repeat(30_000)}b\n\`\`\``));
  expect(parts.map((part) => part.text.trim())).toEqual(["a", "b"]);
});

test("a long heading is shortened, and a long note takes the last two parts", () => {
  const url = `https://threadcast.example.com/#/threads/${"0".repeat(36)}`;
  const overflowNote = `The rest is in the portal: ${url}`;
  const long = { heading: `↪ ${"title ".repeat(40)}`, markdown: "word ".repeat(1000), overflowNote };
  const parts = texts(renderMarkdown(long, 100));
  expect(parts).toHaveLength(10);
  expect(parts[0]).toMatch(/^↪ title[ a-z]*…\n\nword/);
  expect(parts[8]).toMatch(/word\n\nThe rest is in the portal:$/);
  expect(parts[9]).toBe(url);
});

describe.each(SPLITTING)("$name", ({ render, limit }) => {
  const paragraphs = (count: number) => "x".repeat(limit).concat("\n\n").repeat(count);

  test("sends ten full parts without a note, and ends the tenth with it when there is more", () => {
    expect(texts(render(reply(paragraphs(10))))).toEqual(numbered(10, () => "x".repeat(limit)));
    const parts = texts(render(reply(`${paragraphs(10)}y`)));
    expect(parts).toHaveLength(10);
    expect(parts[9].replaceAll("<br>", "\n")).toBe(`${"x".repeat(limit - NOTE.length - 2)}\n\n${NOTE}`);
  });

  test("opens only the first part with the heading, and text follows it", () => {
    const parts = texts(render(reply(paragraphs(1), "↪ Trip\r\nplans")));
    expect(parts).toEqual([expect.stringMatching(/^↪ Trip plans(\n+|<br>)x+$/), expect.stringMatching(/^x+$/)]);
  });
});

test("a reply of 200,000 characters arrives whole by email, and up to the note elsewhere", () => {
  const lines = numbered(1000, (index) => `Paragraph number ${index}`.padEnd(198, "."));
  const markdown = lines.join("\n\n");
  expect(texts(email(reply(markdown)))).toEqual([lines.map((line) => `<p dir="auto">${line}</p>\n`).join("")]);
  const sent = texts(teams(reply(markdown))).flatMap((part) => part.split("\n\n"));
  expect(sent.length).toBeGreaterThan(850);
  expect(sent).toEqual([...lines.slice(0, sent.length - 1), NOTE]);
});

describe.each(CHANNELS.filter(({ limit }) => limit >= 4000))("$name", ({ render }) => {
  test.each([
    ["quotes", `${">".repeat(5000)} core\n\nend`],
    ["lists on one line", `${"- ".repeat(5000)}core\n\nend`],
    ["indented lists", `${numbered(150, (depth) => `${"  ".repeat(depth)}- a`).join("\n")} core\n\nend`],
    ["emphasis", `${"*a _b ".repeat(2000)}core${" b_ a*".repeat(2000)} end`],
    ["brackets", `${"[".repeat(3000)}core${"]".repeat(3000)} end`],
    ["images", `${"![".repeat(300)}core${"](https://e.com)".repeat(300)} end`],
  ])("keeps the text inside deeply nested %s", (_, markdown) => {
    expect(texts(render(reply(markdown))).join("")).toMatch(/core.*end/s);
  });

  test("gives one part for an empty reply", () => {
    expect(render(reply(""))).toEqual([{ text: "", plain: "" }]);
  });
});
