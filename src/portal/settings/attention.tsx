import type { ReactNode } from "react";
import { useAction } from "../api/use-action.ts";
import { isReady, useChannelNames, usePerson, usePushChannels } from "../shell/person.ts";
import { DEVICE_ZONE, isDeviceZone, zoneName } from "../shell/time-zone.ts";
import { SavedSwitch } from "../ui/controls.tsx";
import { Field } from "../ui/field.tsx";
import { useSubmit } from "../ui/use-submit.ts";
import { useLanguage, useWords } from "../words/words.tsx";
import { SET_PREFERENCES } from "./operations.ts";
import { usePreferenceEdits } from "./preference-edits.ts";
import { QuietHours } from "./quiet-hours.tsx";
import { Section } from "./section.tsx";

const DELAYS_SECONDS = [0, 15, 30, 60, 120, 300, 900, 1800, 3600];

export function Attention(): ReactNode {
  const { attention: words, common } = useWords();
  const { changes, hasEdits, clear } = usePreferenceEdits();
  const [set] = useAction(SET_PREFERENCES);
  const [submit, busy] = useSubmit(async () => {
    if (await set(changes)) clear();
  });
  const hours = changes.quietHours;
  return (
    <Section title={words.title} intro={words.intro}>
      <form className="rows" onSubmit={submit}>
        <QuietHours />
        <Digest />
        <TimeZone />
        <UnseenDelay />
        <Fallback />
        {hasEdits && (
          <div className="save-bar">
            <p role="status">{words.unsaved}</p>
            <button type="button" className="button" onClick={clear}>
              {words.discard}
            </button>
            <button
              type="submit"
              className="button primary"
              aria-busy={busy}
              disabled={Boolean(hours && hours.from === hours.until)}
            >
              {common.save}
            </button>
          </div>
        )}
      </form>
    </Section>
  );
}

function Digest(): ReactNode {
  const words = useWords().attention;
  const { digest } = usePerson().preferences;
  const [set] = useAction(SET_PREFERENCES);
  return (
    <Field row label={words.digest} hint={words.digestHint}>
      {(control) => <SavedSwitch {...control} stored={digest} save={(on) => set({ digest: on })} />}
    </Field>
  );
}

interface ChoiceProps {
  readonly field: "timeZone" | "unseenDelaySeconds" | "fallbackChannel";
  readonly label: string;
  readonly hint: ReactNode;
  readonly options: readonly string[];
  readonly nameOf: (option: string) => string;
}

function Choice({ field, label, hint, options, nameOf }: ChoiceProps): ReactNode {
  const { values, edit } = usePreferenceEdits();
  return (
    <Field row label={label} hint={hint}>
      {(control) => (
        <select {...control} value={values[field]} onChange={({ target }) => edit(field, target.value)}>
          {[...new Set(options)].map((option) => (
            <option key={option} value={option}>
              {nameOf(option)}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

function TimeZone(): ReactNode {
  const words = useWords().attention;
  const { timeZone } = usePerson().preferences;
  const { values, edit } = usePreferenceEdits();
  // A zone is listed once, under its present name. The last of its ids wins, so the chosen one is always there.
  const ids = ["UTC", ...Intl.supportedValuesOf("timeZone"), DEVICE_ZONE, timeZone, values.timeZone];
  const zones = [...new Map(ids.map((id) => [zoneName(id), id]))].sort().map(([, id]) => id);
  const hint = (
    <>
      {words.timeZoneHint}{" "}
      {!isDeviceZone(values.timeZone) && (
        <button type="button" className="link" onClick={() => edit("timeZone", DEVICE_ZONE)}>
          {words.useDeviceZone(zoneName(DEVICE_ZONE))}
        </button>
      )}
    </>
  );
  return <Choice field="timeZone" label={words.timeZone} hint={hint} options={zones} nameOf={zoneName} />;
}

function UnseenDelay(): ReactNode {
  const words = useWords().attention;
  const language = useLanguage();
  const { unseenDelaySeconds } = usePerson().preferences;
  const delays = [...DELAYS_SECONDS, unseenDelaySeconds].sort((one, other) => one - other).map(String);
  const spell = (option: string): string => {
    const seconds = Number(option);
    const [count, unit] = seconds % 60 === 0 ? [seconds / 60, "minute"] : [seconds, "second"];
    return count === 0 ? words.noDelay : count.toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
  };
  return (
    <Choice field="unseenDelaySeconds" label={words.delay} hint={words.delayHint} options={delays} nameOf={spell} />
  );
}

function Fallback(): ReactNode {
  const words = useWords().attention;
  const fallback = usePreferenceEdits().values.fallbackChannel;
  const settings = usePushChannels();
  const channelOf = useChannelNames();
  const nameOf = (id: string): string => (id ? channelOf(id).label : words.noFallback);
  const isIdle = fallback && !settings.some((setting) => setting.channel.id === fallback && isReady(setting));
  const hint = isIdle ? (
    <span className="warning">{words.fallbackNotReady(nameOf(fallback))}</span>
  ) : (
    words.fallbackHint
  );
  const ids = ["", ...settings.map(({ channel }) => channel.id), fallback];
  return <Choice field="fallbackChannel" label={words.fallback} hint={hint} options={ids} nameOf={nameOf} />;
}
