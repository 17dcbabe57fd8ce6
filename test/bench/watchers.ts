import type { Api } from "../support/api.ts";
import { signIn } from "./requests.ts";

const ON_TEXT = "subscription ($id: ID!, $from: Int) { replyText(id: $id, from: $from) { offset text } }";

/** People who each watch a running reply, on a socket of their own. */
export class Watchers {
  /** From when each piece was due until its watcher had it. */
  readonly delaysMs: number[] = [];
  readonly #url: string;
  readonly #people: Api[] = [];
  #unseen = 0;

  constructor(url: string) {
    this.#url = url;
  }

  /** Returns the function that announces the reply's next piece, and gives its offset. Without a time, it is not timed. */
  async watch(ownerId: string, id: string, from: number): Promise<(characters: number, dueAtMs?: number) => number> {
    const person = await signIn(this.#url, ownerId);
    this.#people.push(person);
    const feed = person.subscribe<{ replyText: { offset: number; text: string } }, object>(ON_TEXT, { id, from });
    await feed.next();
    const awaited: { end: number; dueAtMs?: number }[] = [];
    feed.push = ({ offset, text }) => {
      while (awaited[0]?.end <= offset + text.length) {
        const { dueAtMs } = awaited.shift();
        if (dueAtMs !== undefined) this.delaysMs.push(performance.now() - dueAtMs);
        this.#unseen--;
      }
    };
    let end = from;
    return (characters, dueAtMs) => {
      end += characters;
      awaited.push({ end, dueAtMs });
      this.#unseen++;
      return end - characters;
    };
  }

  haveSeenAll(): boolean {
    return this.#unseen === 0;
  }

  close(): void {
    for (const person of this.#people) person.close();
  }
}
