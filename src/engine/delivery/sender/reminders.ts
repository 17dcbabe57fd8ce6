import { sql } from "kysely";
import type { Transport } from "../../../channels/kit/channel.ts";
import { jsonb } from "../../../db/sql.ts";
import type { Reader } from "../../core.ts";
import { loadReminder } from "../reminder.ts";
import { renderReminder } from "../render/reminder.ts";
import { settleStandalone } from "./endings.ts";
import type { Plan, Standalone } from "./plan.ts";

const DONE = { kind: "done" } as const;

/** A reminder is decided again before each attempt. One that may not go now is dropped, and is queued anew when it may. */
export async function planReminder(
  reader: Reader,
  { message, remindsOf, transport }: { message: Standalone; remindsOf: string; transport: Transport },
): Promise<Plan> {
  const { key, destination: to } = message;
  const reminder = await loadReminder(reader, remindsOf);
  // One that may have arrived stays on record, since it bears on what the person's next message means.
  if (reminder?.decision.verdict !== "SEND") return message.unknownAt ? { kind: "unconfirmed" } : DONE;
  const { facts, isUrgent } = reminder.delivery;
  const question = await reader.db
    .selectFrom("question")
    .innerJoin("message", "message.id", "question.messageId")
    .select(["question.id", "question.threadId", "question.expiresAt", "text", "detail"])
    .where("messageId", "=", facts.messageId)
    .executeTakeFirst();
  const post = question && renderReminder(question, { transport, to, state: facts });
  if (!post) return DONE;

  const thread = { id: question.threadId, title: facts.title };
  const reply = { id: facts.messageId, isUrgent, expiresInMs: question.expiresAt.getTime() - facts.now.getTime() };
  return {
    kind: "call",
    call: { key, transport, to, operation: post, thread, reply },
    async onAccepted(tx, { providerId }) {
      await settleStandalone(tx, message, { state: "SENT", providerId });
      // A mail that quotes the reminder is compared with this text. The lock keeps it from outliving a retraction.
      await sql`
        update outbound set operation = ${jsonb(post)}
        where key = ${key} and exists (select from question where id = ${question.id} and state = 'OPEN' for share)`.execute(
        tx.db,
      );
    },
  };
}
