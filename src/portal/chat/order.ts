import type { MessageFragment } from "../generated/graphql.ts";

interface Placed {
  readonly position: number;
  readonly role: "PERSON" | "ASSISTANT";
  readonly status: "RUNNING" | "COMPLETED" | "FAILED";
  readonly completedAt?: string | null;
}

/**
 * A turn's reply has its position from the start, but belongs behind the questions and answers that came while it was
 * written. So messages are shown in the order in which they completed, and running replies last.
 */
export function byCompletion(one: Placed, other: Placed): number {
  const timeOf = ({ completedAt }: Placed): number => (completedAt ? Date.parse(completedAt) : Number.MAX_SAFE_INTEGER);
  return timeOf(one) - timeOf(other) || one.position - other.position;
}

/**
 * These positions as an unbroken run up to the highest, and the rest. The rest is short: it holds the replies that were
 * begun before the loaded pages and ended within them.
 */
export function asRun(positions: readonly number[]): { from: number; including: number[] } {
  const all = new Set(positions);
  let from = Math.max(0, ...all);
  while (all.has(from - 1)) from--;
  return { from, including: [...all].filter((position) => position < from) };
}

/**
 * For each finished reply, by its position: how far the thread counts as seen once that reply is on screen. A mark
 * covers every lower position, so it stops short of any reply that is shown further down or is still running.
 */
export function seenMarks(shown: readonly Placed[]): Map<number, number> {
  const replies = shown.filter(({ role }) => role === "ASSISTANT");
  const marks = new Map<number, number>();
  let limit = Math.max(0, ...replies.map(({ position }) => position));
  for (const { position, status } of replies.toReversed()) {
    if (status !== "RUNNING") marks.set(position, limit);
    limit = Math.min(limit, position - 1);
  }
  return marks;
}

/**
 * A turn that lost its assistant begins again with a new reply. The old reply is left out if it had nothing to show,
 * also while the thread's current turn has not begun again yet.
 */
export function withoutFalseStarts(messages: readonly MessageFragment[], currentTurnId?: string): MessageFragment[] {
  const replies = messages.filter(({ role, question }) => role === "ASSISTANT" && !question);
  return messages.filter(({ status, text, attachments, turnId, position }) => {
    if (status !== "FAILED" || text || attachments.length > 0 || !turnId) return true;
    return turnId !== currentTurnId && !replies.some((reply) => reply.turnId === turnId && reply.position > position);
  });
}
