import { createContext, type ReactNode, use, useEffect } from "react";
import { storageKey } from "../session/storage-key.ts";
import { de } from "./de.ts";
import { en, type Words } from "./en.ts";

export const LANGUAGES = { en, de } as const;
type Language = keyof typeof LANGUAGES;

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

const LanguageContext = createContext(lastLanguage());

export function Speaking({ locale, children }: { locale: string; children: ReactNode }): ReactNode {
  const language = languageOf(locale) ?? "en";
  useEffect(() => {
    document.documentElement.lang = language;
    if (language === DEVICE_LANGUAGE) localStorage.removeItem(LAST_LANGUAGE);
    else localStorage.setItem(LAST_LANGUAGE, language);
  }, [language]);
  return <LanguageContext value={language}>{children}</LanguageContext>;
}

export function useLanguage(): Language {
  return use(LanguageContext);
}

export function useWords(): Words {
  return LANGUAGES[useLanguage()];
}
