import { readDispatch } from "../../../src/channels/discord/messages.ts";
import { BOT, messageOf, userOf } from "../../../src/channels/discord/sandbox/payloads.ts";
import { parsePayload } from "../../../src/channels/kit/index.ts";
import type { Payloads } from "../contract/payloads.ts";

export const [ADA, BEN] = [userOf("100000000000000001"), userOf("100000000000000002")];
export const CHANNEL = "400000000000000001";

export const message = (more = {}, author = ADA) => messageOf("1400000000000000000", CHANNEL, author, more);

const file = (filename: string, type: string, more = {}) => {
  const url = `https://cdn.discordapp.com/attachments/1/2/${filename}`;
  return { id: "2", filename, content_type: type, size: 3, url, proxy_url: url, ...more };
};
const ALERT = { title: "Disk full", description: "On db-1", fields: [{ name: "Used", value: "99%" }] };
const reply = (replied) => ({
  type: 19,
  content: "Why?",
  message_reference: { channel_id: CHANNEL, message_id: "5" },
  referenced_message: replied,
});
const forward = (copy) => ({
  message_reference: { type: 1, channel_id: "6", message_id: "5" },
  message_snapshots: [{ message: copy }],
});

const KINDS = {
  text: [{ content: "Hello **there**" }, "Hello **there**"],
  mentions: [{ content: `<@${BEN.id}> <@!7> <@&8> <#9>`, mentions: [BEN] }, "@Person 2 @7 @8 #9"],
  "an emoji and a time": [{ content: "<a:party:12> <t:1800000000:R>" }, ":party: 2027-01-15T08:00:00.000Z"],
  image: [{ attachments: [file("a.png", "image/png")] }, "photo", "a.png"],
  video: [{ attachments: [file("a.mp4", "video/mp4")] }, "video"],
  audio: [{ attachments: [file("a.mp3", "audio/mpeg")] }, "audio"],
  "voice message": [{ flags: 8192, attachments: [file("voice-message.ogg", "audio/ogg")] }, "voice\n"],
  "renamed file": [{ attachments: [file("Gre.txt", "text/plain", { title: "Größe" })] }, "file", "Größe.txt"],
  sticker: [{ sticker_items: [{ id: "3", name: "Wave", format_type: 1 }] }, "sticker", "Wave"],
  poll: [
    { poll: { question: { text: "Lunch?" }, answers: ["Soup", "Rice"].map((text) => ({ poll_media: { text } })) } },
    "Lunch? (Soup / Rice)",
  ],
  reply: [reply(message({ content: "No", attachments: [file("b.png", "image/png")] }, BEN)), "Person 2\nNo", "b.png"],
  "reply to embeds": [reply(message({ embeds: [ALERT] }, { ...BEN, bot: true })), "Disk full\nOn db-1\nUsed: 99%"],
  "reply to a deleted message": [reply(null), "Why?"],
  forward: [forward({ content: "Look", embeds: [ALERT], attachments: [file("c.pdf", "a/b")] }), "Look\nDisk", "c.pdf"],
};

export const PAYLOADS: Payloads = {
  async deliver(_rig, body) {
    const event = readDispatch("MESSAGE_CREATE", parsePayload(body), BOT.id);
    return { kind: "events", events: event ? [event] : [] };
  },
  kinds: Object.fromEntries(
    Object.entries(KINDS).map(([name, [more, ...gives]]) => [name, { payload: message(more), gives }]),
  ),
};
