import { spend } from "../../../markdown/budget.ts";
import { BARE_URL, type Span, spelledOut } from "./blocks.ts";
import { type Marks, markLine } from "./marks.ts";

const SOFT_HYPHEN = "\u00AD";
const ANY_MARK = /[*_~`]/;
/** A mark inside a word, between spaces or in a keycap emoji is never markup. */
const LOOSE_MARK = /(?!(?<=[\p{L}\p{N}]).[\p{L}\p{N}]|(?<= ). |.\p{M})[*_~]|`/gu;

/** Writes lines for WhatsApp and Slack, whose markup has no escapes. A word that they would alter is shown as code. */
export function lineWriter(content: Marks["content"]): (spans: readonly Span[]) => string {
  const marks: Marks = { bold: "*", italic: "_", strike: "~", insideWords: false, content };
  return (spans) => {
    if (!spans.some(({ text }) => ANY_MARK.test(text))) return markLine(spans, marks);
    const pairing = marksThatPair(spans);
    return markLine(
      spans.flatMap((span) => protect(span, pairing)),
      marks,
    );
  };
}

/** Code within a line. Only a fence can hold a backtick. */
export function backticked(code: string): string {
  if (!code.includes("`")) return `\`${code}\``;
  return /^`|```|`$/.test(code) ? fenced(code) : `\`\`\`${code}\`\`\``;
}

/** The only fence is three backticks, so three in the code itself are kept apart by an invisible character. */
export function fenced(code: string, language = ""): string {
  return `\`\`\`${language}\n${code.replace(/``(?=`)/g, `$&${SOFT_HYPHEN}`)}\n\`\`\``;
}

/** The marks in a line's text that could pair up with each other, or with the marks of its styles. */
function marksThatPair(spans: readonly Span[]): Set<string> {
  const pairing = new Set<string>();
  for (const { bold, italic, strike, code } of spans) {
    if (bold) pairing.add("*");
    if (italic) pairing.add("_");
    if (strike) pairing.add("~");
    if (code) pairing.add("`");
  }
  const line = spans.map(({ text, code }) => (code ? "." : text.replace(BARE_URL, "."))).join("");
  const seen = new Set<string>();
  spend(1, 4 * line.length);
  for (const { 0: mark, index } of line.matchAll(LOOSE_MARK)) {
    spend(0.25);
    if (seen.has(mark) && (mark === "`" || line[index - 1] !== " ")) pairing.add(mark);
    seen.add(mark);
  }
  // A lone backtick would pair with those put around a word at risk.
  if (pairing.size > 0) pairing.add("`");
  return pairing;
}

function protect(span: Span, pairing: ReadonlySet<string>): Span[] {
  const isAtRisk = (text: string): boolean => {
    spend(0.25);
    return (
      ANY_MARK.test(text) && (text.replace(BARE_URL, ".").match(LOOSE_MARK) ?? []).some((mark) => pairing.has(mark))
    );
  };
  if (span.code || !isAtRisk(span.text)) return [span];

  const spans: Span[] = [];
  let text = "";
  for (const word of (span.href ? spelledOut(span.text, span.href) : span.text).split(/(\s+)/)) {
    if (isAtRisk(` ${word} `)) {
      spans.push({ ...span, href: undefined, text }, { text: word, code: true });
      text = "";
    } else text += word;
  }
  return [...spans, { ...span, href: undefined, text }].filter((piece) => piece.text);
}
