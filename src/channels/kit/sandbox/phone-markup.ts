import MarkdownIt from "markdown-it";
import type { SandboxMessage } from "./provider.ts";

// Pieces for `SandboxProvider.htmlOf`.

export const escapeHtml: (text: string) => string = new MarkdownIt().utils.escapeHtml;

const TAG_OF_MARK: Readonly<Record<string, string>> = { "*": "b", _: "i", "~": "s" };

/** A code block, code, a link as `<url|label>`, a bare address with its marks left alone, or text between two marks. */
const MARKED =
  /```\n?([\s\S]*?)\n?```|`([^`\n]+)`|<([^<>|]+)(?:\|([^<>]*))?>|(https?:\/\/[^\s<]*[^\s<.,)])|(?<![\p{L}\p{N}\u00AD])([*_~])([^\s\u00AD](?:.*?[^\s\u00AD])??)\6(?![\p{L}\p{N}])/gu;

/** The text without markup. Its indentation stays, which HTML would drop. */
export function plainHtml({ plain }: SandboxMessage): string {
  return withBreaks(
    escapeHtml(plain).replace(/^[ \t]+/gm, (indent) => "\u00a0".repeat(indent.replaceAll("\t", "    ").length)),
  );
}

/** Reads `*bold*`, `_italic_`, `~struck~` and code, in a text that is escaped for HTML already. */
export function marksToHtml(escaped: string): string {
  return withBreaks(readMarks(escaped));
}

function readMarks(escaped: string): string {
  return escaped.replace(MARKED, (_all, block, code, href, label, url, mark, styled) => {
    if (block !== undefined) return `<pre>${block}</pre>`;
    if (code) return `<code>${code}</code>`;
    if (mark) return `<${TAG_OF_MARK[mark]}>${readMarks(styled)}</${TAG_OF_MARK[mark]}>`;
    return url ?? `<a href="${href.replaceAll('"', "&quot;")}">${label ?? href}</a>`;
  });
}

export function withBreaks(html: string): string {
  return html.replaceAll("\n", "<br>");
}
