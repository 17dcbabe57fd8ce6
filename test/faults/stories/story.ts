import type { Person } from "../person.ts";
import type { Random } from "../random.ts";
import type { Stage } from "../stage.ts";

/**
 * One kind of thing that a person of its own does beside the main load, again and again. A story is checked by what
 * stands on that person's phones once all is quiet.
 */
export interface Story<Episode> {
  /** Where the person is linked, and where the story's thread pushes. */
  readonly channels: string[];
  /** How many further people take part. Each is linked as the person is, and has such a thread. */
  readonly colleagues?: number;
  /** Plays one episode. The function that it returns says afterwards what became of the episode. */
  play(scene: Scene, number: number): Promise<() => Promise<Episode>>;
  check(episode: Episode): Iterable<string>;
  /** A sound episode, and changes to that episode of which the check must notice each. */
  readonly example: Episode;
  readonly plants: Record<string, Partial<Episode>>;
}

export interface Scene {
  readonly stage: Stage;
  readonly person: Person;
  readonly colleagues: Person[];
  readonly threadId: string;
  readonly random: Random;
  phone(channel: string): ReturnType<Stage["providers"]["phone"]>;
}

export interface Ending {
  readonly channelId: string;
  readonly kind: string;
  readonly state: string;
  readonly reason: string;
  readonly attempts: number;
}

const POST = "mutation ($input: PostReplyInput!) { postReply(input: $input) { message { id } } }";
const ENDINGS = `query ($messageId: ID!) {
  deliveries(filter: { messageId: $messageId }) { nodes { channelId kind state reason attempts } } }`;

/** The text is also the key, so that the call can be repeated. Returns the reply's id. */
export async function post({ stage, threadId }: Scene, text: string): Promise<string> {
  return (await stage.assistant.request(POST, { input: { threadId, text, key: text } })).postReply.message.id;
}

/** What became of a reply's deliveries, oldest first. */
export async function endingsOf({ stage }: Scene, messageId: string): Promise<Ending[]> {
  return (await stage.observer.request(ENDINGS, { messageId })).deliveries.nodes.toReversed();
}

const messagesRead = new WeakMap<Person, Promise<Record<string, unknown>[]>>();

/** These fields of each message in the person's thread. They are read once, for all episodes. */
export function messagesOf(person: Person, fields: string) {
  if (!messagesRead.has(person)) messagesRead.set(person, readMessages(person, fields));
  return messagesRead.get(person);
}

async function readMessages({ client, threads: [{ id }] }: Person, fields: string) {
  const query = `query ($id: ID!, $after: String) { thread(id: $id) {
    messages(first: 200, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } } } }`;
  const all = [];
  for (let page = { hasNextPage: true, endCursor: null }; page.hasNextPage; ) {
    const { messages } = (await client.request(query, { id, after: page.endCursor })).thread;
    all.push(...messages.nodes);
    page = messages.pageInfo;
  }
  return all;
}

/** What a question's copy shows: `buttons`, or its outcome. */
export const shownBy = ({ buttons, plain }: ReturnType<Scene["phone"]>[number]) =>
  buttons?.length ? "buttons" : plain.trim().split("\n").at(-1);

/** The outcome of a copy on Telegram was unknown, so Telegram's id for that copy may never have been learnt. */
export const mayKeepButtons = (endings: Ending[]) =>
  endings
    .filter(({ channelId }) => channelId === "telegram")
    .some((each) => mayHaveRepeated(each) || isGivenUp(each) || (each.state === "SKIPPED" && each.attempts > 0));

/** The record says that the delivery was refused, or may not have arrived. */
export const isGivenUp = ({ state }: Ending) => state === "FAILED" || state === "UNCONFIRMED";

/** More than one attempt may have put a second copy on the phone. The main load's check counts such copies. */
export const mayHaveRepeated = ({ attempts }: Ending) => attempts > 1;

export const wasSent = ({ state }: Ending) => ["SENT", "DELIVERED", "READ"].includes(state);
