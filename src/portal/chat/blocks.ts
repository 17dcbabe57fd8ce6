import type { Token } from "markdown-it";
import { PIECE_CHARACTERS } from "../ui/pieces.tsx";

// The browser lays out a paragraph, a list or a table as a whole. The letters that every font has take it little time.
// Changes of font, script or direction take up to 5 ms for 1,000 characters, and far more in a long paragraph.
const NOT_COMMON_LATIN = /[^\t\n -~\u00a0-\u017f–—‘’‚“”„…€]/;
const LATIN_WEIGHT = 0.2;
const PARAGRAPH_WEIGHT_MAX = 10_000;
const GROUP_WEIGHT_MAX = 20_000;
/** Unicode's stream-safe text has at most 30 marks in a row. The browser's time for more grows with their square. */
const PILED_MARKS = /[\p{M}\p{Cf}\p{Emoji_Modifier}]{31}/u;

const PICTURES = /[\p{Extended_Pictographic}\p{Regional_Indicator}]/gu;
const PICTURES_IN_FIELD_MAX = 5000;

/** Whole top-level blocks, which are laid out together. */
interface Group {
  readonly tokens: Token[];
  text: string;
  weight: number;
}

/** Groups a reply's blocks into pieces. Returns null if one of them would hold up the browser. */
export function groupBlocks(tokens: readonly Token[]): Group[] | null {
  const groups: Group[] = [];
  let group: Group | null = null;
  for (const token of tokens) {
    if (!group) {
      group = { tokens: [], text: "", weight: 0 };
      groups.push(group);
    }
    // A code block has no children, and is cut into pieces of its own.
    const paragraph = token.children ? textOf(token) : "";
    const weight = paragraph.length * (NOT_COMMON_LATIN.test(paragraph) ? 1 : LATIN_WEIGHT);
    group.weight += weight;
    if (weight > PARAGRAPH_WEIGHT_MAX || group.weight > GROUP_WEIGHT_MAX) return null;
    if (weight > PIECE_CHARACTERS && PILED_MARKS.test(paragraph)) return null;
    group.tokens.push(token);
    if (token.content) group.text += `${paragraph || token.content}\n`;
    if (token.level === 0 && token.nesting <= 0 && group.text.length > PIECE_CHARACTERS) group = null;
  }
  return groups;
}

/** A text field lays out all of its text at once, so this many emoji would hold up the browser at every key. */
export function isTooHeavyToEdit(text: string): boolean {
  return (text.match(PICTURES)?.length ?? 0) > PICTURES_IN_FIELD_MAX;
}

function textOf({ children, content }: Token): string {
  return children ? children.map(textOf).join("") : content;
}
