import { sql } from "kysely";
import type { Db } from "../../db/database.ts";
import type { ReasonCode } from "../../vocabulary/enums.ts";
import { IS_WAITING } from "../delivery/waiting.ts";

// What waits, for the metrics and the overview. Each query reads only the rows that wait, and none of the history.

interface Backlog {
  readonly channelId: string;
  readonly count: number;
  /** When the oldest of them began to wait. */
  readonly since: Date;
}

export interface DeliveryBacklog extends Backlog {
  readonly state: "PENDING" | "HELD";
  readonly reason: ReasonCode;
  /** The earliest of their latest changes. For a delivery that was held, this is when the hold ended. */
  readonly unchangedSince: Date;
}

export async function readDeliveryBacklogs(db: Db): Promise<DeliveryBacklog[]> {
  const { rows } = await sql<DeliveryBacklog>`
    select lane.channel_id, state, reason, count(*)::int, min(created_at) as since, min(updated_at) as unchanged_since
    from lane, lateral (
      -- "offset 0" keeps this a lookup for each waiting lane. The planner would scan every delivery ever made.
      select state, reason, created_at, updated_at from delivery
      where lane_id = lane.id and seq > cursor and ${IS_WAITING} offset 0) waiting
    where due_at is not null group by 1, 2, 3`.execute(db);
  return rows;
}

/** The stored events that are not handled yet. */
export async function readInboxBacklogs(db: Db): Promise<(Backlog & { readonly reason: string })[]> {
  const { rows } = await sql<Backlog & { reason: string }>`
    select channel_id, reason, count(*)::int, min(received_at) as since from inbound_event
    where due_at is not null group by 1, 2`.execute(db);
  return rows;
}
