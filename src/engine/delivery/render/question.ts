import { randomBytes } from "node:crypto";
import type { Button, Destination, Part, Reply, Transport } from "../../../channels/kit/channel.ts";
import { textOf } from "../../../channels/kit/markup/blocks.ts";
import { codeBlock, escapeMarkdown } from "../../../channels/kit/markup/escape.ts";
import { readMarkdown } from "../../../channels/kit/markup/read.ts";
import { PARTS_MAX } from "../../../channels/kit/markup/split.ts";
import type { Row } from "../../../db/database.ts";
import type { Post, QuestionPart } from "../../../db/json-columns.ts";
import { localTimeOf, wordingFor } from "../../../language/speak.ts";
import { withinBudget } from "../../../markdown/budget.ts";
import { withoutCitations } from "../../../markdown/citations.ts";
import { spellDirectionMarks } from "../../../markdown/direction-marks.ts";
import { oneLine } from "../../../util/text.ts";
import { markersOf } from "../../../vocabulary/choices.ts";
import type { ThreadChannelState } from "../load-state.ts";

type Question = Row<"question">;

/** So much of a long question stays in a notification, above its outcome. */
const OPENING_CHARACTERS = 80;

interface Rendering {
  readonly transport: Transport;
  readonly to: Destination;
  readonly state: ThreadChannelState;
  /** The question's text, as any reply would be rendered. */
  readonly reply: Reply;
  /** For an approver, what the approval needs. Like the choices, it gives way to the outcome. Plain text. */
  readonly terms?: string | null;
}

/**
 * A question's messages. The last one has the choices and the deadline, and is edited when the question ends. If the
 * whole question does not fit one message, the choices get a message of their own, so that no edit can move a cut.
 */
export function renderQuestion(question: Question, { transport, to, state, reply, terms }: Rendering): Post[] {
  const body = { ...reply, markdown: withDetail(reply.markdown, question.detail) };
  if (state.channel.linksDevices) return renderNotification(question, { transport, to, state, reply: body, terms });
  const bodyParts = transport.render(body, to);
  const alone = (markdown: string): Part[] => transport.render({ ...reply, heading: null, markdown }, to);

  // Nobody is offered choices under a text that may have been cut, or in a chat whose messages are not read.
  if (bodyParts.length >= PARTS_MAX || !state.link.acceptsInbound) {
    const { answerInPortal } = wordingFor(state.preferences.locale).questions;
    return postsOf([
      ...bodyParts,
      ...alone(paragraphs(terms && escapeMarkdown(terms), escapeMarkdown(answerInPortal))),
    ]);
  }

  function layOut(isNumbered: boolean): { parts: Part[]; last: Part | undefined; marks: QuestionPart } {
    const footer = paragraphs(terms && escapeMarkdown(terms), footerOf(question, state, isNumbered, body.markdown));
    const whole = transport.render({ ...body, markdown: `${body.markdown}\n\n${footer}` }, to);
    const parts = whole.length === 1 ? whole : [...bodyParts, ...alone(footer)];
    const kept = whole.length === 1 ? { heading: body.heading, markdown: body.markdown } : null;
    return { parts: parts.slice(0, -1), last: parts.at(-1), marks: { isNumbered, title: state.title, kept } };
  }

  const support = question.choices.length > 0 ? transport.buttons?.(to) : null;
  const buttons = buttonsOf(question);
  const preferred = layOut(!support || support.needsNumbers === true);
  const fits = preferred.last !== undefined && support?.fit(preferred.last, buttons) === true;
  const { parts, last, marks } = fits || preferred.marks.isNumbered ? preferred : layOut(true);
  return postsOf(last ? [...parts, { ...last, question: marks, ...(fits && { buttons }) }] : parts);
}

