import type { MessageEvent } from "../../channels/kit/events.ts";
import { wordingFor } from "../../language/speak.ts";
import { oneLine } from "../../util/text.ts";
import { comparable } from "../../vocabulary/choices.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { assistantOf } from "../catalog/thread-assistant.ts";
import type { Tx } from "../core.ts";
import { endLink } from "../people/links.ts";
import { personChanged } from "../people/people.ts";
import { assistantsOf, type Choice } from "../threads/assistants.ts";
import { recordConversation, startThread } from "./choose-thread.ts";
import { type InboundMessage, sendNotice } from "./inbound-message.ts";
import type { Link } from "./links.ts";
import { accepted, type EventOutcome } from "./outcome.ts";

const LABEL_WORDS_MAX = 20;

interface NewCommand {
  readonly name: "new";
  readonly title: string;
}

type Command = NewCommand | { readonly name: "stop" | "unlink" };

/** A command is the whole message, so that a sentence which only begins like a command is not taken for one. */
export function parseCommand({ text, attachments, forwarded }: MessageEvent): Command | null {
  if (forwarded) return null;
  const [, name = "", title = ""] =
    /^\/(new|stop|unlink)(?:\s(.*))?$/i.exec(text.replace(/^[\s\p{Cf}]+/u, "").trimEnd()) ?? [];
  const word = name.toLowerCase();
  // A file is meant for the assistant and must not be lost, but a logo in a signature must not keep work running.
  if (attachments.length > 0 && word !== "stop") return null;
  if (word === "new") return { name: word, title: title.trim() };
  return (word === "stop" || word === "unlink") && title === "" ? { name: word } : null;
}

/** A `/stop` or `/new` that arrives after what the person wrote next would act on work that it was never meant for. */
export function isOutdated({ isLate, sentAtMs }: MessageEvent, { windowOpenedAt: lastWrittenAt }: Link): boolean {
  return isLate === true && sentAtMs !== undefined && lastWrittenAt !== null && sentAtMs < lastWrittenAt.getTime();
}

/** `/new [@NAME] [title]`. An unknown name starts nothing, so that no message goes to the wrong assistant. */
export async function handleNew(tx: Tx, message: InboundMessage, link: Link, command: NewCommand): Promise<void> {
  const { channel, event } = message;
  let { assistantId } = channel;
  let { title } = command;
  if (title.startsWith("@")) {
    const choices = await assistantsOf(tx, link.ownerId);
    const named = assistantNamedIn(title.slice(1), choices);
    if (!named) {
      const list = choices.map(({ name, label }) => (label === name ? `/new @${name}` : `/new @${name} (${label})`));
      return sendNotice(tx, message, link, (notices) => notices.unknownAssistant(list));
    }
    ({ assistantId, title } = named);
  }
  const thread = await startThread(tx, await recordConversation(tx, link, event), {
    title: oneLine(title, LIMITS.nameCharacters) || wordingFor(link.locale).untitled,
    assistantId,
  });
  const label = assistantOf(tx.catalog.current, thread)?.label;
  await sendNotice(tx, message, link, ({ newThread, newThreadWith, replyToContinue }) => {
    const started = label ? newThreadWith(label) : newThread;
    // The next new mail, or a message outside this Slack thread, is another conversation.
    return event.branch === null ? started : `${started} ${replyToContinue}`;
  });
}

/** The assistant whose name or label opens the text. The longest wins, and a label that two of them share names neither. */
function assistantNamedIn(
  text: string,
  choices: readonly Choice[],
): { assistantId: string; title: string } | undefined {
  const words = text.split(/\s+/);
  const spelling = (name: string): string => comparable(name).replace(/[,:]$/, "");
  for (let count = Math.min(words.length, LABEL_WORDS_MAX); count > 0; count--) {
    const typed = spelling(words.slice(0, count).join(" "));
    const labelled = choices.filter(({ label }) => spelling(label) === typed);
    const chosen = choices.find(({ name }) => name === typed) ?? labelled[0];
    if (chosen?.name !== typed && labelled.length > 1) return undefined;
    if (chosen) return { assistantId: chosen.id, title: words.slice(count).join(" ") };
  }
  return undefined;
}

export async function handleUnlink(tx: Tx, message: InboundMessage, link: Link | undefined): Promise<EventOutcome> {
  if (!link) return accepted(null, "not_linked");
  await endLink(tx, { ownerId: link.ownerId, channelId: link.channelId });
  await sendNotice(tx, message, link, (notices) => notices.unlinked);
  await personChanged(tx, link.ownerId);
  return accepted(link.ownerId, "unlinked");
}
