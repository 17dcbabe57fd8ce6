import { sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { groupBy } from "../../util/collections.ts";
import type { Tx } from "../core.ts";
import type { AmendmentFacts } from "../push/facts.ts";
import { amendmentFacts, loadCopy } from "./copies.ts";
import { deliverAgain } from "./enqueue.ts";
import { type Delivery, loadDelivery } from "./load-deliveries.ts";
import { deleteUnsentParts, eraseParts } from "./outbound.ts";
import { redecideWaiting } from "./redecide.ts";
import { IS_WAITING, isWaiting } from "./waiting.ts";

/**
 * Carries an edit or a retraction of a reply to the reply's copies. A copy that still waits is decided and rendered
 * again. A copy that has begun is followed in its lane by a delivery that amends it. The caller holds the thread's lock.
 */
export async function amendCopies(tx: Tx, reply: Row<"message">): Promise<void> {
  const { id: messageId, ownerId, threadId, editCount } = reply;
  const kind = reply.retractedAt ? "RETRACTION" : "CORRECTION";
  // This also locks the lanes, so no copy can begin until the transaction ends.
  await redecideWaiting(tx, { ownerId, threadId });
  await forgetRenderings(tx, threadId, messageId);
  if (reply.retractedAt) await eraseParts(tx, threadId, messageId);

  const rows = await tx.db
    .selectFrom("delivery")
    .select(["id", "laneId", "kind", "state"])
    .where("messageId", "=", messageId)
    .orderBy("seq")
    .execute();
  for (const [laneId, inLane] of groupBy(rows, (row) => row.laneId)) {
    const copy = await loadCopy(tx, messageId, laneId);
    const latest = copy.chat === null ? undefined : await loadDelivery(tx, inLane.at(-1)?.id ?? "");
    if (!latest || willShowLatest(latest, kind)) continue;
    const { facts } = latest;
    const amendment = amendmentFacts({ kind, editCount, inPlaceRefused: false }, copy, facts);
    const skipsHolds = latest.isUrgent;
    const amended = { ...facts.reply, amendment, skipsHolds, isRetry: false, cancelledInFlight: false };
    await deliverAgain(tx, { ...facts, reply: amended });
  }
}

/**
 * A delivery's first part was in flight when a reply that it shows was amended, and has not arrived after all. The
 * amendment is then dropped for want of a copy, so the stored parts must not go with the old text.
 */
export async function forgetIfAmended(tx: Tx, { id, laneId, seq, facts }: Delivery): Promise<void> {
  const { rows } = await sql`
    select from delivery where lane_id = ${laneId} and seq > ${seq} and kind <> 'REPLY' and ${IS_WAITING}
      and exists (select from delivery shown where shown.message_id = delivery.message_id and ${id} in (shown.id, shown.digest_id))
    limit 1`.execute(tx.db);
  if (rows.length > 0 && facts.threadId) await forgetRenderings(tx, facts.threadId, facts.messageId);
}

/** An amendment that has not begun is rendered when it is sent, so several edits that wait go as the last edit. */
function willShowLatest(delivery: Delivery, kind: AmendmentFacts["kind"]): boolean {
  return delivery.kind === kind && isWaiting(delivery.state) && !delivery.facts.reply.hasBegun;
}

/** Drops the stored parts that show the old text and have not begun: the reply's own, and those of a digest that quotes the reply. */
async function forgetRenderings(tx: Tx, threadId: string, messageId: string): Promise<void> {
  const unsent = await tx.db
    .selectFrom("lane")
    .innerJoin("delivery", (join) => join.onRef("laneId", "=", "lane.id").onRef("seq", ">", "cursor"))
    .select("delivery.id")
    .where("lane.threadId", "=", threadId)
    .where(IS_WAITING)
    .where((where) => where("messageId", "=", messageId).or("isDigest", "=", true))
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("outbound")
            .select("key")
            .whereRef("deliveryId", "=", "delivery.id")
            .where((where) => where("outbound.state", "<>", "QUEUED").or("unknownAt", "is not", null)),
        ),
      ),
    )
    .execute();
  await deleteUnsentParts(
    tx,
    unsent.map(({ id }) => id),
  );
}
