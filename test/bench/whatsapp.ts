import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { Ledger } from "./ledger.ts";
import { post } from "./load.ts";
import { numberOf } from "./workload.ts";

export const WHATSAPP = "whatsapp";
const APP_SECRET = "the-app-secret";
const METADATA = { phone_number_id: "1", display_phone_number: "15550000000" };

export interface SentMessage {
  readonly id: string;
  readonly to: string;
  readonly key: string;
}

interface SendRequest {
  readonly to: string;
  readonly text?: { readonly body: string };
  readonly message_id?: string;
  readonly biz_opaque_callback_data: string;
}

/** The part of the Cloud API that a send needs, on loopback. It accepts at once, and checks each chat's order. */
export async function startWhatsApp() {
  const ledger = new Ledger();
  const sent: SentMessage[] = [];
  /** The ids of the messages for which typing was shown. */
  const typedFor = new Set<string>();
  let requests = 0;
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { to, text, message_id: answered, biz_opaque_callback_data: key } = (await json(request)) as SendRequest;
    const id = `wamid.${++requests}`;
    if (answered) typedFor.add(answered);
    if (text) {
      ledger.begin(to, numberOf(text.body))();
      sent.push({ id, to, key });
    }
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(to ? { messages: [{ id }] } : { success: true }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const settings = {
    WHATSAPP_ACCESS_TOKEN: "the-access-token",
    WHATSAPP_PHONE_NUMBER_ID: METADATA.phone_number_id,
    WHATSAPP_APP_SECRET: APP_SECRET,
    WHATSAPP_VERIFY_TOKEN: "the-verify-token",
    WHATSAPP_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  };
  return { ledger, sent, typedFor, settings, close: () => server.close().closeAllConnections() };
}

export type WhatsApp = Awaited<ReturnType<typeof startWhatsApp>>;

export function postReceipt(url: string, { id, to, key }: SentMessage, status: "delivered" | "read") {
  return postWebhook(url, { statuses: [{ id, status, recipient_id: to, biz_opaque_callback_data: key }] });
}

export function postMessage(url: string, from: string, id: string, body: string) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  return postWebhook(url, { messages: [{ id, from, timestamp, type: "text", text: { body } }] });
}

function postWebhook(url: string, events: object): Promise<string> {
  const changes = [{ field: "messages", value: { messaging_product: WHATSAPP, metadata: METADATA, ...events } }];
  const body = JSON.stringify({ object: "whatsapp_business_account", entry: [{ id: "1", changes }] });
  const signature = `sha256=${createHmac("sha256", APP_SECRET).update(body).digest("hex")}`;
  return post(url, `/webhooks/${WHATSAPP}`, { "x-hub-signature-256": signature }, body);
}
