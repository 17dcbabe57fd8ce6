import { type RawBuilder, sql } from "kysely";
import type { Db } from "../../db/database.ts";

export const COUNTED_DAYS = 30;

export interface DeliveryCount {
  readonly hour: Date;
  readonly sent: number;
  readonly held: number;
  readonly failed: number;
}

/**
 * Common table expressions that add `events` to the hourly counts. They go into the statement that numbers those
 * events, which sees each one once and runs on one replica at a time. So no send writes a count or waits for one.
 */
export function countingOf(events: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    first_holds as (
      insert into counted_hold (delivery_id, channel_id, at)
      select delivery_id, channel_id, min(at) from ${events} where state = 'HELD' group by 1, 2
      on conflict do nothing returning channel_id, at
    ), first_sends as (
      -- A sent delivery has another such event when a receipt drops one of its files. That event has parameters.
      select channel_id, min(at) as at from ${events} sent
      where state = 'SENT' and (reason_params is null or not exists (
        select from event where message_id = sent.message_id and position is not null
          and delivery_id = sent.delivery_id and state = 'SENT' offset 0))
      group by delivery_id, channel_id
    ), hourly as (
      insert into delivery_count as kept (hour, channel_id, sent, held, failed)
      select date_trunc('hour', at, 'UTC'), channel_id, count(*) filter (where state = 'SENT'),
        count(*) filter (where state = 'HELD'), count(*) filter (where state not in ('SENT', 'HELD'))
      from (
        select channel_id, state, at from ${events} where state in ('FAILED', 'UNCONFIRMED') or reason = 'EXPIRED'
        union all select channel_id, 'SENT', at from first_sends
        union all select channel_id, 'HELD', at from first_holds) changes
      group by 1, 2
      on conflict (hour, channel_id) do update
      set sent = kept.sent + excluded.sent, held = kept.held + excluded.held, failed = kept.failed + excluded.failed
    )`;
}

/** A channel's last `hours`, oldest first and with no gaps. The last one is the present hour. */
export async function readCounts(db: Db, channelId: string, hours: number): Promise<DeliveryCount[]> {
  const { rows } = await sql<DeliveryCount>`
    select hours.hour, coalesce(sent, 0) as sent, coalesce(held, 0) as held, coalesce(failed, 0) as failed
    from generate_series(0, ${hours}::int - 1) ago,
      lateral (select date_trunc('hour', now(), 'UTC') - ago * interval '1 hour' as hour) hours
      left join lateral (
        select sent, held, failed from delivery_count where hour = hours.hour and channel_id = ${channelId} offset 0) kept on true
    order by 1`.execute(db);
  return rows;
}
