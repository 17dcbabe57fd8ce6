import { type Dialect, HTML, type Part, type Reply, renderParts } from "../kit/index.ts";

/** An event has 65,536 bytes for its text and its HTML together, and for all that the homeserver adds. */
const PLAIN_BYTES_MAX = 16_000;
const HTML_BYTES_MAX = 32_000;

const NO_BREAK_SPACE = "\u00A0";
const MATRIX: Dialect = { ...HTML, indent: NO_BREAK_SPACE };

/** A block with the line breaks around it, which it brings by itself, or else a line break. */
const BREAKS = /\n*(<pre>[^<]*(?:<code[^<]*<\/code>)?<\/pre>|<\/?blockquote>)\n*|\n/g;

/** `text` is the `formatted_body`, and `plain` the `body`. */
export function render(reply: Reply): Part[] {
  const markupLoad = (html: string): number => bytesInJson(withBreaks(html)) / HTML_BYTES_MAX;
  const parts = renderParts(reply, { dialect: MATRIX, limit: PLAIN_BYTES_MAX, sizeOf: bytesInJson, markupLoad });
  return parts.map(({ text, plain }) => ({ text: withBreaks(text), plain }));
}

function withBreaks(html: string): string {
  return html.replace(BREAKS, (_all, block?: string) => block ?? "<br>");
}

function bytesInJson(text: string): number {
  return Buffer.byteLength(JSON.stringify(text));
}
