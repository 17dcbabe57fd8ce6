import { print } from "graphql";
import { signToken } from "../../src/server/http/tokens.ts";
import { HOUR_MS } from "../../src/util/time.ts";
import { Api } from "../support/api.ts";
import * as op from "../support/operations.ts";
import { SECRET } from "./core.ts";
import { ASSISTANT } from "./workload.ts";

// Printed once, so that no request's time includes it.
export const TOGGLE = print(op.TOGGLE);
export const THREADS = print(op.THREADS);
export const POST_REPLY = print(op.POST_REPLY);
export const ON_PANEL = print(op.ON_PANEL);
export const PANEL = `query ($id: ID!) {
  thread(id: $id) { pushPanel { mode rows { channel { id } on source health { state } decision { verdict sentence } } } }
}`;

export function tokenOf(sub: string, scope = "person"): Promise<string> {
  return signToken(SECRET, { sub, scopes: [scope], ttlMs: 24 * HOUR_MS });
}

/** With `person`, the token is bound to that person. */
export function assistantToken(person?: string): Promise<string> {
  const scope = `assistant:${ASSISTANT}`;
  return signToken(SECRET, { sub: scope, scopes: [scope], ttlMs: 24 * HOUR_MS, person });
}

export async function signIn(url: string, sub: string, scope: "person" | "admin" = "person"): Promise<Api> {
  return new Api(() => url, await tokenOf(sub, scope));
}

export async function asAssistant(url: string): Promise<Api> {
  return new Api(() => url, await assistantToken());
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}
