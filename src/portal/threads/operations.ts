import { graphql } from "../generated/gql.ts";

graphql(`
  fragment ListedThread on Thread {
    id
    title
    archived
    updatedAt
    unseen
    assistant { label }
    pushPanel { rows { on channel { id } } }
  }
`);

export const THREADS = graphql(`
  query Threads($archived: Boolean, $includeArchived: Boolean, $search: String, $after: String) {
    me {
      threads(archived: $archived, includeArchived: $includeArchived, search: $search, after: $after) {
        nodes { ...ListedThread }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

export const THREAD_EXISTS = graphql(`
  query ThreadExists($id: ID!) { thread(id: $id) { id } }
`);

export const UNSEEN_COUNT = graphql(`
  query UnseenCount { unseenThreadCount }
`);

export const ASSISTANTS = graphql(`
  query Assistants { me { assistants { id label } } }
`);

export const CHECK_TOPICS = graphql(`
  query CheckTopics($topics: [String!]!, $use: TopicUse!) {
    checkTopics(topics: $topics, use: $use) { topic problem }
    topicKinds { kind }
  }
`);

export const LISTED_THREAD_CHANGED = graphql(`
  subscription ListedThreadChanged { threadChanged { ...ListedThread } }
`);

export const LISTED_THREAD_DELETED = graphql(`
  subscription ListedThreadDeleted { threadDeleted }
`);

export const CREATE_THREAD = graphql(`
  mutation CreateThread($input: CreateThreadInput!) { createThread(input: $input) { thread { id } } }
`);

export const UPDATE_THREAD = graphql(`
  mutation UpdateThread($input: UpdateThreadInput!) { updateThread(input: $input) { thread { id } } }
`);

export const DELETE_THREAD = graphql(`
  mutation DeleteThread($input: IdInput!) { deleteThread(input: $input) { deletedId } }
`);
