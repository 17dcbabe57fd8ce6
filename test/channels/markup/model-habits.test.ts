import { describe, expect, test } from "vitest";
import { firstLineOf, hasVisibleText } from "../../../src/channels/kit/markup/visible.ts";
import { withoutCitations } from "../../../src/markdown/citations.ts";
import { CHANNELS, email, imessage, reply, SPLITTING, texts, whatsapp } from "./channels.ts";
import { portal } from "./portal.ts";

// Markdown as models write it, which is not always as its specification says.

const PAGES = [(markdown: string) => email(reply(markdown))[0].text, portal];

describe("a numbered list", () => {
  test.each([
    ["1. a\n1. b\n1. c", "1. a\n2. b\n3. c"],
    ["1) a\n\n1) b", "1) a\n2) b"],
    ["0. a\n0. b", "0. a\n1. b"],
    ["1. a\n   1. x\n   1. y\n1. b\n   1. z\n   1. w", "1. a\n   1. x\n   2. y\n2. b\n   1. z\n   2. w"],
    ["1. a\n   - x\n   - y\n1. b", "1. a\n   • x\n   • y\n2. b"],
    ["4. a\n   1. x\n   1. y\n9. b", "4. a\n   1. x\n   2. y\n9. b"],
    ["> 1. a\n> 1. b", "> 1. a\n> 2. b"],
    ["1. a\n   ```\n   1. x\n   1. y\n   ```\n1. b", "1. a\n\n1. x\n1. y\n\n2. b"],
    ["1. a\n1. b\n\nOr:\n\n1. c\n1. d", "1. a\n2. b\n\nOr:\n\n1. c\n2. d"],
    ["1. Ana\n1. Ben\n3. Cem", "1. Ana\n1. Ben\n3. Cem"],
    ["3. Mai\n3. Juni", "3. Mai\n3. Juni"],
  ])("%j reads as %j", (markdown, expected) => {
    expect(texts(imessage(reply(markdown)))).toEqual([expected]);
  });

  test("counts up in email and the portal", () => {
    for (const page of PAGES)
      expect(
        page("1. a\n   1. x\n   1. y\n1. b")
          .match(/(?<=value=")\d/g)
          .join(""),
      ).toBe("1122");
  });

  test.each(SPLITTING)("counts on across the parts of $name", ({ render, limit }) => {
    const parts = texts(render(reply(`1. ${"word ".repeat(limit / 20)}\n`.repeat(12))));
    expect(parts.length).toBeGreaterThan(1);
    expect(
      parts
        .join("\n")
        .match(/(?<=^|<br>)\d+/gm)
        .join(),
    ).toBe("1,2,3,4,5,6,7,8,9,10,11,12");
  });
});

describe("a table", () => {
  const cellsIn = (html: string) => [...html.matchAll(/<t[hd]>(.*?)<\/t[hd]>/g)].map(([, cell]) => cell);

  test.each([
    ["| `ls | wc -l` | Counts |", ["<code>ls | wc -l</code>", "Counts"]],
    ["`a || b` | `c | d | e`", ["<code>a || b</code>", "<code>c | d | e</code>"]],
    ["|`|`|Pipe|", ["<code>|</code>", "Pipe"]],
    ["| ``a | `b` c`` | x |", ["<code>a | `b` c</code>", "x"]],
    ["| `a \\| b` | x |", ["<code>a | b</code>", "x"]],
    ["| `grep a\\|b | wc` | x |", ["<code>grep a\\|b | wc</code>", "x"]],
    ["| <code>a | b</code> | x |", ["<code>a | b</code>", "x"]],
    ["| `a | b` |", ["<code>a | b</code>", ""]],
    ["| `a | b` | x | y |", ["<code>a | b</code>", "x | y"]],
    ["| ` | ends with ` |", ["`", "ends with `"]],
    ["|$5|6$|", ["$5", "6$"]],
    ["| $P(A|B) \\le 1$ | x |", ["P(A|B) ≤ 1", "x"]],
    ["| [A | B](https://e.com) | x |", [expect.stringContaining(">A | B</a>"), "x"]],
  ])("has the right cells for the row %j", (row, cells) => {
    for (const page of PAGES) {
      expect(cellsIn(page(`| a | b |\n|---|---|\n${row}`)).slice(2)).toEqual(cells);
      expect(cellsIn(page(`> a | b\n> :-- | --\n> ${row}`).replace(/ style="[^"]*"/g, "")).slice(2)).toEqual(cells);
    }
  });

  test("keeps code whole in a chat, in the header too", () => {
    const table = "Text\n| `a | b` | Does |\n|---|---|\n| `ls | wc -l` | Counts |";
    expect(texts(whatsapp(reply(table)))).toEqual(["Text\n\n`a | b` | *Does*\n`ls | wc -l` | Counts"]);
  });

  test("stays as it is inside fenced code", () => {
    const table = "| a | b |\n|---|---|\n| `c | d` | e |";
    expect(texts(imessage(reply(`~~~\n${table}\n~~~`)))).toEqual([table]);
  });
});

describe("citation marks", () => {
  const MARKS = [
    "\uE200cite\uE202turn0search1\uE201",
    "\uE200filecite\uE202turn0file0\uE202L3-L9\uE201",
    "\uE200navlist\uE202Latest news\uE202turn0news1,turn0news2\uE201",
    "citeturn0search1turn0news12",
    "【4:0†opening hours.pdf】",
    "【85†L261-L269】",
    "【turn0search3】",
    ":contentReference[oaicite:0]{index=0}",
    "[cite: 1, 12]",
    "[cite_end]",
    "[span_0](end_span)",
    "[citation:3]",
    "[web:1]",
    "[^1^]",
    "[REF]0,2[/REF]",
    '<grok:render card_id="a1" type="render_inline_citation">\n<argument name="citation_id">3</argument>\n</grok:render>',
    '{render_inline_citation citation_id="17"}',
    "【F:src/a.py†L1-L4】",
    "【citation:3】",
    "[reference:0]",
  ];

  test.each(MARKS)("%j leaves the sentence alone, and stays in code", (mark) => {
    expect(withoutCitations(`It opens at nine. ${mark}`)).toBe("It opens at nine.");
    expect(withoutCitations(`**At nine ${mark} ${mark}**, or ten ${mark} sharp.`)).toBe("**At nine**, or ten sharp.");
    for (const code of [`\`a ${mark}\``, `\`\`\`\na ${mark}\n\`\`\``, `    a ${mark.replaceAll("\n", "")}`])
      expect(withoutCitations(`See. ${mark}\n\n${code}`)).toBe(`See.\n\n${code}`);
  });

  test.each([
    ["Yes. [cite_start]**It** opens[cite: 4].", "Yes. **It** opens."],
    ['Yes, <cite index="1-2,3-4">at `nine`</cite>.', "Yes, at `nine`."],
    ["At <co: 0,1>nine</co: 0,1>, or <co>ten</co: 0:[1]>.", "At nine, or ten."],
    ["\uE203At nine\uE204\uE206.", "At nine."],
    ['In \uE200entity\uE202["city","New York","US"]\uE201.', "In New York."],
    ["See \uE200url\uE202the page\uE202https://e.com\uE201.", "See [the page](https://e.com)."],
    ["Yes. \uE200cite\uE202turn0search1 And more.", "Yes. And more."],
  ])("%j keeps its words", (written, shown) => {
    expect(withoutCitations(written)).toBe(shown);
  });

  test.each([
    "See [1] and 【重要】 and 【3】, or cite turn 2.",
    "<cite>Dune</cite> is a book",
    "[web:1] started, see [cite: 1](https://e.com)",
    "Gemini writes \\[cite: 1]",
  ])("%j has none", (written) => {
    expect(withoutCitations(written)).toBe(written);
  });

  test.each([
    [MARKS[0], 1],
    [MARKS[4], 1],
    [MARKS[6], "【turn".length],
    [MARKS[7], ":contentReference".length],
    [MARKS[8], "[cite".length],
    [MARKS[15], "<grok:".length],
  ])("a draft that ends inside %j does not show it", (mark, from) => {
    for (let end = from; end < mark.length; end++) expect(withoutCitations(`Yes. ${mark.slice(0, end)}`)).toBe("Yes.");
  });

  test("reach no channel, no digest and not the portal", () => {
    const [marked, clean] = [`It opens at nine. ${MARKS[0]}\n\n`, "It opens at nine.\n\n"];
    for (const { render } of CHANNELS)
      for (const times of [1, 20])
        expect(render(reply(marked.repeat(times)))).toEqual(render(reply(clean.repeat(times))));
    expect(portal(marked)).toBe(portal(clean));
    expect(firstLineOf(marked)).toBe("It opens at nine.");
    expect(hasVisibleText(MARKS[0])).toBe(false);
  });
});
