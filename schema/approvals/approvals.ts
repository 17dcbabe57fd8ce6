import { EVERY_THREAD } from "../../src/engine/access/access.ts";
import { type Approval as ApprovalRow, readApproval } from "../../src/engine/approvals/approvals.ts";
import {
  type Approver as ApproverRow,
  approversOf,
  type Voter,
  votersOf,
} from "../../src/engine/approvals/approvers.ts";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { allow, builder, enumOf, Node } from "../builder.ts";
import { accessOf, type Context, hasScope } from "../context.ts";
import { ROW_COST } from "../plugins/cost.ts";
import { LONG_POLL } from "../plugins/read-queues.ts";
import { type Followed, followUntilEnded, waitArgs, waitUntilEnded } from "../questions/follow-question.ts";
import { Question } from "../questions/questions.ts";

const APPROVALS: Followed<ApprovalRow> = { name: "approval", read: readApproval };
const APPROVERS_COST = { field: LIMITS.approversOfApproval, multiplier: 1 };

export const ApprovalState = enumOf<ApprovalRow["state"]>(
  "ApprovalState",
  "Whether an approval still waits. It ends once, and for good.",
  {
    OPEN: "It waits for votes.",
    APPROVED: "As many approvers as its quorum have approved, and nobody had rejected.",
    REJECTED: "One approver rejected it.",
    EXPIRED: "Its deadline passed.",
    WITHDRAWN: "Its assistant took it back, the turn that asked ended, or all of its approvers were erased.",
  },
);

const PERSON_ID = { nullable: true, description: "Null once the person is erased." } as const;
const NAME = {
  nullable: true,
  description: "The name in their token or invitation, or else their id. Null once they are erased.",
} as const;

const Vote = builder.objectRef<Voter>("Vote").implement({
  description: "One approver's answer.",
  fields: (t) => ({
    personId: t.exposeID("personId", PERSON_ID),
    name: t.exposeString("name", NAME),
    approved: t.exposeBoolean("approved", { description: "False for a rejection." }),
    via: t.exposeID("votedVia", { description: "The channel that it came in on." }),
    at: t.expose("votedAt", { type: "DateTime", description: "When it was counted." }),
    text: t.string({
      nullable: true,
      description:
        "Their comment, until they delete its thread. Whoever approved with one has confirmed that it is no condition. An approver reads only their own.",
      resolve: ({ personId, comment }, _args, context) =>
        (accessOf(context).ownerId ?? personId) === personId ? comment : null,
    }),
  }),
});

const Approver = builder.objectRef<ApproverRow>("Approver").implement({
  description: "A person whom an approval names.",
  fields: (t) => ({
    personId: t.exposeID("personId", PERSON_ID),
    name: t.exposeString("name", NAME),
    asked: t.exposeBoolean("isAsked", { description: "False until their time has come, and if it never came." }),
    unreachable: t.exposeBoolean("isOutOfReach", {
      description:
        "The approval is OPEN and their time has come, but no channel carries their question, or they have deleted it.",
    }),
  }),
});

export const Approval = builder.objectRef<ApprovalRow>("Approval").implement({
  description: "One request to several people. Each gets an explicit question, and the server counts their answers.",
  interfaces: [Node],
  fields: (t) => ({
    id: t.exposeID("id", { description: "Its id." }),
    key: t.exposeString("key", { description: "The key that it was requested with." }),
    state: t.expose("state", { type: ApprovalState, description: "Whether it still waits." }),
    quorum: t.exposeInt("quorum", { description: "How many approvers must approve." }),
    salt: t.exposeString("salt", {
      description: "The random key of the `digest` in its events. Keep it, to prove later what was approved.",
    }),
    expiresAt: t.expose("expiresAt", { type: "DateTime", description: "Its deadline." }),
    endedAt: t.expose("endedAt", { type: "DateTime", nullable: true, description: "Null while it is OPEN." }),
    approvers: t.field({
      type: [Approver],
      description: "In the order of the request.",
      complexity: APPROVERS_COST,
      async resolve({ id, state }, _args, { core }) {
        const approvers = await approversOf(core.db, { approvalId: id });
        return state === "OPEN" ? approvers : approvers.map((approver) => ({ ...approver, isOutOfReach: false }));
      },
    }),
    votes: t.field({
      type: [Vote],
      description: "The votes that were counted, the earliest first.",
      complexity: APPROVERS_COST,
      resolve: async ({ id }, _args, { core }) => votersOf(await approversOf(core.db, { approvalId: id })),
    }),
  }),
});

/** For `Query.node` and events, which more callers may use than may read an approval. */
export function findApproval(context: Context, id: string): Promise<ApprovalRow | undefined> | null {
  return hasScope(context, "assistant") ? readApproval(context.core, accessOf(context), id) : null;
}

builder.prismaObjectField(Question, "approval", (t) =>
  t.field({
    type: Approval,
    nullable: true,
    description:
      "The approval that it is part of. Null also for an assistant's token that does not reach every approver.",
    complexity: ROW_COST,
    // A person who may see the question is one of the approvers.
    resolve: ({ approvalId }, _args, context) =>
      approvalId
        ? readApproval(context.core, hasScope(context, "assistant") ? accessOf(context) : EVERY_THREAD, approvalId)
        : null,
  }),
);

builder.queryField("approval", (t) =>
  t.field({
    type: Approval,
    nullable: true,
    description: "An approval of the caller's, if the token reaches every approver.",
    extensions: LONG_POLL,
    authScopes: allow("assistant"),
    args: waitArgs(t.arg),
    resolve: (_root, args, context) => waitUntilEnded(context, APPROVALS, args),
  }),
);

builder.subscriptionField("approval", (t) =>
  t.field({
    type: Approval,
    description: "An approval as it is now, and again when it ends. The subscription ends after the last state.",
    authScopes: allow("assistant"),
    args: { id: t.arg.id({ description: "Its id." }) },
    subscribe: (_root, args, context) => followUntilEnded(context, APPROVALS, args),
    resolve: (approval) => approval,
  }),
);
