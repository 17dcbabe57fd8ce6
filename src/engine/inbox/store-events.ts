import { sql } from "kysely";
import type { ChannelEvent, IgnoredEvent, ReceiptEvent } from "../../channels/kit/events.ts";
import type { Db, Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { statement } from "../../db/statements.ts";
import { digestOf } from "../../util/text.ts";
import type { Core, Tx } from "../core.ts";
import { type Receipt, recordPlainReceipts } from "../delivery/progress.ts";
import { codeIn } from "../people/link-codes.ts";
import { senderDigestOf } from "../people/senders.ts";
import { mapBatched, sharedTransaction } from "../transactions/shared-transaction.ts";
import { withoutRepeatedText } from "./other-copy.ts";
import { sanitizeEvent } from "./sanitize-event.ts";
import { isKnownMessage, versionOf } from "./versions.ts";

/** The reason of an event that is stored and not handled yet. */
export const QUEUED = "queued";

export type InboundEvent = Row<"inboundEvent">;

/** An event that asks for something to be done. */
export type QueuedEvent = Exclude<ChannelEvent, IgnoredEvent>;

type NewEvent = Pick<InboundEvent, "channelId" | "eventDigest" | "outcome"> &
  Partial<
    Pick<InboundEvent, "ownerId" | "reason" | "body" | "queue" | "senderDigest" | "messageDigest" | "version">
  > & {
    /** The event's owner is whoever has linked this address. */
    readonly address?: string;
  };

/** Stores the events that channels hand in. Events that arrive together share a transaction, unless they have the same id. */
export class EventStore {
  readonly #core: Core;
  readonly #insert: (event: NewEvent) => Promise<InboundEvent>;
  readonly #recordOrQueue: (receipt: Receipt) => Promise<InboundEvent>;

  constructor(core: Core) {
    this.#core = core;
    this.#insert = sharedTransaction(
      core,
      ({ channelId, eventDigest }) => `${channelId} ${eventDigest}`,
      insertEvents,
      {
        name: "events",
      },
    );
    this.#recordOrQueue = sharedTransaction(core, ({ channelId, id }) => `${channelId} ${id}`, recordOrQueue, {
      name: "receipts",
    });
  }

  /** Stores events in the order given. Once this resolves they survive any stop, and may be acknowledged. */
  async store(channelId: string, events: readonly ChannelEvent[]): Promise<InboundEvent[]> {
    const stored: InboundEvent[] = [];
    for (const given of events.filter(mayConcernUs).map(sanitizeEvent)) {
      if (await isOverheardEdit(this.#core, channelId, given)) continue;
      const event = await withoutRepeatedText(this.#core, channelId, given);
      await expireExposedCode(this.#core, channelId, event);
      stored.push(await this.#insert(rowOf(channelId, event)));
    }
    return stored;
  }

  /** Receipts have no order, and most take effect as they are stored. */
  storeReceipts(channelId: string, receipts: readonly ReceiptEvent[]): Promise<InboundEvent[]> {
    return mapBatched(receipts.map(sanitizeEvent), (event) => {
      const insert = (): Promise<InboundEvent> => this.#insert(rowOf(channelId, event));
      // A receipt that cannot be recorded is kept in the queue, which tries again.
      return event.kind === "receipt" ? this.#recordOrQueue({ channelId, ...event }).catch(insert) : insert();
    });
  }
}

async function recordOrQueue(tx: Tx, receipts: readonly Receipt[]): Promise<InboundEvent[]> {
  const owners = await recordPlainReceipts(tx, receipts);
  const events = receipts.map(({ channelId, ...event }, index): NewEvent => {
    const ownerId = owners[index];
    if (ownerId === undefined) return rowOf(channelId, event);
    return { channelId, eventDigest: digestOf(event.id), outcome: "ACCEPTED", ownerId };
  });
  return insertEvents(tx, events);
}

const insertIfNew = statement<NewEvent, InboundEvent>(
  {
    channelId: "text",
    eventDigest: "text",
    outcome: "inbound_outcome",
    reason: "text",
    body: "jsonb",
    queue: "text",
    senderDigest: "text",
    messageDigest: "text",
    version: "jsonb",
    ownerId: "text",
    address: "text",
  },
  (item) => sql`
    with ${item}, added as (
      insert into inbound_event (channel_id, event_digest, outcome, reason, body, queue, sender_digest, message_digest,
        version, due_at, owner_id)
      select "channelId", "eventDigest", outcome, reason, body, queue, "senderDigest", "messageDigest",
        version, case when outcome = 'HELD' then ${NOW} end,
        coalesce("ownerId", (select owner_id from person_channel where channel_id = "channelId" and address = item.address))
      from item
      on conflict do nothing returning *)
    select index, added.* from added join item on channel_id = "channelId" and event_digest = "eventDigest"`,
);

/** An event that is stored already is recorded as a duplicate. */
function insertEvents({ db }: Tx, events: readonly NewEvent[]): Promise<InboundEvent[]> {
  return mapBatched(events, async (event) => (await insertIfNew(db, event))[0] ?? recordDuplicate(db, event));
}

/** A group's message that is not addressed to the assistant is stored only if it gives away a link code. */
function mayConcernUs(event: ChannelEvent): boolean {
  return event.kind !== "message" || event.addressed || event.edit !== undefined || codeIn(event.text) !== null;
}

/** An edit may lack the mention or the quote that addressed its message, and counts all the same. */
async function isOverheardEdit({ db }: Core, channelId: string, event: ChannelEvent): Promise<boolean> {
  if (event.kind !== "message" || event.addressed || codeIn(event.text) !== null) return false;
  return !(await isKnownMessage(db, channelId, event));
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

function rowOf(channelId: string, event: ChannelEvent): NewEvent {
  const identity = { channelId, eventDigest: digestOf(event.id) };
  if (event.kind === "ignored")
    return { ...identity, outcome: "REJECTED", reason: event.reason, address: event.sender };
  const version = event.kind === "message" && versionOf(channelId, event);
  return { ...identity, outcome: "HELD", reason: QUEUED, body: event, ...queueOf(channelId, event), ...version };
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
      return from(event.address, event.chat);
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
