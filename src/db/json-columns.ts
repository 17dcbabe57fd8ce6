// The shapes of the jsonb columns. They are spelled out here because stored data must not change with the code's types.

export type Strings = Readonly<Record<string, string>>;

export interface Behaviour {
  readonly answer: "POST" | "TOOL";
  readonly replyTool: string | null;
  readonly session: "ROTATE" | "KEEP";
}

export interface ReasonParams {
  readonly until?: string;
  readonly fallback?: string;
  readonly fallbackLater?: string;
  readonly byAssistant?: boolean;
  readonly unsentFiles?: number;
}

export interface Destination {
  readonly address: string;
  readonly chat: string;
  readonly branch: string | null;
  readonly route: Strings;
}

export interface DeclaredFile {
  readonly name?: string | null;
  readonly contentType?: string | null;
  readonly isVoice?: boolean;
}

/** A person's message as they wrote it or edited it. */
export interface MessageVersion {
  /** A digest of their own words, and the length of those. */
  readonly words: string;
  readonly length: number;
  /** A digest of what was declared of each file. */
  readonly files: readonly string[];
  /** Both are zero for the message as it was first written. */
  readonly editedAtMs: number;
  readonly sequence: number;
}

export type Choices = { readonly id: string; readonly label: string }[];

/** What each approver is asked, and in which of their threads. A label that is null is the default in their language. */
export interface ApprovalRequest {
  readonly threadKey: string;
  readonly title: string;
  readonly topics: string[];
  readonly takesTurns: boolean;
  readonly text: string;
  readonly detail: string | null;
  readonly approveLabel: string | null;
  readonly rejectLabel: string | null;
  readonly urgent: boolean;
  readonly remindEverySeconds?: number | null;
}

/** What one provider message shows. */
export interface Content {
  /** In the provider's markup. */
  readonly text: string;
  readonly plain: string;
  readonly buttons?: readonly { readonly id: string; readonly label: string }[];
}

/** Whose reply stands right above a message in its chat. A chat's first reply counts as following its own thread. */
export type Follows = "ownThread" | "otherThread" | "otherAssistant";

export interface Post extends Content {
  readonly type: "post";
  /** The part's index in the reply's first split, which a resend of some parts keeps. */
  readonly place: number;
  /** On a reply's first part: what its heading was chosen for. */
  readonly follows?: Follows;
  readonly question?: QuestionPart;
  readonly fileIds?: readonly string[];
  /** What is posted instead if the provider refuses the files. */
  readonly ifRefused?: readonly (Content & Pick<Post, "unsentFiles">)[];
  /** How many files the text names because the chat does not get them. */
  readonly unsentFiles?: number;
}

/** Marks the part that has a question's choices and deadline, which is its last. */
export interface QuestionPart {
  /** The choices were listed with their numbers or letters. */
  readonly isNumbered: boolean;
  /** The thread's title at the time, which a reply's subject repeats also after the thread has been renamed. */
  readonly title?: string;
  /** What the message goes on showing above the outcome. Null if it holds nothing but the choices. */
  readonly kept: { readonly heading: string | null; readonly markdown: string } | null;
}

/** Shows a question's outcome in place of the choices in the part `partKey`. It becomes an edit when it is sent. */
export interface Closing {
  readonly type: "closing";
  readonly partKey: string;
  readonly outcome: string;
  /** Once this approval has ended, its ending is shown instead, so a closing that is sent late cannot cover that. */
  readonly approval?: { readonly id: string; readonly locale: string };
  /** Set where a press has named the message to edit. */
  readonly providerId?: string;
  /** The latest attempt was a new message, because the message to edit has no known id. */
  readonly isPost?: boolean;
}

/** Says how an approval has ended, in a chat that cannot edit its question. It becomes a notice when it is sent. */
export interface ApprovalEnding {
  readonly type: "approvalEnding";
  /** The delivery that brought the question to the chat. */
  readonly deliveryId: string;
  /** The person's own vote ended the approval, so they are awake. */
  readonly isAwaited: boolean;
}

/** What an outbound message asks of its provider. */
export type Operation =
  | Post
  | Closing
  | ApprovalEnding
  | (Content & { readonly type: "edit"; readonly providerId: string })
  | { readonly type: "delete"; readonly providerId: string }
  | { readonly type: "typing" }
  | (Content & { readonly type: "preview" })
  /** Plain text of the server's own, which is rendered when it is sent. */
  | { readonly type: "notice"; readonly text: string }
  /** The provider's approved message that asks the person to reopen a closed window. */
  | { readonly type: "template"; readonly language: string };

/** The running reply that a draft shows, and how far the draft has come. */
export interface Draft {
  readonly replyId: string;
  readonly threadId: string;
  readonly conversationId: string;
  /** A digest of the text that the chat was last shown. */
  readonly shown?: string;
  /** The draft's message was refused or lost, so the chat is shown only typing. */
  readonly isTypingOnly?: boolean;
}
