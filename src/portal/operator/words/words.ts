import { useLanguage } from "../../words/words.tsx";
import { de } from "./de.ts";
import { en, type OperatorWords } from "./en.ts";

export function useOperatorWords(): OperatorWords {
  return { en, de }[useLanguage()];
}
