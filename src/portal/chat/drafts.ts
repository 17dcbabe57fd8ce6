import { StoredMap, useStored, useStoredEntries } from "../session/stored.ts";

export interface UploadedFile {
  readonly id: string;
  readonly name: string;
  readonly size: number;
}

/** What is written in a thread's composer and not sent yet. */
export interface Draft {
  readonly text: string;
  readonly files: readonly UploadedFile[];
}

const EMPTY: Draft = { text: "", files: [] };

const drafts = new StoredMap<Draft>("draft");

export function useDraft(threadId: string): Draft {
  return useStored(drafts, threadId) ?? EMPTY;
}

/** By their threads' ids. */
export function useDrafts(): ReadonlyMap<string, Draft> {
  return useStoredEntries(drafts);
}

export function changeDraft(threadId: string, change: (draft: Draft) => Partial<Draft>): void {
  const before = drafts.get(threadId) ?? EMPTY;
  const draft = { ...before, ...change(before) };
  drafts.set(threadId, draft.text || draft.files.length > 0 ? draft : null);
}

export function clearDraft(threadId: string): void {
  drafts.set(threadId, null);
}
