import type {
  APIMessage,
  RESTError,
  RESTPatchAPIChannelMessageJSONBody,
  RESTPostAPIChannelMessageJSONBody,
  RESTRateLimit,
} from "discord-api-types/v10";
import { z } from "zod";
import { MIB, MINUTE_MS, parseJson } from "../../kit/index.ts";
import type {
  Fault,
  LoopbackAnswer,
  LoopbackRequest,
  SandboxFile,
  SandboxMessage,
  SandboxProvider,
} from "../../kit/sandbox/index.ts";
import { timeOf } from "../snowflake.ts";
import { plainOf } from "./markdown.ts";
import { BOT, type Channel, messageOf, timestampOf, userOf } from "./payloads.ts";
import type { Store } from "./store.ts";

const NONCE_MS = 3 * MINUTE_MS;
const SILENT = 1 << 12;

const buttonSchema = z.strictObject({
  type: z.literal(2),
  style: z.literal([1, 2, 3, 4]),
  custom_id: z.string().min(1).max(100),
  label: z.string().min(1).max(80),
});
const editSchema = z.strictObject({
  content: z.string().max(2000).optional(),
  allowed_mentions: z.strictObject({ parse: z.tuple([]) }).optional(),
  components: z
    .array(z.strictObject({ type: z.literal(1), components: z.array(buttonSchema).min(1).max(5) }))
    .max(5)
    .optional(),
}) satisfies z.ZodType<RESTPatchAPIChannelMessageJSONBody>;
const postSchema = editSchema.extend({
  flags: z.int().optional(),
  nonce: z.string().max(25).optional(),
  enforce_nonce: z.boolean().optional(),
}) satisfies z.ZodType<RESTPostAPIChannelMessageJSONBody>;

type Body = z.output<typeof postSchema>;

export const NO_CONTENT: LoopbackAnswer = { status: 204, body: "" };
export const UNAUTHORIZED = failure(401, 0, "401: Unauthorized");
export const NOT_FOUND = failure(404, 0, "404: Not Found");
const UNKNOWN_MESSAGE = failure(404, 10008, "Unknown Message");
const INVALID_BODY = failure(400, 50035, "Invalid Form Body");

function failure(status: number, code: number, message: string): LoopbackAnswer {
  return { status, json: { code, message } satisfies RESTError };
}

