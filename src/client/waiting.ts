import { persist, type Transport } from "./transport.ts";

// Waiting for a question or an approval to end. It uses long polls, since a socket has room for fewer subscriptions than a
// client may have open questions.

/** Under the time after which the client gives up on a request. */
const POLL_SECONDS = 25;
/** How long past the deadline an unreachable server is still tried. */
const AFTER_DEADLINE_MS = 60_000;

export interface Pending {
  readonly id: string;
  readonly state: string;
  readonly expiresAt: string;
}

type Poll<Value> = (waitSeconds: number, signal?: AbortSignal) => Promise<Value | null | undefined>;

export function untilClosed({ closed }: Transport, signal?: AbortSignal): AbortSignal {
  return signal ? AbortSignal.any([signal, closed]) : closed;
}

/** The value once it has ended, or as it is after `waitSeconds`. */
export async function pollFor<Value extends Pending>(
  poll: Poll<Value>,
  { waitSeconds = 0, signal }: { waitSeconds?: number; signal?: AbortSignal } = {},
): Promise<Value | null> {
  for (let left = Math.ceil(waitSeconds); ; left -= POLL_SECONDS) {
    const value = await poll(Math.min(left, POLL_SECONDS), signal);
    if (value?.state !== "OPEN" || left <= POLL_SECONDS) return value ?? null;
  }
}

export async function pollUntilEnded<Value extends Pending>(
  transport: Transport,
  first: Value,
  poll: Poll<Value>,
  signal: AbortSignal,
): Promise<Value> {
  const giveUpAtMs = Date.parse(first.expiresAt) + AFTER_DEADLINE_MS;
  const isTransient = (error: unknown): boolean => transport.isTransient(error) && Date.now() < giveUpAtMs;
  let value = first;
  while (value.state === "OPEN")
    value = (await persist({ isTransient }, signal, () => poll(POLL_SECONDS, signal))) ?? asGone(value);
  return value;
}

/** What was deleted with its thread or its people was withdrawn by that. */
export function asGone<Value extends Pending>(value: Value): Value {
  return { ...value, state: "WITHDRAWN" };
}
