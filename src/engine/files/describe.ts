import { fileTypeFromBuffer, supportedMimeTypes } from "file-type";
import { imageSize } from "image-size";
import { extension, lookup } from "mime-types";
import type { AttachmentKind } from "../../db/generated/kysely.ts";
import { cleanName } from "./names.ts";

/** How much of a file's start `describe` needs. A photo's dimensions can lie behind a lot of metadata. */
export const HEAD_BYTES = 256 * 1024;

export const UNKNOWN_TYPE = "application/octet-stream";
/** What HTTP clients send when they were told no type. */
const DEFAULT_TYPES = [UNKNOWN_TYPE, "application/x-www-form-urlencoded"];
/** Formats that others are built on. Only the sender can say which of those a file is. */
const CONTAINER_TYPES = ["application/zip", "application/x-cfb", "application/xml"];
/** Where the registered ending is one that many programs do not know. */
const USUAL_ENDINGS: Readonly<Record<string, string>> = {
  "audio/mpeg": "mp3",
  "audio/ogg": "ogg",
  "audio/webm": "webm",
};
const MEASURED_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** What the sender says about a file, which proves nothing. */
export interface Declared {
  readonly name?: string | null;
  readonly contentType?: string | null;
  readonly isVoice?: boolean;
}

export interface Description {
  readonly kind: AttachmentKind;
  readonly name: string;
  readonly contentType: string;
  readonly width?: number;
  readonly height?: number;
}

/** Describes a file by its first bytes, and by its sender's word only where those show nothing. */
export async function describe(head: Buffer, declared: Declared): Promise<Description> {
  const contentType = reconcile(await sniff(head), declaredType(declared), declared);
  return { ...describeAs(contentType, declared), ...dimensionsOf(head, contentType) };
}

/** Describes a file whose bytes have not come. `kind` is what its provider takes it for. */
export function describeUnseen(declared: Declared, kind?: AttachmentKind | null): Description {
  return describeAs(declaredType(declared), declared, kind);
}

function describeAs(contentType: string, { name, isVoice }: Declared, knownKind?: AttachmentKind | null): Description {
  const kind = isVoice ? "VOICE" : (knownKind ?? kindOf(contentType));
  const ending = contentType !== UNKNOWN_TYPE && (USUAL_ENDINGS[contentType] ?? extension(contentType));
  const standIn = ending ? `${kind.toLowerCase()}.${ending}` : kind.toLowerCase();
  return { kind, contentType, name: cleanName(name ?? "") || standIn };
}

async function sniff(head: Buffer): Promise<string | undefined> {
  const type = bareType((await fileTypeFromBuffer(head).catch(() => undefined))?.mime);
  // Some signatures also begin texts: "BMW…" passes for a bitmap, and UTF-16's byte order mark for MPEG audio.
  const isText = head.every((byte) => byte > 8) || (head[0] === 0xff && head[1] === 0xfe);
  return type && kindOf(type) !== "FILE" && isText ? undefined : type;
}

function reconcile(sniffed: string | undefined, claimed: string, { isVoice }: Declared): string {
  const wouldShow = kindOf(claimed) !== "FILE" || claimed === "application/pdf";
  if (!sniffed) return wouldShow && supportedMimeTypes.has(claimed) ? UNKNOWN_TYPE : claimed;
  if (CONTAINER_TYPES.includes(sniffed)) return wouldShow || claimed === UNKNOWN_TYPE ? sniffed : claimed;
  // MP4 and WebM begin alike with and without a picture.
  return isVoice || kindOf(claimed) === "AUDIO" ? sniffed.replace(/^video\/(?=mp4|webm)/, "audio/") : sniffed;
}

function declaredType({ name, contentType }: Declared): string {
  const type = bareType(contentType);
  if (type && !DEFAULT_TYPES.includes(type)) return type;
  return (name?.includes(".") && lookup(name.trim())) || UNKNOWN_TYPE;
}

/** Without parameters, and undefined if it is no media type. */
function bareType(type: string | null | undefined): string | undefined {
  return /^\s*([\w.+-]{1,100}\/[\w.+-]{1,100})\s*(;|$)/.exec(type ?? "")?.[1]?.toLowerCase();
}

function kindOf(contentType: string): AttachmentKind {
  // An SVG can hold a script, so it is never shown as an image.
  if (contentType.startsWith("image/") && !contentType.endsWith("+xml")) return "IMAGE";
  if (contentType.startsWith("audio/")) return "AUDIO";
  return contentType.startsWith("video/") ? "VIDEO" : "FILE";
}

function dimensionsOf(head: Buffer, contentType: string): Pick<Description, "width" | "height"> {
  if (!MEASURED_TYPES.includes(contentType)) return {};
  try {
    const { width, height, orientation = 1 } = imageSize(head);
    if (Math.max(width, height) >= 2 ** 31) return {};
    // From 5 on, EXIF's orientations show the picture on its side.
    return orientation >= 5 ? { width: height, height: width } : { width, height };
  } catch {
    return {}; // The image is damaged, and still a file.
  }
}
