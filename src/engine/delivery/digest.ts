import { sql } from "kysely";
import { LIMITS } from "../../vocabulary/limits.ts";
import type { Reader, Tx } from "../core.ts";
import { digestAmong } from "../push/decide.ts";
import { deliverAgain } from "./enqueue.ts";
import { type Delivery, loadDelivery, loadWaiting } from "./load-deliveries.ts";
import { lockLane } from "./lock.ts";
import { deleteUnsentParts } from "./outbound.ts";
import { redecideWaiting } from "./redecide.ts";
import { IS_WAITING } from "./waiting.ts";

// A digest is the last delivery of a run of pushes that are due together. The earlier deliveries point to the digest
// and wait, and the decision ends them as IN_DIGEST once the digest is sent.

const FOLDED_MAX = LIMITS.waitingRepliesOfThread;
const QUOTED_REPLIES = 5;
/** Far more than a line shows, since markup may come first. */
const QUOTED_CHARACTERS = 4000;

/** Folds the run of pushes that `first` leads into the run's last delivery. The caller holds the person's lock. */
export async function foldIntoDigest(tx: Tx, first: Delivery): Promise<void> {
  const { laneId, seq, facts } = first;
  await lockLane(tx, laneId);
  const slice = { laneId, afterSeq: seq - 1, throughSeq: seq + FOLDED_MAX };
  const ids = digestAmong(await loadWaiting(tx, [slice])).map(({ id }) => id);
  await deleteUnsentParts(tx, ids);
  const digestId = ids.pop();
  if (digestId) {
    await tx.db.updateTable("delivery").set({ isDigest: true }).where("id", "=", digestId).execute();
    await tx.db.updateTable("delivery").set({ digestId }).where("id", "=", sql<string>`any(${ids}::uuid[])`).execute();
  }
  await redecideWaiting(tx, { ownerId: facts.ownerId, threadId: facts.threadId, channelId: facts.channel.id });
}

/** Queues the replies that a sent digest stood for again, because the provider has dropped the digest. */
export async function unfoldDigest(tx: Tx, digest: Delivery): Promise<void> {
  const { rows } = await sql<{ id: string }>`
    select id from delivery
    where lane_id = ${digest.laneId} and seq between ${digest.seq - FOLDED_MAX} and ${digest.seq}
      and digest_id = ${digest.id} and state = 'SKIPPED' and reason = 'IN_DIGEST'
    order by seq`.execute(tx.db);
  for (const { id } of rows) {
    const folded = await loadDelivery(tx, id);
    if (folded) await deliverAgain(tx, folded.facts, { replaces: id, failures: digest.failures + 1 });
  }
}

/** How many earlier replies a digest stands for, and the beginnings of the latest few, oldest first. */
export async function loadFolded(reader: Reader, digest: Delivery): Promise<{ count: number; latest: string[] }> {
  const { rows } = await sql<{ count: number; text: string }>`
    select count, left(text, ${QUOTED_CHARACTERS}) as text from (
      select count(*) over ()::int as count, message_id, seq
      from lane join delivery on lane_id = lane.id and seq > cursor and seq < ${digest.seq}
      where lane.id = ${digest.laneId} and digest_id = ${digest.id} and ${IS_WAITING}
      order by seq desc limit ${QUOTED_REPLIES}) latest
    join message on message.id = message_id order by seq`.execute(reader.db);
  return { count: rows[0]?.count ?? 0, latest: rows.map(({ text }) => text) };
}
