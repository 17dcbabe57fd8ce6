import { type RawBuilder, sql } from "kysely";
import type { DeliveryState } from "../../db/generated/kysely.ts";
import type { ReasonCode } from "../../vocabulary/enums.ts";
import { type EventType, TYPES_FOR_ASSISTANTS } from "../../vocabulary/events.ts";
import type { EventAccess } from "../access/access.ts";

/** Selects deliveries or their events. Every member that is given must match. */
export interface DeliveryFilter {
  readonly ownerId?: string | null;
  readonly assistantId?: string | null;
  readonly threadId?: string | null;
  readonly messageId?: string | null;
  readonly channelId?: string | null;
  readonly states?: readonly DeliveryState[] | null;
  readonly reasons?: readonly ReasonCode[] | null;
  readonly since?: Date | null;
  readonly until?: Date | null;
}

export interface EventFilter extends DeliveryFilter, Pick<EventAccess, "forAssistant"> {
  readonly types?: readonly EventType[] | null;
}

type Column = "type" | "ownerId" | "assistantId" | "threadId" | "messageId" | "channelId" | "state" | "reason" | "at";

/** One comparison, in the form for Postgres and in the form for a row in memory. */
interface Comparison {
  sql(column: RawBuilder<unknown>, wanted: unknown): RawBuilder<unknown>;
  test(value: unknown, wanted: never): boolean;
}

const EQUALS: Comparison = {
  sql: (column, wanted) => sql`${column} = ${wanted}`,
  test: (value, wanted) => value === wanted,
};
const IS_ONE_OF: Comparison = {
  sql: (column, wanted) => sql`${column} = any(${wanted})`,
  test: (value, wanted: unknown[]) => wanted.includes(value),
};
const IS_FOR_ASSISTANTS: Comparison = {
  sql: (column) => IS_ONE_OF.sql(column, TYPES_FOR_ASSISTANTS),
  test: (value) => TYPES_FOR_ASSISTANTS.includes(value as EventType),
};
const IS_FROM: Comparison = {
  sql: (column, wanted) => sql`${column} >= ${wanted}`,
  test: (value: Date, wanted: Date) => value >= wanted,
};
const IS_BEFORE: Comparison = {
  sql: (column, wanted) => sql`${column} < ${wanted}`,
  test: (value: Date, wanted: Date) => value < wanted,
};

/** What each member means. A narrowed filter carries the caller's access, so lists and live events must agree on this. */
const MEMBERS = Object.entries({
  types: ["type", IS_ONE_OF],
  forAssistant: ["type", IS_FOR_ASSISTANTS],
  ownerId: ["ownerId", EQUALS],
  assistantId: ["assistantId", EQUALS],
  threadId: ["threadId", EQUALS],
  messageId: ["messageId", EQUALS],
  channelId: ["channelId", EQUALS],
  states: ["state", IS_ONE_OF],
  reasons: ["reason", IS_ONE_OF],
  since: ["at", IS_FROM],
  until: ["at", IS_BEFORE],
} satisfies Record<keyof EventFilter, [Column, Comparison]>) as [keyof EventFilter, [Column, Comparison]][];

/** What the filter matches among the deliveries or events that `access` covers. */
export function narrowedTo<Filter extends DeliveryFilter>(access: EventAccess, filter: Filter): Filter {
  const asksForOthers = (["ownerId", "assistantId"] as const).some(
    (member) => filter[member] && access[member] && filter[member] !== access[member],
  );
  return { ...filter, ...access, ...(asksForOthers && { states: [] }) };
}

/** The filter as a SQL condition. `since` and `until` are compared with `timeColumn`. */
export function matching(filter: EventFilter, timeColumn: "at" | "createdAt" = "at"): RawBuilder<boolean> {
  const conditions = MEMBERS.filter(([member]) => filter[member] != null).map(([member, [column, comparison]]) =>
    comparison.sql(sql.ref(column === "at" ? timeColumn : column), filter[member]),
  );
  return sql`(${sql.join([sql`true`, ...conditions], sql` and `)})`;
}

export function matches(event: Readonly<Partial<Record<Column, unknown>>>, filter: EventFilter): boolean {
  return MEMBERS.every(
    ([member, [column, comparison]]) =>
      filter[member] == null || comparison.test(event[column], filter[member] as never),
  );
}
