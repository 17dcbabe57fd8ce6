import { z } from "zod";
import { listOf, type MessageEvent, maybe, readCommand } from "../kit/index.ts";
import { attachmentsOf, contentSchema, nameOf, textOf, textWithEmbedsOf, userSchema } from "./content.ts";
import { snowflake, timeOf } from "./snowflake.ts";

/** A plain message and a reply. Every other type is Discord's own news, such as a pin or a new member. */
const WRITTEN_TYPES = new Set([0, 19]);
const PRESS = 3;
const FORWARD = 1;
export const DIRECT_CHANNEL = 1;
/** What a person writes beside a forward follows it as a message of its own. */
const COMMENT_WITHIN_MS = 1500;

const repliedSchema = contentSchema.extend({ id: snowflake, channel_id: snowflake, author: userSchema });

export const messageSchema = repliedSchema.extend({
  type: z.int(),
  /** Only the gateway gives it. */
  guild_id: z.unknown().optional(),
  webhook_id: maybe(z.string()),
  edited_timestamp: maybe(z.iso.datetime({ offset: true }).transform(Date.parse)),
  message_reference: maybe(z.object({ type: maybe(z.int()), message_id: maybe(snowflake) })),
  referenced_message: maybe(repliedSchema),
  message_snapshots: listOf(z.object({ message: contentSchema })),
});

export type Message = z.output<typeof messageSchema>;

export const pressSchema = z.object({
  type: z.literal(PRESS),
  id: snowflake,
  token: z
    .string()
    .max(1000)
    .overwrite((token) => token.toWellFormed()),
  channel: z.object({ id: snowflake, type: z.int() }),
  /** A press in a server names a member, and any other a user. */
  member: maybe(z.object({ user: userSchema })),
  user: maybe(userSchema),
  message: z.object({ id: snowflake }),
  data: z.object({ custom_id: z.string().max(100) }),
  locale: maybe(z.string().max(35)),
});

/** The event in one of the gateway's dispatches, if it has one. */
export function readDispatch(type: string, payload: unknown, botId: string): MessageEvent | undefined {
  if (type === "INTERACTION_CREATE") return readPress(payload);
  const message = /^MESSAGE_(CREATE|UPDATE)$/.test(type) && messageSchema.safeParse(payload).data;
  // A link's preview also comes as an update.
  if (!message || (type === "MESSAGE_UPDATE" && !message.edited_timestamp)) return undefined;
  return readMessage(message, !message.guild_id, botId);
}

export function isWrittenByPerson({ type, author, webhook_id: webhook }: Message): boolean {
  return WRITTEN_TYPES.has(type) && !author.bot && !author.system && !webhook;
}

/** Undefined for a message that no person wrote, or whose content Discord keeps from the bot. */
export function readMessage(message: Message, personal: boolean, botId: string): MessageEvent | undefined {
  if (!isWrittenByPerson(message)) return undefined;
  const { id, edited_timestamp: editedMs } = message;
  const words = message.message_reference?.type === FORWARD ? readForward(message) : readOwnWords(message, botId);
  const mentionsBot = message.mentions.some((user) => user.id === botId);
  if (!words.text && words.attachments.length === 0 && !mentionsBot) return undefined;
  return {
    ...placeOf(message.author.id, message.channel_id, personal),
    id: editedMs ? `${id}:${editedMs}` : id,
    addressed: personal || mentionsBot || message.referenced_message?.author.id === botId,
    ...words,
    sentAtMs: timeOf(id),
    ...(editedMs && { edit: { of: id, atMs: editedMs } }),
  };
}

type Words = Pick<MessageEvent, "text" | "attachments" | "quoted"> & Partial<MessageEvent>;

function readOwnWords(message: Message, botId: string): Words {
  const { message_reference: reference, referenced_message: replied } = message;
  const text = readCommand(textOf(message, botId));
  const own = {
    text,
    attachments: attachmentsOf(message, message),
    quoted: reference?.message_id ? [reference.message_id] : [],
  };
  // A message with an attachment is never a command, so a command takes nothing from the message that it answers.
  if (!replied || replied.author.id === botId || /^\/\w+(\s|$)/.test(text)) return own;
  const quote = textWithEmbedsOf(replied);
  return {
    ...own,
    attachments: [...own.attachments, ...attachmentsOf(replied, replied)],
    excerpts: quote ? [{ kind: "quote", text: quote, author: nameOf(replied.author) }] : [],
  };
}

/** Discord does not tell who wrote a forwarded message. */
function readForward(message: Message): Words {
  const copies = message.message_snapshots.map((snapshot) => snapshot.message);
  return {
    text: copies.map(textWithEmbedsOf).join("\n\n"),
    attachments: copies.flatMap((copy) => attachmentsOf(copy, message)),
    quoted: [],
    forwarded: true,
    moreWithinMs: COMMENT_WITHIN_MS,
  };
}

function readPress(payload: unknown): MessageEvent | undefined {
  const press = pressSchema.safeParse(payload).data;
  const user = press?.member?.user ?? press?.user;
  if (!press || !user) return undefined;
  return {
    ...placeOf(user.id, press.channel.id, press.channel.type === DIRECT_CHANNEL),
    id: press.id,
    addressed: true,
    text: "",
    attachments: [],
    quoted: [press.message.id],
    buttonId: press.data.custom_id,
    locale: press.locale,
  };
}

/** A thread is a channel with an id of its own, so no chat has branches. */
function placeOf(
  sender: string,
  chat: string,
  personal: boolean,
): Pick<MessageEvent, "kind" | "sender" | "chat" | "branch" | "route" | "personal"> {
  return { kind: "message", sender, chat, branch: null, route: {}, personal };
}
