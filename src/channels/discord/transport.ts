import { type Drafting, hasAnswered, MINUTE_MS, spellCommands, type Transport } from "../kit/index.ts";
import { Api } from "./api.ts";
import { check, profileUrlOf, warnings } from "./check.ts";
import { download, FILE_SUPPORT } from "./files.ts";
import { Gateway } from "./gateway.ts";
import { historyRounds, lookUp } from "./history.ts";
import { BUTTON_SUPPORT, edit, remove, send, showTyping } from "./outbound.ts";
import { render } from "./render.ts";

/** Discord says only that it remembers a nonce for "a few minutes". After this time, the history is asked. */
const NONCE_MS = 2 * MINUTE_MS;
/** An edit notifies nobody, so the answer must be a new message. */
const DRAFTING: Drafting = { style: "silent", gapMs: 1500, sharedEditsPerMinute: 600 };

export function discordTransport(apiUrl: string, token: string): Transport {
  const api = new Api(apiUrl, token);
  const history = historyRounds(api);
  const gateway = new Gateway(api, () => history.hurry());
  return {
    render,
    spellCommands,
    send: (outbound, signal) => send(api, outbound, signal),
    idempotentForMs: NONCE_MS,
    lookUp: (outbound, since, signal) => lookUp(api, outbound, since, signal),
    looksUpByText: true,
    ping: async (_to, signal) => hasAnswered(await api.get("/users/@me", signal)),
    files: () => FILE_SUPPORT,
    download: (source, signal) => download(api, source, signal),
    buttons: () => BUTTON_SUPPORT,
    canEdit: () => true,
    edit: (id, outbound, signal) => edit(api, id, outbound, signal),
    remove: (id, to, signal) => remove(api, id, to, signal),
    drafting: () => DRAFTING,
    showTyping: (to, signal) => showTyping(api, to, signal),
    poll: (cursor, signal) => gateway.poll(cursor, signal),
    catchUp: (cursor, signal, chatAfter) => history.next(cursor, signal, chatAfter),
    linkUrl: () => profileUrlOf(api),
    check: (signal) => check(api, signal),
    warnings: (signal) => warnings(api, signal),
    close: async () => gateway.close(),
  };
}
