import type {
  Delivery,
  Message,
  Prisma,
  PrismaClient,
  Question,
  Rule,
  Thread,
  Turn,
} from "../src/db/generated/prisma/client.ts";
import type { Access } from "../src/engine/access/access.ts";
import { ThreadGone } from "../src/engine/api-errors.ts";
import type { Core } from "../src/engine/core.ts";
import { loadStates, type StateSubject, type ThreadChannelView } from "../src/engine/delivery/load-state.ts";
import { type ChannelOutcome, readChannelOutcomes } from "../src/engine/delivery/outcomes.ts";
import { areRetryable } from "../src/engine/delivery/retry.ts";
import { readTopics } from "../src/engine/threads/lists.ts";
import { readUnseen } from "../src/engine/threads/unseen.ts";
import { batched } from "../src/util/batch.ts";
import { groupBy } from "../src/util/collections.ts";
import { DEFAULT_PREFERENCES } from "../src/vocabulary/preferences.ts";

/** Texts are read in batches by length, so that a short text never waits for long ones. */
const SHORT_TEXT_LENGTH = 1000;
const LONG_TEXTS_PER_READ = 50;
/** Few, because Prisma turns all rows of a read into objects without a pause. */
const PAGES_PER_READ = 25;
const KEYS_PER_READ = 200;

/** The text is left out. It is read only when it is selected, and once the result has room for it. */
export const MESSAGE_COLUMNS = {
  id: true,
  threadId: true,
  ownerId: true,
  position: true,
  role: true,
  status: true,
  textLength: true,
  activity: true,
  turnId: true,
  inReplyTo: true,
  via: true,
  key: true,
  failureDetail: true,
  hasFiles: true,
  createdAt: true,
  completedAt: true,
  editedAt: true,
  retractedAt: true,
} as const;

export type MessageWithoutText = Pick<Message, keyof typeof MESSAGE_COLUMNS>;

interface MessagePage {
  readonly threadId: string;
  readonly positions: readonly number[];
  /** What plugin-prisma made of the field's selections: `MESSAGE_COLUMNS`, and the relations to read with them. */
  readonly select?: Prisma.MessageSelect;
}

type AttachedFile = Prisma.AttachmentGetPayload<{ include: { file: true } }>;

/**
 * Reads that a list would make once for each row. They are batched across all of the replica's requests and
 * subscriptions, and cache nothing. They check no access: the resolver that has the key has done so.
 */
export interface Loaders {
  channelStates(subject: StateSubject): Promise<ThreadChannelView[]>;
  thread(id: string): Promise<Thread | undefined>;
  unseen(threadId: string): Promise<boolean>;
  topics(access: Access): Promise<string[]>;
  message(id: string): Promise<MessageWithoutText | undefined>;
  /** What the person wrote, oldest first. */
  messagesOfTurn(turnId: string): Promise<MessageWithoutText[]>;
  turnFailure(turnId: string): Promise<Turn["failure"] | undefined>;
  /** In the order of `positions`. */
  messages(page: MessagePage): Promise<MessageWithoutText[]>;
  text(message: Pick<Message, "id" | "textLength">): Promise<string | undefined>;
  attachments(messageId: string): Promise<AttachedFile[]>;
  question(messageId: string): Promise<Question | undefined>;
  locale(ownerId: string): Promise<string>;
  isKnown(personId: string): Promise<boolean>;
  isRetryable(deliveryId: string): Promise<boolean>;
  rules(ownerId: string): Promise<Rule[]>;
  delivery(id: string): Promise<Delivery | undefined>;
  /** Oldest first. */
  deliveriesOfReply(messageId: string): Promise<Delivery[]>;
  outcomes(messageId: string): Promise<ChannelOutcome[]>;
}

