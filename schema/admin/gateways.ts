import { z } from "zod";
import type { Row } from "../../src/db/database.ts";
import {
  announceConnection,
  deleteConnection,
  deleteGateway,
  type GatewayChange,
  putGateway,
  rotateGatewaySecret,
} from "../../src/engine/operator/gateways.ts";
import { allow, builder, DeletePayload, IdInput, OPERATORS, payloadOf } from "../builder.ts";
import { callerOf, ownerUnless } from "../context.ts";
import { channelId, name, parse, receiverUrl, text } from "../input.ts";
import { ATTACHMENTS, attachments } from "../threads/files.ts";
import { Behaviour, BehaviourInput, behaviour, maxTextLength } from "./channels.ts";
import { InboundEventPayload } from "./inbound-events.ts";
import { ORIGIN_FOR_OBSERVERS, shownUrl } from "./receiver-url.ts";

const PROVIDER = "The one hosted channel that may use it. Without one, any that the gateway serves may.";
const URL_OF_GATEWAY = "Where its operations are posted.";
const CHANNELS = "The hosted channels that it serves.";
const ABILITIES = {
  canEdit: "Whether it can edit and delete messages, and so show drafts.",
  hasButtons: "Whether it can show a question's choices as buttons.",
  takesFiles: "Whether it can send a reply's files.",
  plainText: "Whether it gets plain text instead of Markdown.",
  maxTextLength: "Where replies are split, if not at the channel's length.",
};

const ProviderConnection = builder.objectRef<Row<"connection">>("ProviderConnection").implement({
  description: "One of a gateway's ways to a provider, such as a bot account.",
  fields: (t) => ({
    id: t.exposeID("id", { description: "The gateway's own id for it." }),
    provider: t.exposeID("provider", { nullable: true, description: PROVIDER }),
    behaviour: t.expose("behaviour", { type: Behaviour, description: "How its conversations go." }),
    canEdit: t.exposeBoolean("canEdit", { description: ABILITIES.canEdit }),
    hasButtons: t.exposeBoolean("hasButtons", { description: ABILITIES.hasButtons }),
    takesFiles: t.exposeBoolean("takesFiles", { description: ABILITIES.takesFiles }),
    plainText: t.exposeBoolean("plainText", { description: ABILITIES.plainText }),
    maxTextLength: t.exposeInt("maxTextLength", { nullable: true, description: ABILITIES.maxTextLength }),
  }),
});

const Gateway = builder.objectRef<Pick<Row<"gateway">, "id" | "url" | "channels">>("Gateway").implement({
  description: "A program that serves hosted channels.",
  fields: (t) => ({
    id: t.exposeID("id", { description: "Its token's `sub`." }),
    url: t.string({ description: `${URL_OF_GATEWAY} ${ORIGIN_FOR_OBSERVERS}`, resolve: shownUrl }),
    channels: t.exposeIDList("channels", { description: CHANNELS }),
    connections: t.field({
      type: [ProviderConnection],
      description: "Those that it has announced.",
      resolve: ({ id }, _args, { core }) => core.catalog.current.connectionsOf(id),
    }),
  }),
});

const GatewayPayload = builder.objectRef<GatewayChange>("GatewayPayload").implement({
  description: "The result of a change to a gateway.",
  fields: (t) => ({
    gateway: t.expose("gateway", { type: Gateway, description: "The gateway after the change." }),
    secret: t.exposeString("secret", {
      nullable: true,
      description: "Signs what is sent to the gateway (Standard Webhooks). Shown once, when it is created or rotated.",
    }),
  }),
});

const PutGatewayInput = builder.inputType("PutGatewayInput", {
  description: "A gateway, whole.",
  fields: (t) => ({
    id: t.id({ description: "The `sub` of its token." }),
    url: t.string({ description: URL_OF_GATEWAY }),
    channels: t.idList({ description: CHANNELS }),
  }),
});

const AnnounceConnectionInput = builder.inputType("AnnounceConnectionInput", {
  description: "A connection, whole. An absent member has its default.",
  fields: (t) => ({
    id: t.id({ description: "The gateway's own id for it." }),
    provider: t.id({ required: false, description: PROVIDER }),
    behaviour: t.field({ type: BehaviourInput, required: false, description: "How its conversations go." }),
    canEdit: t.boolean({ required: false, description: ABILITIES.canEdit }),
    hasButtons: t.boolean({ required: false, description: ABILITIES.hasButtons }),
    takesFiles: t.boolean({ required: false, description: ABILITIES.takesFiles }),
    plainText: t.boolean({ required: false, description: ABILITIES.plainText }),
    maxTextLength: t.int({ required: false, description: ABILITIES.maxTextLength }),
  }),
});

