import { z } from "zod";
import { listOf, type MessageEvent, maybe, readCommand, SECOND_MS } from "../kit/index.ts";
import { type ApiSettings, callSlack } from "./api.ts";
import { type Content, contentSchema, readContent } from "./content.ts";

/** `app_home` is an older name for a person's chat with an app. */
const PERSONAL_CHANNEL_TYPES = new Set<string | undefined>(["im", "app_home"]);
/** The senders of Slack's own notices. */
const SLACK_USERS = new Set(["USLACKBOT", "USLACK"]);
/** Every other subtype is a deletion, a bot's message or a notice such as "joined the channel". */
const WRITTEN_SUBTYPES = new Set([undefined, "file_share", "thread_broadcast", "me_message"]);
/** Half of the three seconds in which Slack wants an event acknowledged. */
const THREAD_START_TIMEOUT_MS = 1500;

export const idSchema = z.string().regex(/^[\w.-]{1,200}$/);

export const messageSchema = contentSchema.extend({
  type: z.string(),
  channel: idSchema,
  channel_type: z.string().optional(),
  user: idSchema,
  ts: idSchema,
  thread_ts: idSchema.optional(),
  parent_user_id: z.string().optional(),
  edited: maybe(z.object({ ts: idSchema })),
});

const threadSchema = z.object({
  messages: listOf(contentSchema.extend({ user: maybe(z.string()), reply_users: listOf(z.string()) })),
});

type Message = z.output<typeof messageSchema>;

export function isWrittenByPerson({ subtype, bot_id }: { subtype?: string; bot_id?: string | null }): boolean {
  return !bot_id && WRITTEN_SUBTYPES.has(subtype);
}

/** A press, a stop and the history name no channel type, but the id of a direct message starts with D. */
export function isDirectMessage(channel: string): boolean {
  return channel.startsWith("D");
}

/** A message outside any thread is answered in a new thread under it, except in a direct message. */
export function branchOf(ts: string, threadTs: string | undefined, personal: boolean): string | null {
  return threadTs !== undefined && threadTs !== ts ? threadTs : personal ? null : ts;
}

/** Slack's timestamps are seconds with a fraction. */
export function timeOf(ts: string): number | undefined {
  return Math.floor(Number(ts) * SECOND_MS) || undefined;
}

/** `botUser` is the app's own user id, where Slack names it. Undefined for a message that no person wrote. */
export async function readMessage(
  api: ApiSettings,
  message: Message,
  botUser: string | undefined,
): Promise<MessageEvent | undefined> {
  const { type, channel, user, ts, thread_ts: threadTs, edited } = message;
  const assistant = botUser ?? (type === "app_mention" ? message.text.match(/^\s*<@(\w+)/)?.[1] : undefined);
  if (user === assistant || SLACK_USERS.has(user)) return undefined;

  const personal = message.channel_type ? PERSONAL_CHANNEL_TYPES.has(message.channel_type) : isDirectMessage(channel);
  const parent = threadTs === ts ? undefined : threadTs;
  const written = message.text.replace(/<@(\w+)(?:\|[^<>]*)?> ?/g, (mention, id) => (id === assistant ? "" : mention));
  const mentionsAssistant = type === "app_mention" || written !== message.text;
  const answersAssistant = assistant !== undefined && message.parent_user_id === assistant;
  const addressed = personal || mentionsAssistant || answersAssistant;
  const content = readContent({ ...message, text: written });
  const text = readCommand(content.text);
  const needsStart = parent !== undefined && addressed && !edited && !answersAssistant && !text.startsWith("/");
  const start = needsStart ? await readThreadStart(api, channel, parent, assistant) : undefined;
  return {
    kind: "message",
    // Not the `event_id`, because a mention comes under two of those: as `message` and as `app_mention`. A copy that
    // was not seen to address the assistant gets its own id, so that it cannot make a duplicate of the other copy.
    id: `${channel}:${ts}${edited ? `:${edited.ts}` : ""}${addressed ? "" : ":overheard"}`,
    ...(edited && { edit: { of: `${channel}:${ts}`, atMs: timeOf(edited.ts) ?? 0 } }),
    sender: user,
    chat: channel,
    branch: branchOf(ts, threadTs, personal),
    route: {},
    personal,
    addressed,
    text,
    attachments: [...content.attachments, ...(start?.attachments ?? [])],
    excerpts: [...(start?.excerpts ?? []), ...content.excerpts],
    quoted: parent ? [parent] : [],
    ...(parent && { quotesRoot: true }),
    sentAtMs: timeOf(ts),
  };
}

/** The first message of a thread that the assistant is new to. Undefined too where the app may not read it in time. */
async function readThreadStart(
  api: ApiSettings,
  channel: string,
  ts: string,
  assistant: string | undefined,
): Promise<Omit<Content, "text"> | undefined> {
  const query = new URLSearchParams({ channel, ts, limit: "1" });
  const result = await callSlack(api, "conversations.replies", query, AbortSignal.timeout(THREAD_START_TIMEOUT_MS));
  const first = result.kind === "ok" ? threadSchema.safeParse(result.json).data?.messages[0] : undefined;
  if (!first || [first.user, ...first.reply_users].some((user) => user && user === assistant)) return undefined;
  const { text, attachments, excerpts } = readContent(first);
  const whole = [text, ...excerpts.map((excerpt) => excerpt.text)].join("\n").trim();
  return { attachments, excerpts: whole ? [{ kind: "threadStart", text: whole }] : [] };
}
