import { ThreadGone } from "../../src/engine/api-errors.ts";
import type { ThreadChannelState, ThreadChannelView } from "../../src/engine/delivery/load-state.ts";
import { countHeldReplies } from "../../src/engine/people/settings.ts";
import { previewReply } from "../../src/engine/push/preview.ts";
import { boundaryOf, membershipOf, rulesInForce } from "../../src/engine/push/push-set.ts";
import type { Thread as ThreadRow } from "../../src/engine/threads/threads.ts";
import { resetThreadPush, setThreadPush } from "../../src/engine/threads/toggle.ts";
import type { PushMode as Mode, PushSource as Source } from "../../src/vocabulary/enums.ts";
import { allow, builder, CACHE_ID, enumOf, payloadOf } from "../builder.ts";
import { type Context, callerOf, isNamedAssistant, ownAccessOf } from "../context.ts";
import { Delivery } from "../deliveries/deliveries.ts";
import { channelId, id, parse } from "../input.ts";
import { SCAN_COST } from "../plugins/cost.ts";
import { readableThread, Thread, ThreadInput, threadIdOf } from "../threads/threads.ts";
import { Channel } from "./channels.ts";
import { Decision, Health, withSentence } from "./decisions.ts";
import { snapshots } from "./follow-snapshots.ts";
import { Rule } from "./rules.ts";

export const PushMode = enumOf<Mode>("PushMode", "What decides a thread's push set.", {
  ORIGIN_ONLY: "The origin alone. No rule applies.",
  FOLLOW_RULES: "The origin, and the channel of every matching rule.",
  BY_HAND: "What the owner chose. No rule changes it.",
});

const PushSource = enumOf<Source>("PushSource", "What put a channel into a push set.", {
  ORIGIN: "The thread started there.",
  RULE: "One of the owner's rules.",
  HAND: "The owner's toggle.",
});

interface Row {
  readonly own: ThreadChannelView;
  readonly all: readonly ThreadChannelState[];
}

const sourceOf = ({ thread }: ThreadChannelState): Source | undefined => (thread && membershipOf(thread))?.source;

const PushRow = builder.objectRef<Row>("PushRow").implement({
  description: "One installed channel, for one thread.",
  fields: (t) => ({
    id: t.id({ description: CACHE_ID, resolve: ({ own }) => `row:${own.threadId}:${own.channel.id}` }),
    channel: t.field({ type: Channel, description: "Which channel.", resolve: ({ own }) => own.channel }),
    on: t.boolean({
      description: "Whether the thread's push set names the channel. The portal is always on.",
      resolve: ({ own }) => own.channel.isPortal || sourceOf(own) !== undefined,
    }),
    source: t.field({
      type: PushSource,
      nullable: true,
      description: "What put it in the set. Null when off, and for the portal unless it is the origin.",
      resolve: ({ own }) => (own.channel.isPortal && own.thread?.isOrigin ? "ORIGIN" : sourceOf(own)),
    }),
    rules: t.field({
      type: [Rule],
      description: "The rules that put it in the set. A named assistant sees none.",
      resolve: async ({ own: { thread, ownerId } }, _args, context) => {
        const ids = thread && !isNamedAssistant(context) ? rulesInForce(thread).map((rule) => rule.id) : [];
        return ids.length === 0 ? [] : (await context.loaders.rules(ownerId)).filter((rule) => ids.includes(rule.id));
      },
    }),
    isOrigin: t.boolean({
      description: "Whether the thread started here.",
      resolve: ({ own }) => own.thread?.isOrigin ?? false,
    }),
    since: t.field({
      type: "DateTime",
      nullable: true,
      description: "Replies completed before this are history.",
      resolve: ({ own }) => boundaryOf(own),
    }),
    health: t.field({ type: Health, description: "How the owner's link stands.", resolve: ({ own }) => own }),
    decision: t.field({
      type: Decision,
      description: "What would happen to a reply completed now. The sender asks the same function.",
      resolve: ({ own, all }, _args, { core }) => withSentence(previewReply(own, all), own, core),
    }),
    lastDelivery: t.field({
      type: Delivery,
      nullable: true,
      description: "The thread's latest delivery on this channel.",
      resolve: ({ own }, _args, { loaders }) => (own.lastDeliveryId ? loaders.delivery(own.lastDeliveryId) : null),
    }),
  }),
});

