import { useState, useSyncExternalStore } from "react";

/** How many of the person's actions wait for their answer, and how many have ever ended without a clear one. */
let tally = { underWay: 0, unconfirmed: 0 };
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function add(underWay: number, unconfirmed: number): void {
  tally = { underWay: tally.underWay + underWay, unconfirmed: tally.unconfirmed + unconfirmed };
  for (const listener of listeners) listener();
}

/** Returns the function that ends the action. */
export function beginAction(): (isUnconfirmed: boolean) => void {
  add(1, 0);
  return (isUnconfirmed) => add(-1, Number(isUnconfirmed));
}

/** What may still happen. `hasUnconfirmed` counts only the actions that ended since the component appeared. */
export function useOpenActions(): { isUnderWay: boolean; hasUnconfirmed: boolean } {
  const { underWay, unconfirmed } = useSyncExternalStore(subscribe, () => tally);
  const [earlier] = useState(unconfirmed);
  return { isUnderWay: underWay > 0, hasUnconfirmed: unconfirmed > earlier };
}
