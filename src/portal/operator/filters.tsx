import { type ReactNode, useState } from "react";
import { Field } from "../ui/field.tsx";
import { useInstallation } from "./installation.ts";
import { Action, PersonLink } from "./parts.tsx";
import { hrefOf, type Params, useView } from "./route.ts";
import { useOperatorWords } from "./words/words.ts";

/** Changes some of the view's filters, and goes back to its first page. */
function useFilters(): [params: Params, change: (changed: Params) => void] {
  const { view, params } = useView();
  return [params, (changed) => location.assign(hrefOf(view, { ...params, ...changed, after: null }))];
}

export type Options = readonly (readonly [value: string, label: string])[];

/** A value that is not among the options, such as an agent's id, is still shown as chosen. */
export function OptionList({ options, chosen }: { options: Options; chosen: string }): ReactNode {
  const listed: Options = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return listed.map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

export function SelectFilter({ param, label, options }: { param: string; label: string; options: Options }): ReactNode {
  const words = useOperatorWords().lists;
  const [params, change] = useFilters();
  const chosen = params[param] ?? "";
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} value={chosen} onChange={({ target }) => change({ [param]: target.value })}>
          <OptionList options={[["", words.all], ...options]} chosen={chosen} />
        </select>
      )}
    </Field>
  );
}

/** The address holds a moment in UTC, and the field shows it in the browser's time zone. */
export function TimeFilter({ param, label }: { param: string; label: string }): ReactNode {
  const [params, change] = useFilters();
  // A year passes through 0002 and 0020 as it is typed, which must neither filter nor be written over.
  const [typed, setTyped] = useState<string | null>(null);
  const moment = momentOf(params[param]);
  const local = moment && new Date(Date.parse(moment) - new Date(moment).getTimezoneOffset() * 60_000);
  return (
    <Field label={label}>
      {(control) => (
        <input
          {...control}
          type="datetime-local"
          min="2000-01-01T00:00"
          max="2999-12-31T00:00"
          value={typed ?? (local ? local.toISOString().slice(0, "YYYY-MM-DDTHH:MM".length) : "")}
          onChange={({ target }) => {
            setTyped(target.value);
            if (target.validity.valid) change({ [param]: momentOf(target.value) });
          }}
          onBlur={() => setTyped(null)}
        />
      )}
    </Field>
  );
}

/** Null for whatever is no time. */
export function momentOf(text: string | null | undefined): string | null {
  return new Date(text ?? "").toJSON();
}

/** Says that the list is one person's, and lifts that filter. */
export function PersonFilter(): ReactNode {
  const words = useOperatorWords().lists;
  const [{ person }, change] = useFilters();
  return (
    person && (
      <p className="person-filter">
        {words.person}: <PersonLink id={person} />
        <Action onClick={() => change({ person: null })}>{words.everyone}</Action>
      </p>
    )
  );
}

export function AssistantFilter(): ReactNode {
  const options: Options = useInstallation().assistants.map(({ id, label }) => [id, label]);
  return <SelectFilter param="assistant" label={useOperatorWords().lists.assistant} options={options} />;
}
