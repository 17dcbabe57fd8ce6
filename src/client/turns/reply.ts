import type { TypedDocumentNode } from "@graphql-typed-document-node/core";
import { hasCode, hasReason } from "../error.ts";
import type { NewFile } from "../files.ts";
import { graphql } from "../generated/gql.ts";
import { pause, whenAborted } from "../timing.ts";
import { persist, type Transport } from "../transport.ts";
import { ContentKeys } from "./content-keys.ts";
import { TurnFiles } from "./files.ts";
import type { Suspension } from "./suspension.ts";

const BATCH_MS = 100;
/** The server gives up on a turn after 10 s without a write. This is also how soon a stopped turn is noticed. */
const HEARTBEAT_MS = 2000;
const HEARTBEATS_PER_LEASE_MIN = 4;
const RELEASE_TIMEOUT_MS = 2000;
const DETAIL_CHARACTERS_MAX = 300;

// These ask for the id alone, so that the growing text is not sent back each time.
export const APPEND_TO_TURN = {
  one: graphql(`
    mutation AppendToTurn($input: AppendReplyInput!) { appendReply(input: $input) { message { id } } }
  `),
  many: graphql(`
    mutation AppendToTurns($inputs: [AppendReplyInput!]!) {
      appendReplies(input: { appends: $inputs }) { results { message { id } error { ...ReplyErrorFields } } }
    }
  `),
};
const SET_ACTIVITY = graphql(`
  mutation SetTurnActivity($input: SetActivityInput!) { setActivity(input: $input) { message { id } } }
`);
const COMPLETE = graphql(`
  mutation CompleteTurn($input: CompleteReplyInput!) { completeReply(input: $input) { message { id } } }
`);
const FAIL = graphql(`
  mutation FailTurn($input: FailReplyInput!) { failReply(input: $input) { message { id } } }
`);
const RELEASE = graphql(`
  mutation ReleaseTurn($input: IdInput!) { releaseTurn(input: $input) { thread { id } } }
`);
const CALL_TOOL = graphql(`
  mutation CallReplyTool($input: CallReplyToolInput!) { callReplyTool(input: $input) { message { id } } }
`);

function saysTurnIsLost(error: unknown): boolean {
  return (
    hasCode(error, "NOT_FOUND") || hasReason(error, "REPLY_FAILED", "REPLY_COMPLETED", "TURN_ENDED", "TURN_TAKEN_BACK")
  );
}

/** A turn's running reply. Each write is safe to repeat, and is repeated until the server answers or the turn is lost. */
export class RunningReply {
  /** Aborts once the turn is no longer ours: we abandoned it, or the server said that it has ended. */
  readonly lost: AbortSignal;
  readonly files: TurnFiles;
  readonly #refused = new AbortController();
  readonly #transport: Transport;
  readonly #turnId: string;
  readonly #id: string;
  readonly #heartbeatMs: number;
  /** What tool calls are keyed on. A leased turn runs again after each question, and must not repeat them. */
  readonly #toolScope: string;
  readonly #toolKeys = new ContentKeys();
  #streamed = "";
  /** What the reply completes with. It differs from the streamed text after `replace`. */
  #finalText = "";
  #activity: string | null = null;
  /** Ends the rest that `keepWriting` takes while the turn is suspended. */
  #resting: AbortController | undefined;

