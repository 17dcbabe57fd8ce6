import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { LIMITS } from "../../api/limits.ts";
import { DialogActions, Modal } from "../../ui/dialogs.tsx";
import { Field } from "../../ui/field.tsx";
import { useToast } from "../../ui/toast.tsx";
import { useSubmit } from "../../ui/use-submit.ts";
import { useWords } from "../../words/words.tsx";
import { OptionList, type Options } from "../filters.tsx";
import { useInstallation } from "../installation.ts";
import { Action } from "../parts.tsx";
import { useOperatorWords } from "../words/words.ts";

/** What a form holds when it is sent. */
export interface Entered {
  /** Null for an empty field. */
  text(name: string): string | null;
  number(name: string): number | null;
  checked(name: string): string[];
  /** Whether the field differs from when the form was opened. */
  isChanged(name: string): boolean;
}

interface EditorProps {
  readonly action: string;
  readonly title: string;
  /** Resolves with null when it fails, which leaves the form open. */
  save(entered: Entered): Promise<object | null>;
  readonly children: ReactNode;
}

/** A button for admins, which opens a form. */
export function Editor(props: EditorProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    useInstallation().isAdmin && (
      <>
        <Action onClick={() => setOpen(true)}>{props.action}</Action>
        {isOpen && <Form {...props} onClose={() => setOpen(false)} />}
      </>
    )
  );
}

interface AdderProps {
  readonly title: string;
  /** The ids that are in use, under which the API would replace the settings. There is no button until they are known. */
  readonly taken: readonly string[] | undefined;
  readonly idField?: { readonly hint: string; readonly pattern?: string };
  save(id: string, entered: Entered): Promise<object | null>;
  readonly children: ReactNode;
}

/** An `Editor` for something new, which asks for its id first. */
export function Adder({ title, taken, idField, save, children }: AdderProps): ReactNode {
  const words = useOperatorWords().settings;
  const toast = useToast();
  const add = async (entered: Entered): Promise<object | null> => {
    const id = entered.text("id") ?? "";
    if (!taken?.includes(id)) return save(id, entered);
    toast(words.idTaken(id));
    return null;
  };
  return (
    taken && (
      <Editor action={title} title={title} save={add}>
        <Input name="id" label={words.id} required maxLength={LIMITS.nameCharacters} {...idField} />
        {children}
      </Editor>
    )
  );
}

function Form({ title, save, children, onClose }: EditorProps & { onClose(): void }): ReactNode {
  const words = useWords().common;
  // The settings are live. The fields keep what they were opened with, or a colleague's change would pass for this one's.
  const [fields] = useState(children);
  const opened = useRef<{ form: HTMLFormElement; values: FormData }>(null);
  const remember = (form: HTMLFormElement | null): void => {
    if (form) opened.current ??= { form, values: new FormData(form) };
  };
  const [submit, busy] = useSubmit(async () => {
    if (opened.current && (await save(enteredIn(new FormData(opened.current.form), opened.current.values)))) onClose();
  });
  return (
    <Modal title={title} onClose={onClose}>
      <form ref={remember} className="form" onSubmit={submit}>
        {fields}
        <DialogActions>
          <button type="submit" className="button primary" aria-busy={busy}>
            {words.save}
          </button>
        </DialogActions>
      </form>
    </Modal>
  );
}

function enteredIn(now: FormData, before: FormData): Entered {
  const text = (name: string): string | null => String(now.get(name) ?? "").trim() || null;
  return {
    text,
    number: (name) => (text(name) === null ? null : Number(text(name))),
    checked: (name) => now.getAll(name).map(String),
    isChanged: (name) => now.get(name) !== before.get(name),
  };
}

export function Input({
  label,
  hint,
  ...input
}: { label: string; hint?: string } & ComponentProps<"input">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <input autoComplete="off" {...control} {...input} />}
    </Field>
  );
}

export function Select({
  label,
  options,
  ...select
}: { label: string; options: Options } & ComponentProps<"select">): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} {...select}>
          <OptionList options={options} chosen={String(select.defaultValue)} />
        </select>
      )}
    </Field>
  );
}

export function Check({ label, ...input }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...input} /> {label}
    </label>
  );
}

interface ChecksProps {
  readonly name: string;
  readonly label: string;
  readonly options: Options;
  readonly checked: readonly string[] | undefined;
}

export function Checks({ name, label, options, checked }: ChecksProps): ReactNode {
  return (
    <fieldset className="checks">
      <legend>{label}</legend>
      {options.map(([value, text]) => (
        <Check key={value} name={name} value={value} label={text} defaultChecked={checked?.includes(value)} />
      ))}
    </fieldset>
  );
}

/** `none` is what it means to choose no assistant. */
export function AssistantSelect({
  label,
  none,
  chosen,
}: {
  label: string;
  none: string;
  chosen?: string | null;
}): ReactNode {
  const named: Options = useInstallation().assistants.map((assistant) => [assistant.id, assistant.label]);
  return <Select name="assistantId" label={label} options={[["", none], ...named]} defaultValue={chosen ?? ""} />;
}
