import {
  type DocumentNode,
  type ExecutionArgs,
  type GraphQLError,
  getNamedType,
  isLeafType,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from "graphql";
import type { Plugin } from "graphql-yoga";
import type { Context } from "../../../schema/context.ts";
import { schema } from "../../../schema/index.ts";
import { sendOnlyRefusal } from "../../engine/access/caller.ts";

/** The only ways from one object to another. They lead to what the token has just posted, and no further. */
const OPEN_FIELDS = new Set([
  "Mutation.postReply",
  "Mutation.postReplies",
  "MessagePayload.message",
  "PostRepliesPayload.results",
  "PostReplyResult.message",
  "PostReplyResult.error",
  "Message.attachments",
  "Message.outcomes",
]);

/** Refuses a send-only token's operation before any of it runs, unless all that it does is post. */
export function useSendOnly(): Plugin<Context> {
  function check(event: {
    args: ExecutionArgs;
    setResultAndStopExecution(result: { errors: GraphQLError[] }): void;
  }): void {
    const { caller } = event.args.contextValue as Context;
    if (caller instanceof Error || !caller.sendOnly || onlyPosts(event.args.document)) return;
    event.setResultAndStopExecution({ errors: [sendOnlyRefusal()] });
  }
  return { onExecute: check, onSubscribe: check };
}

function onlyPosts(document: DocumentNode): boolean {
  const types = new TypeInfo(schema);
  const roots: unknown[] = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  let isAllowed = true;
  const visitor = visitWithTypeInfo(types, {
    Field({ name }) {
      const parent = types.getParentType();
      const isValue = isLeafType(getNamedType(types.getType())) && !roots.includes(parent);
      isAllowed &&= isValue || name.value === "__typename" || OPEN_FIELDS.has(`${parent?.name}.${name.value}`);
    },
  });
  visit(document, visitor);
  return isAllowed;
}
