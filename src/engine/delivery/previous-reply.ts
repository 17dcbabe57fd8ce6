import { type RawBuilder, sql } from "kysely";
import type { Follows } from "../../db/json-columns.ts";
import { standaloneOf } from "./due.ts";
import { MAY_HAVE_ARRIVED } from "./outbound.ts";

/** A reply's place in a chat. */
interface Place {
  readonly chatKey: RawBuilder<unknown>;
  readonly ownerId: RawBuilder<unknown>;
  readonly threadId: RawBuilder<unknown>;
  readonly assistantId: RawBuilder<unknown>;
  /** The position of a reply that is in the chat already. */
  readonly position?: RawBuilder<unknown>;
}

const IS_ACCEPTED = sql`outbound.state in ('SENT', 'DELIVERED', 'READ')`;

/**
 * Whose reply or reminder stands right above this place. Nobody knows whether the chat shows a message with an unknown
 * outcome or one that was retracted, so such a message counts, and so does the one before it.
 */
export function whatItFollows(place: Place): RawBuilder<Follows> {
  const { threadId, assistantId } = place;
  const lastCertain = sql`coalesce((
    select position from (${postsBefore(place)}) post
    where is_accepted and (select retracted_at from message where id = post.message_id) is null
    order by position desc limit 1), 0)`;
  return sql`(select case
      when bool_or(above.assistant_id is distinct from ${assistantId}) then 'otherAssistant'
      when bool_or(above.thread_id <> ${threadId}) then 'otherThread' else 'ownThread' end
    from (select ${lastCertain} as position offset 0) certain, lateral (
      select thread_id, assistant_id from (${postsBefore(place)}) post where position >= certain.position
      union all
      select thread_id, assistant_id from (${remindersBefore(place)}) reminder where position >= certain.position
      union all
      select thread_id, assistant_id from (${draftsBefore(place)}) draft where position >= certain.position) above)`;
}

/** True if another assistant has written in the chat after this position. */
export function isInterrupted({ position, ...place }: Required<Place>): RawBuilder<boolean> {
  return sql`exists (select from (${postsBefore(place)} union all ${remindersBefore(place)}) post
    where post.position > ${position} and post.assistant_id is distinct from ${place.assistantId})`;
}

function postsBefore({ chatKey, position }: Place): RawBuilder<unknown> {
  return sql`
    select outbound.position, ${IS_ACCEPTED} as is_accepted, sent.*
    from outbound, lateral (
      select message_id, thread_id, assistant_id from delivery
      where id = outbound.delivery_id and (kind = 'REPLY' or outbound.operation ->> 'type' = 'post') offset 0) sent
    where chat_key(outbound.channel_id, outbound.chat) = ${chatKey} and outbound.delivery_id is not null
      and ${MAY_HAVE_ARRIVED} ${position ? sql`and outbound.position < ${position}` : sql``}`;
}

/** With the columns of `postsBefore`. A sent reminder has forgotten its chat, which is that of its question's parts. */
function remindersBefore({ chatKey, ownerId, position }: Place): RawBuilder<unknown> {
  return sql`
    select outbound.position, ${IS_ACCEPTED} as is_accepted, asked.*
    from outbound, lateral (
      select message_id, thread_id, assistant_id from delivery
      where id = outbound.reminds_of and ${chatKey} in (
        select chat_key(part.channel_id, part.chat) from outbound part where part.delivery_id = delivery.id offset 0)
      offset 0) asked
    where outbound.owner_id = ${ownerId} and outbound.reminds_of is not null
      and ${MAY_HAVE_ARRIVED} ${position ? sql`and outbound.position < ${position}` : sql``}`;
}

/** A draft's message reads as a reply for as long as it stands. */
function draftsBefore({ chatKey, position }: Place): RawBuilder<unknown> {
  return sql`
    select outbound.position, drafted.* from ${standaloneOf(chatKey)}, lateral (
      select id as thread_id, assistant_id from thread where id = (outbound.draft ->> 'threadId')::uuid offset 0) drafted
    where outbound.provider_id is not null ${position ? sql`and outbound.position < ${position}` : sql``}`;
}
