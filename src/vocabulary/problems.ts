/** `DELIVERIES_FAILED` looks this far back. A delivery may wait for a day before it expires. */
export const FAILED_WITHIN_HOURS = 48;
/** It stops counting here, so that a long outage makes the overview no slower. */
export const FAILED_COUNT_MAX = 100;

/** What can need an operator's attention, the most urgent first. */
export const PROBLEM_KINDS = [
  "CREDENTIALS_REFUSED",
  "CHANNEL_UNAVAILABLE",
  "PROVIDER_UNAVAILABLE",
  "POLL_FAILING",
  "TURNS_UNATTENDED",
  "WEBHOOK_STOPPED",
  "DELIVERIES_FAILED",
  "DELIVERIES_LATE",
  "INBOUND_LATE",
  "WEBHOOK_LAGGING",
] as const;

export type ProblemKind = (typeof PROBLEM_KINDS)[number];
