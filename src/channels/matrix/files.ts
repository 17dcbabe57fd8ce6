import { z } from "zod";
import { type Download, isRefusal, kindOfMedia, maybe, type OutboundFile, rawBody } from "../kit/index.ts";
import { type Account, type Answer, asNotSent, path } from "./account.ts";

/** Nothing in it can lead a download to another path. */
const MEDIA_ADDRESS = /^mxc:\/\/([\w[][\w.:[\]-]{0,254})\/([\w-]{1,255})$/;
/** Other images, such as SVG, would be blank in the apps. */
const SHOWN_IMAGE = /^image\/(png|jpeg|gif|webp)$/;

const limitsSchema = z.object({ "m.upload.size": maybe(z.number()) });
const uploadedSchema = z.object({ content_uri: z.string() });

/** Uploads the file, which shows nothing yet, and gives the content of its message. */
export async function upload(account: Account, file: OutboundFile, signal: AbortSignal): Promise<Answer<object>> {
  // Synapse hangs up on an upload that is too large, which would look like an outage.
  const limits = await account.call("GET", "/client/v1/media/config", limitsSchema, { signal });
  if (limits.kind === "result" && file.size > (limits.result["m.upload.size"] ?? file.size))
    return { kind: "fileRefused", detail: "The file is larger than the homeserver allows" };

  const { name, contentType: mimetype, size, width: w, height: h } = file;
  const request = { query: { filename: name }, body: rawBody(file), signal };
  const answer = await account.call("POST", "/media/v3/upload", uploadedSchema, request);
  if (answer.kind !== "result") return isRefusal(answer) ? { ...answer, kind: "fileRefused" } : asNotSent(answer);
  const info = { mimetype, size, ...(w && h && { w, h }) };
  return { kind: "result", result: { msgtype: msgtypeOf(mimetype), body: name, url: answer.result.content_uri, info } };
}

function msgtypeOf(mediaType: string): string {
  const kind = kindOfMedia(mediaType);
  if (kind === "audio" || kind === "video") return `m.${kind}`;
  return SHOWN_IMAGE.test(mediaType) ? "m.image" : "m.file";
}

/** Always through the account's own homeserver, whichever server the address names. */
export async function download(account: Account, address: string | undefined, signal: AbortSignal): Promise<Download> {
  const [, server, id] = MEDIA_ADDRESS.exec(address ?? "") ?? [];
  if (!server || !id) return { kind: "refused", detail: "The file has no address at a homeserver" };
  return account.download(path`/client/v1/media/download/${server}/${id}`, signal);
}
