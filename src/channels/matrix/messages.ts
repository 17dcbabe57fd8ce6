import { type Excerpt, type MessageEvent, readCommand, SECOND_MS } from "../kit/index.ts";
import { readContent } from "./content.ts";
import { type RoomEvent, targetOf } from "./events.ts";
import { choiceOf } from "./reactions.ts";
import { chatOf, isPrivateTo, type Room } from "./rooms.ts";

/** The apps send each file of several as a message of its own. */
const NEXT_FILE_MS = 1.5 * SECOND_MS;

export const MESSAGE_TYPES = ["m.room.message", "m.reaction", "m.sticker", "org.matrix.msc3381.poll.start"];

/** Where an event was written. */
export interface Place {
  readonly roomId: string;
  readonly room: Room;
  /** The assistant's user id. */
  readonly own: string;
  /** Another event of the room. Undefined if it is gone or hidden. */
  find(id: string): Promise<RoomEvent | undefined>;
}

/** Undefined for an event that is nothing for the assistant. */
export async function readMessage(event: RoomEvent, place: Place): Promise<MessageEvent | undefined> {
  // Bots write notices, so that other bots know not to answer.
  if (event.sender === place.own || event.content.msgtype === "m.notice") return undefined;
  if (event.type === "m.reaction") return readPress(event, place);
  const editedId = targetOf(event, "m.replace");
  return editedId === undefined ? readWriting(event, place) : readEdit(event, editedId, place);
}

async function readPress(event: RoomEvent, place: Place): Promise<MessageEvent | undefined> {
  const id = targetOf(event, "m.annotation");
  const question = id === undefined ? undefined : await place.find(id);
  // Anybody can copy a question's content into a message of their own, with other words above it.
  if (question?.sender !== place.own) return undefined;
  const choice = choiceOf(question, event.content["m.relates_to"]?.key ?? "");
  if (!choice) return undefined;
  const press = { text: choice.label, buttonId: choice.id, quoted: [question.event_id], attachments: [] };
  return { ...envelopeOf(event, question, place), ...press, addressed: true };
}

async function readEdit(event: RoomEvent, editedId: string, place: Place): Promise<MessageEvent | undefined> {
  const original = await place.find(editedId);
  const content = event.content["m.new_content"];
  // The homeserver takes an edit of anybody's message, and leaves it to the apps to ignore it.
  if (!content || original?.sender !== event.sender || content.msgtype === "m.notice") return undefined;
  const version = { ...event, content: { ...content, "m.relates_to": original.content["m.relates_to"] } };
  const message = await readWriting(version, place);
  return message && { ...message, edit: { of: editedId, atMs: event.origin_server_ts } };
}

async function readWriting(event: RoomEvent, place: Place): Promise<MessageEvent | undefined> {
  const content = readContent(event, place.own);
  if (!content) return undefined;
  const { mentionsAssistant, text, ...rest } = content;
  const envelope = envelopeOf(event, event, place);
  const relation = event.content["m.relates_to"];
  // In a thread, the apps also name the latest message, although the person has not quoted it.
  const repliedId = envelope.branch && relation?.is_falling_back ? undefined : relation?.["m.in_reply_to"]?.event_id;
  const quotedId = repliedId ?? envelope.branch;
  const quoted = quotedId === null ? undefined : await place.find(quotedId);
  const quotesAssistant = quoted?.sender === place.own;
  const isOthers = quoted && !quotesAssistant && (repliedId !== undefined || quoted.sender !== event.sender);
  return {
    ...envelope,
    ...rest,
    text: readCommand(text),
    addressed: envelope.personal || mentionsAssistant || quotesAssistant,
    quoted: quotedId === null ? [] : [quotedId],
    ...(quotedId !== null && repliedId === undefined && { quotesRoot: true }),
    ...(isOthers && { excerpts: excerptsOf(quoted, repliedId === undefined ? "threadStart" : "quote", place) }),
    ...(rest.attachments.some(({ source }) => source) && { moreWithinMs: NEXT_FILE_MS }),
  };
}

function excerptsOf(event: RoomEvent, kind: Excerpt["kind"], { own }: Place): Excerpt[] {
  const { text = "", attachments = [] } = readContent(event, own) ?? {};
  const whole = [...attachments.map(({ kind, name }) => `[${name ?? kind}]`), text].join("\n").trim();
  return whole ? [{ kind, text: whole, author: event.sender }] : [];
}

/** `shownWith` is the message whose thread the event belongs to. */
function envelopeOf(
  { event_id: id, sender, origin_server_ts: sentAtMs }: RoomEvent,
  shownWith: RoomEvent,
  { roomId, room, own }: Place,
): Omit<MessageEvent, "addressed" | "text" | "attachments" | "quoted"> {
  // A "yes" that was written while a third member was there may have been meant for them.
  const personal = isPrivateTo(room, [own, sender], sentAtMs);
  const branch = targetOf(shownWith, "m.thread") ?? null;
  return { kind: "message", id, sender, chat: chatOf(roomId, personal), branch, route: {}, personal, sentAtMs };
}
