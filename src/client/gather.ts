import type { FormattedExecutionResult } from "graphql";
import { LIMITS } from "../vocabulary/limits.ts";
import type { Document } from "./document.ts";
import { dataOf, errorFrom, hasCode, ThreadcastError } from "./error.ts";
import type { ReplyErrorFieldsFragment } from "./generated/graphql.ts";
import type { Execute } from "./http.ts";

/** How long calls gather while an earlier request is under way. */
const GATHER_MS = 20;
/** A character has three bytes at most. A larger call goes alone, and meets the server's limit alone. */
const BATCH_CHARACTERS = LIMITS.requestBytes / 4;

type Payload<Fields> = Readonly<Record<string, Fields>>;
type Results<Message> = Payload<{
  results: { message: Message | null; error: ReplyErrorFieldsFragment | null; skipped?: boolean }[];
}>;
type Outcome<Message> = Message | Error;

/** A mutation, and its counterpart for many inputs. */
export interface Gatherable<Input, Message> {
  readonly one: Document<Payload<{ message: Message }>, { input: Input }>;
  readonly many: Document<Results<Message>, { inputs: Input | Input[] }>;
  readonly sizeMax?: number;
}

export type Gathered<Input, Message> = (input: Input, signal?: AbortSignal) => Promise<Message>;

interface Call<Message = unknown> {
  /** The input as it was at the call, since its caller may change it while it waits. */
  readonly json: string;
  readonly signal: AbortSignal | undefined;
  settle(outcome: Outcome<Message>): void;
}

/** Sends concurrent calls in one request. Each still has its own result, error and signal, and a lone call waits for nothing. */
export function gathering<Input, Message>(
  execute: Execute,
  { one, many, sizeMax = LIMITS.repliesOfCall }: Gatherable<Input, Message>,
): Gathered<Input, Message> {
  const gathered: Call<Message>[] = [];
  let underWay = 0;

  async function sendOne({ json, signal }: Call): Promise<Outcome<Message>> {
    try {
      signal?.throwIfAborted();
      const result = await execute(one, { input: JSON.parse(json) }, signal);
      return onlyField(dataOf<typeof result.data>(result)).message;
    } catch (error) {
      return error as Error;
    }
  }

  async function sendMany(calls: readonly Call[], signal: AbortSignal): Promise<(Outcome<Message> | undefined)[]> {
    const inputs: Input[] = calls.map(({ json }) => JSON.parse(json));
    const { data, errors } = await execute(many, { inputs }, signal);
    return onlyField(data).results.map(({ message, error, skipped }, index) => {
      if (skipped) return undefined;
      if (!error) return message ?? errorReading(index, errors);
      const { code, field, reason } = error;
      return new ThreadcastError(code, error.message, { field: field ?? undefined, reason: reason ?? undefined });
    });
  }

  /** Returns the calls that have had no effect, and are still to be sent. */
  async function sendTogether(batch: readonly Call<Message>[]): Promise<Call<Message>[]> {
    const calls = batch.filter(({ signal }) => !signal?.aborted);
    if (calls.length < 2) return calls;
    const outcomes = await untilAllAbort(calls, (signal) => sendMany(calls, signal)).catch((error: Error) =>
      // An input that does not fit the schema has the request refused before any of it runs. Alone, each gets its due.
      hasCode(error, "BAD_USER_INPUT") ? [] : calls.map(() => error),
    );
    for (const [index, outcome] of outcomes.entries()) if (outcome) calls[index]?.settle(outcome);
    return calls.filter((_, index) => !outcomes[index]);
  }

  /** The requests go one after another, so that calls which were made together keep their order. */
  async function sendAll(calls: Call<Message>[]): Promise<void> {
    while (calls.length > 0) {
      const batch = calls.splice(0, batchSizeOf(calls, sizeMax));
      const unsent = await counted(sendTogether(batch));
      // A few skipped calls lead the next request, where they neither hold up other threads nor fall behind their own.
      if (calls.length > 0 && unsent.length <= batch.length / 2) calls.unshift(...unsent);
      else for (const call of unsent) call.settle(await counted(sendOne(call)));
    }
  }

  function counted<Result>(request: Promise<Result>): Promise<Result> {
    underWay++;
    return request.finally(() => underWay--);
  }

  function gather(call: Call<Message>): void {
    if (gathered.push(call) > 1) return;
    const send = (): void => void sendAll(gathered.splice(0));
    if (underWay > 0) setTimeout(send, GATHER_MS);
    else queueMicrotask(send);
  }

  return async (input, signal) => {
    signal?.throwIfAborted();
    const outcome = new Promise<Outcome<Message>>((settle) => gather({ json: JSON.stringify(input), signal, settle }));
    const result = await unlessAborted(outcome, signal);
    if (result instanceof Error) throw result;
    return result;
  };
}

/** How many of the first calls fit one request. */
function batchSizeOf(calls: readonly Call[], sizeMax: number): number {
  let [size, characters] = [0, 0];
  for (const { json } of calls) {
    characters += json.length;
    if (size === sizeMax || characters > BATCH_CHARACTERS) break;
    size++;
  }
  return Math.max(size, 1);
}

function onlyField<Fields>(data: Payload<Fields>): Fields {
  return Object.values(data)[0] as Fields;
}

/** The write was made, but its reply could not be read back. The error's path is `[mutation, "results", index, …]`. */
function errorReading(index: number, errors: FormattedExecutionResult["errors"]): Error {
  return errorFrom(errors?.find(({ path }) => path?.[2] === index) ?? { message: "The server gave no result." });
}

/** The signal that `work` gets aborts once nobody wants its result. */
async function untilAllAbort<Result>(
  calls: readonly Call[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const unwanted = new AbortController();
  const check = (): void => {
    if (calls.every(({ signal }) => signal?.aborted)) unwanted.abort();
  };
  for (const { signal } of calls) signal?.addEventListener("abort", check);
  return work(unwanted.signal).finally(() => {
    for (const { signal } of calls) signal?.removeEventListener("abort", check);
  });
}

function unlessAborted<Result>(pending: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return pending;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    pending.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
