-- As `listed_state`, this column does not change when a pending delivery is sent: it then holds the reason that the
-- delivery will have. Ordinary pushes are most of the table and are found without it, so they cost no index entry.
alter table delivery add column listed_reason reason_code generated always as (
  case
    when reason not in ('QUEUED', 'PUSHED') then reason
    when reason = 'QUEUED' and conversation_id is not null then 'ORIGIN_ANSWER'
    when reason = 'QUEUED' and is_fallback then 'FALLBACK'
  end) stored;
create index delivery_by_reason on delivery (channel_id, listed_reason, id desc nulls last) where listed_reason is not null;
create index delivery_by_owner_and_reason on delivery (owner_id, channel_id, listed_reason, id desc nulls last)
  where listed_reason is not null;

drop index delivery_by_assistant;
create index delivery_by_assistant on delivery (assistant_id, channel_id, listed_state, id desc nulls last)
  where assistant_id is not null;

create index event_by_thread on event (thread_id, position) where position is not null;
create index event_by_message on event (message_id, position) where position is not null and message_id is not null;
create index event_of_exceptions on event (position) where position is not null and reason not in ('QUEUED', 'PUSHED', 'ORIGIN_ANSWER');

create index message_of_person on message (thread_id, position) where role = 'PERSON';
