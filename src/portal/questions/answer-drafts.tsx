import type { ReactNode } from "react";
import { StoredMap, useStored } from "../session/stored.ts";
import { useWords } from "../words/words.tsx";

/** The words typed for an answer, by question. */
export const drafts = new StoredMap<string>("answer");

/** What was typed for a question that has ended or is gone. */
export function UnsentAnswer({ id }: { id: string }): ReactNode {
  const words = useWords().questions;
  const text = useStored(drafts, id)?.trim();
  if (!text) return null;
  return (
    <p className="hint">
      {words.unsent} <q dir="auto">{text}</q>{" "}
      <button type="button" className="link" onClick={() => drafts.set(id, null)}>
        {words.discard}
      </button>
    </p>
  );
}
