import type { DeliveryState as States } from "../../src/db/generated/kysely.ts";
import type { ReasonParams } from "../../src/db/json-columns.ts";
import { UNSENT_STATES } from "../../src/engine/delivery/list.ts";
import { sentenceOf } from "../../src/language/speak.ts";
import type { DeliveryKind as Kind } from "../../src/vocabulary/enums.ts";
import { builder, enumOf, Node } from "../builder.ts";
import { ReasonCode } from "../pushing/decisions.ts";

export const DeliveryState = enumOf<States>("DeliveryState", "How far a delivery has come.", {
  PENDING: "It waits for its turn, or is being sent.",
  HELD: "It waits for something to change, and keeps its place.",
  SENT: "The provider accepted all of it.",
  DELIVERED: "The provider says that it arrived.",
  READ: "The provider says that it was read.",
  UNCONFIRMED: "It was sent twice with no answer. It may have arrived twice, once or not at all.",
  SKIPPED: "It was decided against.",
  FAILED: "The provider refused it, or it could not be rendered.",
});

/** What a delivery and its events have in common. */
export const SHARED = {
  ownerId: { description: "The person it is for." },
  assistantId: { nullable: true, description: "The named assistant whose reply it is." },
  threadId: { description: "The reply's thread." },
  messageId: { description: "The reply." },
  channelId: { description: "Where it goes." },
  state: { type: DeliveryState, description: "How far it has come." },
  reason: { type: ReasonCode, description: "Why, for programs." },
  sentence: { description: "Why, in its owner's language." },
  attempts: { description: "How often a send was tried. Further parts that went straight through do not count." },
  partsSent: { description: "How many of its parts the provider accepted." },
  replaces: { nullable: true, description: "The delivery that this one retries or stands in for." },
} as const;

const DeliveryKind = enumOf<Kind>("DeliveryKind", "What a delivery carries.", {
  REPLY: "The reply itself.",
  CORRECTION: "An edit of a reply that the chat already has.",
  RETRACTION: "The withdrawal of a reply that the chat already has.",
});

export const Delivery = builder.prismaObject("Delivery", {
  description: "One reply on its way to one channel.",
  interfaces: [Node],
  fields: (t) => ({
    id: t.exposeID("id", { description: "Its id." }),
    ownerId: t.exposeID("ownerId", SHARED.ownerId),
    assistantId: t.exposeID("assistantId", SHARED.assistantId),
    threadId: t.exposeID("threadId", SHARED.threadId),
    messageId: t.exposeID("messageId", SHARED.messageId),
    channelId: t.exposeID("channelId", SHARED.channelId),
    kind: t.expose("kind", { type: DeliveryKind, description: "The reply, or a change to it." }),
    state: t.expose("state", SHARED.state),
    reason: t.expose("reason", SHARED.reason),
    sentence: t.string({
      ...SHARED.sentence,
      resolve: async (delivery, _args, { core, loaders }) => {
        const reasonParams = delivery.reasonParams as ReasonParams | null;
        return sentenceOf(
          { ...delivery, reasonParams },
          await loaders.locale(delivery.ownerId),
          core.catalog.current.labelOf,
        );
      },
    }),
    detail: t.exposeString("detail", {
      nullable: true,
      description: "The provider's own error, cleared of addresses and secrets.",
    }),
    attempts: t.exposeInt("attempts", SHARED.attempts),
    partsSent: t.exposeInt("partsSent", SHARED.partsSent),
    unsentFiles: t.exposeInt("unsentFiles", {
      description: "How many of the reply's files the channel could not take. The text that was sent names them.",
    }),
    replaces: t.exposeID("replaces", SHARED.replaces),
    retryable: t.boolean({
      description: "Whether it failed, expired or is unconfirmed, and has not been queued again.",
      resolve: ({ id, state }, _args, { loaders }) => UNSENT_STATES.includes(state) && loaders.isRetryable(id),
    }),
    nextAttemptAt: t.expose("nextAttemptAt", {
      type: "DateTime",
      nullable: true,
      description: "When a held delivery is looked at again, if time decides that.",
    }),
    createdAt: t.expose("createdAt", { type: "DateTime", description: "When it was queued." }),
    updatedAt: t.expose("updatedAt", { type: "DateTime", description: "When it last changed." }),
  }),
});
