import { type ReactNode, useSyncExternalStore } from "react";
import { useLanguage } from "../words/words.tsx";

/** Asked at intervals, since a timer that is set for midnight runs late on a device that has slept. */
const DAY_CHECK_MS = 10_000;

const listeners = new Set<() => void>();
setInterval(() => {
  for (const listener of listeners) listener();
}, DAY_CHECK_MS);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The browser knows the region, and with it whether the clock has 12 hours or 24. */
export function useClockLocale(): string {
  const language = useLanguage();
  return navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language;
}

/** The time of day for today, and the date for anything older. `exact` gives both. */
export function Time({ at, exact = false }: { at: string; exact?: boolean }): ReactNode {
  const locale = useClockLocale();
  const today = useSyncExternalStore(subscribe, () => new Date().toDateString());
  const [date, now] = [new Date(at), new Date()];
  const isToday = date.toDateString() === today;
  const text = date.toLocaleString(locale, {
    ...(date.getFullYear() !== now.getFullYear() && { year: "numeric" }),
    ...(!isToday && { month: "short", day: "numeric" }),
    ...((isToday || exact) && { hour: "numeric", minute: "2-digit" }),
  });
  return <time dateTime={at}>{text}</time>;
}
