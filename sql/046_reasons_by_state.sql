-- With the state in these indexes, a list by a state and a reason reads no delivery that has only one of the two.
drop index delivery_by_reason, delivery_by_owner_and_reason;
create index delivery_by_reason on delivery (channel_id, listed_reason, listed_state, id desc nulls last)
  where listed_reason is not null;
create index delivery_by_owner_and_reason on delivery (owner_id, channel_id, listed_reason, listed_state, id desc nulls last)
  where listed_reason is not null;
