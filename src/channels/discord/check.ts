import { LINK_TIMEOUT_MS, UnreadableError } from "../kit/index.ts";
import type { Api } from "./api.ts";
import { readApplication, urlForNewSession } from "./application.ts";

const SERVERS_PER_CONNECTION = 2500;
/** View Channels, Send Messages, Attach Files, Read Message History, and Send Messages in Threads. */
const PERMISSIONS = [10, 11, 15, 16, 38].reduce((sum, bit) => sum + 2 ** bit, 0);

/** The bot's profile, which has the field for a direct message. */
export async function profileUrlOf(api: Api): Promise<string | null> {
  const id = await api.botId(AbortSignal.timeout(LINK_TIMEOUT_MS)).catch(() => null);
  return id && `https://discord.com/users/${id}`;
}

/** It opens no socket, so it uses none of the day's sessions. */
export async function check(api: Api, signal: AbortSignal): Promise<string[]> {
  try {
    await urlForNewSession(api, signal);
    const { servers = 0 } = await readApplication(api, signal);
    if (servers < SERVERS_PER_CONNECTION) return [];
    return [`The bot is in ${servers} servers, which is too many for the one connection that threadcast holds.`];
  } catch (error) {
    if (error instanceof UnreadableError) return [error.message];
    throw error;
  }
}

export async function warnings(api: Api, signal: AbortSignal): Promise<string[]> {
  const application = await readApplication(api, signal).catch(() => null);
  if (!application) return [];
  const { id, servers, hasEndpoint, mayReadAll } = application;
  return [
    servers === 0 &&
      "The bot is in no server, so nobody can reach it. Add it to one at " +
        `https://discord.com/oauth2/authorize?client_id=${id}&scope=bot&permissions=${PERMISSIONS}`,
    hasEndpoint &&
      "Presses of buttons go to the application's Interactions Endpoint URL, and not to threadcast. Clear it under " +
        "General Information.",
    !mayReadAll &&
      "In servers, the bot can read only messages that mention it, so a link code that is pasted there stays valid. " +
        "Turn on Message Content Intent on the application's Bot page.",
  ].filter((warning) => warning !== false);
}
