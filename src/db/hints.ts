import { Registry } from "../util/collections.ts";

/** A reason to read the database again. It carries no state, and may come twice or not at all. */
export type Hint =
  | readonly [topic: "catalog" | "revocations" | "eventsWritten" | "eventsNumbered" | "turns" | "inbox"]
  | readonly [topic: "outboundDue" | "downloadDue" | "approvalsDue"]
  // The plain assistant's id is empty here. Without an owner it concerns all of the assistant's subscribers.
  | readonly [topic: "turns", assistantId: string, ownerId?: string]
  | readonly [topic: "question", questionId: string]
  | readonly [topic: "approval", approvalId: string]
  | readonly [topic: "settings", ownerId: string]
  | readonly [topic: "panel" | "messages", threadId: string]
  | readonly [topic: "threads", ownerId: string, threadId?: string]
  | readonly [topic: "erased", ownerId: string, threadId?: string];

/** `detail` is the hint's third member. It is absent when hints may have been missed, and anything may have changed. */
type Listener = (detail?: string) => void;

/** Hands hints to this replica's listeners, and to the notifier that takes them to the others. */
export class Hints {
  readonly #listeners = new Registry<Listener>();
  #notifier: ((hint: Hint) => void) | undefined;

  /** Returns the function that stops listening. */
  on([topic, key]: Hint, listener: Listener): () => void {
    return this.#listeners.add(`${topic}:${key}`, listener);
  }

  until(signal: AbortSignal, hint: Hint, listener: Listener): void {
    if (!signal.aborted) signal.addEventListener("abort", this.on(hint, listener));
  }

  /** Only for what is already committed. */
  publish(hint: Hint): void {
    this.publishLocally(hint);
    this.#notifier?.(hint);
  }

  /** To this replica alone. */
  publishLocally([topic, key, detail]: Hint): void {
    for (const listener of this.#listeners.at(`${topic}:${key}`)) listener(detail);
  }

  wakeAll(): void {
    for (const listener of this.#listeners.all()) listener();
  }

  forwardTo(notifier: (hint: Hint) => void): void {
    this.#notifier = notifier;
  }
}
