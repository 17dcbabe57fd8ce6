import { after, DAY_MS, earliest, latest, MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import type { ReasonCode, ReasonParams } from "../../vocabulary/enums.ts";
import {
  type AmendmentFacts,
  type ConversationFacts,
  type Facts,
  replyCompletedAt,
  type ThreadChannelFacts,
  type ThreadFacts,
} from "./facts.ts";
import { membershipOf } from "./push-set.ts";
import { quietSpan } from "./quiet-hours.ts";

const KEPT_MS = DAY_MS;
const KEPT_WITH_WINDOW_MS = 7 * DAY_MS;
const BACKOFF_BEFORE_FALLBACK_MS = 5 * MINUTE_MS;
const DIGEST_REPLIES_MIN = 4;

/** A push that ends for one of these reasons goes to the fallback channel. */
const ENDS_IN_FALLBACK: readonly ReasonCode[] = ["NOT_LINKED", "LINK_REJECTED", "PROVIDER_REFUSED", "WINDOW_CLOSED"];

/** With `reasonParams.fallback`, the reply goes to that channel instead. */
export type Decision = { readonly reason: ReasonCode; readonly reasonParams?: ReasonParams } & (
  | { readonly verdict: "SEND" | "SKIP" }
  | { readonly verdict: "HOLD"; readonly lookAgainAt: Date }
);

const send = (reason: ReasonCode): Decision => ({ verdict: "SEND", reason });
const skip = (reason: ReasonCode): Decision => ({ verdict: "SKIP", reason });
const hold = (reason: ReasonCode, lookAgainAt: Date): Decision => ({ verdict: "HOLD", reason, lookAgainAt });

/**
 * What happens now to one reply on one channel. The sender, the push panel and the settings all call this function, so
 * no page promises what the sender would hold back. In each function below, the first line that applies wins.
 */
export function decide(facts: Facts): Decision {
  const decision = decideOwnChannel(facts);
  if (decision.verdict !== "HOLD") {
    const reasonParams = fallbackAfter(facts, decision.reason);
    return reasonParams ? { ...decision, reasonParams } : decision;
  }
  const reroutesAt = facts.fallback && rerouteTime(facts, decision.reason);
  const isDue = reroutesAt !== null && reroutesAt <= facts.now;
  const reasonParams = reroutesAt && fallbackFor(facts);
  if (reasonParams && isDue) return { verdict: "SKIP", reason: "REROUTED", reasonParams };
  const fallbackMayOpenAt = isDue ? future(facts, facts.fallback?.backoff?.suspectsUntil) : reroutesAt;
  const lookAgainAt = earliest(decision.lookAgainAt, future(facts, expiryOf(facts)), fallbackMayOpenAt);
  const held = { ...decision, lookAgainAt };
  return reasonParams ? { ...held, reasonParams: { fallbackLater: reasonParams.fallback } } : held;
}

/**
 * What happens now to a reminder in a chat that has its question. Like a fallback, it needs no place in the push set, and
 * like a retry, it does not ask whether the portal has shown the question. Unlike an answer, it obeys quiet hours.
 */
export function decideReminder(facts: Facts, isUrgent: boolean): Decision {
  const { now, reply, thread } = facts;
  const { question, answerMode } = reply;
  const reminder = {
    ...replyCompletedAt(now),
    question,
    answerMode,
    skipsHolds: isUrgent,
    isFallback: true,
    isRetry: true,
  };
  const here = { ...facts, reply: reminder };
  const decision = decideOwnChannel(here);
  return decision.verdict === "SEND" && thread ? (checkUnseenAndQuiet(here, thread) ?? decision) : decision;
}

/** What happens now to the line that says how an approval has ended. It goes where and when a reminder would. */
export function decideEnding(facts: Facts, { endedAt, skipsHolds }: { endedAt: Date; skipsHolds: boolean }): Decision {
  if (facts.reply.isRetracted) return skip("RETRACTED");
  if (after(endedAt, KEPT_WITH_WINDOW_MS) <= facts.now) return skip("EXPIRED");
  return decideReminder({ ...facts, reply: { ...facts.reply, question: null } }, skipsHolds);
}

/** The owner's fallback channel among a thread's channels, unless the reply has a delivery there already. */
export function fallbackAmong<State extends ThreadChannelFacts>(
  all: readonly State[],
  hasDelivery: (state: State) => boolean,
): State | null {
  return all.find((state) => state.channel.id === state.preferences.fallbackChannel && !hasDelivery(state)) ?? null;
}

/** Names the fallback channel, if that channel takes a push that has ended for this reason. */
export function fallbackAfter(facts: Facts, reason: ReasonCode): ReasonParams | undefined {
  return ENDS_IN_FALLBACK.includes(reason) ? fallbackFor(facts) : undefined;
}

/** The reason that a delivery has once it is sent. */
export function reasonForSend({ conversation, reply, link }: Facts): ReasonCode {
  if (conversation) return "ORIGIN_ANSWER";
  if (reply.isFallback) return "FALLBACK";
  return link.health === "UNDETERMINED" ? "HEALTH_UNDETERMINED" : "PUSHED";
}

interface DigestCandidate {
  readonly facts: Facts;
  readonly wasHeld: boolean;
  readonly isUrgent: boolean;
  readonly hasFiles: boolean;
}

/** The deliveries at the front of a lane that go as one digest. Empty if the first delivery goes alone. */
export function digestAmong<Candidate extends DigestCandidate>(lane: readonly Candidate[]): Candidate[] {
  if (!lane[0]?.wasHeld || !lane[0].facts.preferences.digest) return [];
  const fits = ({ facts, isUrgent, hasFiles }: Candidate): boolean => {
    const { hasBegun, isRetry, amendment, question } = facts.reply;
    if (question || hasFiles) return false;
    return !isUrgent && !facts.conversation && !hasBegun && !isRetry && !amendment && decide(facts).verdict === "SEND";
  };
  const end = lane.findIndex((candidate) => !fits(candidate));
  const run = lane.slice(0, end < 0 ? undefined : end);
  return run.length >= DIGEST_REPLIES_MIN ? run : [];
}

/** When the passing of time alone may next change a decision about a new reply. */
export function nextChangeAt(state: ThreadChannelFacts): Date | null {
  const { now, preferences, backoff } = state;
  const quiet = preferences.quietHours && quietSpan(now, preferences.quietHours, preferences.timeZone);
  const moments = [quiet?.start, quiet?.end, backoff?.until, windowEndOf(state)];
  return earliest(...moments.map((moment) => future(state, moment)));
}

function decideOwnChannel(facts: Facts): Decision {
  const { channel, thread, conversation, reply } = facts;
  if (reply.digest === "sent") return skip("IN_DIGEST");
  if (!thread) return skip("DELETED");
  if (channel.isPortal) return send("SHOWN_IN_PORTAL");
  if (isClosedQuestion(facts)) return skip("QUESTION_CLOSED");
  if (!channel.available && !reply.queuedAt) return skip("CHANNEL_UNAVAILABLE");
  if (!channel.enabled) return skip("CHANNEL_DISABLED");
  if (reply.isRetracted && reply.amendment?.kind !== "RETRACTION") return skip("RETRACTED");
  const ofAmendment = reply.amendment && decideAmendment(facts, reply.amendment);
  return ofAmendment ?? (conversation ? decideAnswer(facts, thread, conversation) : decidePush(facts, thread));
}

/** A retraction still has to reach the copies of the question that it ended. */
function isClosedQuestion({ now, reply: { question, amendment } }: Facts): boolean {
  return question !== null && !amendment && (!question.isOpen || question.deadline <= now);
}

/** Null where the amendment shows new text, which is then decided like a reply. */
function decideAmendment(facts: Facts, { copy, isSameChat, deletes }: AmendmentFacts): Decision | null {
  if (!isSameChat) return skip("NOT_LINKED");
  if (copy !== "outdated" && !facts.reply.hasBegun) return skip("SUPERSEDED");
  return deletes ? (checkExpiry(facts) ?? checkProvider(facts) ?? send(reasonForSend(facts))) : null;
}

function decidePush(facts: Facts, thread: ThreadFacts): Decision {
  const { link, reply } = facts;
  if (link.health === "NOT_LINKED") return skip("NOT_LINKED");
  if (link.health === "REJECTED") return skip("LINK_REJECTED");
  if (reply.isFallback ? thread.manualPush?.on === false : !membershipOf(thread)) {
    return skip(thread.isOrigin && !reply.isFallback ? "NOT_CURRENT_THREAD" : "NOT_IN_PUSH_SET");
  }
  if (!link.reachableSince) return skip("NOT_REACHABLE");
  return (
    checkHistory(facts) ??
    checkReplaced(facts) ??
    checkExpiry(facts) ??
    checkUnseenAndQuiet(facts, thread) ??
    checkProvider(facts) ??
    send(reasonForSend(facts))
  );
}

function decideAnswer(facts: Facts, thread: ThreadFacts, conversation: ConversationFacts): Decision {
  const { link, reply } = facts;
  if (conversation.ended) return skip("NOT_LINKED");
  if (conversation.personal && link.health === "REJECTED") return skip("LINK_REJECTED");
  if (thread.manualPush?.on === false) return skip("PUSHED_OFF");
  const answerMode = (conversation.asked && reply.answerMode) || conversation.answerMode;
  const isForSender = reply.byTool || (reply.question !== null && conversation.asked);
  if (answerMode === "TOOL" && !isForSender) return skip("TOOL_MODE");
  if (!conversation.personal && !conversation.asked) return skip("NOT_ASKED_HERE");
  return (
    checkHistory(facts) ??
    checkReplaced(facts) ??
    checkExpiry(facts) ??
    checkProvider(facts) ??
    send(reasonForSend(facts))
  );
}

/** Turning a channel off and on again does not bring back what was waiting. */
function checkHistory({ reply, channel }: Facts): Decision | null {
  const predatesSwitch = reply.queuedAt && channel.enabledSince && reply.queuedAt < channel.enabledSince;
  return reply.cancelledInFlight || predatesSwitch ? skip("HISTORY") : null;
}

/** Whether another reply's message makes this reply's own message needless. */
function checkReplaced({ now, reply }: Facts): Decision | null {
  // The lane is decided again when the digest ends, sent or not, so this hold needs no time of its own.
  if (reply.digest === "waiting") return hold("IN_DIGEST", after(now, KEPT_WITH_WINDOW_MS));
  return reply.isSuperseded && isDroppable(reply) ? skip("SUPERSEDED") : null;
}

function checkExpiry(facts: Facts): Decision | null {
  const expiry = expiryOf(facts);
  if (expiry > facts.now) return null;
  return expiry === facts.reply.expiresAt
    ? { ...skip("EXPIRED"), reasonParams: { byAssistant: true } }
    : skip("EXPIRED");
}

function checkUnseenAndQuiet({ now, preferences, reply }: Facts, thread: ThreadFacts): Decision | null {
  const { unseenDelaySeconds, quietHours, timeZone } = preferences;
  // Whoever asks for a retry has seen the reply and still wants it. Having seen a reply is not having seen its correction.
  const waitsUnseen = unseenDelaySeconds > 0 && !reply.isRetry && !reply.amendment;
  if (waitsUnseen && thread.seenPosition >= reply.position) return skip("SEEN_IN_PORTAL");
  if (reply.skipsHolds) return null;
  const unseenUntil = after(reply.completedAt, unseenDelaySeconds * SECOND_MS);
  if (waitsUnseen && now < unseenUntil) return hold("WAITING_UNSEEN", unseenUntil);
  if (!quietHours) return null;
  const { start, end } = quietSpan(now, quietHours, timeZone);
  return start <= now ? { ...hold("QUIET_HOURS", end), reasonParams: { until: quietHours.until } } : null;
}

/** Whether the provider can take a message for this chat right now. */
function checkProvider(facts: Facts): Decision | null {
  const { now, channel, conversation, backoff, reply } = facts;
  // A replica that starts with the channel's credentials decides the waiting replies again.
  if (!channel.available) return hold("CHANNEL_UNAVAILABLE", expiryOf(facts));
  if (reply.repeatAt && now < reply.repeatAt) return hold("OUTCOME_UNKNOWN", reply.repeatAt);
  const hasWindow = channel.windowMs !== null && conversation?.personal !== false;
  // Only the person reopens a window, and their message has every waiting reply decided again.
  if (hasWindow && !future(facts, windowEndOf(facts))) return hold("WINDOW_CLOSED", expiryOf(facts));
  return backoff && now < backoff.until ? hold(backoff.reason, backoff.until) : null;
}

/** Names the fallback channel if that channel would take this push. */
function fallbackFor(facts: Facts): ReasonParams | undefined {
  const { thread, link, conversation, reply, fallback, now } = facts;
  const isWanted = thread && membershipOf(thread) && link.reachableSince && !conversation;
  if (!isWanted || !fallback || reply.isFallback || reply.repeatAt || reply.amendment) return undefined;
  const { backoff } = fallback;
  const { reachableSince } = fallback.link;
  const predatesSwitch = !reply.isRetry && reachableSince !== null && reply.completedAt < reachableSince;
  const there: Facts = {
    ...fallback,
    now,
    fallback: null,
    // A chat in which anything fails is no way out, though a reply of its own would be tried there.
    backoff: backoff && { ...backoff, until: backoff.suspectsUntil },
    reply: {
      ...reply,
      isFallback: true,
      queuedAt: null,
      hasBegun: false,
      digest: null,
      cancelledInFlight: reply.cancelledInFlight || predatesSwitch,
    },
  };
  const takesIt = decideOwnChannel(there).verdict !== "SKIP" && !checkProvider(there);
  return takesIt ? { fallback: fallback.channel.id } : undefined;
}

/** From when a hold for this reason gives way to the fallback channel. */
export function rerouteTime({ now, backoff, reply }: Facts, reason: ReasonCode): Date | null {
  if (reason === "WINDOW_CLOSED") return now;
  return reason === backoff?.reason
    ? after(latest(backoff.since, reply.queuedAt ?? now), BACKOFF_BEFORE_FALLBACK_MS)
    : null;
}

function expiryOf({ now, channel, reply }: Facts): Date {
  if (reply.question && !reply.amendment) return reply.question.deadline;
  const keptUntil = after(reply.queuedAt ?? now, channel.windowMs === null ? KEPT_MS : KEPT_WITH_WINDOW_MS);
  return earliest(keptUntil, isDroppable(reply) ? reply.expiresAt : null);
}

/** The assistant's expiry and collapse key drop only a copy that has not begun and that nobody asked to have again. */
function isDroppable({ hasBegun, isRetry, amendment }: Facts["reply"]): boolean {
  return !hasBegun && !isRetry && !amendment;
}

function windowEndOf({ channel, link }: ThreadChannelFacts): Date | null {
  return channel.windowMs === null || !link.windowOpenedAt ? null : after(link.windowOpenedAt, channel.windowMs);
}

function future({ now }: ThreadChannelFacts, moment: Date | null | undefined): Date | null {
  return moment && moment > now ? moment : null;
}
