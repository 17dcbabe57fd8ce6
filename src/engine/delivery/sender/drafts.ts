import assert from "node:assert";
import { sql } from "kysely";
import type { Drafting, Transport } from "../../../channels/kit/channel.ts";
import { escapeMarkdown } from "../../../channels/kit/markup/escape.ts";
import { hasVisibleText } from "../../../channels/kit/markup/visible.ts";
import type { Draft, Follows } from "../../../db/json-columns.ts";
import { NOW } from "../../../db/sql.ts";
import { lookup, statement } from "../../../db/statements.ts";
import { digestOf } from "../../../util/text.ts";
import { MINUTE_MS, SECOND_MS } from "../../../util/time.ts";
import type { Channel } from "../../catalog/snapshot.ts";
import type { Core } from "../../core.ts";
import { previewReply } from "../../push/preview.ts";
import { currentText } from "../current-text.ts";
import { loadState } from "../load-state.ts";
import { whatItFollows } from "../previous-reply.ts";
import { replyFor } from "../render/reply.ts";
import { IS_WAITING } from "../waiting.ts";
import type { Call } from "./call.ts";
import type { Plan, Standalone } from "./plan.ts";

// A draft is one outbound row that falls due again and again while its reply runs. Each time it shows typing, or the
// activity and the text so far. When the reply has ended or its turn is suspended, its message is deleted, unless that
// message has become the answer.

const LOOK_GAP_MS = SECOND_MS;
const TYPING_GAP_MS = 4 * SECOND_MS;
/** Some apps let nobody write while a preview shows. So once the text has stood still for this long, a message takes over. */
const PREVIEW_PAUSE_MS = 3 * SECOND_MS;
const PREVIEW_FADES_MS = 30 * SECOND_MS;
/** Only a message ends a preview. This one is sent where no other follows, and is then removed as any draft is. */
const PLACEHOLDER = "…";
/** More than a first part holds on any channel that has drafts. */
const DRAFT_CHARACTERS = 20_000;

interface Progress {
  /** The reply's text so far. Null once the reply has ended, and while it is the person who should be typing. */
  readonly text: string | null;
  readonly activity: string | null;
  readonly isAnswerWaiting: boolean;
  /** A reply of the thread or a notice has followed the draft's last preview, or is about to. */
  readonly isFollowed: boolean;
  /** The answer was sent by editing the draft's message. */
  readonly isAnswer: boolean;
  /** How many drafts of this channel have a message. They are counted only where they share a limit. */
  readonly drafts: number;
  readonly sinceLastCallMs: number | null;
  /** The last typing call failed, and the next is not due yet. */
  readonly isTypingPaused: boolean;
  readonly follows: Follows;
}

export async function planDraft(
  core: Core,
  message: Standalone,
  channel: Channel,
  transport: Transport,
): Promise<Plan> {
  const { key, draft, providerId, ownerId, destination: to } = message;
  assert(draft && ownerId, "a draft has a reply and an owner");
  const drafting = channel.drafts && !draft.isTypingOnly ? (transport.drafting?.(to) ?? null) : null;
  const countsDrafts = drafting?.sharedEditsPerMinute !== undefined;
  const mayPreview = drafting?.style === "preview" && !providerId;
  const hasPreviewed = mayPreview && draft.shown !== undefined;
  const [progress] = await readProgress(core.db, { ...message, ...draft, countsDrafts, hasPreviewed });
  assert(progress);
  const gapMs = drafting ? gapOf(drafting, progress.drafts) : TYPING_GAP_MS;
  const wait = { kind: "wait", delayMs: drafting ? LOOK_GAP_MS : TYPING_GAP_MS } as const;

  function plan(operation: Call["operation"], change: Partial<Draft>, delayMs: number, title = ""): Plan {
    const thread = { id: draft?.threadId ?? "", title };
    return {
      kind: "call",
      call: { key, transport, to, operation, thread, isDraft: true, silent: drafting?.style !== "inPlace" },
      async onAccepted(tx, accepted) {
        // Without an id the message can be neither edited nor removed, so no second message follows it.
        const isLost = operation.type === "post" && accepted.providerId === null;
        await recordCall(tx.db, {
          key,
          type: operation.type,
          providerId: accepted.providerId,
          change: isLost ? { isTypingOnly: true } : change,
          delayMs,
        });
        wakeAfter(core, delayMs);
      },
    };
  }
  const remove = providerId && plan({ type: "delete", providerId }, { isTypingOnly: true }, 0);

  // The outcome of the draft's post is unknown. `send` looks the post up, or repeats it where that is safe.
  if (message.unknownAt && message.operation?.type === "post") return plan(message.operation, {}, 0);

  const sinceLastCallMs = progress.sinceLastCallMs ?? Number.POSITIVE_INFINITY;
  const previewLingers = hasPreviewed && sinceLastCallMs < PREVIEW_FADES_MS && !progress.isFollowed;

  if (progress.text === null && !previewLingers) {
    if (!remove || progress.isAnswer) return { kind: "done" };
    // The draft stands until the answer does, so that the chat is never left with neither.
    return progress.isAnswerWaiting ? { kind: "wait", delayMs: TYPING_GAP_MS } : remove;
  }

  const states = await loadState(core, { ownerId, threadId: draft.threadId, askedIn: draft.conversationId });
  const state = states.find(({ askedIn }) => askedIn !== null);
  const verdict = state?.to?.chat === to.chat ? previewReply(state, []).verdict : "SKIP";
  if (!state || verdict !== "SEND") return (verdict === "SKIP" && remove) || wait;

  const markdown = markdownOf(progress) ?? (previewLingers ? PLACEHOLDER : null);
  const [part] = drafting && markdown ? transport.render(replyFor(state, markdown, progress, core.publicUrl), to) : [];
  const isTypingDue =
    transport.showTyping && !progress.isTypingPaused && sinceLastCallMs >= TYPING_GAP_MS - LOOK_GAP_MS;
  const typeOrWait = isTypingDue ? plan({ type: "typing" }, {}, wait.delayMs) : wait;
  if (!part || drafting?.isPaused) return typeOrWait;
  const shown = digestOf(part.text);
  if (mayPreview && markdown === progress.text) {
    if (shown !== draft.shown) return plan({ type: "preview", ...part }, { shown }, gapMs, state.title);
    if (sinceLastCallMs < PREVIEW_PAUSE_MS) return wait;
  }
  if (providerId && shown === draft.shown) return drafting?.keepsTyping ? typeOrWait : wait;
  return plan(
    providerId ? { type: "edit", providerId, ...part } : { type: "post", place: 0, ...part },
    { shown },
    gapMs,
    state.title,
  );
}

