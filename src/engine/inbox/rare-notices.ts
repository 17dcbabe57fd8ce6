import { sql } from "kysely";
import { fromNow, NOW } from "../../db/sql.ts";
import { DAY_MS, MINUTE_MS } from "../../util/time.ts";
import type { Tx } from "../core.ts";
import { senderDigestOf } from "../people/senders.ts";
import { type InboundMessage, sendNotice } from "./inbound-message.ts";
import type { Link } from "./links.ts";

// Notices about messages that are turned away. They are spaced out, so that nobody can make us send without limit.

const GAPS_MS = { toldAt: DAY_MS, warnedAt: 10 * MINUTE_MS };

export async function greetStranger(tx: Tx, message: InboundMessage): Promise<void> {
  if (!message.event.personal || message.channel.ignoresStrangers) return;
  if (await claimNotice(tx, message, "toldAt"))
    await sendNotice(tx, message, undefined, (notices) => notices.howToLink(tx.publicUrl));
}

export async function tellInboundIsOff(tx: Tx, message: InboundMessage, link: Link): Promise<void> {
  if (message.event.personal && (await claimWarning(tx, message)))
    await sendNotice(tx, message, link, (notices) => notices.inboundOff(tx.publicUrl));
}

/** The present time, if the sender may be warned again. */
export function claimWarning(tx: Tx, message: InboundMessage): Promise<Date | undefined> {
  return claimNotice(tx, message, "warnedAt");
}

async function claimNotice(
  tx: Tx,
  { channel, event }: InboundMessage,
  column: keyof typeof GAPS_MS,
): Promise<Date | undefined> {
  const told = { [column]: NOW, seenAt: NOW };
  const claimed = await tx.db
    .insertInto("stranger")
    .values({ senderDigest: senderDigestOf(channel.id, event.sender), ...told })
    .onConflict((conflict) =>
      conflict
        .column("senderDigest")
        .doUpdateSet(told)
        .where(sql<boolean>`(${sql.ref(`stranger.${column}`)} > ${fromNow(-GAPS_MS[column])}) is not true`),
    )
    .returning("seenAt")
    .executeTakeFirst();
  return claimed?.seenAt;
}
