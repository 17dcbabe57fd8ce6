import type { Email } from "postal-mime";
import { type Attachment, type Excerpt, LIMITS, type MessageEvent } from "../kit/index.ts";
import { listFiles } from "./attachments.ts";
import { pressIn } from "./buttons.ts";
import { withDataImages } from "./data-images.ts";
import type { MailLocation } from "./imap.ts";
import { idsIn, isOwnId } from "./message-ids.ts";
import { listParts, type MimePart, parseHead, readOpening } from "./mime.ts";
import { sortPictures } from "./pictures.ts";
import { isReaction, isReactionPart } from "./reactions.ts";
import type { Mailbox } from "./settings.ts";
import { mayBeAbsenceNotice } from "./text/absence.ts";
import { readBody } from "./text/body.ts";
import { commandIn } from "./text/commands.ts";
import { type Context, type Passages, splitPassages } from "./text/history.ts";
import { IMAGE_MARK, type Picture } from "./text/html.ts";
import {
  ANY_PREFIX,
  FORWARD_SUBJECT,
  ownWordsInTags,
  REPLY_SUBJECT,
  SERVER_TAG,
  SUBJECT_PREFIXES,
} from "./text/phrases.ts";
import { bareTextOf, guessedLinesOf, withoutAdditions, withoutSignature } from "./text/signature.ts";
import { isReservation, plainLine, wordsOf } from "./text/words.ts";

const SUBJECT_CHARACTERS_MAX = 1000;
const SIGNATURE_LINES_MAX = 100;
const ATTACHED_MAILS_MAX = 5;
const UNREAD_REST: Attachment = { kind: "other", name: "the rest of a mail that is too large to read" };

export interface Mail {
  readonly location: MailLocation;
  readonly source: Buffer;
  /** False if `source` is only the start of the mail. */
  readonly isWhole: boolean;
  readonly arrivedMs: number;
}

export type Content = Pick<
  MessageEvent,
  | "text"
  | "bareText"
  | "history"
  | "echoedTitle"
  | "signature"
  | "guessedLines"
  | "attachments"
  | "excerpts"
  | "buttonId"
  | "editablePress"
  | "cannotAnswer"
>;

/** What a mail says, in order: a press, or else a command if it has one and then the message for the assistant. */
export async function readContent(mail: Mail, head: Email, assistant: Mailbox): Promise<Content[] | "reaction"> {
  const subject = subjectOf(head);
  const sender = { name: head.from?.name ?? "", address: head.from?.address?.toLowerCase() ?? "" };
  const context = { kind: kindOf(head), subject, assistant, sender };
  const parts = await withDataImages(await listParts(mail.source), mail.source);
  const body = await readBody(parts);
  const hasBothForms = ["text/plain", "text/html"].every((type) => parts.some(({ mediaType }) => mediaType === type));
  const page = hasBothForms ? await readBody(parts, "text/html") : body;
  const pictures = await sortPictures(page, parts, context);
  const passages = splitPassages(withoutPictures(body.lines, pictures.decorations), context);
  const excerpts = [...passages.excerpts, ...(await readAttachedMails(parts))];
  const attachments = listFiles(parts, mail.location, pictures);
  if (!mail.isWhole || !(body.isWhole || passages.endsInHistory)) attachments.push(UNREAD_REST);

  const words = withoutAdditions(passages.own, sender);
  const isForward = context.kind === "forward" || excerpts.some(({ kind }) => kind === "forward");
  if (!isForward && isReaction(parts, words, page.pictures, sender.name)) return "reaction";
  const guessedLines = [passages.own, passages.history ?? []].flatMap((lines) => guessedLinesOf(lines, sender));
  const guesses = guessedLines.length > 0 && { guessedLines };
  const press = isForward ? undefined : pressIn(subject);
  if (press) {
    const editablePress = {
      label: press.label,
      words: [...words, ...excerpts.map(({ text }) => text)].join("\n").trim(),
    };
    return [{ text: "", attachments, buttonId: press.buttonId, editablePress, ...guesses }];
  }
  const command = isForward ? undefined : commandOf(subject, passages.own);
  if (command) {
    const isLinkCode = /^\P{L}*link/iu.test(command.text);
    const content = {
      text: command.text,
      attachments: [],
      ...(isLinkCode && { signature: signatureIn(command.rest) }),
    };
    const hasWords = withoutAdditions(command.rest, sender).some((line) => line.trim());
    const text = hasWords ? withoutSignature(command.rest, sender).join("\n").trim() : "";
    // Until a link code has taken effect, or after `/unlink`, there is no assistant to read the rest.
    const hasMessage = (text || attachments.length > 0) && !/^\P{L}*(un)?link/iu.test(command.text);
    return hasMessage ? [content, { text, attachments, cannotAnswer: true }] : [content];
  }

  const texts = textsOf(head, passages, context);
  if (!texts.text && attachments.length === 0 && excerpts.length === 0) return [];
  const cannotAnswer =
    parts.some(isReactionPart) ||
    mayBeAbsenceNotice(subject, ancestorsOf(head).length > 0, passages.history !== undefined);
  return [
    {
      ...texts,
      ...guesses,
      attachments,
      ...(excerpts.length > 0 && { excerpts }),
      ...(cannotAnswer && { cannotAnswer }),
    },
  ];
}

