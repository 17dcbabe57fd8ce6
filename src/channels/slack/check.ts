import { z } from "zod";
import { LINK_TIMEOUT_MS } from "../kit/index.ts";
import { type ApiResult, type ApiSettings, callSlack } from "./api.ts";

const REQUIRED_SCOPES = ["chat:write", "im:history"];
const LOST_WITHOUT = {
  "files:write": "a reply's files are only named in its text",
  "files:read": "the files that people send cannot be fetched",
  "app_mentions:read": "mentions in channels may not arrive",
};
const ADD_SCOPE = "Add it under OAuth & Permissions, and install the app again.";
const COPY_TOKEN = "Copy the Bot User OAuth Token from the app's OAuth & Permissions page";

const botSchema = z.object({ team_id: z.string(), user_id: z.string(), bot_id: z.string() });

/** An address that opens the chat with the bot in Slack's apps. */
export async function chatUrlOf(api: ApiSettings): Promise<string | null> {
  const identity = await callSlack(api, "auth.test", {}, AbortSignal.timeout(LINK_TIMEOUT_MS));
  const bot = identity.kind === "ok" && botSchema.safeParse(identity.json).data;
  return bot ? `slack://user?${new URLSearchParams({ team: bot.team_id, id: bot.user_id })}` : null;
}

export async function check(api: ApiSettings, appToken: string | undefined, signal: AbortSignal): Promise<string[]> {
  const problems = botTokenProblems(await callSlack(api, "auth.test", {}, signal));
  if (appToken === undefined) return problems;
  // This only issues an address. No socket is opened, so no event is taken from a running replica.
  const opened = await callSlack({ ...api, token: appToken }, "apps.connections.open", {}, signal);
  if (opened.kind !== "credentialsRefused" && opened.kind !== "messageRefused") return problems;
  return [
    ...problems,
    `Slack refused SLACK_APP_TOKEN (${opened.detail}). Turn on Socket Mode, and make an app-level token with the ` +
      "scope connections:write under Basic Information.",
  ];
}

export async function warnings(api: ApiSettings, signal: AbortSignal): Promise<string[]> {
  const identity = await callSlack(api, "auth.test", {}, signal);
  if (identity.kind !== "ok") return [];
  const lacking = Object.entries(LOST_WITHOUT).filter(([scope]) => identity.scopes?.includes(scope) === false);
  return [
    ...lacking.map(([scope, loss]) => `The app lacks the scope ${scope}, so ${loss}. ${ADD_SCOPE}`),
    "Buttons need Interactivity, which a bot's token cannot see. Make sure that it is on under Interactivity & " +
      "Shortcuts, with the same request URL as the events unless you use Socket Mode.",
  ];
}

function botTokenProblems(identity: ApiResult): string[] {
  if (identity.kind === "credentialsRefused")
    return [
      `Slack refused SLACK_BOT_TOKEN (${identity.detail}). ${COPY_TOKEN}, after installing the app again if need be.`,
    ];
  if (identity.kind !== "ok")
    return [`Slack could not be asked: ${identity.detail}. Check SLACK_API_URL and that this host can reach it.`];
  if (!botSchema.safeParse(identity.json).success) return [`SLACK_BOT_TOKEN is not a bot's token. ${COPY_TOKEN}.`];
  return REQUIRED_SCOPES.filter((scope) => identity.scopes?.includes(scope) === false).map(
    (scope) => `The app lacks the scope ${scope}. ${ADD_SCOPE}`,
  );
}
