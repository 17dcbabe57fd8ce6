import { sql } from "kysely";
import { fromNow, NOW } from "../../db/sql.ts";
import { after, HOUR_MS, MINUTE_MS } from "../../util/time.ts";
import type { Tx } from "../core.ts";
import { isAddressOf } from "../people/addresses.ts";
import { recordBlockedCode } from "../people/code-status.ts";
import type { TypedCode } from "../people/link-codes.ts";
import { beginLink, endLink, spendCode } from "../people/links.ts";
import { personChanged } from "../people/people.ts";
import { dropWaitingEvents, senderDigestOf } from "../people/senders.ts";
import { markKnown } from "../people/sign-ins.ts";
import { type InboundMessage, sendNotice } from "./inbound-message.ts";
import { tellOtherChats, tellReplacedChat } from "./link-notices.ts";
import { findLink, type Link, lockLink, recordInbound } from "./links.ts";
import { accepted, type EventOutcome } from "./outcome.ts";
import { rememberSignature } from "./own-words.ts";
import { claimWarning } from "./rare-notices.ts";

const WRONG_CODES_PER_HOUR = 5;

/** Links the sender to whoever asked for the code. Null if the message is no code after all, but a sentence. */
export async function handleLinkCode(tx: Tx, message: InboundMessage, code: TypedCode): Promise<EventOutcome | null> {
  const { channel, event } = message;
  const senderDigest = senderDigestOf(channel.id, event.sender);
  const present = await findLink(tx, channel.id, { address: event.sender });
  const blockedUntil = await codesBlockedUntil(tx, senderDigest);
  if (blockedUntil) {
    // A right code is ignored too, and answered in the same way, or guessing could go on.
    if (present && !code.isCertain) return null;
    await recordBlockedCode(tx, channel.id, code.hash, blockedUntil);
    await askToWait(tx, message, present, blockedUntil);
    return accepted(present?.ownerId ?? null, "too_many_codes");
  }
  const asker = await lockLink(tx, channel.id, { codeHash: code.hash });
  // `storeEvents` has already expired a code that was posted in a group, so such a code is never live here.
  if (!asker || (event.personal && !asker.isCodeLive)) {
    await countWrongCode(tx, senderDigest);
    if (present && !code.isCertain) return null;
    await sendNotice(tx, message, present, (notices) => notices.wrongCode);
    return accepted(present?.ownerId ?? null, "wrong_code");
  }

  const key = { ownerId: asker.ownerId, channelId: channel.id };
  const sender = { address: event.sender, route: event.route };
  if (event.personal && asker.codeAddress !== null && !isAddressOf(sender, asker.codeAddress)) {
    // The code stays live for the person whom it was meant for.
    await countWrongCode(tx, senderDigest);
    await sendNotice(tx, message, present, (notices) => notices.invitationForOther);
    return accepted(asker.ownerId, "wrong_sender");
  }
  if (event.personal && present && present.ownerId !== asker.ownerId) {
    await sendNotice(tx, message, present, (notices) => notices.addressTaken);
    return accepted(asker.ownerId, "address_taken");
  }
  await spendCode(tx, key);
  if (!event.personal) return accepted(asker.ownerId, "code_in_group");
  // Waiting pushes are decided only once the new address is in place, so they go to the new address.
  if (asker.address !== event.sender) {
    await dropWaitingEvents(tx, channel.id, asker.address);
    await endLink(tx, key, "REPLACED");
    await beginLink(tx, key, asker.codeIsInvitation ? "INVITATION" : "OWN_CODE");
    await tellReplacedChat(tx, asker);
    if (asker.codeIsInvitation) await tellOtherChats(tx, message, asker);
  }
  await recordInbound(tx, message, asker);
  await rememberSignature(tx, message, asker);
  await markKnown(tx.db, asker.ownerId);
  await sendNotice(tx, message, asker, (notices) => notices.linked(asker.codeAccount ?? asker.ownerId));
  await personChanged(tx, asker.ownerId);
  return accepted(asker.ownerId, "linked");
}

const RECENT_WRONG_CODES = sql`array(select at from unnest(stranger.wrong_codes_at) at where at > ${fromNow(-HOUR_MS)})`;

/** When the sender may try again, if they have sent too many wrong codes in the last hour. */
async function codesBlockedUntil(tx: Tx, senderDigest: string): Promise<Date | undefined> {
  const { rows } = await sql<{ at: Date }>`
    select at from stranger, unnest(${RECENT_WRONG_CODES}) at where sender_digest = ${senderDigest}
    order by at desc offset ${WRONG_CODES_PER_HOUR - 1} limit 1`.execute(tx.db);
  return rows[0] && after(rows[0].at, HOUR_MS);
}

async function askToWait(tx: Tx, message: InboundMessage, link: Link | undefined, until: Date): Promise<void> {
  const now = await claimWarning(tx, message);
  if (!now) return;
  const minutes = Math.max(1, Math.ceil((until.getTime() - now.getTime()) / MINUTE_MS));
  await sendNotice(tx, message, link, (notices) => notices.tooManyCodes(minutes));
}

async function countWrongCode(tx: Tx, senderDigest: string): Promise<void> {
  await tx.db
    .insertInto("stranger")
    .values({ senderDigest, wrongCodesAt: sql`array[${NOW}]` })
    .onConflict((conflict) =>
      conflict.column("senderDigest").doUpdateSet({ wrongCodesAt: sql`${RECENT_WRONG_CODES} || ${NOW}`, seenAt: NOW }),
    )
    .execute();
}
