import { retryWhileDbDown } from "../../src/db/retry.ts";
import { changesBetween, type Outline, type OutlineScope, readOutline } from "../../src/engine/threads/outline.ts";
import { Wakeup } from "../../src/util/wakeup.ts";
import type { Context } from "../context.ts";
import type { MessageWithoutText } from "../loaders.ts";

/** Few, since a slow subscriber keeps what was read for it. */
const MESSAGES_PER_READ = 20;

interface MessageWatch extends OutlineScope {
  readonly from: number;
  /** Earlier positions that are emitted at the start too. */
  readonly including: readonly number[];
}

/** Emits each message from a position on, and again whenever it has changed. */
export async function changedMessages(
  context: Context,
  watch: MessageWatch,
): Promise<AsyncIterable<MessageWithoutText>> {
  const { db, hints } = context.core;
  const { threadId } = watch;
  const start = Math.max(watch.from - 1, 0);
  let known: Outline = { ...(await readOutline(db, watch)), lastPosition: start };

  return context.subscriptions.open(context, "messages", async function* (signal) {
    const wakeup = new Wakeup();
    const earlier = [...watch.including];
    hints.until(signal, ["messages", threadId], wakeup.ring);
    if (watch.withDeliveries) hints.until(signal, ["panel", threadId], wakeup.ring);
    for (; !signal.aborted; await wakeup.wait(signal)) {
      const outline = await retryWhileDbDown(signal, () => readOutline(db, watch, known));
      if (outline.hasLostMessages) known = { ...known, lastPosition: Math.min(start, outline.lastPosition) };
      const positions = [...new Set([...earlier.splice(0), ...changesBetween(known, outline)])];
      known = { ...outline, lastPosition: Math.max(known.lastPosition, outline.lastPosition) };
      while (positions.length > 0) {
        const some = positions.splice(0, MESSAGES_PER_READ);
        const read = () => context.loaders.messages({ threadId, positions: some });
        for (const message of await retryWhileDbDown(signal, read)) {
          // The reply may have grown since the outline was read, and must not be emitted again for that.
          if (message.status === "RUNNING") known.running[message.position] = watch.withGrowth ? message.textLength : 0;
          else delete known.running[message.position];
          yield message;
        }
      }
    }
  });
}
