import { SpanKind } from "@opentelemetry/api";
import type {
  Accepted,
  Destination,
  Outbound,
  SendError,
  SendOutcome,
  Transport,
} from "../../../channels/kit/channel.ts";
import type { Content, Operation, Post } from "../../../db/json-columns.ts";
import { languageOf } from "../../../language/languages.ts";
import { inSpan, markFailed } from "../../../telemetry/tracing.ts";
import type { ChatClaim } from "./chat-claim.ts";
import type { SenderContext } from "./context.ts";
import { openFiles } from "./files.ts";
import { readOutcome } from "./outcome.ts";

// The only code that calls a transport to show a person something.

const UNSUPPORTED: SendError = { kind: "messageRefused", detail: "The channel cannot do this" };
const STILL_DOWN: SendError = { kind: "down", detail: "The provider still does not answer" };
const CANNOT_LOOK_UP: SendError = { kind: "down", detail: "Could not ask whether the last attempt arrived" };

/** A chat, and the way to it. */
export interface Target {
  readonly transport: Transport;
  readonly to: Destination;
}

/** One outbound message on its way to the provider. */
export interface Call
  extends Target,
    Pick<Outbound, "key" | "thread" | "reply" | "silent" | "files" | "isDraft" | "hadButtons"> {
  readonly operation: Exclude<Operation, { type: "notice" | "closing" | "approvalEnding" }>;
  /** The id of a draft that is to become this message, so that the person is not notified twice. */
  readonly inPlaceOf?: string;
  /** How often the message's delivery has failed so far. */
  readonly failures?: number;
  /** The trace that the call continues. */
  readonly traceparent?: string | null;
}

/** Resolves with an outcome whatever happens. */
export async function callTransport(context: SenderContext, claim: ChatClaim, planned: Call): Promise<SendOutcome> {
  const { core, observe } = context;
  const call = hasFiles(planned) ? await withFiles(context, claim, planned) : planned;
  if ("kind" in call) return call;
  const learn = context.paceOf(claim.channelId).beginCall(claim, call);
  const startMs = performance.now();
  const outcome = await performInTrace(call, claim).catch((err: unknown): SendOutcome => {
    core.log.error({ err, channel: claim.channelId, key: call.key }, "a channel returned no outcome");
    return { kind: "unknown", detail: "The channel's module failed" };
  });
  learn?.(outcome);
  observe(claim.channelId, outcome.kind, performance.now() - startMs);
  return outcome;
}

/** Makes a harmless call, which must show that the provider is up. Null means that the send can go on. */
export async function ping({ transport, to }: Target, claim: ChatClaim): Promise<SendError | null> {
  try {
    return !transport.ping || (await transport.ping(to, claim.cutOff)) ? null : STILL_DOWN;
  } catch {
    return STILL_DOWN;
  }
}

/** Asks the provider whether a post with an unknown outcome arrived. Null if it did not, or if the provider cannot tell. */
export async function lookUp(
  context: SenderContext,
  call: Call,
  unknownAt: Date,
  claim: ChatClaim,
): Promise<Accepted | SendError | null> {
  if (!call.transport.lookUp || call.operation.type !== "post") return null;
  const opened = hasFiles(call) ? await withFiles(context, claim, call) : call;
  // Files that cannot be opened make the send fail too, and that failure is the one to record.
  if ("kind" in opened) return null;
  try {
    const found = await call.transport.lookUp(outboundOf(opened, call.operation), unknownAt, claim.cutOff);
    if (found === null) return null;
    const outcome = readOutcome(found);
    return outcome.kind === "accepted" ? outcome : CANNOT_LOOK_UP;
  } catch {
    return CANNOT_LOOK_UP;
  }
}

function hasFiles(call: Call): call is Call & { operation: Post & { fileIds: readonly string[] } } {
  return call.operation.type === "post" && call.operation.fileIds !== undefined;
}

/** A draft cannot be edited into a file, so such a post never takes a draft's place. */
async function withFiles(
  context: SenderContext,
  claim: ChatClaim,
  call: Call & { operation: { fileIds: readonly string[] } },
): Promise<Call | SendError> {
  const files = await openFiles(context, claim.channelId, call.operation.fileIds, call.failures ?? 0);
  if (!claim.session.isAlive) return { kind: "down", detail: "The replica lost its claim" };
  return Array.isArray(files) ? { ...call, files, inPlaceOf: undefined } : files;
}

function performInTrace(call: Call, claim: ChatClaim): Promise<SendOutcome> {
  if (!call.traceparent) return perform(call, claim);
  const options = {
    name: `${call.operation.type} ${claim.channelId}`,
    kind: SpanKind.CLIENT,
    parent: call.traceparent,
    attributes: { "threadcast.channel": claim.channelId, "threadcast.part": call.key },
  };
  return inSpan(options, async (span) => {
    const outcome = await perform(call, claim);
    span.setAttribute("threadcast.outcome", outcome.kind);
    if (outcome.kind !== "accepted") markFailed(span, outcome.kind);
    return outcome;
  });
}

async function perform(call: Call, claim: ChatClaim): Promise<SendOutcome> {
  const { transport, to, operation, inPlaceOf } = call;
  const signal = claim.cutOff;

  /** Tries again as plain text if the provider refuses the markup. */
  async function show(
    content: Content,
    by: (outbound: Outbound) => Promise<SendOutcome> | undefined,
  ): Promise<SendOutcome> {
    const outbound = outboundOf(call, content);
    const outcome = await outcomeOf(by(outbound));
    if (outcome.kind !== "markupRefused" || !claim.session.isAlive) return outcome;
    return outcomeOf(by({ ...outbound, withMarkup: false }));
  }

  async function edit(providerId: string, content: Content): Promise<SendOutcome> {
    const outcome = await show(content, (outbound) => transport.edit?.(providerId, outbound, signal));
    return outcome.kind === "accepted" ? { kind: "accepted", providerId } : outcome;
  }

  switch (operation.type) {
    case "post": {
      // If the edit fails in any way, the message is posted at once and the draft is deleted later.
      const edited = inPlaceOf === undefined ? undefined : await edit(inPlaceOf, operation);
      if (edited && (edited.kind === "accepted" || !claim.session.isAlive)) return edited;
      return show(operation, (outbound) => transport.send(outbound, signal));
    }
    case "edit":
      return edit(operation.providerId, operation);
    case "delete": {
      const outcome = await outcomeOf(transport.remove?.(operation.providerId, to, signal));
      return outcome.kind === "accepted" ? { kind: "accepted", providerId: null } : outcome;
    }
    case "preview":
      return show(operation, (outbound) => transport.preview?.(outbound, signal));
    case "typing":
      return outcomeOf(transport.showTyping?.(to, signal));
    case "template":
      return outcomeOf(transport.askToReopen?.(to, languageOf(operation.language), signal));
  }
}

/** `called` is undefined if the transport lacks the method. */
async function outcomeOf(called: Promise<SendOutcome> | undefined): Promise<SendOutcome> {
  return called ? readOutcome(await called) : UNSUPPORTED;
}

function outboundOf(call: Call, { text, plain, buttons }: Content): Outbound {
  const { key, to, thread, reply, silent, files, isDraft, hadButtons } = call;
  return {
    key,
    to,
    thread,
    reply,
    silent,
    files,
    isDraft,
    hadButtons,
    buttons,
    part: { text, plain },
    withMarkup: true,
  };
}
