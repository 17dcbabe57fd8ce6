import { randomInt } from "node:crypto";
import { digestOf } from "../../util/text.ts";

/** Without the characters that people take for one another: 0 and O, 1, I and L. */
const ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ";
const CODE_CHARACTERS = 8;
const TYPED_LENGTH_MAX = 100;

export interface TypedCode {
  readonly hash: string;
  /** False where it could as well be a sentence, such as "link this page". */
  readonly isCertain: boolean;
}

/** Such as `7KQ4-M2XD`. */
export function newCode(): string {
  const half = (): string =>
    Array.from({ length: CODE_CHARACTERS / 2 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  return `${half()}-${half()}`;
}

export function hashOfCode(code: string): string {
  return digestOf(code.toUpperCase().replace(/[^A-Z0-9]/g, ""));
}

/** The code in a message that is nothing but `LINK {code}`, however it was spaced, cased, pasted or mistyped. */
export function codeIn(message: string): TypedCode | null {
  if (message.length > TYPED_LENGTH_MAX) return null;
  const text = message
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/\p{Pd}/gu, "-")
    .toUpperCase()
    .trim();
  const [, keyword, typed = ""] = /^(LINK[\s:]*)?((?:[A-Z0-9][\s-]*){7,9})\.?$/.exec(text) ?? [];
  const characters = [...typed.replace(/[\s-]/g, "")];
  const couldBeIssued = characters.every((character) => ALPHABET.includes(character));
  const hasDash = /^\w{3,5}\s*-\s*\w{3,5}$/.test(typed);
  const looksIssued = couldBeIssued && (hasDash || /^(?=.*\d)\w{3,5}\s*\w{3,5}$/.test(typed));
  const hash = hashOfCode(typed);
  if (keyword && characters.length === CODE_CHARACTERS) return { hash, isCertain: hasDash || looksIssued };
  // Without its keyword it could as well be an order's number.
  return looksIssued && /[A-Z]/.test(typed) ? { hash, isCertain: keyword !== undefined } : null;
}
