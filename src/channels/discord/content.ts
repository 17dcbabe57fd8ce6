import { extname } from "node:path";
import { z } from "zod";
import { type Attachment, boundedText, kindOfMedia, listOf, maybe, SECOND_MS } from "../kit/index.ts";
import { snowflake } from "./snowflake.ts";

const VOICE_MESSAGE = 1 << 13;
/** A mention of a user, a role or a channel; a server's emoji; a time. */
const TOKEN = /<(@!?|@&|#)(\d{1,20})>|<a?(:\w{1,32}:)\d{1,20}>|<t:(\d{1,11})(?::[a-z])?>/gi;

const words = maybe(boundedText);
const pollText = z.object({ text: words });

export const userSchema = z.object({
  id: snowflake,
  username: words,
  global_name: words,
  bot: maybe(z.boolean()),
  system: maybe(z.boolean()),
});

/** What a message shares with the copy that a forward holds. */
export const contentSchema = z.object({
  content: boundedText.catch(""),
  flags: z.int().catch(0),
  mentions: listOf(userSchema),
  attachments: listOf(
    z.object({
      id: snowflake,
      url: z.string(),
      filename: boundedText,
      title: words,
      content_type: words,
      size: maybe(z.int()),
    }),
  ),
  embeds: listOf(
    z.object({ title: words, description: words, fields: listOf(z.object({ name: words, value: words })) }),
  ),
  sticker_items: listOf(z.object({ name: words })),
  poll: maybe(z.object({ question: pollText, answers: listOf(z.object({ poll_media: pollText })) })),
});

type Content = z.output<typeof contentSchema>;

export function nameOf({ id, username, global_name: shown }: z.output<typeof userSchema>): string {
  return shown ?? username ?? id;
}

/** The text as the app shows it, but with its Markdown, and without mentions of the user `unnamed`. */
export function textOf({ content, mentions }: Content, unnamed?: string): string {
  const names = new Map(mentions.map((user) => [user.id, nameOf(user)]));
  const text = content.replace(TOKEN, (_token, sign?: string, id = "", emoji?: string, seconds?: string) => {
    if (!sign) return emoji ?? new Date(Number(seconds) * SECOND_MS).toISOString();
    return id === unnamed ? "" : sign.charAt(0) + (names.get(id) ?? id);
  });
  return text.trim();
}

/** For somebody else's message. A bot often writes only in embeds. A person's own embeds are mere previews of links. */
export function textWithEmbedsOf(content: Content): string {
  const embedded = content.embeds.flatMap(({ title, description, fields }) => [
    title,
    description,
    ...fields.map(({ name = "", value = "" }) => `${name}: ${value}`),
  ]);
  return [textOf(content), ...embedded].filter(Boolean).join("\n");
}

/** `holder` is the message from which the files can be fetched. */
export function attachmentsOf(
  { attachments, sticker_items: stickers, poll, flags }: Content,
  holder: { id: string; channel_id: string },
): Attachment[] {
  const files = attachments.map(
    ({ id, filename, title, content_type: contentType, size }): Attachment => ({
      kind: flags & VOICE_MESSAGE ? "voice" : (kindOfMedia(contentType) ?? "file"),
      // Discord reduces a file's name to ASCII, and keeps the original as the title.
      name: title ? title + extname(filename) : filename,
      source: { channel: holder.channel_id, message: holder.id, file: id },
      contentType,
      size,
    }),
  );
  const choices = poll?.answers.map(({ poll_media: { text } }) => text).join(" / ");
  return [
    ...files,
    ...stickers.map(({ name }): Attachment => ({ kind: "sticker", name })),
    ...(poll ? [{ kind: "poll", name: `${poll.question.text ?? ""} (${choices})` } as const] : []),
  ];
}
