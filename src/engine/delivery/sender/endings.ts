import type { Row } from "../../../db/database.ts";
import { jsonb } from "../../../db/sql.ts";
import type { ReasonCode } from "../../../vocabulary/enums.ts";
import type { Tx } from "../../core.ts";
import { fallbackAfter } from "../../push/decide.ts";
import { lockPerson } from "../../transactions/locks.ts";
import { changeDelivery } from "../changes.ts";
import { deliverFallback } from "../enqueue.ts";
import { type Delivery, loadDelivery } from "../load-deliveries.ts";
import { lockDelivery } from "../lock.ts";
import { deleteUnsentParts } from "../outbound.ts";
import { redecideWaiting } from "../redecide.ts";

// The writes that end an attempt, a delivery or a standalone message, whatever the cause.

export type OutboundRow = Row<"outbound">;

export interface AttemptRef {
  readonly key: string;
  readonly token: string;
}

/** A failed attempt under its locks, with its message as it was while in flight. */
interface Ended {
  readonly outbound: OutboundRow;
  readonly delivery: Delivery | undefined;
}

/**
 * Ends a delivery as FAILED, and gives its reply to the fallback channel if that channel takes the reply. Returns whether
 * the reply fell back. The caller holds the owner's lock and the lane's, and decides the lane again afterwards.
 */
export async function failDelivery(
  tx: Tx,
  id: string,
  reason: ReasonCode,
  attempt: { detail: string; failures?: number; attempts?: number },
): Promise<boolean> {
  const delivery = await loadDelivery(tx, id);
  if (!delivery) return false;
  const reasonParams = fallbackAfter(delivery.facts, reason);
  await changeDelivery(tx, delivery, {
    ...attempt,
    state: "FAILED",
    reason,
    reasonParams: reasonParams ? jsonb(reasonParams) : null,
  });
  await deleteUnsentParts(tx, [id]);
  if (reasonParams) await deliverFallback(tx, delivery.facts, id);
  return reasonParams !== undefined;
}

/** Ends a message that belongs to no delivery. Its row stays for a while as a record, without its text or its address. */
export async function settleStandalone(
  tx: Tx,
  outbound: OutboundRow,
  ending: Pick<OutboundRow, "state"> & Partial<Pick<OutboundRow, "detail" | "providerId" | "sentAt">>,
): Promise<void> {
  const { key, purpose, ownerId, channelId } = outbound;
  await tx.db
    .updateTable("outbound")
    .set({ detail: null, ...ending, chat: "", destination: null, operation: null, attemptToken: null, dueAt: null })
    .where("key", "=", key)
    .execute();
  if (ending.state === "SENT") return;
  tx.log.warn(
    { key, purpose, channel: channelId, state: ending.state, detail: ending.detail },
    "a message was given up",
  );
  if (purpose !== "TEMPLATE" || ending.state !== "FAILED" || !ownerId) return;
  // The person was not asked after all, so the next reply that meets the closed window asks again.
  await tx.db
    .updateTable("personChannel")
    .set({ reopenAsked: false })
    .where((where) => where.and({ ownerId, channelId }))
    .execute();
}

/** Takes the locks, and puts the message back into the queue. Undefined if the attempt is no longer the message's own. */
export async function endAttempt(tx: Tx, { key, token }: AttemptRef): Promise<Ended | undefined> {
  const inFlight = tx.db
    .selectFrom("outbound")
    .selectAll()
    .where((where) => where.and({ key, attemptToken: token }));
  const found = await inFlight.executeTakeFirst();
  if (found?.ownerId) await lockPerson(tx, found.ownerId);
  const delivery = found?.deliveryId ? await lockDelivery(tx, found.deliveryId) : undefined;
  const outbound = await inFlight.forNoKeyUpdate().executeTakeFirst();
  if (!outbound || (outbound.deliveryId && !delivery)) return undefined;
  await updateOutbound(tx, outbound).set({ state: "QUEUED", attemptToken: null }).execute();
  return { outbound, delivery };
}

export function redecideLane(tx: Tx, { facts: { ownerId, threadId, channel } }: Delivery): Promise<void> {
  return redecideWaiting(tx, { ownerId, threadId, channelId: channel.id });
}

export function updateOutbound(tx: Tx, { key }: OutboundRow) {
  return tx.db.updateTable("outbound").where("key", "=", key);
}