/** The routes under `/channels/{id}`. */
export class ChannelRoutes {
  decide: Parameters<SandboxProvider["script"]>[0] = () => null;
  /** The id of the message that each nonce made. */
  readonly nonces = new Map<string, string>();
  /** Each mention in the bot's messages that notified somebody. */
  readonly pings: string[] = [];
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  answer(request: LoopbackRequest, [channelId = "", resource, id]: string[]): LoopbackAnswer | Promise<LoopbackAnswer> {
    const channel = this.#store.findChannel(channelId);
    if (!channel) return failure(404, 10003, "Unknown Channel");
    if (resource === "messages" && id) return this.#answerForMessage(request, channel, id);
    switch (`${request.method} ${resource ?? ""}`) {
      case "GET ":
        return {
          json: channel.isDirect
            ? { id: channelId, type: 1, recipients: [userOf(channel.chat)] }
            : { id: channelId, type: 0, name: channel.chat },
        };
      case "GET messages":
        return { json: this.#history(channel, request.url.searchParams) };
      case "POST messages":
        return this.#post(request, channel);
      case "POST typing":
        this.#store.chats.record({ kind: "typing", chat: channel.chat });
        return NO_CONTENT;
      default:
        return NOT_FOUND;
    }
  }

  #answerForMessage({ method, json }: LoopbackRequest, channel: Channel, id: string): LoopbackAnswer {
    const { messages, chats } = this.#store;
    const [message, shown] = [messages.get(id), chats.find(id)];
    if (message?.channel_id !== channel.id || !shown) return UNKNOWN_MESSAGE;
    if (method === "GET") return { json: message };
    if (!message.author.bot) return failure(403, 50005, "Cannot edit a message authored by another user");
    if (method === "DELETE") {
      messages.delete(id);
      chats.record({ kind: "removed", message: shown });
      return NO_CONTENT;
    }
    const body = editSchema.safeParse(json).data;
    if (!body) return INVALID_BODY;
    const { content = message.content, components = message.components } = body;
    const edited = { ...message, content: content.trim(), components, edited_timestamp: timestampOf(new Date()) };
    this.#store.publish("MESSAGE_UPDATE", edited);
    chats.record({ kind: "edited", message: { ...shown, ...this.#show({ ...body, content }) } });
    return { json: edited };
  }

  #history({ id }: Channel, query: URLSearchParams): APIMessage[] {
    const before = BigInt(query.get("before") ?? 2n ** 63n);
    const messages = [...this.#store.messages.values()].filter(
      (each) => each.channel_id === id && BigInt(each.id) < before,
    );
    return messages.reverse().slice(0, Math.min(Number(query.get("limit") ?? 50), 100));
  }

  async #post(request: LoopbackRequest, channel: Channel): Promise<LoopbackAnswer> {
    const { payload_json: payload } = request.fields;
    const body = postSchema.safeParse(payload ? parseJson(payload) : request.json).data;
    if (!body) return INVALID_BODY;
    const files = Object.values(request.files).map(
      (file): SandboxFile => ({
        ...file,
        shownAs: /^image\/(png|jpeg|gif|webp)$/.test(file.contentType) ? "image" : "document",
      }),
    );
    if (files.some(({ bytes }) => bytes.length > 10 * MIB)) return failure(413, 40005, "Request entity too large");
    if (!body.content?.trim() && files.length === 0) return failure(400, 50006, "Cannot send an empty message");

    const fault = await this.decide({ to: channel.chat, text: body.content ?? "", ...(files.length > 0 && { files }) });
    if (fault && fault.kind !== "noAnswer") return answerTo(fault);
    if (fault && !fault.arrives) return "cut";
    const earlier = body.enforce_nonce && this.nonces.get(body.nonce ?? "");
    const id = earlier && Date.now() - timeOf(earlier) < NONCE_MS ? earlier : this.#create(channel, body, files);
    const message = this.#store.messages.get(id);
    if (fault) return "cut";
    return message ? { json: { ...message, nonce: body.nonce } satisfies APIMessage } : UNKNOWN_MESSAGE;
  }

  #create({ id: channelId, chat }: Channel, body: Body, files: SandboxFile[]): string {
    const { content = "", components = [], flags = 0, nonce } = body;
    const attachments = files.map((file) => this.#store.attach(file));
    const id = this.#store.nextId();
    if (nonce) this.nonces.set(nonce, id);
    this.#store.publish(
      "MESSAGE_CREATE",
      messageOf(id, channelId, BOT, { content: content.trim(), components, flags, attachments }),
    );
    const extras = { ...(files.length > 0 && { files }), ...(flags & SILENT && { silent: true }) };
    this.#store.chats.record({
      kind: "added",
      message: { id, chat, author: "assistant", ...this.#show(body), ...extras },
    });
    return id;
  }

  /** Discord finds mentions before the apps read any escape, so only `allowed_mentions` keeps them from pinging. */
  #show({
    content = "",
    components,
    allowed_mentions: allowed,
  }: Body): Pick<SandboxMessage, "text" | "plain" | "buttons"> {
    if (!allowed) this.pings.push(...(content.match(/@everyone|@here|<@[!&]?\d+>/g) ?? []));
    const buttons = components?.flatMap((row) => row.components).map(({ custom_id: id, label }) => ({ id, label }));
    return {
      text: content,
      plain: plainOf(content),
      ...(buttons && { buttons: buttons.length > 0 ? buttons : undefined }),
    };
  }
}

function answerTo(fault: Exclude<Fault, { kind: "noAnswer" }>): LoopbackAnswer {
  switch (fault.kind) {
    case "busy":
      return {
        status: 429,
        headers: { "retry-after": String(Math.ceil(fault.seconds)), "x-ratelimit-scope": "user" },
        json: {
          message: "You are being rate limited.",
          retry_after: fault.seconds,
          global: false,
        } satisfies RESTRateLimit,
      };
    case "down":
      return failure(503, 0, "503: Service Unavailable");
    case "credentialsRefused":
      return UNAUTHORIZED;
    case "addressRefused":
      return failure(403, 50007, "Cannot send messages to this user");
    case "messageRefused":
      return INVALID_BODY;
  }
}
