import type { Destination } from "../../channels/kit/channel.ts";
import type { Reader } from "../core.ts";
import { type Decision, decideReminder } from "../push/decide.ts";
import { type Delivery, loadDelivery } from "./load-deliveries.ts";

interface AskedChat {
  /** The delivery that brought the question to the chat. */
  readonly delivery: Delivery;
  readonly to: Destination;
}

export interface Reminder extends AskedChat {
  readonly decision: Decision;
}

/** The chat that has this delivery's question. Undefined if it is no longer the one that replies go to. */
export async function loadAskedChat(reader: Reader, deliveryId: string): Promise<AskedChat | undefined> {
  const delivery = await loadDelivery(reader, deliveryId);
  const to = delivery?.facts.to;
  if (!to) return undefined;
  const part = await reader.db
    .selectFrom("outbound")
    .select("key")
    .where((where) => where.and({ deliveryId, chat: to.chat }))
    .executeTakeFirst();
  return part && { delivery, to };
}

/** What would happen now to a reminder of this delivery's question. */
export async function loadReminder(reader: Reader, deliveryId: string): Promise<Reminder | undefined> {
  const asked = await loadAskedChat(reader, deliveryId);
  return asked && { ...asked, decision: decideReminder(asked.delivery.facts, asked.delivery.isUrgent) };
}
