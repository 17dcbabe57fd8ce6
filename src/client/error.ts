import type { FormattedExecutionResult, GraphQLFormattedError } from "graphql";
import type { ApiErrorCode } from "../domain/error-code.ts";

/** The server's refusals. UNAVAILABLE also stands for a server that could not be reached. */
export type ErrorCode = ApiErrorCode | (string & {});

export class ThreadcastError extends Error {
  override readonly name = "ThreadcastError";
  readonly code: ErrorCode;
  /** The input that was wrong, for BAD_USER_INPUT. */
  readonly field: string | undefined;

  constructor(code: ErrorCode, message: string, { field, ...options }: ErrorOptions & { field?: string } = {}) {
    super(message, options);
    this.code = code;
    this.field = field;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is ThreadcastError {
  return error instanceof ThreadcastError && codes.includes(error.code);
}

export function errorFrom({ message, extensions }: GraphQLFormattedError): ThreadcastError {
  const { code = "UNKNOWN", field } = (extensions ?? {}) as { code?: string; field?: string };
  return new ThreadcastError(code, message, { field });
}

/** A partial result counts as its first error. */
export function dataOf<Result>({ data, errors }: FormattedExecutionResult<unknown, unknown>): Result {
  if (errors?.[0]) throw errorFrom(errors[0]);
  return data as Result;
}
