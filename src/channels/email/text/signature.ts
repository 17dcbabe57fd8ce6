import type { Mailbox } from "../settings.ts";
import { withoutNotices } from "./notices.ts";
import { hasUnknownName, kindOfLine, type LineKind } from "./signature-lines.ts";

// A person can type into a signature as well as above it. So a signature is known line by line, and one line that is
// not known makes all of it the person's words.

const SIGNATURE_LINES_MAX = 30;
const DETAILS: readonly LineKind[] = ["title", "firm", "titleAtFirm", "address", "contact"];
const OPENINGS: readonly LineKind[] = ["mark", "closing", "name"];

interface Line {
  readonly at: number;
  readonly kind: LineKind;
}

/** The lines without all that a program or firm may have added. */
export function withoutAdditions(lines: readonly string[], sender: Mailbox): string[] {
  const own = withoutNotices(lines);
  return own.slice(0, signatureStart(own, sender, 0));
}

/** The lines that `withoutAdditions` takes for part of a signature, though the person could have typed them there. */
export function guessedLinesOf(lines: readonly string[], sender: Mailbox): string[] {
  const own = withoutNotices(lines);
  return own.slice(signatureStart(own, sender, 0)).filter((line) => hasUnknownName(line, sender));
}

/** As `withoutAdditions`, but the first line stays: "Thanks" or a name can be all that a person has to say. */
export function bareTextOf(lines: readonly string[], sender: Mailbox): string {
  const own = withoutNotices(lines);
  const isFrame = (line: string): boolean => /^[\s_=*-]*$/.test(line);
  const first = own.findIndex((line) => !isFrame(line));
  return first === -1
    ? ""
    : own
        .slice(first, signatureStart(own, sender, first + 1))
        .join("\n")
        .trim();
}

/** Cuts only what is of no use to the assistant: a marked signature, a device's line, or a closing with the sender's name. */
export function withoutSignature(lines: readonly string[], sender: Mailbox): string[] {
  const first = lines.findIndex((line) => line.trim());
  const start = signatureStart(lines, sender, first + 1);
  const mark = lines.findIndex((line, at) => at >= start && /^--[ \u00a0]$/.test(line));
  let end = mark === -1 ? lines.length : mark;
  const signature = lastLines(lines.slice(0, end), sender, start).filter(({ kind }) => kind !== "blank");
  if (signature.at(-1)?.kind === "device") end = signature.pop()?.at ?? end;
  const [closing, name] = signature.slice(-2);
  return lines.slice(0, closing?.kind === "closing" && name?.kind === "name" ? closing.at : end);
}

/** The first line, not before `from`, from which all is signature. The count of lines if there is none. */
function signatureStart(lines: readonly string[], sender: Mailbox, from: number): number {
  const last = lastLines(lines, sender, from);
  return last.find((_, index) => isSignature(last.slice(index), sender))?.at ?? lines.length;
}

/** The written lines at the end that could each stand in a signature. */
function lastLines(lines: readonly string[], sender: Mailbox, from: number): Line[] {
  const last: Line[] = [];
  for (let at = lines.length - 1; at >= from && last.length < SIGNATURE_LINES_MAX; at--) {
    const line = lines[at] ?? "";
    if (!line.trim()) continue;
    const kind = kindOfLine(line, sender);
    if (kind === "words") break;
    last.unshift({ at, kind });
  }
  return last;
}

function isSignature(lines: Line[], sender: Mailbox): boolean {
  const kinds: LineKind[] = lines.map(({ kind }) => kind).filter((kind) => kind !== "blank");
  let isSigned = false;
  for (const [index, kind] of kinds.entries()) {
    const meant = kind === "proper" ? standsFor(kinds, index, sender) : kind;
    if (meant === undefined) return false;
    kinds[index] = meant;
    // A number or a title by itself can be what the person has to say.
    const isTeam = /title|firm/.test(meant) && kinds[index - 1] === "closing";
    isSigned ||= meant === "name" || meant === "mark" || isTeam;
    if (DETAILS.includes(meant) && !isSigned) return false;
  }
  return true;
}

/** Any words with capitals look like a name. They count only in the place of something that the signature lacks. */
function standsFor(kinds: LineKind[], index: number, sender: Mailbox): LineKind | undefined {
  const above = kinds[index - 1];
  // What stands above the start of another signature was typed by hand.
  const next = kinds.slice(index).find((kind) => DETAILS.includes(kind) || OPENINGS.includes(kind));
  const isEnclosed = next !== undefined && DETAILS.includes(next);
  const lacks = (kind: LineKind): boolean =>
    !kinds.includes(kind) && (kind === "name" || !kinds.includes("titleAtFirm"));
  if (above === "closing" || above === "mark")
    return lacks("name") && (isEnclosed || !sender.name) ? "name" : undefined;
  if (!isEnclosed) return undefined;
  if (above === "name" && lacks("title")) return "title";
  if (above === "title" && lacks("firm")) return "firm";
  return above === "address" || kinds[index + 1] === "address" ? "address" : undefined;
}