const ReceiveEventInput = builder.inputType("ReceiveEventInput", {
  description: "A message that a person wrote to the assistant on a hosted channel.",
  fields: (t) => ({
    connectionId: t.id({ description: "The connection that it came in on." }),
    channel: t.id({ description: "The hosted channel." }),
    eventId: t.string({ description: "Unique on the channel. The same one again is a DUPLICATE." }),
    conversationId: t.string({ description: "The provider's id for the chat." }),
    sender: t.string({ description: "The provider's id for the person." }),
    personal: t.boolean({ description: "False in a group." }),
    text: t.string({ description: "What they wrote." }),
    attachments: t.idList(ATTACHMENTS),
    quotedMessageId: t.string({
      required: false,
      description: "The `messageId` of a message of ours that it answers.",
    }),
    buttonId: t.string({
      required: false,
      description: "The `id` of the button that they pressed. `text` is then ignored.",
    }),
    sentAt: t.field({ type: "DateTime", required: false, description: "When they wrote it, by the provider's clock." }),
    editedEventId: t.string({
      required: false,
      description:
        "Makes this an edit of the message with that `eventId`. `text` is the new text, and `sentAt` the edit's time.",
    }),
    forwarded: t.boolean({
      required: false,
      description: "The text and files are somebody else's, and so never a command, a link code or an answer.",
    }),
  }),
});

const announcement = {
  id: name,
  provider: channelId.nullish(),
  behaviour,
  canEdit: z.boolean().nullish(),
  hasButtons: z.boolean().nullish(),
  takesFiles: z.boolean().nullish(),
  plainText: z.boolean().nullish(),
  maxTextLength,
};

const gatewayMessage = {
  connectionId: name,
  channel: channelId,
  eventId: name,
  conversationId: name,
  sender: name,
  personal: z.boolean(),
  text,
  attachments,
  quotedMessageId: name.nullish(),
  buttonId: name.nullish(),
  sentAt: z.date().nullish(),
  editedEventId: name.nullish(),
  forwarded: z.boolean().nullish(),
};

builder.queryField("gateways", (t) =>
  t.field({
    type: [Gateway],
    description: "The gateways and their connections.",
    authScopes: OPERATORS,
    resolve: async (_root, _args, { core }) => (await core.catalog.fresh(core.db)).gateways,
  }),
);

builder.mutationFields((t) => ({
  putGateway: t.field({
    type: GatewayPayload,
    description: "Adds a gateway, or changes its URL and channels.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: PutGatewayInput }) },
    resolve: (_root, { input }, context) =>
      putGateway(
        context.core,
        callerOf(context).id,
        parse({ id: name, url: receiverUrl, channels: z.array(channelId) }, input),
      ),
  }),
  rotateGatewaySecret: t.field({
    type: GatewayPayload,
    description: "Gives a gateway a new secret. For a day, what is sent to it is also signed with the previous one.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: (_root, { input }, context) =>
      rotateGatewaySecret(context.core, callerOf(context).id, parse({ id: name }, input).id),
  }),
  deleteGateway: t.field({
    type: DeletePayload,
    description: "Removes a gateway and its connections. Its hosted channels and people's links stay.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: async (_root, { input }, context) => {
      const gateway = parse({ id: name }, input);
      await deleteGateway(context.core, callerOf(context).id, gateway.id);
      return gateway;
    },
  }),
  announceConnection: t.field({
    type: payloadOf("ProviderConnectionPayload", "connection", ProviderConnection),
    description: "A gateway announces one of its connections. Events and replies that waited for it go on.",
    authScopes: allow("gateway"),
    args: { input: t.arg({ type: AnnounceConnectionInput }) },
    resolve: (_root, { input }, context) =>
      announceConnection(context.core, callerOf(context).id, parse(announcement, input)),
  }),
  deleteConnection: t.field({
    type: DeletePayload,
    description:
      "Removes a connection; its chats go on over another that the channel may use. For its gateway, or for an admin if no other gateway uses the id.",
    authScopes: allow("gateway", "admin"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: async (_root, { input }, context) => {
      const connection = parse({ id: name }, input);
      await deleteConnection(context.core, callerOf(context).id, connection.id, ownerUnless(context, "admin"));
      return connection;
    },
  }),
  receiveEvent: t.field({
    type: InboundEventPayload,
    description: "A gateway hands in a message. Once this returns, the message survives any stop.",
    authScopes: allow("gateway"),
    args: { input: t.arg({ type: ReceiveEventInput }) },
    resolve: (_root, { input }, context) =>
      context.inbox.receiveFromGateway(callerOf(context).id, parse(gatewayMessage, input)),
  }),
}));
