import { sql } from "kysely";
import type { Row } from "../../db/database.ts";
import type { Follows } from "../../db/json-columns.ts";
import type { Reader } from "../core.ts";
import type { AmendmentFacts } from "../push/facts.ts";
import type { ThreadChannelState } from "./load-state.ts";
import { MAY_HAVE_ARRIVED } from "./outbound.ts";
import { whatItFollows } from "./previous-reply.ts";

/** What a chat has of one reply: the reply's own messages or its digest, and the corrections that followed. */
export interface ReplyCopy {
  /** Null if nothing has reached a chat or is on its way. Empty once the link has ended. */
  readonly chat: string | null;
  /** The provider's ids of the messages, or null if some message has no id by which it could be changed. */
  readonly providerIds: readonly string[] | null;
  /** Those of them that show files and no text, which a correction leaves alone. */
  readonly fileMessageIds: readonly string[];
  /** The newest version of the reply's text that the chat has. */
  readonly editCount: number;
  /** Whose reply stood above the copy's first message. */
  readonly follows: Follows;
}

/** A faulty provider has given another reply's message in the chat the same id, so a change could hit that message. */
const IS_ID_SHARED = sql<boolean>`exists (
  select from outbound twin where twin.provider_id = outbound.provider_id and twin.chat = outbound.chat
    and twin.channel_id = outbound.channel_id
    and (select message_id from delivery other where other.id = twin.delivery_id) <> delivery.message_id)`;

const FOLLOWS = whatItFollows({
  chatKey: sql`chat_key(delivery.channel_id, own.chat)`,
  ownerId: sql`delivery.owner_id`,
  threadId: sql`delivery.thread_id`,
  assistantId: sql`delivery.assistant_id`,
  position: sql`own.position`,
});

export async function loadCopy(reader: Reader, messageId: string, laneId: string): Promise<ReplyCopy> {
  const parts = await reader.db
    .selectFrom("delivery")
    // A folded reply is in the first part of its digest.
    .innerJoin("outbound", (join) =>
      join.on(
        sql<boolean>`delivery_id = any(array[delivery.id, digest_id]) and (delivery_id = delivery.id or part = 0)`,
      ),
    )
    .select(["chat", "providerId"])
    .select(sql<boolean>`is_digest or delivery_id <> delivery.id`.as("isDigest"))
    .select(sql<number>`case when delivery_id = delivery.id then edit_count else 0 end`.as("editCount"))
    .select(IS_ID_SHARED.as("isIdShared"))
    .select(sql<Follows>`(select ${FOLLOWS} from (select outbound.chat, outbound.position) own)`.as("follows"))
    .select(sql<boolean | null>`operation ? 'fileIds' and operation ->> 'plain' = ''`.as("isFilesAlone"))
    .where((where) => where.and({ messageId, laneId }))
    .where("kind", "<>", "RETRACTION")
    .where(MAY_HAVE_ARRIVED)
    .orderBy("seq")
    .orderBy("part")
    .execute();
  const chat = parts.at(-1)?.chat ?? null;
  const inChat = parts.filter((part) => part.chat === chat);
  // A digest's message also tells of other replies, so it is never replaced or deleted.
  const providerIds = inChat.flatMap(({ providerId, isDigest, isIdShared }) =>
    providerId && !isDigest && !isIdShared ? providerId : [],
  );
  return {
    chat,
    providerIds: providerIds.length === inChat.length ? [...new Set(providerIds)] : null,
    fileMessageIds: inChat.flatMap(({ providerId, isFilesAlone }) => (providerId && isFilesAlone ? providerId : [])),
    editCount: Math.max(0, ...inChat.map((part) => part.editCount)),
    follows: inChat[0]?.follows ?? "ownThread",
  };
}

interface Amendment extends Pick<Row<"delivery">, "inPlaceRefused"> {
  readonly kind: AmendmentFacts["kind"];
  /** Of the reply's present text. */
  readonly editCount: number;
}

export function amendmentFacts(amendment: Amendment, copy: ReplyCopy, state: ThreadChannelState): AmendmentFacts {
  const { kind, editCount } = amendment;
  const isCurrent = kind === "CORRECTION" && copy.editCount >= editCount;
  const age = isCurrent ? "current" : "outdated";
  return {
    kind,
    copy: copy.chat === null ? "none" : age,
    isSameChat: copy.chat === null || copy.chat === state.to?.chat,
    deletes: kind === "RETRACTION" && changeableIds(amendment, copy, state).length > 0,
  };
}

/** The copy's messages, if the provider can still edit or delete all of them. Otherwise none. */
export function changeableIds(
  { inPlaceRefused }: Pick<Amendment, "inPlaceRefused">,
  { providerIds }: ReplyCopy,
  { channel, to }: ThreadChannelState,
): readonly string[] {
  return (!inPlaceRefused && to && channel.transport?.canEdit?.(to) && providerIds) || [];
}
