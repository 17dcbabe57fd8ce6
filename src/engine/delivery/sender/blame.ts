import { sql } from "kysely";
import type { Row } from "../../../db/database.ts";
import { fromNow } from "../../../db/sql.ts";
import { MINUTE_MS } from "../../../util/time.ts";
import type { Tx } from "../../core.ts";
import type { Failure, Suspect } from "../backoff.ts";

// A provider, or a proxy before it, may answer one text as if it were down. One such answer cannot be told from an outage,
// so the message becomes a suspect: it waits, and the chat's other messages are tried. If one of them passes and the
// suspect then fails alone, that is a strike. In an outage nothing passes, so nothing gets a strike.

const STRIKES_MAX = 3;
/** At least two minutes of backoff, so that a provider which fails calls at random is seldom mistaken for a refusal. */
const FAILURES_MIN = 8;
/** A message that passed longer ago than the longest backoff says nothing about the provider now. */
const OVERTAKEN_WITHIN_MS = 10 * MINUTE_MS;

interface Blame {
  /** A refusal, once the message is given up. */
  readonly failure: Failure;
  /** Absent where the failure is the whole chat's. */
  readonly suspect?: Suspect;
}

/** Says whose fault a failed attempt is. `outbound` is the message as it was while in flight. */
export async function blame(tx: Tx, outbound: Row<"outbound">, failure: Failure, isPost: boolean): Promise<Blame> {
  // A post with an unknown outcome is repeated once at most, so it cannot block its chat.
  const mayBeOwn = ["down", "credentialsRefused"].includes(failure.kind) || (failure.kind === "unknown" && !isPost);
  // After a single failure in the middle of a reply, the reply's parts stay together.
  if (!mayBeOwn || (outbound.part > 0 && outbound.failures === 0)) return { failure };

  const failures = outbound.failures + 1;
  const strikes = outbound.overtakenAt ? await addStrike(tx, outbound) : undefined;
  if (strikes === undefined || strikes < STRIKES_MAX || failures < FAILURES_MIN)
    return { failure, suspect: { key: outbound.key, failures, failsAlone: strikes !== undefined } };
  const detail = `${failure.detail}. It failed ${failures} times, while the chat took other messages`;
  return { failure: { kind: "messageRefused", detail } };
}

/** Returns the message's strikes, or undefined if this failure is no strike. */
async function addStrike(tx: Tx, { key, channelId }: Row<"outbound">): Promise<number | undefined> {
  // Only a ping shows that no outage has begun since the other message passed. Without one, each strike needs another to pass.
  const canPing = tx.catalog.current.find(channelId)?.transport?.ping !== undefined;
  const { rows } = await sql<{ strikes: number }>`
    update outbound set strikes = strikes + 1, overtaken_at = case when ${canPing} then overtaken_at end
    where key = ${key} and (strikes > 0 or overtaken_at > ${fromNow(-OVERTAKEN_WITHIN_MS)})
      and not exists (select from chat_backoff
        where channel_id = outbound.channel_id and chat = outbound.chat and failed_keys <> array[${key}])
    returning strikes`.execute(tx.db);
  return rows[0]?.strikes;
}
