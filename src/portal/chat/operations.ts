import { graphql } from "../generated/gql.ts";

graphql(`
  fragment OpenThread on Thread {
    id title topics archived seenPosition takesTurns
    assistant { label }
    currentTurn { id position via state unattended waitsForApproval waitsFor { message { text } } }
  }
`);

graphql(`
  fragment Delivery on Delivery { id kind channelId state reason sentence replaces retryable unsentFiles }
`);

graphql(`
  fragment Attachment on Attachment { id kind name size width height state sentence url }
`);

graphql(`
  fragment Message on Message {
    id
    position
    role
    status
    text
    via
    key
    stopped
    createdAt
    completedAt
    editedAt
    retractedAt
    inReplyTo
    turnId
    question { ...Question }
    attachments { ...Attachment }
    deliveries { ...Delivery }
    outcomes { channelId state reason sentence }
  }
`);

export const OPEN_THREAD = graphql(`
  query OpenThread($id: ID!) { thread(id: $id) { ...OpenThread } }
`);

export const OPEN_THREAD_CHANGED = graphql(`
  subscription OpenThreadChanged { threadChanged { ...OpenThread } }
`);

export const OPEN_THREAD_DELETED = graphql(`
  subscription OpenThreadDeleted { threadDeleted }
`);

export const MESSAGES = graphql(`
  query Messages($threadId: ID!, $before: String) {
    thread(id: $threadId) {
      transcript(last: 50, before: $before, unfinished: true) {
        nodes { ...Message }
        pageInfo { hasPreviousPage startCursor }
      }
    }
  }
`);

export const MESSAGE_CHANGED = graphql(`
  subscription MessageChanged($threadId: ID!, $from: Int!, $including: [Int!]) {
    messages(threadId: $threadId, from: $from, including: $including, growth: false) { ...Message }
  }
`);

export const REPLY_TEXT = graphql(`
  subscription ReplyText($id: ID!) { replyText(id: $id) { offset text activity } }
`);

export const FILE_LIMITS = graphql(`
  query FileLimits { fileLimits { fileBytes quotaBytes } }
`);

export const SEND_MESSAGE = graphql(`
  mutation SendMessage($input: SendMessageInput!) { sendMessage(input: $input) { message { ...Message } } }
`);

export const STOP_TURN = graphql(`
  mutation StopTurn($input: ThreadInput!) { stopTurn(input: $input) { thread { id } } }
`);

export const MARK_SEEN = graphql(`
  mutation MarkSeen($input: MarkSeenInput!) { markSeen(input: $input) { thread { id } } }
`);

export const RETRY_DELIVERY = graphql(`
  mutation RetryDelivery($input: IdInput!) { retryDelivery(input: $input) { delivery { id } } }
`);
