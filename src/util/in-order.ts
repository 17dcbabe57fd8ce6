export type InOrder = <Result>(key: string, work: () => Promise<Result>) => Promise<Result>;

/** Work with the same key runs in the order of the calls, whatever became of the work before it. Other work runs at once. */
export function inOrderByKey(): InOrder {
  const lastOfKey = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const running = (lastOfKey.get(key)?.then(work, work) ?? work()).finally(() => {
      if (lastOfKey.get(key) === running) lastOfKey.delete(key);
    });
    lastOfKey.set(key, running);
    return running;
  };
}
