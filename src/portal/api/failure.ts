import type { CombinedError } from "urql";
import type { Words } from "../words/en.ts";

export type Failure = keyof Words["failures"];

/** How long after a transient failure the page tries again. */
export const RETRY_MS = 3000;

/** The server's own messages are for developers and in English, so the page goes by the code. */
export function failureOf({ networkError, graphQLErrors: [error] }: CombinedError): Failure {
  if (networkError) return "unreachable";
  if (error?.extensions.reason === "WAITING_TURNS_LIMIT") return "waitingTurns";
  return error?.extensions.reason === "DAILY_TEXT_LIMIT" ? "dailyText" : failureOfCode(error?.extensions.code);
}

export function failureOfCode(code: unknown): Failure {
  switch (code) {
    case "UNAUTHENTICATED":
      return "tokenEnded";
    case "FORBIDDEN":
      return "forbidden";
    case "NOT_FOUND":
      return "notFound";
    case "BAD_USER_INPUT":
      return "badInput";
    case "CONFLICT":
      return "conflict";
    case "LIMIT_EXCEEDED":
      return "limit";
    case "CURSOR_EXPIRED":
      return "eventsExpired";
    case "UNAVAILABLE":
      return "unavailable";
    default:
      return "unexpected";
  }
}

export function isTokenRefusal(error: CombinedError | undefined): boolean {
  return error?.graphQLErrors[0]?.extensions.code === "UNAUTHENTICATED";
}

/** Whether a mutation that failed like this may have been carried out, or may still be. Only a refusal rules that out. */
export function isUnknownOutcome(failure: Failure): boolean {
  return failure === "unreachable" || failure === "unavailable" || failure === "unexpected";
}

/** Whether asking again, unchanged, could succeed. */
export function isTransient(failure: Failure): boolean {
  return !["forbidden", "notFound", "badInput", "eventsExpired"].includes(failure);
}
