import { sql } from "kysely";
import pLimit from "p-limit";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { type Db, withIndexScans } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { SECOND_MS } from "../../util/time.ts";
import type { Core } from "../core.ts";
import type { SendObserver } from "../delivery/sender/context.ts";
import { type Cursor, epochAt, findPosition } from "../events/cursor.ts";
import { currentBounds } from "../events/log.ts";
import { observeFallbacks } from "../transactions/shared-transaction.ts";
import { readDeliveryBacklogs, readInboxBacklogs } from "./backlogs.ts";
import { readWebhooks } from "./webhooks/status.ts";

/** A scrape counts at most this many new events, and leaves the rest to the next. */
const EVENTS_PER_SCRAPE = 500_000;

/** One replica's Prometheus metrics. What the database knows is read when it is scraped, and never in between. */
export class Metrics {
  readonly #core: Core;
  readonly #registry = new Registry();
  readonly #backlog = this.#gauge("backlog", "Deliveries that wait, on all replicas.", "channel", "state");
  readonly #backlogAge = this.#gauge(
    "backlog_age_seconds",
    "Age of the oldest delivery that waits.",
    "channel",
    "state",
  );
  readonly #turns = this.#gauge("turns", "Turns that wait, run or are suspended, on all replicas.", "channel", "state");
  readonly #approvals = this.#gauge("open_approvals", "Approvals that wait for votes, on all replicas.");
  readonly #inbox = this.#gauge("inbox_backlog", "Stored events that are not handled yet.", "channel", "reason");
  readonly #pollFailing = this.#gauge(
    "poll_failing_seconds",
    "How long polling a provider has been failing.",
    "channel",
  );
  readonly #webhookLag = this.#gauge("webhook_lag_seconds", "Age of the first event that is not taken yet.", "webhook");
  readonly #webhookEnabled = this.#gauge("webhook_enabled", "0 while a webhook is paused or has stopped.", "webhook");
  readonly #webhookFailures = this.#gauge(
    "webhook_failures",
    "Failed requests since the last success, with the last error.",
    "webhook",
    "error",
  );
  readonly #subscribers = this.#gauge("subscribers", "Open subscriptions on this replica.", "subscription");
  readonly #outcomes = new Counter({
    name: "threadcast_delivery_events_total",
    help: "Changes of deliveries on all replicas, since this replica started.",
    labelNames: ["channel", "state", "reason"],
    registers: [this.#registry],
  });
  readonly #fallbacks = new Counter({
    name: "threadcast_shared_transaction_fallbacks_total",
    help: "Writes on this replica that left a shared transaction, and ran alone.",
    labelNames: ["work", "cause"],
    registers: [this.#registry],
  });
  readonly #sends = new Histogram({
    name: "threadcast_send_seconds",
    help: "How long providers took to answer this replica's sends.",
    labelNames: ["channel", "outcome"],
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 180],
    registers: [this.#registry],
  });
  readonly #oneScrapeAtATime = pLimit(1);
  #counted: Cursor;

  readonly contentType = this.#registry.contentType;

  /** Events are counted from `cursor` on. */
  constructor(core: Core, cursor: Cursor) {
    this.#core = core;
    this.#counted = cursor;
    observeFallbacks(core, (work, cause) => this.#fallbacks.inc({ work, cause }));
  }

  /** Adds Node's own metrics. Their observers cannot be removed, so this is only for a process that is ours. */
  observeProcess(): void {
    collectDefaultMetrics({ register: this.#registry });
  }

  readonly observeSend: SendObserver = (channel, outcome, durationMs) => {
    this.#sends.observe({ channel, outcome }, durationMs / SECOND_MS);
  };

  countSubscriber(subscription: string, change: 1 | -1): void {
    this.#subscribers.inc({ subscription }, change);
  }

  scrape(): Promise<string> {
    return this.#oneScrapeAtATime(async () => {
      await withIndexScans(this.#core.db, (db) => this.#readBacklogs(db));
      await this.#readPollers();
      await this.#readWebhooks();
      await this.#countOutcomes();
      return this.#registry.metrics();
    });
  }

  async #readBacklogs(db: Db): Promise<void> {
    const { now } = await db.selectNoFrom(NOW.as("now")).executeTakeFirstOrThrow();
    const backlogs = await readDeliveryBacklogs(db);
    const turns = await sql<{ channel: string; state: string; count: number }>`
      select channel_id as channel, state, count(*)::int from turn where state in ('WAITING', 'RUNNING', 'SUSPENDED') group by 1, 2`.execute(
      db,
    );
    const inbox = await readInboxBacklogs(db);
    const approvals = await sql<{ count: number }>`select count(*)::int from approval where state = 'OPEN'`.execute(db);
    this.#approvals.set(approvals.rows[0]?.count ?? 0);
    for (const gauge of [this.#backlog, this.#backlogAge, this.#turns, this.#inbox]) gauge.reset();
    // An explicit zero lets an alert tell an empty backlog from missing data.
    for (const { id: channel } of this.#core.catalog.current.channels) {
      for (const gauge of [this.#backlog, this.#backlogAge]) gauge.set({ channel, state: "PENDING" }, 0);
      this.#turns.set({ channel, state: "WAITING" }, 0);
    }
    // A state has a backlog for each reason. The oldest comes last, and so sets the age.
    for (const { channelId: channel, state, count, since } of backlogs.sort((a, b) => +b.since - +a.since)) {
      this.#backlog.inc({ channel, state }, count);
      this.#backlogAge.set({ channel, state }, Math.max(now.getTime() - since.getTime(), 0) / SECOND_MS);
    }
    for (const { count, ...labels } of turns.rows) this.#turns.set(labels, count);
    for (const { channelId: channel, reason, count } of inbox) this.#inbox.set({ channel, reason }, count);
  }

  async #readPollers(): Promise<void> {
    const { rows } = await sql<{ channel: string; seconds: number }>`
      select channel_id as channel, coalesce(extract(epoch from now() - failing_since), 0)::float8 as seconds
      from poller`.execute(this.#core.db);
    for (const { channel, seconds } of rows) this.#pollFailing.set({ channel }, seconds);
  }

  async #readWebhooks(): Promise<void> {
    const webhooks = await readWebhooks(this.#core.db);
    for (const gauge of [this.#webhookLag, this.#webhookEnabled, this.#webhookFailures]) gauge.reset();
    for (const { id: webhook, lagSeconds, enabled, failures, lastError } of webhooks) {
      this.#webhookLag.set({ webhook }, lagSeconds);
      this.#webhookEnabled.set({ webhook }, Number(enabled));
      this.#webhookFailures.set({ webhook, error: lastError ?? "" }, failures);
    }
  }

  async #countOutcomes(): Promise<void> {
    const { db } = this.#core;
    const { latest } = await currentBounds(this.#core);
    const from = (await findPosition(db, this.#counted)) ?? latest.position;
    const to = Math.min(latest.position, from + EVENTS_PER_SCRAPE);
    const { rows } = await sql<{ channel: string; state: string; reason: string; count: number }>`
      select channel_id as channel, state, reason, count(*)::int from event
      where type = 'delivery.changed' and position > ${from} and position <= ${to} group by 1, 2, 3`.execute(db);
    const { epoch } = await db.selectNoFrom(epochAt(sql`${to}`).as("epoch")).executeTakeFirstOrThrow();
    for (const { count, ...labels } of rows) this.#outcomes.inc(labels, count);
    this.#counted = { epoch, position: to };
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `threadcast_${name}`, help, labelNames, registers: [this.#registry] });
  }
}
