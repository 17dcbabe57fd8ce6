import { z } from "zod";
import type { InboundOutcome as Outcome } from "../../src/db/generated/kysely.ts";
import type { InboundEvent as StoredEvent } from "../../src/engine/inbox/store-events.ts";
import { allow, builder, enumOf, IdInput, OPERATORS, payloadOf } from "../builder.ts";
import { channelId, name, parse } from "../input.ts";
import { cursor, cursorFor, forwardArgs, pageSize, pagesOf } from "../pages.ts";
import { pageCost, SCAN_COST } from "../plugins/cost.ts";

const InboundOutcome = enumOf<Outcome>("InboundOutcome", "What became of an event.", {
  ACCEPTED: "It was acted on.",
  DUPLICATE: "It had been handed in before.",
  HELD: "It is stored, and waits.",
  REJECTED: "It was set aside.",
});

type InboundEventView = Pick<StoredEvent, "channelId" | "outcome" | "reason" | "receivedAt"> & { id: string | bigint };

const InboundEvent = builder.objectRef<InboundEventView>("InboundEvent").implement({
  description: "Something that a channel handed in: a message, a receipt or news of an address. Kept for 30 days.",
  fields: (t) => ({
    id: t.id({ description: "Our id for it.", resolve: (event) => String(event.id) }),
    channelId: t.exposeID("channelId", { description: "Where it came in." }),
    outcome: t.expose("outcome", { type: InboundOutcome, description: "What became of it." }),
    reason: t.exposeString("reason", {
      nullable: true,
      description: "Such as configuration_invalid, wrong_provider, unknown_connection, unknown_sender.",
    }),
    receivedAt: t.expose("receivedAt", { type: "DateTime", description: "When it was stored." }),
  }),
});

export const InboundEventPayload = payloadOf("InboundEventPayload", "event", InboundEvent);

const inboundPages = pagesOf(InboundEvent, ({ id }) => cursorFor(Number(id)));

builder.queryField("inboundEvents", (t) =>
  t.field({
    type: inboundPages.type,
    description: "What channels handed in and what became of it, newest first.",
    complexity: (args) => pageCost(args, SCAN_COST),
    authScopes: OPERATORS,
    args: {
      channel: t.arg.id({ required: false, description: "Only those of this channel." }),
      ownerId: t.arg.id({ required: false, description: "Only those of this person." }),
      outcome: t.arg({ type: InboundOutcome, required: false, description: "Only those with this outcome." }),
      ...forwardArgs,
    },
    resolve: (_root, args, context) => {
      const asked = parse(
        { channel: channelId.nullish(), ownerId: name.nullish(), first: pageSize, after: cursor(z.int()) },
        args,
      );
      const where = {
        channelId: asked.channel ?? undefined,
        ownerId: asked.ownerId ?? undefined,
        outcome: args.outcome ?? undefined,
        id: { lt: asked.after ?? undefined },
      };
      return inboundPages.forward(context, asked, (take) =>
        context.prisma.inboundEvent.findMany({ where, omit: { body: true }, orderBy: { id: "desc" }, take }),
      );
    },
  }),
);

/** Anything but a number that fits the column is an id of nothing. */
const eventId = z
  .string()
  .trim()
  .overwrite((id) => (/^\d{1,18}$/.test(id) ? id : "0"));

builder.mutationField("replayInboundEvent", (t) =>
  t.field({
    type: InboundEventPayload,
    description:
      "Handles again an event that was REJECTED as internal_error, and returns what became of it. Any other event is a CONFLICT.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: (_root, { input }, { inbox }) => inbox.replay(parse({ id: eventId }, input).id),
  }),
);
