import {
  HOUR_MS,
  hasAnswered,
  LINK_TIMEOUT_MS,
  type ModuleContext,
  SECOND_MS,
  spellCommands,
  type Transport,
} from "../kit/index.ts";
import { Account } from "./account.ts";
import { check, warnings } from "./check.ts";
import { download } from "./files.ts";
import { edit, remove, send, showTyping } from "./outbound.ts";
import { choicesOf } from "./reactions.ts";
import { render } from "./render.ts";
import type { Settings } from "./settings.ts";
import { Sync } from "./sync.ts";

/** Synapse knows a transaction's id for a day. */
const IDEMPOTENT_FOR_MS = 23 * HOUR_MS;
/** Each edit stays in the room's history, so there are fewer than the limit may allow. */
const DRAFT_GAP_MS = 2 * SECOND_MS;
/** The drafts of all replicas together take at most this part of the rate limit. */
const DRAFTS_SHARE = 1 / 3;

export function matrixTransport(settings: Settings, log: ModuleContext["log"]): Transport {
  const account = new Account(settings);
  const sync = new Sync(account, log);
  return {
    render,
    spellCommands,
    send: (outbound, signal) => send(account, outbound, signal),
    idempotentForMs: IDEMPOTENT_FOR_MS,
    ping: async (_to, signal) => hasAnswered(await account.whoAmI(signal)),
    poll: (cursor, signal) => sync.poll(cursor, signal),
    // The homeserver states its limit, so that is looked at with the upload.
    files: () => ({ accepts: ({ size }) => size > 0 }),
    download: ({ url }, signal) => download(account, url, signal),
    buttons: () => ({ needsNumbers: true, fit: (_part, buttons) => choicesOf(buttons).length > 0 }),
    canEdit: () => true,
    edit: (id, outbound, signal) => edit(account, id, outbound, signal),
    remove: (id, to, signal) => remove(account, id, to, signal),
    // In place, because a deleted draft would leave a "Message deleted" above every answer.
    drafting: () => ({
      style: "inPlace",
      gapMs: DRAFT_GAP_MS,
      sharedEditsPerMinute: 60 * settings.MATRIX_RATE_PER_SECOND * DRAFTS_SHARE,
      isPaused: !account.allowance.hasRoomFor("draft"),
    }),
    showTyping: (to, signal) => showTyping(account, to, signal),
    async linkUrl() {
      const own = await account.userId(AbortSignal.timeout(LINK_TIMEOUT_MS));
      return own.kind === "result" ? `https://matrix.to/#/${encodeURIComponent(own.result)}` : null;
    },
    check: (signal) => check(account, signal),
    warnings: (signal) => warnings(account, signal),
  };
}
