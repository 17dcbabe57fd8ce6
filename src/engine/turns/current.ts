import { sql } from "kysely";
import type { Db } from "../../db/database.ts";
import { lookup } from "../../db/statements.ts";
import { type Access, inThreadVisibleTo } from "../access/access.ts";
import { approvalsAwaitedBy } from "../approvals/approvals.ts";
import { awaitedBy } from "../threads/suspension.ts";
import type { Turn } from "../threads/turn-queue.ts";

export interface ThreadTurn extends Turn {
  /** While it is suspended, the oldest question that it waits for. */
  readonly waitsForId: string | null;
  readonly waitsForApproval: boolean;
  /** It has waited for a while, and no assistant has taken it. */
  readonly isUnattended: boolean;
}

const COLUMNS = sql`*, is_current and state = 'WAITING' and unattended_at is null as is_unattended,
  case when state = 'SUSPENDED' then (select id from (${awaitedBy(sql`turn.id`)} offset 0) open order by id limit 1) end
    as waits_for_id,
  state = 'SUSPENDED' and exists (${approvalsAwaitedBy(sql`turn.id`)}) as waits_for_approval`;

/** The oldest unfinished turn of a thread, if it has one. Whatever the person writes next waits behind that turn. */
export const currentTurnOf = lookup<Pick<Turn, "threadId">, ThreadTurn>(
  { threadId: "uuid" },
  sql`select ${COLUMNS} from turn where thread_id = "threadId" and is_current`,
);

export async function readTurn(db: Db, access: Access, id: string): Promise<ThreadTurn | undefined> {
  const found = sql<ThreadTurn>`select ${COLUMNS} from turn where id = ${id} and ${inThreadVisibleTo(access, "turn")}`;
  return (await found.execute(db)).rows[0];
}
