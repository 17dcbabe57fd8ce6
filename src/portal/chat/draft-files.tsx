import { RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import type { FileLimitsQuery } from "../generated/graphql.ts";
import { IconButton } from "../ui/controls.tsx";
import { FileLabel, spellSize } from "../ui/files.tsx";
import { useLanguage, useWords } from "../words/words.tsx";
import { changeDraft, type UploadedFile } from "./drafts.ts";
import { Thumbnail } from "./thumbnail.tsx";
import { removeUpload, startUpload, type Upload, type UploadFailure } from "./uploads.ts";

interface Props {
  readonly threadId: string;
  readonly files: readonly UploadedFile[];
  readonly uploads: readonly Upload[];
  readonly limits: FileLimitsQuery["fileLimits"] | undefined;
}

/** The files that will go with the next message. */
export function DraftFiles({ threadId, files, uploads, limits }: Props): ReactNode {
  const words = useWords().files;
  if (files.length + uploads.length === 0) return null;
  const remove = (file: UploadedFile): void =>
    changeDraft(threadId, (draft) => ({ files: draft.files.filter(({ id }) => id !== file.id) }));
  return (
    <ul className="draft-files" aria-label={words.title}>
      {files.map((file) => (
        <li key={file.id} className="file">
          <Thumbnail id={file.id} />
          <FileLabel name={file.name} size={file.size} />
          <IconButton icon={X} label={words.remove(file.name)} onClick={() => remove(file)} />
        </li>
      ))}
      {uploads.map((upload) => (
        <Uploading key={upload.key} upload={upload} limits={limits} />
      ))}
    </ul>
  );
}

/** The list scrolls, and a refused file holds the message back, so it must not stay out of sight. */
function reveal(refusal: HTMLElement | null): void {
  refusal?.parentElement?.scrollIntoView({ block: "nearest" });
}

function Uploading({ upload, limits }: { upload: Upload } & Pick<Props, "limits">): ReactNode {
  const { files: words, failures } = useWords();
  const language = useLanguage();
  const { threadId, file, sentBytes, failure } = upload;
  const explain = (why: UploadFailure): string => {
    if (why === "proxyLimit") return words.proxyLimit;
    if (why !== "fileSize" && why !== "quota") return failures[why];
    if (!limits) return failures.limit;
    return words[why](spellSize(why === "quota" ? limits.quotaBytes : limits.fileBytes, language));
  };
  const mayRetry = failure !== null && failure !== "fileSize" && failure !== "proxyLimit";
  const retry = (): void => {
    removeUpload(upload);
    startUpload(threadId, file);
  };
  return (
    <li className="file">
      <FileLabel name={file.name} size={file.size} />
      {mayRetry && <IconButton icon={RotateCw} label={words.retry(file.name)} onClick={retry} />}
      <IconButton icon={X} label={words.remove(file.name)} onClick={() => removeUpload(upload)} />
      {failure ? (
        <p ref={reveal} className="hint danger" role="alert">
          {explain(failure)}
        </p>
      ) : (
        <progress aria-label={words.uploading(file.name)} value={sentBytes} max={file.size} />
      )}
    </li>
  );
}
