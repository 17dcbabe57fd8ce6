export const THREADS_EACH = 10;
/** The named assistant whose threads these are. */
export const ASSISTANT = "bench";
export const ACCESS = { assistantId: ASSISTANT };
export const TOPIC = "tag:bench";

/** `%s` is the reply's number in its lane, by which the provider checks the order. */
export const REPLY_FORMAT = `Reply %s: the **nightly build** has finished.

- 412 tests passed, and \`lint\` found nothing
- The [report](https://example.com/report) has the timings

Shall I open the pull request?`;

/** Has no Markdown to render, so that nearly all of its cost is the queue's. */
export const SENTENCE_FORMAT = "Reply %s: the nightly build has finished, and 412 tests passed.";

export const replyText = (number: number): string => REPLY_FORMAT.replace("%s", String(number));
export const numberOf = (text: string): number => Number(/Reply (\d+):/.exec(text)?.[1]);

/** Threads by number: `count` of them from `first`, `step` apart. */
export interface Threads {
  readonly first: number;
  readonly count: number;
  readonly step: number;
}

export const THREAD_ID_PREFIX = "00000000-0000-7000-8000-";
export const threadId = (thread: number): string => THREAD_ID_PREFIX + thread.toString(16).padStart(12, "0");
export const ownerOf = (thread: number): string => `person-${Math.floor(thread / THREADS_EACH)}`;

/** The first thread of each of `people` people. */
export const oneThreadEach = (people: number, firstPerson = 0): Threads => ({
  first: firstPerson * THREADS_EACH,
  count: people,
  step: THREADS_EACH,
});

export const numbersOf = ({ first, count, step }: Threads): number[] =>
  Array.from({ length: count }, (_, index) => first + index * step);

/** Markdown of exactly this length, with the blocks that a model's long answer has. */
export function documentOf(characters: number): string {
  const section = (number: number): string =>
    `## Step ${number}\n\n${replyText(number)}\n\n| Suite | ms |\n|---|---|\n| unit | ${number} |\n\n\`\`\`sh\nnpm test\n\`\`\`\n\n`;
  const sections = Math.ceil(characters / section(0).length);
  return Array.from({ length: sections }, (_, number) => section(number))
    .join("")
    .slice(0, characters);
}
