import { z } from "zod";
import { withdrawApproval } from "../../src/engine/approvals/approvals.ts";
import { requestApproval } from "../../src/engine/questions/request-approval.ts";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { allow, builder, IdInput, payloadOf } from "../builder.ts";
import { accessOf } from "../context.ts";
import { between, count, flag, id, limit, line, name, nonBlankText, parse } from "../input.ts";
import { ASKING, expiresInSeconds, label, optionalText, remindEverySeconds } from "../questions/changes.ts";
import { topics } from "../threads/naming.ts";
import { Approval } from "./approvals.ts";

const optional = (description: string) => ({ required: false, description }) as const;

const ApproverInput = builder.inputType("ApproverInput", {
  description: "A person to ask, and when.",
  fields: (t) => ({
    personId: t.id({ description: "Somebody who has signed in or linked a channel." }),
    afterSeconds: t.int({
      ...optional(
        "They are asked this long after the request, or sooner once those before them cannot make the quorum.",
      ),
      defaultValue: 0,
    }),
  }),
});

const RequestApprovalInput = builder.inputType("RequestApprovalInput", {
  description: "What to approve, and who may.",
  fields: (t) => ({
    key: t.string({
      description:
        "Unique for the assistant, or within a turn for that turn. Requesting again gives the same approval, in its present state.",
    }),
    threadKey: t.string({ description: "Each approver is asked in their own thread with this key." }),
    title: t.string(optional("For a thread that is new. Its key by default.")),
    topics: t.stringList(optional("For a thread that is new: facts for each approver's rules to match.")),
    takesTurns: t.boolean(optional("For a thread that is new, as in `createThread`. True by default.")),
    turnId: t.id(optional("The open turn that asks. It is suspended until the approval ends.")),
    replyId: t.id(ASKING.replyId),
    text: t.string(ASKING.text),
    detail: t.string(ASKING.detail),
    approvers: t.field({
      type: [ApproverInput],
      description: `Up to ${LIMITS.approversOfApproval}, each named once. The turn's owner cannot be one.`,
    }),
    quorum: t.int({ ...optional("How many of them must approve."), defaultValue: 1 }),
    approveLabel: t.string(optional('"Approve" by default, in each person\'s language.')),
    rejectLabel: t.string(optional('"Reject" by default, in each person\'s language.')),
    expiresInSeconds: t.int(ASKING.expiresInSeconds),
    remindEverySeconds: t.int(ASKING.remindEverySeconds),
    urgent: t.boolean(ASKING.urgent),
  }),
});

const approver = z.object({ personId: name.trim(), afterSeconds: count.nullish().transform((given) => given ?? 0) });

const newApproval = {
  key: name,
  turnId: id.nullish(),
  replyId: id.nullish(),
  approvers: z
    .array(approver)
    .min(1, "name at least one.")
    .refine(
      (all) => all.length <= LIMITS.approversOfApproval,
      limit(`can have ${LIMITS.approversOfApproval} at most.`),
    ),
  quorum: between(1, LIMITS.approversOfApproval)
    .nullish()
    .transform((given) => given ?? 1),
  expiresInSeconds,
};

const optionalLabel = label.nullish().transform((given) => given ?? null);

const request = {
  threadKey: name,
  title: line,
  topics: topics.transform((given) => given ?? []),
  takesTurns: flag(true),
  text: nonBlankText,
  detail: optionalText,
  approveLabel: optionalLabel,
  rejectLabel: optionalLabel,
  urgent: flag(false),
  remindEverySeconds,
};

const ApprovalPayload = payloadOf("ApprovalPayload", "approval", Approval);

builder.mutationFields((t) => ({
  requestApproval: t.field({
    type: ApprovalPayload,
    description: "Asks several people. The server keeps the count and the timers, so they outlast the caller.",
    authScopes: allow("assistant"),
    args: { input: t.arg({ type: RequestApprovalInput }) },
    resolve: (_root, { input }, context) =>
      requestApproval(context.core, accessOf(context), {
        ...parse(newApproval, input),
        request: parse(request, { ...input, title: input.title ?? input.threadKey }),
      }),
  }),
  withdrawApproval: t.field({
    type: ApprovalPayload,
    description: "Takes an open approval back from every approver. One that has ended is returned as it is.",
    authScopes: allow("assistant"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: (_root, { input }, context) => withdrawApproval(context.core, accessOf(context), parse({ id }, input).id),
  }),
}));
