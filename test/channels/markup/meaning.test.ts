import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { codeBlock, escapeMarkdown } from "../../../src/channels/kit/markup/escape.ts";
import {
  CHANNELS,
  EMAIL,
  email,
  gateway,
  imessage,
  reply,
  slack,
  TELEGRAM,
  telegram,
  texts,
  whatsapp,
} from "./channels.ts";
import { portal } from "./portal.ts";

const squeezed = (text: string) => text.replace(/\s/g, "");
const readPortal = (markdown: string) =>
  EMAIL.read(
    portal(markdown)
      .replace(/ (?:title|target|rel)="[^"]*"| dir="ltr"/g, "")
      .replaceAll("<br/>", "\n")
      .replaceAll("&#x27;", "'"),
  );

const AS_WRITTEN = [
  ...["3*4*5", "2**3**4", "(a+b)*(c+d)*(e)", "x*y + a*b", "x**2 + y**2", "COUNT(*) or COUNT(*)", "'*' and '*'"],
  ...["__init__.py", "__name__", "src/*.ts and lib/*.js", "**/dist/**", "**/*.test.*", "_build_/out", "a/_b_/c"],
  ...["C:\\Users\\_me\\.config", "D:\\*.txt", "\\\\server\\share\\_x", "\\d+\\.\\d+", "snake_case_name", "~5 to ~10"],
  ...["000201BR5903ANA62070503***6304ABCD", "4111********1111", "$5 or $6", "$5-$10", "$HOME/$USER", "5$ or 6$"],
  ...["handlers[0](event.data)", "[^a-z]", "List<String>", "a < b & c > d", "the <br> tag", "$$ or $$$"],
];
const REWRITTEN = [
  ["**提醒：**明天下雨。", "提醒：明天下雨。"],
  ["Oslo $\\rightarrow$ Bergen", "Oslo → Bergen"],
  ["\\(3 \\times 4\\) seats", "3 × 4 seats"],
  ["$x^2 + y_1 \\le 10^{-3}$", "x² + y₁ ≤ 10⁻³"],
  ["$\\frac{a+b}{2} = \\sqrt{c}$", "(a+b)/2 = √c"],
  ["$6 \\div \\frac{1}{2}$", "6 ÷ (1/2)"],
  ["$$90^\\circ \\text{ or } e^{\\pi}$$", "90° or e^(π)"],
  ["<b>bold</b> <em>so</em> <u>under</u>", "bold so under"],
  ["m<sup>2</sup> of H<sub>2</sub>O", "m² of H₂O"],
  ["[call](tel:+4712345678)", "call (tel:+4712345678)"],
  ["[notes](docs/a_b.md)", "notes (docs/a_b.md)"],
  ["[docs](https://e.com/a)", "docs (https://e.com/a)"],
  ['<a href="https://e.com/b">page</a>', "page (https://e.com/b)"],
  ...["**bold**", "_so_", "~~gone~~", "`code`"].map((styled) => [styled, styled.replace(/[*_~`]/g, "")]),
];
const PHRASES = [...AS_WRITTEN.map((text) => [text, text]), ...REWRITTEN];

test.each([
  ...PHRASES,
  ["one<br>two", "one\ntwo"],
  ["* * * * * /bin/backup", "* * * * * /bin/backup"],
  ["$$\na\n=\nb\n- c\n$$", "a = b - c"],
  ["\\[\n\\begin{matrix} a & b \\end{matrix}\n\\]", "\\begin{matrix} a & b \\end{matrix}"],
  ['<div class="a">\n<b>*x*</b>\n</div>', '<div class="a">\n<b>*x*</b>\n</div>'],
  ["True.[^1]\n\n[^1]: A source", "True.[1]\n\n[1] A source"],
  ["<details>\n<summary>More</summary>\n\nText\n\n</details>", "More\n\nText"],
])("%j reads as %j on a phone and in the portal", (markdown, expected) => {
  expect(texts(imessage(reply(markdown)))).toEqual([expected]);
  expect(readPortal(markdown).replace(/\n+/g, "\n")).toBe(expected.replaceAll("\n\n", ""));
});

test.each([
  ["**提醒：**明天下雨。", "<b>提醒：</b>明天下雨。"],
  ["**.env** and **/start**, **a**/**b**, **H**ello", "<b>.env</b> and <b>/start</b>, <b>a</b>/<b>b</b>, <b>H</b>ello"],
  ["<strong>a *b*</strong> <kbd>Ctrl</kbd>", "<b>a </b><b><i>b</i></b> <code>Ctrl</code>"],
  ["$\\vec{v}$", "<code>\\vec{v}</code>"],
  ["- [x] done\n- [ ] open", "• ☑ done\n• ☐ open"],
  ["> [!NOTE]\n> Mind", "<blockquote><b>NOTE</b>\nMind</blockquote>"],
  ["| a |\n|---|\n| 1<br>2 |", "<b>a</b>\n1 2"],
])("%j is styled as %j", (markdown, expected) => {
  expect(texts(telegram(reply(markdown)))).toEqual([expected]);
});

test.each([
  ["Pay with 000201BR5903ANA62070503***6304ABCD", "Pay with `000201BR5903ANA62070503***6304ABCD`"],
  ["So 3*4*5 is 60, ~5 to ~10.", "So 3*4*5 is 60, ~5 to ~10."],
  ["**Edit** __init__.py or \\*.ts", "*Edit* `__init__.py` or `*.ts`"],
  ["Run ``echo `id` now``", "Run ```echo `id` now```"],
])("%j can be copied from WhatsApp and Slack", (markdown, expected) => {
  for (const render of [whatsapp, slack]) expect(texts(render(reply(markdown)))).toEqual([expected]);
});

test("email and the portal name a direction, and number items as they were written", () => {
  for (const page of [(markdown: string) => email(reply(markdown))[0].text, portal]) {
    expect(page("הפגישה מחר (Zoom).")).toContain('<p dir="auto">הפגישה מחר (Zoom).</p>');
    expect(page("1. a\n5. b")).toContain('<li value="5">b</li>');
  }
});

test.each(PHRASES)("%j reads as it was typed once it is escaped", (typed) => {
  expect(texts(imessage(reply(escapeMarkdown(typed))))).toEqual([typed]);
});

/** What WhatsApp and Slack show: code as it is, and other text without the marks that pair up at the edges of words. */
function withoutMarks(text: string) {
  const styled = /(?<![\p{L}\p{N}])([*_~])(?=\S)(.*?\S)\1(?![\p{L}\p{N}])/gu;
  return text
    .split(/`([^`\n]+)`/)
    .map((piece, index) => (index % 2 ? piece : piece.replace(styled, "$2").replace(styled, "$2")))
    .join("");
}

const READERS = [
  ...CHANNELS.filter(({ limit }) => limit >= 2000).map(({ name, render, read }) => ({
    name,
    show: (markdown: string) =>
      texts(render(reply(markdown)))
        .map((text) => (/WhatsApp|Slack/.test(name) ? withoutMarks(read(text)) : read(text)))
        .join("\n"),
  })),
  {
    name: "a gateway's plain text",
    show: (markdown: string) =>
      gateway(4000)
        .render(reply(markdown))
        .map(({ plain }) => plain)
        .join("\n"),
  },
  { name: "the portal", show: readPortal },
];

test.each(READERS)("$name loses and adds no letter, digit or symbol", ({ show }) => {
  const paragraph = fc.array(fc.constantFrom(...PHRASES), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(fc.array(paragraph, { minLength: 1, maxLength: 60, size: "max" }), (paragraphs) => {
      const [markdown, visible] = [0, 1].map((form) =>
        paragraphs.map((phrases) => phrases.map((phrase) => `see ${phrase[form]}`).join(" and ")).join("\n\n"),
      );
      expect(squeezed(show(markdown))).toBe(squeezed(visible));
    }),
    { seed: 7, numRuns: 25 },
  );
});

describe("fenced code arrives exactly as given", () => {
  const piece = fc.constantFrom(
    ...PHRASES.flat(),
    " ",
    "  ",
    "\t",
    "\n",
    "\n\n",
    "`x",
    "``x",
    "~~~",
    "&amp;",
    "<!here>",
    "$$\n",
  );
  const commands = fc.array(piece, { maxLength: 20 }).map((pieces) => `  rm ${pieces.join(" ")}`);
  const runs = { seed: 7, numRuns: 100 };

  test.each(READERS)("$name", ({ name, show }) => {
    const channel = CHANNELS.find((candidate) => candidate.name === name);
    const shown = (markdown: string) =>
      channel ? channel.read(channel.render(reply(markdown))[0].text) : show(markdown);
    fc.assert(
      fc.property(commands, fc.constantFrom("Run it?", "$$", "<div>", "- a", "> a"), (code, opening) => {
        expect(shown(`${opening}\n${codeBlock(code, "sh")}\n$$`)).toContain(code);
      }),
      runs,
    );
  });

  test("with a fence inside it, where the provider has a way to write one", () => {
    const code = "cat <<EOF\n```js\na\n```\nEOF";
    for (const { name, read, render } of [
      TELEGRAM,
      EMAIL,
      gateway(1000),
      ...CHANNELS.filter(({ name }) => /Teams|iMessage/.test(name)),
    ]) {
      expect(read(render(reply(codeBlock(code)))[0].text).trim(), name).toBe(code);
    }
  });
});
