import { GraphQLError, type ValidationRule } from "graphql";
import { createYoga, type Plugin, type YogaServerInstance } from "graphql-yoga";
import type { Context, Services } from "../../../schema/context.ts";
import { schema } from "../../../schema/index.ts";
import { Budget } from "../../../schema/plugins/budget.ts";
import { ReadQueues } from "../../../schema/plugins/read-queues.ts";
import { holderOf } from "../../engine/access/subjects.ts";
import { useRevocations } from "../http/authenticate.ts";
import { useBodyLimit } from "../http/bodies.ts";
import { masked } from "../http/errors.ts";
import { REQUEST_ID, useRequestLog } from "../http/request-ids.ts";
import { documentCache } from "./documents.ts";
import { useEventIds } from "./event-ids.ts";
import { renderExplorer } from "./graphiql.ts";
import { MutationAllowance, useLimits } from "./limits.ts";
import { useDeletedThreads, useDistinctSnapshots } from "./results.ts";
import { useSendOnly } from "./send-only.ts";
import { useTracing } from "./tracing.ts";

/** What the transport knows of an operation. */
export type Api = YogaServerInstance<Pick<Context, "caller" | "connection" | "log" | "socketId">, Context>;

export function createApi(
  services: Services,
  { corsOrigins, isTracing }: { corsOrigins: readonly string[]; isTracing?: boolean },
): Api {
  const unread = new Map<string, number>();
  const readQueues = new ReadQueues();
  const allowance = new MutationAllowance();
  return createYoga({
    schema,
    context({ request, connection, log, caller }): Context {
      const budget = new Budget(unread, caller instanceof Error ? "" : holderOf(caller));
      if (connection.destroyed) budget.close();
      else connection.once("close", budget.close);
      return {
        caller,
        connection,
        budget,
        log,
        readQueues,
        countMutation() {
          const refusal = allowance.take(caller, 1);
          if (refusal) throw refusal;
        },
        masked: (error) => masked(error, log),
        results: { areSnapshots: false, wasLastDropped: false },
        eventStream: { lastId: request?.headers.get("last-event-id") },
        ...services,
      };
    },
    parserAndValidationCache: { documentCache: documentCache(), errorCache: { get: () => undefined, set() {} } },
    plugins: [
      useBodyLimit(),
      useSendOnly(),
      useLimits(allowance),
      useRevocations(),
      useUnconditionalSubscriptions(),
      useDeletedThreads(),
      useDistinctSnapshots(),
      useEventIds(),
      useRequestLog(),
      ...(isTracing ? [useTracing()] : []),
    ],
    maskedErrors: { maskError: (error) => masked(error, services.core.log) },
    // Given a list, Yoga answers other origins with "null", and that lets every sandboxed frame in.
    cors({ headers }) {
      const origin = headers.get("origin");
      const isAllowed = origin !== null && (corsOrigins.includes("*") || corsOrigins.includes(origin));
      return isAllowed && { origin, credentials: false, exposedHeaders: [REQUEST_ID] };
    },
    maxRequestBodySize: false,
    renderGraphiQL: renderExplorer,
    landingPage: false,
    multipart: false,
    // Yoga's own log would print errors whole, and those can quote a person's text.
    logging: false,
  });
}

/** The executor crashes on a subscription whose one field is skipped, and graphql 16 does not refuse it. */
function useUnconditionalSubscriptions(): Plugin<Context> {
  const unconditional: ValidationRule = (validation) => ({
    Directive(nodes) {
      if (validation.getParentType() !== schema.getSubscriptionType()) return;
      validation.reportError(new GraphQLError("A subscription's own field takes no directive.", { nodes }));
    },
  });
  return { onValidate: ({ addValidationRule }) => addValidationRule(unconditional) };
}
