import { sql } from "kysely";
import { lookup } from "../../db/statements.ts";
import { visibleToAssistant } from "../access/access.ts";
import type { Tx } from "../core.ts";
import type { Thread } from "../threads/threads.ts";
import { RECENT_PUSHES_MAX } from "../turns/enqueue.ts";
import type { Link } from "./links.ts";

interface RecentPushQuery
  extends Pick<Link, "ownerId" | "channelId" | "lastInboundAt">,
    Pick<Thread, "id" | "assistantId"> {
  readonly chat: string;
}

const readRecentPushes = lookup<RecentPushQuery, { messageId: string }>(
  { ownerId: "text", channelId: "text", lastInboundAt: "timestamptz", id: "uuid", assistantId: "text", chat: "text" },
  sql`select recent.message_id from lane, lateral (
      select message_id, part.sent_at from delivery join outbound part on part.delivery_id = delivery.id and part.part = 0
      where lane_id = lane.id and part.chat = item.chat and part.state in ('SENT', 'DELIVERED', 'READ')
        and kind <> 'RETRACTION'
      order by seq desc limit ${sql.lit(RECENT_PUSHES_MAX)}) recent
    where lane.owner_id = "ownerId" and channel_id = "channelId" and thread_id <> item.id
      and (select ${visibleToAssistant(sql`"assistantId"`)} from thread where id = lane.thread_id)
      and last_sent_at > "lastInboundAt" and sent_at > "lastInboundAt"
    group by message_id order by max(sent_at) desc, message_id desc limit ${sql.lit(RECENT_PUSHES_MAX)}`,
);

/**
 * The replies of other threads that this chat got since the person last wrote, oldest first, among those that
 * `thread`'s assistant may see.
 * `link` must have been read before `recordInbound`, so that `lastInboundAt` is the previous message's.
 */
export async function recentPushIds(tx: Tx, link: Link, chat: string, { id, assistantId }: Thread): Promise<string[]> {
  const rows = await readRecentPushes(tx.db, { ...link, chat, id, assistantId });
  return rows.map((row) => row.messageId).reverse();
}
