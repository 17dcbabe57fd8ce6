import { type Context, hasScope } from "../context.ts";

export const ORIGIN_FOR_OBSERVERS = "An observer sees only its origin.";

/** A receiver's path or query often holds a secret, so only those who may set it see it. */
export function shownUrl({ url }: { readonly url: string }, _args: unknown, context: Context): string {
  return hasScope(context, "admin") ? url : new URL(url).origin;
}
