import type { FileOperations } from "./files.ts";
import type { Gathered } from "./gather.ts";
import type { AppendReplyInput } from "./generated/graphql.ts";
import type { Request } from "./http.ts";
import type { Subscriptions } from "./subscriptions.ts";
import { backOff } from "./timing.ts";

export interface Transport {
  readonly request: Request;
  /** The appends of all of a client's turns share their requests. */
  readonly appendToTurn: Gathered<AppendReplyInput, unknown>;
  readonly files: FileOperations;
  readonly subscriptions: Subscriptions;
  /** Aborts when the client is closed. */
  readonly closed: AbortSignal;
  /** Whether trying again can help. */
  readonly isTransient: (error: unknown) => boolean;
}

/** Repeats a call that is safe to repeat until the server answers it, or the signal aborts. */
export async function persist<Result>(
  { isTransient }: Pick<Transport, "isTransient">,
  signal: AbortSignal,
  call: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    await backOff(failures, signal);
  }
}
