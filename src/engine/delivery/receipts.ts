import { sql } from "kysely";
import type { SendError } from "../../channels/kit/channel.ts";
import type { ReceiptEvent } from "../../channels/kit/events.ts";
import type { Row } from "../../db/database.ts";
import type { Operation, Post } from "../../db/json-columns.ts";
import { jsonb } from "../../db/sql.ts";
import type { Tx } from "../core.ts";
import { reasonForSend } from "../push/decide.ts";
import { lockPerson } from "../transactions/locks.ts";
import { isTransient, reasonOf, recordChatFailure } from "./backoff.ts";
import { changeDelivery } from "./changes.ts";
import { unfoldDigest } from "./digest.ts";
import { deliverAgain } from "./enqueue.ts";
import { type Delivery, loadDelivery } from "./load-deliveries.ts";
import { lockDelivery, lockLane } from "./lock.ts";
import { loadParts, storeParts } from "./outbound.ts";
import { outboundOfReceipt, recordProgress } from "./progress.ts";
import { redecideWaiting } from "./redecide.ts";
import { recordSuccess } from "./sender/attempts.ts";
import { failDelivery, settleStandalone } from "./sender/endings.ts";
import { replacementFor } from "./sender/files.ts";
import { IS_WAITING, isWaiting } from "./waiting.ts";

/** A provider that keeps accepting a reply and then dropping the reply is given up on. */
const RESENDS_MAX = 10;

/** `early`: the send's own outcome is not recorded yet, so the receipt must be handled again later. */
type ReceiptResult = { readonly ownerId: string | null } | "early";

type OutboundRow = Row<"outbound">;

export async function recordReceipt(tx: Tx, channelId: string, receipt: ReceiptEvent): Promise<ReceiptResult> {
  const { key, providerId, status } = receipt;
  const found = await tx.db
    .selectFrom(outboundOfReceipt(sql`${channelId}`, sql`${key}::text`, sql`${providerId}`).as("outbound"))
    .leftJoin("delivery", "delivery.id", "deliveryId")
    .selectAll("outbound")
    .select(["laneId", "delivery.ownerId as deliveryOwnerId"])
    .executeTakeFirst();
  // A key is stored before its send, but a provider's id only after the send.
  if (!found) return key === null ? "early" : { ownerId: null };
  if (!speaksFor(receipt, found.chat)) return { ownerId: null };
  if (found.attemptToken) return "early";
  const ownerId = found.deliveryOwnerId ?? found.ownerId;

  if (!found.deliveryId || !found.laneId) await handleForStandalone(tx, found, status);
  else if (found.unknownAt || typeof status === "object") {
    if (!(await handleTrouble(tx, found.deliveryId, found.key, receipt))) return "early";
  } else if (status !== "sent") {
    await lockLane(tx, found.laneId);
    await recordProgress(tx, [{ key: found.key, status }]);
  }
  return { ownerId };
}

function speaksFor({ onlyFor }: ReceiptEvent, chat: string): boolean {
  return onlyFor?.some((each) => (each.startsWith("@") ? chat.endsWith(each) : chat === each)) ?? true;
}

async function handleForStandalone(tx: Tx, outbound: OutboundRow, status: ReceiptEvent["status"]): Promise<void> {
  if (typeof status !== "object" || outbound.dueAt !== null || outbound.state === "FAILED") return;
  if (outbound.ownerId) await lockPerson(tx, outbound.ownerId);
  await settleStandalone(tx, outbound, { state: "FAILED", detail: status.detail });
}

/** Handles a failure, or news of a part whose outcome was unknown. False if the receipt must wait for an attempt. */
async function handleTrouble(
  tx: Tx,
  deliveryId: string,
  key: string,
  { providerId, status }: ReceiptEvent,
): Promise<boolean> {
  const delivery = await lockDelivery(tx, deliveryId);
  if (!delivery) return true;
  // A failure can add parts to a resend of this delivery, whose parts the sender has read before it began.
  if (delivery.nextPart?.attemptToken || (await isResending(tx, delivery))) return false;
  const { ownerId, channel } = delivery.facts;
  const read = tx.db.selectFrom("outbound").selectAll().where("key", "=", key);
  const before = await read.executeTakeFirst();
  if (before?.unknownAt) await settleUnknown(tx, delivery, before, providerId);

  const part = await read.executeTakeFirst();
  if (part && typeof status === "object") await recordDropped(tx, deliveryId, part, status);
  else await recordProgress(tx, [{ key, status }]);
  await redecideWaiting(tx, { ownerId, channelId: channel.id });
  return true;
}

async function isResending(tx: Tx, { id, facts }: Delivery): Promise<boolean> {
  const inFlight = await tx.db
    .selectFrom("delivery")
    .innerJoin("outbound", "deliveryId", "delivery.id")
    .select("key")
    .where((where) => where.and({ messageId: facts.messageId, replaces: id }))
    .where("attemptToken", "is not", null)
    .executeTakeFirst();
  return inFlight !== undefined;
}

