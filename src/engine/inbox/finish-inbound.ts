import type { Tx } from "../core.ts";
import { wakeEndings } from "../delivery/question-copies.ts";
import { outdateReads } from "../delivery/redecide.ts";
import { personChanged } from "../people/people.ts";
import type { Link } from "./links.ts";

/** The last step of handling a linked person's message. `hasNewFacts` is what `recordInbound` returned. */
export async function finishInbound(tx: Tx, link: Link, hasNewFacts: boolean): Promise<void> {
  const { ownerId, channelId } = link;
  if (hasNewFacts) {
    await wakeEndings(tx, ownerId, channelId);
    return personChanged(tx, ownerId);
  }
  // A new thread or an answer has had its own thread decided again. Beyond that, only the route may have changed.
  if (link.hasWaitingLane) await outdateReads(tx, { ownerId, channelId });
  tx.hint("settings", ownerId);
}
