import { sql } from "kysely";
import type { ChannelEvent, IgnoredEvent, ReceiptEvent } from "../channels/events.ts";
import type { Core, Tx } from "../core/core.ts";
import { sharedTransaction } from "../core/shared-transaction.ts";
import { transactOnce } from "../core/transaction.ts";
import type { Db, Row } from "../db/database.ts";
import { jsonb, NOW } from "../db/sql.ts";
import { recordPlainReceipts } from "../delivery/progress.ts";
import { codeIn } from "../people/link-codes.ts";
import { senderDigestOf } from "../people/senders.ts";
import { batched } from "../runtime/batch.ts";
import { digestOf } from "../runtime/text.ts";
import { withoutRepeatedText } from "./other-copy.ts";
import { sanitizeEvent } from "./sanitize-event.ts";

const RECEIPTS_PER_STATEMENT = 100;

/** The reason of an event that is stored and not handled yet. */
export const QUEUED = "queued";

export type InboundEvent = Row<"inboundEvent">;

/** An event that asks for something to be done. */
export type QueuedEvent = Exclude<ChannelEvent, IgnoredEvent>;

interface Arrival {
  readonly channelId: string;
  readonly event: ChannelEvent;
}

type NewEvent = Pick<InboundEvent, "channelId" | "eventDigest" | "outcome"> &
  Partial<Pick<InboundEvent, "ownerId" | "reason" | "body" | "queue" | "senderDigest">> & {
    /** The event's owner is whoever has linked this address. */
    readonly address?: string;
  };

/** Stores the events that channels hand in. Events that arrive together share their statements. */
export class EventStore {
  readonly #core: Core;
  readonly #insert: (event: NewEvent) => Promise<InboundEvent>;
  readonly #storeReceipt: (receipt: Arrival) => Promise<InboundEvent>;

  constructor(core: Core) {
    this.#core = core;
    this.#insert = sharedTransaction(core, nameOf, (tx, events) => insertEvents(tx.db, events));
    this.#storeReceipt = batched(
      (receipts) =>
        transactOnce(core, (tx) => recordOrQueue(tx, receipts))
          // In the queue, the receipt that is at fault fails alone, and is kept.
          .catch(() => insertEvents(core.db, receipts.map(rowOf))),
      RECEIPTS_PER_STATEMENT,
    );
  }

  /** Stores events in the order given. Once this resolves they survive any stop, and may be acknowledged. */
  async store(channelId: string, events: readonly ChannelEvent[]): Promise<InboundEvent[]> {
    const stored: InboundEvent[] = [];
    for (const given of events.filter(concernsUs).map(sanitizeEvent)) {
      const event = await withoutRepeatedText(this.#core, channelId, given);
      await expireExposedCode(this.#core, channelId, event);
      stored.push(await this.#insert(rowOf({ channelId, event })));
    }
    return stored;
  }

  /** Receipts have no order, and most take effect as they are stored. */
  storeReceipts(channelId: string, receipts: readonly ReceiptEvent[]): Promise<InboundEvent[]> {
    return Promise.all(receipts.map((event) => this.#storeReceipt({ channelId, event: sanitizeEvent(event) })));
  }
}

async function recordOrQueue(tx: Tx, arrivals: readonly Arrival[]): Promise<InboundEvent[]> {
  const receipts = arrivals.flatMap(({ channelId, event }) =>
    event.kind === "receipt" ? { channelId, ...event } : [],
  );
  const recorded = await recordPlainReceipts(tx, receipts);
  const events = arrivals.map(({ channelId, event }): NewEvent => {
    const ownerId = recorded.find((receipt) => receipt.id === event.id && receipt.channelId === channelId)?.ownerId;
    if (ownerId === undefined) return rowOf({ channelId, event });
    return { channelId, eventDigest: digestOf(event.id), outcome: "ACCEPTED", ownerId };
  });
  return insertEvents(tx.db, events);
}

function nameOf({ channelId, eventDigest }: NewEvent): string {
  return `${channelId} ${eventDigest}`;
}

/** An event that is stored already is recorded as a duplicate. */
async function insertEvents(db: Db, events: readonly NewEvent[]): Promise<InboundEvent[]> {
  const { rows } = await sql<InboundEvent>`
    insert into inbound_event (channel_id, event_digest, outcome, reason, body, queue, sender_digest, due_at, owner_id)
    select "channelId", "eventDigest", outcome, reason, body, queue, "senderDigest", case when outcome = 'HELD' then ${NOW} end,
      coalesce("ownerId", (select owner_id from person_channel where channel_id = "channelId" and address = event.address))
    from jsonb_to_recordset(${jsonb(events)}) as event ("channelId" text, "eventDigest" text, outcome inbound_outcome,
      reason text, body jsonb, queue text, "senderDigest" text, "ownerId" text, address text)
    on conflict do nothing returning *`.execute(db);
  const inserted = new Map(rows.map((row) => [nameOf(row), row]));
  const stored: InboundEvent[] = [];
  for (const event of events) {
    stored.push(inserted.get(nameOf(event)) ?? (await recordDuplicate(db, event)));
    inserted.delete(nameOf(event));
  }
  return stored;
}

/** A group's message that is not addressed to the assistant is stored only if it gives away a link code. */
function concernsUs(event: ChannelEvent): boolean {
  return event.kind !== "message" || event.addressed || codeIn(event.text) !== null;
}

/** Done at once, since the event may be held or rejected while anyone in the group could use the code. */
async function expireExposedCode(core: Core, channelId: string, event: ChannelEvent): Promise<void> {
  const code = event.kind === "message" && !event.personal && codeIn(event.text);
  if (!code) return;
  await core.db
    .updateTable("personChannel")
    .set({ codeExpiresAt: NOW })
    .where((where) => where.and({ channelId, codeHash: code.hash }))
    .execute();
}

function rowOf({ channelId, event }: Arrival): NewEvent {
  const identity = { channelId, eventDigest: digestOf(event.id) };
  if (event.kind === "ignored")
    return { ...identity, outcome: "REJECTED", reason: event.reason, address: event.sender };
  return { ...identity, outcome: "HELD", reason: QUEUED, body: event, ...queueOf(channelId, event) };
}

export function queueOfChat(channelId: string, chat: string): string {
  return digestOf(channelId, chat);
}

function queueOf(channelId: string, event: QueuedEvent): Pick<InboundEvent, "queue" | "senderDigest"> {
  const from = (sender: string, chat = sender): Pick<InboundEvent, "queue" | "senderDigest"> => ({
    queue: queueOfChat(channelId, chat),
    senderDigest: senderDigestOf(channelId, sender),
  });
  switch (event.kind) {
    case "message":
      return from(event.sender, event.chat);
    case "addressChanged":
      return from(event.current);
    case "addressRefused":
      return from(event.address);
    case "receipt":
      // A receipt may have to wait for its send to be recorded, so each gets a queue of its own.
      return { queue: digestOf(channelId, event.kind, event.id), senderDigest: null };
  }
}

function recordDuplicate(db: Db, { channelId, eventDigest }: NewEvent): Promise<InboundEvent> {
  const ownerId = sql<string | null>`
    (select owner_id from inbound_event where channel_id = ${channelId} and event_digest = ${eventDigest})`;
  return db
    .insertInto("inboundEvent")
    .values({ channelId, ownerId, outcome: "DUPLICATE" })
    .returningAll()
    .executeTakeFirstOrThrow();
}
