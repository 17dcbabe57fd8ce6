import { type ReactNode, useEffect } from "react";
import { storageKey } from "../session/storage-key.ts";
import { LANGUAGES, type Language, LanguageContext } from "./words.tsx";

/** As the server reads a locale: `de-CH` is German. Null for a language that the portal does not speak. */
function languageOf(locale: string): Language | null {
  const primary = locale.toLowerCase().split("-")[0] ?? "";
  return Object.hasOwn(LANGUAGES, primary) ? (primary as Language) : null;
}

/** The first of the browser's languages that the portal speaks. */
export const DEVICE_LOCALE = navigator.languages.find(languageOf) ?? navigator.language;

const DEVICE_LANGUAGE = languageOf(DEVICE_LOCALE) ?? "en";
const LAST_LANGUAGE = storageKey("language");

/** Until the person's own language is known: the one that was last spoken here, or else the browser's. */
export function lastLanguage(): Language {
  return languageOf(localStorage.getItem(LAST_LANGUAGE) ?? "") ?? DEVICE_LANGUAGE;
}

export function Speaking({ locale, children }: { locale: string; children: ReactNode }): ReactNode {
  const language = languageOf(locale) ?? "en";
  useEffect(() => {
    document.documentElement.lang = language;
    if (language === DEVICE_LANGUAGE) localStorage.removeItem(LAST_LANGUAGE);
    else localStorage.setItem(LAST_LANGUAGE, language);
  }, [language]);
  return <LanguageContext value={language}>{children}</LanguageContext>;
}
