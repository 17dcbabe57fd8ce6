import { useCallback } from "react";
import { type TypedDocumentNode, useMutation } from "urql";
import { useToast } from "../ui/toast.tsx";
import { useWords } from "../words/words.tsx";
import { type Failure, failureOf, isUnknownOutcome } from "./failure.ts";
import { beginAction } from "./open-actions.ts";

/** Returns true if it has told the person of the failure, in words that fit the form better than the general ones. */
type FailureHandler = (failure: Failure) => boolean;

/**
 * A mutation that the person asked for. Unless the server confirms it, `run` resolves with null, and they are told why it
 * was refused or that it may still happen. A stalled server carries out a request long after the page has given it up.
 */
export function useAction<Data, Input>(
  document: TypedDocumentNode<Data, { input: Input }>,
): [run: (input: Input, handleFailure?: FailureHandler) => Promise<Data | null>, busy: boolean] {
  const [{ fetching }, mutate] = useMutation(document);
  const { failures, common } = useWords();
  const toast = useToast();
  const run = useCallback(
    async (input: Input, handleFailure?: FailureHandler) => {
      const end = beginAction();
      const { data, error } = await mutate({ input });
      const failure = error && failureOf(error);
      const isUnconfirmed = failure !== undefined && isUnknownOutcome(failure);
      end(isUnconfirmed);
      if (!failure) return data ?? null;
      if (!handleFailure?.(failure))
        toast(isUnconfirmed ? `${failures[failure]} ${common.unconfirmed}` : failures[failure]);
      return null;
    },
    [mutate, toast, failures, common],
  );
  return [run, fetching];
}
