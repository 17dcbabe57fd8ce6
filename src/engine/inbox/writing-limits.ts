import { wordingFor } from "../../language/speak.ts";
import type { Tx } from "../core.ts";
import { countText } from "../people/daily-text.ts";
import { type InboundMessage, queueNoticeTo } from "./inbound-message.ts";
import type { Link } from "./links.ts";
import { textOf } from "./message-text.ts";
import { type EventOutcome, rejected } from "./outcome.ts";

/** Counts the message toward its sender's day. One that meets a limit is rejected, and its chat is told, even a group. */
export async function checkWritingLimits(
  tx: Tx,
  message: InboundMessage,
  link: Link,
): Promise<EventOutcome | undefined> {
  if (link.hasTooManyWaiting) {
    await queueNoticeTo(tx, message, link, (notices) => notices.tooManyWaiting);
    return rejected("too_many_waiting", link.ownerId);
  }
  const wait = await countText(tx, link.ownerId, textOf(message.event, wordingFor(link.locale)));
  if (!wait) return undefined;
  await queueNoticeTo(tx, message, link, (notices) => notices.tooMuchText(wait.hours));
  return rejected("daily_text_limit", link.ownerId);
}
