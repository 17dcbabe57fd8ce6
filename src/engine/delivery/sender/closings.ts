import { sql } from "kysely";
import type { Transport } from "../../../channels/kit/channel.ts";
import type { Closing } from "../../../db/json-columns.ts";
import { NOW } from "../../../db/sql.ts";
import { MINUTE_MS, SECOND_MS } from "../../../util/time.ts";
import { endingOf } from "../../approvals/sentences.ts";
import { renderClosed } from "../render/question.ts";
import { type Call, lookUp } from "./call.ts";
import type { ChatClaim } from "./chat-claim.ts";
import type { SenderContext } from "./context.ts";
import { settleStandalone } from "./endings.ts";
import type { Plan, Standalone } from "./plan.ts";

const DONE = { kind: "done" } as const;

/** Replaces a question's choices by its outcome, once it is known which message has the choices. */
export async function planClosing(
  context: SenderContext,
  claim: ChatClaim,
  { message, closing, transport }: { message: Standalone; closing: Closing; transport: Transport },
): Promise<Plan> {
  const { key, destination: to } = message;
  if (!transport.canEdit?.(to)) return DONE;
  const part = await context.core.db
    .selectFrom("outbound")
    .selectAll()
    .select(sql<boolean>`(repeat_at > ${NOW}) is true`.as("awaitsNews"))
    .where("key", "=", closing.partKey)
    .executeTakeFirst();
  const post = part?.operation?.type === "post" ? part.operation : undefined;
  const { approval } = closing;
  const outcome = (approval && (await endingOf(context.core.db, approval.id, approval.locale))) ?? closing.outcome;

  function plan(providerId: string | null): Plan {
    const content = renderClosed(transport, to, providerId ? post?.question?.kept : null, outcome);
    if (!content) return DONE;
    const operation: Call["operation"] = providerId
      ? { type: "edit", providerId, ...content }
      : { type: "post", place: 0, ...content };
    const hadButtons = providerId !== null && (closing.providerId !== undefined || Boolean(post?.buttons?.length));
    return {
      kind: "call",
      call: { key, transport, to, operation, thread: null, hadButtons, silent: providerId === null || undefined },
      onAccepted: (tx) => settleStandalone(tx, message, { state: "SENT" }),
    };
  }

  const providerId = closing.providerId ?? part?.providerId;
  if (providerId) return plan(providerId);
  // A part that the provider refused has been deleted.
  if (!part) return DONE;
  if (part.attemptToken || part.awaitsNews) return { kind: "wait", delayMs: SECOND_MS };
  // The message cannot be found, so the outcome follows it quietly.
  if (!transport.lookUp || !post || !part.unknownAt) return plan(null);

  const found = await lookUp(
    context,
    { key: part.key, transport, to, operation: post, thread: null },
    part.unknownAt,
    claim,
  );
  if (!found) return DONE;
  return found.kind === "accepted" ? plan(found.providerId) : { kind: "wait", delayMs: MINUTE_MS };
}
