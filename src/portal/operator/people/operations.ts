import { graphql } from "../generated/gql.ts";

export const PEOPLE = graphql(`
  query People($after: String) {
    people(after: $after) { nodes { id linkedChannels } pageInfo { hasNextPage endCursor } }
  }
`);

export const FIND = graphql(`
  query Find($id: ID!, $address: String!, $byAddress: Boolean!) {
    byId: people(id: $id) { nodes { id linkedChannels } }
    byAddress: people(address: $address) @include(if: $byAddress) { nodes { id linkedChannels } }
  }
`);

export const PERSON = graphql(`
  query Person($id: ID!, $after: String, $inboundAfter: String) {
    people(id: $id, first: 1) { nodes { id linkedChannels } }
    replyOutcomes(ownerId: $id, first: 10, after: $after) {
      nodes { messageId threadId completedAt channels { channelId reason delivery { ...ListedDelivery } } }
      pageInfo { hasNextPage endCursor }
    }
    turnStatus(ownerId: $id) { cursor threadId state since reason }
    inboundEvents(ownerId: $id, first: 10, after: $inboundAfter) {
      nodes { id channelId outcome reason receivedAt }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export const REPLAY = graphql(`
  mutation Replay($input: IdInput!) { replayInboundEvent(input: $input) { event { id } } }
`);

export const REVOKE = graphql(`
  mutation Revoke($input: RevokeTokensInput!) { revokeTokens(input: $input) { revokedAt } }
`);

export const ERASE = graphql(`
  mutation Erase($input: IdInput!) { erasePerson(input: $input) { deletedId } }
`);
