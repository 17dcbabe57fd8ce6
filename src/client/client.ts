import type { EventType } from "../vocabulary/events.ts";
import { type ApprovalOperations, approvalOperations } from "./approvals.ts";
import type { Document } from "./document.ts";
import { hasCode } from "./error.ts";
import {
  type DeliveryEvent,
  type DeliveryEventOptions,
  deliveryEvents,
  type EventOfType,
  type EventOptions,
  events,
} from "./events.ts";
import { type FileOperations, fileOperations } from "./files.ts";
import { gathering } from "./gather.ts";
import { type Arguments, createAuthorize, createExecute, createRequest, type Fetch, type Request } from "./http.ts";
import { type AgentOperations, agentOperations } from "./operations/agents.ts";
import { type AssistantOperations, assistantOperations } from "./operations/assistants.ts";
import { type OperatorOperations, operatorOperations } from "./operations/operator.ts";
import { type PushOperations, pushOperations } from "./operations/pushes.ts";
import { type ReplyOperations, replyOperations } from "./operations/replies.ts";
import { type ThreadOperations, threadOperations } from "./operations/threads.ts";
import { type QuestionOperations, questionOperations } from "./questions.ts";
import { followReply, type ReplyState } from "./reply-text.ts";
import type { SocketOptions } from "./socket.ts";
import { Subscriptions } from "./subscriptions.ts";
import type { Turn, TurnHandler } from "./turns/answer.ts";
import { onTurn, type TurnListener, type TurnOptions } from "./turns/listen.ts";
import { APPEND_TO_TURN } from "./turns/reply.ts";
import { type RunTurnOptions, runTurn } from "./turns/run.ts";

export interface ClientOptions extends Omit<SocketOptions, "reconnect"> {
  /** A function to use in place of the global `fetch`. */
  readonly fetch?: Fetch;
}

export interface Client
  extends AgentOperations,
    ApprovalOperations,
    AssistantOperations,
    FileOperations,
    OperatorOperations,
    ThreadOperations,
    ReplyOperations,
    PushOperations,
    QuestionOperations {
  /** Any query or mutation. */
  readonly request: Request;
  /** Any subscription. It starts with the iteration, and again with the same variables after each reconnection. */
  subscribe<Result = unknown, Variables = Record<string, unknown>>(
    document: Document<Result, Variables>,
    ...rest: Arguments<NoInfer<Variables>>
  ): AsyncGenerator<Result, void>;
  /** Each event that the token may read, in order. None is missed or repeated across reconnections. */
  events<Type extends EventType = EventType>(options?: EventOptions<Type>): AsyncGenerator<EventOfType<Type>, void>;
  /** Each change of a delivery, in order. None is missed or repeated across reconnections. */
  deliveryEvents(options?: DeliveryEventOptions): AsyncGenerator<DeliveryEvent, void>;
  /** A reply at each change, until it ends. Only new text is transferred, also after a reconnection. */
  followReply(id: string, signal?: AbortSignal): AsyncGenerator<ReplyState, void>;
  /** Answers turns with what the handler returns or streams. */
  onTurn(handler: TurnHandler, options?: TurnOptions): TurnListener;
  /**
   * Takes one waiting turn and answers it, with no socket. A question that is open ends the run, and the turn waits
   * again when that question ends. Resolves with the turn, or with null if there was none.
   */
  runTurn(handler: TurnHandler, options?: RunTurnOptions): Promise<Turn | null>;
  /** Ends every subscription, and gives open turns back to other assistants. */
  close(): Promise<void>;
}

export function createClient(options: ClientOptions): Client {
  if (!options.token) throw new TypeError("A token is needed. `threadcast token` prints one.");
  const closing = new AbortController();
  const authorize = createAuthorize(options.token);
  const send: Fetch = options.fetch ?? ((url, init) => fetch(url, init));
  const execute = createExecute(options.url, authorize, send);
  const request = createRequest(execute);
  const files = fileOperations(options.url, authorize, send);
  // A refused token stays refused unless there is a function to renew it.
  const isTransient = (error: unknown): boolean =>
    hasCode(error, "UNAVAILABLE") || (typeof options.token === "function" && hasCode(error, "UNAUTHENTICATED"));
  const subscriptions = new Subscriptions(options, closing.signal, isTransient);
  const transport = {
    request,
    appendToTurn: gathering(execute, APPEND_TO_TURN),
    files,
    subscriptions,
    isTransient,
    closed: closing.signal,
  };
  const listeners: TurnListener[] = [];
  const runs = new Set<Promise<void>>();
  return {
    ...agentOperations(request),
    ...assistantOperations(request),
    ...threadOperations(request),
    ...replyOperations(request, execute),
    ...pushOperations(request),
    ...questionOperations(transport),
    ...approvalOperations(transport),
    ...operatorOperations(transport),
    ...files,
    request,
    subscribe: (document, ...[variables, signal]) => subscriptions.follow(document, () => variables, { signal }),
    events: (eventOptions = {}) => events(transport, eventOptions),
    deliveryEvents: (eventOptions = {}) => deliveryEvents(transport, eventOptions),
    followReply: (id, signal) => followReply(transport, id, signal),
    onTurn(handler, turnOptions = {}) {
      const listener = onTurn(transport, handler, turnOptions);
      listeners.push(listener);
      return listener;
    },
    runTurn: (handler, runOptions = {}) => runTurn(transport, runs, handler, runOptions),
    async close() {
      closing.abort(); // The socket closes with its last subscription.
      await Promise.all([...listeners.map((listener) => listener.stop(0)), ...runs]);
    },
  };
}
