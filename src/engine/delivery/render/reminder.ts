import type { Destination, Transport } from "../../../channels/kit/channel.ts";
import { textOf } from "../../../channels/kit/markup/blocks.ts";
import { codeBlock, escapeMarkdown } from "../../../channels/kit/markup/escape.ts";
import { readMarkdown } from "../../../channels/kit/markup/read.ts";
import type { Post } from "../../../db/json-columns.ts";
import { wordingFor } from "../../../language/speak.ts";
import { withinBudget } from "../../../markdown/budget.ts";
import { spellDirectionMarks } from "../../../markdown/direction-marks.ts";
import { oneLine } from "../../../util/text.ts";
import type { ThreadChannelState } from "../load-state.ts";
import { replyFor } from "./reply.ts";

const OPENING_CHARACTERS = 120;

/** How a notice names a question: its first words, as plain text. */
export function firstWordsOf(markdown: string): string {
  return oneLine(withinBudget(() => readMarkdown(markdown).map(textOf).join(" ")) ?? markdown, OPENING_CHARACTERS);
}

/** A quote of it answers the question, so it names the thread and the detail too: many questions open with the same words. */
export function renderReminder(
  { text, detail }: { readonly text: string; readonly detail: string | null },
  { transport, to, state }: { transport: Transport; to: Destination; state: ThreadChannelState },
): Post | undefined {
  const line = escapeMarkdown(wordingFor(state.preferences.locale).questions.reminder(firstWordsOf(text)));
  const markdown = detail ? `${line}\n\n${codeBlock(oneLine(spellDirectionMarks(detail), OPENING_CHARACTERS))}` : line;
  const [part] = transport.render(replyFor(state, markdown, { follows: "otherThread", isQuestion: true }, null), to);
  return part && { type: "post", ...part, place: 0, question: { isNumbered: false, title: state.title, kept: null } };
}
