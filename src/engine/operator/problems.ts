import { sql } from "kysely";
import { type Db, withIndexScans } from "../../db/database.ts";
import { earliest, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import { assistantIdOfAgent } from "../../vocabulary/assistant-id.ts";
import { FAILED_COUNT_MAX, FAILED_WITHIN_HOURS, PROBLEM_KINDS, type ProblemKind } from "../../vocabulary/problems.ts";
import { EVERY_THREAD } from "../access/access.ts";
import type { Channel } from "../catalog/snapshot.ts";
import { listDeliveries } from "../delivery/list.ts";
import { type DeliveryBacklog, readInboxBacklogs } from "./backlogs.ts";
import { readWebhooks } from "./webhooks/status.ts";

/** Work that has waited this long is no longer an ordinary queue. The manual's alerts use the same time. */
const LATE_MS = 5 * MINUTE_MS;

export interface Problem {
  readonly kind: ProblemKind;
  readonly channelId?: string;
  readonly assistantId?: string | null;
  readonly webhookId?: string;
  readonly count?: number;
  readonly since?: Date | null;
}

interface Facts {
  readonly at: Date;
  readonly channels: readonly Channel[];
  readonly backlogs: readonly DeliveryBacklog[];
}

/** What needs an operator's attention now, the most urgent first. */
export async function findProblems(db: Db, facts: Facts): Promise<Problem[]> {
  const found = [
    ...ofBacklogs(facts),
    ...(await withIndexScans(db, async (tx) => [...(await ofInbox(tx, facts)), ...(await ofTurns(tx))])),
    ...(await ofPollers(db, facts)),
    ...(await ofWebhooks(db, facts)),
    ...(await ofFailures(db, facts)),
  ];
  return PROBLEM_KINDS.flatMap((kind) => found.filter((problem) => problem.kind === kind));
}

const isLate = (since: Date, at: Date): boolean => at.getTime() - since.getTime() > LATE_MS;

/** Holds that a person chose, such as quiet hours, are no problem however long they last. */
function ofBacklogs({ at, backlogs }: Facts): Problem[] {
  return merged(
    backlogs.flatMap(({ channelId, state, reason, count, since, unchangedSince }): Problem[] => {
      if (reason === "CREDENTIALS_REFUSED" || reason === "CHANNEL_UNAVAILABLE" || reason === "PROVIDER_UNAVAILABLE")
        return [{ kind: reason, channelId, count, since }];
      const isStuck = state === "PENDING" ? isLate(unchangedSince, at) : reason === "RATE_LIMITED" && isLate(since, at);
      return isStuck ? [{ kind: "DELIVERIES_LATE", channelId, count, since }] : [];
    }),
  );
}

/** The events of a channel that is switched off wait because the operator wants them to. */
async function ofInbox(db: Db, { at }: Facts): Promise<Problem[]> {
  const late = (await readInboxBacklogs(db)).filter(
    ({ reason, since }) => reason !== "channel_off" && isLate(since, at),
  );
  return merged(late.map(({ channelId, count, since }) => ({ kind: "INBOUND_LATE", channelId, count, since })));
}

/** One problem for each kind and channel. */
function merged(problems: readonly Problem[]): Problem[] {
  const byKey = new Map<string, Problem>();
  for (const problem of problems) {
    const key = `${problem.kind} ${problem.channelId}`;
    const { count = 0, since } = byKey.get(key) ?? {};
    byKey.set(key, { ...problem, count: count + (problem.count ?? 0), since: earliest(since, problem.since) });
  }
  return [...byKey.values()];
}

/** `unattended_at` is cleared once the person has been told. A person's own agent is not the operator's to start. */
async function ofTurns(db: Db): Promise<Problem[]> {
  const { rows } = await sql<Omit<Problem, "kind">>`
    select assistant_id, count(*)::int, min(since) as since from turn
    where state = 'WAITING' and is_current and unattended_at is null
      and not starts_with(coalesce(assistant_id, ''), ${assistantIdOfAgent("")})
    group by 1 order by 1`.execute(db);
  return rows.map((row) => ({ kind: "TURNS_UNATTENDED", ...row }));
}

/** A channel that was removed or switched off keeps its row, and with it the last failure. */
async function ofPollers(db: Db, { channels }: Facts): Promise<Problem[]> {
  const { rows } = await sql<{ channelId: string; since: Date }>`
    select channel_id, min(failing_since) as since from poller where failing_since is not null group by 1 order by 1`.execute(
    db,
  );
  return rows
    .filter(({ channelId }) => channels.some(({ id, enabled, available }) => id === channelId && enabled && available))
    .map((row) => ({ kind: "POLL_FAILING", ...row }));
}

/** A webhook that an admin has paused is no problem. */
async function ofWebhooks(db: Db, { at }: Facts): Promise<Problem[]> {
  return (await readWebhooks(db)).flatMap(({ id: webhookId, enabled, lastError, lagSeconds }): Problem[] => {
    if (!enabled) return lastError ? [{ kind: "WEBHOOK_STOPPED", webhookId }] : [];
    const since = new Date(at.getTime() - lagSeconds * SECOND_MS);
    return isLate(since, at) ? [{ kind: "WEBHOOK_LAGGING", webhookId, since }] : [];
  });
}

async function ofFailures(db: Db, { at, channels }: Facts): Promise<Problem[]> {
  const since = new Date(at.getTime() - FAILED_WITHIN_HOURS * HOUR_MS);
  const problems: Problem[] = [];
  for (const { id: channelId } of channels) {
    const ids = await listDeliveries(
      db,
      EVERY_THREAD,
      { channelId, since, retryable: true },
      { size: FAILED_COUNT_MAX },
    );
    if (ids.length > 0) problems.push({ kind: "DELIVERIES_FAILED", channelId, count: ids.length });
  }
  return problems;
}
