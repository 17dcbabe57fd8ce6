import type { LoggedEvent } from "../../src/engine/events/log.ts";
import { readQuestion } from "../../src/engine/questions/questions.ts";
import type * as events from "../../src/vocabulary/events.ts";
import { Approval, ApprovalState, findApproval } from "../approvals/approvals.ts";
import { builder, enumOf } from "../builder.ts";
import { accessOf, hasScope } from "../context.ts";
import { ROW_COST } from "../plugins/cost.ts";
import { Question, QuestionState } from "../questions/questions.ts";
import { eventsOfType } from "./interface.ts";

// Members of one name have one type here and in DeliveryEvent, so that a query can select them side by side.

const ACTOR = "The `sub` of the token that did it. Null for a command, and once that person is erased.";

const AnswerMethod = enumOf<events.AnswerMethod>("AnswerMethod", "How a person answered a question.", {
  PRESS: "They pressed one of its buttons.",
  QUOTE: "They wrote a message that quotes it.",
  WORDS: "They wrote a message that follows it.",
  PORTAL: "They answered in the portal, or through the API.",
});

const LinkCause = enumOf<events.LinkStart | events.LinkEnd>("LinkCause", "How a link began or ended.", {
  OWN_CODE: "The person sent a code that they had asked for.",
  INVITATION: "The person sent the code of an operator's invitation.",
  DEVICE: "The person registered a device.",
  RESTORED: "The person wrote from an address that had been rejected.",
  REPLACED: "The person linked another address.",
  UNLINKED: "The person ended it, or was erased.",
  REJECTED: "The provider refuses the address, or its chat has become a group.",
});

const Setting = enumOf<events.Setting>("Setting", "What an admin can change.", {
  CHANNEL: "A channel.",
  ASSISTANT: "A named assistant.",
  GATEWAY: "A gateway.",
  GATEWAY_SECRET: "A gateway's secret.",
  CONNECTION: "A gateway's connection.",
  WEBHOOK: "A webhook.",
  WEBHOOK_SECRET: "A webhook's secret.",
});

builder.objectRef<LoggedEvent<events.MessageMembers>>("MessageEvent").implement({
  description: "A person has written a message, or answered a question.",
  ...eventsOfType("message.received"),
  fields: (t) => ({
    messageId: t.id({ description: "Which message.", resolve: ({ members }) => members.messageId }),
    via: t.id({
      nullable: true,
      description: "The channel that it came in on.",
      resolve: ({ members }) => members.via,
    }),
  }),
});

builder.objectRef<LoggedEvent<events.TurnMembers>>("TurnEvent").implement({
  description: "A turn can be taken, for the first time or again.",
  ...eventsOfType("turn.waiting"),
  fields: (t) => ({
    turnId: t.id({ description: "Which turn.", resolve: ({ members }) => members.turnId }),
  }),
});

export const QuestionEvent = builder.objectRef<LoggedEvent<events.QuestionMembers>>("QuestionEvent").implement({
  description: "A question was asked, or has ended. The event outlives the question and its thread.",
  ...eventsOfType("question.asked", "question.ended"),
  fields: (t) => ({
    questionId: t.id({ description: "Which question.", resolve: ({ members }) => members.questionId }),
    question: t.field({
      type: Question,
      nullable: true,
      description: "That question as it stands now. Null if it is gone, or the caller may not read it.",
      complexity: ROW_COST,
      resolve: ({ members }, _args, context) =>
        hasScope(context, "person", "assistant")
          ? readQuestion(context.core, accessOf(context), members.questionId)
          : null,
    }),
    digest: t.string({
      nullable: true,
      description:
        "The HMAC-SHA256, in hex, of `JSON.stringify([text, detail ?? null, labels])`, keyed with the question's `salt`. Null once the person is erased.",
      resolve: ({ members }) => members.digest,
    }),
    questionState: t.field({
      type: QuestionState,
      description: "Its state after the event.",
      resolve: ({ members }) => members.questionState,
    }),
    choiceIndex: t.int({
      nullable: true,
      description: "The choice that answered it, counted from 0.",
      resolve: ({ members }) => members.choiceIndex,
    }),
    via: t.id({
      nullable: true,
      description: "The channel that the answer came in on.",
      resolve: ({ members }) => members.via,
    }),
    method: t.field({
      type: AnswerMethod,
      nullable: true,
      description: "How it was answered.",
      resolve: ({ members }) => members.method,
    }),
    linkId: t.id({
      nullable: true,
      description: "The link that the answer came from. Null in the portal.",
      resolve: ({ members }) => members.linkId,
    }),
  }),
});

