import type { Excerpt, MessageEvent } from "../../channels/kit/events.ts";
import type { Wording } from "../../language/wording.ts";
import { oneLine, truncate } from "../../util/text.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { titleFrom } from "../threads/titles.ts";

const AUTHOR_CHARACTERS = 100;

/**
 * The text to store: other people's words as marked block quotes, what each attachment was, and what the person wrote.
 * Text over the limit is cut, not refused, and the person's own words are the last to be cut.
 */
export function textOf(event: MessageEvent, wording: Wording): string {
  const named = event.attachments.map(
    ({ kind, name }) => `[${wording.attachments[kind]}${name ? `: ${oneLine(name, LIMITS.nameCharacters)}` : ""}]`,
  );
  const body = [...marksOf(event, wording), ...named, event.text].join("\n").trim();
  const own = truncate(event.forwarded ? "" : body, LIMITS.textCharacters);
  const excerpts = [
    ...(event.excerpts ?? []),
    ...(event.forwarded ? [{ kind: "forward", text: body, author: event.forwardedFrom } as const] : []),
  ];
  const quotes = excerpts.filter(({ text }) => text.trim()).map((excerpt) => blockQuoteOf(excerpt, wording));
  const room = LIMITS.textCharacters - own.length - "\n\n".length;
  const others = room > 0 ? truncate(quotes.join("\n\n"), room) : "";
  return [others, own].filter(Boolean).join("\n\n") || `[${wording.attachments.other}]`;
}

/** A stored text with other words of the person's own. `before` is all that stood ahead of the old ones. */
export function withWords(before: string, words: string, wording: Wording): string {
  const nothing = `[${wording.attachments.other}]`;
  const kept = before === nothing ? "" : before;
  const gap = kept === "" || kept.endsWith("\n") ? "" : "\n\n";
  return truncate(`${kept}${gap}${words}`.trimEnd(), LIMITS.textCharacters) || nothing;
}

function marksOf({ edit, isLate, sentAtMs }: MessageEvent, { marks }: Wording): string[] {
  if (edit) return [`[${marks.edited}]`];
  if (!isLate || sentAtMs === undefined) return [];
  return [`[${marks.late(`${new Date(sentAtMs).toISOString().slice(0, 16).replace("T", " ")} UTC`)}]`];
}

/** The title of a thread that starts with this message. A photo alone leaves that to the next words. */
export function titleOf(event: MessageEvent, wording: Wording): string {
  const document = event.attachments.find(({ kind }) => kind === "file");
  return titleFrom(event.text.trim() || event.excerpts?.[0]?.text.trim() || document?.name || "") || wording.untitled;
}

/** Every line is marked, whatever ends it, so that no part of an excerpt can pass for the person's own words. */
function blockQuoteOf({ kind, text, author }: Excerpt, wording: Wording): string {
  const from = author ? oneLine(author.replace(/[[\]\u0085]/g, " "), AUTHOR_CHARACTERS) : "";
  const quoted = truncate(text.trim(), LIMITS.textCharacters).replace(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/g, "\n> ");
  return `[${wording.excerpts[kind](from)}]\n> ${quoted}`;
}
