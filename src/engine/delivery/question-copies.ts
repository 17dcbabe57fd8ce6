import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Destination } from "../../channels/kit/channel.ts";
import type { Row } from "../../db/database.ts";
import type { Closing, Post } from "../../db/json-columns.ts";
import { NOW } from "../../db/sql.ts";
import type { Tx } from "../core.ts";
import { lockLane } from "./lock.ts";
import { MAY_HAVE_ARRIVED, queueStandalone } from "./outbound.ts";
import { recordReceipt } from "./receipts.ts";

// The stored parts of a question's deliveries say which chats have the question, and what each chat was shown.

/** One message of a question that is in its chat, or may be. */
export interface SentPart extends Pick<Row<"outbound">, "key" | "channelId" | "chat" | "providerId" | "unknownAt"> {
  readonly deliveryId: string;
  readonly laneId: string;
  /** Null until the provider has accepted the message. */
  readonly sentAt: Date | null;
  /** Null once the question's text has been erased. */
  readonly post: Post | null;
  /** Null once the chat is no longer its owner's. */
  readonly to: Destination | null;
}

type Question = Pick<Row<"question">, "messageId" | "ownerId">;

/** Oldest first. */
export async function loadSentParts(tx: Tx, { messageId }: Question): Promise<SentPart[]> {
  const { rows } = await sql<SentPart>`
    select key, outbound.channel_id, outbound.chat, provider_id, unknown_at, sent_at, delivery_id, lane_id, operation as post,
      (select json_build_object('address', address, 'chat', chat, 'branch', nullif(branch, ''), 'route', route) from (
          select owner_id, channel_id, address, chat, branch, route, case when id = delivery.conversation_id then 1 else 3 end as rank
          from conversation
          union all
          select owner_id, channel_id, address, chat, '', route, 2 from person_channel) place
        where (owner_id, channel_id, chat) = (delivery.owner_id, outbound.channel_id, outbound.chat)
        order by rank limit 1) as "to"
    from delivery join outbound on delivery_id = delivery.id
    where message_id = ${messageId} and kind = 'REPLY' and ${MAY_HAVE_ARRIVED}
    order by attempted_at`.execute(tx.db);
  return rows;
}

/**
 * Shows the outcome on every copy. The caller has decided the thread's lanes again, so no further copy can begin. A copy
 * that is in flight is included, and the sender waits for its outcome.
 */
export async function closeCopies(
  tx: Tx,
  question: Question,
  closing: Pick<Closing, "outcome" | "approval">,
): Promise<void> {
  for (const part of await loadSentParts(tx, question)) {
    if (part.post?.question) await closeCopy(tx, question, part, closing);
  }
}

export async function closeCopy(
  tx: Tx,
  { ownerId }: Question,
  { key: partKey, channelId, to }: SentPart,
  closing: Pick<Closing, "outcome" | "approval" | "providerId">,
): Promise<void> {
  if (!to) return;
  const operation = { type: "closing", partKey, ...closing } as const;
  await queueStandalone(
    tx,
    { ownerId, channelId, to },
    { key: `closing_${randomUUID()}`, purpose: "UPDATE", operation },
  );
}

/** Sends the approvals' endings that have waited for this link's window. The caller holds the owner's lock. */
export async function wakeEndings(tx: Tx, ownerId: string, channelId: string): Promise<void> {
  const { numAffectedRows } = await sql`
    update outbound set due_at = ${NOW}
    where owner_id = ${ownerId} and channel_id = ${channelId} and state = 'QUEUED'
      and operation ->> 'type' = 'approvalEnding'`.execute(tx.db);
  if (numAffectedRows) tx.hint("outboundDue");
}

/** For a question that has ended, and so is never sent again. A late press still needs its parts' buttons. */
export async function forgetSentText(tx: Tx, question: Question): Promise<void> {
  for (const { key, laneId, sentAt } of await loadSentParts(tx, question)) {
    if (!sentAt) continue;
    await lockLane(tx, laneId);
    await sql`update outbound set operation = operation || '{"text": "", "plain": ""}' where key = ${key}`.execute(
      tx.db,
    );
  }
}

/** A press proves that its message arrived, and may tell the id that the send never learnt. The caller holds the owner's lock. */
export async function recordPress(tx: Tx, part: SentPart, providerId: string | null): Promise<void> {
  if (part.sentAt) return;
  const { key, channelId, laneId } = part;
  await lockLane(tx, laneId);
  await tx.db
    .updateTable("outbound")
    .set({ providerId })
    .where("key", "=", key)
    .where("providerId", "is", null)
    .execute();
  if (part.unknownAt) await recordReceipt(tx, channelId, { kind: "receipt", id: key, key, providerId, status: "sent" });
}
