import { useEffectEvent, useLayoutEffect } from "react";

// While any dialog is open, the browser's history has one entry for it, so that Back closes it and stays on the page.

/** What closes each open dialog. The last one is on top. */
const open: (() => void)[] = [];
/** Going back takes a moment. This is set meanwhile, and is called on arrival. */
let onLeft: (() => void) | null = null;

const hasEntry = (): boolean => history.state?.dialog === true;

function leaveEntry(then: () => void): void {
  if (!onLeft) history.back();
  onLeft = then;
}

function settle(): void {
  if (onLeft) return;
  if (open.length > 0 && !hasEntry()) history.pushState({ ...history.state, dialog: true }, "");
  else if (open.length === 0 && hasEntry()) leaveEntry(settle);
}

window.addEventListener("popstate", () => {
  const arrive = onLeft;
  onLeft = null;
  if (arrive) arrive();
  else if (!hasEntry()) open.at(-1)?.();
});

export function useCloseOnBack(onClose: () => void, isWanted: boolean): void {
  const close = useEffectEvent(onClose);
  useLayoutEffect(() => {
    if (!isWanted) return;
    const entry = (): void => close();
    open.push(entry);
    // A dialog that opens as another closes takes over its entry.
    queueMicrotask(settle);
    return () => {
      open.splice(open.indexOf(entry), 1);
      queueMicrotask(settle);
    };
  }, [isWanted]);
}

/** Puts `href` in the place of the page that lies under the dialogs. */
export function replacePage(href: string): void {
  if (hasEntry()) leaveEntry(() => location.replace(href));
  else location.replace(href);
}
