import { type RawBuilder, sql } from "kysely";
import { leaveApprovals } from "../approvals/erasure.ts";
import type { Core, Reader, Tx } from "../core.ts";
import { anonymizeEvents, anonymizingBatches } from "../events/anonymize.ts";
import { NO_ANSWER, recordEvent } from "../events/record.ts";
import { lockPerson } from "../transactions/locks.ts";
import { transact } from "../transactions/transaction.ts";
import type { Claims } from "../work/claims.ts";
import { type Claim, NO_GROUP, type Queue } from "../work/queue.ts";
import { revokeAgentsOf } from "./agents.ts";
import { dropWaitingEvents, senderDigestOf } from "./senders.ts";

const ROWS_PER_BATCH = 2000;
/** Each keeps a pooled connection busy. */
const ERASURES_AT_ONCE = 3;

/** The people who are being erased. An erasure whose replica dies is finished by another. */
export class Erasures implements Queue {
  readonly name = "erasures";
  readonly rows = sql`select owner_id as id, due_at from erasure`;
  readonly concurrency = ERASURES_AT_ONCE;
  readonly #core: Core;
  readonly #claims: Claims;

  constructor(core: Core, claims: Claims) {
    this.#core = core;
    this.#claims = claims;
  }

  /**
   * Removes all that is stored about a person, and returns whether there was such a person. Their events stay,
   * with nothing that names them.
   */
  async erase(ownerId: string, actorId?: string): Promise<boolean> {
    const core = this.#core;
    const existed = await transact(core, async (tx) => {
      await lockPerson(tx, ownerId);
      await sql`
        insert into erasure (owner_id, actor_id) select id, nullif(${actorId ?? null}, id) from person where id = ${ownerId}
        on conflict do nothing`.execute(tx.db);
      await revokeAgentsOf(tx, ownerId);
      return isBeingErased(tx, ownerId);
    });
    if (!existed) return false;
    const task = { id: ownerId, group: NO_GROUP };
    return this.#claims.workNow(this, task, async () => ((await isBeingErased(core, ownerId)) ? undefined : true));
  }

  work({ id, ending }: Claim): Promise<void> {
    return runErasure(this.#core, id, ending);
  }
}

async function isBeingErased({ db }: Reader, ownerId: string): Promise<boolean> {
  return (await db.selectFrom("erasure").select("ownerId").where("ownerId", "=", ownerId).execute()).length > 0;
}

/** The history goes in short transactions, so the last one, which needs the event log's lock, has little left to do. */
async function runErasure(core: Core, ownerId: string, ending: AbortSignal): Promise<void> {
  for (const batch of historyBatches(ownerId)) {
    for (let rows = ROWS_PER_BATCH; rows === ROWS_PER_BATCH; ) {
      if (ending.aborted) return;
      rows = Number((await step(core, ownerId, (tx) => batch.execute(tx.db)))?.numAffectedRows ?? 0);
    }
  }
  const threadIds = await step(core, ownerId, (tx) => deletePerson(tx, ownerId));
  // `tx.hint` also publishes after a rollback, and subscribers take this hint as proof that the threads are gone.
  for (const threadId of threadIds ?? []) core.hints.publish(["erased", ownerId, threadId]);
}

/** Does nothing once another replica has finished the erasure, since the id may belong to a new person by then. */
function step<Result>(core: Core, ownerId: string, work: (tx: Tx) => Promise<Result>): Promise<Result | undefined> {
  return transact(core, async (tx) => {
    await lockPerson(tx, ownerId);
    return (await isBeingErased(tx, ownerId)) ? work(tx) : undefined;
  });
}

/** Each statement handles one batch. It leaves alone the rows that the sender or an assistant may be working on. */
function historyBatches(ownerId: string): RawBuilder<unknown>[] {
  const limit = sql`limit ${sql.lit(ROWS_PER_BATCH)}`;
  return [
    sql`delete from delivery where id = any(array(
      select settled.id from lane, lateral (
        select id from delivery where lane_id = lane.id and seq <= lane.cursor offset 0) settled
      where lane.owner_id = ${ownerId} ${limit} for no key update of lane))`,
    sql`delete from message where id = any(array(
      select finished.id from thread, lateral (
        select id from message where thread_id = thread.id and status <> 'RUNNING'
          and not exists (select from delivery where message_id = message.id)
          and not exists (select from question where message_id = message.id and state = 'OPEN')
          and not exists (select from turn where id = message.turn_id and state not in ('DONE', 'FAILED'))
        offset 0) finished
      where thread.owner_id = ${ownerId} ${limit}))`,
    ...anonymizingBatches(ownerId, ROWS_PER_BATCH),
  ];
}

/** Returns the ids of the threads that went with the person. */
async function deletePerson(tx: Tx, ownerId: string): Promise<string[]> {
  // They may have made another agent since the erasure began.
  await revokeAgentsOf(tx, ownerId);
  const links = await tx.db
    .selectFrom("personChannel")
    .select(["channelId", "address", "linkId"])
    .where("ownerId", "=", ownerId)
    .execute();
  for (const { channelId, address, linkId } of links) {
    if (address === null) continue;
    await tx.db.deleteFrom("stranger").where("senderDigest", "=", senderDigestOf(channelId, address)).execute();
    await dropWaitingEvents(tx, channelId, address);
    await recordEvent(tx, { type: "link.ended", ownerId, channelId, linkId, how: "UNLINKED" });
  }
  // A short text could be guessed from its digest.
  await tx.db
    .updateTable("inboundEvent")
    .set({ version: null })
    .where("ownerId", "=", ownerId)
    .where("version", "is not", null)
    .execute();
  const threads = await tx.db.selectFrom("thread").select("id").where("ownerId", "=", ownerId).execute();
  const questions = await tx.db
    .selectFrom("question")
    .select(["id", "threadId"])
    .where("ownerId", "=", ownerId)
    .where("endedAt", "is", null)
    .execute();
  for (const { id: questionId, threadId } of questions) {
    const ending = { questionId, threadId, digest: null, questionState: "WITHDRAWN", ...NO_ANSWER } as const;
    await recordEvent(tx, { type: "question.ended", ...ending });
  }
  const approvalIds = await leaveApprovals(tx, ownerId);
  const erasure = await tx.db
    .selectFrom("erasure")
    .select("actorId")
    .where("ownerId", "=", ownerId)
    .forUpdate()
    .executeTakeFirstOrThrow();
  await recordEvent(tx, { type: "person.erased", actorId: erasure.actorId });
  // The delete comes before the events, because it waits for sends that are being recorded, and those add events.
  await tx.db.deleteFrom("person").where("id", "=", ownerId).execute();
  // They may have asked for another erasure, which is still under way.
  await tx.db.updateTable("erasure").set({ actorId: null }).where("actorId", "=", ownerId).execute();
  await anonymizeEvents(tx, ownerId, approvalIds);

  tx.hint("settings", ownerId);
  tx.hint("turns");
  for (const { id } of threads) tx.hint("messages", id);
  for (const { id } of questions) tx.hint("question", id);
  return threads.map(({ id }) => id);
}
