import { useSyncExternalStore } from "react";
import { type Failure, failureOfCode } from "../api/failure.ts";
import { randomKey } from "../api/random-key.ts";
import { currentToken } from "../session/session.ts";
import { changeDraft, type UploadedFile } from "./drafts.ts";
import { keepThumbnail } from "./thumbnail.tsx";

/** `proxyLimit` is a limit of a proxy in front of the server, whose size nobody here knows. */
export type UploadFailure = Failure | "fileSize" | "quota" | "proxyLimit";

/** A file on its way to the server. Once it is there, it becomes part of its thread's draft. */
export interface Upload {
  readonly key: string;
  readonly threadId: string;
  readonly file: File;
  readonly request: XMLHttpRequest;
  readonly sentBytes: number;
  readonly failure: UploadFailure | null;
}

/** Kept outside the composer, so that an upload goes on while another page is open. */
let uploads: readonly Upload[] = [];
/** One at a time, which keeps the files in the order they were chosen in. */
let queue = Promise.resolve();
const listeners = new Set<() => void>();

// A reload would end an upload, and the page cannot get the file back by itself.
window.addEventListener("beforeunload", (event) => uploads.some(({ failure }) => !failure) && event.preventDefault());

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function publish(next: readonly Upload[]): void {
  uploads = next;
  for (const listener of listeners) listener();
}

export function useUploads(threadId: string): Upload[] {
  return useSyncExternalStore(subscribe, () => uploads).filter((upload) => upload.threadId === threadId);
}

/** A file over `bytesMax` is refused at once. */
export function startUpload(threadId: string, file: File, bytesMax = Number.POSITIVE_INFINITY): void {
  const failure = file.size > bytesMax ? "fileSize" : null;
  const upload: Upload = { key: randomKey(), threadId, file, request: new XMLHttpRequest(), sentBytes: 0, failure };
  publish([...uploads, upload]);
  if (!failure) queue = queue.then(() => (uploads.includes(upload) ? transfer(upload) : undefined));
}

export function removeUpload({ key, request }: Upload): void {
  publish(uploads.filter((upload) => upload.key !== key));
  request.abort();
}

export function removeAllUploads(): void {
  for (const upload of uploads) removeUpload(upload);
}

/** Not by `fetch`, which reports no progress of a request's body. */
async function transfer(upload: Upload): Promise<void> {
  const { key, threadId, file, request } = upload;
  const update = (change: Partial<Upload>): void =>
    publish(uploads.map((each) => (each.key === key ? { ...each, ...change } : each)));
  await new Promise((resolve) => {
    request.upload.onprogress = ({ loaded }) => update({ sentBytes: loaded });
    request.onloadend = resolve;
    request.open("POST", `files?${new URLSearchParams({ threadId, name: file.name })}`);
    request.responseType = "json";
    request.setRequestHeader("authorization", `Bearer ${currentToken()}`);
    request.send(file);
  });
  if (request.status !== 201) return update({ failure: failureOf(request) });
  const { id, name, size }: UploadedFile = request.response;
  keepThumbnail(id, file);
  changeDraft(threadId, ({ files }) => ({ files: [...files, { id, name, size }] }));
  removeUpload(upload);
}

function failureOf({ status, response }: XMLHttpRequest): UploadFailure {
  const { code, reason } = response?.errors?.[0]?.extensions ?? {};
  if (reason === "FILE_SIZE_LIMIT") return "fileSize";
  if (reason === "FILE_QUOTA_LIMIT") return "quota";
  if (status === 413) return "proxyLimit";
  return status === 0 ? "unreachable" : failureOfCode(code);
}
