import { setFlagsFromString } from "node:v8";
import type { JWTPayload } from "jose";
import { decodeJwt } from "jose/jwt/decode";
import { type Client, createClient } from "../client/client.ts";
import { CLIENT_SETTINGS } from "../server/settings/commands.ts";
import { type Environment, readSettings } from "../server/settings/reader.ts";

// Node's fetch parses HTTP in WebAssembly, and optimizing that costs far more than it saves in a few requests.
// Naming `Headers` loads fetch first, because Node cannot use its own precompiled code once a flag has changed.
void Headers;
setFlagsFromString("--liftoff-only");

interface PersonClient {
  readonly client: Client;
  readonly ownerId: string;
  /** For new threads. With a plain token, the answers in them go to the plain assistant as well. */
  readonly takesTurns: boolean;
}

/** For a command that writes to one person: the one whom `--person` names, or to whom the token is bound. */
export function personClient(environment: Environment, person: string | undefined): PersonClient {
  const { boundTo } = bindingOf(environment);
  const ownerId = person ?? boundTo;
  if (!ownerId) throw new Error("--person must say whom to reach, unless the token is bound to one person.");
  if (ownerId !== (boundTo ?? ownerId))
    throw new Error(`--person is ${ownerId}, but the token is bound to ${boundTo}.`);
  return { ...assistantClient(environment), ownerId };
}

export function assistantClient(environment: Environment): Omit<PersonClient, "ownerId"> {
  const { THREADCAST_URL: url, THREADCAST_TOKEN: token } = readSettings(CLIENT_SETTINGS, environment);
  return { client: createClient({ url, token }), takesTurns: !bindingOf(environment).isNamed };
}

/** For a command whose token stands in an agent's settings, where the agent can read it and use it for anything. */
export function boundClient(environment: Environment, person: string | undefined): PersonClient {
  readSettings(CLIENT_SETTINGS, environment);
  if (!bindingOf(environment).boundTo) {
    throw new Error(
      "THREADCAST_TOKEN must be bound to one person, because the agent can read it. Make one with: " +
        `threadcast token --scope assistant:mcp --person ${person ?? "ID"}`,
    );
  }
  return personClient(environment, person);
}

function bindingOf(environment: Environment): { isNamed: boolean; boundTo?: string } {
  const { scope, person } = claimsOf(environment);
  const isNamed = String(scope).includes("assistant:");
  return { isNamed, boundTo: isNamed && typeof person === "string" ? person : undefined };
}

/** The token's claims, unverified. Empty if it is missing or no JWT, which the settings or the server then report. */
function claimsOf({ THREADCAST_TOKEN: typed }: Environment): JWTPayload {
  try {
    return decodeJwt(CLIENT_SETTINGS.shape.THREADCAST_TOKEN.parse(typed?.trim()));
  } catch {
    return {};
  }
}
