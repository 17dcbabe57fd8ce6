import { type RawBuilder, sql } from "kysely";
import type { DeliveryState } from "../../db/generated/kysely.ts";

const WAITING_STATES: readonly DeliveryState[] = ["PENDING", "HELD"];

/** True of a row of `delivery` that is not settled yet, where the query calls that table `alias`. */
export function isWaitingAs(alias: string): RawBuilder<boolean> {
  return sql`${sql.id(alias, "state")} in (${sql.join(WAITING_STATES.map((state) => sql.lit(state)))})`;
}

export const IS_WAITING = isWaitingAs("delivery");

export function isWaiting(state: DeliveryState): boolean {
  return WAITING_STATES.includes(state);
}
