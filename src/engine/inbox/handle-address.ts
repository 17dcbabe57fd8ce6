import type { AddressChangedEvent, AddressRefusedEvent } from "../../channels/kit/events.ts";
import type { Tx } from "../core.ts";
import { recordEvent } from "../events/record.ts";
import { moveLink } from "../people/links.ts";
import { personChanged } from "../people/people.ts";
import { moveFailedEvents } from "../people/senders.ts";
import { findLink, type Link, lockAddresses, lockLink } from "./links.ts";
import { accepted, type EventOutcome, rejected } from "./outcome.ts";

export async function handleAddressChange(
  tx: Tx,
  channelId: string,
  { previous, current }: Pick<AddressChangedEvent, "previous" | "current">,
): Promise<EventOutcome> {
  await lockAddresses(tx, channelId, [previous, current]);
  const taken = await findLink(tx, channelId, { address: current });
  if (taken) return rejected("address_taken", taken.ownerId);
  const link = await lockLink(tx, channelId, { address: previous });
  if (!link) return rejected("unknown_sender");
  await moveLink(tx, { ownerId: link.ownerId, channelId }, previous, current);
  await moveFailedEvents(tx, channelId, previous, current);
  await personChanged(tx, link.ownerId);
  return accepted(link.ownerId);
}

export async function handleAddressRefusal(
  tx: Tx,
  channelId: string,
  { address, chat }: AddressRefusedEvent,
): Promise<EventOutcome> {
  await lockAddresses(tx, channelId, [address]);
  const link = await lockLink(tx, channelId, { address });
  if (!link) return rejected("unknown_sender");
  if (chat === undefined || chat === link.chat) await rejectLink(tx, link);
  return accepted(link.ownerId);
}

/** On some providers a personal chat can gain members. Pushes then stop until the owner writes from another personal chat. */
export async function rejectGroupLink(tx: Tx, channelId: string, chat: string): Promise<void> {
  const link = await lockLink(tx, channelId, { chat });
  if (link) await rejectLink(tx, link);
}

async function rejectLink(tx: Tx, { ownerId, channelId, linkId, health }: Link): Promise<void> {
  if (health === "REJECTED") return;
  await tx.db
    .updateTable("personChannel")
    .set({ health: "REJECTED" })
    .where((where) => where.and({ ownerId, channelId }))
    .execute();
  await recordEvent(tx, { type: "link.ended", ownerId, channelId, linkId, how: "REJECTED" });
  await personChanged(tx, ownerId);
}
