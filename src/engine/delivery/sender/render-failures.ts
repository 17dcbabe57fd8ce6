import type { Tx } from "../../core.ts";
import type { Delivery } from "../load-deliveries.ts";
import type { ChatClaim } from "./chat-claim.ts";
import type { SenderContext } from "./context.ts";
import {
  type AttemptRef,
  endAttempt,
  failDelivery,
  type OutboundRow,
  redecideLane,
  updateOutbound,
} from "./endings.ts";

const RENDER_CRASHES_MAX = 2;

/** Ends a delivery whose rendering threw, so that the next delivery can go. */
export function recordRenderFailure(
  context: SenderContext,
  claim: ChatClaim,
  attempt: AttemptRef,
  err: unknown,
): Promise<void> {
  return context.transact(claim, async (tx) => {
    const delivery = (await endAttempt(tx, attempt))?.delivery;
    if (delivery) await failRendering(tx, delivery, err);
  });
}

/** Counts a replica's death in an attempt that only rendered. */
export async function recordRenderCrash(tx: Tx, outbound: OutboundRow, delivery: Delivery): Promise<void> {
  const crashes = outbound.crashes + 1;
  await updateOutbound(tx, outbound).set({ crashes }).execute();
  if (crashes >= RENDER_CRASHES_MAX) await failRendering(tx, delivery, new Error("Rendering it stopped its replica"));
}

async function failRendering(tx: Tx, delivery: Delivery, err: unknown): Promise<void> {
  const { messageId, channel } = delivery.facts;
  tx.log.error(
    { err, deliveryId: delivery.id, messageId, channel: channel.id },
    "a reply could not be rendered, and has failed",
  );
  const failures = delivery.failures + 1;
  await failDelivery(tx, delivery.id, "RENDER_FAILED", {
    failures,
    attempts: failures,
    detail: "The reply could not be rendered",
  });
  await redecideLane(tx, delivery);
}
