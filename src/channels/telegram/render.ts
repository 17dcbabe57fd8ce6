import { HTML, type Part, type Reply, renderParts } from "../kit/index.ts";

/** Telegram is reported to drop, without an error, the formatting after this many entities of a message. */
const ENTITIES_MAX = 100;

/** For `parse_mode: "HTML"`. */
export function render(reply: Reply): Part[] {
  return renderParts(reply, { dialect: HTML, limit: 4096, markupLoad: entityLoad });
}

/** The length of the markup does not count, only the number of its entities. */
function entityLoad(html: string): number {
  return (html.match(/<\//g)?.length ?? 0) / ENTITIES_MAX;
}
