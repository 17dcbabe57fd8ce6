import { escapeHtml, withBreaks } from "../../kit/sandbox/index.ts";

// Discord's apps do not read CommonMark. At each place they try a list of patterns, as this does.

type Rule = readonly [pattern: RegExp, html: (match: RegExpExecArray) => string];

const inside =
  (tag: string): Rule[1] =>
  ([, inner = ""]) =>
    `<${tag}>${read(inner)}</${tag}>`;
const link = (url = "", label = escapeHtml(url)): string => `<a href="${escapeHtml(url)}">${label}</a>`;

const RULES: readonly Rule[] = [
  [/\\([^0-9A-Za-z\s])/y, ([, sign = ""]) => escapeHtml(sign)],
  [/```(?:[\w+.#-]+\n)?\n*([^\n].*?)\n*```/sy, ([, code = ""]) => `<pre>${escapeHtml(code)}</pre>`],
  [
    /(``?)(.*?[^`])\1(?!`)/sy,
    ([, , code = ""]) => `<code>${escapeHtml(code.replace(/^ (?= *`)|(?<=` *) $/g, ""))}</code>`,
  ],
  [
    /(?<=^|\n)> (.*(?:\n> .*)*)/y,
    ([, lines = ""]) => `<blockquote>${read(lines.replaceAll("\n> ", "\n"))}</blockquote>`,
  ],
  [/(?<=^|\n)>>> (.+)/sy, inside("blockquote")],
  [/(?<=^|\n) *#{1,3} +(.+)/y, inside("h3")],
  [/(?<=^|\n) *-# +(.+)/y, inside("small")],
  [/(?<=^|\n) *(?:[-*]|\d+\.) +(.+)/y, inside("li")],
  [/\[([^\]\n]+)\]\(<?(https?:\/\/[^\s<>)]+)>?\)/y, ([, label = "", url]) => link(url, read(label))],
  [/<(https?:\/\/[^\s>]+)>/y, ([, url]) => link(url)],
  [/https?:\/\/[^\s<]+[^<.,:;"')\]\s]/y, ([url]) => link(url)],
  [
    /<(?:@[!&]?|#|t:|a?:\w+:|\/[\w -]+:)\d+(?::\w)?>|@everyone|@here|:(?!\d\d?:)[\w+-]+:/y,
    ([token]) => `<mark>${escapeHtml(token)}</mark>`,
  ],
  [/\*\*((?:\\.|[^\\])+?)\*\*(?!\*)/sy, inside("b")],
  [/__((?:\\.|[^\\])+?)__(?!_)/sy, inside("u")],
  [/\*(?=\S)((?:\\.|[^*\\])+?)(?<!\s)\*(?!\*)/sy, inside("i")],
  [/_((?:\\.|[^_\\])+?)_\b/sy, inside("i")],
  [/~~(.+?)~~(?!_)/sy, inside("s")],
  [/\|\|(.+?)\|\|/sy, inside("details")],
  [/.(?:(?!https?:)[\p{L}\p{N}])*/suy, ([text]) => escapeHtml(text)],
];

/** A message as the app shows it. `<mark>` holds a mention, a time or an emoji, and `<details>` a spoiler. */
export function htmlOf(content: string): string {
  return withBreaks(read(content));
}

/** A message as the person reads it. */
export function plainOf(content: string): string {
  const text = read(content).replace(/<[^>]*>/g, "");
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&quot;", '"').replaceAll("&amp;", "&");
}

function read(source: string): string {
  let html = "";
  for (let at = 0; at < source.length; )
    for (const [pattern, toHtml] of RULES) {
      pattern.lastIndex = at;
      const match = pattern.exec(source);
      if (!match) continue;
      html += toHtml(match);
      at += match[0].length;
      break;
    }
  return html;
}
