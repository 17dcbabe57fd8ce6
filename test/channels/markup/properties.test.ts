import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { escapeMarkdown } from "../../../src/channels/kit/markup/escape.ts";
import { CHANNELS, type Channel, gateway, lengthAt, MATRIX, NOTE, reply, TEAMS, TELEGRAM } from "./channels.ts";

const runs = (numRuns: number) => ({ seed: 7, numRuns });
const CHARACTERS = ["👨‍👩‍👧‍👦", "🇩🇪", "👍🏽", "e\u0301\u0323"];
const joined = (item: fc.Arbitrary<string>, separator: string, maxLength: number) =>
  fc.array(item, { minLength: 1, maxLength, size: "max" }).map((items) => items.join(separator));

/** Every `@` becomes a word with a number of its own, so that one lost, repeated or moved shows. */
const inline = fc.constantFrom(
  ...["@", "@", "@,", "**@**", "_@ @_", "~~@~~", "**@ _@_**", "`@`", "@ & @ < @", "<b>@</b>", "<q>@</q>", "@\n@"],
  ...["[@ label](https://example.com/a_b?c=1&d=2)", "https://example.org/x_y?z=1", CHARACTERS.join("").repeat(6)],
);
const sentence = joined(inline, " ", 30).map((text) => `@ ${text}`);
const line = sentence.map((text) => text.replaceAll("\n", " "));
const block = fc.oneof(
  sentence,
  fc.tuple(sentence, fc.integer({ min: 2, max: 40 })).map(([text, times]) => `${text} `.repeat(times)),
  line.map((text) => `## ${text}`),
  line.map((text) => `> ${text}`),
  line.map((text) => `- ${text}\n  1. @\n  2. ${text}\n- @`),
  line.map((text) => `| @ | @ |\n|---|---|\n| ${text} | @ |`),
  fc.integer({ min: 1, max: 400 }).map((lines) => `\`\`\`js\n${"  if (@ < 1) *p;\n".repeat(lines)}\`\`\``),
);

/** Documents from a fraction of the limit to a few times it. */
function documents({ limit }: Channel) {
  return fc.tuple(fc.array(block, { minLength: 1, maxLength: 8 }), fc.nat(30)).map(([blocks, tenths]) => {
    const once = `${blocks.join("\n\n")}\n\n`;
    let words = 0;
    const times = Math.ceil((Math.min(limit, 10_000) * tenths) / 10 / once.length) || 1;
    return once.repeat(times).replaceAll("@", () => `w${words++}q`);
  });
}

const debris = joined(
  fc.constantFrom(
    ...["*", "**", "_", "~", "~~", "`", "```", "\\", "[", "]", "(", ")", "!", "<", ">", "&", '"', "|", "#", "-", "="],
    ...[" ", " ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "> ", "- ", "1. ", "|-|\n", "a", "b", "字", "😀", "."],
    ...[
      "&amp;",
      "&#60;",
      "<!channel>",
      "<@U1>",
      "<at>a</at>",
      "<script>",
      "$",
      "\\(",
      "C:",
      "](https://e.com/(a))",
      "](javascript:a)",
    ],
  ),
  "",
  60,
);

const wordsOf = (text: string) => text.match(/w\d+q/g) ?? [];
const count = (text: string, piece: string) => text.split(piece).length - 1;

describe.each(CHANNELS)("$name", (channel) => {
  test("keeps every word in order, and every character and link whole, within the limit", () => {
    fc.assert(
      fc.property(documents(channel), fc.constantFrom(null, "↪ Title"), (markdown, heading) => {
        const parts = channel.render(reply(markdown, heading));
        expect(parts.length).toBeLessThanOrEqual(10);
        const shown = parts.map((part) => channel.read(part.text));
        for (const part of parts) {
          expect(Math.max(lengthAt(channel, part), part.plain.length)).toBeLessThanOrEqual(channel.limit);
        }

        for (const form of [shown, parts.map(({ plain }) => channel.readPlain?.(plain) ?? plain)]) {
          const words = wordsOf(form.join("\n"));
          const written = wordsOf(markdown);
          const overflows = form.length === 10 && form[9]?.trimEnd().endsWith(NOTE);
          expect(words.join()).toBe((overflows ? written.slice(0, words.length) : written).join());
          for (const text of form) {
            const rest = CHARACTERS.reduce((left, character) => left.replaceAll(character, ""), text);
            expect(rest).not.toMatch(/[^\n -~•↪\u00A0]/);
            expect(count(text, "q label (https://example.com/a_b?c=1&d=2)")).toBe(count(text, "label"));
            expect(count(text, "https://example.org/x_y?z=1") + count(text, "label")).toBe(count(text, "http"));
          }
        }
      }),
      runs(25),
    );
  });

  test("makes valid markup within the limit of any input", () => {
    fc.assert(
      fc.property(debris, debris, fc.integer({ min: -2, max: 60 }), (markdown, heading, short) => {
        // The padding puts a cut in the middle of the debris.
        const padding = short < 20 ? "" : "x".repeat(Math.min(channel.limit, 18_000) - short);
        const parts = channel.render(reply(padding + markdown, short % 2 ? null : `↪ ${heading}`));
        expect(parts.length).toBeGreaterThan(0);
        for (const part of parts) {
          channel.read(part.text);
          channel.readPlain?.(part.plain);
          expect(part.text.isWellFormed()).toBe(true);
          expect(Math.max(lengthAt(channel, part), part.plain.length)).toBeLessThanOrEqual(channel.limit);
        }
      }),
      runs(100),
    );
  });
});

const squeezed = (text: string) => text.replace(/\s/g, "");

test.each([TELEGRAM, TEAMS, MATRIX])("$name shows the signs that the plain form has, and no stray mark", (channel) => {
  const signs = (text: string) => squeezed(text.replaceAll(" (https://e.com/(a))", "")).replaceAll(">", "");
  fc.assert(
    fc.property(debris, (markdown) => {
      const [part] = channel.render(reply(markdown));
      // An address that is its own label would be read twice.
      fc.pre(!/[[>]https/.test(part?.text ?? ""));
      expect(signs(channel.read(part?.text ?? ""))).toBe(signs(part?.plain ?? ""));
    }),
    runs(1000),
  );
});

test("escaped text reads as it was typed", () => {
  fc.assert(
    fc.property(debris, (typed) => {
      const escaped = escapeMarkdown(typed);
      expect(squeezed(TELEGRAM.render(reply(escaped))[0]?.plain ?? "")).toBe(squeezed(typed));
      expect(squeezed(gateway(4000).read(escaped))).toBe(squeezed(typed));
    }),
    runs(1000),
  );
});
