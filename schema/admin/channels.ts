import { z } from "zod";
import type { Behaviour as BehaviourValue } from "../../src/channels/kit/channel.ts";
import { redecideChannels } from "../../src/engine/delivery/redecide.ts";
import { configureChannel, putHostedChannel } from "../../src/engine/operator/configure.ts";
import { allow, builder, enumOf, payloadOf } from "../builder.ts";
import { callerOf, hasScope } from "../context.ts";
import { assistantId, between, channelId, count, line, parse } from "../input.ts";
import { Channel } from "../pushing/channels.ts";
import { AnswerMode } from "../turns/offers.ts";

const SessionMode = enumOf<BehaviourValue["session"]>("SessionMode", "When a conversation starts a new thread.", {
  ROTATE: "Also when the current one has been idle for the channel's `idleSeconds`.",
  KEEP: "Only on `/new`, or when the current one is archived or deleted.",
});

const BEHAVIOUR = {
  answer: "How answers reach the chat. POST by default.",
  replyTool: "The name of the tool that answers the sender: 1 to 128 of `a-z 0-9 _`. Needs TOOL.",
  session: "When a new thread starts. ROTATE by default.",
};

export const Behaviour = builder.objectRef<BehaviourValue>("Behaviour").implement({
  description: "How the conversations of a channel or connection go.",
  fields: (t) => ({
    answer: t.expose("answer", { type: AnswerMode, description: BEHAVIOUR.answer }),
    replyTool: t.exposeString("replyTool", { nullable: true, description: BEHAVIOUR.replyTool }),
    session: t.expose("session", { type: SessionMode, description: BEHAVIOUR.session }),
  }),
});

export const BehaviourInput = builder.inputType("BehaviourInput", {
  description: "How conversations are to go.",
  fields: (t) => ({
    answer: t.field({ type: AnswerMode, required: false, description: BEHAVIOUR.answer }),
    replyTool: t.string({ required: false, description: BEHAVIOUR.replyTool }),
    session: t.field({ type: SessionMode, required: false, description: BEHAVIOUR.session }),
  }),
});

export const behaviour = z
  .object({
    answer: z.enum(["POST", "TOOL"]).nullish(),
    replyTool: z
      .string()
      .regex(/^[a-z0-9_]{1,128}$/, "must be 1 to 128 of a-z, 0-9 and _.")
      .nullish(),
    session: z.enum(["ROTATE", "KEEP"]).nullish(),
  })
  .nullish();

export const maxTextLength = between(100, 200_000).nullish();

const SETTINGS = {
  holdWhileOff: "Whether messages wait while it is off, or are rejected.",
  drafts: "False shows only typing until a reply is complete.",
  idleSeconds: "When ROTATE starts a new thread. 7,200 by default.",
  maxOpenTurns: "For each assistant; its further turns wait. 100 by default.",
  sendsPerSecond:
    "The most messages that go to the provider in a second, over all chats and replicas. The module's figure by default, if it has one.",
  assistantId: "The named assistant of a chat's first thread, and of `/new` without a name. None by default.",
  behaviour: "For a channel with a module. A hosted channel's comes from its connections.",
};

const ChannelSettings = builder.objectRef<typeof Channel.$inferType>("ChannelSettings").implement({
  description: "The operator's settings for a channel, as they apply now.",
  fields: (t) => ({
    holdWhileOff: t.exposeBoolean("holdWhileOff", { description: SETTINGS.holdWhileOff }),
    drafts: t.exposeBoolean("drafts", { description: SETTINGS.drafts }),
    idleSeconds: t.exposeInt("idleSeconds", { description: SETTINGS.idleSeconds }),
    maxOpenTurns: t.exposeInt("maxOpenTurns", { description: SETTINGS.maxOpenTurns }),
    sendsPerSecond: t.exposeFloat("sendsPerSecond", { nullable: true, description: SETTINGS.sendsPerSecond }),
    defaultSendsPerSecond: t.float({
      nullable: true,
      description: "The pace that the channel's module states for its provider.",
      resolve: ({ transport }) => transport?.sendsPerSecond,
    }),
    assistantId: t.exposeID("assistantId", { nullable: true, description: SETTINGS.assistantId }),
    behaviour: t.field({
      type: Behaviour,
      nullable: true,
      description: SETTINGS.behaviour,
      resolve: ({ isHosted, isPortal, behaviour }) => (isHosted || isPortal ? null : behaviour),
    }),
    maxTextLength: t.int({
      nullable: true,
      description: "Where a hosted channel's replies are split, if `putHostedChannel` has set that.",
      resolve: async ({ id, isHosted }, _args, { prisma }) =>
        isHosted ? (await prisma.channel.findUnique({ where: { id } }))?.maxTextLength : null,
    }),
  }),
});

