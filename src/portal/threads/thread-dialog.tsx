import { type ReactNode, useState } from "react";
import { isUnknownOutcome } from "../api/failure.ts";
import { randomKey } from "../api/random-key.ts";
import { useAction } from "../api/use-action.ts";
import { useSnapshot } from "../api/use-live.ts";
import type { OpenThreadFragment } from "../generated/graphql.ts";
import { Modal } from "../ui/dialogs.tsx";
import { Field } from "../ui/field.tsx";
import { useWords } from "../words/words.tsx";
import { changesBetween, type Details, DetailsForm } from "./details-form.tsx";
import { ASSISTANTS, CREATE_THREAD, UPDATE_THREAD } from "./operations.ts";

const BLANK: Details = { title: "", topics: [] };

interface NewProps {
  readonly onCreated: (id: string) => void;
  readonly onClose: () => void;
}

export function NewThreadDialog({ onCreated, onClose }: NewProps): ReactNode {
  const words = useWords();
  const assistants = useSnapshot(ASSISTANTS, {}).data?.me.assistants ?? [];
  const [create] = useAction(CREATE_THREAD);
  const [update] = useAction(UPDATE_THREAD);
  const [assistantId, setAssistantId] = useState("");
  const [key] = useState(randomKey);
  /**
   * A request that may have made the thread. It is repeated exactly, and what was typed since follows as a change.
   * A thread's assistant cannot change, so that choice stands from then on.
   */
  const [unanswered, setUnanswered] = useState<Details | null>(null);

  const save = async (details: Details): Promise<void> => {
    const sent = unanswered ?? details;
    setUnanswered(sent);
    const created = await create({ ...sent, key, assistantId: assistantId || null }, (failure) => {
      if (!isUnknownOutcome(failure)) setUnanswered(null);
      return false;
    });
    if (!created) return;
    const { id } = created.createThread.thread;
    const changes = changesBetween(sent, details);
    if (changes && !(await update({ id, ...changes }))) return;
    onCreated(id);
  };
  return (
    <Modal title={words.threads.create} onClose={onClose}>
      <DetailsForm initial={BLANK} action={words.thread.submit} onSave={save}>
        {assistants.length > 0 && (
          <Field label={words.thread.assistant} hint={words.thread.assistantHint}>
            {(control) => (
              <select
                {...control}
                value={assistantId}
                disabled={unanswered !== null}
                onChange={({ target }) => setAssistantId(target.value)}
              >
                <option value="">{words.thread.defaultAssistant}</option>
                {assistants.map(({ id, label }) => (
                  <option key={id} value={id}>
                    {label}
                  </option>
                ))}
              </select>
            )}
          </Field>
        )}
      </DetailsForm>
    </Modal>
  );
}

interface EditProps {
  readonly thread: OpenThreadFragment;
  readonly opener: HTMLElement | null;
  readonly onClose: () => void;
}

export function EditThreadDialog({ thread, opener, onClose }: EditProps): ReactNode {
  const words = useWords();
  const [update] = useAction(UPDATE_THREAD);
  // The thread is live. Only what differs from the form as it opened is the person's change.
  const [initial] = useState(thread);
  const save = async (details: Details): Promise<void> => {
    const changes = changesBetween(initial, details);
    if (!changes || (await update({ id: thread.id, ...changes }))) onClose();
  };
  return (
    <Modal title={words.thread.edit} opener={opener} onClose={onClose}>
      <DetailsForm initial={initial} action={words.common.save} onSave={save} />
    </Modal>
  );
}
