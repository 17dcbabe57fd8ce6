import { type RawBuilder, sql } from "kysely";
import { type Caller, holdsScope, requireScope, type Scope } from "./caller.ts";

// The one access rule. An operation takes its caller's `Access` and puts it into the query that finds its row, before
// any lock. So whatever a caller may not see looks exactly like what does not exist.

/**
 * The threads that a caller may see, with everything in them. An absent member restricts nothing. The members are
 * named after columns, so an `Access` is also a Prisma `where`.
 */
export interface Access {
  readonly ownerId?: string;
  readonly assistantId?: string;
}

/** The access of a plain assistant, and of the server's own work. */
export const EVERY_THREAD: Access = {};

/** The scopes that reach every person's rows. Deliveries hold no text, so more scopes may read them. */
const REACH_EVERYONE = {
  threads: ["assistant"],
  deliveries: ["assistant", "observer", "admin"],
} satisfies Record<string, Scope[]>;

/** Throws FORBIDDEN for a token that may see none of `what`. */
export function accessTo(what: keyof typeof REACH_EVERYONE, caller: Caller): Access {
  requireScope(caller, ["person", ...REACH_EVERYONE[what]]);
  if (!caller.assistant) return holdsScope(caller, REACH_EVERYONE[what]) ? EVERY_THREAD : { ownerId: caller.id };
  const { id: assistantId, personId: ownerId } = caller.assistant;
  return ownerId === undefined ? { assistantId } : { assistantId, ownerId };
}

/** The events that a caller may read. `forAssistant` leaves out those of no thread or approval, such as a link's. */
export interface EventAccess extends Access {
  readonly forAssistant?: true;
}

/** Events hold no text, so they reach as far as deliveries do. But an assistant reads only those of its own work. */
export function accessToEvents(caller: Caller): EventAccess {
  const isOverseer = !caller.assistant && holdsScope(caller, ["observer", "admin"]);
  const access = accessTo("deliveries", caller);
  return holdsScope(caller, ["assistant"]) && !isOverseer ? { ...access, forAssistant: true } : access;
}

export function canSee(access: Access, row: { ownerId: string; assistantId: string | null }): boolean {
  return canSeePerson(access, row.ownerId) && (access.assistantId ?? row.assistantId) === row.assistantId;
}

export function canSeePerson(access: Access, personId: string): boolean {
  return (access.ownerId ?? personId) === personId;
}

/** `canSee` as a SQL condition, on a table or alias that has `owner_id` and `assistant_id`. */
export function visibleTo({ ownerId, assistantId }: Access, table = "thread"): RawBuilder<boolean> {
  const equals = (column: string, value: string | undefined): RawBuilder<unknown> =>
    value === undefined ? sql`true` : sql`${sql.id(table, column)} = ${value}`;
  return sql`(${equals("owner_id", ownerId)} and ${equals("assistant_id", assistantId)})`;
}

/** The same for a table that has a `thread_id`. */
export function inThreadVisibleTo(access: Access, table: string): RawBuilder<boolean> {
  return sql`exists (select from thread where thread.id = ${sql.id(table, "thread_id")} and ${visibleTo(access)})`;
}

/** For an assistant's token and an `approval` row. The token must reach the thread of every approver. */
export function approvalVisibleTo({ ownerId, assistantId }: Access): RawBuilder<boolean> {
  const others = sql`select from approver where approval_id = approval.id and person_id is distinct from ${ownerId}`;
  const reachesAll = ownerId === undefined ? sql`true` : sql`approval.turn_id is null and not exists (${others})`;
  return sql`(${visibleTo({ assistantId }, "approval")} and ${reachesAll})`;
}

/** The columns by which each item of a batched statement carries its caller's access. */
export const ACCESS_COLUMNS = { ownerId: "text", assistantId: "text" } satisfies Record<keyof Access, string>;

/** `visibleTo` for an `item` that has those columns. */
export function visibleToItem(table: string): RawBuilder<boolean> {
  return sql`((item."ownerId" is null or ${sql.id(table, "owner_id")} = item."ownerId")
    and ${visibleToAssistant(sql`item."assistantId"`, table)})`;
}

export const VISIBLE_TO_ITEM = visibleToItem("thread");

/** `canSee` for a `thread` row and an assistant whose id is in a column. Null stands for the plain assistant. */
export function visibleToAssistant(assistantId: RawBuilder<string | null>, table = "thread"): RawBuilder<boolean> {
  return sql`(${assistantId} is null or ${sql.id(table, "assistant_id")} = ${assistantId})`;
}
