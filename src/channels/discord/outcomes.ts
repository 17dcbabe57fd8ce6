import { z } from "zod";
import {
  maybe,
  outcomeOfStatus,
  type ProviderResponse,
  redact,
  SECOND_MS,
  type SendError,
  type Unknown,
} from "../kit/index.ts";

export const UNKNOWN_MESSAGE = 10008;

/** `code` is Discord's own number for the error. */
export type Failure = (SendError | Unknown) & { readonly code?: number };

/** The errors whose HTTP status would mislead. Any other 4xx refuses only the message, as a missing permission does. */
const KIND_OF_CODE: Readonly<Record<number, SendError["kind"]>> = {
  10003: "addressRefused", // The channel is unknown.
  10013: "addressRefused", // The user is unknown.
  50007: "addressRefused", // The person takes no direct messages from the bot.
  50278: "addressRefused", // They share no server.
  20016: "busy", // The channel is in slow mode.
  20028: "busy", // The channel has had too many writes.
  20029: "busy", // So has the server.
  30046: "busy", // Too many old messages were edited.
  40003: "busy", // Too many direct chats were opened.
  20026: "credentialsRefused", // The bot is flagged for spam.
  40004: "down", // Sending is switched off for a time.
  40333: "down", // Cloudflare blocks the request.
  40005: "fileRefused", // The request is too large.
};

const errorSchema = z.object({ message: z.string(), code: maybe(z.int()), retry_after: maybe(z.number()) });

export function failureOf(response: ProviderResponse, token: string): Failure {
  const { status } = response;
  const error = errorSchema.safeParse(response.json).data;
  if (status === 413) return { kind: "fileRefused", detail: "HTTP 413" };
  // Without a code, any other answer is about the address that was called, and not about the message.
  if (!error || (!error.code && status !== 401 && status !== 429)) return outcomeOfStatus(response);

  const { code, message, retry_after: seconds } = error;
  const detail = redact(`Error ${code || status}: ${message}`, [token]);
  const afterMs = seconds === undefined ? response.retryAfterMs : Math.ceil(seconds * SECOND_MS);
  const kind = KIND_OF_CODE[code ?? 0];
  if (kind === "busy") return { kind, detail, afterMs };
  return kind ? { kind, detail, code } : { ...outcomeOfStatus({ status, retryAfterMs: afterMs }, detail), code };
}
