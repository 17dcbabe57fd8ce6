import type { Accepted, Destination } from "../../../channels/kit/channel.ts";
import type { Row } from "../../../db/database.ts";
import type { Tx } from "../../core.ts";
import type { Call } from "./call.ts";

export type Standalone = Row<"outbound"> & {
  readonly destination: Destination;
  /** When the chat's backoff ends, if that is still to come. */
  readonly backoffEnd: Date | null;
  /** Null if the chat has had no failure since its last accepted send. */
  readonly needsPing: boolean | null;
  readonly catalogRevision: number;
};

/** What to do next for a standalone message, and how to record that the provider accepted the call. */
export type Plan =
  | CallPlan
  | { readonly kind: "wait"; readonly delayMs: number }
  | { readonly kind: "done" }
  /** An earlier attempt may have arrived, and no other is to follow. */
  | { readonly kind: "unconfirmed" };

export interface CallPlan {
  readonly kind: "call";
  readonly call: Call;
  onAccepted(tx: Tx, accepted: Accepted): Promise<void>;
}
