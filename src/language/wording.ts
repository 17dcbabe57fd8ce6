import type { HealthState, ReasonCode, TopicKind } from "../vocabulary/enums.ts";

type AttachmentKind =
  "photo" | "video" | "audio" | "voice" | "file" | "sticker" | "location" | "contact" | "poll" | "other";

/** Every sentence that the server says to a person. A `channel` is a channel's label. */
export interface Wording {
  readonly portalConstraint: string;
  /** Each says why and, for a no, what would change it. It must read right before a send and after one. */
  readonly reasons: Readonly<Record<ReasonCode, (channel: string, until?: string) => string>>;
  /** For a delivery that ended on a reason which otherwise means waiting. */
  readonly unconfirmed: (channel: string) => string;
  readonly failedOnWindow: (channel: string) => string;
  readonly switchedOffMeanwhile: (channel: string) => string;
  readonly expiredByAssistant: (channel: string) => string;
  /** Opens the new text of a reply that could not be changed in place. */
  readonly correction: string;
  /** Follows a reply that could not be deleted. It names the reply by its time, since its text is erased. */
  readonly retraction: (completedAt: string) => string;
  readonly digest: {
    readonly summary: (replies: number, portalUrl: string | null) => string;
    readonly lastReply: string;
  };
  readonly goesInstead: (fallback: string) => string;
  readonly goesInsteadLater: (fallback: string) => string;
  readonly health: Readonly<Record<HealthState, (channel: string) => string>>;
  readonly topicKinds: Readonly<Record<TopicKind, string>>;
  readonly ruleWarnings: {
    readonly unknownKind: (kinds: string) => string;
    readonly noValue: string;
    readonly unknownOrigin: string;
    readonly notInstalled: (channelId: string) => string;
  };
  readonly linkStep: (message: string, channel: string) => string;
  readonly overflow: (portalUrl: string | null) => string;
  readonly untitled: string;
  /** What an assistant without a name is called. */
  readonly unnamedAssistant: string;
  readonly attachments: Readonly<Record<AttachmentKind, string>>;
  readonly files: {
    /** Why a file that a person sent cannot be read. */
    readonly fetching: string;
    readonly tooLarge: (mebibytes: number) => string;
    readonly tooLargeOn: (channel: string, mebibytes: number) => string;
    readonly overQuota: string;
    readonly tooMany: (most: number) => string;
    readonly unavailable: string;
    /** Tells the chat, followed by one of the reasons above. */
    readonly notReceived: (name: string, why: string) => string;
    /** Closes a reply whose files the chat does not get. */
    readonly notSent: (names: readonly string[], portalUrl: string | null) => string;
    /** Closes the sentence of such a reply's delivery. */
    readonly namedInstead: (channel: string, count: number) => string;
  };
  /** The line above somebody else's words in a person's message. `author` may be empty. */
  readonly excerpts: Readonly<Record<"forward" | "quote" | "threadStart" | "beforeEdit", (author: string) => string>>;
  /** The line above a person's own words, where they are not simply their next message. */
  readonly marks: { readonly edited: string; readonly late: (writtenAt: string) => string };
  /** Plain text, under a question or in answer to a message about one. */
  readonly questions: {
    readonly deadline: (time: string) => string;
    readonly replyWithChoice: string;
    readonly replyInWords: string;
    readonly orOwnWords: string;
    readonly answerInPortal: string;
    /** For an explicit question. */
    readonly pressButton: string;
    readonly onlyIfQuoted: string;
    /** The outcomes, which take the place of the lines above. */
    readonly answeredWith: (label: string) => string;
    readonly answered: string;
    readonly expired: string;
    readonly withdrawn: string;
    readonly alreadyEnded: (outcome: string) => string;
    /** Why a message was no answer. */
    readonly refusals: Readonly<
      Record<
        "unclear" | "notExplicit" | "severalChoices" | "notAChoice" | "changedPress" | "incomplete" | "unknownButton",
        string
      >
    >;
    readonly waiting: string;
    readonly whileWaiting: string;
    readonly named: (question: string) => string;
    readonly reminder: (question: string) => string;
    readonly howToAnswer: Readonly<Record<"buttons" | "choices" | "words", string>>;
    readonly inPortal: (portalUrl: string | null) => string;
  };
  /** Plain text. `names` is a list in the language, such as "Bob and Cy". */
  readonly approvals: {
    readonly approve: string;
    readonly reject: string;
    readonly needs: (quorum: number) => string;
    readonly alsoAsked: (names: string) => string;
    /** The outcomes, which take the place of the lines above. */
    readonly waitsForOthers: string;
    readonly approvedBy: (names: string) => string;
    readonly rejectedBy: (name: string) => string;
    readonly expired: string;
    readonly withdrawn: string;
    /** Stands in `names`. */
    readonly erasedPerson: string;
    /** Follows a copy that cannot be edited. */
    readonly ended: (question: string, outcome: string) => string;
    /** For the owner of a turn that waits for an approval. */
    readonly turnWaits: string;
  };
  /** Sent to a chat, as plain text. */
  readonly notices: {
    readonly linked: (account: string) => string;
    readonly wrongCode: string;
    readonly addressTaken: string;
    readonly invitationForOther: string;
    readonly linkReplaced: (portalUrl: string | null) => string;
    /** `address` is masked. */
    readonly linkedByInvitation: (channel: string, address: string, portalUrl: string | null) => string;
    readonly howToLink: (portalUrl: string | null) => string;
    readonly unlinked: string;
    readonly newThread: string;
    readonly newThreadWith: (assistant: string) => string;
    readonly replyToContinue: string;
    readonly inboundOff: (portalUrl: string | null) => string;
    /** `commands` has a line for each assistant that the person may choose. */
    readonly unknownAssistant: (commands: readonly string[]) => string;
    readonly tooManyCodes: (minutes: number) => string;
    readonly quotedThreadDeleted: string;
    readonly tooMuchText: (hours: number) => string;
    readonly editIsNoCommand: string;
    readonly editNotRead: string;
    readonly answerStands: string;
    /** `titles` is empty in a group. */
    readonly stopped: (titles: readonly string[]) => string;
    readonly nothingRunning: string;
    readonly severalRunning: (titles: readonly string[]) => string;
    readonly turnFailed: string;
    /** For the owner's other chats, when a turn in tool mode has failed. */
    readonly turnFailedOn: (channel: string, title: string) => string;
    readonly unattended: string;
    readonly quoteToAnswer: string;
    readonly tooManyWaiting: string;
  };
  readonly alerts: {
    readonly firing: string;
    readonly resolved: string;
    readonly more: (instances: number) => string;
    /** The label of the link to the monitoring system. */
    readonly open: string;
  };
  /** What the hook of a coding agent asks and reports. */
  readonly hook: {
    readonly mayUse: (tool: string, folder: string) => string;
    readonly allow: string;
    readonly deny: string;
    readonly mayFollowPlan: string;
    readonly approvePlan: string;
    readonly keepPlanning: string;
    readonly cut: string;
    readonly chooseSeveral: string;
    readonly ranAnyway: (tool: string) => string;
    readonly finished: string;
  };
}
