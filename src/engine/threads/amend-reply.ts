import { sql, type UpdateObject } from "kysely";
import { hasVisibleText } from "../../channels/kit/markup/visible.ts";
import type { DB } from "../../db/generated/kysely.ts";
import { NOW } from "../../db/sql.ts";
import type { Access } from "../access/access.ts";
import { badInput, conflict } from "../api-errors.ts";
import { withdrawThroughQuestion } from "../approvals/approvals.ts";
import type { Core, Tx } from "../core.ts";
import { amendCopies } from "../delivery/amend.ts";
import { eraseFilesOf } from "../files/attachments.ts";
import { withoutAttachedImages } from "./data-images.ts";
import { withdrawOpenQuestions } from "./end-question.ts";
import type { Message } from "./messages.ts";
import { withReply } from "./replies.ts";

/** Replaces a completed reply's text, in the thread and on every channel. The same text again changes nothing. */
export function editReply(
  core: Core,
  access: Access,
  { id, text: given }: { id: string; text: string },
): Promise<Message> {
  return withReply(core, access, id, async (tx, reply) => {
    const text = await withoutAttachedImages(tx.db, id, given);
    if (!hasVisibleText(text)) throw badInput("text", "it shows nothing. To take a reply back, use retractReply.");
    refuseUnlessCompleted(reply);
    if (reply.retractedAt) throw conflict("REPLY_RETRACTED", "This reply was retracted.");
    const question = await tx.db.selectFrom("question").select("id").where("messageId", "=", id).executeTakeFirst();
    if (question) throw conflict("REPLY_IS_QUESTION", "A question cannot be edited. Withdraw it, and ask another.");
    return text === reply.text ? reply : amend(tx, id, { text, textLength: text.length, editedAt: NOW });
  });
}

/** Erases a completed reply, and takes its copies back. Retracting the reply again changes nothing. */
export function retractReply(core: Core, access: Access, id: string): Promise<Message> {
  return withReply(core, access, id, async (tx, reply) => {
    refuseUnlessCompleted(reply);
    if (reply.retractedAt) return reply;
    const question = await tx.db
      .selectFrom("question")
      .select("approvalId")
      .where("messageId", "=", id)
      .executeTakeFirst();
    if (question?.approvalId) await withdrawThroughQuestion(tx, access, question.approvalId);
    await withdrawOpenQuestions(tx, { messageId: id });
    await tx.db.updateTable("question").set({ detail: null }).where("messageId", "=", id).execute();
    await eraseFilesOf(tx, id);
    return amend(tx, id, { text: "", textLength: 0, hasFiles: false, retractedAt: NOW });
  });
}

function refuseUnlessCompleted({ status }: Message): void {
  if (status !== "COMPLETED")
    throw conflict("REPLY_NOT_COMPLETED", "Only a completed reply can be edited or retracted.");
}

async function amend(tx: Tx, id: string, change: UpdateObject<DB, "message">): Promise<Message> {
  const reply = await tx.db
    .updateTable("message")
    .set({ ...change, editCount: sql`edit_count + 1`, writtenAt: NOW })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
  await amendCopies(tx, reply);
  tx.hint("messages", reply.threadId);
  return reply;
}
