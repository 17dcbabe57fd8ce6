import type { TypedDocumentNode } from "@graphql-typed-document-node/core";
import { type ExecutionResult, GraphQLError } from "graphql";
import { name, parse } from "../../../../schema/input.ts";
import type { PostReplyInput } from "../../../agents/generated/graphql.ts";
import { accessTo, canSeePerson } from "../../../engine/access/access.ts";
import { type Caller, requireScope } from "../../../engine/access/caller.ts";
import { apiError } from "../../../engine/api-errors.ts";
import type { Core } from "../../../engine/core.ts";
import { isKnown } from "../../../engine/people/sign-ins.ts";
import { SHELL_TOPIC } from "../../../vocabulary/shell.ts";
import type { Api } from "../../graphql/yoga.ts";
import type { Call } from "../../http/route.ts";
import type { Authenticate } from "../../http/tokens.ts";
import { decodedParam } from "./input.ts";

/** What the plain routes need of their replica. */
export interface Plain {
  readonly core: Core;
  readonly api: Api;
  readonly authenticate: Authenticate;
}

/** A request to a plain route, whose token has been accepted. */
export interface Sender extends Plain {
  readonly call: Call;
  readonly caller: Caller;
}

/** What the routes call the inputs that GraphQL calls otherwise. */
const OPTION_OF_FIELD: Readonly<Record<string, string>> = {
  threadKey: "thread",
  ownerId: "person",
  topics: "topic",
  choices: "choice",
  "choices.id": "choice",
  "choices.label": "choice",
  expiresInSeconds: "expiresIn",
  remindEverySeconds: "remindEvery",
};

/** For the routes that post. An address ends up in logs and settings, so it may hold only a token that reads nothing. */
export async function senderOf(call: Call, plain: Plain): Promise<Sender> {
  const token = call.query.get("token");
  const caller = token === null ? await call.caller() : await plain.authenticate(token);
  if (caller instanceof Error) throw caller;
  if (token !== null && !caller.sendOnly)
    throw apiError("FORBIDDEN", "Only a send-only token can be in the address. Put this one in `Authorization`.");
  requireScope(caller, ["assistant"]);
  call.query.delete("token");
  return { ...plain, call, caller };
}

/** Runs an operation as `/graphql` would, with all of its plugins, and throws its first error. */
export async function run<Result, Variables>(
  { api, caller, call: { log, response } }: Sender,
  document: TypedDocumentNode<Result, Variables>,
  variableValues: Variables,
): Promise<Result> {
  const { schema, contextFactory, execute } = api.getEnveloped({ caller, log, connection: response, params: {} });
  const contextValue = await contextFactory();
  const { data, errors }: ExecutionResult<Result> = await execute({ schema, document, variableValues, contextValue });
  if (errors?.[0]) throw inTermsOfRoute(errors[0]);
  return data as Result;
}

function inTermsOfRoute({ message, extensions }: GraphQLError): GraphQLError {
  const { code, field } = extensions;
  // A limit that names no input is on how much goes on at once, so the same request can succeed later.
  if (code === "LIMIT_EXCEEDED" && !field)
    return new GraphQLError(message, { extensions: { ...extensions, http: { status: 429 } } });
  const option = OPTION_OF_FIELD[String(field)];
  if (!option) return new GraphQLError(message, { extensions });
  return new GraphQLError(message.replace(`${field}:`, `${option}:`), { extensions: { ...extensions, field: option } });
}

export interface ThreadOptions {
  readonly person?: string;
  readonly title?: string;
  readonly topic?: readonly string[];
}

/** The route's `{thread}`, as the operations name it. A mistyped id must not pass for success, so its person must be known. */
export async function threadOf(
  { core, caller, call }: Sender,
  { person, title, topic = [] }: ThreadOptions,
): Promise<Pick<PostReplyInput, "threadKey" | "ownerId" | "title" | "topics" | "takesTurns">> {
  const access = accessTo("threads", caller);
  const ownerId = parse({ person: name.optional() }, { person: person ?? access.ownerId }).person;
  // The operation refuses a person who is out of the token's reach, without telling whether they exist.
  if (ownerId && canSeePerson(access, ownerId) && !(await isKnown(core.db, ownerId)))
    throw apiError("NOT_FOUND", `Nobody with the id ${ownerId} has ever signed in or linked.`, "person");
  const threadKey = decodedParam(call, "thread");
  return { threadKey, ownerId, title: title || undefined, topics: [SHELL_TOPIC, ...topic], takesTurns: false };
}
