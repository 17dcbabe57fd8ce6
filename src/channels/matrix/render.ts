import { type Dialect, HTML, type Part, type Reply, renderParts } from "../kit/index.ts";

const PLAIN_BYTES_MAX = 16_000;
/** As JSON. An event has 65,536 bytes for the HTML, the plain text, which is no longer, and all that goes with them. */
const HTML_BYTES_MAX = 28_000;

const NO_BREAK_SPACE = "\u00A0";
const MATRIX: Dialect = { ...HTML, indent: NO_BREAK_SPACE };

/** A block with the line breaks around it, which it brings by itself, or else a line break. */
const BREAKS = /\n{0,2}(<pre>[^<]*(?:<code[^<]*<\/code>)?<\/pre>|<\/?blockquote>)\n{0,2}|\n/g;

/** `text` is the `formatted_body`, and `plain` the `body`. */
export function render(reply: Reply): Part[] {
  const sizeOf = (text: string): number => Buffer.byteLength(text);
  const markupLoad = (html: string): number => sizeOf(JSON.stringify(withBreaks(html))) / HTML_BYTES_MAX;
  const parts = renderParts(reply, { dialect: MATRIX, limit: PLAIN_BYTES_MAX, sizeOf, markupLoad });
  return parts.map(({ text, plain }) => ({ text: withBreaks(text), plain }));
}

function withBreaks(html: string): string {
  return html.replace(BREAKS, (_all, block?: string) => block ?? "<br>");
}
