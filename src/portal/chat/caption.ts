import { PORTAL } from "../../vocabulary/portal.ts";
import type { MessageFragment } from "../generated/graphql.ts";

/** A line in brackets that opens a quotation, such as "[Forwarded]", names no file. */
const LEADING_MARKS = /^(?:\[.*\](?:\n(?!>)|$))*/;

/**
 * A message from a channel opens with a line such as "[Photo]" for each file, for assistants that read only text. The
 * page shows the files themselves. If there are other such lines too, it cannot tell which is which, and all stay.
 */
export function captionOf({ text, via, attachments }: Pick<MessageFragment, "text" | "via" | "attachments">): string {
  const [marks = ""] = LEADING_MARKS.exec(text) ?? [];
  const namesFiles = (via ?? PORTAL) !== PORTAL && marks.trimEnd().split("\n").length === attachments.length;
  return namesFiles ? text.slice(marks.length) : text;
}
