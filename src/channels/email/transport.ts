import {
  type ButtonSupport,
  type FileSupport,
  hasAnswered,
  MIB,
  MINUTE_MS,
  type Outbound,
  redact,
  type SendOutcome,
  type Transport,
} from "../kit/index.ts";
import { mailtoUrl } from "./buttons.ts";
import { check, warnings } from "./check.ts";
import { compose } from "./compose.ts";
import { Downloads } from "./download.ts";
import { Inbox } from "./inbox.ts";
import { messageIdOf } from "./message-ids.ts";
import { provenByDkim, vouchedForBy } from "./proof.ts";
import { render } from "./render.ts";
import { type EmailSettings, isAddress } from "./settings.ts";
import { submit } from "./smtp.ts";
import { addedWords } from "./text/added-words.ts";

/** Encoding adds over a third, and some receiving hosts take no more than 20 MB. */
const FILE_BYTES_MAX = 10 * MIB;
const FILE_SUPPORT: FileSupport = { accepts: ({ size }) => size <= FILE_BYTES_MAX, bytesWithText: FILE_BYTES_MAX };
const BUTTON_SUPPORT: ButtonSupport = { fit: () => true, needsNumbers: true };

export function emailTransport(settings: EmailSettings): Transport {
  const { smtp, imap, from, authservId } = settings;
  const prove = authservId ? vouchedForBy(authservId) : provenByDkim();
  const inbox = new Inbox(imap, { assistant: from, smtpHost: smtp.host, prove });
  const downloads = new Downloads(imap);
  return {
    timeoutMs: 10 * MINUTE_MS, // A mail server may take a minute for each step of a session.
    render,
    send: (outbound, signal) => send(settings, outbound, signal),
    ping: async (_to, signal) => hasAnswered(await submit(smtp, null, signal)),
    files: () => FILE_SUPPORT,
    download: (source, signal) => downloads.download(source, signal),
    buttons: () => BUTTON_SUPPORT,
    wordsAddedTo: addedWords,
    poll: (cursor, signal) => inbox.poll(cursor, signal),
    linkUrl: async (code) => mailtoUrl(from.address, { subject: `LINK ${code}`, body: `LINK ${code}` }),
    check: (signal) => check(settings, signal),
    warnings: (signal) => warnings(settings, signal),
    async close() {
      inbox.close();
      downloads.close();
    },
  };
}

async function send({ smtp, from }: EmailSettings, outbound: Outbound, signal: AbortSignal): Promise<SendOutcome> {
  const to = outbound.to.address;
  if (!isAddress(to)) return { kind: "addressRefused", detail: "Not an email address" };
  const outcome = await submit(smtp, { from: from.address, to, ...compose(outbound, from) }, signal);
  if (outcome.kind === "accepted")
    return { kind: "accepted", providerId: outcome.providerId ?? messageIdOf(outbound.key, from.address) };
  const detail = redact(outcome.detail, quotableIn(outbound));
  // Servers refuse a mail for its size or a file's type in many ways. Without its files, the text may still go.
  const mayBeFiles = outcome.kind === "messageRefused" && outbound.files?.length;
  return mayBeFiles ? { kind: "fileRefused", detail } : { ...outcome, detail };
}

/** What a spam filter names when it refuses a mail: its subject, a file, a link or a link's host. Observers read the refusal. */
function quotableIn({ thread, files = [], part }: Outbound): (string | undefined)[] {
  const links = part.plain.match(/\bhttps?:\/\/[^\s<>")]+/g) ?? [];
  const hosts = links.map((link) => URL.parse(link)?.hostname);
  return [thread?.title, ...files.map(({ name }) => name), ...links, ...hosts];
}
