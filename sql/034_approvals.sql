-- What other approvers read in place of the id. It comes from the person's token or invitation.
alter table person add column name text;

create type approval_state as enum ('OPEN', 'APPROVED', 'REJECTED', 'EXPIRED', 'WITHDRAWN');

create table approval (
  id uuid primary key,
  assistant_id text,
  key text not null,
  key_digest text not null,
  -- What each approver is asked. Once the approval has ended, only their questions hold its text.
  request jsonb,
  quorum integer not null,
  -- The digest in its events, and the random key of that digest.
  digest text not null,
  salt text not null,
  expires_at timestamptz(3) not null,
  state approval_state not null default 'OPEN',
  ended_at timestamptz(3),
  -- While it is open, its deadline. Afterwards it is set until its turn has been resumed.
  due_at timestamptz(3),

  -- The turn that waits for it, with that turn's thread and owner.
  turn_id uuid,
  turn_attempt integer,
  thread_id uuid,
  owner_id text references person on delete set null,
  -- The owner wrote during the wait, and was told what holds their message up.
  owner_was_told boolean not null default false,
  check ((state = 'OPEN') = (ended_at is null)),
  check ((state = 'OPEN') = (request is not null))
);
create unique index approval_by_key on approval (key, coalesce(assistant_id, ''), coalesce(turn_id::text, ''));
create index approval_due on approval (due_at) where due_at is not null;
create index approval_open_by_turn on approval (turn_id) where state = 'OPEN';
create index approval_by_owner on approval (owner_id) where owner_id is not null;
create index approval_to_prune on approval (ended_at);

create table approver (
  id uuid primary key,
  approval_id uuid not null references approval on delete cascade,
  position integer not null,
  person_id text references person on delete set null,
  -- From this time on they count as asked. An escalation brings it forward.
  ask_at timestamptz(3) not null,
  -- When their question is to be asked or, once the approval has ended, to be closed.
  due_at timestamptz(3),
  -- It stays set when the question goes with its thread, and so does the vote.
  question_id uuid,
  approved boolean,
  voted_via text,
  voted_at timestamptz(3),
  unique (approval_id, person_id),
  check ((approved is null) = (voted_via is null) and (approved is null) = (voted_at is null))
);
create index approver_by_person on approver (person_id);
create index approver_due on approver (due_at) where due_at is not null;

alter table question add column approval_id uuid;
create index question_of_approval_by_thread on question (thread_id, expires_at) where approval_id is not null;

-- Erasure finds the events that name a voter through this.
create index event_of_approvals on event using gin (data jsonb_path_ops) where type in ('approval.requested', 'approval.ended');
