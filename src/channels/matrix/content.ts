import { htmlToText } from "html-to-text";
import type { Attachment, MessageEvent } from "../kit/index.ts";
import type { Content, RoomEvent } from "./events.ts";

const KIND_OF_MSGTYPE = new Map<string, Attachment["kind"]>([
  ["m.image", "photo"],
  ["m.video", "video"],
  ["m.audio", "audio"],
  ["m.file", "file"],
]);

/** Older apps repeat the message that is answered, ahead of the text. */
const REPLY_FALLBACK = /^> (?:\* )?<@.*\n(?:>.*\n)*\n?/;
const HTML_FALLBACK_END = "</mx-reply>";
const LINK = /<a\s[^<>]{0,200}?href="([^"<>]{1,2000})"[^<>]{0,200}>([^<]{0,300})/g;
const LINKS_MAX = 50;
const PILL = "https://matrix.to/#/";
const STRUCK = /<(?:del|s|strike)>/;

export interface Words extends Pick<MessageEvent, "text" | "attachments" | "cannotAnswer"> {
  readonly mentionsAssistant: boolean;
}

/** What a message shows, without mentions of the user `own`. Undefined for an event that shows nothing. */
export function readContent({ type, content }: Pick<RoomEvent, "type" | "content">, own: string): Words | undefined {
  const shown = type === "m.room.message" ? messageOf(content) : otherOf(type, content);
  if (!shown) return undefined;
  const html = content.formatted_body?.split(HTML_FALLBACK_END).at(-1) ?? "";
  const links = [...html.matchAll(LINK)].slice(0, LINKS_MAX).map(([, href = "", label = ""]) => ({ href, label }));
  const pills = links.filter(({ href }) => href === PILL + own || href === PILL + encodeURIComponent(own));
  // The plain body has a mention as the user's name, as their id, or as a link in Markdown.
  const names = [...pills.flatMap(({ href, label }) => [`[${decode(label)}](${href})`, decode(label)]), own];
  const name = names.find((each) => each !== "" && hasWord(shown.text, each));
  const text = name === undefined ? shown.text : without(shown.text, name);
  // Some apps leave a link's address out of the plain body.
  const hidden = links.map(({ href }) => decode(href)).filter((href) => !href.startsWith(PILL) && !text.includes(href));
  return {
    text: [text, ...new Set(hidden)].join("\n").trim(),
    attachments: shown.attachments,
    mentionsAssistant: name !== undefined || (content["m.mentions"]?.user_ids.includes(own) ?? false),
    // They may also leave out that a word is struck through.
    ...(STRUCK.test(html) && { cannotAnswer: true }),
  };
}

type Shown = Pick<Words, "text" | "attachments">;

function messageOf(content: Content): Shown | undefined {
  const { msgtype, filename, geo_uri: place } = content;
  if (msgtype === undefined || content.body === undefined) return undefined;
  const body = content["m.relates_to"]?.["m.in_reply_to"] ? content.body.replace(REPLY_FALLBACK, "") : content.body;
  if (msgtype === "m.location") return { text: body, attachments: [{ kind: "location", name: place }] };
  const kind = content["org.matrix.msc3245.voice"] ? "voice" : KIND_OF_MSGTYPE.get(msgtype);
  if (!kind) return { text: msgtype === "m.emote" ? `/me ${body}` : body, attachments: [] };
  // The body is a caption only where the file's name is given apart.
  const name = filename ?? body;
  return { text: body === name ? "" : body, attachments: [{ kind, name, ...fileOf(content) }] };
}

function otherOf(type: string, content: Content): Shown | undefined {
  if (type === "m.sticker" && content.url) return { text: "", attachments: [{ kind: "sticker", name: content.body }] };
  const poll = content["org.matrix.msc3381.poll.start"];
  if (!poll) return undefined;
  const [question, ...answers] = [poll.question, ...poll.answers].map(
    (item) => item["org.matrix.msc1767.text"] ?? item.body ?? "",
  );
  return { text: answers.map((answer) => `- ${answer}`).join("\n"), attachments: [{ kind: "poll", name: question }] };
}

function fileOf({ url, info }: Content): Partial<Attachment> {
  return { ...(url && { source: { url } }), contentType: info?.mimetype, size: info?.size };
}

/** `@bot:example.com` is not in `@bot:example.community`. */
function hasWord(text: string, word: string): boolean {
  const start = text.indexOf(word);
  return start >= 0 && !/^\.?[\p{L}\p{N}]/u.test(text.slice(start + word.length, start + word.length + 2));
}

/** Takes the colon or comma after the name along. */
function without(text: string, name: string): string {
  const start = text.indexOf(name);
  return text.slice(0, start) + text.slice(start + name.length).replace(/^[:,]? */, "");
}

function decode(html: string): string {
  return html.includes("&") ? htmlToText(html, { wordwrap: false }) : html;
}
