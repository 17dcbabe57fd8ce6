import { type RawBuilder, sql } from "kysely";

const ACCENTS = "[\u0300-\u036f]";

/** How people type the letters that Unicode does not take apart into a plain letter and an accent. */
const PLAIN_SPELLINGS = {
  ss: "ßẞ",
  ae: "æÆ",
  oe: "œŒ",
  th: "þÞ",
  d: "đĐðÐ",
  h: "ħĦ",
  i: "ı",
  l: "łŁ",
  o: "øØ",
  t: "ŧŦ",
};
const RESPELLINGS = Object.entries(PLAIN_SPELLINGS).flatMap(([plain, letters]) =>
  [...letters].map((letter) => ({ letter, plain })),
);

/** True for a thread that has every word of `search` in its title or topics, whatever their case and accents. */
export function matchesSearch(search: string): RawBuilder<boolean> {
  let wanted = search.normalize("NFKD").replace(new RegExp(ACCENTS, "g"), "");
  let text = sql`normalize(title || ' ' || array_to_string(topics, ' '), nfkd)`;
  for (const { letter, plain } of RESPELLINGS) {
    wanted = wanted.replaceAll(letter, plain);
    text = sql`replace(${text}, ${sql.lit(letter)}, ${sql.lit(plain)})`;
  }
  return sql`${text} ~ all(${(wanted.match(/\S+/g) ?? []).map(patternOf)}::text[])`;
}

/** Spells out both cases of each letter, because a database with the C locale knows the case of ASCII letters only. */
function patternOf(word: string): string {
  const letters = [...word.toLowerCase().toUpperCase()].map((upper) => {
    const cases = upper + upper.toLowerCase() + (upper === "Σ" ? "ς" : "");
    return `[${cases.replace(/[^\p{L}\p{N}\P{ASCII}]/gu, "\\$&")}]`;
  });
  return letters.join(`${ACCENTS}*`);
}
