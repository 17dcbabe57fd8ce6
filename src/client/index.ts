export { chose } from "../vocabulary/choices.ts";
export type { EventType, ThreadcastEvent } from "../vocabulary/events.ts";
export type { Approval, NewApproval } from "./approvals.ts";
export { type Client, type ClientOptions, createClient } from "./client.ts";
export { conversationOf } from "./conversation.ts";
export { type ErrorCode, type ErrorReason, ThreadcastError } from "./error.ts";
export type { DeliveryEvent, DeliveryEventOptions, EventFilter, EventOfType, EventOptions } from "./events.ts";
export type { FileContent, NewFile, UploadedFile } from "./files.ts";
export type {
  AgentFieldsFragment as Agent,
  AssistantFieldsFragment as Assistant,
  AttachmentFieldsFragment as Attachment,
  DeliveryFieldsFragment as Delivery,
  MessageFieldsFragment as Message,
  OverviewFieldsFragment as Overview,
  PushPanelFragment as PushPanel,
  ThreadFieldsFragment as Thread,
} from "./generated/graphql.ts";
export type { PersonProfile } from "./operations/assistants.ts";
export type { Page } from "./operations/pages.ts";
export type { NewQuestion, Question } from "./questions.ts";
export type { ReplyState } from "./reply-text.ts";
export { openSocket, type SocketOptions, type SocketState } from "./socket.ts";
export type { Token } from "./token.ts";
export type { Answer, Turn, TurnContext, TurnHandler } from "./turns/answer.ts";
export type { TurnListener, TurnOptions } from "./turns/listen.ts";
export type { TurnApproval } from "./turns/questions.ts";
export type { RunTurnOptions } from "./turns/run.ts";
export { verifyWebhook } from "./verify-webhook.ts";
