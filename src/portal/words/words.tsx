import { createContext, use } from "react";
import { de } from "./de.ts";
import { en, type Words } from "./en.ts";

export const LANGUAGES = { en, de } as const;
export type Language = keyof typeof LANGUAGES;

export const LanguageContext = createContext<Language>("en");

export function useLanguage(): Language {
  return use(LanguageContext);
}

export function useWords(): Words {
  return LANGUAGES[useLanguage()];
}
