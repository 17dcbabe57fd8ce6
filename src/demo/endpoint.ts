import { serveOnLoopback } from "../channels/kit/sandbox/loopback.ts";
import type { EventOfType } from "../client/events.ts";
import { type Client, verifyWebhook } from "../client/index.ts";
import type { EventType } from "../vocabulary/events.ts";

const PUT = "mutation ($input: PutWebhookInput!) { putWebhook(input: $input) { secret } }";
const ROTATE = "mutation ($input: IdInput!) { rotateWebhookSecret(input: $input) { secret } }";

type Secret<Field extends string> = Record<Field, { secret: string }>;

export interface Endpoint {
  stop(): Promise<void>;
}

/** Adds a webhook, and serves its endpoint. It goes on where the demo's last run left off. */
export async function startEndpoint<Type extends EventType>(
  admin: Client,
  webhook: { readonly id: string; readonly types: readonly Type[]; readonly assistantId?: string },
  handle: (event: EventOfType<Type>) => unknown,
): Promise<Endpoint> {
  let secret: string | undefined;
  const endpoint = await serveOnLoopback(async ({ url, headers, body }) => {
    if (!secret) return { status: 503, body: "" };
    const request = new Request(url, {
      method: "POST",
      headers: headers as Record<string, string>,
      body: String(body),
    });
    for (const event of await verifyWebhook(request, secret)) await handle(event as EventOfType<Type>);
    return { status: 204, body: "" };
  });
  const put = await admin.request<Secret<"putWebhook">>(PUT, { input: { ...webhook, url: endpoint.url } });
  // The API shows a secret once, so a later start of the demo asks for a new one.
  const input = { id: webhook.id };
  secret =
    put.putWebhook.secret ??
    (await admin.request<Secret<"rotateWebhookSecret">>(ROTATE, { input })).rotateWebhookSecret.secret;
  return { stop: endpoint.close };
}
