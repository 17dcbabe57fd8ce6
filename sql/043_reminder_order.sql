-- A reply's heading depends on the reminders that stand above it.
create index outbound_reminders_in_order on outbound (owner_id, position) where reminds_of is not null;
