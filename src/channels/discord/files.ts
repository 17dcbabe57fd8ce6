import { type Attachment, type Download, downloadFile, type FileSupport, isRefusal, MIB } from "../kit/index.ts";
import type { Api } from "./api.ts";
import { messageSchema } from "./messages.ts";

const BYTES_MAX = 10 * MIB;
const FILE_HOSTS = ["cdn.discordapp.com", "media.discordapp.net"];

export const FILE_SUPPORT: FileSupport = { accepts: ({ size }) => size <= BYTES_MAX };

/** A file's address is signed and expires, so each attempt reads its message again. The address needs no token. */
export async function download(
  api: Api,
  source: NonNullable<Attachment["source"]>,
  signal: AbortSignal,
): Promise<Download> {
  const answer = await api.get(`/channels/${source.channel}/messages/${source.message}`, signal);
  if (answer.kind !== "ok") return { kind: isRefusal(answer) ? "refused" : "down", detail: answer.detail };
  const message = messageSchema.safeParse(answer.json).data;
  const contents = message ? [message, ...message.message_snapshots.map((snapshot) => snapshot.message)] : [];
  const file = contents.flatMap(({ attachments }) => attachments).find(({ id }) => id === source.file);
  if (!file) return { kind: "refused", detail: "The message no longer has the file" };
  return downloadFile({ url: file.url, hosts: [api.url, ...FILE_HOSTS], signal });
}
