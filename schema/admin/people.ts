import { requireScope } from "../../src/engine/access/caller.ts";
import { findPeople, type PersonSummary as Summary } from "../../src/engine/operator/people.ts";
import { builder, OPERATORS } from "../builder.ts";
import { callerOf } from "../context.ts";
import { channelId, name, parse } from "../input.ts";
import { cursor, cursorFor, forwardArgs, pageSize, pagesOf } from "../pages.ts";

const PersonSummary = builder.objectRef<Summary>("PersonSummary").implement({
  description: "A person, without any address.",
  fields: (t) => ({
    id: t.exposeID("id", { description: "Their token's `sub`." }),
    linkedChannels: t.exposeIDList("linkedChannels", { description: "Where they have proved an address." }),
  }),
});

const peoplePages = pagesOf(PersonSummary, ({ id }) => cursorFor(id));

builder.queryField("people", (t) =>
  t.field({
    type: peoplePages.type,
    description: "The stored people, by id.",
    authScopes: OPERATORS,
    args: {
      id: t.arg.id({ required: false, description: "Only the person with this id." }),
      channel: t.arg.id({ required: false, description: "Only those who are linked on this channel." }),
      address: t.arg.string({
        required: false,
        description: "Only those who linked this whole address. A phone number needs its country code. For admins.",
      }),
      ...forwardArgs,
    },
    resolve: (_root, args, context) => {
      const search = parse(
        {
          id: name.nullish(),
          channel: channelId.nullish(),
          address: name.nullish(),
          first: pageSize,
          after: cursor(name),
        },
        args,
      );
      // An observer could otherwise learn whose an address is.
      if (search.address) requireScope(callerOf(context), ["admin"]);
      return peoplePages.forward(context, search, (limit) => findPeople(context.core.db, search, limit));
    },
  }),
);
