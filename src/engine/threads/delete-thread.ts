import { NOW } from "../../db/sql.ts";
import type { Access } from "../access/access.ts";
import { withdrawOpenApprovals } from "../approvals/approvals.ts";
import type { Core } from "../core.ts";
import { eraseParts } from "../delivery/outbound.ts";
import { redecideWaiting } from "../delivery/redecide.ts";
import { withdrawOpenQuestions } from "./end-question.ts";
import { withThread } from "./threads.ts";
import { announceFreeSlot } from "./turn-queue.ts";

/** The thread's lanes stay for a while, without any text, so that a send in flight can still be recorded. */
export function deleteThread(core: Core, access: Access, threadId: string): Promise<void> {
  return withThread(core, access, threadId, async (tx, { id, ownerId, assistantId }) => {
    await withdrawOpenQuestions(tx, { threadId: id });
    await withdrawOpenApprovals(tx, { ownerId, threadId: id });
    await tx.db.deleteFrom("thread").where("id", "=", id).execute();
    await tx.db.insertInto("deletedThread").values({ id, ownerId, deletedAt: NOW }).execute();
    await redecideWaiting(tx, { ownerId, threadId: id });
    await eraseParts(tx, id);
    tx.hint("threads", ownerId, id);
    tx.hint("panel", id);
    tx.hint("messages", id);
    announceFreeSlot(tx, { assistantId });
  });
}