  constructor(
    transport: Transport,
    turn: { id: string; thread: { id: string }; reply: { id: string } },
    abandoned: AbortSignal,
    leaseSeconds?: number,
  ) {
    this.lost = AbortSignal.any([this.#refused.signal, abandoned]);
    this.files = new TurnFiles(transport, turn.thread.id);
    this.#transport = transport;
    this.#turnId = turn.id;
    this.#id = turn.reply.id;
    this.#heartbeatMs = Math.min(HEARTBEAT_MS, ((leaseSeconds ?? Infinity) * 1000) / HEARTBEATS_PER_LEASE_MIN);
    this.#toolScope = leaseSeconds === undefined ? turn.reply.id : turn.id;
  }

  /** Ends this run and writes nothing more, because a question has ended its lease. */
  leave(): never {
    this.#refused.abort(
      new DOMException("The turn is suspended, and runs again when its question ends.", "AbortError"),
    );
    throw this.#refused.signal.reason;
  }

  add(text: string): void {
    this.#streamed += text;
    this.#finalText += text;
    this.#resting?.abort();
  }

  replace(text: string): void {
    this.#finalText = text;
  }

  setActivity(text: string | null): void {
    this.#activity = text;
    this.#resting?.abort();
  }

  /**
   * Writes new text and the latest activity, in batches. In a silence it appends nothing, which keeps a running turn ours.
   * A suspended turn stays ours without that.
   */
  async keepWriting(suspension: Suspension, signal: AbortSignal): Promise<void> {
    let offset = 0;
    let activity: string | null = null;
    let appendedAtMs = performance.now();
    while (!signal.aborted) {
      await pause(BATCH_MS, signal);
      if (activity !== this.#activity) {
        activity = this.#activity;
        await this.write(SET_ACTIVITY, { id: this.#id, text: activity }, signal);
      }
      const text = this.#streamed.slice(offset);
      if (!text && activity === this.#activity && suspension.ended) {
        this.#resting = new AbortController();
        await whenAborted(AbortSignal.any([this.#resting.signal, suspension.ended]));
        continue;
      }
      if (!text && performance.now() - appendedAtMs < this.#heartbeatMs) continue;
      await this.#append({ text, offset }, signal);
      offset += text.length;
      appendedAtMs = performance.now();
    }
  }

  /** Throws unless the server still counts the turn as ours. */
  async confirmOwnership(signal: AbortSignal): Promise<void> {
    await this.#append({ text: "" }, signal);
  }

  #append(piece: { text: string; offset?: number }, signal: AbortSignal): Promise<unknown> {
    const transport = this.#transport;
    return this.watch(persist(transport, signal, () => transport.appendToTurn({ id: this.#id, ...piece }, signal)));
  }

  /** Sends the whole text, so that it does not matter which of the last appends arrived. */
  async complete(readThrough: number): Promise<void> {
    const attachments = await this.files.attachedIds();
    await this.write(COMPLETE, { id: this.#id, text: this.#finalText, attachments, readThrough }, this.lost);
  }

  async fail(detail: string): Promise<void> {
    await this.write(FAIL, { id: this.#id, detail: detail.slice(0, DETAIL_CHARACTERS_MAX) }, this.lost);
  }

  /** Tries once, so that a server which is away cannot hold up a stop. The reply's id leaves a later attempt alone. */
  async release(): Promise<void> {
    await this.#transport.request(RELEASE, { input: { id: this.#id } }, AbortSignal.timeout(RELEASE_TIMEOUT_MS));
  }

  async callTool(text: string, files: readonly NewFile[], signal: AbortSignal): Promise<void> {
    const key = `${this.#toolScope}:tool:${await this.#toolKeys.next([text, files.map(({ name }) => name)])}`;
    const uploads = await Promise.all(files.map((file) => this.files.upload(file, signal)));
    const attachments = uploads.map(({ id }) => id);
    await this.write(CALL_TOOL, { turnId: this.#turnId, replyId: this.#id, text, attachments, key }, signal);
  }

  /** Runs a mutation on the turn. */
  write<Result, Input>(
    document: TypedDocumentNode<Result, { input: Input }>,
    input: NoInfer<Input>,
    signal: AbortSignal,
  ): Promise<Result> {
    return this.watch(persist(this.#transport, signal, () => this.#transport.request(document, { input }, signal)));
  }

  /** Passes on the outcome of a call about the turn. A refusal which says that the turn is no longer ours aborts `lost`. */
  async watch<Result>(call: Promise<Result>): Promise<Result> {
    try {
      return await call;
    } catch (error) {
      if (saysTurnIsLost(error)) this.#refused.abort(error);
      throw error;
    }
  }
}
