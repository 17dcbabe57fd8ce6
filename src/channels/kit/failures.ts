import type { SendError, Unknown } from "./channel.ts";

export type NetworkFailure = (SendError & { readonly kind: "down" }) | Unknown;

/** The outcome when a provider says nothing. Only a request that was never written is certain not to have arrived. */
export function networkFailure(cause: string, isWritten: boolean): NetworkFailure {
  return isWritten
    ? { kind: "unknown", detail: `No answer (${cause})` }
    : { kind: "down", detail: `No connection (${cause})` };
}

/** Whether a call's result shows that the provider is up. A refusal does, unless it says that the provider is down. */
export function hasAnswered({ kind }: { readonly kind: string }): boolean {
  return kind !== "down" && kind !== "unknown";
}

/** Whether the provider will not show or do this for one chat or message, however often it is asked. */
export function isRefusal({ kind }: { readonly kind: string }): boolean {
  return kind === "addressRefused" || kind === "messageRefused";
}

/** A provider could not be read. The message says what to fix, and holds no secret. */
export class UnreadableError extends Error {}
