import type { ReasonCode } from "../generated/graphql.ts";
import { useClockLocale } from "../ui/time.tsx";
import { useWords } from "../words/words.tsx";
import { usePerson } from "./person.ts";

export const DEVICE_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A zone can have several names, such as Asia/Calcutta and Asia/Kolkata. */
export function isDeviceZone(timeZone: string): boolean {
  try {
    return Intl.DateTimeFormat(undefined, { timeZone }).resolvedOptions().timeZone === DEVICE_ZONE;
  } catch {
    return false; // The browser does not know this zone.
  }
}

/** Browsers list a zone under the first name that it had. These are the names in today's time zone database. */
const PRESENT_NAMES: Readonly<Record<string, string>> = {
  "Africa/Asmera": "Africa/Asmara",
  "America/Coral_Harbour": "America/Atikokan",
  "America/Godthab": "America/Nuuk",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Atlantic/Faeroe": "Atlantic/Faroe",
  "Europe/Kiev": "Europe/Kyiv",
  "Pacific/Enderbury": "Pacific/Kanton",
  "Pacific/Ponape": "Pacific/Pohnpei",
  "Pacific/Truk": "Pacific/Chuuk",
};

export function zoneName(timeZone: string): string {
  return (PRESENT_NAMES[timeZone] ?? timeZone).replaceAll("_", " ");
}

/**
 * The server's sentence for a decision.
 * A time in it is written as the page's other times are, with its zone if that is not this device's.
 */
export function useSentence({ reason, sentence }: { reason: ReasonCode; sentence: string }): string {
  const words = useWords().attention;
  const { timeZone } = usePerson().preferences;
  const locale = useClockLocale();
  if (reason !== "QUIET_HOURS") return sentence;
  const local = sentence.replace(/\d\d:\d\d/, (time) =>
    new Date(`2000-01-01T${time}Z`).toLocaleTimeString(locale, { timeStyle: "short", timeZone: "UTC" }),
  );
  return isDeviceZone(timeZone) ? local : `${local} ${words.inZone(zoneName(timeZone))}`;
}
