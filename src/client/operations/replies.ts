import { gathering } from "../gather.ts";
import { graphql } from "../generated/gql.ts";
import type * as Api from "../generated/graphql.ts";
import type { Execute, Request } from "../http.ts";

const POST_REPLY = graphql(`
  mutation PostReply($input: PostReplyInput!) { postReply(input: $input) { message { ...MessageFields } } }
`);
const POST_REPLIES = graphql(`
  mutation PostReplies($inputs: [PostReplyInput!]!) {
    postReplies(input: { replies: $inputs, skipBusy: true }) {
      results { message { ...MessageFields } error { ...ReplyErrorFields } skipped }
    }
  }
`);
const START_REPLY = graphql(`
  mutation StartReply($input: StartReplyInput!) { startReply(input: $input) { message { ...MessageFields } } }
`);
const APPEND_REPLY = graphql(`
  mutation AppendReply($input: AppendReplyInput!) { appendReply(input: $input) { message { ...MessageFields } } }
`);
const APPEND_REPLIES = graphql(`
  mutation AppendReplies($inputs: [AppendReplyInput!]!) {
    appendReplies(input: { appends: $inputs }) { results { message { ...MessageFields } error { ...ReplyErrorFields } } }
  }
`);
const SET_ACTIVITY = graphql(`
  mutation SetActivity($input: SetActivityInput!) { setActivity(input: $input) { message { ...MessageFields } } }
`);
const COMPLETE_REPLY = graphql(`
  mutation CompleteReply($input: CompleteReplyInput!) { completeReply(input: $input) { message { ...MessageFields } } }
`);
const FAIL_REPLY = graphql(`
  mutation FailReply($input: FailReplyInput!) { failReply(input: $input) { message { ...MessageFields } } }
`);
const EDIT_REPLY = graphql(`
  mutation EditReply($input: EditReplyInput!) { editReply(input: $input) { message { ...MessageFields } } }
`);
const RETRACT_REPLY = graphql(`
  mutation RetractReply($input: IdInput!) { retractReply(input: $input) { message { ...MessageFields } } }
`);

const OUTCOMES = graphql(`
  query Outcomes($id: ID!) { node(id: $id) { ... on Message { outcomes { ...OutcomeFields } } } }
`);

graphql(`
  fragment OutcomeFields on ChannelOutcome { channelId state reason sentence }
`);

graphql(`
  fragment ReplyErrorFields on ReplyError { code message field reason }
`);

/** Each append's result has its reply's whole text, and this many of the longest fit into one result. */
const APPENDS_OF_REQUEST = 25;

export interface ReplyOperations {
  /** A whole reply that nobody asked for. A new `threadKey` starts its thread. With a `key`, it is safe to repeat. */
  postReply(input: Api.PostReplyInput): Promise<Api.MessageFieldsFragment>;
  startReply(input: Api.StartReplyInput): Promise<Api.MessageFieldsFragment>;
  appendReply(input: Api.AppendReplyInput): Promise<Api.MessageFieldsFragment>;
  /** One line of progress for a running reply. It is never part of the text. */
  setActivity(input: Api.SetActivityInput): Promise<Api.MessageFieldsFragment>;
  completeReply(input: Api.CompleteReplyInput): Promise<Api.MessageFieldsFragment>;
  failReply(input: Api.FailReplyInput): Promise<Api.MessageFieldsFragment>;
  /** Corrects a completed reply: in place where a channel can edit, and with a further message where it cannot. */
  editReply(input: Api.EditReplyInput): Promise<Api.MessageFieldsFragment>;
  /** Erases a completed reply, and deletes or withdraws its copies. */
  retractReply(input: Api.IdInput): Promise<Api.MessageFieldsFragment>;
  /** What became of a reply on every channel. Null if there is no such message. */
  outcomes(messageId: string): Promise<Api.OutcomeFieldsFragment[] | null>;
}

export function replyOperations(request: Request, execute: Execute): ReplyOperations {
  const post = gathering(execute, { one: POST_REPLY, many: POST_REPLIES });
  const append = gathering(execute, { one: APPEND_REPLY, many: APPEND_REPLIES, sizeMax: APPENDS_OF_REQUEST });
  return {
    postReply: (input) => post(input),
    startReply: async (input) => (await request(START_REPLY, { input })).startReply.message,
    appendReply: (input) => append(input),
    setActivity: async (input) => (await request(SET_ACTIVITY, { input })).setActivity.message,
    completeReply: async (input) => (await request(COMPLETE_REPLY, { input })).completeReply.message,
    failReply: async (input) => (await request(FAIL_REPLY, { input })).failReply.message,
    editReply: async (input) => (await request(EDIT_REPLY, { input })).editReply.message,
    retractReply: async (input) => (await request(RETRACT_REPLY, { input })).retractReply.message,
    async outcomes(id) {
      const { node } = await request(OUTCOMES, { id });
      return node && "outcomes" in node ? node.outcomes : null;
    },
  };
}
