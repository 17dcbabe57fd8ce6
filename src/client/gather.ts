import DataLoader from "dataloader";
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

interface Call {
  /** The input as it was at the call, since its caller may change it while it waits. */
  readonly json: string;
  readonly signal: AbortSignal | undefined;
}

/** Sends concurrent calls in one request. Each still has its own result, error and signal, and a lone call waits for nothing. */
export function gathering<Input, Message>(
  execute: Execute,
  { one, many, sizeMax = LIMITS.repliesOfCall }: Gatherable<Input, Message>,
): Gathered<Input, Message> {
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

  /** A call that has no outcome here has had no effect, and must go alone. */
  async function sendTogether(batch: readonly Call[]): Promise<Map<Call, Outcome<Message> | undefined>> {
    const calls = batch.filter(({ signal }) => !signal?.aborted);
    if (calls.length < 2) return new Map();
    const outcomes = await untilAllAbort(calls, (signal) => sendMany(calls, signal)).catch((error: Error) =>
      // An input that does not fit the schema has the request refused before any of it runs. Alone, each gets its due.
      hasCode(error, "BAD_USER_INPUT") ? [] : calls.map(() => error),
    );
    return new Map(calls.map((call, index) => [call, outcomes[index]]));
  }

  /** The requests go one after another, so that calls which were made together keep their order. */
  async function sendAll(calls: readonly Call[]): Promise<Promise<Outcome<Message>>[]> {
    const results: Promise<Outcome<Message>>[] = [];
    let previous: Promise<unknown> = Promise.resolve();
    for (const batch of batchesOf(calls, sizeMax)) {
      const together = previous.then(() => counted(sendTogether(batch)));
      previous = together;
      for (const call of batch) {
        const earlier = previous;
        const result = together.then((outcomes) => outcomes.get(call) ?? earlier.then(() => counted(sendOne(call))));
        results.push(result);
        previous = Promise.all([earlier, result]);
      }
    }
    return results;
  }

  function counted<Result>(request: Promise<Result>): Promise<Result> {
    underWay++;
    return request.finally(() => underWay--);
  }

  const loader = new DataLoader(sendAll, {
    cache: false,
    batchScheduleFn: (dispatch) => (underWay > 0 ? setTimeout(dispatch, GATHER_MS) : queueMicrotask(dispatch)),
  });

  return async (input, signal) => {
    signal?.throwIfAborted();
    const result = await unlessAborted(loader.load({ json: JSON.stringify(input), signal }), signal);
    if (result instanceof Error) throw result;
    return result;
  };
}

function batchesOf(calls: readonly Call[], sizeMax: number): Call[][] {
  const batches: Call[][] = [];
  let characters = 0;
  for (const call of calls) {
    const last = batches.at(-1);
    characters += call.json.length;
    if (last && last.length < sizeMax && characters <= BATCH_CHARACTERS) last.push(call);
    else {
      batches.push([call]);
      characters = call.json.length;
    }
  }
  return batches;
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
