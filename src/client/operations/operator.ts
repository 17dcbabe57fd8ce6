import { graphql } from "../generated/gql.ts";
import type * as Api from "../generated/graphql.ts";
import type { Transport } from "../transport.ts";
import type { Page } from "./pages.ts";

graphql(`
  fragment OverviewFields on Overview {
    at
    problems { kind channelId assistantId webhookId count since }
    channels { channel { id label enabled available } pending held waitingSince counts(hours: $hours) { hour sent held failed } }
  }
`);

graphql(`
  fragment InboundEventFields on InboundEvent { id channelId outcome reason receivedAt }
`);

const OVERVIEW = graphql(`
  query Overview($hours: Int! = 24) { overview { ...OverviewFields } }
`);
const FOLLOW_OVERVIEW = graphql(`
  subscription FollowOverview($hours: Int! = 24) { overview { ...OverviewFields } }
`);
const PEOPLE = graphql(`
  query People($id: ID, $address: String, $channel: ID, $first: Int, $after: String) {
    people(id: $id, address: $address, channel: $channel, first: $first, after: $after) {
      nodes { id linkedChannels }
      pageInfo { ...PageInfo }
    }
  }
`);
const REPLY_OUTCOMES = graphql(`
  query ReplyOutcomes($ownerId: ID!, $since: DateTime, $first: Int, $after: String) {
    replyOutcomes(ownerId: $ownerId, since: $since, first: $first, after: $after) {
      nodes { messageId threadId completedAt channels { channelId state reason sentence delivery { id detail retryable } } }
      pageInfo { ...PageInfo }
    }
  }
`);
const TURN_STATUS = graphql(`
  query TurnStatus($ownerId: ID!, $first: Int, $after: String) {
    turnStatus(ownerId: $ownerId, first: $first, after: $after) { cursor threadId state since reason }
  }
`);
const INBOUND_EVENTS = graphql(`
  query InboundEvents($ownerId: ID, $channel: ID, $outcome: InboundOutcome, $first: Int, $after: String) {
    inboundEvents(ownerId: $ownerId, channel: $channel, outcome: $outcome, first: $first, after: $after) {
      nodes { ...InboundEventFields }
      pageInfo { ...PageInfo }
    }
  }
`);
const REPLAY_INBOUND_EVENT = graphql(`
  mutation ReplayInboundEvent($input: IdInput!) { replayInboundEvent(input: $input) { event { ...InboundEventFields } } }
`);
const RETRY_DELIVERIES = graphql(`
  mutation RetryDeliveries($input: RetryDeliveriesInput!) { retryDeliveries(input: $input) { retried hasMore } }
`);
const ERASE_PERSON = graphql(`
  mutation ErasePerson($input: IdInput!) { erasePerson(input: $input) { deletedId } }
`);

type PersonSummary = Api.PeopleQuery["people"]["nodes"][number];
type ReplyOutcome = Api.ReplyOutcomesQuery["replyOutcomes"]["nodes"][number];

/** For an admin. An observer may call those that only read. */
export interface OperatorOperations {
  /** What needs attention, and how each channel has done in the last `hours`, 24 by default. */
  overview(input?: Api.OverviewQueryVariables): Promise<Api.OverviewFieldsFragment>;
  /** The overview at once, and then at most once a second. */
  followOverview(
    input?: Api.OverviewQueryVariables,
    signal?: AbortSignal,
  ): AsyncGenerator<Api.OverviewFieldsFragment, void>;
  /** By id. Only an admin may search by `address`. */
  people(input?: Api.PeopleQueryVariables): Promise<Page<PersonSummary>>;
  /** Why each of a person's replies did or did not arrive, newest first. */
  replyOutcomes(input: Api.ReplyOutcomesQueryVariables): Promise<Page<ReplyOutcome>>;
  /** A person's turns that wait, run, or failed in the last day, oldest first. */
  turnStatus(input: Api.TurnStatusQueryVariables): Promise<Api.TurnStatusQuery["turnStatus"]>;
  /** Newest first. */
  inboundEvents(input?: Api.InboundEventsQueryVariables): Promise<Page<Api.InboundEventFieldsFragment>>;
  replayInboundEvent(input: Api.IdInput): Promise<Api.InboundEventFieldsFragment>;
  /** Queues some of the matching deliveries again. Repeat it while `hasMore` is true. */
  retryDeliveries(input: Api.RetryDeliveriesInput): Promise<Api.RetryDeliveriesMutation["retryDeliveries"]>;
  erasePerson(input: Api.IdInput): Promise<string>;
}

export function operatorOperations({ request, subscriptions }: Transport): OperatorOperations {
  return {
    overview: async (input) => (await request(OVERVIEW, input)).overview,
    async *followOverview(input, signal) {
      for await (const { overview } of subscriptions.follow(FOLLOW_OVERVIEW, () => input, { signal })) yield overview;
    },
    people: async (input) => (await request(PEOPLE, input)).people,
    replyOutcomes: async (input) => (await request(REPLY_OUTCOMES, input)).replyOutcomes,
    turnStatus: async (input) => (await request(TURN_STATUS, input)).turnStatus,
    inboundEvents: async (input) => (await request(INBOUND_EVENTS, input)).inboundEvents,
    replayInboundEvent: async (input) => (await request(REPLAY_INBOUND_EVENT, { input })).replayInboundEvent.event,
    retryDeliveries: async (input) => (await request(RETRY_DELIVERIES, { input })).retryDeliveries,
    erasePerson: async (input) => (await request(ERASE_PERSON, { input })).erasePerson.deletedId,
  };
}
