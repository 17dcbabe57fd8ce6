import type { EventType, ThreadcastEvent } from "../vocabulary/events.ts";
import type { Document } from "./document.ts";
import { graphql } from "./generated/gql.ts";
import type { DeliveryEventsSubscription, DeliveryFilter } from "./generated/graphql.ts";
import { persist, type Transport } from "./transport.ts";

/** A slow reader leaves the rest of a backlog on the server. */
const UNREAD_MAX = 1000;

const LATEST_CURSOR = graphql(`
  query LatestCursor { deliveryEventCursors { latest } }
`);
const DELIVERY_EVENTS = graphql(`
  subscription DeliveryEvents($filter: DeliveryFilter, $after: String!) {
    deliveryEvents(filter: $filter, after: $after) {
      cursor at deliveryId ownerId assistantId threadId messageId messageKey channelId state reason sentence attempts partsSent replaces
    }
  }
`);
const EVENTS = graphql(`
  subscription Events($filter: EventFilter, $after: String!) {
    events(filter: $filter, after: $after) {
      id cursor type at ownerId assistantId threadId
      ... on DeliveryEvent { deliveryId messageId messageKey channelId state reason attempts partsSent replaces }
      ... on MessageEvent { messageId via }
      ... on TurnEvent { turnId }
      ... on QuestionEvent { questionId digest questionState choiceIndex via method linkId }
      ... on ApprovalEvent { approvalId digest approvalState approvedBy rejectedBy questionIds }
      ... on LinkEvent { channelId linkId how }
      ... on TokenEvent { actorId subject }
      ... on AgentEvent { actorId agentId }
      ... on ErasureEvent { actorId }
      ... on SettingsEvent { actorId setting targetId deleted }
    }
  }
`);

export type DeliveryEvent = DeliveryEventsSubscription["deliveryEvents"];

interface FollowOptions<Filter> {
  readonly filter?: Filter;
  /** The cursor of the last event that was handled. Without it, events begin when the iteration does. */
  readonly after?: string;
  readonly signal?: AbortSignal;
}

/** Every member that is given must match. */
export interface EventFilter<Type extends EventType = EventType> {
  readonly types?: Type[];
  readonly ownerId?: string;
  readonly assistantId?: string;
  readonly threadId?: string;
}

export type EventOptions<Type extends EventType = EventType> = FollowOptions<EventFilter<Type>>;
export type DeliveryEventOptions = FollowOptions<DeliveryFilter>;
export type EventOfType<Type extends EventType> = ThreadcastEvent & { readonly type: Type };

export function events<Type extends EventType>(
  transport: Transport,
  options: EventOptions<Type>,
): AsyncGenerator<EventOfType<Type>, void> {
  // The schema says only that `type` is a string, and not which members go with it.
  return follow(transport, EVENTS, (data) => data.events as { cursor: string } as EventOfType<Type>, options);
}

export function deliveryEvents(
  transport: Transport,
  options: DeliveryEventOptions,
): AsyncGenerator<DeliveryEvent, void> {
  return follow(transport, DELIVERY_EVENTS, (data) => data.deliveryEvents, options);
}

/** Resumes behind the last event after each reconnection. */
async function* follow<Result, Filter, Event extends { readonly cursor: string }>(
  transport: Transport,
  document: Document<Result, { filter?: Filter; after: string }>,
  eventOf: (data: Result) => Event,
  { filter, after, signal }: FollowOptions<Filter>,
): AsyncGenerator<Event, void> {
  const ended = AbortSignal.any(signal ? [signal, transport.closed] : [transport.closed]);
  // "Now" is fixed first, or a connection that is lost before the first event would leave a gap.
  const start = after ?? (await latestCursor(transport, ended));
  if (start === undefined) return;
  let cursor = start;
  const options = { signal: ended, endless: true, unreadMax: UNREAD_MAX };
  for await (const data of transport.subscriptions.follow(document, () => ({ filter, after: cursor }), options)) {
    const event = eventOf(data);
    cursor = event.cursor;
    yield event;
  }
}

async function latestCursor(transport: Transport, signal: AbortSignal): Promise<string | undefined> {
  try {
    return (await persist(transport, signal, () => transport.request(LATEST_CURSOR, {}, signal))).deliveryEventCursors
      .latest;
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}
