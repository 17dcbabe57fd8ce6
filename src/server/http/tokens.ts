import { createSecretKey } from "node:crypto";
import { GraphQLError } from "graphql";
import {
  createRemoteJWKSet,
  customFetch,
  decodeProtectedHeader,
  errors,
  type JWTPayload,
  jwtVerify,
  SignJWT,
} from "jose";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type ProxySettings, providerFetch } from "../../channels/kit/provider-agent.ts";
import type { Caller } from "../../engine/access/caller.ts";
import { apiError } from "../../engine/api-errors.ts";
import type { Agent } from "../../engine/people/agents.ts";
import type { Log } from "../../telemetry/log.ts";
import { oneLine, storable } from "../../util/text.ts";
import { MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import { ASSISTANT_ID_RULE, assistantInScope, isOfAgent } from "../../vocabulary/assistant-id.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { SCOPES } from "../../vocabulary/scopes.ts";
import type { HostAuthenticate, HostClaims } from "../types.ts";

const NAME_CHARACTERS = 100;
/** A verified token is checked again after this long, since its provider may have withdrawn the key. */
const REMEMBERED_MS = MINUTE_MS;
const REMEMBERED_CHARACTERS = 4_000_000;
/** How far the clock of a host's sign-in may be ahead. */
const CLOCK_SKEW_MS = 5 * MINUTE_MS;
const WARNED_SUBJECTS_MAX = 10_000;

const SEND_ONLY = "send-only";

/** Matched loosely, because a misspelt assistant's scope that was ignored would leave a person's token. */
const NAMES_ASSISTANT = /(^|[\s,])assistant\s*:/i;

/** A secret, a provider or both. With both, people sign in at the provider while services carry our own tokens. */
export interface TokenKeys {
  readonly secret: string | null;
  /** Verifies and never signs, so that `secret` can be changed without an outage. */
  readonly previousSecret?: string;
  readonly provider: {
    readonly jwksUrl: string;
    readonly proxy?: ProxySettings;
    readonly issuer: string;
    readonly audience: string;
    /** The claim that holds the scopes, such as `roles`. Without it, each of the provider's tokens is a person's. */
    readonly scopeClaim?: string;
  } | null;
  /** Whether people may have agents of their own, whose tokens `secret` signs. */
  readonly allowsAgents?: boolean;
  /** Asked about a token that none of the keys above has signed. */
  readonly host?: HostAuthenticate;
}

/** Reads an `Authorization` value. A refusal is returned and not thrown, since introspection needs no caller. */
export type Authenticate = (authorization: unknown) => Promise<Caller | Error>;

/** An id that Postgres could not store unchanged would be taken for somebody else's. */
const storableId = z
  .string()
  .max(LIMITS.nameCharacters)
  .regex(/\S/)
  .refine((id) => storable(id) === id);

const scopeList = z.union([z.string().transform((scope) => scope.split(/\s+/)), z.array(z.string())]).default([]);

const claimsSchema = z.object({
  sub: storableId,
  exp: z.number(),
  iat: z.number().optional(),
  // `iat` counts whole seconds, too coarse to tell a token made just after a revocation from one made just before.
  iat_ms: z.int().optional().catch(undefined),
  name: z.string().optional().catch(undefined),
  scope: scopeList,
  /** Marks the token of a person's own agent. It counts only in a token that we have signed. */
  agent: z.boolean().optional().catch(undefined),
});

/** Checks a token's signature and claims. Whether it was revoked is checked in authenticate.ts. */
export function tokenVerifier({ secret, previousSecret, provider, host }: TokenKeys, log: Log): Authenticate {
  const [ownKey, previousKey] = [secret, previousSecret].map((each) => each && createSecretKey(each, "utf8"));
  const providerKeys = provider && remoteKeys(provider.jwksUrl, provider.proxy);
  const warnOfIgnoredScopes = ignoredScopesWarner(log);
  const verified = new LRUCache<string, Caller>({
    ttl: REMEMBERED_MS,
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: (_caller, token) => token.length,
  });

  async function verify(token: string): Promise<{ payload: JWTPayload }> {
    const isOwn = !providerKeys || decodeProtectedHeader(token).alg === "HS256";
    if (!isOwn) {
      const { payload } = await jwtVerify(token, providerKeys, provider).catch(rethrowProviderError);
      // Many providers put whatever a client asks for into `scope`, so only the operator can say which claim to trust.
      if (!provider.scopeClaim) warnOfIgnoredScopes(payload);
      const scope = provider.scopeClaim ? payload[provider.scopeClaim] : undefined;
      return { payload: { ...payload, scope, iat_ms: undefined, agent: undefined } };
    }
    if (!ownKey) throw new errors.JOSEAlgNotAllowed();
    const options = { algorithms: ["HS256"] };
    return jwtVerify(token, ownKey, options).catch((error: unknown) => {
      if (!previousKey || !(error instanceof errors.JWSSignatureVerificationFailed)) throw error;
      return jwtVerify(token, previousKey, options);
    });
  }

  return async (authorization) => {
    const token = typeof authorization === "string" && authorization.trim().replace(/^bearer\s+/i, "");
    if (!token) return apiError("UNAUTHENTICATED", "A token is needed, as `Authorization: Bearer …`.");
    const known = verified.get(token);
    if (known && known.expiresAtMs > Date.now()) return known;
    try {
      const signed = await verify(token).catch((error: unknown) => ({ error }));
      if ("error" in signed) {
        // The host's answer is never remembered, so that its own sign-out holds at once.
        const claims = host && (await askHost(host, token, log));
        return claims ? callerFromHost(claims) : refusalFor(signed.error);
      }
      const caller = callerFrom(signed.payload);
      verified.set(token, caller);
      return caller;
    } catch (error) {
      return refusalFor(error);
    }
  };
}

function refusalFor(error: unknown): GraphQLError {
  if (error instanceof GraphQLError) return error;
  if (error instanceof errors.JWTExpired) return apiError("UNAUTHENTICATED", "The token has expired.");
  if (error instanceof errors.JWTClaimValidationFailed) return apiError("UNAUTHENTICATED", whyNotValid(error));
  if (!(error instanceof z.ZodError)) return apiError("UNAUTHENTICATED", "The token is not valid here.");
  return apiError("UNAUTHENTICATED", `The token has no usable \`${String(error.issues[0]?.path[0] ?? "sub")}\`.`);
}

/** A sign-in that is down must not read as a wrong token, which would sign everyone out. */
async function askHost(host: HostAuthenticate, token: string, log: Log): Promise<HostClaims | null | undefined> {
  try {
    return await host(token);
  } catch (err) {
    log.warn({ err }, "the host's `authenticate` failed");
    throw apiError("UNAVAILABLE", "The token cannot be checked now. Try again shortly.");
  }
}

function callerFromHost({ sub, scope, iat, exp, person, name }: HostClaims): Caller {
  const caller = callerFrom({ sub, scope, iat, exp, person, name });
  // An `iat` in milliseconds lies in the far future, where no revocation would reach it.
  if (caller.issuedAtMs === undefined || caller.issuedAtMs > Date.now() + CLOCK_SKEW_MS)
    throw apiError("UNAUTHENTICATED", "`authenticate` must return `iat`: when the token was issued, in seconds.");
  if (caller.expiresAtMs <= Date.now()) throw apiError("UNAUTHENTICATED", "The token has expired.");
  return caller;
}

export function remoteKeys(url: string, proxy?: ProxySettings): ReturnType<typeof createRemoteJWKSet> {
  return createRemoteJWKSet(new URL(url), {
    // undici's types for headers and responses are not Node's, though they behave alike.
    [customFetch]: async (address, { headers, ...init }) =>
      (await providerFetch(address, { ...init, headers: [...headers] }, proxy)) as unknown as Response,
  });
}

function callerFrom(payload: JWTPayload): Caller {
  const { sub, exp, iat, iat_ms: exactIssueMs, name, scope, agent } = claimsSchema.parse(payload);
  const identity = {
    id: sub,
    name: oneLine(storable(name ?? ""), NAME_CHARACTERS) || undefined,
    issuedAtMs: iat === undefined ? undefined : (exactIssueMs ?? iat * SECOND_MS),
    expiresAtMs: exp * SECOND_MS,
  };
  // A provider's own scopes, such as `openid`, say nothing about ours.
  const scopes = SCOPES.filter((each) => scope.includes(each));
  const [named, ...further] = new Set(scope.filter((each) => NAMES_ASSISTANT.test(each)));
  const sendOnly = scope.includes(SEND_ONLY);
  // Left unnoticed, it would give a token that can read.
  if (sendOnly && named === undefined)
    throw apiError("UNAUTHENTICATED", `The scope \`${SEND_ONLY}\` needs the scope \`assistant:NAME\`.`);
  if (named === undefined) return { ...identity, scopes: scopes.length > 0 ? scopes : ["person"] };

  const id = agent && isOfAgent(sub) ? sub : assistantInScope(named);
  if (!id) throw apiError("UNAUTHENTICATED", `In \`assistant:NAME\`, NAME must be ${ASSISTANT_ID_RULE}.`);
  if (further.length + scopes.length > 0)
    throw apiError("UNAUTHENTICATED", "A token with the scope `assistant:NAME` can have no other scope.");
  const { person: personId } = z.object({ person: isOfAgent(id) ? storableId : storableId.optional() }).parse(payload);
  return { ...identity, scopes: ["assistant"], assistant: { id, personId }, sendOnly };
}

/** Tells the operator, once for each subject, why a service's token is treated as a person's. */
function ignoredScopesWarner(log: Log): (payload: JWTPayload) => void {
  const warned = new LRUCache<string, true>({ max: WARNED_SUBJECTS_MAX });
  const isMoreThanPerson = (scope: string): boolean =>
    NAMES_ASSISTANT.test(scope) || SCOPES.some((ours) => ours === scope && ours !== "person");
  return (payload) => {
    // Entra and Okta put the scopes into `scp`.
    const claim = ["scope", "scp"].find((each) => scopeList.safeParse(payload[each]).data?.some(isMoreThanPerson));
    const subject = storableId.safeParse(payload.sub).data;
    if (!claim || !subject || warned.has(subject)) return;
    warned.set(subject, true);
    log.warn(
      { subject, claim },
      "a provider's token asks for more than a person may do, and counts as a person's. To give services their scopes, set THREADCAST_JWT_SCOPE_CLAIM to a claim that people cannot choose",
    );
  };
}

function whyNotValid({ claim, payload }: errors.JWTClaimValidationFailed): string {
  const sentence = `The token is not valid here, because of its \`${claim}\`.`;
  return claim === "iss" && String(payload.iss).startsWith("https://sts.windows.net/")
    ? `${sentence} Entra issued it in version 1.0. Set requestedAccessTokenVersion to 2 in the API's manifest.`
    : sentence;
}

/** A provider that is down must not read as a wrong token, which would sign everyone out. */
function rethrowProviderError(error: unknown): never {
  const isAboutToken = error instanceof errors.JOSEError && !/GENERIC|JWKS_(TIMEOUT|INVALID)/.test(error.code);
  throw isAboutToken ? error : apiError("UNAVAILABLE", "The OpenID provider's keys cannot be fetched.");
}

/** Whether a refusal says nothing about the token, which may work in a moment. */
export function areKeysAway(refusal: Error): boolean {
  return refusal instanceof GraphQLError && refusal.extensions.code === "UNAVAILABLE";
}

export interface Grant {
  readonly sub: string;
  readonly scopes: readonly string[];
  readonly ttlMs: number;
  readonly name?: string;
  /** Binds a named assistant's token to this person. */
  readonly person?: string;
  /** For a named assistant's token. */
  readonly sendOnly?: boolean;
}

export function signToken(secret: string, { sub, scopes, ttlMs, name, person, sendOnly }: Grant): Promise<string> {
  const nowMs = Date.now();
  return sign(secret, { sub, scope: scopeOf(scopes, sendOnly), name, person }, nowMs, nowMs + ttlMs);
}

/** Undefined where people cannot have agents of their own. */
export function agentTokenSigner({ secret, allowsAgents }: TokenKeys): ((agent: Agent) => Promise<string>) | undefined {
  if (!secret || !allowsAgents) return undefined;
  return ({ assistantId: sub, ownerId: person, sendOnly, issuedAt, expiresAt }) => {
    const claims = { sub, scope: scopeOf([`assistant:${sub}`], sendOnly), person, agent: true };
    return sign(secret, claims, issuedAt.getTime(), expiresAt.getTime());
  };
}

function scopeOf(scopes: readonly string[], sendOnly = false): string {
  return (sendOnly ? [...scopes, SEND_ONLY] : scopes).join(" ");
}

function sign(secret: string, claims: JWTPayload, issuedAtMs: number, expiresAtMs: number): Promise<string> {
  return new SignJWT({ ...claims, iat_ms: issuedAtMs })
    .setProtectedHeader({ alg: "HS256", typ: "JWT" })
    .setIssuedAt(Math.floor(issuedAtMs / SECOND_MS))
    .setExpirationTime(Math.ceil(expiresAtMs / SECOND_MS))
    .sign(createSecretKey(secret, "utf8"));
}
