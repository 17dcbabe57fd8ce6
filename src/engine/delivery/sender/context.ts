import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { SendOutcome } from "../../../channels/kit/channel.ts";
import { isTransientDbError } from "../../../db/database.ts";
import { readPeers } from "../../../db/notifier.ts";
import type { Session } from "../../../db/session.ts";
import { batched } from "../../../util/batch.ts";
import { pause } from "../../../util/wakeup.ts";
import type { Core, Tx } from "../../core.ts";
import type { OpenFile } from "../../files/outbound-files.ts";
import { mapBatched, sharedTransaction } from "../../transactions/shared-transaction.ts";
import { transact } from "../../transactions/transaction.ts";
import { type Delivery, loadNext } from "../load-deliveries.ts";
import { type LaneUpdate, type LaneUpdateResult, updateLane } from "./attempts.ts";
import type { ChatClaim } from "./chat-claim.ts";
import { Pace } from "./pace.ts";

const DATABASE_RETRY_MS = 200;
const RECOUNT_REPLICAS_MS = 1000;
export const ROW_LOCK_RETRY_MS = 5;
/** A failing provider makes many transactions, which must not take the whole pool from the API. */
const TRANSACTIONS_MAX = 3;

/** Is told of every call that went to a provider. */
export type SendObserver = (channelId: string, outcome: SendOutcome["kind"], durationMs: number) => void;

type Work = (tx: Tx) => Promise<void>;

/**
 * How the sender reaches the database. The statements of an ordinary send are batched across chats, and run on the
 * connection that holds the claims, so a replica that lost its claims cannot run them. All else takes a transaction.
 */
export class SenderContext {
  readonly core: Core;
  readonly observe: SendObserver;
  readonly openFile: OpenFile;
  readonly #paces = new Map<string, Pace>();
  readonly #replicas = new LRUCache<"count", number>({
    max: 1,
    ttl: RECOUNT_REPLICAS_MS,
    fetchMethod: async () => (await readPeers(this.core.db)).length,
  });
  readonly #transactionLimit = pLimit(TRANSACTIONS_MAX);
  readonly #share: (item: { claim: ChatClaim; work: Work }) => Promise<void>;
  #reader: { readonly session: Session; loadNext(chatKey: string): Promise<Delivery[]> } | undefined;

  constructor(core: Core, observe: SendObserver, openFile: OpenFile) {
    this.core = core;
    this.observe = observe;
    this.openFile = openFile;
    this.#share = sharedTransaction(
      core,
      ({ claim }) => claim.id,
      (tx, items) => mapBatched(items, ({ work }) => work(tx)),
      {
        name: "drafts",
        alone: (core, work) => transact(core, work, { limit: this.#transactionLimit }),
      },
    );
  }

  paceOf(channelId: string): Pace {
    const pace =
      this.#paces.get(channelId) ??
      new Pace(this.core, channelId, async () => (await this.#replicas.fetch("count")) || 1);
    this.#paces.set(channelId, pace);
    return pace;
  }

  loadNext({ id, session }: ChatClaim): Promise<Delivery[]> {
    // Work that began on a lost session must not displace the present session's batches.
    session.ended.throwIfAborted();
    if (this.#reader?.session !== session)
      this.#reader = { session, loadNext: batched((chatKeys: string[]) => loadNext(this.core, session.db, chatKeys)) };
    return this.#reader.loadNext(id);
  }

  /** Undefined if another transaction has the lane's row locked, or if the lane is gone. */
  updateLane(claim: ChatClaim, update: LaneUpdate): Promise<LaneUpdateResult | undefined> {
    return updateLane(claim.session.db, update);
  }

  /**
   * Keeps trying while the claim is held. Giving up would turn an outcome that we know into an unknown outcome.
   * `mayShare` is for work that changes one row of the claimed chat, and nothing else.
   */
  async transact(claim: ChatClaim, work: Work, { mayShare = false } = {}): Promise<void> {
    const whileClaimed: Work = async (tx) => (claim.session.isAlive ? work(tx) : undefined);
    for (let tries = 0; claim.session.isAlive; tries++) {
      try {
        if (mayShare) return await this.#share({ claim, work: whileClaimed });
        return await transact(this.core, whileClaimed, { limit: this.#transactionLimit, signal: claim.cutOff });
      } catch (error) {
        if (!isTransientDbError(error) || claim.cutOff.aborted) throw error;
        if (tries === 0)
          this.core.log.warn({ err: error, channel: claim.channelId }, "the sender cannot write, and keeps trying");
        await pause(DATABASE_RETRY_MS, claim.cutOff);
      }
    }
  }
}
