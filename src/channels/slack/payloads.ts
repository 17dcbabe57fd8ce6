import { z } from "zod";
import { listOf, type MessageEvent, markIfLate, maybe, type WebhookResult } from "../kit/index.ts";
import type { ApiSettings } from "./api.ts";
import {
  branchOf,
  idSchema,
  isDirectMessage,
  isWrittenByPerson,
  messageSchema,
  readMessage,
  timeOf,
} from "./messages.ts";
import { typedText } from "./typed-text.ts";
import type { TypingStatus } from "./typing-status.ts";

const eventSchema = z.looseObject({ type: z.string(), subtype: z.string().optional(), bot_id: z.string().nullish() });

const payloadSchema = z.object({
  type: z.string(),
  challenge: z.string().optional(),
  authorizations: listOf(z.object({ user_id: idSchema, is_bot: z.boolean().optional() })),
  event: eventSchema.optional(),
});

const pressSchema = z.object({
  user: z.object({ id: idSchema }),
  channel: z.object({ id: idSchema }),
  container: z.object({ message_ts: idSchema, thread_ts: maybe(idSchema) }),
  message: maybe(z.object({ thread_ts: maybe(idSchema) })),
  actions: listOf(z.object({ action_id: idSchema, action_ts: idSchema, text: maybe(z.object({ text: z.string() })) })),
});

const stopSchema = z.object({ user: idSchema, channel: idSchema, thread_ts: idSchema, event_ts: idSchema });

/** Reads an event or a press that is known to be from Slack. A webhook and a socket carry the same payloads. */
export type ReadPayload = (json: unknown, isRetry?: boolean) => Promise<WebhookResult>;

export function payloadReader(api: ApiSettings, status: TypingStatus): ReadPayload {
  return async (json, isRetry) => {
    const result = await readPayload(api, status, json);
    return isRetry && result.kind === "events" ? { ...result, events: result.events.map(markIfLate) } : result;
  };
}

async function readPayload(api: ApiSettings, status: TypingStatus, json: unknown): Promise<WebhookResult> {
  const payload = payloadSchema.safeParse(json).data;
  if (!payload) return { kind: "malformed" };
  const { type, challenge, event, authorizations } = payload;
  if (type === "url_verification") return challenge ? { kind: "handshake", answer: challenge } : { kind: "malformed" };
  if (type === "block_actions") return { kind: "events", events: readPress(json) };
  if (event?.type === "agent_session_stopped") return { kind: "events", events: readStop(event, status) };

  const isMessage = type === "event_callback" && (event?.type === "message" || event?.type === "app_mention");
  const written = isMessage && (event.subtype === "message_changed" ? editedMessageOf(event) : event);
  if (!written || !isWrittenByPerson(written)) return { kind: "events", events: [] };
  const message = messageSchema.safeParse(written).data;
  if (!message) return { kind: "malformed" };
  // Slack lists one installation, which is a person's where the app also has user scopes.
  const read = await readMessage(api, message, authorizations.find(({ is_bot }) => is_bot)?.user_id);
  return { kind: "events", events: read ? [read] : [] };
}

/** Slack also reports a link's preview or a new reply as a change, but marks only a person's edit as `edited`. */
function editedMessageOf({
  message,
  channel,
  channel_type,
}: z.output<typeof eventSchema>): z.output<typeof eventSchema> | undefined {
  const changed = eventSchema.safeParse(message).data;
  return changed?.edited ? { ...changed, channel, channel_type } : undefined;
}

function readPress(json: unknown): MessageEvent[] {
  const press = pressSchema.safeParse(json).data;
  const action = press?.actions[0];
  if (!press || !action) return [];
  const { user, channel, container, message } = press;
  const personal = isDirectMessage(channel.id);
  return [
    {
      kind: "message",
      id: `${channel.id}:${user.id}:${action.action_ts}`,
      sender: user.id,
      chat: channel.id,
      branch: branchOf(container.message_ts, container.thread_ts ?? message?.thread_ts, personal),
      route: {},
      personal,
      addressed: true,
      text: typedText(action.text?.text ?? ""),
      attachments: [],
      quoted: [container.message_ts],
      buttonId: action.action_id,
      sentAtMs: timeOf(action.action_ts),
    },
  ];
}

/** The stop button beside the app's status in a thread. It reads as `/stop` typed in that thread. */
function readStop(event: unknown, status: TypingStatus): MessageEvent[] {
  const stop = stopSchema.safeParse(event).data;
  if (!stop) return [];
  // Slack shows "stopping" until the app leaves the state, also where no turn is left to stop.
  void status.leave({ chat: stop.channel, branch: stop.thread_ts });
  return [
    {
      kind: "message",
      id: `${stop.channel}:${stop.user}:${stop.event_ts}`,
      sender: stop.user,
      chat: stop.channel,
      branch: stop.thread_ts,
      route: {},
      personal: isDirectMessage(stop.channel),
      addressed: true,
      text: "/stop",
      attachments: [],
      quoted: [stop.thread_ts],
      quotesRoot: true,
      sentAtMs: timeOf(stop.event_ts),
    },
  ];
}
