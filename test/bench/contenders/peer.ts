import assert from "node:assert";
import { sql } from "kysely";
import pg from "pg";
import type { Tx } from "../../../src/engine/core.ts";
import { eventsOf } from "../../../src/engine/delivery/changes.ts";
import { STATE_COLUMNS, STATE_JOINS, stateOf } from "../../../src/engine/delivery/load-state.ts";
import { partKey } from "../../../src/engine/delivery/outbound.ts";
import { replyFor } from "../../../src/engine/delivery/render/reply.ts";
import { decide } from "../../../src/engine/push/decide.ts";
import { replyCompletedAt } from "../../../src/engine/push/facts.ts";
import type { Message } from "../../../src/engine/threads/messages.ts";
import { postReply, type WholeReply } from "../../../src/engine/threads/post-reply.ts";
import { isRefusal, mapBatched, sharedTransaction } from "../../../src/engine/transactions/shared-transaction.ts";
import { batched } from "../../../src/util/batch.ts";
import { openCore, POOL_SIZE } from "../core.ts";
import { ACCESS } from "../workload.ts";
import type { Channels } from "./contender.ts";

/** The planner settings of the product's own connection, so that a prepared plan is made once and uses the indexes. */
const PLANNER = [
  "plan_cache_mode=force_generic_plan",
  "jit=off",
  ...["seqscan", "bitmapscan", "hashjoin", "mergejoin"].map((plan) => `enable_${plan}=off`),
];

const READ = sql`
  select ${STATE_COLUMNS}, subject.id, subject.message_id, subject.created_at,
    message.text, message.position, message.completed_at, message.urgent, message.answer_mode, message.by_tool
  from delivery subject ${STATE_JOINS}
  join message on message.id = subject.message_id
  where subject.message_id = any($1::uuid[]) and subject.state = 'PENDING'`;

// It leaves the lane's row alone and records no start of an attempt: the order and the retries are the queue's business.
const RECORD = sql`
  with accepted as (
    select * from jsonb_to_recordset($1::jsonb) as accepted (id uuid, reason reason_code, channel text, chat text, "providerId" text)
  ), kept as (
    insert into outbound (key, purpose, channel_id, chat, state, provider_id, sent_at, delivery_id)
    select id || '_0', 'DELIVERY', channel, chat, 'SENT', "providerId", now(), id from accepted
  ), sent as (
    update delivery set state = 'SENT', reason = accepted.reason, attempts = 1, parts_sent = 1, updated_at = now()
    from accepted where delivery.id = accepted.id returning delivery.*
  ) ${eventsOf(sql`sent`)}`;

const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** The sender that somebody would put behind a job queue, on the product's tables. A job names a message. */
export async function openPeer(
  databaseUrl: string,
  channels: Channels,
  addJobs: (tx: Tx, messages: Message[]) => Promise<unknown>,
) {
  const { core, close } = await openCore(databaseUrl, channels);
  const options = PLANNER.map((setting) => `-c ${setting}`).join(" ");
  const pool = new pg.Pool({ connectionString: databaseUrl, max: POOL_SIZE, options });
  const readText = READ.compile(core.db).sql;
  // Postgres names the columns as the product's code reads them, so that no row has to be copied for it.
  const { fields } = await pool.query(readText, [[]]);
  const aliases = fields.map(({ name }) => `"${camelCase(name)}"`);
  const read = { name: "read", text: `select * from (${readText}) as found (${aliases})` };
  const record = { name: "record", text: RECORD.compile(core.db).sql };

  async function send(row) {
    const state = stateOf(row, await core.catalog.atRevision(core.db, row.catalogRevision));
    assert(state?.to && state.channel.transport);
    const { position, completedAt, answerMode, byTool, urgent: skipsHolds } = row;
    const reply = { ...replyCompletedAt(row.createdAt), position, completedAt, answerMode, byTool, skipsHolds };
    const { verdict, reason } = decide({ ...state, reply, fallback: null });
    assert(verdict === "SEND", reason);
    const { to, title, threadId: id } = state;
    const { transport } = state.channel;
    const [part] = transport.render(replyFor(state, row.text, { follows: "ownThread" }, null), to);
    const outbound = { key: partKey(row.id, 0), to, part, withMarkup: true, thread: { id, title } };
    const outcome = await transport.send(outbound, new AbortController().signal);
    assert(outcome.kind === "accepted", outcome.kind);
    return { id: row.id, reason, channel: state.channel.id, chat: to.chat, providerId: outcome.providerId };
  }

  const readOne = batched(async (messageIds: string[]) => {
    const { rows } = await pool.query({ ...read, values: [messageIds] });
    const byId = new Map(rows.map((row) => [row.messageId, row]));
    return messageIds.map((id) => byId.get(id));
  });
  const recordOne = batched(async (accepted: object[]) => {
    await pool.query({ ...record, values: [JSON.stringify(accepted)] });
    return accepted;
  });
  // The product's own `postReply`, shared commits included, with the jobs added in the same transaction.
  const post = sharedTransaction(
    core,
    ({ threadId }: WholeReply) => threadId,
    async (tx, replies) => {
      const posted = await mapBatched(replies, (reply) => postReply(tx, ACCESS, reply));
      await addJobs(
        tx,
        posted.flatMap((each) => (isRefusal(each) ? [] : each)),
      );
      return posted;
    },
    { name: "replies" },
  );

  return {
    db: core.db,

    /** The jobs that run together share their statements, as the product's lanes do. */
    async deliver(messageId: string): Promise<void> {
      await recordOne(await send(await readOne(messageId)));
    },

    post: (threadId: string, text: string) => post({ threadId, text, attachments: [], urgent: false }),

    async close(): Promise<void> {
      await Promise.all([pool.end(), close()]);
    },
  };
}
