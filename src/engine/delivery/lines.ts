import { type RawBuilder, sql } from "kysely";
import { isOfAgent } from "../../vocabulary/assistant-id.ts";
import type { DeliveryFacts } from "./load-deliveries.ts";

// What waits for a channel stands in lines, which take turns. Each assistant has its own for each kind of reply, so a
// crowd delays only its like.

/** Opens the name of a line of answers, questions or urgent replies. No assistant's id has this character. */
const PRESSING = "!";
/** People's own agents share their lines, since there may be very many agents and none can reach a crowd. */
const AGENTS = "(agents)";
/** Notices, drafts and the other messages that belong to no delivery. */
export const STANDALONE_LINE = sql`${sql.lit("(standalone)")}::text`;

/** The line that this delivery asks for. The more pressing it is, the more marks its name has. */
export function lineOf(facts: DeliveryFacts): string {
  const id = facts.assistant?.id ?? "";
  return PRESSING.repeat(marksOf(facts)) + (isOfAgent(id) ? AGENTS : id);
}

function marksOf({ conversation, reply }: DeliveryFacts): number {
  if (reply.amendment) return 0;
  if (conversation) return 3;
  if (reply.skipsHolds) return 2;
  return reply.question ? 1 : 0;
}

/** A lane stays in the line of its most pressing delivery until it is empty. Its lines differ only in their marks. */
export function morePressingOf(line: RawBuilder<unknown>, other: RawBuilder<unknown>): RawBuilder<string> {
  return sql`case when length(${line}) > length(${other}) then ${line} else ${other} end`;
}

/** Selects the channel's lines that may have something waiting, with one index lookup for each. */
export function linesOf(channelId: RawBuilder<unknown>): RawBuilder<unknown> {
  const waiting = sql`select line from lane where channel_id = ${channelId} and due_at is not null`;
  return sql`
    with recursive used (line) as (
      (${waiting} order by line limit 1)
      union all
      select (${waiting} and line > used.line order by line limit 1) from used where line is not null)
    select line, starts_with(line, ${sql.lit(PRESSING)}) as is_pressing from used where line is not null
    union all select ${STANDALONE_LINE}, false`;
}
