import { CircleAlert, Clock, Pencil, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { CopyButton } from "../ui/copy-button.tsx";
import { Confirm } from "../ui/dialogs.tsx";
import { FileLabel } from "../ui/files.tsx";
import { PlainText } from "../ui/pieces.tsx";
import { useWords } from "../words/words.tsx";
import { changeDraft, clearDraft, useDraft } from "./drafts.ts";
import { dequeue, isRefusal, type Outgoing, sendAgain } from "./outbox.ts";

/** The outbox of a thread whose transcript is not there to show it in. */
export function UnsentList({ messages, editable }: { messages: readonly Outgoing[]; editable: boolean }): ReactNode {
  if (messages.length === 0) return null;
  return (
    <div className="messages unsent-list">
      {messages.map((message) => (
        <Unsent key={message.key} message={message} editable={editable} />
      ))}
    </div>
  );
}

/** A message in the outbox. Without a composer to take it back into, it cannot be edited. */
export function Unsent({ message, editable = true }: { message: Outgoing; editable?: boolean }): ReactNode {
  const { outbox: words, failures, deliveries } = useWords();
  const { key, threadId, text, files, failure } = message;
  const [confirming, setConfirming] = useState(false);
  const discard = async (): Promise<object> => {
    dequeue(key);
    return message;
  };
  const edit = (): void => {
    changeDraft(threadId, (draft) => ({
      text: [text, draft.text].filter(Boolean).join("\n"),
      files: [...files, ...draft.files],
    }));
    dequeue(key);
  };
  return (
    <article className="written unsent" aria-label={words.title}>
      {files.map(({ id, name, size }) => (
        <p key={id} className="file">
          <FileLabel name={name} size={size} />
        </p>
      ))}
      <p className="bubble" dir="auto">
        <PlainText text={text} />
      </p>
      {failure ? (
        <>
          <p className={isRefusal(failure) ? "meta danger" : "meta warning"}>
            <CircleAlert /> {isRefusal(failure) ? `${words.refused} ${failures[failure]}` : words.retrying}
          </p>
          <div className="unsent-actions">
            <button type="button" className="link" onClick={() => sendAgain(message)}>
              <RotateCw /> {deliveries.retry}
            </button>
            {/* A message that may be stored already must keep its key, so only a refused one can be edited. */}
            {editable && isRefusal(failure) && (
              <button type="button" className="link" onClick={edit}>
                <Pencil /> {words.edit}
              </button>
            )}
            <button
              type="button"
              className="link danger"
              onClick={isRefusal(failure) ? discard : () => setConfirming(true)}
            >
              <Trash2 /> {words.discard}
            </button>
          </div>
        </>
      ) : (
        <p className="meta">
          <Clock /> {words.pending}
        </p>
      )}
      {confirming && (
        <Confirm
          title={words.discardTitle}
          action={words.discard}
          onConfirm={discard}
          onClose={() => setConfirming(false)}
        >
          {words.discardHint}
        </Confirm>
      )}
    </article>
  );
}

/** What was being written in a thread that is gone. */
export function OrphanedDraft({ threadId }: { threadId: string }): ReactNode {
  const words = useWords().outbox;
  const { text } = useDraft(threadId);
  if (!text) return null;
  return (
    <div className="messages unsent-list">
      <article className="written unsent" aria-label={words.draft}>
        <p className="bubble" dir="auto">
          <PlainText text={text} />
        </p>
        <div className="unsent-actions">
          <span className="muted">{words.draft}</span>
          <CopyButton text={text} />
          <button type="button" className="link danger" onClick={() => clearDraft(threadId)}>
            <Trash2 /> {words.discard}
          </button>
        </div>
      </article>
    </div>
  );
}
