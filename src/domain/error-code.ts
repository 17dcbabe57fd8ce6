/** The `code` of an error that is meant for the caller. */
export type ApiErrorCode =
  | "UNAUTHENTICATED"
  | "FORBIDDEN"
  | "NOT_FOUND"
  | "BAD_USER_INPUT"
  | "CONFLICT"
  | "LIMIT_EXCEEDED"
  | "CURSOR_EXPIRED"
  | "UNAVAILABLE";
