import { ArrowUp, Square } from "lucide-react";
import type { ClipboardEvent, ReactNode, SubmitEvent } from "react";
import { LIMITS } from "../api/limits.ts";
import { useAction } from "../api/use-action.ts";
import { useSnapshot } from "../api/use-live.ts";
import { IconButton } from "../ui/controls.tsx";
import { FileButton, takePastedFiles } from "../ui/files.tsx";
import { enterSends, submitOnEnter } from "../ui/keys.ts";
import { Notice } from "../ui/states.tsx";
import { useToast } from "../ui/toast.tsx";
import { useDroppedFiles } from "../ui/use-dropped-files.ts";
import { useWords } from "../words/words.tsx";
import { isTooHeavyToEdit } from "./blocks.ts";
import { DraftFiles } from "./draft-files.tsx";
import { changeDraft, clearDraft, useDraft } from "./drafts.ts";
import { FILE_LIMITS, STOP_TURN } from "./operations.ts";
import { enqueue } from "./outbox.ts";
import { startUpload, useUploads } from "./uploads.ts";

/** It works as in a chat, since an assistant's advice to send it is read here too. */
const STOP_COMMAND = /^\/stop$/i;

interface Props {
  readonly threadId: string;
  readonly answering: boolean;
  readonly hasOpenQuestion: boolean;
  readonly hint: string | null;
  readonly onSent: () => void;
}

export function Composer({ threadId, answering, hasOpenQuestion, hint, onSent }: Props): ReactNode {
  const { chat: words, files: fileWords, questions } = useWords();
  const toast = useToast();
  const [stop] = useAction(STOP_TURN);
  const limits = useSnapshot(FILE_LIMITS, {}).data?.fileLimits;
  const draft = useDraft(threadId);
  const uploads = useUploads(threadId);
  const text = draft.text.trim();
  const tooLong = text.length > LIMITS.textCharacters && [...text].length > LIMITS.textCharacters;
  const sendable = (text !== "" || draft.files.length > 0) && !tooLong;

  const attach = (files: File[]): void => {
    const room = LIMITS.filesOfMessage - draft.files.length - uploads.length;
    if (files.length > room) toast(fileWords.tooMany(LIMITS.filesOfMessage));
    else for (const file of files) startUpload(threadId, file, limits?.fileBytes);
  };
  const isDragging = useDroppedFiles(attach);

  const paste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData.getData("text/plain");
    if (isTooHeavyToEdit(pasted)) {
      event.preventDefault();
      toast(fileWords.pastedAsFile);
      attach([new File([pasted], "text.txt", { type: "text/plain" })]);
    } else takePastedFiles(event, attach);
  };

  const stopByCommand = (): void => {
    changeDraft(threadId, () => ({ text: "" }));
    if (!answering) toast(words.nothingRunning);
    void stop({ threadId });
  };

  const send = (): void => {
    // A message must not leave without a file that is still on its way, or that failed.
    if (uploads.length > 0) toast(fileWords.notReady);
    if (uploads.length > 0 || !sendable) return;
    enqueue(threadId, { ...draft, text });
    clearDraft(threadId);
    onSent();
  };

  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    if (STOP_COMMAND.test(text)) stopByCommand();
    else send();
  };

  return (
    <form className="composer" onSubmit={submit}>
      {tooLong && <Notice tone="danger">{words.tooLong}</Notice>}
      {hint && <p className="hint">{hint}</p>}
      {hasOpenQuestion && text && <p className="hint">{questions.notAnAnswer}</p>}
      {isDragging && <p className="drop-hint">{fileWords.drop}</p>}
      <DraftFiles threadId={threadId} files={draft.files} uploads={uploads} limits={limits} />
      <div className="composer-box">
        <FileButton label={fileWords.attach} onFiles={attach} />
        <textarea
          // biome-ignore lint/a11y/noAutofocus: it saves tabbing past every thread. On a phone it would raise the keyboard.
          autoFocus={matchMedia("(pointer: fine)").matches}
          rows={1}
          dir="auto"
          aria-label={words.compose}
          placeholder={words.placeholder}
          enterKeyHint={enterSends() ? "send" : "enter"}
          value={draft.text}
          onChange={({ target }) => changeDraft(threadId, () => ({ text: target.value }))}
          onPaste={paste}
          onKeyDown={submitOnEnter}
        />
        {answering && (
          <button type="button" className="button stop" aria-label={words.stop} onClick={() => stop({ threadId })}>
            <Square /> <span>{words.stopShort}</span>
          </button>
        )}
        <IconButton type="submit" className="send" icon={ArrowUp} label={words.send} disabled={!sendable} />
      </div>
    </form>
  );
}
