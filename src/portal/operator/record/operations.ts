import { graphql } from "../generated/gql.ts";

graphql(`
  fragment Recorded on Event {
    __typename id type at ownerId assistantId threadId
    ... on QuestionEvent { questionId questionState choiceIndex via method linkId digest }
    ... on ApprovalEvent { approvalId approvalState approvedBy rejectedBy questionIds digest }
    ... on LinkEvent { channelId linkId how }
    ... on TokenEvent { actorId subject }
    ... on AgentEvent { actorId agentId }
    ... on ErasureEvent { actorId }
    ... on SettingsEvent { actorId setting targetId deleted }
  }
`);

export const RECORD = graphql(`
  query Record($filter: EventFilter!, $first: Int, $after: String) {
    events(filter: $filter, newestFirst: true, first: $first, after: $after) {
      nodes { ...Recorded }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
