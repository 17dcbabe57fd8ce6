import { domainOf, type Mailbox } from "../settings.ts";
import { isDeviceLine } from "./device-lines.ts";
import {
  CLOSING,
  EAST_ASIAN_TITLE,
  isConnector,
  isContactLabel,
  isEnglishTitle,
  isField,
  isHonorific,
  isLegalForm,
  isNetwork,
  isNumberLabel,
  isOtherTitle,
  isRegistry,
  isRoom,
  isStreet,
  isSubjectMatter,
  POSTCODE,
  STREET_ENDING,
  TITLE_ENDING,
} from "./signature-words.ts";
import { EAST_ASIAN, isCapitalised, isReservation, plainLine, wordsOf } from "./words.ts";

const LINE_CHARACTERS_MAX = 1000;
const PIECE_WORDS_MAX = 12;
const PROPER_WORDS_MAX = 4;

/** What a line could be in a signature. `proper` is any name, such as a firm's or a town's. `words` are the person's own. */
export type LineKind =
  | "blank"
  | "mark"
  | "device"
  | "closing"
  | "name"
  | "title"
  | "firm"
  | "titleAtFirm"
  | "address"
  | "contact"
  | "proper"
  | "words";

/** A link's target, or the place of a picture, as plain text shows them. */
const MARKUP =
  /[<[(] ?(?:https?:|mailto:|tel:|cid:|image: |signature_\d|\+?\d[\d%-]{8})[^<>[\]()]*[>\])]|<[\w-]+\.(?:png|jpe?g|gif)>/gi;
