import { countDependentReplies, createRule, deleteRule, updateRule, warningOf } from "../../src/engine/people/rules.ts";
import { TOPIC_KINDS } from "../../src/engine/push/topics.ts";
import { wordingFor } from "../../src/language/speak.ts";
import type { TopicKind as Kind } from "../../src/vocabulary/enums.ts";
import { allow, builder, DeletePayload, IdInput, Node, payloadOf } from "../builder.ts";
import { callerOf, isNamedAssistant, localeOfCaller, SCOPES } from "../context.ts";
import { channelId, id, line, parse } from "../input.ts";
import { Person } from "../people/people.ts";
import { SCAN_COST } from "../plugins/cost.ts";
import { Channel } from "./channels.ts";

const EXAMPLES: Readonly<Record<Kind, string>> = {
  agent: "agent:researcher",
  model: "model:llama3",
  tag: "tag:urgent",
  context: "context:work/acme",
  origin: "origin:web",
};

const TopicKind = builder.objectRef<{ kind: Kind; description: string }>("TopicKind").implement({
  description: "A kind of topic that a rule can match.",
  fields: (t) => ({
    kind: t.exposeString("kind", { description: "What stands before the colon." }),
    description: t.exposeString("description", { description: "Which threads it matches, in the caller's language." }),
    example: t.string({ description: "A whole topic of this kind.", resolve: ({ kind }) => EXAMPLES[kind] }),
  }),
});

export const Rule = builder.prismaObject("Rule", {
  description: "Pushes the threads that have a topic to a channel, as long as they follow their owner's rules.",
  interfaces: [Node],
  fields: (t) => ({
    id: t.exposeID("id", { description: "Its id." }),
    topic: t.exposeString("topic", { description: "`kind:value`, as its owner wrote it." }),
    channelId: t.exposeID("channelId", { description: "Where it pushes." }),
    channel: t.field({
      type: Channel,
      nullable: true,
      description: "Null when that channel is not installed.",
      resolve: (rule, _args, { core }) => core.catalog.current.find(rule.channelId),
    }),
    warning: t.string({
      nullable: true,
      description: "Why this rule can match or send nothing, if so.",
      resolve: async (rule, _args, { core, loaders }) =>
        warningOf(rule, core.catalog.current, await loaders.locale(rule.ownerId)),
    }),
    changedAt: t.expose("changedAt", { type: "DateTime", description: "When its topic or channel last changed." }),
  }),
});

builder.objectField(Person, "rules", (t) =>
  t.field({
    type: [Rule],
    description: "Oldest first. A named assistant sees none.",
    resolve: (person, _args, context) => (isNamedAssistant(context) ? [] : context.loaders.rules(person.id)),
  }),
);

builder.queryField("topicKinds", (t) =>
  t.field({
    type: [TopicKind],
    description: "The topic kinds that a rule can match.",
    authScopes: allow(...SCOPES),
    resolve: async (_root, _args, context) => {
      const { topicKinds } = wordingFor(await localeOfCaller(context));
      return TOPIC_KINDS.map((kind) => ({ kind, description: topicKinds[kind] }));
    },
  }),
);

builder.queryField("repliesWaitingOnRule", (t) =>
  t.int({
    description: "How many waiting replies only this rule of the caller's sends. Removing it drops them for good.",
    complexity: SCAN_COST,
    authScopes: allow("person"),
    args: { id: t.arg.id({ description: "Which rule." }) },
    resolve: (_root, args, context) =>
      countDependentReplies(context.core, callerOf(context).id, parse({ id }, args).id),
  }),
);

const TOPIC =
  "`kind:value`, `kind:*` for any value, or `*` for every thread. Letter case and spaces around either half do not matter.";
const CHANNEL = "An installed channel other than the portal.";

const CreateRuleInput = builder.inputType("CreateRuleInput", {
  description: "A new rule.",
  fields: (t) => ({ topic: t.string({ description: TOPIC }), channel: t.id({ description: CHANNEL }) }),
});

const UpdateRuleInput = builder.inputType("UpdateRuleInput", {
  description: "An absent member is left alone.",
  fields: (t) => ({
    id: t.id({ description: "Which rule." }),
    topic: t.string({ required: false, description: TOPIC }),
    channel: t.id({ required: false, description: CHANNEL }),
  }),
});

const RulePayload = payloadOf("RulePayload", "rule", Rule);

builder.mutationFields((t) => ({
  createRule: t.field({
    type: RulePayload,
    description: "Adds a rule, or returns the one that says the same. It pushes no reply that has completed already.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: CreateRuleInput }) },
    resolve: (_root, { input }, context) =>
      createRule(context.core, callerOf(context).id, parse({ topic: line, channel: channelId }, input)),
  }),
  updateRule: t.field({
    type: RulePayload,
    description: "Changes a rule's topic or channel. Making it the same as another rule is a CONFLICT.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: UpdateRuleInput }) },
    resolve: (_root, { input }, context) =>
      updateRule(
        context.core,
        callerOf(context).id,
        parse({ id, topic: line.nullish(), channel: channelId.nullish() }, input),
      ),
  }),
  deleteRule: t.field({
    type: DeletePayload,
    description: "Removes a rule. Threads that were set by hand stay as they are.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: async (_root, { input }, context) => {
      const rule = parse({ id }, input);
      await deleteRule(context.core, callerOf(context).id, rule.id);
      return rule;
    },
  }),
}));
