import { z } from "zod";
import {
  deleteWebhook,
  putWebhook,
  rotateWebhookSecret,
  type WebhookChange,
} from "../../src/engine/operator/webhooks/changes.ts";
import { readWebhooks, type WebhookStatus } from "../../src/engine/operator/webhooks/status.ts";
import { LIMITS } from "../../src/vocabulary/limits.ts";
import { allow, builder, DeletePayload, IdInput, OPERATORS } from "../builder.ts";
import { callerOf } from "../context.ts";
import { eventTypes } from "../events/events.ts";
import { assistantId, between, name, parse, receiverUrl } from "../input.ts";
import { ORIGIN_FOR_OBSERVERS, shownUrl } from "./receiver-url.ts";

const SHARED = {
  id: "The admin's name for it.",
  url: "Where its events are posted.",
  types: "The types of event that it gets.",
  assistantId: "Only the events of this named assistant.",
  batchSize: `The most events in one request, up to ${LIMITS.eventsOfBatch}. Above 1, every request is a \`batch\`.`,
};

const Webhook = builder.objectRef<WebhookStatus>("Webhook").implement({
  description: "An endpoint that is sent events as Standard Webhooks, in order and at least once.",
  fields: (t) => ({
    id: t.exposeID("id", { description: SHARED.id }),
    url: t.string({ description: `${SHARED.url} ${ORIGIN_FOR_OBSERVERS}`, resolve: shownUrl }),
    types: t.exposeStringList("types", { description: SHARED.types }),
    assistantId: t.exposeID("assistantId", { nullable: true, description: SHARED.assistantId }),
    batchSize: t.exposeInt("batchSize", { description: SHARED.batchSize }),
    enabled: t.exposeBoolean("enabled", {
      description: "False if an admin has paused it, if it answered 410, or if its events expired.",
    }),
    cursor: t.exposeString("cursor", { description: "It has taken its events up to here." }),
    lagSeconds: t.exposeInt("lagSeconds", { description: "The age of the first event that it has yet to take, or 0." }),
    lastError: t.exposeString("lastError", {
      nullable: true,
      description: "Why the last request failed, or why it has stopped. Null once a request succeeds.",
    }),
  }),
});

const WebhookPayload = builder.objectRef<WebhookChange>("WebhookPayload").implement({
  description: "The result of a change to a webhook.",
  fields: (t) => ({
    webhook: t.expose("webhook", { type: Webhook, description: "The webhook after the change." }),
    secret: t.exposeString("secret", {
      nullable: true,
      description: "Signs its requests. Shown once, when it is created or rotated.",
    }),
  }),
});

const PutWebhookInput = builder.inputType("PutWebhookInput", {
  description: "A webhook, whole.",
  fields: (t) => ({
    id: t.id({ description: SHARED.id }),
    url: t.string({ description: SHARED.url }),
    types: t.stringList({ description: SHARED.types }),
    assistantId: t.id({ required: false, description: SHARED.assistantId }),
    batchSize: t.int({ required: false, defaultValue: 1, description: SHARED.batchSize }),
    after: t.string({
      required: false,
      description: "Starts it again behind this cursor. Without one, a new webhook starts now and another goes on.",
    }),
    enabled: t.boolean({
      required: false,
      description: "Pauses or resumes it. If absent, a webhook that is off stays off, unless `after` is given.",
    }),
  }),
});

const webhook = {
  id: name,
  url: receiverUrl,
  types: eventTypes,
  assistantId: assistantId.nullish(),
  batchSize: between(1, LIMITS.eventsOfBatch)
    .nullish()
    .transform((size) => size ?? 1),
  after: name.nullish(),
  enabled: z.boolean().nullish(),
};

builder.queryField("webhooks", (t) =>
  t.field({
    type: [Webhook],
    description: "The webhooks, and how each is doing.",
    authScopes: OPERATORS,
    resolve: (_root, _args, { core }) => readWebhooks(core.db),
  }),
);

builder.mutationFields((t) => ({
  putWebhook: t.field({
    type: WebhookPayload,
    description: "Adds a webhook, or changes one. A webhook that was failing is tried again at once.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: PutWebhookInput }) },
    resolve: (_root, { input }, context) => putWebhook(context.core, callerOf(context).id, parse(webhook, input)),
  }),
  rotateWebhookSecret: t.field({
    type: WebhookPayload,
    description: "Gives a webhook a new secret. For a day, its requests are also signed with the previous one.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: (_root, { input }, context) =>
      rotateWebhookSecret(context.core, callerOf(context).id, parse({ id: name }, input).id),
  }),
  deleteWebhook: t.field({
    type: DeletePayload,
    description: "Removes a webhook. A request that is in flight may still arrive.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: IdInput }) },
    resolve: async (_root, { input }, context) => {
      const { id } = parse({ id: name }, input);
      await deleteWebhook(context.core, callerOf(context).id, id);
      return { id };
    },
  }),
}));
