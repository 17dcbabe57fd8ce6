import { sql } from "kysely";
import type { Db } from "../../db/database.ts";
import { notFound } from "../api-errors.ts";

/** How far back in each lane a change to a delivery is noticed. */
const WATCHED_DELIVERIES = 200;
/** How many edits between two reads are noticed. */
const WATCHED_EDITS = 200;
/** How far back in the thread a stop is noticed. */
const WATCHED_MESSAGES = 200;

export interface OutlineScope {
  readonly threadId: string;
  readonly withGrowth: boolean;
  readonly withDeliveries: boolean;
  readonly withStops: boolean;
}

/** The parts of a thread that can still change, by the position of their message. */
export interface Outline {
  readonly lastPosition: number;
  readonly lastId: string | null;
  /** The last message of the previous outline is gone, as after a failover, so its positions may be used again. */
  readonly hasLostMessages: boolean;
  /** The length of each running reply, or 0 for a watch without growth. */
  readonly running: Record<number, number>;
  readonly activities: Record<number, string | null>;
  /** How many files of each message are still being fetched. */
  readonly fetching: Record<number, number>;
  /** How often each of the latest edited replies was edited. */
  readonly edits: Record<number, number>;
  /** The positions of the open questions. */
  readonly questions: number[];
  /** For each question of an open approval, a mark of who was asked and who has voted. */
  readonly approvals: Record<number, string>;
  /** The positions of the recent messages whose turn was stopped. */
  readonly stopped: number[];
  /** A mark of each recent reply's deliveries. */
  readonly deliveries: Record<number, string>;
}

/** The positions of the messages that are new or have changed, in order. */
export function changesBetween(before: Outline, now: Outline): number[] {
  const positionsIn = (part: object): number[] => Object.keys(part).map(Number);
  const changed = [
    ...positionsIn(before.running).filter((position) => before.running[position] !== now.running[position]),
    ...positionsIn(before.fetching).filter((position) => before.fetching[position] !== now.fetching[position]),
    ...positionsIn(now.activities).filter(
      (position) => (before.activities[position] ?? null) !== now.activities[position],
    ),
    ...positionsIn(now.edits).filter((position) => before.edits[position] !== now.edits[position]),
    ...positionsIn(before.approvals).filter((position) => before.approvals[position] !== now.approvals[position]),
    ...before.questions.filter((position) => !now.questions.includes(position)),
    ...now.stopped.filter((position) => !before.stopped.includes(position)),
    ...positionsIn(now.deliveries).filter((position) => before.deliveries[position] !== now.deliveries[position]),
  ];
  const added = Array.from(
    { length: now.lastPosition - before.lastPosition },
    (_, index) => before.lastPosition + 1 + index,
  );
  return [...new Set([...changed, ...added])].sort((a, b) => a - b);
}

export async function readOutline(
  db: Db,
  { threadId, withGrowth, withDeliveries, withStops }: OutlineScope,
  previous?: Outline,
): Promise<Outline> {
  const { rows } = await sql<Outline>`
    select last_position,
      (select id from message where thread_id = thread.id and position = last_position) as last_id,
      ${previous?.lastId ? sql`not exists (select from message where id = ${previous.lastId})` : sql`false`} as has_lost_messages,
      (select coalesce(json_object_agg(position, case when ${withGrowth} then text_length else 0 end), '{}') from message
        where thread_id = thread.id and status = 'RUNNING') as running,
      (select coalesce(json_object_agg(position, activity), '{}') from message
        where ${withGrowth} and thread_id = thread.id and status = 'RUNNING') as activities,
      (select coalesce(json_object_agg(position, count), '{}') from (
        select position, count(*) from download join message on message.id = message_id
        where thread_id = thread.id group by position) counts) as fetching,
      array(select position from question join message on message.id = message_id
        where question.thread_id = thread.id and state = 'OPEN') as questions,
      (select coalesce(json_object_agg(position, (
          select concat_ws(' ', count(person_id), count(question_id), count(approved)) from approver
          where approval_id = question.approval_id)), '{}')
        from question join message on message.id = message_id join approval on approval.id = approval_id
        where question.thread_id = thread.id and approval_id is not null and question.expires_at > now()
          and approval.state = 'OPEN') as approvals,
      array(select position from message
        where ${withStops} and thread_id = thread.id and position > last_position - ${WATCHED_MESSAGES}
          and (select failure from turn where id = turn_id) = 'STOPPED') as stopped,
      (select coalesce(json_object_agg(position, edit_count), '{}') from (
        select position, edit_count from message where thread_id = thread.id and edit_count > 0
        order by written_at desc limit ${WATCHED_EDITS}) latest) as edits,
      (select coalesce(json_object_agg(position, mark), '{}') from (
        select position, md5(string_agg(concat(state, reason, parts_sent, delivery.updated_at), '' order by delivery.id)) as mark
        from lane join delivery on lane_id = lane.id and seq > last_seq - ${WATCHED_DELIVERIES}
        join message on message.id = message_id
        where ${withDeliveries} and lane.thread_id = thread.id group by position) marks) as deliveries
    from thread where id = ${threadId}`.execute(db);
  if (!rows[0]) throw notFound("thread");
  return rows[0];
}