builder.objectRef<LoggedEvent<events.ApprovalMembers>>("ApprovalEvent").implement({
  description: "An approval was requested, or has ended. It concerns several people, so it has no owner and no thread.",
  ...eventsOfType("approval.requested", "approval.ended"),
  fields: (t) => ({
    approvalId: t.id({ description: "Which approval.", resolve: ({ members }) => members.approvalId }),
    approval: t.field({
      type: Approval,
      nullable: true,
      description: "That approval as it stands now. Null if it is gone, or the caller may not read it.",
      complexity: ROW_COST,
      resolve: ({ members }, _args, context) => findApproval(context, members.approvalId),
    }),
    digest: t.string({
      nullable: true,
      description:
        "As for a question, but keyed with the approval's `salt`, and with the default labels in English. Null once all of its approvers are erased.",
      resolve: ({ members }) => members.digest,
    }),
    approvalState: t.field({
      type: ApprovalState,
      description: "Its state after the event.",
      resolve: ({ members }) => members.approvalState,
    }),
    approvedBy: t.idList({
      nullable: { list: false, items: true },
      description: "Who had approved, the earliest first. A person who has been erased is null.",
      resolve: ({ members }) => members.approvedBy,
    }),
    rejectedBy: t.id({
      nullable: true,
      description: "Who rejected it, until they are erased.",
      resolve: ({ members }) => members.rejectedBy,
    }),
    questionIds: t.idList({
      description: "The questions that had been asked for it. Their own events say how each was answered.",
      resolve: ({ members }) => members.questionIds,
    }),
  }),
});

builder.objectRef<LoggedEvent<events.LinkMembers>>("LinkEvent").implement({
  description: "A person's link to a channel has begun or ended.",
  ...eventsOfType("link.created", "link.ended"),
  fields: (t) => ({
    channelId: t.id({ description: "Which channel.", resolve: ({ members }) => members.channelId }),
    linkId: t.id({
      nullable: true,
      description: "A random id that stands for the address.",
      resolve: ({ members }) => members.linkId,
    }),
    how: t.field({ type: LinkCause, description: "What caused it.", resolve: ({ members }) => members.how }),
  }),
});

builder.objectRef<LoggedEvent<events.TokenMembers>>("TokenEvent").implement({
  description: "A subject's tokens were revoked.",
  ...eventsOfType("token.revoked"),
  fields: (t) => ({
    actorId: t.id({ nullable: true, description: ACTOR, resolve: ({ members }) => members.actorId }),
    subject: t.id({
      nullable: true,
      description: "Whose tokens. Null once the person whom it names is erased.",
      resolve: ({ members }) => members.subject,
    }),
  }),
});

builder.objectRef<LoggedEvent<events.AgentMembers>>("AgentEvent").implement({
  description: "A person has made a token for an agent of their own.",
  ...eventsOfType("agent.created"),
  fields: (t) => ({
    actorId: t.id({ nullable: true, description: ACTOR, resolve: ({ members }) => members.actorId }),
    agentId: t.id({ description: "Which agent.", resolve: ({ members }) => members.agentId }),
  }),
});

builder.objectRef<LoggedEvent<events.ErasureMembers>>("ErasureEvent").implement({
  description: "A person was erased. No event names them any more, and neither does this one.",
  ...eventsOfType("person.erased"),
  fields: (t) => ({
    actorId: t.id({ nullable: true, description: ACTOR, resolve: ({ members }) => members.actorId }),
  }),
});

builder.objectRef<LoggedEvent<events.SettingsMembers>>("SettingsEvent").implement({
  description: "An admin has changed a setting.",
  ...eventsOfType("settings.changed"),
  fields: (t) => ({
    actorId: t.id({ nullable: true, description: ACTOR, resolve: ({ members }) => members.actorId }),
    setting: t.field({ type: Setting, description: "What kind of thing.", resolve: ({ members }) => members.setting }),
    targetId: t.id({ description: "Its id.", resolve: ({ members }) => members.targetId }),
    deleted: t.boolean({ description: "Whether it was deleted.", resolve: ({ members }) => members.deleted }),
  }),
});
