import { sql } from "kysely";
import type { Row } from "../../../db/database.ts";
import { lookup } from "../../../db/statements.ts";
import type { Core } from "../../core.ts";
import type { OpenFile } from "../../files/outbound-files.ts";
import { lockPerson } from "../../transactions/locks.ts";
import type { Claim, Queue } from "../../work/queue.ts";
import { dueLanesOf } from "../due.ts";
import { linesOf, STANDALONE_LINE } from "../lines.ts";
import { redecideWaiting } from "../redecide.ts";
import type { ChatClaim } from "./chat-claim.ts";
import { SenderContext, type SendObserver } from "./context.ts";
import { duePart } from "./deliveries.ts";
import { send } from "./send.ts";
import { dueStandalone, loadStandalone } from "./standalone.ts";

/** A chat is released after this long, so that a busy chat cannot starve the others. */
const TIME_SLICE_MS = 1000;

const readDueLane = lookup<Pick<Claim, "id">, Pick<Row<"lane">, "ownerId" | "threadId" | "channelId">>(
  { id: "bigint" },
  sql`select owner_id, thread_id, channel_id from ${dueLanesOf(sql`item.id`)} order by due_at limit 1`,
);

/**
 * Sends everything that a person is shown. A replica claims a chat, so each chat has one call in flight across all
 * replicas. Every message then takes the same four steps, in `send`:
 *
 * 1. Read the facts, and decide.
 * 2. Record the start of an attempt. The database refuses a delivery's start if its facts have changed since the read.
 * 3. Call the provider, with no transaction or pooled connection held.
 * 4. Record the outcome.
 *
 * If a replica dies after step 2, Postgres releases its claims. The chat's next claimant finds an attempt with no
 * outcome and records the outcome as unknown, and `recordFailure` decides whether the message is sent once more.
 */
export class Sender implements Queue {
  readonly name = "chats";
  readonly wakesOn = ["outboundDue"] as const;
  readonly rows = sql`
    select chat_key as id, channel_id as group_id, line, due_at from lane
    union all select chat_key(channel_id, chat), channel_id, ${STANDALONE_LINE}, due_at from outbound`;
  readonly lines = linesOf;
  readonly concurrency: number;
  readonly #core: Core;
  readonly #context: SenderContext;

  constructor(core: Core, concurrency: number, observer: SendObserver, openFile: OpenFile) {
    this.#core = core;
    this.concurrency = concurrency;
    this.#context = new SenderContext(core, observer, openFile);
  }

  /** A replica without a channel's credentials leaves that channel to the replicas that have them. */
  groups(): string[] {
    return this.#core.catalog.current.channels.flatMap(({ id, transport, isHosted }) =>
      transport || isHosted ? id : [],
    );
  }

  room(channelId: string): number {
    return this.#context.paceOf(channelId).room;
  }

  async work(claimed: Claim): Promise<void> {
    const claim: ChatClaim = { ...claimed, channelId: claimed.group };
    const context = this.#context;
    const sliceEndMs = performance.now() + TIME_SLICE_MS;
    // Notices go before replies. So does one draft, but no more, since a chat's drafts are due again and again.
    let takesStandalone = true;
    while (!claim.ending.aborted) {
      const [first, ...ahead] = await context.loadNext(claim);
      const isBetweenReplies = !first || (first.lane.hasStandaloneDue && first.partsSent === 0);
      if (takesStandalone && isBetweenReplies) {
        const message = await loadStandalone(context, claim);
        if (message && (await send(context, claim, dueStandalone(context, claim, message))) === "release") return;
        takesStandalone = message?.purpose !== "DRAFT" && performance.now() < sliceEndMs;
        if (message) continue;
      }
      if (!first) return this.#settleEmptyLane(claim);
      const run = { context, claim, ahead, readAtMs: performance.now(), sliceEndMs };
      if ((await send(context, claim, duePart(run, first))) === "release") return;
    }
  }

  /** A lane can be due with nothing to send, such as when a receipt has settled its last delivery. */
  async #settleEmptyLane(claim: ChatClaim): Promise<void> {
    const [lane] = await readDueLane(this.#core.db, claim);
    if (!lane) return;
    await this.#context.transact(claim, async (tx) => {
      await lockPerson(tx, lane.ownerId);
      await redecideWaiting(tx, lane);
    });
  }
}
