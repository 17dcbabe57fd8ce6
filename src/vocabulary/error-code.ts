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

/** The `reason` of a CONFLICT. docs/reference/api.md says what each means. */
export type ConflictReason =
  | "KEY_REUSED"
  | "KEY_TAKEN"
  | "OFFSET_GAP"
  | "OFFSET_MISMATCH"
  | "REPLY_COMPLETED"
  | "REPLY_FAILED"
  | "REPLY_NOT_COMPLETED"
  | "REPLY_RETRACTED"
  | "REPLY_IS_QUESTION"
  | "TURN_ENDED"
  | "TURN_TAKEN_BACK"
  | "NOT_TOOL_MODE"
  | "QUESTION_ANSWERED"
  | "QUESTION_EXPIRED"
  | "QUESTION_WITHDRAWN"
  | "NO_CHANNEL"
  | "NOT_RETRYABLE"
  | "ALREADY_RETRIED"
  | "WOULD_BE_SKIPPED"
  | "NOT_REPLAYABLE"
  | "DUPLICATE_RULE"
  | "AMBIGUOUS_CONNECTION";

/** The `reason` of a LIMIT_EXCEEDED, for the limits that a person can meet by writing or uploading. */
export type LimitReason = "DAILY_TEXT_LIMIT" | "WAITING_TURNS_LIMIT" | "FILE_SIZE_LIMIT" | "FILE_QUOTA_LIMIT";
