import type { ChannelEvent, MessageEvent } from "../../channels/kit/events.ts";
import { storableJson, truncate } from "../../util/text.ts";
import { LIMITS } from "../../vocabulary/limits.ts";

/** Ids end up in indexes, whose rows hold about 2,700 bytes. A gateway's 300 characters take up to 1,200. */
const ID_BYTES_MAX = 1200;
const ROUTE_BYTES_MAX = 8192;
const QUOTED_MAX = 50;
const ATTACHMENTS_MAX = 100;
const EXCERPTS_MAX = 20;
/** The end of the year 9999. */
const TIME_MS_MAX = 253_402_300_799_999;

/**
 * Makes an event safe to store and to handle, whatever its provider put into it. Text that is too long is cut. An id
 * cannot be cut without naming something else, so an event with an oversized id is only recorded, as ignored.
 */
export function sanitizeEvent(raw: ChannelEvent): ChannelEvent {
  const event: ChannelEvent = JSON.parse(storableJson(raw));
  const isOversized =
    !idsOf(event).every(fitsIndex) ||
    (event.kind === "message" && Buffer.byteLength(JSON.stringify(event.route)) > ROUTE_BYTES_MAX);
  if (isOversized) return { kind: "ignored", id: event.id, reason: "oversized_field" };
  return event.kind === "message" ? withinLimits(event) : event;
}

function idsOf(event: ChannelEvent): (string | null | undefined)[] {
  switch (event.kind) {
    case "message":
      // The chat and the branch share one index row.
      return [event.sender, event.formerSender, event.chat + (event.branch ?? ""), event.providerId, event.buttonId];
    case "receipt":
      return [event.key, event.providerId];
    case "addressChanged":
      return [event.previous, event.current];
    case "addressRefused":
      return [event.address, event.chat];
    case "ignored":
      return [event.sender];
  }
}

function fitsIndex(id: string | null | undefined): boolean {
  return !id || Buffer.byteLength(id) <= ID_BYTES_MAX;
}

function withinLimits(event: MessageEvent): MessageEvent {
  const { sentAtMs } = event;
  return {
    ...event,
    // A button's label is an assistant's words, and must not be read as the person's command or link code.
    text: event.buttonId === undefined ? truncate(event.text, LIMITS.textCharacters) : "",
    attachments: event.attachments.slice(0, ATTACHMENTS_MAX),
    excerpts: event.excerpts?.slice(0, EXCERPTS_MAX),
    quoted: event.quoted.filter(fitsIndex).slice(0, QUOTED_MAX),
    buttonId: event.edit ? undefined : event.buttonId,
    sentAtMs: sentAtMs && sentAtMs > 0 && sentAtMs < TIME_MS_MAX ? sentAtMs : undefined,
  };
}
