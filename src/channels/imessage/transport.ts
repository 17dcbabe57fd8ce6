import { type Accepted, MINUTE_MS, type Outbound, pause, SECOND_MS, type Transport } from "../kit/index.ts";
import type { BlueBubbles } from "./bluebubbles.ts";
import { catchUp, type Position, position } from "./catch-up.ts";
import { findProblems, findWarnings } from "./check.ts";
import { download, FILE_SUPPORT, isListedAs, safeNameOf } from "./files.ts";
import { type Message, withoutPlaceholders } from "./message.ts";
import { render } from "./render.ts";
import { receive } from "./webhook.ts";

const POLL_PAUSE_MS = 15 * SECOND_MS;
const LINK_TIMEOUT_MS = 5 * SECOND_MS; // A person is waiting for their link code.

export function iMessageTransport(server: BlueBubbles, webhookSecret: string): Transport {
  const createdMs = Date.now();
  return {
    timeoutMs: 10 * MINUTE_MS, // A Mac may take minutes over one text.
    render,
    send: ({ to, key, part, files: [file] = [] }, signal) =>
      file
        ? server.sendFile(to.chat, key, safeNameOf(file), file, signal)
        : server.sendText(to.chat, key, part.plain, signal),
    lookUp: (outbound, since, signal) => lookUp(server, outbound, since, signal),
    looksUpByText: true,
    ping: (_to, signal) => server.ping(signal),
    files: () => FILE_SUPPORT,
    download: (source, signal) => download(server, source, signal),
    receive: (request) => receive(request, server, webhookSecret),
    // BlueBubbles never repeats a webhook, so a poll finds the messages whose webhooks were missed.
    async poll(cursor, signal) {
      // Stored before the Mac is first asked, so that nothing is lost if it is away and this replica restarts.
      if (cursor === null)
        return {
          events: [],
          cursor: JSON.stringify({ beganMs: createdMs, last: null, fileless: [], editable: [] } satisfies Position),
        };
      const found = await catchUp(server, position.parse(JSON.parse(cursor)), signal);
      if (found) return { events: found.events, cursor: JSON.stringify(found.position) };
      await pause(POLL_PAUSE_MS, signal);
      return { events: [], cursor };
    },
    async linkUrl(code) {
      const address = await server.ownAddress(AbortSignal.timeout(LINK_TIMEOUT_MS)).catch(() => undefined);
      return address ? `sms:${address}&body=${encodeURIComponent(`LINK ${code}`)}` : null;
    },
    check: (signal) => findProblems(server, webhookSecret, signal),
    warnings: async () => findWarnings(server.url),
  };
}

/**
 * The server forgets our key when a send ends, so the text or the file's name is all there is to go by. `since` gets no
 * allowance for the Mac's clock: an earlier reply with the same text could then pass for this reply, which would be lost.
 */
async function lookUp(
  server: BlueBubbles,
  outbound: Outbound,
  since: Date,
  signal: AbortSignal,
): Promise<Accepted | null> {
  const rows = await server.messagesIn(outbound.to.chat, since.getTime(), signal);
  const found = rows.find((row) => row.isFromMe && !row.error && shows(row, outbound));
  return found ? { kind: "accepted", providerId: found.guid } : null;
}

function shows({ text, attachments }: Message, { part, files: [file] = [] }: Outbound): boolean {
  if (file) return attachments?.some(({ transferName }) => isListedAs(file, transferName ?? "")) ?? false;
  const wording = (text: string): string => withoutPlaceholders(text).normalize().replace(/\s+/g, " ");
  return wording(text ?? "") === wording(part.plain);
}
