import { isUntitled } from "../../language/speak.ts";
import { oneLine } from "../../util/text.ts";
import type { Tx } from "../core.ts";
import type { Thread } from "./threads.ts";

const TITLE_CHARACTERS = 80;

/** The first line of a message. */
export function titleFrom(text: string): string {
  return oneLine(/\S.*/.exec(text)?.[0] ?? "", TITLE_CHARACTERS);
}

/** A thread from a bare `/new` or a photo takes its title from its first words. Call this before they are added. */
export async function titleIfUntitled(tx: Tx, thread: Thread, title: string): Promise<void> {
  if (!thread.conversationId || !isUntitled(thread.title) || isUntitled(title) || title === "") return;
  await tx.db.updateTable("thread").set({ title }).where("id", "=", thread.id).execute();
}
