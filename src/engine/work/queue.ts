import type { RawBuilder } from "kysely";
import type { Hint } from "../../db/hints.ts";
import type { Session } from "../../db/session.ts";

/** A kind of background work that replicas share. `engine/background.ts` lists them all. */
export interface Queue {
  /** Unique. With an id it makes the key of an advisory lock. */
  readonly name: string;
  /**
   * Selects `id` and `due_at`, and `group_id` as text if the queue has groups. The id may be of any type, and rows may
   * share one. The query runs every second, so it needs an index.
   */
  readonly rows: RawBuilder<unknown>;
  /** The hint that says that a row may have fallen due. Without a hint, the sweep finds the row within a second. */
  readonly wakesOn?: Hint;
  /** Claims at a time on one replica, for each group. */
  readonly concurrency: number;
  /** The groups that this replica serves, such as channels. Each has slots of its own, so a stalled one delays no other. */
  groups?(): readonly string[];
  /** How many more of the group's ids could be worked on now, where something besides `concurrency` limits that. */
  room?(group: string): number;
  /**
   * Selects the group's lines, as `line` and `is_pressing`. `rows` then selects each row's `line` too. The lines take turns
   * at the group's free slots, the pressing ones first. Without lines, whatever has been due the longest is claimed first.
   */
  lines?(group: RawBuilder<unknown>): RawBuilder<unknown>;
  /**
   * Runs on one replica at a time for each id, and again for as long as the id is due. The work may have stopped being due
   * since it was found, so this must read the rows again. A frozen replica can wake in here after losing its claim, so
   * each write must run on `claim.session` or check its own condition.
   */
  work(claim: Claim): Promise<void>;
}

/** One id of a queue. */
export interface Task {
  readonly id: string;
  /** `NO_GROUP` in a queue without groups. */
  readonly group: string;
}

export const NO_GROUP = "";

/** The right to work on a task, for as long as `session` lives. */
export interface Claim extends Task {
  readonly session: Session;
  /** The replica is stopping or has lost its locks: begin nothing new. */
  readonly ending: AbortSignal;
  /** The locks are lost or the time to stop is up: give up what is in flight. */
  readonly cutOff: AbortSignal;
}
