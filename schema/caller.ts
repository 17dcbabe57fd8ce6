import { allow, builder } from "./builder.ts";
import { callerOf, SCOPES, type Caller as Verified } from "./context.ts";

const Caller = builder.objectRef<Verified>("Caller").implement({
  description: "Whom a token names, and what it allows.",
  fields: (t) => ({
    id: t.exposeID("id", { description: "Its `sub`." }),
    scopes: t.stringList({
      description: `Some of ${SCOPES.map((scope) => `\`${scope}\``).join(", ")}. A named assistant has \`assistant\`.`,
      resolve: ({ scopes }) => [...scopes],
    }),
  }),
});

builder.queryField("caller", (t) =>
  t.field({
    type: Caller,
    description: "The caller's own token, as the server reads it.",
    authScopes: allow(...SCOPES),
    resolve: (_root, _args, context) => callerOf(context),
  }),
);
