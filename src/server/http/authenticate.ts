import { getOperationAST } from "graphql";
import type { Plugin } from "graphql-yoga";
import type { Context, Services } from "../../../schema/context.ts";
import { holdsScope, isAgent } from "../../engine/access/caller.ts";
import { apiError } from "../../engine/api-errors.ts";
import { registerAssistant } from "../../engine/operator/assistants.ts";
import { agentUseRecorder } from "../../engine/people/agents.ts";
import { signInRecorder } from "../../engine/people/sign-ins.ts";
import { masked } from "./errors.ts";
import { type Authenticate, type TokenKeys, tokenVerifier } from "./tokens.ts";

/** Every request, socket and route gets its caller here. Only a caller's first call costs a query. */
export function authenticator({ core, revocations }: Services, keys: TokenKeys): Authenticate {
  const verify = tokenVerifier(keys, core.log);
  const recordSignIn = signInRecorder(core);
  const recordUse = agentUseRecorder(core);
  return async (authorization) => {
    const caller = await verify(authorization);
    if (caller instanceof Error) return caller;
    const refusal = revocations.refusalOf(caller);
    if (refusal) return refusal;
    if (isAgent(caller) && !keys.allowsAgents)
      return apiError("UNAUTHENTICATED", "People's own agents are turned off here, by THREADCAST_PERSONAL_AGENTS.");
    try {
      if (holdsScope(caller, ["person"])) await recordSignIn(caller);
      await (isAgent(caller) ? recordUse(caller) : registerAssistant(core, caller));
      return caller;
    } catch (error) {
      return masked(error, core.log);
    }
  };
}

/** A query can wait a long time for its answer. If its token was revoked meanwhile, it must not get that answer. */
export function useRevocations(): Plugin<Context> {
  return {
    onExecute: () => ({
      onExecuteDone({ args: { document, operationName, contextValue }, setResult }) {
        const { caller, revocations, core } = contextValue;
        const refusal = caller instanceof Error ? undefined : revocations.refusalOf(caller);
        if (refusal && getOperationAST(document, operationName)?.operation === "query")
          setResult({ errors: [masked(refusal, core.log)] });
      },
    }),
  };
}
