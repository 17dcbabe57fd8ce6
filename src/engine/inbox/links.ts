import assert from "node:assert";
import { type RawBuilder, sql } from "kysely";
import type { Row } from "../../db/database.ts";
import { tryLockOf } from "../../db/locks.ts";
import { NOW } from "../../db/sql.ts";
import { lookup, type Statement, statement } from "../../db/statements.ts";
import { after, earliest } from "../../util/time.ts";
import type { Tx } from "../core.ts";
import { recordEvent } from "../events/record.ts";
import { hasRecentWaitOf } from "../questions/chat-history.ts";
import { lockPerson, takeLock } from "../transactions/locks.ts";
import { hasTooManyWaitingOf } from "../turns/enqueue.ts";
import type { InboundMessage } from "./inbound-message.ts";

/** What is under way for a link's owner. For most messages all of it is false, and saves a statement each. */
interface UnderWay {
  readonly hasRecentWait: boolean;
  readonly hasTooManyWaiting: boolean;
  readonly hasWaitingLane: boolean;
}

export type Link = Row<"personChannel"> &
  Pick<Row<"person">, "locale" | "hasLocale"> &
  UnderWay & { readonly isCodeLive: boolean };

type LinkName = { address: string } | { chat: string } | { codeHash: string };

/** Keeps anyone from linking these addresses until the transaction ends. Take this lock before any person's. */
export async function lockAddresses(tx: Tx, channelId: string, addresses: readonly string[]): Promise<void> {
  for (const address of addresses.toSorted()) await takeLock(tx, "address", `${channelId}:${address}`);
}

/** A lookup of `columns` for the link that has a name on a channel. */
function linkLookup<Found>(
  columns: RawBuilder<unknown>,
): (tx: Tx, channelId: string, name: LinkName) => Promise<Found | undefined> {
  const by = (column: string): Statement<{ channelId: string; value: string }, Found> =>
    lookup(
      { channelId: "text", value: "text" },
      sql`select ${columns} from person_channel join person on person.id = owner_id
        where channel_id = "channelId" and ${sql.ref(column)} = item.value`,
    );
  const lookups = { address: by("address"), chat: by("chat"), codeHash: by("code_hash") };
  return async (tx, channelId, name) => {
    const [[kind, value]] = Object.entries(name) as [[keyof typeof lookups, string]];
    return (await lookups[kind](tx.db, { channelId, value }))[0];
  };
}

const OWNER = sql<string>`person.id`;

export const findLink = linkLookup<Link>(sql`
  person_channel.*, locale, has_locale, (code_expires_at > ${NOW}) is true as is_code_live,
  ${hasRecentWaitOf(OWNER)} as has_recent_wait, ${hasTooManyWaitingOf(OWNER)} as has_too_many_waiting,
  exists (select from lane where owner_id = ${OWNER} and due_at is not null) as has_waiting_lane`);

const tryLockOwner = linkLookup<Pick<Link, "ownerId"> & { isHeld: boolean }>(
  sql`owner_id, ${tryLockOf("person", OWNER)} as is_held`,
);

/** Takes the lock of the link's owner, and then reads the link. */
export async function lockLink(tx: Tx, channelId: string, name: LinkName): Promise<Link | undefined> {
  const owner = await tryLockOwner(tx, channelId, name);
  if (!owner) return undefined;
  if (!owner.isHeld) await lockPerson(tx, owner.ownerId);
  return findLink(tx, channelId, name);
}

interface Inbound extends Pick<Link, "ownerId" | "channelId" | "address" | "chat" | "route"> {
  readonly position: number;
  readonly receivedAt: Date;
  readonly writtenAt: Date;
  readonly opensWindow: boolean;
}

const updateLink = statement<Inbound, { now: Date }>(
  {
    ownerId: "text",
    channelId: "text",
    address: "text",
    chat: "text",
    route: "jsonb",
    position: "bigint",
    receivedAt: "timestamptz",
    writtenAt: "timestamptz",
    opensWindow: "bool",
  },
  (item) => sql`
    with ${item} update person_channel set health = 'LINKED', address = item.address, chat = item.chat, route = item.route,
      last_inbound_at = "receivedAt", window_opened_at = greatest(window_opened_at, "writtenAt"),
      last_inbound_position = greatest(last_inbound_position, item.position),
      reopen_asked = reopen_asked and not "opensWindow"
    from item where owner_id = "ownerId" and channel_id = "channelId"
    returning index, clock_timestamp() as now`,
);

/**
 * Records what a message proves about its sender's link. Only a personal chat says where pushes can go. Returns whether
 * that can change a decision, which for most messages it cannot.
 */
export async function recordInbound(
  tx: Tx,
  { channel, event, position, receivedAt }: InboundMessage,
  link: Link,
): Promise<boolean> {
  const key = { ownerId: link.ownerId, channelId: channel.id };
  if (!event.personal) {
    if (link.health !== "UNDETERMINED") return false;
    await tx.db
      .updateTable("personChannel")
      .set({ health: "LINKED" })
      .where((where) => where.and(key))
      .execute();
    return true;
  }
  // A provider may hand a message in days late, and the provider's window runs from when the person wrote.
  const writtenAt = earliest(receivedAt, event.sentAtMs === undefined ? null : new Date(event.sentAtMs));
  const opensWindow = after(writtenAt, channel.windowMs ?? 0) > receivedAt;
  const { sender: address, chat, route } = event;
  const [updated] = await updateLink(tx.db, {
    ...key,
    address,
    chat,
    route,
    position,
    receivedAt,
    writtenAt,
    opensWindow,
  });
  assert(updated, "a locked person keeps their link");
  if (link.health === "REJECTED" && link.address === address)
    await recordEvent(tx, { type: "link.created", ...key, linkId: link.linkId, how: "RESTORED" });
  const { windowMs } = channel;
  const wasClosed = windowMs !== null && (!link.windowOpenedAt || after(link.windowOpenedAt, windowMs) <= updated.now);
  return wasClosed || link.health !== "LINKED" || link.address !== address || link.chat !== chat;
}
