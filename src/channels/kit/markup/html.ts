import type { Span } from "./blocks.ts";
import { type Dialect, PLAIN } from "./dialect.ts";
import { escapeAngles } from "./escape.ts";

/** The few tags that chats take. Line breaks stay as they are. */
export const HTML: Dialect = {
  ...PLAIN,
  line: (spans) => spans.map(tagged).join(""),
  code: (code, language) =>
    language
      ? `<pre><code class="language-${language}">${escapeAngles(code)}</code></pre>`
      : `<pre>${escapeAngles(code)}</pre>`,
  quote: (text) => `<blockquote>${text}</blockquote>`,
};

function tagged(span: Span): string {
  let html = escapeAngles(span.text);
  if (span.code) html = `<code>${html}</code>`;
  if (span.href) html = `<a href="${escapeAngles(span.href).replaceAll('"', "&quot;")}">${html}</a>`;
  if (span.italic) html = `<i>${html}</i>`;
  if (span.bold) html = `<b>${html}</b>`;
  return span.strike ? `<s>${html}</s>` : html;
}
