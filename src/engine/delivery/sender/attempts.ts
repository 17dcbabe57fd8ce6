import { type RawBuilder, sql } from "kysely";
import type { Db } from "../../../db/database.ts";
import { isDataError } from "../../../db/errors.ts";
import { NOW } from "../../../db/sql.ts";
import { statement } from "../../../db/statements.ts";
import type { ReasonCode } from "../../../vocabulary/enums.ts";
import type { Tx } from "../../core.ts";
import { backoffEnd, recordChatSuccess } from "../backoff.ts";
import { announceChange, eventsOf } from "../changes.ts";
import type { Delivery } from "../load-deliveries.ts";
import { redecideWaiting } from "../redecide.ts";

/** Half of the usual concurrency, so that Postgres records one half's attempts while the other half sends. */
const UPDATES_AT_ONCE = 50;

/** The provider accepted a part of a delivery. */
export interface AttemptSuccess {
  readonly key: string;
  /** The attempt's token. Null when a receipt, and not the sender, brings the news. */
  readonly token: string | null;
  readonly deliveryId: string;
  readonly seq: number;
  readonly part: number;
  readonly isLast: boolean;
  /** False for a digest, since the deliveries that the digest stands for are still to be settled. */
  readonly movesCursor: boolean;
  readonly reason: ReasonCode;
  readonly providerId: string | null;
  /** The sender's time slice is over, or other chats wait for the pace, so the lane joins the back of the queue. */
  readonly yields: boolean;
}

/** A part is about to be sent. */
export interface AttemptStart {
  readonly nextKey: string;
  readonly nextToken: string;
  readonly nextDeliveryId: string;
  readonly nextPart: number;
  readonly nextState: "RENDERING" | "SENDING";
  readonly nextChat: string;
  readonly editCount: number;
  /** The revisions at which the send was decided. */
  readonly laneRevision: number;
  readonly catalogRevision: number;
}

/** What happens in a lane between two calls to the provider: one attempt's success, the next one's start, or both. */
export interface LaneUpdate {
  readonly laneId: string;
  readonly success?: AttemptSuccess;
  readonly start?: AttemptStart;
}

export interface LaneUpdateResult {
  readonly succeeded: boolean;
  readonly started: boolean;
  /** Nothing else waits in the lane. */
  readonly emptied: boolean;
}

/**
 * Records the attempts of many lanes in one commit. The sender runs this on the connection that holds all its claims.
 * That connection must never wait, or one slow writer would stall every chat. So a lane whose row is locked is passed
 * over, and has no result.
 */
export async function updateLane(db: Db, update: LaneUpdate): Promise<LaneUpdateResult | undefined> {
  try {
    return (await recordAttempts(db, itemOf(update)))[0];
  } catch (error) {
    if (!isDataError(error)) throw error;
    return updateLaneAlone(db, update);
  }
}

/** One lane's values have failed a whole statement. An accepted part that went unrecorded would be sent again. */
async function updateLaneAlone(db: Db, update: LaneUpdate): Promise<LaneUpdateResult | undefined> {
  const { laneId, success } = update;
  try {
    return (await recordAttempt(db, itemOf(update)))[0];
  } catch (error) {
    if (!isDataError(error) || !success) throw error;
    return (await recordAttempt(db, itemOf({ laneId, success: { ...success, providerId: null } })))[0];
  }
}

type Item = Pick<LaneUpdate, "laneId"> & Partial<AttemptSuccess & AttemptStart>;

function itemOf({ laneId, success, start }: LaneUpdate): Item {
  return Object.assign({ laneId }, success, start);
}

const COLUMNS = {
  laneId: "bigint",
  key: "text",
  token: "uuid",
  deliveryId: "uuid",
  seq: "int",
  part: "int",
  isLast: "bool",
  movesCursor: "bool",
  reason: "reason_code",
  providerId: "text",
  yields: "bool",
  nextKey: "text",
  nextToken: "uuid",
  nextDeliveryId: "uuid",
  nextPart: "int",
  nextState: "outbound_state",
  nextChat: "text",
  editCount: "int",
  laneRevision: "int",
  catalogRevision: "int",
};

const recordAttempts = statement<Item, LaneUpdateResult>(COLUMNS, writeAttempts, UPDATES_AT_ONCE);
const recordAttempt = statement<Item, LaneUpdateResult>(COLUMNS, writeAttempts, 1);

