import { hasCode, hasReason, ThreadcastError } from "../../client/error.ts";
import type { Attachment, Client, Message, NewFile, Thread } from "../../client/index.ts";
import { inputOf, type NewQuestion, type Question } from "../../client/questions.ts";
import { pause } from "../../client/timing.ts";
import { MCP_TOPIC } from "../../vocabulary/assistant-id.ts";
import { isCarried, PORTAL_ONLY } from "../../vocabulary/outcomes.ts";
import { graphql } from "../generated/gql.ts";
import type { MessageAtQuery, PostReplyInput } from "../generated/graphql.ts";

const ANSWERS_MAX = 50;
/** So few of the longest messages always fit one result. */
const LONG_ANSWERS_MAX = 10;

const MESSAGE_AT = graphql(`
  query MessageAt($threadId: ID!, $position: Int!) {
    thread(id: $threadId) {
      message(position: $position) {
        id position role turnId
        deliveries { channelId kind state reason sentence }
        outcomes { channelId state reason sentence }
      }
    }
  }
`);
const ANSWERS = graphql(`
  query Answers($threadId: ID!, $from: Int!, $first: Int!) {
    thread(id: $threadId) {
      personMessages(from: $from, first: $first) {
        nodes { position text via createdAt attachments { id kind name contentType size width height state sentence } }
        pageInfo { hasNextPage }
      }
    }
  }
`);
const POST = graphql(`
  mutation Post($input: PostReplyInput!) { postReply(input: $input) { message { position outcomes { state } } } }
`);
const NEW_MESSAGES = graphql(`
  subscription NewMessages($threadId: ID!, $from: Int!) { messages(threadId: $threadId, from: $from) { role } }
`);

type Reply = NonNullable<NonNullable<MessageAtQuery["thread"]>["message"]>;

/** Names a thread, and describes it in case it is new. */
interface ThreadByKey {
  readonly threadKey: string;
  readonly title?: string;
  readonly topics?: string[];
}

interface Progress extends ThreadByKey {
  readonly activity: string;
  readonly position?: number;
}

interface Post extends ThreadByKey {
  readonly text: string;
  readonly files: readonly NewFile[];
  /** The position of a running reply from `showProgress`. */
  readonly completes?: number;
  readonly urgent?: boolean;
  readonly messageKey?: string;
  readonly collapseKey?: string;
  readonly expiresInSeconds?: number;
}

interface Posted {
  readonly position: number;
  readonly outcomes: Pick<Reply["outcomes"][number], "state">[];
}

interface Whereabouts {
  readonly position: number;
  readonly deliveries: { channel: string; kind: string; state: string; reason: string; sentence: string }[];
  readonly otherChannels: { channel: string; reason: string; sentence: string }[];
}

interface Answers {
  readonly answers: (Pick<Message, "position" | "text" | "via" | "createdAt"> & {
    files?: Omit<Attachment, "url">[];
  })[];
  readonly more: boolean;
}

export interface ThreadFile {
  readonly file: Attachment;
  readonly url: string | null;
  read(): Promise<Response>;
}

/** One person's threads, by their keys. What the token may reach is the server's to decide. */
export class PersonThreads {
  readonly #client: Client;
  readonly #ownerId: string;
  readonly #takesTurns: boolean;
  readonly #topic: string;
  #isOwnerKnown = false;

  /** `topic` goes on every new thread. */
  constructor(client: Client, ownerId: string, takesTurns: boolean, topic = MCP_TOPIC) {
    this.#topic = topic;
    this.#client = client;
    this.#ownerId = ownerId;
    this.#takesTurns = takesTurns;
  }

