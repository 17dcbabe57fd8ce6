import { complexityFromQuery } from "@pothos/plugin-complexity";
import {
  type DocumentNode,
  type ExecutionArgs,
  GraphQLError,
  type GraphQLSchema,
  getNamedType,
  getOperationAST,
  isInputObjectType,
  isNonNullType,
  Kind,
  type OperationDefinitionNode,
  typeFromAST,
  visit,
} from "graphql";
import type { Plugin } from "graphql-yoga";
import type { Context } from "../../../schema/context.ts";
import { fieldsIn } from "../../../schema/plugins/selections.ts";
import { holdsScope } from "../../engine/access/caller.ts";
import { exceeded } from "../../engine/api-errors.ts";
import { SECOND_MS } from "../../util/time.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { masked } from "../http/errors.ts";
import { ANONYMOUS_LIMITS, noAliasesInIntrospection, parseWithinLimits, tooDeep } from "./documents.ts";

/** Refuses what is too large, too deep, too costly or too frequent, before any of it runs. */
export function useLimits(allowance: MutationAllowance): Plugin<Context> {
  /** Operations of cached documents that need not be priced again. */
  const affordable = new WeakSet<OperationDefinitionNode>();

  function refusalOf(args: ExecutionArgs): GraphQLError | undefined {
    const operation = getOperationAST(args.document, args.operationName);
    if (!operation) return undefined;
    const fragments = args.document.definitions.filter((each) => each.kind === Kind.FRAGMENT_DEFINITION);
    const document = { kind: Kind.DOCUMENT, definitions: [operation, ...fragments] } as const;
    const refusal = affordable.has(operation)
      ? undefined
      : refusalOfCost({ ...args, document }, () => hasFixedCost(args.schema, operation) && affordable.add(operation));
    const context = args.contextValue as Context;
    if (refusal || operation.operation !== "mutation") return refusal;

    const fragmentsByName = Object.fromEntries(fragments.map((each) => [each.name.value, each]));
    return allowance.take(context.caller, fieldsIn([operation.selectionSet], fragmentsByName).length);
  }

  function check(event: {
    args: ExecutionArgs;
    setResultAndStopExecution(result: { errors: GraphQLError[] }): void;
  }): void {
    const refusal = refusalOf(event.args);
    if (refusal) event.setResultAndStopExecution({ errors: [refusal] });
  }

  return {
    onParse: ({ setParseFn, context }) => setParseFn((source) => parseFor(context.caller, String(source))),
    onValidate: ({ addValidationRule }) => addValidationRule(noAliasesInIntrospection),
    onExecute: check,
    onSubscribe: check,
  };
}

/** A caller without a valid token gets little of the replica's time. A query past those limits is refused for its token. */
function parseFor(caller: Context["caller"], source: string): DocumentNode {
  if (!(caller instanceof Error)) return parseWithinLimits(source, LIMITS);
  try {
    return parseWithinLimits(source, ANONYMOUS_LIMITS);
  } catch (error) {
    throw error instanceof GraphQLError && error.extensions.code === "LIMIT_EXCEEDED" ? caller : error;
  }
}

/** The document must hold just the one operation. schema/plugins/cost.ts says what each field costs. */
function refusalOfCost(
  { schema, document, variableValues, contextValue }: ExecutionArgs,
  onAffordable: () => void,
): GraphQLError | undefined {
  try {
    const { depth, breadth, complexity } = complexityFromQuery(withoutTypenames(document), {
      schema,
      variables: { ...variableValues },
    });
    if (depth > LIMITS.queryDepth) return tooDeep();
    if (breadth > LIMITS.queryTokens)
      return exceeded(`A query can select ${LIMITS.queryTokens} fields at most, with its fragments expanded.`);
    if (complexity + 1 > LIMITS.queryRows)
      return exceeded(
        `A query can ask for ${LIMITS.queryRows} rows at most, nested pages multiplied and scans counted.`,
      );
    onAffordable();
    return undefined;
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    // The executor reports all wrong variables, and runs nothing. After a wrong argument it would run the other fields.
    return error.nodes?.[0]?.kind === Kind.VARIABLE_DEFINITION
      ? undefined
      : masked(error, (contextValue as Context).log);
  }
}

/** Page sizes, search terms and directives change a cost. Required ids, input objects and lists of those objects cannot. */
function hasFixedCost(schema: GraphQLSchema, { variableDefinitions = [] }: OperationDefinitionNode): boolean {
  return variableDefinitions.every((variable) => {
    const type = typeFromAST(schema, variable.type);
    return isNonNullType(type) && (isInputObjectType(getNamedType(type)) || String(type.ofType) === "ID");
  });
}

/** The plugin would count each as a row, and caching clients add one to every object. */
function withoutTypenames(document: DocumentNode): DocumentNode {
  return visit(document, { Field: ({ name }) => (name.value === "__typename" ? null : undefined) });
}

/** A token bucket for each person, kept as the time at which it will be full again. A full one is not kept. */
export class MutationAllowance {
  readonly #fullAtMs = new Map<string, number>();

  /** Returns the refusal, if there is no room for them. Only people are limited. */
  take(caller: Context["caller"], mutations: number): GraphQLError | undefined {
    if (caller instanceof Error || !holdsScope(caller, ["person"])) return undefined;
    const personId = caller.id;
    const nowMs = performance.now();
    const refillMs = SECOND_MS / LIMITS.mutationsPerSecond;
    for (const [id, fullAtMs] of this.#fullAtMs) {
      if (fullAtMs > nowMs) break;
      this.#fullAtMs.delete(id);
    }
    const owedMs = Math.max((this.#fullAtMs.get(personId) ?? 0) - nowMs, 0) + mutations * refillMs;
    if (owedMs > LIMITS.mutationBurst * refillMs)
      return exceeded(
        `A person can make ${LIMITS.mutationsPerSecond} mutations a second, in bursts of ${LIMITS.mutationBurst}.`,
      );
    // Moved to the end, so that the longest idle come first.
    this.#fullAtMs.delete(personId);
    this.#fullAtMs.set(personId, nowMs + owedMs);
    return undefined;
  }
}
