import { setMaxListeners } from "node:events";
import { sql } from "kysely";
import { QUERY_TIMEOUT_MS } from "../../db/database.ts";
import type { DatabaseAddress } from "../../db/schema/search-path.ts";
import { keepSession, type Session } from "../../db/session.ts";
import type { Sweeper } from "../../db/sweeper.ts";
import { pause } from "../../util/wakeup.ts";
import { apiError } from "../api-errors.ts";
import type { Core } from "../core.ts";
import { Claimant, hasDueRows } from "./claimant.ts";
import type { Queue, Task } from "./queue.ts";

const HEARTBEAT_MS = 4000;
/** Longer than the time limit of a call over HTTP, and short enough to record what was cut off within a 25-second stop. */
const STOP_GRACE_MS = 21_000;
/** How often `workNow` looks again while another replica has the claim. */
const LOOK_GAP_MS = 100;

/** Claims due work with advisory locks, all on one connection, and holds each lock until that work is done. */
export class Claims {
  readonly #core: Core;
  readonly #sweeper: Sweeper;
  readonly #queues: Queue[] = [];
  readonly #stopping = new AbortController();
  readonly #overdue = new AbortController();
  #claimants = new Map<Queue, Claimant>();
  #session: Session | undefined;
  #ended: Promise<void> | undefined;

  constructor(core: Core, sweeper: Sweeper) {
    // Every request that waits in `workNow` listens to this signal.
    setMaxListeners(0, this.#stopping.signal);
    this.#core = core;
    this.#sweeper = sweeper;
  }

  /** Only before the start. */
  add(queue: Queue): void {
    if (queue.concurrency === 0) return;
    this.#queues.push(queue);
    const wake = (): void => this.#claimants.get(queue)?.wake();
    if (queue.wakesOn) this.#core.hints.on(queue.wakesOn, wake);
    this.#sweeper.sweep(() => hasDueRows(queue, this.#claimants.get(queue)?.heldIds() ?? []), wake);
  }

  /**
   * For a request that answers with the outcome of queued work. It claims the task at once, or waits for whoever has it,
   * until `readOutcome` finds one. If it throws, the task is still queued.
   */
  async workNow<Outcome>(queue: Queue, task: Task, readOutcome: () => Promise<Outcome | undefined>): Promise<Outcome> {
    const stopping = this.#stopping.signal;
    const giveUpAtMs = performance.now() + QUERY_TIMEOUT_MS;
    while (!stopping.aborted && performance.now() < giveUpAtMs) {
      if (!(await this.#claimants.get(queue)?.tryNow(task))) await pause(LOOK_GAP_MS, stopping);
      const outcome = await readOutcome();
      if (outcome !== undefined) return outcome;
    }
    throw apiError("UNAVAILABLE", "The work is not finished yet, and goes on in the background.");
  }

  get isConnected(): boolean {
    return this.#session?.isAlive ?? false;
  }

  /** Resolves once the connection is open. */
  start(address: DatabaseAddress): Promise<void> {
    return new Promise((connected) => {
      const target = { address, name: "threadcast claims", log: this.#core.log, stopping: this.#stopping.signal };
      this.#ended = keepSession(target, (session) => {
        this.#session = session;
        connected();
        return this.#serve(session);
      });
    });
  }

  /** Claims nothing more, and waits until the work in hand is recorded. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    const timer = setTimeout(() => this.#overdue.abort(), STOP_GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  async #serve(session: Session): Promise<void> {
    const ending = AbortSignal.any([session.ended, this.#stopping.signal]);
    const cutOff = AbortSignal.any([session.ended, this.#overdue.signal]);
    setMaxListeners(0, ending, cutOff);
    const claimants = new Map(
      this.#queues.map((queue) => [queue, new Claimant(this.#core.log, queue, { session, ending, cutOff })]),
    );
    this.#claimants = claimants;
    const heartbeat = setInterval(() => {
      // A failure ends the session, which is all that there is to do about it.
      if (session.silentMs > HEARTBEAT_MS) sql`select 1`.execute(session.db).catch(() => {});
    }, HEARTBEAT_MS / 4);
    while (!ending.aborted) await pause(HEARTBEAT_MS, ending);
    const finished = Promise.all([...claimants.values()].map((claimant) => claimant.finish()));
    // Work that has lost its locks can record nothing, and must not delay the next session.
    if (!session.ended.aborted) await finished;
    clearInterval(heartbeat);
  }
}