/** Any receipt for a part whose outcome was unknown shows that the provider took the part. */
async function settleUnknown(
  tx: Tx,
  delivery: Delivery,
  { key, part, operation }: OutboundRow,
  providerId: string | null,
): Promise<void> {
  const { id: deliveryId, seq, state, isDigest } = delivery;
  const isLast = operation === null || part + 1 === delivery.partCount;
  if (!(isWaiting(state) || (state === "UNCONFIRMED" && isLast))) return;
  // The raised revision stops a sender that has already decided to send the part again.
  await tx.db.updateTable("lane").set({ revision: sql`revision + 1` }).where("id", "=", delivery.laneId).execute();
  const reason = reasonForSend({ ...delivery.facts, link: { ...delivery.facts.link, health: "LINKED" } });
  const movesCursor = isLast && !isDigest;
  await recordSuccess(tx, delivery, {
    key,
    token: null,
    deliveryId,
    seq,
    part,
    isLast,
    movesCursor,
    reason,
    providerId,
    yields: false,
  });
  // The provider has been heard from, so the pause after the unknown outcome can end.
  await tx.db
    .deleteFrom("chatBackoff")
    .where((where) =>
      where.and({
        channelId: delivery.facts.channel.id,
        chat: delivery.facts.to?.chat ?? "",
        needsPing: true,
        reason: "PROVIDER_UNAVAILABLE",
      }),
    )
    .execute();
}

/** The provider accepted a part and then dropped the part. */
async function recordDropped(tx: Tx, deliveryId: string, part: OutboundRow, failure: SendError): Promise<void> {
  const delivery = await loadDelivery(tx, deliveryId);
  if (part.state !== "SENT" || !delivery) return;
  await tx.db.updateTable("outbound").set({ state: "FAILED" }).where("key", "=", part.key).execute();
  const replacement = replacementFor(part.operation, failure);
  if (replacement.length > 0 && (failure.kind === "fileRefused" || !hasText(part)))
    return recordRefusedFiles(tx, delivery, part, replacement, failure);
  const chat = { ownerId: delivery.facts.ownerId, channelId: part.channelId, chat: part.chat };
  await recordChatFailure(tx, chat, {
    failure,
    startedAt: part.sentAt ?? part.createdAt,
    isRepeat: delivery.failures > 0,
  });

  const givesUp = isTransient(failure) && delivery.failures >= RESENDS_MAX;
  const resends = isTransient(failure) && !givesUp;
  // A digest's first part holds the summary, so its folded replies are owed again.
  const unfolds = delivery.isDigest && part.part === 0;
  if (unfolds) await unfoldDigest(tx, delivery);
  // If that part was the whole digest, the last reply is rendered again without the summary.
  const dropped = part.operation && !(unfolds && delivery.partCount === 1) ? [part.operation] : [];
  if (delivery.state === "SENT" || isWaiting(delivery.state)) {
    const unsent = await loadParts(tx, deliveryId, delivery.partsSent);
    const reason = givesUp ? "PROVIDER_REFUSED" : reasonOf(failure);
    const fellBack = await failDelivery(tx, deliveryId, reason, { detail: failure.detail });
    if (resends && !fellBack) await resend(tx, deliveryId, part, [...dropped, ...unsent]);
  } else if (resends && delivery.state === "FAILED" && !delivery.reasonParams?.fallback) {
    await resend(tx, deliveryId, part, dropped);
  }
}

/** The provider dropped a part for its files. Text that names them follows, and the rest of the reply stands. */
async function recordRefusedFiles(
  tx: Tx,
  delivery: Delivery,
  part: OutboundRow,
  replacement: readonly Post[],
  { detail }: SendError,
): Promise<void> {
  if (delivery.state === "SENT") {
    const unsentFiles = (delivery.reasonParams?.unsentFiles ?? 0) + (replacement.at(-1)?.unsentFiles ?? 0);
    // Where the text went in the same message, the text was dropped too, and the resend brings it.
    const change = hasText(part)
      ? ({ state: "FAILED", reason: "PROVIDER_REFUSED" } as const)
      : { reasonParams: jsonb({ unsentFiles }) };
    await changeDelivery(tx, delivery, { ...change, detail });
  } else if (!isWaiting(delivery.state)) return;
  await resend(tx, delivery.id, part, replacement);
}

function hasText({ operation }: OutboundRow): boolean {
  return operation?.type === "post" && operation.plain !== "";
}

/** Queues parts of a failed delivery again. They join a resend that still waits. Without parts, the reply is rendered again. */
async function resend(
  tx: Tx,
  failedId: string,
  { channelId, chat, editCount }: OutboundRow,
  lost: readonly Operation[],
): Promise<void> {
  const failed = await loadDelivery(tx, failedId);
  if (!failed) return;
  const { id: waitingId } =
    (await tx.db
      .selectFrom("delivery")
      .select("id")
      .where((where) => where.and({ messageId: failed.facts.messageId, laneId: failed.laneId, kind: failed.kind }))
      .where(IS_WAITING)
      .executeTakeFirst()) ?? {};
  const deliveryId =
    waitingId ?? (await deliverAgain(tx, failed.facts, { replaces: failedId, failures: failed.failures + 1 }));
  const again = await loadDelivery(tx, deliveryId);
  // A waiting delivery with no stored parts, such as a person's retry, sends the whole reply anyway.
  if (!again || !isWaiting(again.state) || lost.length === 0 || (waitingId && !again.nextPart?.isStored)) return;

  const placeOf = (operation: Operation): number => (operation.type === "post" ? operation.place : 0);
  const stored = await loadParts(tx, deliveryId, 0);
  const added = lost.filter((part) => !stored.some((other) => placeOf(other) === placeOf(part)));
  // Parts that have gone out, or may have, keep their index.
  const begun = again.partsSent + Number(Boolean(again.nextPart?.unknownAt));
  const rest = [...stored.slice(begun), ...added].sort((a, b) => placeOf(a) - placeOf(b));
  if (added.length > 0) await storeParts(tx, { deliveryId, channelId, chat, editCount }, begun, rest);
}
