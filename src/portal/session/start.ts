import { rolesOf } from "../shell/roles.ts";
import { HOME, OPERATOR } from "../shell/route.ts";
import { type Config, loadConfig } from "./config.ts";
import { currentToken, report, signIn, signOut } from "./session.ts";
import { storageKey } from "./storage-key.ts";

const CHECK_TIMEOUT_MS = 10_000;
const RETURN_TO = storageKey("returnTo");

/** Signs in with whatever the address holds, before anything is drawn. */
export async function startPage(): Promise<Config> {
  window.addEventListener("hashchange", takeTokenFromAddress);
  const [config] = await Promise.all([loadConfig(), takeTokenFromAddress()]);
  const { oidc } = config;
  if (oidc && new URLSearchParams(location.search).has("state")) {
    const { finishSignIn } = await import("./oidc.ts");
    await finishSignIn(oidc).then(signIn, providerFailed);
  }
  return config;
}

/** Leaves for the host's sign-in, which comes back with `#token=…`. The page that was asked for opens then. */
export function signInAtHost(signInUrl: string): void {
  sessionStorage.setItem(RETURN_TO, location.hash);
  location.assign(signInUrl);
}

export function providerFailed(error: unknown): void {
  console.error(error);
  signOut("providerFailed");
}

async function takeTokenFromAddress(): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const token = link.get("token")?.trim();
  if (token === undefined) return;
  history.replaceState(null, "", link.has("operator") ? OPERATOR : sessionStorage.getItem(RETURN_TO) || HOME);
  sessionStorage.removeItem(RETURN_TO);
  // An old link must not replace a sign-in that works.
  if (token && (!currentToken() || (await isAccepted(token)))) signIn({ token });
  else report("badLink");
}

async function isAccepted(token: string): Promise<boolean> {
  try {
    const response = await fetch("graphql", {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ query: "{ caller { scopes } }" }),
      signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
    });
    const { isPerson, isOperator } = rolesOf((await response.json()).data?.caller.scopes ?? []);
    return isPerson || isOperator;
  } catch {
    return false;
  }
}
