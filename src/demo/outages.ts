import type { ServerResponse } from "node:http";
import type { SandboxProvider } from "../channels/kit/sandbox/provider.ts";
import { OUTAGES, type Outage } from "../vocabulary/outages.ts";

export const OUTAGES_PATH = "/sandbox/outages";

/**
 * - `GET /sandbox/outages` says how each provider stands.
 * - `POST /sandbox/outages/{channel}/{outage}` makes every later send fail in that way, until `none`, and answers the same.
 */
export function serveOutages(
  providers: readonly SandboxProvider[],
): (method: string | undefined, pathname: string, response: ServerResponse) => void {
  const standing: Record<string, Outage> = Object.fromEntries(providers.map(({ channel }) => [channel, "none"]));
  return (method, pathname, response) => {
    const [, channel, asked] = pathname.slice(OUTAGES_PATH.length).split("/");
    const provider = providers.find((each) => each.channel === channel);
    const kind = OUTAGES.find((outage) => outage === asked);
    if (method === "POST" && provider && kind) {
      provider.script(() => (kind === "none" ? null : { kind }));
      standing[provider.channel] = kind;
    } else if (method !== "GET" || pathname !== OUTAGES_PATH) return void response.writeHead(404).end();
    response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" });
    response.end(JSON.stringify(standing));
  };
}
