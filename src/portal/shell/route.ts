import { useSyncExternalStore } from "react";

type Route = { page: "home" | "settings" | "questions" } | { page: "thread"; id: string; replyId: string | undefined };
type Sheet = "panel" | "phone";

export const HOME = "#/";
export const SETTINGS = "#/settings";
export const QUESTIONS = "#/questions";
export const OPERATOR = "#/operator";

export function threadHref(id: string, replyId?: string): string {
  return replyId ? `#/threads/${id}/${replyId}` : `#/threads/${id}`;
}

/** The browser reports a change of the fragment as `popstate` too. */
function onNavigate(listener: () => void): () => void {
  window.addEventListener("popstate", listener);
  return () => window.removeEventListener("popstate", listener);
}

export function useHash(): string {
  return useSyncExternalStore(onNavigate, () => location.hash);
}

export function useAsksForOperator(): boolean {
  return useSyncExternalStore(onNavigate, () => location.hash.startsWith(OPERATOR));
}

export function useRoute(): Route {
  const [, page, id, replyId] = useHash().split("/");
  if (page === "threads" && id) return { page: "thread", id: id.toLowerCase(), replyId };
  return { page: page === "settings" || page === "questions" ? page : "home" };
}

/** An open sheet is an entry in the browser's history, so that Back closes the sheet and stays on the page. */
export function useSheet(sheet: Sheet): [open: boolean, setOpen: (open: boolean) => void] {
  const isOpen = (): boolean => history.state?.sheet === sheet;
  const setOpen = (open: boolean): void => {
    if (open === isOpen()) return;
    if (open) history.pushState({ sheet }, "");
    else {
      // Going back takes a moment, and a second press meanwhile must not go back twice.
      history.replaceState(null, "");
      history.back();
    }
    window.dispatchEvent(new PopStateEvent("popstate"));
  };
  return [useSyncExternalStore(onNavigate, isOpen), setOpen];
}
