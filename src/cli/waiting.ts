// What the commands that wait for people share.

export const EXIT = { yes: 0, no: 1, noAnswer: 2 } as const;

/** Aborts when the process is told to end. */
export function interruption(): AbortSignal {
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupted.abort());
  return interrupted.signal;
}

/** An old yes must not pass for a new one unnoticed. */
export function warnIfEnded(what: string, { state, endedAt }: { state: string; endedAt?: string | null }): void {
  if (!endedAt) return;
  const ending = `${state.toLowerCase()} at ${endedAt}`;
  console.error(
    `Nobody was asked: the key belongs to ${what} that had already ended (${ending}). To ask again, use a new key.`,
  );
}
