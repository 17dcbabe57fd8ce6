import { sql } from "kysely";
import type { SendError, Unknown } from "../../../channels/kit/channel.ts";
import type { Operation } from "../../../db/json-columns.ts";
import { fromNow, NOW } from "../../../db/sql.ts";
import { MINUTE_MS, SECOND_MS } from "../../../util/time.ts";
import type { Tx } from "../../core.ts";
import { lockPerson } from "../../transactions/locks.ts";
import { forgetIfAmended } from "../amend.ts";
import {
  type ChatAtProvider,
  type Failure,
  isTransient,
  reasonOf,
  recordChatFailure,
  retryDelayMs,
  UNKNOWN_PAUSE_MS,
} from "../backoff.ts";
import { changeDelivery } from "../changes.ts";
import type { Delivery } from "../load-deliveries.ts";
import { deleteUnsentParts, replacePart } from "../outbound.ts";
import { redecideWaiting } from "../redecide.ts";
import { blame } from "./blame.ts";
import type { ChatClaim } from "./chat-claim.ts";
import type { SenderContext } from "./context.ts";
import {
  type AttemptRef,
  endAttempt,
  failDelivery,
  type OutboundRow,
  redecideLane,
  settleStandalone,
  updateOutbound,
} from "./endings.ts";
import { replacementFor } from "./files.ts";
import { isSafeToRepeat } from "./idempotency.ts";
import { recordRenderCrash } from "./render-failures.ts";

// What happens after an attempt that the provider did not accept, for every kind of message.

/** Where the provider can tell whether a message arrived, its receipt or its history gets this long to show that. */
const AWAIT_NEWS_MS = 10 * SECOND_MS;
/** About a quarter of an hour of trying. Later than that, a notice would only puzzle. A delivery waits until it expires. */
const STANDALONE_FAILURES_MAX = 10;
/** The same time under a rate limit, whose short delays would use those failures up in a minute. */
const STANDALONE_BUSY_MS_MAX = 15 * MINUTE_MS;
/** A lane keeps its place in its chat through this many rate limits, so that a reply's parts stay together. */
const FAILURES_IN_PLACE_MAX = 3;
const DRAFT_RETRY_MS = 4 * SECOND_MS;
const TYPING_RETRY_MS = 30 * SECOND_MS;

const ABANDONED: Unknown = { kind: "unknown", detail: "The replica that was sending it stopped" };

interface FailedAttempt extends AttemptRef {
  readonly failure: Failure;
  /** Absent for an abandoned attempt, whose row says what the attempt did. */
  readonly operation?: Operation;
}

/** The one retry policy: the state that a message has after a failed attempt. QUEUED means that it is tried again. */
function stateAfter(
  failure: Failure,
  { outbound, isPost, isIdempotent }: Pick<Verdict, "outbound" | "isPost" | "isIdempotent">,
): OutboundRow["state"] {
  // Within the provider's time, a message that may have arrived is repeated until we know. A draft has its own rule.
  const isInDoubt = failure.kind === "unknown" || outbound.unknownAt !== null;
  if (isIdempotent && isInDoubt && isTransient(failure) && !outbound.draft) return "QUEUED";
  // Any other post whose outcome is unknown may show twice. A reply is repeated once.
  // A notice is not, since a doubled notice is worse than a lost notice.
  if (failure.kind === "unknown" && isPost)
    return outbound.deliveryId && !outbound.unknownAt ? "QUEUED" : "UNCONFIRMED";
  const waitsItsTurn = failure.kind === "busy" && Date.now() - outbound.createdAt.getTime() < STANDALONE_BUSY_MS_MAX;
  const hasTriesLeft = outbound.deliveryId !== null || waitsItsTurn || outbound.failures + 1 < STANDALONE_FAILURES_MAX;
  return isTransient(failure) && hasTriesLeft ? "QUEUED" : "FAILED";
}

/** Records an attempt that has no outcome because its replica died, or lost its claim. */
export function recordAbandoned(context: SenderContext, claim: ChatClaim, attempt: AttemptRef): Promise<void> {
  return recordFailure(context, claim, { ...attempt, failure: ABANDONED });
}

