import { z } from "zod";
import { outcomeOfStatus, type ProviderResponse, redact, type SendError, type Unknown } from "../kit/index.ts";

/** The same form comes in the answer to a request and in a `failed` status. */
export const errorSchema = z.object({
  code: z.number(),
  error_subcode: z.number().optional(),
  title: z.string().optional(),
  message: z.string().optional(),
  error_data: z.object({ details: z.string() }).optional().catch(undefined),
});

type GraphError = z.output<typeof errorSchema>;
type Hidden = Parameters<typeof redact>[1];

const answerSchema = z.object({ error: errorSchema });

export const NOT_ON_ALLOW_LIST = 131030;

const CODES: readonly (readonly [SendError["kind"], readonly number[]])[] = [
  ["busy", [4, 80007, 130429, 131048, 131056, 131064]],
  ["down", [2, 131000, 131016, 131057, 133004]],
  ["windowClosed", [131047]],
  // "Undeliverable" has many causes, and some pass. It must not end the link of somebody who wrote within the last day.
  // A number that is really gone is tried only until its window closes.
  ["messageRefused", [131026]],
  ["fileRefused", [131053]],
  // The token, the account or the number's registration, which only the operator can fix.
  ["credentialsRefused", [0, 190, 368, 131031, 131037, 131042, 131045, 133010]],
];

/** Sorts an answer that is not a success. Meta's code decides, since one HTTP status covers most of them. */
export function outcomeOfAnswer(response: ProviderResponse, hidden: Hidden): SendError | Unknown {
  const error = answerSchema.safeParse(response.json).data?.error;
  if (!error) return outcomeOfStatus(response);
  const kind = kindOf(error);
  const detail = detailOf(error, hidden);
  if (kind === "busy" || kind === "down") return { kind, detail, afterMs: response.retryAfterMs };
  return kind ? { kind, detail } : outcomeOfStatus(response, detail);
}

export function codeOf(response: ProviderResponse): number | undefined {
  return answerSchema.safeParse(response.json).data?.error.code;
}

export function lacksPermission(code: number | undefined): boolean {
  return code !== undefined && ([3, 10, 131005].includes(code) || (code >= 200 && code <= 299));
}

/** Sorts the error of a message that was accepted and then failed. */
export function refusalOf(error: GraphError | undefined, hidden: Hidden): SendError {
  if (!error) return { kind: "messageRefused", detail: "Failed, with no reason given" };
  return { kind: kindOf(error) ?? "messageRefused", detail: detailOf(error, hidden) };
}

function kindOf({ code, error_subcode }: GraphError): SendError["kind"] | undefined {
  // A wrong phone number ID is the operator's to fix, so replies wait instead of failing one by one.
  const isUnknownNumber = code === 100 && error_subcode === 33;
  if (lacksPermission(code) || isUnknownNumber) return "credentialsRefused";
  return CODES.find(([, codes]) => codes.includes(code))?.[0];
}

function detailOf({ code, title, message, error_data }: GraphError, hidden: Hidden): string {
  const words = error_data?.details ?? message ?? title;
  return words ? redact(`Error ${code}: ${words}`, hidden) : `Error ${code}`;
}
