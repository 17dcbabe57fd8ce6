import SchemaBuilder from "@pothos/core";
import ComplexityPlugin from "@pothos/plugin-complexity";
import PrismaPlugin from "@pothos/plugin-prisma";
import RelayPlugin from "@pothos/plugin-relay";
import ScopeAuthPlugin from "@pothos/plugin-scope-auth";
import { GraphQLError } from "graphql";
import { z } from "zod";
import type PrismaTypes from "../src/db/generated/pothos.ts";
import { getDatamodel } from "../src/db/generated/pothos.ts";
import { requireScope, type Scope } from "../src/engine/access/caller.ts";
import { type Context, callerOf } from "./context.ts";
import { defaultCost } from "./plugins/cost.ts";

/** Exported so that the declarations of the other files can name it. */
export interface Types {
  Context: Context;
  PrismaTypes: PrismaTypes;
  AuthScopes: { anyOf: readonly Scope[] };
  DefaultFieldNullability: false;
  DefaultInputFieldRequiredness: true;
  Scalars: { DateTime: { Input: Date; Output: Date }; ID: { Input: string; Output: string } };
}

export const builder = new SchemaBuilder<Types>({
  plugins: [ScopeAuthPlugin, PrismaPlugin, RelayPlugin, ComplexityPlugin],
  defaultFieldNullability: false,
  defaultInputFieldRequiredness: true,
  prisma: { client: (context) => context.prisma, dmmf: getDatamodel() },
  // The plugin would check the cost in each root resolver. src/server/graphql/limits.ts checks it once, before any has run.
  complexity: { fieldComplexity: defaultCost, disabled: true },
  relay: {
    nodeQueryOptions: false,
    nodesQueryOptions: false,
    nodeTypeOptions: { description: "An object that `Query.node` finds by its id." },
    idFieldOptions: { description: "Unique among all nodes." },
    nodesOnConnection: { description: "The items." },
    edgesFieldOptions: { description: "The items, with their cursors." },
    nodeFieldOptions: { description: "The item." },
    cursorFieldOptions: { description: "Its place in the list." },
    pageInfoFieldOptions: { description: "How to go on." },
    pageInfoTypeOptions: { description: "Where a page lies in its list." },
    hasNextPageFieldOptions: { description: "Whether more follows." },
    hasPreviousPageFieldOptions: { description: "Whether more comes before." },
    startCursorFieldOptions: { description: "The first node's cursor." },
    endCursorFieldOptions: { description: "The last node's cursor." },
  },
  scopeAuth: {
    authorizeOnSubscribe: true,
    authScopes: (context) => ({
      anyOf(scopes) {
        requireScope(callerOf(context), scopes);
        return true;
      },
    }),
  },
});

export type SchemaTypes = typeof builder.$inferSchemaTypes;

builder.queryType({ description: "Reads. What is another person's looks exactly like what does not exist." });
builder.mutationType({
  description: "Writes. A repeated `key` returns the first result; with other content it is a CONFLICT.",
});
builder.subscriptionType({
  description: "Live data, over graphql-ws or server-sent events. Each ends when its token does.",
});

const isoMoment = z
  .string()
  .trim()
  .toUpperCase()
  .pipe(z.iso.datetime({ offset: true }));

builder.scalarType("DateTime", {
  description: "A moment by the database's clock, in ISO 8601. Results are in UTC; an input needs `Z` or an offset.",
  serialize: (moment) => moment.toISOString(),
  parseValue(value) {
    const { data } = isoMoment.safeParse(value);
    if (data) return new Date(data);
    throw new GraphQLError("Give a date and time with its zone, such as 2026-01-31T09:00:00Z.");
  },
});

/** A node's id is its row's UUID, as released, and not one of the plugin's global ids. */
export const Node = builder.nodeInterfaceRef();

/** Describes the `id` of an object that is no node. */
export const CACHE_ID = "Stable and unique, for a client's cache. No argument takes it.";

/** Who may use a root field. */
export function allow(...anyOf: Scope[]): { anyOf: Scope[] } {
  return { anyOf };
}

/** Who may read how the installation is doing. Such a field holds no text, title or address. */
export const OPERATORS = allow("observer", "admin");

/** An enum, from the description of each value. */
export function enumOf<Value extends string>(name: string, description: string, meanings: Record<Value, string>) {
  const values = Object.entries<string>(meanings).map(([value, meaning]) => [value, { value, description: meaning }]);
  return builder.enumType(name, {
    description,
    values: Object.fromEntries(values) as Record<string, { value: Value }>,
  });
}

/** A mutation's result that holds one thing. Its resolver returns that thing. */
export function payloadOf<Shape>(name: string, member: string, type: { $inferType: Shape; name: string }) {
  const description = `The ${member} after the change.`;
  return builder.objectRef<Shape>(name).implement({
    description: `The result of a change to one ${type.name}.`,
    fields: (t) => ({ [member]: t.field({ type: type as never, description, resolve: (value) => value as never }) }),
  });
}

export const IdInput = builder.inputType("IdInput", {
  description: "Names one thing.",
  fields: (t) => ({ id: t.id({ description: "Its id." }) }),
});

export const DeletePayload = builder.objectRef<{ id: string; existed?: boolean }>("DeletePayload").implement({
  description: "The result of a deletion.",
  fields: (t) => ({
    deletedId: t.exposeID("id", { description: "The id of what is gone." }),
    existed: t.boolean({
      description: "False if `erasePerson` found nobody: the id is wrong, or that person was erased before.",
      resolve: ({ existed = true }) => existed,
    }),
  }),
});
