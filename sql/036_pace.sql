-- The operator's figure for a provider's pace. Null leaves the module's.
alter table channel add column sends_per_second double precision;

-- A channel's waiting lanes stand in lines, which take turns: two for each assistant, of which one is for what is pressing.
alter table lane add column line text not null default '';
drop index lane_due;
create index lane_due on lane (channel_id, line, due_at) where due_at is not null;
