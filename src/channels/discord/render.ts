import {
  type Dialect,
  fenced,
  type Marks,
  markLine,
  type Part,
  PLAIN,
  type Reply,
  renderParts,
  type Span,
  spelledOut,
} from "../kit/index.ts";

const CHARACTERS_MAX = 2000;
const SOFT_HYPHEN = "\u00AD";

/** Discord reads no escape inside an address. The group makes `split` keep it. */
const ADDRESS = /(https?:\/\/[^\s<>]*[^\s<>.,:;!?"')\]]\)?)/;
/** Styles, spoilers and links; `<` opens a mention, a time or a server's emoji; and `:name:` is an emoji. */
const INLINE_MARKUP = /[\\`*_~[<]|\|(?=\||$)|^\||@(?=everyone|here)|:(?!\d\d?:)(?=[\w+-]{1,60}:)/g;
/** A heading, small print, a quote or a list. Discord finds these just inside a style too. */
const LINE_MARKUP = /^([ \t]*)(?:[#>-]|\d+\.(?!\S))/gm;
/** A link's label takes no escapes, and Discord shows the whole markup if the label has an emoji or is like an address. */
const SAFE_LABEL = /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} ,'’!?&%+#-]|[.:](?!\S))*$/u;
/** Inside a style, these would be taken for its end. */
const ENDS_STYLE = /~\s*$|:\/\/\S{0,2000}[*~\\]/;

const MARKS: Marks = { bold: "**", italic: "*", strike: "~~", insideWords: true, content };

const MARKDOWN: Dialect = {
  ...PLAIN,
  line: (spans) => markLine(spans.map(withSafeStyle), MARKS),
  code: fenced,
  // Discord would number a list of its own anew.
  marker: (marker) => escapeText(PLAIN.marker(marker)),
};

/** Discord reads every message as Markdown, so `plain` is escaped as well. */
export function render(reply: Reply): Part[] {
  return renderParts(reply, { dialect: MARKDOWN, limit: CHARACTERS_MAX, escapePlain: asText });
}

function withSafeStyle(span: Span): Span {
  const { text, href, code } = span;
  return ENDS_STYLE.test(text) || ENDS_STYLE.test(href ?? "") ? { text, href, code } : span;
}

function content({ text, code, href }: Span): string {
  if (code) return codeSpan(text);
  if (!href) return asText(text);
  const canMask = SAFE_LABEL.test(text) && /^https?:[^\s<>()\\]+$/.test(href);
  return canMask ? `[${text}](<${href}>)` : asText(spelledOut(text, href));
}

/** Angle brackets end an address, so that what follows it is read apart from it. */
function asText(text: string): string {
  const pieces = text.split(ADDRESS).map((piece, index) => {
    if (index % 2 === 0) return escapeText(piece);
    return piece.endsWith(")") && !piece.includes("(") ? `<${piece.slice(0, -1)}>)` : `<${piece}>`;
  });
  return pieces.join("");
}

function escapeText(text: string): string {
  return text.replace(INLINE_MARKUP, "\\$&").replace(LINE_MARKUP, (start) => `${start.slice(0, -1)}\\${start.at(-1)}`);
}

/** Three backticks would open a block, so those of the code are kept apart by an invisible character. */
function codeSpan(code: string): string {
  if (!code.includes("`")) return `\`${code}\``;
  const apart = code.replace(/`(?=`)/g, `$&${SOFT_HYPHEN}`);
  return `\`\`${apart.replace(/^(?= *`)|(?<=` *)$/g, " ")}\`\``;
}
