import type { LimitFunction } from "p-limit";
import type { Approval } from "../approvals.ts";
import type { NewFile, UploadedFile } from "../files.ts";
import type { AttachmentFieldsFragment as Attachment, MessageFieldsFragment as Message } from "../generated/graphql.ts";
import type { NewQuestion, Question } from "../questions.ts";
import { whenAborted } from "../timing.ts";
import type { Transport } from "../transport.ts";
import { type TurnApproval, TurnQuestions } from "./questions.ts";
import { RunningReply } from "./reply.ts";
import { type MessageListener, Steering } from "./steering.ts";
import { Suspension } from "./suspension.ts";
import type { Turn } from "./turn.ts";

export type { Turn };
export type Answer = string | AsyncIterable<string>;

export interface TurnContext {
  /** Aborts when the turn is over: answered, stopped by the person, given to another assistant, or abandoned. */
  readonly signal: AbortSignal;
  /** The files of the turn's messages, in order. A file that is not READY has a `sentence` that says why. */
  readonly files: readonly Attachment[];
  /** Starts to fetch a file of this thread. Read the response with `arrayBuffer()`, `text()`, `blob()` or `body`. */
  readFile(file: Pick<Attachment, "id">): Promise<Response>;
  /** Uploads a file, which goes out after the answer's text. */
  attach(file: NewFile): Promise<UploadedFile>;
  /** In tool mode, sends `text` and `files` to whoever wrote. */
  callReplyTool(text: string, files?: readonly NewFile[]): Promise<void>;
  /**
   * Asks the person, and resolves once the question has ended: `answer` is null if it expired or was withdrawn. If the
   * handler runs again for this turn, it gets the same question, and its answer if there is one. Under `runTurn`, a
   * question that is open ends this run: `signal` aborts, and the call rejects.
   */
  ask(question: NewQuestion): Promise<Question>;
  /** Asks other people than the turn's owner, and resolves once the approval has ended. It waits and repeats as `ask` does. */
  requestApproval(approval: TurnApproval): Promise<Approval>;
  /** Shows one line of progress in the portal and the chat, until the next. It never becomes part of the answer. */
  setActivity(text: string | null): void;
  /** The answer will be `text` and whatever is yielded later, in place of what was yielded so far. */
  replaceText(text: string): void;
  /** What the person has written since the turn began, or since the last call. It starts no further turn. */
  takeMessages(): Promise<Message[]>;
  /** Takes each such message within about a second, and tells the listener. Returns the function that stops this. */
  onMessage(listener: MessageListener): () => void;
}

export type TurnHandler = (turn: Turn, context: TurnContext) => Answer | Promise<Answer>;

interface Answerer {
  readonly transport: Transport;
  readonly handler: TurnHandler;
  /** The server counts a subscriber's turns anew after a reconnection, so the limit is kept here too. */
  readonly limit?: LimitFunction;
  /** Set if a lease holds the turn, and no subscription. */
  readonly leaseSeconds?: number;
  /** Aborts when the assistant begins to stop. */
  readonly stopping: AbortSignal;
  onError(error: unknown, turn: Turn): void;
}

/** Sees one turn through to its completion or failure. Once `abandon` is aborted, the turn is given back instead. */
export async function answer(answerer: Answerer, turn: Turn, abandon: AbortController): Promise<void> {
  const { transport, leaseSeconds, stopping } = answerer;
  const reply = new RunningReply(transport, turn, abandon.signal, leaseSeconds);
  const suspension = new Suspension();
  const questions = new TurnQuestions(transport, turn, suspension, {
    stopping,
    // An answer may take days, so a stop does not wait for one.
    giveUp: () => abandon.abort(),
    leave: leaseSeconds === undefined ? undefined : () => reply.leave(),
  });
  try {
    await reply.complete(await write(answerer, turn, reply, questions, suspension));
  } catch (error) {
    // If this is refused too, the server ends the turn itself once our writes stop.
    const detail = error instanceof Error ? error.message : String(error);
    await (abandon.signal.aborted ? reply.release() : reply.fail(detail)).catch(() => {});
    if (!reply.lost.aborted) answerer.onError(error, turn);
  }
}

export function logFailure(error: unknown, turn: Turn): void {
  console.error(`Turn ${turn.id} failed:`, error);
}

/**
 * Runs the handler beside the appends, and returns the position of the last message that it was given.
 * A handler that ignores its signal is not waited for.
 */
async function write(
  answerer: Answerer,
  turn: Turn,
  reply: RunningReply,
  questions: TurnQuestions,
  suspension: Suspension,
): Promise<number> {
  const finished = new AbortController();
  const signal = AbortSignal.any([finished.signal, reply.lost]);
  const steering = new Steering(reply, turn, signal);
  async function waitFor<Ended>(wait: Promise<Ended>): Promise<Ended> {
    const ended = await reply.watch(wait);
    // After an outage, another run of the handler may have the turn and this same answer. Only one may act on it.
    await reply.confirmOwnership(signal);
    return ended;
  }
  const context: TurnContext = {
    signal,

    files: turn.messages.flatMap(({ attachments }) => attachments),
    readFile: ({ id }) => reply.files.read(id, signal),
    attach: (file) => reply.files.attach(file, signal),
    callReplyTool: (text, files = []) => reply.callTool(text, files, signal),
    ask: (question) => waitFor(questions.ask(question, signal)),
    requestApproval: (approval) => waitFor(questions.requestApproval(approval, signal)),
    setActivity: (text) => reply.setActivity(text),
    replaceText: (text) => reply.replace(text),
    takeMessages: () => steering.take(),
    onMessage: (listener) => steering.listen(listener),
  };
  const handling = takeSlot(answerer.limit, AbortSignal.any([signal, questions.hasWaited])).then(() =>
    Promise.race([handle(answerer, turn, reply, context), whenAborted(signal)]),
  );
  try {
    await Promise.race([
      handling,
      reply.keepWriting(suspension, signal),
      steering.keepListenersTold(answerer.transport, suspension),
    ]);
    return steering.readThrough;
  } finally {
    finished.abort();
  }
}

/** Resolves once a slot is free, and keeps that slot until the signal aborts. */
function takeSlot(limit: LimitFunction | undefined, until: AbortSignal): Promise<void> {
  if (!limit) return Promise.resolve();
  return new Promise((taken) => {
    void limit(() => {
      taken();
      return whenAborted(until);
    });
  });
}

async function handle({ handler }: Answerer, turn: Turn, reply: RunningReply, context: TurnContext): Promise<void> {
  const { signal } = context;
  if (signal.aborted) return;
  const answer = await handler(turn, context);
  const pieces = typeof answer === "string" ? [answer] : answer;
  if (!pieces) throw new TypeError("A turn's handler must return a string or an async iterable of strings.");
  for await (const piece of pieces) {
    if (signal.aborted) return;
    if (typeof piece !== "string") throw new TypeError(`A turn's stream must yield strings, not ${typeof piece}.`);
    reply.add(piece);
  }
  // Waited for here, while the appends still keep the turn ours.
  await reply.files.attachedIds();
}
