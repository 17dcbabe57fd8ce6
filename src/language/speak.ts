import type { ReasonCode, ReasonParams } from "../vocabulary/enums.ts";
import { de } from "./de.ts";
import { en } from "./en.ts";
import { type Localized, languageOf } from "./languages.ts";
import type { Wording } from "./wording.ts";

const WORDING: Localized<Wording> = { en, de };

export function wordingFor(locale: string): Wording {
  return WORDING[languageOf(locale)];
}

/** Whether this is what a thread is called, in any language, until it has a title. */
export function isUntitled(title: string): boolean {
  return Object.values(WORDING).some(({ untitled }) => untitled === title);
}

/** A moment as a sentence names it: in the person's time zone, and in the sentence's language. */
export function localTimeOf(moment: Date, { locale, timeZone }: { locale: string; timeZone: string }): string {
  const language = languageOf(locale);
  return moment.toLocaleString(locale.startsWith(language) ? locale : language, {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });
}

/** Such as "Ada, Bob and Cy". */
export function listIn(locale: string, items: readonly string[]): string {
  return new Intl.ListFormat({ en: "en-GB", de: "de" }[languageOf(locale)]).format(items);
}

interface Explainable {
  readonly channelId: string;
  readonly reason: ReasonCode;
  readonly reasonParams?: ReasonParams | null;
  /** A delivery's state. A decision has none. */
  readonly state?: string;
  readonly wasHeld?: boolean;
}

/** Whether a delivery was waiting when its owner switched its way off. The switch may be on again by now. */
function wasSwitchedOff({ state, reason, wasHeld }: Explainable): boolean {
  if (state !== "SKIPPED") return false;
  // A channel that is not in the push set gets no delivery, so this one is from before the change.
  return reason === "NOT_IN_PUSH_SET" || (wasHeld === true && (reason === "NOT_REACHABLE" || reason === "PUSHED_OFF"));
}

/** The one sentence for a decision, a delivery or a delivery's event. */
export function sentenceOf(
  subject: Explainable,
  locale: string,
  labelOf: (channelId: string, locale: string) => string,
): string {
  const { reason, reasonParams, state } = subject;
  const wording = wordingFor(locale);
  const nameOf = (id: string): string => labelOf(id, locale);
  const channel = nameOf(subject.channelId);
  let why = wording.reasons[reason](channel, reasonParams?.until);
  if (reasonParams?.byAssistant) why = wording.expiredByAssistant(channel);
  if (wasSwitchedOff(subject)) why = wording.switchedOffMeanwhile(channel);
  if (state === "UNCONFIRMED") why = wording.unconfirmed(channel);
  if (state === "FAILED" && reason === "WINDOW_CLOSED") why = wording.failedOnWindow(channel);
  if (reasonParams?.unsentFiles) why += ` ${wording.files.namedInstead(channel, reasonParams.unsentFiles)}`;
  if (reasonParams?.fallbackLater) return `${why} ${wording.goesInsteadLater(nameOf(reasonParams.fallbackLater))}`;
  return reasonParams?.fallback ? `${why} ${wording.goesInstead(nameOf(reasonParams.fallback))}` : why;
}
