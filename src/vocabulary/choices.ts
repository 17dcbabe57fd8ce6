export interface Choice {
  readonly id: string;
  readonly label: string;
}

/** The ids of the two choices that an approver has. */
export const [APPROVE, REJECT] = ["approve", "reject"];

const NUMBER = /^[+-]?\d+(?:[.,]\d+)?$/;
const DIGITS = Array.from({ length: 10 }, (_, index) => String(index + 1));
const LETTERS = [..."abcdefghij"];

const APOSTROPHE = /[’‘‚‛ʼʻ`´′׳]/gu;
const EMOJI = /(?:[\d#*]\u20E3|[\p{Extended_Pictographic}\p{So}])/u.source;
const EMOJI_AROUND = new RegExp(`^((?:${EMOJI}| )*)(.*?)((?:${EMOJI}| )*)$`, "u");
/** Skin tone and gender, which a keyboard adds from its owner's settings. */
const EMOJI_STYLE = /(?<=\p{Extended_Pictographic})\p{Emoji_Modifier}|\u200D[♀♂]/gu;
const QUESTION_MARK = /[?؟፧᥅‽⸮⹔⳺⳻꘏꛷𑅃]/u;
const WRAPPED = /^(?:" ?(.+?) ?"|'(.+)'|\((.+)\)|\[(.+)\]|【(.+)】|\*+([^*]+)\*+|_(.+)_)$/u;
/** A list's number or letter, the marks that go with it, and the rest of the line. */
const LIST_ITEM = /^[#([【]?(\d+|[a-j](?!\p{L}))(\u20E3? ?[-.:,)\]】、。،]{0,2} ?)(.*)$/u;
/** Several times the longest label. The patterns above are not meant for long texts. */
const TYPED_LENGTH_MAX = 400;

interface Answered {
  readonly answer?: { readonly choiceId?: string | null; readonly text?: string | null } | null;
}

/** Whether the person gave this choice and said nothing else. A comment may be a condition, such as "only on staging". */
export function chose({ answer }: Answered, choiceId: string): boolean {
  return answer?.choiceId === choiceId && !answer.text;
}

/** A label without case, spacing and a final full stop or "!". A question's labels must differ in this form. */
export function comparable(text: string): string {
  return (
    text
      .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
      .replace(/\s+/g, " ")
      .trim()
      .replace(/ ?[.!。！]$/, "")
      // By way of upper case, "ß" and "SS" come out the same.
      .toUpperCase()
      .toLowerCase()
      .normalize()
  );
}

/** What a person can type in place of each label. Empty if both numbers and letters could be taken for labels. */
export function markersOf(choices: readonly Choice[]): string[] {
  const labels = choices.map(({ label }) => phraseOf(fold(label)).words);
  if (!labels.some((label) => NUMBER.test(label))) return DIGITS.slice(0, choices.length);
  const letters = LETTERS.slice(0, choices.length);
  return letters.some((letter) => labels.includes(letter)) ? [] : letters;
}

/**
 * The choices that the whole text can stand for. A label as it was given is that choice alone. Any other form, such as
 * "Deploy" for "🟢 Deploy", may fit several, and is then no answer.
 */
export function choicesFitting(choices: readonly Choice[], text: string, sawMarkers: boolean): Choice[] {
  const exact = comparable(text);
  const given = choices.filter(({ label }) => comparable(label) === exact);
  if (given.length > 0 || exact.length > TYPED_LENGTH_MAX) return given;

  const line = fold(text).replace(/^• ?/, "");
  const item = listItemOf(unwrap(line));
  const [whole, rest] = [phraseOf(line), phraseOf(item?.rest ?? "")];
  const markers = sawMarkers ? markersOf(choices) : [];
  return choices.filter(({ label }, index) => {
    const shown = phraseOf(fold(label));
    return fits(whole, shown) || (item && item.marker === markers[index] && (!item.rest || fits(rest, shown)));
  });
}

/** Removes what differs between keyboards: width, case, the script of digits, and the shape of marks and emoji. */
function fold(text: string): string {
  return (
    text
      .replace(EMOJI_STYLE, "")
      .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
      .replace(APOSTROPHE, "'")
      .replaceAll("🔟", "10")
      .normalize("NFKC")
      // Greek capitals are written without accents, and only that language's rules drop them.
      .toLowerCase()
      .toLocaleUpperCase("el")
      .toLowerCase()
      // What is left of a Turkish "İ".
      .replaceAll("i\u0307", "i")
      .normalize()
      .replace(/\p{Nd}/gu, asciiDigitOf)
      .replace(/(?!')\p{Quotation_Mark}/gu, '"')
      .replace(/\p{Dash}/gu, "-")
      .replace(/\s+/g, " ")
      .trim()
  );
}

/** Unicode keeps each script's digits in a run from zero to nine. */
function asciiDigitOf(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let value = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(code - value - 1))) value++;
  return String(value % 10);
}

/** Removes the marks of a statement, and quotation marks or brackets. A question mark or an ellipsis shows doubt, and stays. */
function unwrap(text: string): string {
  const [ending = ""] = /[\p{Sentence_Terminal} ]+$/u.exec(text) ?? [];
  if (QUESTION_MARK.test(ending) || ending.includes("..")) return text;
  const statement = text.slice(0, text.length - ending.length).replace(/^¡+ ?/, "");
  const inner = WRAPPED.exec(statement)?.slice(1).find(Boolean);
  return inner ? unwrap(inner) : statement;
}

function listItemOf(line: string): { marker: string; rest: string } | undefined {
  const [, marker, gap = "", rest = ""] = LIST_ITEM.exec(line) ?? [];
  // "1.5 hours" and "1-5 hours" are not the first item, "5 hours".
  const isNumber = /^\d/.test(line) && /^\d/.test(rest) && !/^(?:\. |\) ?)$/.test(gap);
  return marker && !isNumber ? { marker, rest } : undefined;
}

interface Phrase {
  readonly words: string;
  /** Those before and after the words. */
  readonly emoji: string;
}

function phraseOf(text: string): Phrase {
  const [, before = "", words = "", after = ""] = EMOJI_AROUND.exec(unwrap(text)) ?? [];
  return { words: unwrap(words), emoji: (before + after).replaceAll(" ", "") };
}

/** The person may leave out the label's emoji, its words, or its own final marks, but add nothing to it. */
function fits(typed: Phrase, shown: Phrase): boolean {
  if (typed.emoji && typed.emoji !== shown.emoji) return false;
  if (!typed.words) return typed.emoji !== "";
  return typed.words === shown.words || typed.words === shown.words.replace(/^¿|[\p{Sentence_Terminal} ]+$/gu, "");
}