/** Does nothing if another replica has taken the chat over and has recorded the attempt already. */
export function recordFailure(context: SenderContext, claim: ChatClaim, attempt: FailedAttempt): Promise<void> {
  const { log } = context.core;
  const { kind, detail } = attempt.failure;
  const level = kind === "unknown" ? "warn" : "info";
  log[level]({ key: attempt.key, channel: claim.channelId, outcome: kind, detail }, "a send was not accepted");
  return context.transact(claim, async (tx) => {
    const ended = await endAttempt(tx, attempt);
    if (!ended) return;
    const { outbound, delivery } = ended;
    if (delivery && outbound.state === "RENDERING") return recordRenderCrash(tx, outbound, delivery);

    const type = callTypeOf(attempt.operation ?? outbound.operation, outbound);
    const isPost = type === "post" || type === "notice" || type === "template";
    // A replica's death starts no backoff. Nor does a standalone edit, deletion or typing call, which must not delay replies.
    const concernsChat =
      attempt.failure !== ABANDONED && (isPost || delivery !== undefined || kind === "addressRefused");
    const { failure, suspect } = concernsChat
      ? await blame(tx, outbound, attempt.failure, isPost)
      : { failure: attempt.failure };
    // Refused files fail neither the reply nor the chat. A line that names them takes their place.
    const replacement = replacementFor(outbound.operation, failure);
    if (delivery && replacement.length > 0) {
      await updateOutbound(tx, outbound).set({ failures: 0, strikes: 0, overtakenAt: null }).execute();
      return replacePart(tx, delivery.id, outbound, replacement);
    }

    const ownerId = delivery?.facts.ownerId ?? outbound.ownerId;
    const chat = { ownerId, channelId: outbound.channelId, chat: outbound.chat };
    const call = {
      failure,
      suspect,
      startedAt: outbound.attemptedAt ?? new Date(),
      isRepeat: (delivery ?? outbound).failures > 0,
    };
    const backoffEnd = concernsChat ? await recordChatFailure(tx, chat, call) : undefined;

    const transport = tx.catalog.current.find(outbound.channelId)?.transport;
    // A template is sent without a key.
    const isIdempotent =
      isPost && type !== "template" && isSafeToRepeat(transport, outbound.unknownAt ?? outbound.attemptedAt);
    const state = stateAfter(failure, { outbound, isPost, isIdempotent });
    const verdict = { outbound, failure, isPost, isIdempotent, state, backoffEnd, isSuspect: suspect !== undefined };
    if (delivery) await recordForDelivery(tx, delivery, verdict);
    else if (attempt.operation?.type === "typing") await recordForTyping(tx, verdict);
    else if (outbound.draft && type !== "delete") await recordForDraft(tx, verdict);
    else await recordForStandalone(tx, verdict);
    // A refused address stops all of the person's threads.
    if (ownerId && kind === "addressRefused") await redecideWaiting(tx, { ownerId, channelId: chat.channelId });
  });
}

/** What kind of call an attempt made. For an abandoned attempt, only the stored operation can tell. */
function callTypeOf(operation: Operation | null, { deliveryId }: OutboundRow): Operation["type"] {
  if (operation?.type === "approvalEnding") return "notice";
  if (operation?.type === "closing") return operation.isPost ? "post" : "edit";
  // A reply of one message stores no operation. A draft stores only posts and deletions: its other calls leave no message.
  return operation?.type ?? (deliveryId ? "post" : "typing");
}

/** Records that the provider did not answer a harmless call. No message was tried, so no attempt is spent. */
export function recordUnreachable(
  context: SenderContext,
  claim: ChatClaim,
  chat: ChatAtProvider,
  failure: SendError,
): Promise<void> {
  return context.transact(claim, async (tx) => {
    if (chat.ownerId) await lockPerson(tx, chat.ownerId);
    await recordChatFailure(tx, chat, { failure, startedAt: new Date(), isRepeat: true });
  });
}

interface Verdict {
  readonly outbound: OutboundRow;
  readonly failure: Failure;
  readonly isPost: boolean;
  /** A repeat of this post would not show twice. */
  readonly isIdempotent: boolean;
  readonly state: OutboundRow["state"];
  readonly backoffEnd: Date | undefined;
  readonly isSuspect: boolean;
}

