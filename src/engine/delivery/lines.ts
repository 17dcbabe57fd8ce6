import { type RawBuilder, sql } from "kysely";
import { isOfAgent } from "../../vocabulary/assistant-id.ts";
import type { DeliveryFacts } from "./load-deliveries.ts";

// What waits for a channel stands in lines, which take turns. Each assistant has its own, so its crowd delays only itself.

/** Opens the name of a line of answers, questions and urgent replies. No assistant's id has this character. */
const PRESSING = "!";
/** People's own agents share their lines, since there may be very many agents and none can reach a crowd. */
const AGENTS = "(agents)";
/** Notices, drafts and the other messages that belong to no delivery. */
export const STANDALONE_LINE = sql`${sql.lit("(standalone)")}::text`;

/** The line that this delivery asks for. A lane that has had a pressing delivery stays in that line until it is empty. */
export function lineOf({ assistant, conversation, reply }: DeliveryFacts): string {
  const id = assistant?.id ?? "";
  const isPressing = !reply.amendment && (reply.skipsHolds || conversation !== null || reply.question !== null);
  return (isPressing ? PRESSING : "") + (isOfAgent(id) ? AGENTS : id);
}

export function isPressingLine(line: RawBuilder<unknown>): RawBuilder<boolean> {
  return sql`starts_with(${line}, ${sql.lit(PRESSING)})`;
}

/** Selects the channel's lines that may have something waiting, with one index lookup for each. */
export function linesOf(channelId: RawBuilder<unknown>): RawBuilder<unknown> {
  const waiting = sql`select line from lane where channel_id = ${channelId} and due_at is not null`;
  return sql`
    with recursive used (line) as (
      (${waiting} order by line limit 1)
      union all
      select (${waiting} and line > used.line order by line limit 1) from used where line is not null)
    select line, ${isPressingLine(sql`line`)} as is_pressing from used where line is not null
    union all select ${STANDALONE_LINE}, false`;
}