function writeAttempts(item: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    with ${item}, locked as materialized (
      select item.*, lane.channel_id, lane.revision, lane.last_seq from item join lane on lane.id = "laneId"
      for no key update of lane skip locked

    ), succeeded as (
      -- The token no longer matches if another replica has taken the chat over and recorded the outcome as unknown.
      update outbound set state = 'SENT', provider_id = "providerId", sent_at = attempted_at,
        attempt_token = null, unknown_at = null, repeat_at = null
      from locked where outbound.key = locked.key and attempt_token is not distinct from token
      returning locked.*, sent_at, "movesCursor" and seq = last_seq as emptied

    ), advanced as (
      update lane set last_sent_at = sent_at, failed_at = null,
        cursor = case when "movesCursor" then greatest(cursor, seq) else cursor end,
        due_at = case when emptied then null when yields then ${NOW} else due_at end,
        chat_key = case when not emptied then chat_key end
      from succeeded where lane.id = "laneId"

    ), sent as (
      update delivery set parts_sent = part + 1, attempts = failures + (token is not null)::int, updated_at = ${NOW},
        state = case when "isLast" then 'SENT' else 'PENDING' end::delivery_state,
        reason = case when "isLast" then succeeded.reason else 'QUEUED' end,
        part_count = case when "isLast" then part + 1 else part_count end,
        reason_params = case when "isLast" and unsent_files > 0 then jsonb_build_object('unsentFiles', unsent_files) end,
        detail = null, next_attempt_at = null
      from succeeded where delivery.id = "deliveryId"
      returning delivery.*

    ), logged as (${eventsOf(sql`sent`)}

    ), started as (
      -- An attempt starts only if nothing that it was decided on has changed. Every change to a lane's facts raises the
      -- lane's revision, under the row lock that this statement holds.
      insert into outbound (key, purpose, channel_id, chat, state, attempt_token, attempted_at, delivery_id, part, edit_count)
      select "nextKey", 'DELIVERY', channel_id, "nextChat", "nextState", "nextToken", ${NOW}, "nextDeliveryId", "nextPart", "editCount"
      from locked
      where revision = "laneRevision" and (select revision from catalog_revision) = "catalogRevision"
        and ${backoffEnd(sql`locked.channel_id`, sql`"nextChat"`)} is null
        and (key is null or "laneId" in (select "laneId" from succeeded))
      on conflict (key) do update set
        state = excluded.state, chat = excluded.chat, attempt_token = excluded.attempt_token, attempted_at = excluded.attempted_at,
        position = excluded.position,
        edit_count = case when outbound.operation is null then excluded.edit_count else outbound.edit_count end
      where outbound.state = 'QUEUED'
      returning key
    )
    select index, "laneId" in (select "laneId" from succeeded) as succeeded,
      "laneId" in (select "laneId" from succeeded where emptied) as emptied,
      ("nextKey" in (select key from started)) is true as started
    from locked`;
}

/** Whether an accepted part of this delivery means more than the batched statement records. */
export function hasFollowUp({ facts, isDigest, draft }: Delivery): boolean {
  return facts.backoff !== null || facts.link.health === "UNDETERMINED" || isDigest || draft !== null;
}

/** Records an accepted part with all that follows from it. The caller holds the owner's lock and the lane's row lock. */
export async function recordSuccess(tx: Tx, delivery: Delivery, success: AttemptSuccess): Promise<boolean> {
  const { ownerId, threadId, channel, to } = delivery.facts;
  const [result] = await recordAttempts(tx.db, itemOf({ laneId: delivery.laneId, success }));
  if (!result?.succeeded) return false;
  announceChange(tx, threadId);
  if (to) await recordChatSuccess(tx, { ownerId, channelId: channel.id, chat: to.chat });
  if (delivery.isDigest && success.isLast) await redecideWaiting(tx, { ownerId, threadId, channelId: channel.id });
  if (delivery.draft && success.isLast) {
    // The answer stands, so its draft can go.
    await tx.db
      .updateTable("outbound")
      .set({ dueAt: NOW })
      .where("key", "=", delivery.draft.key)
      .where("dueAt", "is not", null)
      .execute();
  }
  return true;
}
