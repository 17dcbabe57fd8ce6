import { z } from "zod";
import { assistantOf, type ThreadAssistant } from "../../src/engine/catalog/thread-assistant.ts";
import { putAssistant } from "../../src/engine/operator/assistants.ts";
import { assistantsOf } from "../../src/engine/threads/assistants.ts";
import { allow, builder, OPERATORS, payloadOf } from "../builder.ts";
import { accessOf, callerOf } from "../context.ts";
import { assistantId, line, parse } from "../input.ts";
import { Person } from "../people/people.ts";
import { Thread } from "../threads/threads.ts";

const ID = "NAME, from its token's scope `assistant:NAME`.";
const OFFERED = "Whether anyone may start a thread with it.";

const Assistant = builder.objectRef<ThreadAssistant>("Assistant").implement({
  description: "A named assistant, which sees only its own threads. It exists from the first call with its token.",
  fields: (t) => ({
    id: t.exposeID("id", { description: `${ID} For a person's own agent, its \`assistantId\`.` }),
    label: t.exposeString("label", {
      description: "Its name for people: what an admin set, else its token's `name`, else its id.",
    }),
    offered: t.exposeBoolean("offered", { description: OFFERED }),
  }),
});

builder.prismaObjectField(Thread, "assistant", (t) =>
  t.field({
    type: Assistant,
    nullable: true,
    description: "The named assistant that the thread is with, for good. Null if plain `assistant` tokens answer it.",
    resolve: async (thread, _args, { core: { catalog, db } }) =>
      thread.assistantId === null
        ? null
        : (assistantOf(catalog.current, thread) ?? assistantOf(await catalog.fresh(db), thread)),
  }),
);

builder.objectField(Person, "assistants", (t) =>
  t.field({
    type: [Assistant],
    description: "Those that they may start a thread with: the offered ones, and those that have a thread with them.",
    resolve: async (person, _args, context) => {
      const { assistantId: only } = accessOf(context);
      return (await assistantsOf(context.core, person.id)).filter(({ id }) => (only ?? id) === id);
    },
  }),
);

builder.queryField("assistants", (t) =>
  t.field({
    type: [Assistant],
    description: "Every named assistant, by id.",
    authScopes: OPERATORS,
    resolve: async (_root, _args, { core }) => (await core.catalog.fresh(core.db)).assistants,
  }),
);

const PutAssistantInput = builder.inputType("PutAssistantInput", {
  description: "An absent member is left alone; null restores its default.",
  fields: (t) => ({
    id: t.id({ description: ID }),
    label: t.string({ required: false, description: "Its name for people, in place of its token's `name`." }),
    offered: t.boolean({ required: false, description: `${OFFERED} False by default.` }),
  }),
});

builder.mutationField("putAssistant", (t) =>
  t.field({
    type: payloadOf("AssistantPayload", "assistant", Assistant),
    description: "Labels a named assistant or offers it to everyone, even before its first call.",
    authScopes: allow("admin"),
    args: { input: t.arg({ type: PutAssistantInput }) },
    resolve: (_root, { input }, context) =>
      putAssistant(
        context.core,
        callerOf(context).id,
        parse({ id: assistantId, label: line.nullish(), offered: z.boolean().nullish() }, input),
      ),
  }),
);
