/** The ways in which the demo can make a sandbox provider fail. */
export const OUTAGES = ["none", "down", "credentialsRefused", "messageRefused"] as const;
export type Outage = (typeof OUTAGES)[number];
