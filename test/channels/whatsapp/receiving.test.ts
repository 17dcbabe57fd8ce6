import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { damagedBodies } from "../damaged.ts";
import { bodyOf, eventsIn, OWN_NUMBER, receive, signed } from "./webhooks.ts";

const PHONE = "12025550123";
const BASE = { id: "wamid.1", from: PHONE, from_user_id: "US.1", timestamp: "1700000000" };
const TEXT = { ...BASE, type: "text", text: { body: "Hello" } };

const read = (...messages: unknown[]) => eventsIn(bodyOf({ messages }));

describe("verification", () => {
  test.each([
    ["hub.mode=subscribe&hub.verify_token=verify-token&hub.challenge=123", { kind: "handshake", answer: "123" }],
    ["hub.mode=subscribe&hub.verify_token=wrong&hub.challenge=123", { kind: "unverified" }],
    ["hub.mode=subscribe&hub.challenge=123", { kind: "unverified" }],
    ["hub.mode=subscribe&hub.verify_token=verify-token", { kind: "malformed" }],
  ])("the handshake %s gives %j", async (query, result) => {
    const request = { method: "GET", query: new URLSearchParams(query), headers: new Headers(), body: Buffer.of() };
    expect(await receive(request)).toEqual(result);
  });

  test("the signature must be there, and covers the very bytes", async () => {
    const request = signed(Buffer.from(JSON.stringify(bodyOf({ messages: [TEXT] }), null, 2)));
    expect(await receive(request)).toMatchObject({ kind: "events", events: [{ text: "Hello" }] });
    expect(await receive({ ...request, body: Buffer.from(`${request.body} `) })).toEqual({ kind: "unverified" });
    expect(await receive({ ...request, headers: new Headers() })).toEqual({ kind: "unverified" });
  });

  test("a signed body that is not a webhook's is malformed", async () => {
    expect(await receive(signed(Buffer.from("<html>")))).toEqual({ kind: "malformed" });
  });

  test("events for another of the app's numbers are ignored", async () => {
    const metadata = { phone_number_id: "43", display_phone_number: "12025550199" };
    const other = { metadata, messages: [{ ...TEXT, id: "wamid.2" }], statuses: [{ id: "wamid.3", status: "read" }] };
    expect(await eventsIn(bodyOf(other, { messages: [TEXT] }))).toMatchObject([{ id: "wamid.1" }]);
  });
});

describe("who wrote", () => {
  test("the user id is the sender, and the phone number a former one", async () => {
    expect(await read(TEXT)).toMatchObject([{ sender: "US.1", formerSender: PHONE, chat: "US.1", sentAtMs: 17e11 }]);
  });

  test("a user id is taken from the sender's own contact only", async () => {
    const contacts = [
      { wa_id: "12025550124", user_id: "US.2" },
      { wa_id: PHONE, user_id: "US.1" },
    ];
    const messages = [PHONE, "12025550125"].map((from) => ({ ...TEXT, from, from_user_id: undefined }));
    expect(await eventsIn(bodyOf({ contacts, messages }))).toMatchObject([
      { sender: "US.1" },
      { sender: "12025550125" },
    ]);
  });

  test("a person who hides their number has no former address", async () => {
    const [event] = await read({ ...TEXT, from: "" });
    expect(event).toMatchObject({ sender: "US.1" });
    expect(event).not.toHaveProperty("formerSender");
  });

  test("an echo of our own send makes no event", async () => {
    expect(await read({ ...TEXT, from: OWN_NUMBER })).toEqual([]);
  });

  test("a new number moves a link from the old user id or the old number", async () => {
    const system = { type: "user_changed_number", wa_id: "12025550124", user_id: "US.2", previous_user_id: "US.1" };
    const events = await read({ ...BASE, from_user_id: "US.2", type: "system", system });
    expect(events).toMatchObject([
      { kind: "addressChanged", previous: "US.1", current: "US.2" },
      { kind: "addressChanged", previous: PHONE, current: "US.2" },
    ]);
    expect(events[0]?.id).not.toBe(events[1]?.id);
  });

  test("a user id update moves a link", async () => {
    const update = { user_id: { previous: "US.1", current: "US.2" }, timestamp: "1700000000" };
    expect(await eventsIn(bodyOf({ user_id_update: [update] }))).toMatchObject([
      { kind: "addressChanged", previous: "US.1", current: "US.2" },
    ]);
  });
});