const LINK = /(?:https?:\/\/|www\.)[^\s|,]+|[\w.+-]{1,64}@[\w.-]*\w|\b[a-z\d-]{2,40}\.(?:com|org|net|io)\b[\w/-]*/gi;
const NUMBER = /[+(]{0,2}\d[\d ()./-]{5,22}\d/g;
const DATE = /^(?:\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}[./-]\d\d?[./-]\d\d?)\b/;
const PRONOUNS = /\(?(?:pronouns: )?\b(?:she|he|they|sie|er) ?\/ ?(?:her|him|them|they|ihr|ihm)(?: ?\/ ?\w{3,6})?\)?/gi;
/** "For Marketing Department" limits the answer above it. No title or name opens like this. */
const OPENS_AS_PHRASE = /^(?:for|in|at|on|to|from|für|pour|para|voor) /i;
const ORNAMENT = /^[\s\p{Pd}_=~*+.:#─-╿■-◇]*$/u;
const ICONS = /[☎☏📞📱✉📧🌐📍🏢]\ufe0f?/gu;

export function kindOfLine(line: string, sender: Mailbox): LineKind {
  if (line.length > LINE_CHARACTERS_MAX) return "words";
  const text = textOf(line);
  if (text === "--") return "mark";
  if (ORNAMENT.test(text)) return "blank";
  if (isDeviceLine(text)) return "device";
  const kinds = clausesOf(text).map((clause) => kindOfClause(clause, sender));
  // A dash may set off an afterthought, so what follows one must be known by itself.
  return kinds.slice(1).includes("proper") ? "words" : strongest(kinds);
}

/** Whether a line of a signature has words that only their capitals and their place make a name. */
export function hasUnknownName(line: string, sender: Mailbox): boolean {
  const text = textOf(line);
  const pieces = isDeviceLine(text) ? [] : clausesOf(text).flatMap(piecesOf);
  return pieces.some((piece) => kindOfPiece(piece, sender) === "proper");
}

function textOf(line: string): string {
  return plainLine(line.normalize("NFKC")).replace(MARKUP, " ").replace(ICONS, " ").replaceAll("*", "").trim();
}

function clausesOf(text: string): string[] {
  return text
    .replace(PRONOUNS, "")
    .replace(/^[\p{Pd}~/]{1,2} ?/u, "")
    .split(/ \p{Pd} /u);
}

function piecesOf(clause: string): string[] {
  // In "12, rue de la Paix" and "Via Roma, 12" the number belongs to the street.
  return clause
    .replace(/^(\d{1,4}),|, (\d{1,3})(?=,|$)/, " $1$2 ")
    .split(/[|•·∙│,;、]| \/ /)
    .map((piece) => piece.trim())
    .filter(Boolean);
}

function kindOfClause(clause: string, sender: Mailbox): LineKind {
  const kinds = piecesOf(clause).map((piece) => kindOfPiece(piece, sender));
  // "Thanks, Ben" and "Ana, Tuesday" are no signature, but "Ana | Northwind" is one.
  const isVouchedFor = /[|•·∙│]/.test(clause) || kinds.some((kind) => /title|firm|address/.test(kind));
  if (kinds.includes("proper") && !isVouchedFor) return kinds.every((kind) => kind === "proper") ? "proper" : "words";
  return strongest(kinds);
}

function strongest(kinds: LineKind[]): LineKind {
  const hasBoth = kinds.includes("title") && kinds.includes("firm");
  const order = ["words", "name", "titleAtFirm", "title", "firm", "address", "contact", "closing", "proper"] as const;
  return order.find((kind) => kinds.includes(kind) || (kind === "titleAtFirm" && hasBoth)) ?? "blank";
}

function kindOfPiece(piece: string, sender: Mailbox): LineKind {
  if (CLOSING.test(piece)) return "closing";
  if (isContact(piece) || piece.toLowerCase() === domainOf(sender.address)) return "contact";
  // The dots of "B.V." and "S.L." are left out, so that each is one word.
  const words = wordsOf(piece.replace(/\b(\p{L})\.(?=\p{L}\b)/gu, "$1"));
  if (words.length === 0 || words.length > PIECE_WORDS_MAX || /[?!%$€£<>[\]]/.test(piece)) return "words";
  if (isName(words, sender)) return "name";
  if (words.every(isHonorific)) return "blank";
  if (EAST_ASIAN.test(piece)) return kindOfEastAsian(piece, words);

  const hasNumber = /\d/.test(piece);
  if (!hasNumber && OPENS_AS_PHRASE.test(piece)) return "words";
  const isNoun = (word: string): boolean => isConnector(word) || (isCapitalised(word) && !isReservation(word));
  const allAre = (...tests: ((word: string) => boolean)[]): boolean =>
    words.every((word) => isNoun(word) || tests.some((test) => test(word)));
  const isRole = (word: string): boolean => isEnglishTitle(word) || isOtherTitle(word) || TITLE_ENDING.test(word);
  const isRoad = (word: string): boolean => isStreet(word) || STREET_ENDING.test(word);
  const isNumeric = (word: string): boolean => /^\d+\p{L}{0,2}$/u.test(word);

  const namesFirm = (words.length > 1 && words.some(isLegalForm)) || words.some((word) => isInDomain(word, sender));
  if (words.some(isRole) && allAre(isRole, isField, isLegalForm) && !goesOnAfterTitle(words))
    return namesFirm ? "titleAtFirm" : "title";
  if ((namesFirm || words.every(isLegalForm)) && allAre(isLegalForm)) return "firm";
  if (words.some(isRegistry) && allAre(isRegistry, isNumeric, (word) => hasNumber && isNumberLabel(word)))
    return "address";
  if (hasNumber && words.some(isRoad) && allAre(isRoad, isNumeric)) return "address";
  if (words.some(isRoom) && words.every((word) => isRoom(word) || isNumeric(word))) return "proper";
  if (piece.includes(":") || words.length > PROPER_WORDS_MAX) return "words";
  if (POSTCODE.test(piece) && words.length > 1 && allAre(isNumeric)) return "address";
  return !hasNumber && words.some(isCapitalised) && allAre() && !words.some(isSubjectMatter) ? "proper" : "words";
}

/** Numbers and addresses with their labels. A date or a sum is no telephone number. */
function isContact(piece: string): boolean {
  const hasLabel = wordsOf(piece).some(isContactLabel);
  const isPhone = (number: string): boolean =>
    !DATE.test(number) && (hasLabel || /^[+(0]|\d-\d{4}$|^\d{3}\.\d{3}\.\d{4}$/.test(number));
  const rest = piece
    .replace(LINK, " ")
    .replace(NUMBER, (number) => (isPhone(number) ? " " : number))
    .replace(/\b(?:ext\.?|x) ?\d{1,5}\b/i, " ");
  const words = wordsOf(rest);
  if (rest === piece) return words.length > 0 && words.every(isNetwork);
  return !rest.includes("?") && words.every((word) => isContactLabel(word) || isNetwork(word));
}

function isName(words: string[], { name, address }: Mailbox): boolean {
  const shown = wordsOf(name.toLowerCase().slice(0, LINE_CHARACTERS_MAX));
  const inAddress = wordsOf(address.split("@")[0] ?? "").filter((word) => !isReservation(word));
  const initials = shown.map(([first]) => first).join("");
  const known = [...shown, ...inAddress, shown.join(""), initials].filter((word) => word.length > 1);
  // "Rob" is Robert.
  const isKnown = (word: string): boolean =>
    known.some((each) => each === word.toLowerCase() || (word.length > 2 && each.startsWith(word.toLowerCase())));
  const isOwn = (word: string): boolean =>
    isKnown(word) && (!isReservation(word) || shown.includes(word.toLowerCase()));
  const isAffix = (word: string): boolean => isHonorific(word) || /^(?:\p{Lu}|i)$/u.test(word);
  return words.some(isOwn) && words.every((word) => isOwn(word) || isAffix(word) || shown.includes(word.toLowerCase()));
}

/** "Team Lead Decides" is a sentence, though it has the capitals of a title. */
function goesOnAfterTitle(words: string[]): boolean {
  const last = words.findLastIndex((word) => isEnglishTitle(word));
  const rest = last === -1 ? [] : words.slice(last + 1);
  const next = rest.find((word) => !isField(word) && !isLegalForm(word));
  return next !== undefined && !isConnector(next);
}

/** Whether the sender's domain, or a part of it, opens with this word. */
function isInDomain(word: string, { address }: Mailbox): boolean {
  const labels = domainOf(address).split(".").slice(0, -1);
  const lower = word.toLowerCase();
  return labels.some((label) => label === lower || (lower.length > 3 && label.startsWith(lower)));
}

function kindOfEastAsian(piece: string, words: string[]): LineKind {
  // Japanese cannot make a sentence without hiragana, and hardly a title with them.
  if (words.some(isReservation) || /[\p{sc=Hiragana}。]/u.test(piece)) return "words";
  if (piece.split(" ").some((part) => EAST_ASIAN_TITLE.test(part))) return "title";
  return words.join("").length <= PROPER_WORDS_MAX ? "proper" : "words";
}
