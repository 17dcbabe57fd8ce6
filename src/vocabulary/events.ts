import type { ReasonCode } from "./enums.ts";

// The events in their plain form, as webhooks and the client hand them out. None holds a text, a title, a label or an
// address. A new type needs a line in `KEPT_DAYS`, its members here, and an object type in schema/events/types.ts.

export const BRIEFLY_KEPT_DAYS = 30;
export const LONG_KEPT_DAYS = 400;

export const KEPT_DAYS = {
  "delivery.changed": BRIEFLY_KEPT_DAYS,
  "message.received": BRIEFLY_KEPT_DAYS,
  "turn.waiting": BRIEFLY_KEPT_DAYS,
  "question.asked": LONG_KEPT_DAYS,
  "question.ended": LONG_KEPT_DAYS,
  "approval.requested": LONG_KEPT_DAYS,
  "approval.ended": LONG_KEPT_DAYS,
  "link.created": LONG_KEPT_DAYS,
  "link.ended": LONG_KEPT_DAYS,
  "token.revoked": LONG_KEPT_DAYS,
  "agent.created": LONG_KEPT_DAYS,
  "person.erased": LONG_KEPT_DAYS,
  "settings.changed": LONG_KEPT_DAYS,
} as const satisfies Record<EventMembers["type"], typeof BRIEFLY_KEPT_DAYS | typeof LONG_KEPT_DAYS>;

export type EventType = keyof typeof KEPT_DAYS;
export const EVENT_TYPES = Object.keys(KEPT_DAYS) as [EventType, ...EventType[]];

/** What happens in threads and approvals. The other types concern people's accounts and the installation. */
export const TYPES_FOR_ASSISTANTS: readonly EventType[] = EVENT_TYPES.filter((type) =>
  /^(delivery|message|turn|question|approval)\./.test(type),
);

export type AnswerMethod = "PRESS" | "QUOTE" | "WORDS" | "PORTAL";
export type LinkStart = "OWN_CODE" | "INVITATION" | "DEVICE" | "RESTORED";
export type LinkEnd = "REPLACED" | "UNLINKED" | "REJECTED";
export type Setting =
  "CHANNEL" | "ASSISTANT" | "GATEWAY" | "GATEWAY_SECRET" | "CONNECTION" | "WEBHOOK" | "WEBHOOK_SECRET";

export interface DeliveryMembers {
  readonly type: "delivery.changed";
  readonly deliveryId: string;
  readonly messageId: string;
  readonly messageKey: string | null;
  readonly channelId: string;
  readonly state: "PENDING" | "HELD" | "SENT" | "DELIVERED" | "READ" | "SKIPPED" | "FAILED" | "UNCONFIRMED";
  readonly reason: ReasonCode;
  readonly attempts: number;
  readonly partsSent: number;
  readonly replaces: string | null;
}

export interface MessageMembers {
  readonly type: "message.received";
  readonly messageId: string;
  readonly via: string | null;
}

export interface TurnMembers {
  readonly type: "turn.waiting";
  readonly turnId: string;
}

export interface QuestionMembers {
  readonly type: "question.asked" | "question.ended";
  readonly questionId: string;
  /** Null once the person is erased. */
  readonly digest: string | null;
  readonly questionState: "OPEN" | "ANSWERED" | "EXPIRED" | "WITHDRAWN";
  /** Counts from 0. This member and the following ones are null unless the event is an answer. */
  readonly choiceIndex: number | null;
  readonly via: string | null;
  readonly method: AnswerMethod | null;
  readonly linkId: string | null;
}

export interface ApprovalMembers {
  readonly type: "approval.requested" | "approval.ended";
  readonly approvalId: string;
  /** Null once all of its approvers are erased. */
  readonly digest: string | null;
  readonly approvalState: "OPEN" | "APPROVED" | "REJECTED" | "EXPIRED" | "WITHDRAWN";
  /** The earliest first. Here and in `rejectedBy`, a person who has been erased is null. */
  readonly approvedBy: readonly (string | null)[];
  readonly rejectedBy: string | null;
  /** The questions that had been asked for it. Their own events say how each was answered. */
  readonly questionIds: readonly string[];
}

export interface LinkMembers {
  readonly type: "link.created" | "link.ended";
  readonly channelId: string;
  readonly linkId: string | null;
  readonly how: LinkStart | LinkEnd;
}

interface Act {
  /** The `sub` of the token that did it. Null for a command, and once that person is erased. */
  readonly actorId: string | null;
}

export interface TokenMembers extends Act {
  readonly type: "token.revoked";
  /** Null once the person whom it names is erased. */
  readonly subject: string | null;
}

export interface AgentMembers extends Act {
  readonly type: "agent.created";
  readonly agentId: string;
}

export interface ErasureMembers extends Act {
  readonly type: "person.erased";
}

export interface SettingsMembers extends Act {
  readonly type: "settings.changed";
  readonly setting: Setting;
  readonly targetId: string;
  readonly deleted: boolean;
}

export type EventMembers =
  | DeliveryMembers
  | MessageMembers
  | TurnMembers
  | QuestionMembers
  | ApprovalMembers
  | LinkMembers
  | TokenMembers
  | AgentMembers
  | ErasureMembers
  | SettingsMembers;

export interface EventHead {
  /** The same each time that the event is handed out. */
  readonly id: string;
  readonly cursor: string;
  /** In ISO 8601. */
  readonly at: string;
  /** Null if the event concerns no person, or an erased one. For an erased person, `delivery.changed` has an empty id. */
  readonly ownerId: string | null;
  readonly assistantId: string | null;
  readonly threadId: string | null;
}

export type ThreadcastEvent = EventHead & EventMembers;
