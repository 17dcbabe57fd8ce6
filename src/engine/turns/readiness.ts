import { sql } from "kysely";
import { fromNow, NOW } from "../../db/sql.ts";
import { statement } from "../../db/statements.ts";
import { MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import type { Tx } from "../core.ts";

const FILE_WAIT_MS = MINUTE_MS;
const GATHER_MS_MAX = 10 * SECOND_MS;

/**
 * True of `turn` when nothing that belongs to it is still on its way: no file is being fetched, and no more of an album
 * can come. A part of the album that came in time counts even while it waits in the inbox.
 */
export const HAS_ALL_PARTS = sql<boolean>`
  not exists (select from message join download on download.message_id = message.id
    where message.turn_id = turn.id and download.created_at > ${fromNow(-FILE_WAIT_MS)})
  and (turn.gather_until is null or turn.gather_until <= now() and not exists (select from inbound_event event
    where event.queue = turn.gather_queue and event.received_at <= turn.gather_until and event.due_at <= now()))`;

const setGathering = statement<{ turnId: string; queue?: string; withinMs?: number }>(
  { turnId: "uuid", queue: "text", withinMs: "float8" },
  (item) => sql`
    with ${item} update turn set gather_queue = queue, gather_until = ${NOW} + "withinMs" * interval '1 millisecond'
    from item where id = "turnId"`,
);

/** Where the rest of an album or a split text comes in, and within what time, if a message announces any. */
export interface Gathering {
  readonly queue: string;
  readonly withinMs: number | undefined;
}

/**
 * Keeps a turn from being offered while more of the same act may come in on this inbox queue. A message that announces
 * no more, such as the end of a text that was split, ends the wait.
 */
export async function gatherMore(tx: Tx, turnId: string, { queue, withinMs }: Gathering): Promise<void> {
  await setGathering(tx.db, withinMs ? { turnId, queue, withinMs: Math.min(withinMs, GATHER_MS_MAX) } : { turnId });
}
