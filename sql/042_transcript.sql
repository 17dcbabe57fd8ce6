-- With `message_by_completion`, this gives all of a thread's ended messages in the order in which they ended.
create index message_by_failure on message (thread_id, completed_at, position) where status = 'FAILED';
