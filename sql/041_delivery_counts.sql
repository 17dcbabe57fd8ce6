-- How many deliveries were sent, held and failed in each hour, so that a chart need not read their events.
create table delivery_count (
  hour timestamptz(3) not null,
  channel_id text not null,
  sent int not null,
  held int not null,
  failed int not null,
  primary key (hour, channel_id)
);

-- A delivery is held anew after each attempt, and is counted only the first time.
create table counted_hold (
  delivery_id uuid primary key,
  channel_id text not null,
  at timestamptz(3) not null
);
create index counted_hold_by_age on counted_hold (at);

-- The last day is counted here. Events that have no position yet are counted when they get one.
with recent as (
  select delivery_id, channel_id, state, reason, at from event
  where position is not null and delivery_id is not null and at > now() - interval '25 hours'
), holds as (
  insert into counted_hold select delivery_id, channel_id, min(at) from recent where state = 'HELD' group by 1, 2
  returning channel_id, at
)
insert into delivery_count
select date_trunc('hour', at, 'UTC'), channel_id, count(*) filter (where state = 'SENT'),
  count(*) filter (where state = 'HELD'), count(*) filter (where state not in ('SENT', 'HELD'))
from (
  select channel_id, state, at from recent where state in ('SENT', 'FAILED', 'UNCONFIRMED') or reason = 'EXPIRED'
  union all select channel_id, 'HELD', at from holds) counted
group by 1, 2;

-- For the operator's record, which lists the rarer types of event, newest first.
create index event_by_type on event (type, position) where position is not null and type <> 'delivery.changed';
