import { z } from "zod";
import type { ChannelOutcome as OnChannel } from "../../src/engine/delivery/outcomes.ts";
import { type ReplyOutcome as OfReply, readOutcomes } from "../../src/engine/operator/outcomes.ts";
import { sentenceOf } from "../../src/language/speak.ts";
import { builder, OPERATORS } from "../builder.ts";
import { name, parse } from "../input.ts";
import { cursor, cursorFor, cursorTime, forwardArgs, pageSize, pagesOf } from "../pages.ts";
import { ReasonCode } from "../pushing/decisions.ts";
import { Message } from "../threads/messages.ts";
import { Delivery, DeliveryState, SHARED } from "./deliveries.ts";

const ChannelOutcome = builder.objectRef<OnChannel & { locale: string }>("ChannelOutcome").implement({
  description: "What became of one reply on one channel.",
  fields: (t) => ({
    channelId: t.exposeID("channelId", { description: "Which channel." }),
    state: t.field({
      type: DeliveryState,
      nullable: true,
      description: "Its delivery's state. Null if it was never meant for the channel.",
      resolve: ({ state }) => state,
    }),
    reason: t.expose("reason", {
      type: ReasonCode,
      description: "Its delivery's reason, or why it got no delivery when it completed.",
    }),
    sentence: t.string({
      ...SHARED.sentence,
      resolve: (outcome, _args, { core }) => sentenceOf(outcome, outcome.locale, core.catalog.current.labelOf),
    }),
    delivery: t.field({
      type: Delivery,
      nullable: true,
      description: "Its latest delivery there. Null if it was never meant for the channel.",
      resolve: ({ id }, _args, { loaders }) => (id ? loaders.delivery(id) : null),
    }),
  }),
});

builder.prismaObjectField(Message, "outcomes", (t) =>
  t.field({
    type: [ChannelOutcome],
    description:
      "What became of a completed reply on every channel, also on those outside its push set, by channel id. Later settings do not change why it was left out. Empty for any other message.",
    async resolve({ id, ownerId, role, status }, _args, { loaders }) {
      if (role !== "ASSISTANT" || status !== "COMPLETED") return [];
      const [outcomes, locale] = await Promise.all([loaders.outcomes(id), loaders.locale(ownerId)]);
      return outcomes.map((outcome) => ({ ...outcome, locale }));
    },
  }),
);

const ReplyOutcome = builder.objectRef<OfReply & { locale: string }>("ReplyOutcome").implement({
  description: "A past reply's fate on each channel, including the channels that it was not sent to. It has no text.",
  fields: (t) => ({
    messageId: t.exposeID("messageId", SHARED.messageId),
    threadId: t.exposeID("threadId", SHARED.threadId),
    completedAt: t.expose("completedAt", { type: "DateTime", description: "When the reply completed." }),
    channels: t.field({
      type: [ChannelOutcome],
      description: "By channel id. A reply from version 0.1 has only the channels with a delivery.",
      resolve: ({ channels, locale }) => channels.map((outcome) => ({ ...outcome, locale })),
    }),
  }),
});

const outcomePages = pagesOf(ReplyOutcome, ({ completedAt, messageId }) =>
  cursorFor([completedAt.getTime(), messageId]),
);

builder.queryFields((t) => ({
  replyOutcomes: t.field({
    type: outcomePages.type,
    description:
      "What became of this person's replies, newest first. Unlike `explain`, it is not changed by later settings.",
    authScopes: OPERATORS,
    args: {
      ownerId: t.arg.id({ description: "Which person." }),
      since: t.arg({ type: "DateTime", required: false, description: "Only replies completed at this time or later." }),
      ...forwardArgs,
    },
    resolve: async (_root, args, context) => {
      const key = z.tuple([cursorTime, z.uuid()]);
      const list = { ...parse({ ownerId: name, first: pageSize, after: cursor(key) }, args), since: args.since };
      const locale = await context.loaders.locale(list.ownerId);
      return outcomePages.forward(context, list, async (limit) =>
        (await readOutcomes(context.core.db, list, limit)).map((outcome) => ({ ...outcome, locale })),
      );
    },
  }),
}));
