import type { Writable } from "node:stream";
import type { GraphQLError } from "graphql";
import type { PrismaClient } from "../src/db/generated/prisma/client.ts";
import { type Access, accessTo, EVERY_THREAD } from "../src/engine/access/access.ts";
import { type Caller, holdsScope, type Scope } from "../src/engine/access/caller.ts";
import type { Revocations } from "../src/engine/access/revocations.ts";
import type { Core } from "../src/engine/core.ts";
import type { EventFeed } from "../src/engine/events/feed.ts";
import type { Files } from "../src/engine/files/files.ts";
import type { Inbox } from "../src/engine/inbox/inbox.ts";
import type { Agent } from "../src/engine/people/agents.ts";
import type { Erasures } from "../src/engine/people/erase.ts";
import type { ReplyWriter } from "../src/engine/threads/reply-writer.ts";
import type { TurnDispatcher } from "../src/engine/turns/dispatcher.ts";
import type { Log } from "../src/telemetry/log.ts";
import { SCOPES } from "../src/vocabulary/scopes.ts";
import type { Loaders } from "./loaders.ts";
import type { Budget } from "./plugins/budget.ts";
import type { ReadQueues } from "./plugins/read-queues.ts";
import type { Subscriptions } from "./subscriptions.ts";

export { type Caller, SCOPES, type Scope };

/** The replica's parts that resolvers call. */
export interface Services {
  readonly core: Core;
  readonly prisma: PrismaClient;
  readonly loaders: Loaders;
  readonly replies: ReplyWriter;
  readonly feed: EventFeed;
  readonly dispatcher: TurnDispatcher;
  readonly inbox: Inbox;
  readonly erasures: Erasures;
  readonly files: Files;
  readonly revocations: Revocations;
  readonly subscriptions: Subscriptions;
  /** Undefined where people cannot have agents of their own. */
  readonly signAgentToken?: (agent: Agent) => Promise<string>;
}

/** One for each operation. */
export interface Context extends Services {
  /** The caller, or the error that refuses their token. */
  readonly caller: Caller | Error;
  readonly budget: Budget;
  /** Its lines carry the id of the request, or of the WebSocket's opening request. */
  readonly log: Log;
  readonly readQueues: ReadQueues;
  /** For a field that does the work of several mutations. It throws if one more would pass the caller's rate limit. */
  countMutation(): void;
  /** For a field that returns errors as data: what the caller may learn of this error. */
  masked(error: unknown): GraphQLError;
  /** What a subscription's source and the plugins in src/server/graphql/results.ts tell each other. */
  readonly results: {
    /** Set by the source: each result is a whole state, so a result equal to the previous need not be sent. */
    areSnapshots: boolean;
    /** Set before the source is asked for its next value: the subscriber never got the previous one. */
    wasLastDropped: boolean;
  };
  /** The HTTP response or the socket that its results go to. */
  readonly connection: Writable;
  /** Identifies the WebSocket that the operation came on. */
  readonly socketId?: string;
  /** For server-sent events: the request's Last-Event-ID, and the id that a resolver gives the result it is making. */
  readonly eventStream: { readonly lastId?: string | null; id?: string };
}

export function callerOf({ caller }: Context): Caller {
  if (caller instanceof Error) throw caller;
  return caller;
}

export function hasScope({ caller }: Context, ...anyOf: Scope[]): boolean {
  return !(caller instanceof Error) && holdsScope(caller, anyOf);
}

export function isNamedAssistant({ caller }: Context): boolean {
  return !(caller instanceof Error) && caller.assistant !== undefined;
}

/** The threads that the caller may see, with everything in them. */
export function accessOf(context: Context): Access {
  return accessTo("threads", callerOf(context));
}

/** The deliveries that the caller may read. */
export function deliveryAccessOf(context: Context): Access {
  return accessTo("deliveries", callerOf(context));
}

/** The caller's own threads, for what only an owner may do, whatever other scopes the token has. */
export function ownAccessOf(context: Context): Access {
  return { ownerId: callerOf(context).id };
}

/** A person who is also an observer may read everyone's deliveries, but retry only their own. */
export function retryAccessOf(context: Context): Access {
  return hasScope(context, "admin") ? EVERY_THREAD : ownAccessOf(context);
}

/** For a field that admins share with one other scope: the caller's id, or undefined for an admin, who reaches anyone. */
export function ownerUnless(context: Context, wider: "admin"): string | undefined {
  return hasScope(context, wider) ? undefined : callerOf(context).id;
}

/** The language of what is said to the caller and belongs to no person. */
export async function localeOfCaller(context: Context): Promise<string> {
  return hasScope(context, "person") ? context.loaders.locale(callerOf(context).id) : "en";
}
