import { retryWhileDbDown } from "../../src/db/retry.ts";
import type { Access } from "../../src/engine/access/access.ts";
import { notFound } from "../../src/engine/api-errors.ts";
import type { Core } from "../../src/engine/core.ts";
import { SECOND_MS } from "../../src/util/time.ts";
import { Wakeup } from "../../src/util/wakeup.ts";
import type { SchemaTypes } from "../builder.ts";
import { accessOf, type Context } from "../context.ts";
import { between, id as ownId, parse } from "../input.ts";

/** Under the minute after which many clients and proxies give up on a request. */
export const WAIT_SECONDS_MAX = 50;

interface Stateful {
  readonly state: string;
}

/** What is OPEN at first and ends once: a question or an approval. */
export interface Followed<Value extends Stateful> {
  /** Also the topic of the hint that says it may have ended. */
  readonly name: "question" | "approval";
  read(core: Core, access: Access, id: string): Promise<Value | undefined>;
}

export function waitArgs(arg: PothosSchemaTypes.QueryFieldBuilder<SchemaTypes, unknown>["arg"]) {
  return {
    id: arg.id({ description: "Its id." }),
    waitSeconds: arg.int({
      required: false,
      defaultValue: 0,
      description: `How long to wait for it to end, up to ${WAIT_SECONDS_MAX}. It is returned OPEN if the time runs out.`,
    }),
  };
}

/** Emits it now and, if it is open, once more when it has ended. */
export async function followUntilEnded<Value extends Stateful>(
  context: Context,
  followed: Followed<Value>,
  args: { id: string },
): Promise<AsyncIterable<Value>> {
  const { id } = parse({ id: ownId }, args);
  const first = await followed.read(context.core, accessOf(context), id);
  if (!first) throw notFound(followed.name);
  return context.subscriptions.open(context, followed.name, async function* (signal) {
    yield first;
    if (first.state !== "OPEN") return;
    const last = await readOnceEnded(context, followed, id, signal);
    if (!last) throw notFound(followed.name);
    if (!signal.aborted) yield last;
  });
}

/** Gives it once it has ended, or as it is after the wait. Like a subscription, a wait ends with its token or replica. */
export async function waitUntilEnded<Value extends Stateful>(
  context: Context,
  followed: Followed<Value>,
  args: { id: string; waitSeconds?: number | null },
): Promise<Value | undefined> {
  const { id, waitSeconds } = parse({ waitSeconds: between(0, WAIT_SECONDS_MAX).nullish(), id: ownId }, args);
  if (!waitSeconds) return followed.read(context.core, accessOf(context), id);
  const wait = context.subscriptions.open(context, followed.name, async function* (signal) {
    yield await readOnceEnded(context, followed, id, signal, performance.now() + waitSeconds * SECOND_MS);
  });
  for await (const value of wait) return value;
  return undefined;
}

async function readOnceEnded<Value extends Stateful>(
  context: Context,
  { name, read }: Followed<Value>,
  id: string,
  signal: AbortSignal,
  untilMs = Number.POSITIVE_INFINITY,
): Promise<Value | undefined> {
  const { core } = context;
  const wakeup = new Wakeup();
  core.hints.until(signal, [name, id], wakeup.ring);
  for (;;) {
    const value = await retryWhileDbDown(signal, () => read(core, accessOf(context), id));
    if (value?.state !== "OPEN" || signal.aborted || performance.now() >= untilMs) return value;
    await wakeup.wait(signal, untilMs - performance.now());
  }
}
