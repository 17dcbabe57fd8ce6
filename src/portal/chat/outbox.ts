import { useMemo } from "react";
import { type Failure, isUnknownOutcome } from "../api/failure.ts";
import { randomKey } from "../api/random-key.ts";
import { StoredMap, useStoredEntries } from "../session/stored.ts";
import type { Draft } from "./drafts.ts";

/** A message that the server has not confirmed yet. */
export interface Outgoing extends Draft {
  /** Every attempt carries this key, so a message whose answer was lost is not stored twice. */
  readonly key: string;
  readonly threadId: string;
  readonly queuedAtMs: number;
  /** How the last attempt failed. */
  readonly failure: Failure | null;
  /** How often the person has pressed "Send again". */
  readonly retries: number;
}

const outbox = new StoredMap<Outgoing>("outbox");

/** Oldest first. */
export function useOutbox(): Outgoing[] {
  const entries = useStoredEntries(outbox);
  return useMemo(() => [...entries.values()].sort((one, other) => one.queuedAtMs - other.queuedAtMs), [entries]);
}

export function enqueue(threadId: string, draft: Draft): void {
  const key = randomKey();
  // The order must hold even if the device's clock is set back.
  const queuedAtMs = Math.max(Date.now(), ...[...outbox.entries().values()].map((each) => each.queuedAtMs + 1));
  outbox.set(key, { ...draft, key, threadId, queuedAtMs, failure: null, retries: 0 });
}

export function dequeue(key: string): void {
  if (outbox.get(key)) outbox.set(key, null);
}

export function dequeueAll(threadId: string): void {
  for (const message of outbox.entries().values()) if (message.threadId === threadId) dequeue(message.key);
}

export function recordFailure(key: string, failure: Failure): void {
  const message = outbox.get(key);
  if (message) outbox.set(key, { ...message, failure });
}

export function sendAgain(message: Outgoing): void {
  outbox.set(message.key, { ...message, failure: null, retries: message.retries + 1 });
}

/** Whether the server has said no. After any other failure the message may be stored, and is tried again. */
export function isRefusal(failure: Failure | null): boolean {
  return failure !== null && failure !== "tokenEnded" && !isUnknownOutcome(failure);
}