builder.objectField(Channel, "settings", (t) =>
  t.field({
    type: ChannelSettings,
    nullable: true,
    description: "The operator's settings. Null for everyone but observers and admins.",
    resolve: (channel, _args, context) => (hasScope(context, "observer", "admin") ? channel : null),
  }),
);

const ConfigureChannelInput = builder.inputType("ConfigureChannelInput", {
  description: "An absent member is left alone; null restores its default.",
  fields: (t) => ({
    channel: t.id({ description: "Which channel." }),
    enabled: t.boolean({ required: false, description: "While off, nothing is sent and no message is taken." }),
    holdWhileOff: t.boolean({ required: false, description: SETTINGS.holdWhileOff }),
    drafts: t.boolean({ required: false, description: SETTINGS.drafts }),
    idleSeconds: t.int({ required: false, description: SETTINGS.idleSeconds }),
    maxOpenTurns: t.int({ required: false, description: SETTINGS.maxOpenTurns }),
    sendsPerSecond: t.float({ required: false, description: SETTINGS.sendsPerSecond }),
    assistantId: t.id({ required: false, description: SETTINGS.assistantId }),
    behaviour: t.field({
      type: BehaviourInput,
      required: false,
      description: SETTINGS.behaviour,
    }),
  }),
});

const PutHostedChannelInput = builder.inputType("PutHostedChannelInput", {
  description: "A channel that gateways serve.",
  fields: (t) => ({
    id: t.id({ description: "Of `a-z 0-9 . _ -`. It may be that of a module that is not installed." }),
    label: t.string({ description: "Its name for people." }),
    symbol: t.string({ required: false, description: "An emoji that stands for it." }),
    maxTextLength: t.int({
      required: false,
      description: "Where replies are split, in UTF-16 units. 4,000 by default.",
    }),
  }),
});

const channelChange = {
  channel: channelId,
  enabled: z.boolean().nullish(),
  holdWhileOff: z.boolean().nullish(),
  drafts: z.boolean().nullish(),
  idleSeconds: count.nullish(),
  maxOpenTurns: count.nullish(),
  sendsPerSecond: z.number().min(0.01, "must be 0.01 or more.").nullish(),
  assistantId: assistantId.nullish(),
  behaviour,
};

const hostedChannel = {
  id: channelId.regex(/^[a-z0-9][a-z0-9._-]*$/, "must be made of a-z, 0-9, '.', '_' and '-'."),
  label: line,
  symbol: line.nullish(),
  maxTextLength,
};

const ChannelPayload = payloadOf("ChannelPayload", "channel", Channel);

builder.mutationFields((t) => ({
  configureChannel: t.field({
    type: ChannelPayload,
    description: "Changes the operator's settings for a channel, on every replica.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: ConfigureChannelInput }) },
    resolve: async (_root, { input }, context) => {
      const channel = await configureChannel(context.core, callerOf(context).id, parse(channelChange, input));
      // No other setting can change what happens to a waiting reply.
      if (input.enabled !== undefined || input.behaviour !== undefined)
        await redecideChannels(context.core, [channel.id]);
      return channel;
    },
  }),
  putHostedChannel: t.field({
    type: ChannelPayload,
    description: "Adds or renames a channel that gateways serve.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: PutHostedChannelInput }) },
    resolve: (_root, { input }, context) =>
      putHostedChannel(context.core, callerOf(context).id, parse(hostedChannel, input)),
  }),
}));
