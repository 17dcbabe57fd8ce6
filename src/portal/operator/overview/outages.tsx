import { type ReactNode, useEffect, useState } from "react";
import { OUTAGES, type Outage } from "../../../vocabulary/outages.ts";
import { Section } from "../../settings/section.tsx";
import { SavedSelect } from "../../ui/controls.tsx";
import { Field } from "../../ui/field.tsx";
import { useToast } from "../../ui/toast.tsx";
import { useWords } from "../../words/words.tsx";
import { useChannels } from "../installation.ts";
import { useOperatorWords } from "../words/words.ts";

type Standing = Record<string, Outage>;

async function request(path: string, method: string): Promise<Standing> {
  const response = await fetch(`sandbox/outages${path}`, { method });
  if (!response.ok) throw new Error(`The sandbox answered ${response.status}.`);
  return response.json();
}

/** Only in the demo: makes a sandbox provider fail, so that the page has something to show. */
export function Outages(): ReactNode {
  const words = useOperatorWords().outages;
  const { failures } = useWords();
  const toast = useToast();
  const channelOf = useChannels();
  const [standing, setStanding] = useState<Standing | null>(null);
  useEffect(() => void request("", "GET").then(setStanding, console.error), []);
  const save = async (channel: string, outage: string): Promise<object | null> => {
    const changed = await request(`/${channel}/${outage}`, "POST").catch(() => null);
    if (changed) setStanding(changed);
    else toast(failures.unreachable);
    return changed;
  };
  return (
    standing && (
      <Section title={words.title} intro={words.intro}>
        <div className="filters outages">
          {Object.entries(standing).map(([channel, outage]) => (
            <Field key={channel} label={channelOf(channel).label}>
              {(control) => (
                <SavedSelect {...control} stored={outage} save={(chosen) => save(channel, chosen)}>
                  {OUTAGES.map((each) => (
                    <option key={each} value={each}>
                      {words.kinds[each]}
                    </option>
                  ))}
                </SavedSelect>
              )}
            </Field>
          ))}
        </div>
      </Section>
    )
  );
}