  /** Set while nobody has the owner's id. Posting still works, since the person may yet sign in for the first time. */
  async warning(): Promise<string | undefined> {
    this.#isOwnerKnown ||= (await this.#client.person(this.#ownerId))?.known ?? false;
    if (this.#isOwnerKnown) return undefined;
    return `Nobody with the id ${this.#ownerId} has ever signed in or linked, so nobody reads these messages. Check the id that --person was given.`;
  }

  /** One request, unless files or a running reply need the thread's id first. */
  async post({
    text,
    files,
    urgent,
    messageKey,
    completes,
    collapseKey,
    expiresInSeconds,
    ...named
  }: Post): Promise<Posted> {
    const expiresAt = expiresInSeconds ? new Date(Date.now() + expiresInSeconds * 1000).toISOString() : undefined;
    const reply = { text, urgent, key: messageKey, collapseKey, expiresAt };
    if (files.length === 0 && completes === undefined) return this.#post({ ...reply, ...this.#nameOf(named) });

    const { id: threadId } = await this.#findOrCreate(named);
    const uploads = await Promise.all(files.map((file) => this.#client.uploadFile({ ...file, threadId })));
    const attachments = uploads.map(({ id }) => id);
    if (completes === undefined) return this.#post({ ...reply, threadId, attachments });
    const { id } = await this.#ownReplyAt(threadId, completes);
    await this.#client.completeReply({ id, text, attachments, urgent });
    return this.#replyAt(threadId, completes);
  }

  async #post(input: PostReplyInput): Promise<Posted> {
    return (await this.#client.request(POST, { input })).postReply.message;
  }

  async edit(threadKey: string, position: number, text: string): Promise<number> {
    const { id } = await this.#ownReplyAt((await this.#get(threadKey)).id, position);
    return (await this.#client.editReply({ id, text })).position;
  }

  async retract(threadKey: string, position: number): Promise<number> {
    const { id } = await this.#ownReplyAt((await this.#get(threadKey)).id, position);
    return (await this.#client.retractReply({ id })).position;
  }

  ask(named: ThreadByKey, question: NewQuestion): ReturnType<Client["askQuestion"]> {
    return this.#client.askQuestion({ ...inputOf(question), ...this.#nameOf(named) });
  }

  /** A question, once it has ended or as it is after `waitSeconds`. */
  async question(id: string, waitSeconds: number, signal: AbortSignal): Promise<Question> {
    const question = await this.#client.question(id, { waitSeconds, signal });
    if (!question)
      throw new ThreadcastError("NOT_FOUND", "There is no such question. Its thread may have been deleted.");
    return question;
  }

  withdraw(id: string): Promise<Question> {
    return this.#client.withdrawQuestion({ id });
  }

  /** Set if no channel will carry this reply. */
  async warningAbout(posted: Pick<Posted, "outcomes">): Promise<string | undefined> {
    return isCarried(posted.outcomes) ? undefined : ((await this.ownerWarningAfter(posted)) ?? PORTAL_ONLY);
  }

  /** `warning`, which costs no request if a channel carries this reply, since its owner has then linked. */
  async ownerWarningAfter({ outcomes }: Pick<Posted, "outcomes">): Promise<string | undefined> {
    // The reply is stored, so the call must not fail now. A send-only token may not ask.
    return isCarried(outcomes) ? undefined : this.warning().catch(() => undefined);
  }

  /** Sets the activity of the running reply at `position`, or of a new reply. */
  async showProgress({ activity, position, ...named }: Progress): Promise<{ position: number; stopped: boolean }> {
    const { id: threadId } = await this.#findOrCreate(named);
    const reply = await (position === undefined
      ? this.#client.startReply({ threadId })
      : this.#ownReplyAt(threadId, position));
    try {
      await this.#client.setActivity({ id: reply.id, text: activity });
      return { position: reply.position, stopped: false };
    } catch (error) {
      if (!hasReason(error, "REPLY_FAILED")) throw error;
      return { position: reply.position, stopped: true };
    }
  }

  /** Where the reply at `position`, or else the latest, went. */
  async whereabouts(threadKey: string, position?: number): Promise<Whereabouts> {
    const { id: threadId } = await this.#get(threadKey);
    const reply = await this.#replyAt(threadId, position ?? (await this.#latestReplyIn(threadId)));
    return {
      position: reply.position,
      deliveries: reply.deliveries.map(({ channelId, kind, state, reason, sentence }) => ({
        channel: channelId,
        kind,
        state,
        reason,
        sentence,
      })),
      otherChannels: reply.outcomes
        .filter(({ state }) => !state)
        .map(({ channelId, reason, sentence }) => ({ channel: channelId, reason, sentence })),
    };
  }

  /**
   * What the person wrote behind `given`, oldest first, waiting up to `waitMs` if there is nothing yet. A wait without
   * a position is for what follows the agent's last post, so that a yes to an earlier question cannot end it.
   */
  async answers(threadKey: string, given: number | undefined, waitMs: number, signal: AbortSignal): Promise<Answers> {
    const { id } = await this.#get(threadKey);
    const after = given ?? (waitMs > 0 ? await this.#positionAtLastPost(id) : 0);
    const written = await this.#answersIn(id, after);
    if (written.answers.length > 0 || waitMs === 0) return written;
    await this.#nextAnswer(id, after, waitMs, signal);
    return this.#answersIn(id, after);
  }

  /** The position behind which stands what the person wrote after the agent's last post completed. */
  async #positionAtLastPost(threadId: string): Promise<number> {
    let position = (await this.#client.messages({ threadId, last: 1 }))?.nodes[0]?.position ?? 0;
    // A post that began as progress has a lower position than what the person wrote while it ran.
    for await (const message of this.#client.transcript(threadId)) {
      if (isOwnReply(message)) break;
      if (message.role === "PERSON") position = Math.min(position, message.position - 1);
    }
    return position;
  }

  async #latestReplyIn(threadId: string): Promise<number> {
    for await (const { role, position } of this.#client.history(threadId)) if (role === "ASSISTANT") return position;
    throw noSuchReply();
  }

  async #replyAt(threadId: string, position: number): Promise<Reply> {
    const message = (await this.#client.request(MESSAGE_AT, { threadId, position })).thread?.message;
    if (message?.role !== "ASSISTANT") throw noSuchReply();
    return message;
  }

  async #ownReplyAt(threadId: string, position: number): Promise<Reply> {
    const reply = await this.#replyAt(threadId, position);
    if (!isOwnReply(reply)) throw noSuchReply();
    return reply;
  }

  /** The file's type, size and address come from the message that has it. */
  async file(threadKey: string, id: string, signal: AbortSignal): Promise<ThreadFile> {
    for await (const { attachments } of this.#client.history((await this.#get(threadKey)).id)) {
      const file = attachments.find((each) => each.id === id);
      if (file) return { file, url: this.#client.urlOf(file), read: () => this.#client.readFile(id, signal) };
    }
    throw new ThreadcastError("NOT_FOUND", "The thread has no such file.");
  }

  async #answersIn(threadId: string, after: number): Promise<Answers> {
    const read = (first: number) => this.#client.request(ANSWERS, { threadId, from: after + 1, first });
    const { thread } = await read(ANSWERS_MAX).catch((error: unknown) => {
      if (!hasCode(error, "LIMIT_EXCEEDED")) throw error;
      return read(LONG_ANSWERS_MAX);
    });
    const answers = (thread?.personMessages.nodes ?? []).map(({ attachments: files, ...message }) =>
      files.length > 0 ? { ...message, files } : message,
    );
    return { answers, more: thread?.personMessages.pageInfo.hasNextPage ?? false };
  }

  async #nextAnswer(threadId: string, after: number, waitMs: number, signal: AbortSignal): Promise<void> {
    const over = new AbortController();
    const waiting = AbortSignal.any([signal, over.signal]);
    void pause(waitMs, waiting).then(() => over.abort());
    try {
      for await (const { messages } of this.#client.subscribe(NEW_MESSAGES, { threadId, from: after + 1 }, waiting)) {
        if (messages.role === "PERSON") return;
      }
    } finally {
      over.abort();
    }
  }

  #find(key: string): Promise<Thread | null> {
    return this.#client.threadByKey({ ownerId: this.#ownerId, key });
  }

  async #get(key: string): Promise<Thread> {
    const thread = await this.#find(key);
    if (!thread) throw new ThreadcastError("NOT_FOUND", "No thread has this key. Posting to it creates one.");
    return thread;
  }

  #nameOf({
    threadKey,
    title,
    topics = [],
  }: ThreadByKey): Required<ThreadByKey> & { ownerId: string; takesTurns: boolean } {
    return {
      threadKey,
      ownerId: this.#ownerId,
      title: title || threadKey,
      topics: [this.#topic, ...topics],
      takesTurns: this.#takesTurns,
    };
  }

  async #findOrCreate(named: ThreadByKey): Promise<Thread> {
    const { threadKey: key, ...thread } = this.#nameOf(named);
    const found = await this.#find(key);
    if (found) return found;
    try {
      return await this.#client.createThread({ ...thread, key });
    } catch (error) {
      if (hasReason(error, "KEY_REUSED")) return this.#get(key); // A simultaneous call made it, with another title.
      throw error;
    }
  }
}

function noSuchReply(): ThreadcastError {
  return new ThreadcastError("NOT_FOUND", "The thread has no such reply.");
}

/** A reply that belongs to a turn is a connected assistant's, and not the agent's. */
function isOwnReply({ role, turnId }: Pick<Message, "role" | "turnId">): boolean {
  return role === "ASSISTANT" && !turnId;
}