function textsOf(
  head: Email,
  passages: Passages,
  { kind, subject, sender }: Context,
): Pick<Content, "text" | "bareText" | "history" | "echoedTitle"> {
  const isEchoed = kind === "reply" && echoesSubject(head, passages);
  const withSubject = (written: string): string => {
    const repeatsSubject = `${written}\n`.startsWith(`${subject}\n`);
    return (isEchoed || repeatsSubject ? written : `${subject}\n\n${written}`).trim().slice(0, LIMITS.textCharacters);
  };
  const { own, history } = passages;
  const text = withSubject((kind === "reply" ? withoutSignature(own, sender) : own).join("\n").trim());
  // A new mail may say all in its subject, and have only a signature for a text.
  const bareText = withSubject(
    isEchoed || !subject ? bareTextOf(own, sender) : withoutAdditions(own, sender).join("\n").trim(),
  );
  return {
    text,
    ...(bareText !== text && { bareText }),
    ...(isEchoed && { echoedTitle: subject.replace(SUBJECT_PREFIXES, "").replace(SERVER_TAG, "").trim() }),
    ...(history && { history: withoutAdditions(history, sender).join("\n").trim() }),
  };
}

/** Takes out the marks of pictures, and what plain text shows for a logo: its label or address in brackets. */
function withoutPictures(lines: string[], decorations: Picture[]): string[] {
  const labels = new Set(decorations.flatMap(({ label, source }) => [plainLine(label), source]));
  return lines
    .join("\n")
    .replace(IMAGE_MARK, "")
    .replace(/\[(?:image: )?([^[\]]{1,400})\]/g, (whole, label: string) => (labels.has(plainLine(label)) ? "" : whole))
    .split("\n");
}

export function kindOf(head: Email): Context["kind"] {
  const subject = subjectOf(head);
  const ancestors = ancestorsOf(head);
  // "VS:" opens a reply in Finnish, and a forward in Danish and Norwegian.
  if (FORWARD_SUBJECT.test(subject) && !(REPLY_SUBJECT.test(subject) && ancestors.some(isOwnId))) return "forward";
  return REPLY_SUBJECT.test(subject) || ancestors.length > 0 ? "reply" : "new";
}

/** Whether a mail program wrote a reply's subject. People also replace that subject, or open a new mail's with "Re:". */
function echoesSubject(head: Email, { endsInHistory, excerpts }: Passages): boolean {
  const answersMail = ancestorsOf(head).length > 0 || endsInHistory || excerpts.length > 0;
  const subject = subjectOf(head);
  const [prefixes = ""] = SUBJECT_PREFIXES.exec(subject) ?? [];
  return answersMail && ANY_PREFIX.test(subject) && ownWordsInTags(prefixes).length === 0;
}

function ancestorsOf({ inReplyTo = "", references = "" }: Email): string[] {
  return idsIn(`${inReplyTo} ${references}`);
}

function subjectOf({ subject = "" }: Email): string {
  return subject.replace(/\s+/g, " ").trim().slice(0, SUBJECT_CHARACTERS_MAX);
}

/** A line such as "No" is left out, since it would be passed over in every later answer. */
function signatureIn(lines: string[]): string[] {
  return lines
    .slice(0, SIGNATURE_LINES_MAX)
    .filter((line) => /\S\s+\S/.test(line) || !wordsOf(line).every((word) => isReservation(word) || word.length < 3));
}

/** The command in a mail's subject or first line, and the lines that are left. */
function commandOf(subject: string, own: string[]): { text: string; rest: string[] } | undefined {
  const first = own.findIndex((line) => line.trim());
  const inBody = commandIn(own[first] ?? "");
  const text = inBody ?? commandIn(subject);
  return text ? { text, rest: inBody ? own.slice(first + 1) : own } : undefined;
}

/** The text of mails that are forwarded as attachments. Each is a file too, which holds whatever is not read here. */
async function readAttachedMails(parts: MimePart[]): Promise<Excerpt[]> {
  const excerpts: Excerpt[] = [];
  for (const part of parts.filter(({ mediaType }) => mediaType === "message/rfc822").slice(0, ATTACHED_MAILS_MAX)) {
    try {
      const { bytes } = await readOpening(part);
      const head = await parseHead(bytes);
      const { lines } = await readBody(await listParts(bytes));
      const text = `${subjectOf(head)}\n\n${lines.join("\n")}`.replace(IMAGE_MARK, "").trim();
      excerpts.push({ kind: "forward", text, author: head.from?.address?.slice(0, LIMITS.nameCharacters) });
    } catch {
      // An attached mail that cannot be read must not cost the person the mail around it.
    }
  }
  return excerpts;
}
