-- A queue is usually empty when its statistics are taken. Postgres then takes any index on the due rows for the cheapest,
-- and would read a whole backlog to find one chat's rows. These conditions do not name `due_at`, so a lookup by chat
-- fits only the index by chat.
drop index lane_due_by_chat, outbound_due_by_chat;
create index lane_by_chat on lane (chat_key) where chat_key is not null;
create index outbound_by_chat on outbound (chat_key(channel_id, chat)) where destination is not null;

-- A backlog's deliveries share pages and are sent together. With room for a second version of each, no index is rewritten.
alter table delivery set (fillfactor = 50);
