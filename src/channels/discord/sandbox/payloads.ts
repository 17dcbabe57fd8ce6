import type { APIMessage, APIMessageComponentInteraction, APIUser, Locale } from "discord-api-types/v10";
import { timeOf } from "../snowflake.ts";

// Everything that the stand-in says has one of Discord's published types, so the compiler holds it to them.

export const SERVER_ID = "300000000000000001";
export const BOT: APIUser = { ...userOf("200000000000000001"), username: "assistant", global_name: null, bot: true };

export interface Channel {
  readonly id: string;
  /** The person's address, or the group's name. */
  readonly chat: string;
  readonly isDirect: boolean;
}

export function userOf(id: string): APIUser {
  const number = Number(id.slice(-6));
  return { id, username: `person${number}`, global_name: `Person ${number}`, discriminator: "0", avatar: null };
}

export function messageOf(id: string, channelId: string, author: APIUser, more: Partial<APIMessage>): APIMessage {
  return {
    id,
    channel_id: channelId,
    author,
    type: 0,
    content: "",
    timestamp: timestampOf(new Date(timeOf(id))),
    edited_timestamp: null,
    tts: false,
    pinned: false,
    mention_everyone: false,
    mentions: [],
    mention_roles: [],
    attachments: [],
    embeds: [],
    components: [],
    ...more,
  };
}

export function timestampOf(time: Date): string {
  return time.toISOString().replace("Z", "000+00:00");
}

export function pressOf(
  id: string,
  channel: Channel,
  user: APIUser,
  message: APIMessage,
  buttonId: string,
): APIMessageComponentInteraction {
  const member = { user, roles: [], joined_at: timestampOf(new Date(0)), deaf: false, mute: false, permissions: "0" };
  return {
    id,
    application_id: BOT.id,
    type: 3,
    token: `interaction-token-${id}`,
    version: 1,
    channel_id: channel.id,
    ...(channel.isDirect
      ? { channel: { id: channel.id, type: 1 }, user }
      : { channel: { id: channel.id, type: 0 }, guild_id: SERVER_ID, member: { ...member, flags: 2 } }),
    message,
    data: { component_type: 2, custom_id: buttonId },
    locale: "en-US" as Locale,
    app_permissions: "0",
    entitlements: [],
    authorizing_integration_owners: {},
    attachment_size_limit: 10 * 1024 * 1024,
  };
}