/** Null if there is nothing to show. The activity stands first, where no unfinished code block or cut can hide it. */
function markdownOf({ text, activity }: Progress): string | null {
  if (text === null) return null;
  const markdown = activity ? `*${escapeMarkdown(activity)}*\n\n${text}` : text;
  return hasVisibleText(markdown) ? markdown : null;
}

/** The sweep would find the draft too, but up to a second late. */
export function wakeAfter({ hints }: Core, delayMs: number): void {
  setTimeout(() => hints.publishLocally(["outboundDue"]), delayMs + 20).unref();
}

/** Where all chats share one limit on edits, the drafts of all replicas divide that limit between them. */
export function gapOf({ gapMs, sharedEditsPerMinute }: Drafting, drafts: number): number {
  return Math.max(gapMs, sharedEditsPerMinute ? (drafts * MINUTE_MS) / sharedEditsPerMinute : 0);
}

interface AcceptedCall extends Pick<Standalone, "key" | "providerId"> {
  readonly type: Call["operation"]["type"];
  readonly change: Partial<Draft>;
  readonly delayMs: number;
}

const recordCall = statement<AcceptedCall>(
  { key: "text", type: "text", providerId: "text", change: "jsonb", delayMs: "float8" },
  (item) => sql`
    with ${item} update outbound set draft = draft || change, failures = 0, detail = null,
      due_at = ${NOW} + "delayMs" * interval '1 millisecond',
      provider_id = case type when 'post' then "providerId" when 'delete' then null else provider_id end,
      sent_at = case type when 'post' then attempted_at else sent_at end
    from item where outbound.key = item.key`,
);

const OF_ANSWER = sql`delivery.message_id = "replyId" and delivery.channel_id = "channelId"`;

const FOLLOWS = whatItFollows({
  chatKey: sql`chat_key("channelId", item.chat)`,
  ownerId: sql`"ownerId"`,
  threadId: sql`"threadId"`,
  assistantId: sql`(select assistant_id from thread where id = "threadId")`,
});

interface DraftRef
  extends Pick<Standalone, "ownerId" | "channelId" | "chat" | "providerId" | "attemptedAt" | "repeatAt">,
    Pick<Draft, "replyId" | "threadId"> {
  readonly countsDrafts: boolean;
  readonly hasPreviewed: boolean;
}

const readProgress = lookup<DraftRef, Progress>(
  {
    ownerId: "text",
    channelId: "text",
    chat: "text",
    providerId: "text",
    attemptedAt: "timestamptz",
    repeatAt: "timestamptz",
    replyId: "uuid",
    threadId: "uuid",
    countsDrafts: "bool",
    hasPreviewed: "bool",
  },
  sql`select (select case when status = 'RUNNING' and (select state from turn where id = turn_id) is distinct from 'SUSPENDED'
        then left(${currentText(DRAFT_CHARACTERS)}, ${DRAFT_CHARACTERS}) end
      from message where id = "replyId") as text,
    (select activity from message where id = "replyId") as activity,
    exists (select from delivery where ${OF_ANSWER} and ${IS_WAITING}) as is_answer_waiting,
    "hasPreviewed" and (
      exists (select from lane where thread_id = "threadId" and channel_id = "channelId"
        and (due_at is not null or last_sent_at >= "attemptedAt"))
      or exists (select from outbound where owner_id = "ownerId" and channel_id = "channelId" and purpose = 'NOTICE'
        and (due_at is not null or attempted_at >= "attemptedAt"))) as is_followed,
    ("repeatAt" > now()) is true as is_typing_paused,
    ${FOLLOWS} as follows,
    exists (select from delivery join outbound on delivery_id = delivery.id where ${OF_ANSWER} and provider_id = "providerId")
      as is_answer,
    (select count(*)::int from outbound where "countsDrafts" and channel_id = "channelId" and due_at is not null and purpose = 'DRAFT'
      and provider_id is not null) as drafts,
    (extract(epoch from now() - "attemptedAt") * 1000)::float8 as since_last_call_ms`,
);
