import type { ReactNode } from "react";
import { LIMITS } from "../../api/limits.ts";
import { Section } from "../../settings/section.tsx";
import { useInstallation } from "../installation.ts";
import { Facts, Rows } from "../parts.tsx";
import { useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { Check, Editor, type Entered, Input } from "./form.tsx";
import { PUT_ASSISTANT } from "./operations.ts";

export function Assistants(): ReactNode {
  const all = useOperatorWords().settings;
  const words = all.assistant;
  const [put] = useChange(PUT_ASSISTANT);
  const save = (id: string, { text, isChanged }: Entered): Promise<object | null> =>
    put({ id, offered: text("offered") !== null, ...(isChanged("label") && { label: text("label") }) });
  return (
    <Section title={words.title} intro={words.intro}>
      <Rows read={{ data: useInstallation(), failure: null }} items={({ assistants }) => assistants} none={words.none}>
        {({ id, label, offered }) => (
          <li key={id} className="entry">
            <div className="entry-text">
              <h3 dir="auto">{label}</h3>
              <Facts
                of={[
                  [all.id, id],
                  [words.offeredTo, offered ? words.everyone : words.itsPeople],
                ]}
              />
            </div>
            <Editor action={all.edit} title={label} save={(entered) => save(id, entered)}>
              <Input name="label" label={all.label} maxLength={LIMITS.nameCharacters} defaultValue={label} />
              <Check name="offered" label={words.offered} defaultChecked={offered} />
            </Editor>
          </li>
        )}
      </Rows>
    </Section>
  );
}