export function createLoaders(core: Core, prisma: PrismaClient): Loaders {
  const orderBy = { id: "asc" } as const;
  const people = grouped(
    (id) => prisma.person.findMany({ where: { id }, select: { id: true, locale: true, known: true } }),
    "id",
  );
  const questions = grouped((messageId) => prisma.question.findMany({ where: { messageId } }), "messageId");
  const threads = grouped((id) => prisma.thread.findMany({ where: { id } }), "id");
  const turns = grouped((id) => prisma.turn.findMany({ where: { id }, select: { id: true, failure: true } }), "id");
  const deliveries = grouped((id) => prisma.delivery.findMany({ where: { id } }), "id");
  const messages = grouped((id) => prisma.message.findMany({ where: { id }, select: MESSAGE_COLUMNS }), "id");
  const texts = (sizeMax?: number) =>
    grouped((id) => prisma.message.findMany({ where: { id }, select: { id: true, text: true } }), "id", sizeMax);
  const [shortTexts, longTexts] = [texts(), texts(LONG_TEXTS_PER_READ)];
  return {
    channelStates: distinct((subjects: StateSubject[]) => loadStates(core, subjects)),
    thread: async (id) => (await threads(id))[0],
    unseen: distinct((ids: string[]) => readUnseen(core.db, ids)),
    topics: distinct((accesses: Access[]) => Promise.all(accesses.map((access) => readTopics(core.db, access)))),
    message: async (id) => (await messages(id))[0],
    messagesOfTurn: grouped(
      (turnId) =>
        prisma.message.findMany({
          where: { turnId, role: "PERSON" },
          select: MESSAGE_COLUMNS,
          orderBy: { position: "asc" },
        }),
      "turnId",
    ),
    turnFailure: async (turnId) => (await turns(turnId))[0]?.failure,
    messages: batched((pages: MessagePage[]) => readMessages(prisma, pages), PAGES_PER_READ),
    text: async ({ id, textLength }) => (await (textLength > SHORT_TEXT_LENGTH ? longTexts : shortTexts)(id))[0]?.text,
    attachments: grouped(
      (messageId) =>
        prisma.attachment.findMany({ where: { messageId }, include: { file: true }, orderBy: { position: "asc" } }),
      "messageId",
    ),
    question: async (messageId) => (await questions(messageId))[0],
    locale: async (ownerId) => (await people(ownerId))[0]?.locale ?? DEFAULT_PREFERENCES.locale,
    isKnown: async (personId) => (await people(personId))[0]?.known ?? false,
    isRetryable: distinct((ids: string[]) => areRetryable(core.db, ids)),
    rules: grouped((ownerId) => prisma.rule.findMany({ where: { ownerId }, orderBy }), "ownerId"),
    delivery: async (id) => (await deliveries(id))[0],
    deliveriesOfReply: grouped((messageId) => prisma.delivery.findMany({ where: { messageId }, orderBy }), "messageId"),
    outcomes: distinct((ids: string[]) => readChannelOutcomes(core.db, ids)),
  };
}

/** What is read after its message is missing if the thread was deleted in between. */
export function present<Part>(part: Part | null | undefined): Part {
  if (part == null) throw new ThreadGone();
  return part;
}

/** Reads once what several calls of a batch ask for. */
function distinct<Key, Value>(read: (keys: Key[]) => Promise<Value[]>): (key: Key) => Promise<Value> {
  return batched(async (keys: Key[]) => {
    const byName = new Map(keys.map((key) => [JSON.stringify(key), key]));
    const values = await read([...byName.values()]);
    const valueByName = new Map([...byName.keys()].map((name, index) => [name, values[index]]));
    return keys.map((key) => valueByName.get(JSON.stringify(key)) as Value);
  }, KEYS_PER_READ);
}

function grouped<Column extends string, Row extends Record<Column, string | null>>(
  read: (keys: { in: string[] }) => Promise<Row[]>,
  column: Column,
  sizeMax?: number,
): (key: string) => Promise<Row[]> {
  return batched(async (keys: string[]) => {
    const groups = groupBy(await read({ in: [...new Set(keys)] }), (row): string | null => row[column]);
    return keys.map((key) => groups.get(key) ?? []);
  }, sizeMax);
}

/** Pages with the same selections share one query, and one more for each relation. */
async function readMessages(prisma: PrismaClient, pages: readonly MessagePage[]): Promise<MessageWithoutText[][]> {
  const found = new Map<MessagePage, MessageWithoutText[]>();
  for (const alike of groupBy(pages, ({ select }) => JSON.stringify(select)).values()) {
    const rows = await prisma.message.findMany({
      where: { OR: alike.map(({ threadId, positions }) => ({ threadId, position: { in: [...positions] } })) },
      select: { ...alike[0]?.select, ...MESSAGE_COLUMNS },
    });
    const byPlace = new Map(rows.map((row) => [`${row.threadId} ${row.position}`, row]));
    for (const page of alike) {
      const messages = page.positions.flatMap((position) => byPlace.get(`${page.threadId} ${position}`) ?? []);
      found.set(page, messages);
    }
  }
  return pages.map((page) => found.get(page) ?? []);
}
