import type { GraphQLError } from "graphql";
import { isOfAgent } from "../../vocabulary/assistant-id.ts";
import type { SCOPES } from "../../vocabulary/scopes.ts";
import { apiError } from "../api-errors.ts";

export type Scope = (typeof SCOPES)[number];

/** Whom a verified token names. */
export interface Caller {
  /** The token's `sub`. */
  readonly id: string;
  readonly name: string | undefined;
  /** A token with the scope `assistant:NAME` has just `assistant` here, and NAME in `assistant`. */
  readonly scopes: readonly Scope[];
  /** With `personId`, the token is bound to that one person, as that of a person's own agent always is. */
  readonly assistant?: { readonly id: string; readonly personId?: string };
  /** The token can only post. The router and the GraphQL endpoint refuse it everything else. */
  readonly sendOnly?: boolean;
  /** Undefined if the token does not say. */
  readonly issuedAtMs: number | undefined;
  readonly expiresAtMs: number;
}

export function holdsScope(caller: Caller, anyOf: readonly Scope[]): boolean {
  return anyOf.some((scope) => caller.scopes.includes(scope));
}

export function requireScope(caller: Caller, anyOf: readonly Scope[]): void {
  if (!holdsScope(caller, anyOf))
    throw apiError("FORBIDDEN", `That needs a token with the scope ${anyOf.join(" or ")}.`);
}

/** Whether the token is that of a person's own agent. */
export function isAgent({ assistant }: Caller): boolean {
  return assistant !== undefined && isOfAgent(assistant.id);
}

export function sendOnlyRefusal(): GraphQLError {
  return apiError("FORBIDDEN", "This token is send-only: it can post, and read nothing.");
}
