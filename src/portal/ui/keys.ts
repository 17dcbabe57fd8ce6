import type { KeyboardEvent } from "react";

/** A phone's keyboard has no Shift+Enter, so there Enter starts a new line and the button sends. */
export function enterSends(): boolean {
  return !matchMedia("(pointer: coarse)").matches;
}

/** Enter sends, and Shift+Enter starts a new line. Ctrl+Enter sends on every device. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  if (!enterSends() && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