describe("what they wrote", () => {
  const card = (formatted_name: string) => ({ name: { formatted_name } });
  test.each([
    ["image", { caption: "Look" }, "Look", [{ kind: "photo" }]],
    ["video", { caption: "Watch" }, "Watch", [{ kind: "video" }]],
    ["audio", { voice: true }, "", [{ kind: "voice" }]],
    ["audio", { voice: false }, "", [{ kind: "audio" }]],
    ["document", { filename: "plan.pdf", caption: "Read" }, "Read", [{ kind: "file", name: "plan.pdf" }]],
    ["sticker", {}, "", [{ kind: "sticker" }]],
    ["location", { latitude: 51.5, longitude: 0, name: "Park" }, "", [{ kind: "location", name: "Park, 51.5, 0" }]],
    [
      "contacts",
      [card("Desk"), card("Lab")],
      "",
      [
        { kind: "contact", name: "Desk" },
        { kind: "contact", name: "Lab" },
      ],
    ],
    ["button", { text: "Show me" }, "Show me", []],
    ["interactive", { button_reply: { title: "Yes" } }, "Yes", []],
    ["interactive", { list_reply: { title: "Monday" } }, "Monday", []],
    ["order", { text: "Two" }, "Two", [{ kind: "other", name: "order" }]],
    ["unsupported", { type: "poll_creation" }, "", [{ kind: "other", name: "poll_creation" }]],
    ["hologram", {}, "", [{ kind: "other", name: "hologram" }]],
  ])("%s %j is named", async (type, content, text, attachments) => {
    expect(await read({ ...BASE, type, [type]: content })).toMatchObject([{ text, attachments }]);
  });

  test.each([
    ["a mention", `Ask @${OWN_NUMBER} now`, undefined, true, "Ask now"],
    ["an answer to the assistant", "Yes", { id: "wamid.0", from: OWN_NUMBER }, true, "Yes"],
    ["an answer to someone else", "Yes", { id: "wamid.0", from: PHONE }, false, "Yes"],
    ["a mention of a longer number", `@${OWN_NUMBER}1`, undefined, false, `@${OWN_NUMBER}1`],
  ])("in a group, %s", async (_name, body, context, addressed, text) => {
    expect(await read({ ...TEXT, group_id: "G1", text: { body }, context })).toMatchObject([
      { chat: "G1", personal: false, addressed, text },
    ]);
  });

  test.each([{ forwarded: true }, { frequently_forwarded: true }])(
    "a message with %j is a forward",
    async (context) => {
      expect(await read({ ...TEXT, context })).toMatchObject([{ forwarded: true, moreWithinMs: 2000, quoted: [] }]);
    },
  );

  test("an ordinary message waits for nothing, and a template's button is no press", async () => {
    const events = await read(TEXT, { ...BASE, type: "button", button: { text: "Show me", payload: "yes" } });
    expect(JSON.stringify(events)).not.toMatch(/moreWithinMs|forwarded|buttonId/);
    expect(events).toHaveLength(2);
  });

  test("half a character in a status does not take the message beside it", async () => {
    const errors = [{ code: 131026, title: "To \ud800" }];
    const statuses = [{ id: "wamid.2", status: "failed", recipient_id: "1\ud800", errors }];
    expect(await eventsIn(bodyOf({ messages: [TEXT], statuses }))).toMatchObject([
      { text: "Hello" },
      { status: { kind: "messageRefused", detail: "Error 131026: To \uFFFD" } },
    ]);
  });

  test("Meta's largest batch is read, and other work gets a turn meanwhile", async () => {
    const conversation = { id: "1", expiration_timestamp: "1", origin: { type: "service" } };
    const pricing = { billable: true, pricing_model: "PMP", category: "service", type: "regular" };
    const status = {
      status: "sent",
      timestamp: "1",
      recipient_id: PHONE,
      recipient_user_id: "US.1",
      conversation,
      pricing,
    };
    const values = Array.from({ length: 1000 }, (_, index) => ({
      messaging_product: "whatsapp",
      contacts: [{ wa_id: PHONE, user_id: "US.1" }],
      statuses: [{ ...status, id: `wamid.${index}`, biz_opaque_callback_data: "key" }],
    }));
    const order: unknown[] = [];
    setImmediate(() => order.push("other work"));
    order.push((await eventsIn(bodyOf(...values))).length);
    expect(order).toEqual(["other work", 1000]);
  });

  test("a message that cannot be read does not take its batch with it", async () => {
    expect(await read(null, { type: "text" }, TEXT)).toMatchObject([{ text: "Hello" }]);
  });
});

test("no signed body makes receive throw, or makes an event without an id", async () => {
  const good = bodyOf({
    contacts: [{ wa_id: PHONE, user_id: "US.1" }],
    messages: [
      { ...TEXT, group_id: "G1", context: { id: "wamid.0", from: OWN_NUMBER } },
      { ...BASE, type: "contacts", contacts: [{ name: { formatted_name: "Desk" } }] },
      { ...BASE, type: "location", location: { latitude: 1, longitude: 2 } },
      { ...BASE, type: "system", system: { user_id: "US.2" } },
    ],
    statuses: [{ id: "wamid.2", status: "failed", errors: [{ code: 131047, error_data: { details: "Closed" } }] }],
    user_id_update: [{ user_id: { previous: "US.1", current: "US.2" } }],
  });
  const holds = fc.asyncProperty(damagedBodies(good), async (body) => {
    const result = await receive(signed(body));
    return result?.kind === "malformed" || (result?.kind === "events" && result.events.every(({ id }) => id));
  });
  await fc.assert(holds, { seed: 1, numRuns: 1000 });
});

describe("a kind that Meta does not pass on", () => {
  const unsupported = (type: string) => read({ ...BASE, type: "unsupported", unsupported: { type } });

  test.for(["media_placeholder", "reaction", "pin", "keep_in_chat", "poll_update"])(
    "starts nothing if it is %s",
    async (type) => {
      expect(await unsupported(type)).toEqual([]);
    },
  );

  test("otherwise waits for what may follow", async () => {
    expect(await unsupported("unknown")).toMatchObject([{ moreWithinMs: 2000 }]);
  });

  test("is an edit of no known message if it is an edit", async () => {
    expect(await unsupported("edit")).toMatchObject([{ edit: { of: null }, attachments: [] }]);
  });
});
