import { graphql } from "../generated/gql.ts";

// No `sentence`: that one speaks to the delivery's owner, in their language.
graphql(`
  fragment ListedDelivery on Delivery {
    id ownerId assistantId threadId messageId channelId kind state reason detail attempts retryable nextAttemptAt createdAt
  }
`);

export const DELIVERIES = graphql(`
  query Deliveries($filter: DeliveryFilter, $after: String) {
    deliveries(filter: $filter, after: $after) { nodes { ...ListedDelivery } pageInfo { hasNextPage endCursor } }
  }
`);

export const HISTORY = graphql(`
  query History($id: ID!, $filter: DeliveryFilter!, $after: String) {
    node(id: $id) { __typename ...ListedDelivery }
    deliveryEvents(filter: $filter, first: 200, after: $after) {
      nodes { id at deliveryId replaces state reason attempts }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export const RETRY = graphql(`
  mutation Retry($input: IdInput!) { retryDelivery(input: $input) { delivery { state reason } } }
`);

export const RETRY_ALL = graphql(`
  mutation RetryAll($input: RetryDeliveriesInput!) { retryDeliveries(input: $input) { retried hasMore } }
`);
