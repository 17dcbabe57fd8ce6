import { setTimeout as sleep } from "node:timers/promises";
import { Agent } from "undici";

// The load comes from the same machine, so it is made as cheaply as possible.
const agent = new Agent();

/** Throws unless the answer is a success with no GraphQL errors. */
export async function post(
  origin: string,
  path: string,
  headers: Record<string, string>,
  body: string,
): Promise<string> {
  const request = { origin, path, method: "POST", headers: { "content-type": "application/json", ...headers }, body };
  const response = await agent.request(request);
  const text = await response.body.text();
  if (response.statusCode >= 300 || text.includes('"errors"')) throw new Error(`${response.statusCode} ${text}`);
  return text;
}

/** Returns a function that runs one operation with the given input. */
export function mutation(origin: string, query: string, token = ""): (input: object) => Promise<string> {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return (input) => post(origin, "/graphql", headers, JSON.stringify({ query, variables: { input } }));
}

/** Runs `call` for the numbers below `count`. Each caller takes every `callers`th number, one after another. */
export async function byCallers(callers: number, count: number, call: (number: number) => Promise<unknown>) {
  const caller = async (_, first: number): Promise<void> => {
    for (let number = first; number < count; number += callers) await call(number);
  };
  await Promise.all(Array.from({ length: callers }, caller));
}

export interface Pace {
  readonly streams: number;
  readonly perSecond: number;
}

/** Each stream makes its calls one after another, on a schedule. The streams are spread evenly over each interval. */
export async function atPace(
  { streams, perSecond }: Pace,
  each: number,
  call: (stream: number) => Promise<unknown>,
): Promise<void> {
  const startMs = performance.now();
  await byCallers(streams, streams * each, async (number) => {
    const dueAtMs = startMs + (number * 1000) / (streams * perSecond);
    if (dueAtMs > performance.now()) await sleep(dueAtMs - performance.now());
    await call(number % streams);
  });
}

export async function until(isDone: () => boolean | Promise<boolean>, lookMs = 5): Promise<void> {
  const giveUpAtMs = performance.now() + 120_000;
  while (!(await isDone())) {
    if (performance.now() > giveUpAtMs) throw new Error(`This never became true: ${isDone}`);
    await sleep(lookMs);
  }
}