interface Panel {
  readonly threadId: string;
  readonly mode: Mode;
  readonly rows: readonly Row[];
}

function panelOf(all: readonly ThreadChannelView[]): Panel {
  const [portal] = all;
  if (!portal?.thread || !portal.threadId) throw new ThreadGone();
  return { threadId: portal.threadId, mode: portal.thread.mode, rows: all.map((own) => ({ own, all })) };
}

async function loadPanel(
  { loaders }: Context,
  { id: threadId, ownerId }: Pick<ThreadRow, "id" | "ownerId">,
): Promise<Panel> {
  return panelOf(await loaders.channelStates({ ownerId, threadId }));
}

const PushPanel = builder.objectRef<Panel>("PushPanel").implement({
  description: "Where a thread's replies go, and why.",
  fields: (t) => ({
    id: t.id({ description: CACHE_ID, resolve: ({ threadId }) => `panel:${threadId}` }),
    threadId: t.exposeID("threadId", { description: "Which thread." }),
    mode: t.expose("mode", { type: PushMode, description: "What decides its push set." }),
    rows: t.expose("rows", { type: [PushRow], description: "One for each installed channel, in display order." }),
  }),
});

builder.prismaObjectField(Thread, "pushPanel", (t) =>
  t.field({
    type: PushPanel,
    description: "Where its replies go, and why.",
    resolve: (thread, _args, context) => loadPanel(context, thread),
  }),
);

builder.subscriptionField("pushPanel", (t) =>
  t.field({
    type: PushPanel,
    description:
      "Every row at once, then every row again whenever one changes. Ends with NOT_FOUND when the thread is deleted.",
    authScopes: allow("person", "assistant"),
    args: { threadId: t.arg.id({ description: "Which thread." }) },
    subscribe: async (_root, args, context) => {
      const { id: threadId, ownerId } = await readableThread(context, args);
      return snapshots(context, "pushPanel", { ownerId, threadId });
    },
    resolve: panelOf,
  }),
);

const SetThreadPushInput = builder.inputType("SetThreadPushInput", {
  description: "One switch of a push panel.",
  fields: (t) => ({
    threadId: t.id({ description: "Which thread." }),
    channel: t.id({ description: "Which channel." }),
    on: t.boolean({ description: "Whether replies go there." }),
  }),
});

builder.queryField("repliesHeldOnChannel", (t) =>
  t.int({
    description: "How many of the caller's held replies are dropped for good if they turn this channel off.",
    complexity: SCAN_COST,
    authScopes: allow("person"),
    args: {
      channel: t.arg.id({ description: "Which channel." }),
      threadId: t.arg.id({
        required: false,
        description: "For `setThreadPush` on this thread. Else for `setReachable`.",
      }),
    },
    resolve: (_root, args, context) =>
      countHeldReplies(context.core, callerOf(context).id, parse({ channel: channelId, threadId: id.nullish() }, args)),
  }),
);

const PushPanelPayload = payloadOf("PushPanelPayload", "panel", PushPanel);

builder.mutationFields((t) => ({
  setThreadPush: t.field({
    type: PushPanelPayload,
    description: "The hand toggle. The first one copies the set as it is shown and makes the thread BY_HAND.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: SetThreadPushInput }) },
    resolve: async (_root, { input }, context) => {
      const { channel } = parse({ channel: channelId }, input);
      return loadPanel(
        context,
        await setThreadPush(context.core, ownAccessOf(context), threadIdOf(input), channel, input.on),
      );
    },
  }),
  resetThreadPush: t.field({
    type: PushPanelPayload,
    description: "Hands a thread back to the owner's rules.",
    authScopes: allow("person"),
    args: { input: t.arg({ type: ThreadInput }) },
    resolve: async (_root, { input }, context) =>
      loadPanel(context, await resetThreadPush(context.core, ownAccessOf(context), threadIdOf(input))),
  }),
}));
