import type { Failure } from "../api/failure.ts";
import { useSnapshot } from "../api/use-live.ts";
import { useRevision } from "../api/use-revision.ts";
import { OPEN_QUESTIONS } from "./operations.ts";

export interface OpenQuestions {
  /** The nearest deadline first. Null until they are known. */
  readonly ids: readonly string[] | null;
  readonly failure: Failure | null;
  /** The messages that carry this thread's open questions. */
  messageIdsIn(threadId: string): string[];
  /** Call when a thread has changed. Asking a question and ending it both count as such a change. */
  outdate(): void;
}

export function useOpenQuestions(): OpenQuestions {
  const [revision, outdate] = useRevision();
  const { data, failure } = useSnapshot(OPEN_QUESTIONS, {}, { revision });
  const questions = data?.me.openQuestions;
  return {
    ids: questions?.map(({ id }) => id) ?? null,
    messageIdsIn: (threadId) =>
      questions?.flatMap(({ message }) => (message.threadId === threadId ? [message.id] : [])) ?? [],
    failure,
    outdate,
  };
}
