import { z } from "zod";
import { boundedText, listOf, maybe } from "../kit/index.ts";

// Anybody in a room can send any JSON as an event's content, so each member may be missing or malformed.

export const userId = z.string().startsWith("@").max(255);
export const eventId = z.string().regex(/^\$[!-~]{1,254}$/);

/** In the content of a reply's message: its `Outbound.key`, by which a read receipt finds the delivery. */
export const KEY = "threadcast.key";
/** In the content of a question: which reaction stands for which button. */
export const CHOICES = "threadcast.choices";

const text = maybe(boundedText);
const extensibleText = z.object({ "org.matrix.msc1767.text": text, body: text });

const messageSchema = z.object({
  msgtype: text,
  body: text,
  formatted_body: text,
  filename: text,
  url: text,
  geo_uri: text,
  info: maybe(z.object({ mimetype: text, size: maybe(z.number()) })),
  "m.mentions": maybe(z.object({ user_ids: listOf(z.string()) })),
  "org.matrix.msc3245.voice": maybe(z.object({})),
  "org.matrix.msc3381.poll.start": maybe(z.object({ question: extensibleText, answers: listOf(extensibleText) })),
});

const membershipSchema = z.object({ membership: text });

const contentSchema = z.object({
  ...messageSchema.shape,
  ...membershipSchema.shape,
  "m.new_content": maybe(messageSchema),
  "m.relates_to": maybe(
    z.object({
      rel_type: text,
      event_id: maybe(eventId),
      key: text,
      is_falling_back: maybe(z.boolean()),
      "m.in_reply_to": maybe(z.object({ event_id: eventId })),
    }),
  ),
  join_rule: text,
  history_visibility: text,
  [KEY]: text,
  [CHOICES]: maybe(listOf(z.object({ reaction: z.string(), id: z.string(), label: z.string() }))),
});

export const eventSchema = z.object({
  event_id: eventId,
  type: z.string(),
  sender: userId,
  origin_server_ts: z.number(),
  state_key: maybe(z.string()),
  content: contentSchema,
  unsigned: maybe(z.object({ prev_content: maybe(membershipSchema), redacted_because: maybe(z.object({})) })),
});

export type RoomEvent = z.output<typeof eventSchema>;
export type Content = RoomEvent["content"];

/** The event that this one relates to in the given way, such as the message that it edits. */
export function targetOf({ content }: RoomEvent, type: "m.replace" | "m.thread" | "m.annotation"): string | undefined {
  const relation = content["m.relates_to"];
  return relation?.rel_type === type ? relation.event_id : undefined;
}

export function isRedacted({ unsigned }: RoomEvent): boolean {
  return unsigned?.redacted_because !== undefined;
}