async function recordForDelivery(
  tx: Tx,
  delivery: Delivery,
  { outbound, failure, isPost, isIdempotent, state, backoffEnd, isSuspect }: Verdict,
): Promise<void> {
  const failures = delivery.failures + 1;
  const attempt = { failures, attempts: failures, detail: failure.detail };
  if (failure.kind === "unknown" && isPost) {
    const { transport } = delivery.facts.channel;
    const canTell = !isIdempotent && (transport?.lookUp !== undefined || transport?.receiptsNameKey);
    const pauseMs = failure === ABANDONED ? 0 : UNKNOWN_PAUSE_MS;
    const repeatAt = fromNow(canTell ? AWAIT_NEWS_MS : pauseMs);
    await updateOutbound(tx, outbound)
      .set({ state, repeatAt, unknownAt: outbound.unknownAt ?? outbound.attemptedAt })
      .execute();
    const isRepeated = state === "QUEUED";
    await changeDelivery(tx, delivery, {
      ...attempt,
      reason: "OUTCOME_UNKNOWN",
      state: isRepeated ? "HELD" : "UNCONFIRMED",
    });
    if (isRepeated) return;
    await deleteUnsentParts(tx, [delivery.id]);
  } else if (state === "QUEUED") {
    await updateOutbound(tx, outbound)
      .set({ failures: outbound.failures + 1 })
      .execute();
    if (isSuspect || outbound.failures >= FAILURES_IN_PLACE_MAX)
      await tx.db.updateTable("lane").set({ failedAt: NOW, dueAt: NOW }).where("id", "=", delivery.laneId).execute();
    if (outbound.operation && outbound.part === 0) await forgetIfAmended(tx, delivery);
    // The sender reads the lane next, and finds that the chat is backing off.
    return changeDelivery(tx, delivery, {
      ...attempt,
      state: "HELD",
      reason: reasonOf(failure),
      nextAttemptAt: backoffEnd,
      wasHeld: true,
    });
  } else if (!isPost && reasonOf(failure) === "PROVIDER_REFUSED") {
    // The copy is too old to edit or delete, so a new message follows the copy instead.
    await deleteUnsentParts(tx, [delivery.id]);
    await tx.db
      .updateTable("delivery")
      .set({ ...attempt, inPlaceRefused: true })
      .where("id", "=", delivery.id)
      .execute();
  } else await failDelivery(tx, delivery.id, reasonOf(failure), attempt);
  await redecideLane(tx, delivery);
}

async function recordForStandalone(tx: Tx, { outbound, failure, isPost, state, backoffEnd }: Verdict): Promise<void> {
  const { detail } = failure;
  if (state !== "QUEUED") return settleStandalone(tx, outbound, { state, detail });
  const failures = outbound.failures + 1;
  await updateOutbound(tx, outbound)
    .set({ failures, detail, dueAt: backoffEnd ?? fromNow(retryDelayMs(failure, failures)) })
    .$if(isPost && failure.kind === "unknown", (query) =>
      query.set({ unknownAt: outbound.unknownAt ?? outbound.attemptedAt }),
    )
    .execute();
}

/** Typing may have limits and permissions of its own, so its failure neither ends nor delays the draft's text. */
async function recordForTyping(tx: Tx, { outbound, failure }: Verdict): Promise<void> {
  const repeatAt = fromNow(Math.max(retryDelayMs(failure, 1), TYPING_RETRY_MS));
  await updateOutbound(tx, outbound).set({ detail: failure.detail, repeatAt, dueAt: NOW }).execute();
}

/** A draft outlives its failures, since its reply goes on and its message has to be removed in the end. */
async function recordForDraft(tx: Tx, { outbound, failure, isPost, state, backoffEnd }: Verdict): Promise<void> {
  const named = "afterMs" in failure ? failure.afterMs : undefined;
  await updateOutbound(tx, outbound)
    .set({
      detail: failure.detail,
      failures: outbound.failures + Number(isPost),
      dueAt: backoffEnd ?? fromNow(named === undefined ? DRAFT_RETRY_MS : retryDelayMs(failure, 1)),
    })
    // The row stays QUEUED. A post that may have arrived keeps its operation, by which the sender looks the post up.
    .set(state === "UNCONFIRMED" ? { unknownAt: outbound.unknownAt ?? outbound.attemptedAt } : { operation: null })
    .$if(state === "FAILED", (query) => query.set({ draft: sql`draft || '{"isTypingOnly": true}'` }))
    .execute();
}
