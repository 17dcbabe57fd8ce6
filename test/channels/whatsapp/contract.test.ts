import { whatsapp } from "../../../src/channels/whatsapp/index.ts";
import { startWhatsAppSandbox } from "../../../src/channels/whatsapp/sandbox/index.ts";
import { describeChannelContract } from "../contract.ts";
import { bodyOf, receive, signed } from "./webhooks.ts";

const SENDER = { id: "wamid.1", from: "12025550123", from_user_id: "US.1", timestamp: "1700000000" };

/** A webhook with one message of this type. */
function kind(type: string, content: unknown, gives: string[], more = {}) {
  const contacts = [{ wa_id: SENDER.from, user_id: SENDER.from_user_id }];
  return { payload: bodyOf({ contacts, messages: [{ ...SENDER, type, [type]: content, ...more }] }), gives };
}

const card = {
  name: { formatted_name: "Front desk" },
  org: { company: "Harbour Hotel" },
  phones: [{ phone: "+1 202 555 0150" }],
  emails: [{ email: "desk@example.com" }],
  urls: [{ url: "https://example.com/desk" }],
  addresses: [{ street: "1 Quay", city: "Portsmouth" }],
  birthday: "1990-02-01",
};
const place = { name: "Park", address: "2 Lane", latitude: 51.5, longitude: 0, url: "https://example.com/park" };
const item = { product_retailer_id: "tea-7", quantity: 2, item_price: 4.5, currency: "EUR" };
const referral = { headline: "Spring sale", body: "Half price", source_url: "https://example.com/ad" };

describeChannelContract(whatsapp, startWhatsAppSandbox, {
  namesDelay: false,
  refusesAddresses: false,
  takesMarkupInLabels: false,
  payloads: {
    deliver: async (_rig, body) => receive(signed(body)),
    kinds: {
      text: kind("text", { body: "Hello" }, ["Hello"]),
      "text from an advertisement": kind("text", { body: "Still on?" }, ["Still on?", ...Object.values(referral)], {
        referral,
      }),
      "text about a product": kind("text", { body: "In blue?" }, ["In blue?", "mug-3"], {
        context: { id: "wamid.0", referred_product: { catalog_id: "1", product_retailer_id: "mug-3" } },
      }),
      image: kind("image", { id: "1", mime_type: "image/jpeg", caption: "Look" }, ["photo", "Look"]),
      video: kind("video", { id: "1", caption: "Watch" }, ["video", "Watch"]),
      audio: kind("audio", { id: "1", voice: false }, ["audio"]),
      voice: kind("audio", { id: "1", voice: true }, ["voice"]),
      document: kind("document", { id: "1", filename: "plan.pdf", caption: "Read" }, ["plan.pdf", "Read"]),
      sticker: kind("sticker", { id: "1" }, ["sticker"]),
      location: kind("location", place, ["Park, 2 Lane, 51.5, 0, https://example.com/park"]),
      contacts: kind(
        "contacts",
        [card],
        ["Front desk", "Harbour Hotel", "555 0150", "desk@", "/desk", "1 Quay", "1990"],
      ),
      "a template's button": kind("button", { text: "Show me", payload: "x" }, ["Show me"]),
      "a reply button": kind("interactive", { button_reply: { id: "a", title: "Yes" } }, ["Yes"]),
      "a row of a list": kind("interactive", { list_reply: { id: "a", title: "Monday" } }, ["Monday"]),
      order: kind("order", { text: "By Friday", product_items: [item] }, ["By Friday", "2 × tea-7 4.5 EUR"]),
      edit: kind("edit", { original_message_id: "wamid.0", message: { type: "text", text: { body: "At six" } } }, [
        "At six",
      ]),
      unsupported: kind("unsupported", { type: "poll_creation" }, ["poll_creation"]),
      "a type that is new": kind("hologram", {}, ["hologram"]),
    },
  },
});
