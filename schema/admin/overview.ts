import { retryWhileDbDown } from "../../src/db/retry.ts";
import { COUNTED_DAYS, type DeliveryCount as Count, readCounts } from "../../src/engine/events/counts.ts";
import {
  readOverview,
  type ChannelStatus as Status,
  type Overview as Whole,
} from "../../src/engine/operator/overview.ts";
import type { Problem as Found } from "../../src/engine/operator/problems.ts";
import { SECOND_MS } from "../../src/util/time.ts";
import { pause, Wakeup } from "../../src/util/wakeup.ts";
import { FAILED_COUNT_MAX, FAILED_WITHIN_HOURS, type ProblemKind as Kind } from "../../src/vocabulary/problems.ts";
import { builder, enumOf, OPERATORS } from "../builder.ts";
import { between, parse } from "../input.ts";
import { SCAN_COST } from "../plugins/cost.ts";
import { Channel } from "../pushing/channels.ts";

const HOURS_OF_DAY = 24;
const GAP_MS_MIN = SECOND_MS;
/** Some problems begin with no event, only because time passes. */
const GAP_MS_MAX = 5 * SECOND_MS;
/** A large backlog takes longer to count. A subscriber then rests this many times as long as its read took. */
const REST_FACTOR = 10;

const DeliveryCount = builder.objectRef<Count>("DeliveryCount").implement({
  description: "What happened to a channel's deliveries in one hour. One that was held and then sent counts as both.",
  fields: (t) => ({
    hour: t.expose("hour", { type: "DateTime", description: "When the hour begins." }),
    sent: t.exposeInt("sent", { description: "How many the provider accepted." }),
    held: t.exposeInt("held", { description: "How many were held for the first time." }),
    failed: t.exposeInt("failed", { description: "How many failed, expired or became UNCONFIRMED." }),
  }),
});

const ChannelStatus = builder.objectRef<Status>("ChannelStatus").implement({
  description: "What waits for a channel, and what it has carried.",
  fields: (t) => ({
    channel: t.expose("channel", { type: Channel, description: "Which channel." }),
    pending: t.exposeInt("pending", { description: "How many deliveries are PENDING." }),
    held: t.exposeInt("held", { description: "How many are HELD." }),
    waitingSince: t.expose("waitingSince", {
      type: "DateTime",
      nullable: true,
      description: "When the oldest of both kinds was queued.",
    }),
    counts: t.field({
      type: [DeliveryCount],
      description: "One for each hour, oldest first and ending with the present hour. They can be a second behind.",
      complexity: SCAN_COST,
      args: {
        hours: t.arg.int({
          defaultValue: HOURS_OF_DAY,
          description: `How many: those of ${COUNTED_DAYS} days at most.`,
        }),
      },
      resolve: ({ channel }, args, { core }) =>
        readCounts(core.db, channel.id, parse({ hours: between(1, COUNTED_DAYS * HOURS_OF_DAY) }, args).hours),
    }),
  }),
});

const ProblemKind = enumOf<Kind>("ProblemKind", "What needs an operator's attention. Later versions add more.", {
  CREDENTIALS_REFUSED: "Deliveries wait because the provider refuses the installation's credentials.",
  CHANNEL_UNAVAILABLE: "Deliveries wait because the channel has no credentials or gateway.",
  PROVIDER_UNAVAILABLE: "Deliveries wait because the provider cannot be reached.",
  POLL_FAILING: "Asking the provider for its events fails, so nothing comes in.",
  TURNS_UNATTENDED: "Turns have waited 15 s, and no assistant has taken them. People's own agents are left out.",
  WEBHOOK_STOPPED: "A webhook is off after an error.",
  DELIVERIES_FAILED: `Deliveries of the last ${FAILED_WITHIN_HOURS} hours are \`retryable\`. They are counted up to ${FAILED_COUNT_MAX}.`,
  DELIVERIES_LATE: "Deliveries are pending or rate-limited, and the oldest has been for 5 minutes.",
  INBOUND_LATE: "Stored events are not handled yet, and the oldest came in over 5 minutes ago.",
  WEBHOOK_LAGGING: "A webhook is more than 5 minutes behind.",
});

const Problem = builder.objectRef<Found>("Problem").implement({
  description: "Something that needs an operator's attention. It is listed for as long as it lasts.",
  fields: (t) => ({
    kind: t.expose("kind", { type: ProblemKind, description: "What is wrong." }),
    channelId: t.exposeID("channelId", { nullable: true, description: "The channel that it concerns." }),
    assistantId: t.exposeID("assistantId", { nullable: true, description: "The named assistant that it concerns." }),
    webhookId: t.exposeID("webhookId", { nullable: true, description: "The webhook that it concerns." }),
    count: t.exposeInt("count", { nullable: true, description: "How many deliveries, turns or events it affects." }),
    since: t.expose("since", { type: "DateTime", nullable: true, description: "When it began, where that is known." }),
  }),
});

const Overview = builder.objectRef<Whole>("Overview").implement({
  description: "How the whole installation stands.",
  fields: (t) => ({
    at: t.expose("at", { type: "DateTime", description: "When it was read." }),
    problems: t.expose("problems", { type: [Problem], description: "The most urgent first." }),
    channels: t.expose("channels", {
      type: [ChannelStatus],
      description: "Every installed channel but the portal, in display order.",
    }),
  }),
});

builder.queryField("overview", (t) =>
  t.field({
    type: Overview,
    description: "What needs attention, and how each channel is doing.",
    complexity: SCAN_COST,
    authScopes: OPERATORS,
    resolve: (_root, _args, { core }) => readOverview(core),
  }),
);

builder.subscriptionField("overview", (t) =>
  t.field({
    type: Overview,
    description: "The overview at once, then again after new events and every few seconds, but at most once a second.",
    complexity: SCAN_COST,
    authScopes: OPERATORS,
    subscribe: (_root, _args, context) =>
      context.subscriptions.open(context, "overview", async function* (signal) {
        const { core } = context;
        const wakeup = new Wakeup();
        core.hints.until(signal, ["eventsNumbered"], wakeup.ring);
        while (!signal.aborted) {
          const startedAtMs = performance.now();
          const overview = await retryWhileDbDown(signal, () => readOverview(core));
          const restMs = Math.max(GAP_MS_MIN, REST_FACTOR * (performance.now() - startedAtMs));
          yield overview;
          await pause(Math.min(restMs, GAP_MS_MAX), signal);
          await wakeup.wait(signal, GAP_MS_MAX - GAP_MS_MIN);
        }
      }),
    resolve: (overview) => overview,
  }),
);
