import { useState } from "react";
import { type AnyVariables, createRequest, type TypedDocumentNode } from "urql";
import type { Failure } from "../api/failure.ts";
import { useAction } from "../api/use-action.ts";
import { useLive } from "../api/use-live.ts";
import { useInstallation } from "./installation.ts";

export interface Read<Data> {
  readonly data: Data | null;
  readonly failure: Failure | null;
}

/**
 * A query that is read again at each new `revision`. A read that is under way is finished first, or a slow one would
 * never be. The answer to other variables is not shown meanwhile.
 */
export function useReadAt<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  revision: string,
): Read<Data> {
  const { key } = createRequest(document, variables);
  const [asked, setAsked] = useState(revision);
  const [answer, setAnswer] = useState<{ key: number; revision: string; data: Data } | null>(null);
  if (asked !== revision && answer?.key === key && answer.revision === asked) setAsked(revision);
  const failure = useLive(document, variables, (data) => setAnswer({ key, revision: asked, data }), {
    revision: asked,
  });
  return { data: answer?.key === key ? answer.data : null, failure };
}

/** A query that keeps up with the installation. */
export function useRead<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: Variables,
): Read<Data> {
  return useReadAt(document, variables, useInstallation().revision);
}

/** `useAction`, after which the views read again. */
export function useChange<Data, Input>(
  document: TypedDocumentNode<Data, { input: Input }>,
): ReturnType<typeof useAction<Data, Input>> {
  const [run, busy] = useAction(document);
  const { refresh } = useInstallation();
  return [(input, handleFailure) => run(input, handleFailure).finally(refresh), busy];
}
