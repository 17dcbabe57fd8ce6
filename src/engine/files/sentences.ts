import { labelIn } from "../../language/labels.ts";
import { wordingFor } from "../../language/speak.ts";
import { LIMITS, MIB } from "../../vocabulary/limits.ts";
import type { Reader } from "../core.ts";
import type { StoredFile } from "./files.ts";

/** Why a file that is not READY cannot be read. `channelId` is where it was sent. */
export function whyMissing(
  { failure }: Pick<StoredFile, "failure">,
  { channelId, locale }: { channelId: string | null; locale: string },
  { fileLimits: { fileBytes }, catalog }: Pick<Reader, "fileLimits" | "catalog">,
): string {
  const { files } = wordingFor(locale);
  const channel = channelId ? catalog.current.find(channelId) : undefined;
  switch (failure) {
    case null:
      return files.fetching;
    case "TOO_LARGE":
      return channel?.downloadBytesMax && channel.downloadBytesMax < fileBytes
        ? files.tooLargeOn(labelIn(locale, channel), Math.floor(channel.downloadBytesMax / MIB))
        : files.tooLarge(fileBytes / MIB);
    case "OVER_QUOTA":
      return files.overQuota;
    case "TOO_MANY":
      return files.tooMany(LIMITS.filesOfMessage);
    case "UNAVAILABLE":
      return files.unavailable;
  }
}