/** Nobody can type an answer to a notification. It has buttons where they fit, and otherwise a tap opens the question. */
function renderNotification(question: Question, { transport, to, state, reply, terms }: Rendering): Post[] {
  const [part, more] = transport.render(
    { ...reply, markdown: paragraphs(reply.markdown, terms && escapeMarkdown(terms)) },
    to,
  );
  if (!part) return [];
  const buttons = buttonsOf(question);
  const fits = state.link.acceptsInbound && buttons.length > 0 && !more && transport.buttons?.(to)?.fit(part, buttons);
  const [bare = part] = transport.render({ ...reply, heading: null }, to);
  const kept = { heading: reply.heading, markdown: escapeMarkdown(oneLine(bare.plain, OPENING_CHARACTERS)) };
  return postsOf([{ ...part, question: { isNumbered: false, title: state.title, kept }, ...(fits && { buttons }) }]);
}

/** A question's last message once the outcome has taken the place of its choices and deadline. */
export function renderClosed(
  transport: Transport,
  to: Destination,
  kept: QuestionPart["kept"] | undefined,
  outcome: string,
): Part | undefined {
  const line = `**${escapeMarkdown(outcome)}**`;
  const render = (heading: string | null, markdown: string): Part[] =>
    transport.render({ heading, markdown, overflowNote: "…" }, to);
  const whole = kept ? render(kept.heading, `${kept.markdown}\n\n${line}`) : [];
  return whole.length === 1 ? whole[0] : render(null, line)[0];
}

/** The random end keeps an id from being guessed, such as by a model that writes a link which presses the button. */
function buttonsOf({ id, choices }: Question): Button[] {
  return choices.map(({ label }) => ({ id: `${id}_${randomBytes(8).toString("hex")}`, label }));
}

/** What a button's id says about its question. Only the stored buttons prove that the id is real. */
export function questionIdOf(buttonId: string): string {
  return buttonId.split("_")[0] ?? "";
}

function postsOf(parts: readonly Omit<Post, "type" | "place">[]): Post[] {
  return parts.map((part, place) => ({ type: "post", ...part, place }));
}

/** A text that leaves a fence or a comment open would hide or alter what follows, so it is shown as it was typed. */
function withDetail(text: string, detail: string | null): string {
  const probe = randomBytes(8).toString("hex");
  const markdown = withoutCitations(`${text}\n\n${codeBlock(probe)}`);
  const blocks = withinBudget(() => readMarkdown(markdown));
  const isClosed = blocks?.some((block) => block.kind === "code" && textOf(block) === probe);
  return paragraphs(isClosed ? text : escapeMarkdown(text), detail && codeBlock(spellDirectionMarks(detail)));
}

function paragraphs(...all: (string | null | undefined)[]): string {
  return all.filter(Boolean).join("\n\n");
}

/** The choices and the deadline, as Markdown that follows `body`. */
function footerOf(question: Question, { preferences }: ThreadChannelState, isNumbered: boolean, body: string): string {
  const { choices, freeText, explicit, expiresAt } = question;
  const wording = wordingFor(preferences.locale).questions;
  const deadline = wording.deadline(localTimeOf(expiresAt, preferences));
  const sentences = (...all: (string | false)[]): string => escapeMarkdown(all.filter(Boolean).join(" "));
  if (choices.length === 0) return sentences(wording.replyInWords, deadline);
  const aboutTyping = (explicit && wording.onlyIfQuoted) || (freeText && wording.orOwnWords);
  if (!isNumbered) return sentences(explicit && wording.pressButton, aboutTyping, deadline);
  const howToAnswer = sentences(wording.replyWithChoice, aboutTyping, deadline);
  // Right after a numbered list of the question's own, the choices would go on counting from it.
  const followsList = /^\s*\d+[.)]/m.test(body);
  return followsList ? `${howToAnswer}\n\n${listOf(choices)}` : `${listOf(choices)}\n\n${howToAnswer}`;
}

/** Numbers make a real list, so that only a label can need an escape. */
function listOf(choices: Question["choices"]): string {
  const markers = markersOf(choices);
  if (markers[0] === "1")
    return choices.map(({ label }, index) => `${markers[index]}. ${escapeMarkdown(label)}`).join("\n");
  return escapeMarkdown(
    choices.map(({ label }, index) => `${markers[index] ? `${markers[index]}.` : "•"} ${label}`).join("\n"),
  );
}
