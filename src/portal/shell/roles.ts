import { createContext } from "react";
import { useSnapshot } from "../api/use-live.ts";
import { graphql } from "../generated/gql.ts";

const CALLER = graphql(`
  query Caller { caller { scopes } }
`);

/** Which parts of the portal a token opens. */
export interface Roles {
  readonly isPerson: boolean;
  readonly isOperator: boolean;
  readonly isAdmin: boolean;
}

export const RolesContext = createContext<Roles | null>(null);

export function rolesOf(scopes: readonly string[]): Roles {
  const isAdmin = scopes.includes("admin");
  return { isPerson: scopes.includes("person"), isOperator: isAdmin || scopes.includes("observer"), isAdmin };
}

/** The server is asked, since a host's or a provider's token need not show its scopes. */
export function useRoles(): Roles | null {
  const { data } = useSnapshot(CALLER, {});
  return data && rolesOf(data.caller.scopes);
}
