import { type Drafting, hasAnswered, spellCommands, type Transport } from "../kit/index.ts";
import { type ApiSettings, callSlack } from "./api.ts";
import { CatchUp } from "./catch-up.ts";
import { chatUrlOf, check, warnings } from "./check.ts";
import { download, FILE_SUPPORT, sendFile } from "./files.ts";
import { lookUp } from "./look-up.ts";
import { buttonsFit, edit, remove, sendText } from "./outbound.ts";
import { payloadReader } from "./payloads.ts";
import { render } from "./render.ts";
import { SocketMode } from "./socket-mode.ts";
import { TypingStatus } from "./typing-status.ts";
import { receive } from "./webhook.ts";

/** Slack allows a workspace about 50 edits a minute. Drafts leave some of them for answers and corrections. */
const DRAFTING: Drafting = { style: "inPlace", gapMs: 1500, sharedEditsPerMinute: 40 };

/** Events come by webhook with `signingSecret`, by Socket Mode with `appToken`, and either way with both. */
interface SlackSettings extends ApiSettings {
  readonly signingSecret: string | undefined;
  readonly appToken: string | undefined;
}

export function slackTransport({ signingSecret, appToken, ...api }: SlackSettings): Transport {
  const typing = new TypingStatus(api);
  const catchUp = new CatchUp(api);
  const readPayload = payloadReader(api, typing);
  const socketMode =
    appToken === undefined
      ? undefined
      : new SocketMode(api, appToken, { readPayload, onReconnect: () => catchUp.rounds.hurry() });
  let chatUrl: string | null = null;

  return {
    render,
    spellCommands,
    send(outbound, signal) {
      const [file] = outbound.files ?? [];
      typing.follow(outbound);
      return file ? sendFile(api, outbound.to, file, signal) : sendText(api, outbound, signal);
    },
    ping: async (_to, signal) => hasAnswered(await callSlack(api, "auth.test", {}, signal)),
    lookUp: (outbound, since, signal) => lookUp(api, outbound, since, signal),
    files: () => FILE_SUPPORT,
    download: (source, signal) => download(api, source, signal),
    buttons: () => ({ fit: buttonsFit }),
    canEdit: () => true,
    edit(ts, outbound, signal) {
      typing.follow(outbound);
      return edit(api, ts, outbound, signal);
    },
    remove: (ts, to, signal) => remove(api, ts, to, signal),
    drafting: ({ branch }) => ({ ...DRAFTING, keepsTyping: branch !== null }),
    showTyping: (to, signal) => typing.show(to, signal),
    ...(signingSecret !== undefined && { receive: (request) => receive(readPayload, signingSecret, request) }),
    ...(socketMode && { poll: (cursor, signal) => socketMode.poll(cursor, signal) }),
    catchUp: (cursor, signal, chatAfter) => catchUp.rounds.next(cursor, signal, chatAfter),
    async linkUrl() {
      chatUrl ??= await chatUrlOf(api);
      return chatUrl;
    },
    check: (signal) => check(api, appToken, signal),
    warnings: (signal) => warnings(api, signal),
    async close() {
      socketMode?.close();
      await typing.leaveAll();
    },
  };
}
