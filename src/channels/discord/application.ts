import { z } from "zod";
import { MINUTE_MS, maybe, UnreadableError } from "../kit/index.ts";
import type { Api } from "./api.ts";
import { snowflake } from "./snowflake.ts";

/** Discord resets the token of a bot that starts more sessions than a day allows. These last ones are never used. */
const SESSIONS_RESERVED = 20;
/** The Message Content intent has one flag for verified applications, and one for all others. */
const MESSAGE_CONTENT_FLAGS = (1 << 18) | (1 << 19);

export const socketUrl = z.url({ protocol: /^wss?$/ });

const gatewaySchema = z.object({
  url: socketUrl,
  session_start_limit: z.object({ remaining: z.int(), reset_after: z.number() }),
});

const applicationSchema = z
  .object({
    id: snowflake,
    flags: z.int().default(0),
    approximate_guild_count: maybe(z.int()),
    interactions_endpoint_url: maybe(z.string()),
  })
  .transform(({ id, flags, approximate_guild_count: servers, interactions_endpoint_url: endpoint }) => ({
    id,
    servers,
    hasEndpoint: Boolean(endpoint),
    mayReadAll: (flags & MESSAGE_CONTENT_FLAGS) !== 0,
  }));

export function readApplication(api: Api, signal: AbortSignal): Promise<z.output<typeof applicationSchema>> {
  return api.read("/applications/@me", applicationSchema, signal);
}

export async function gatewayUrl(api: Api, signal: AbortSignal): Promise<string> {
  return (await api.read("/gateway", z.object({ url: socketUrl }), signal)).url;
}

/** Where to start a session. Throws if the day's sessions are nearly used up. */
export async function urlForNewSession(api: Api, signal: AbortSignal): Promise<string> {
  const { url, session_start_limit: limit } = await api.read("/gateway/bot", gatewaySchema, signal);
  if (limit.remaining > SESSIONS_RESERVED) return url;
  throw new UnreadableError(
    `The bot may start only ${limit.remaining} more sessions before Discord resets its token, so threadcast starts none ` +
      `for ${Math.ceil(limit.reset_after / MINUTE_MS)} minutes. Look for another program that uses DISCORD_BOT_TOKEN.`,
  );
}
