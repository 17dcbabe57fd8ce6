import { eventSchema } from "../../../src/channels/matrix/events.ts";
import { readMessage } from "../../../src/channels/matrix/messages.ts";
import { parseJson } from "../../../src/util/text.ts";
import type { Payloads } from "../contract/payloads.ts";

export const OWN = "@assistant:example.com";

export const eventOf = (content: object, more = {}) => ({
  event_id: "$new",
  type: "m.room.message",
  sender: "@ada:example.com",
  origin_server_ts: 1_800_000_000_000,
  content,
  ...more,
});

/** Reads an event in a private room or a group, whose history has the other events. */
export async function read(event: unknown, { history = [], isOpen = false } = {}) {
  const parsed = eventSchema.safeParse(event).data;
  const find = async (id: string) => eventSchema.safeParse(history.find(({ event_id }) => event_id === id)).data;
  return (
    parsed &&
    readMessage(parsed, { roomId: "!room", own: OWN, room: { isOpen, isEncrypted: false, members: [] }, find })
  );
}

const file = (msgtype: string, name: string, more = {}) =>
  eventOf({ msgtype, body: name, url: "mxc://example.com/abc", info: { mimetype: "x/y", size: 5 }, ...more });
const html = (body: string, formatted_body: string) =>
  eventOf({ msgtype: "m.text", body, format: "org.matrix.custom.html", formatted_body });
const poll = {
  question: { "org.matrix.msc1767.text": "Lunch?" },
  answers: [{ id: "a", "org.matrix.msc1767.text": "Soup" }],
};
const EARLIER = eventOf({ msgtype: "m.text", body: "The old words" }, { event_id: "$old" });

export const PAYLOADS: Payloads = {
  async deliver(_rig, body) {
    const event = await read(parseJson(body), { history: [EARLIER] });
    return { kind: "events", events: event ? [event] : [] };
  },
  kinds: {
    text: {
      payload: eventOf({ msgtype: "m.text", body: "Hello", "m.mentions": { user_ids: [OWN] } }),
      gives: ["Hello"],
    },
    link: {
      payload: html("the plan", '<a href="https://example.com/?a=1&amp;b=2">the plan</a>'),
      gives: ["the plan", "https://example.com/?a=1&b=2"],
    },
    emote: { payload: eventOf({ msgtype: "m.emote", body: "waves" }), gives: ["/me waves"] },
    image: { payload: file("m.image", "Look", { filename: "cat.png" }), gives: ["photo", "cat.png", "Look"] },
    video: { payload: file("m.video", "clip.mp4"), gives: ["video", "clip.mp4"] },
    audio: { payload: file("m.audio", "song.mp3"), gives: ["audio", "song.mp3"] },
    voice: { payload: file("m.audio", "note.ogg", { "org.matrix.msc3245.voice": {} }), gives: ["voice"] },
    file: { payload: file("m.file", "plan.pdf"), gives: ["file", "plan.pdf"] },
    location: {
      payload: eventOf({ msgtype: "m.location", body: "Big Ben", geo_uri: "geo:51.5,0.1" }),
      gives: ["location", "Big Ben", "51.5,0.1"],
    },
    sticker: {
      payload: eventOf({ body: "A fox", url: "mxc://a/b" }, { type: "m.sticker" }),
      gives: ["sticker", "A fox"],
    },
    poll: {
      payload: eventOf({ "org.matrix.msc3381.poll.start": poll }, { type: "org.matrix.msc3381.poll.start" }),
      gives: ["poll", "Lunch?", "Soup"],
    },
    reply: {
      payload: eventOf({ msgtype: "m.text", body: "Why?", "m.relates_to": { "m.in_reply_to": { event_id: "$old" } } }),
      gives: ["Why?", "The old words"],
    },
    edit: {
      payload: eventOf({
        msgtype: "m.text",
        body: "* x",
        "m.new_content": { msgtype: "m.text", body: "The new words" },
        "m.relates_to": { rel_type: "m.replace", event_id: "$old" },
      }),
      gives: ["The new words"],
    },
    unknown: { payload: eventOf({ msgtype: "com.example.dice", body: "Rolled a 4" }), gives: ["Rolled a 4"] },
  },
};
