import type { Database } from "./postgres.ts";
import { CHANNEL } from "./provider.ts";
import { ASSISTANT, REPLY_FORMAT, THREAD_ID_PREFIX, THREADS_EACH, type Threads, TOPIC } from "./workload.ts";

const threadIdOf = (number: string): string => `('${THREAD_ID_PREFIX}' || lpad(to_hex(${number}), 12, '0'))::uuid`;

/** Rises with time and then with `number`, as the product's UUIDs do. `kind` is a hex digit. */
const newIdOf = (kind: number, number: string): string =>
  `((select lpad(to_hex((extract(epoch from now()) * 1000)::bigint), 12, '0')) || '70008${kind}'
    || lpad(to_hex(${number}), 14, '0'))::uuid`;

/** The time, as the product reads it. Rounded to a column's milliseconds, `now()` could lie in the future. */
const NOW = "date_trunc('milliseconds', now())";

interface People {
  readonly first?: number;
  readonly count: number;
  readonly channel?: string;
  /** In their quiet hours for the next eleven hours at least. */
  readonly quiet?: boolean;
}

/** Linked and reachable on one channel, with no rule and no thread. */
export async function seedLinks(database: Database, { first = 0, count, channel = CHANNEL, quiet = false }: People) {
  await database.sql("insert into assistant (id) values ($1) on conflict do nothing", [ASSISTANT]);
  await database.sql(
    `with people as (
      insert into person (id, quiet_from, quiet_until)
      select 'person-' || n,
        case when $4 then to_char(now() at time zone 'UTC' - interval '1 hour', 'HH24:00') end,
        case when $4 then to_char(now() at time zone 'UTC' + interval '12 hours', 'HH24:00') end
      from generate_series($1::int, $1::int + $2 - 1) n returning id)
    insert into person_channel (owner_id, channel_id, reachable_since, health, address, chat, route)
    select id, $3, ${NOW}, 'LINKED', id, id, '{}' from people`,
    [first, count, channel, quiet],
  );
}

/** Each with ten of the assistant's threads, and a rule that pushes them to the channel. */
export async function seedPeople(database: Database, people: People): Promise<void> {
  const { first = 0, count, channel = CHANNEL } = people;
  await seedLinks(database, people);
  await database.sql(
    `with rules as (
      insert into rule (id, owner_id, channel_id, topic, topic_key, changed_at)
      select ${newIdOf(0, "n")}, 'person-' || n, $3, $4::text, $4, ${NOW} from generate_series($1::int, $1::int + $2 - 1) n)
    insert into thread (id, owner_id, assistant_id, title, origin, topics, topic_keys, push_mode, created_at, updated_at, changed_at)
    select ${threadIdOf("n")}, 'person-' || n / ${THREADS_EACH}, $5::text, 'Thread ' || n, 'web', array['agent:' || $5, $4],
      (select jsonb_object_agg(key, ${NOW})
        from unnest(array['*', 'origin:*', 'origin:web', 'agent:*', 'agent:' || $5, split_part($4, ':', 1) || ':*', $4]) key),
      'FOLLOW_RULES', ${NOW}, ${NOW}, ${NOW}
    from generate_series($1 * ${THREADS_EACH}, ($1 + $2) * ${THREADS_EACH} - 1) n`,
    [first, count, channel, TOPIC, ASSISTANT],
  );
}

const QUIET_END = "date_trunc('hour', person_channel.reachable_since, 'UTC') + interval '12 hours'";

const STATES = {
  PENDING: { reason: "QUEUED", dueAt: NOW, reasonParams: "null", sent: 0 },
  HELD: { reason: "QUIET_HOURS", dueAt: QUIET_END, reasonParams: "jsonb_build_object('until', quiet_until)", sent: 0 },
  SENT: { reason: "PUSHED", dueAt: "null", reasonParams: "null", sent: 1 },
};

interface Replies {
  readonly threads: Threads;
  readonly each: number;
  /** HELD is for quiet people. SENT is history, with no events and no parts. */
  readonly state?: keyof typeof STATES;
  readonly firstNumber?: number;
  readonly format?: string;
}

/** What `postReply` would write if it went round the threads `each` times. `checkSeeding` holds it to that. */
export async function seedReplies(database: Database, replies: Replies) {
  const { threads, each, state = "PENDING", firstNumber = 1, format = REPLY_FORMAT } = replies;
  const { reason, dueAt, reasonParams, sent } = STATES[state];
  await database.sql(
    `with lengthened as (
      update thread set last_position = last_position + $4, updated_at = ${NOW}, changed_at = ${NOW}
      from generate_series(0, $2::int - 1) n where id = ${threadIdOf("$1::int + n * $3::int")}
      returning id, owner_id, assistant_id, last_position
    ), subject as (
      select lengthened.*, channel_id, chat, (${dueAt})::timestamptz as due_at, (${reasonParams})::jsonb as reason_params
      from lengthened join person_channel using (owner_id) join person on person.id = owner_id
    ), lanes as (
      insert into lane (owner_id, thread_id, channel_id, last_seq, cursor, due_at, chat_key, line)
      select owner_id, id, channel_id, $4, $4 * ${sent}, due_at, case when due_at is not null then chat_key(channel_id, chat) end,
        assistant_id
      from subject order by id
      on conflict (thread_id, channel_id) do update
        set last_seq = lane.last_seq + $4, due_at = least(lane.due_at, excluded.due_at),
          chat_key = coalesce(lane.chat_key, excluded.chat_key)
      returning id, thread_id, last_seq
    ), reply as (
      select subject.*, lanes.id as lane_id, last_seq - $4 + round as seq, last_position - $4 + round as position,
        format($5, $6::int + round - 1) as text, row_number() over (order by round, subject.id) as n
      from subject join lanes on lanes.thread_id = subject.id, generate_series(1, $4) round
    ), messages as (
      insert into message (id, thread_id, owner_id, position, role, status, text, text_length, completed_at)
      select ${newIdOf(1, "n")}, id, owner_id, position, 'ASSISTANT', 'COMPLETED', text, length(text), ${NOW} from reply
    ), deliveries as (
      insert into delivery (id, lane_id, seq, owner_id, assistant_id, thread_id, message_id, channel_id, state, reason, reason_params,
        next_attempt_at, attempts, parts_sent, was_held)
      select ${newIdOf(2, "n")}, lane_id, seq, owner_id, assistant_id, id, ${newIdOf(1, "n")}, channel_id, '${state}', '${reason}',
        reason_params, case when due_at > now() then due_at end, ${sent}, ${sent}, ${state === "HELD"} from reply
      returning *
    ) insert into event
      (delivery_id, owner_id, assistant_id, thread_id, message_id, channel_id, state, reason, reason_params, attempts, parts_sent)
    select id, owner_id, assistant_id, thread_id, message_id, channel_id, state, reason, reason_params, attempts, parts_sent
    from deliveries where state <> 'SENT'`,
    [threads.first, threads.count, threads.step, each, format, firstNumber],
  );
}
