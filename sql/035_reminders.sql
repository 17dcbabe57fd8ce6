alter table question
  add column remind_every_seconds integer,
  -- When to look next whether a chat is owed a reminder. Null once none can be.
  add column remind_at timestamptz(3);
create index question_to_remind on question (remind_at) where state = 'OPEN' and remind_at is not null;

-- Makes a notice a reminder, and names the delivery that brought its question to the chat.
alter table outbound add column reminds_of uuid references delivery on delete cascade;
create index outbound_reminders on outbound (reminds_of) where reminds_of is not null;
