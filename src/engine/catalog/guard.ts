import { z } from "zod";
import type { Outbound, Transport } from "../../channels/kit/channel.ts";
import { type ProxySettings, throughProxy } from "../../channels/kit/provider-agent.ts";
import type { Log } from "../../telemetry/log.ts";
import { MINUTE_MS, SECOND_MS } from "../../util/time.ts";
import * as returns from "./returns.ts";

// Every call into a module passes through here, so that a faulty module harms no channel but its own.

const CALL_TIMEOUT_MS = MINUTE_MS;
/** A large file on a slow line, and then the provider's own work on it. */
const UPLOAD_TIMEOUT_MS = 30 * MINUTE_MS;
/** A person is waiting for their code, or the process for its end. */
const BRIEF_TIMEOUT_MS = 10 * SECOND_MS;
/** After its signal, a call has this long to say whether it had sent anything. */
const ABORT_GRACE_MS = 2 * SECOND_MS;

const TRAITS = z.object({
  receiptsNameKey: z.boolean().optional(),
  looksUpByText: z.boolean().optional(),
  idempotentForMs: z.union([z.number().positive(), z.literal(Number.POSITIVE_INFINITY)]).optional(),
  sendsPerSecond: z.number().positive().optional(),
  timeoutMs: z.number().positive().max(UPLOAD_TIMEOUT_MS).optional(),
});

type Method = Exclude<keyof Transport, keyof typeof TRAITS.shape>;

interface Rule {
  readonly returns: z.ZodType;
  /** How long its promise may take: a time, the module's own limit, or until its signal. Absent where it returns at once. */
  readonly waits?: number | "timeout" | "signal";
  /** What stands in for the result of a call that failed. Without it, the failure is thrown on. */
  readonly instead?: (args: unknown[]) => unknown;
  /** Its caller expects it to throw, and logs that with the channel. */
  readonly mayThrow?: boolean;
}

const none = (): null => null;
const failedCheck = (): string[] => ["The channel's module failed while it was checking. The log says how."];
/** The sender reads the outcome, as it reads a gateway's. */
const SENDS: Rule = { returns: z.unknown(), waits: "timeout", mayThrow: true };
const READS: Rule = { returns: returns.batch, waits: "signal", mayThrow: true };

const RULES: Readonly<Record<Method, Rule>> = {
  render: { returns: returns.parts },
  spellCommands: { returns: z.string(), instead: ([notice]) => notice },
  wordsAddedTo: { returns: returns.texts.nullable(), instead: none },
  files: { returns: returns.fileSupport, instead: none },
  buttons: { returns: returns.buttonSupport, instead: none },
  drafting: { returns: returns.drafting, instead: none },
  canEdit: { returns: z.boolean(), instead: () => false },
  send: SENDS,
  edit: SENDS,
  remove: SENDS,
  preview: SENDS,
  showTyping: SENDS,
  askToReopen: SENDS,
  lookUp: { returns: z.object({ kind: z.literal("accepted") }).nullable(), waits: "timeout" },
  ping: { returns: z.boolean(), waits: "timeout" },
  receive: { returns: returns.webhookResult, waits: "timeout" },
  poll: READS,
  catchUp: READS,
  download: { returns: returns.download, waits: "signal" },
  linkUrl: { returns: returns.linkUrl, waits: BRIEF_TIMEOUT_MS, instead: none },
  checkDevice: { returns: returns.subscriptionProblem },
  deviceKey: { returns: z.string(), waits: BRIEF_TIMEOUT_MS },
  check: { returns: returns.texts, waits: "timeout", instead: failedCheck },
  warnings: { returns: returns.texts, waits: "timeout", instead: failedCheck },
  close: { returns: z.unknown(), waits: BRIEF_TIMEOUT_MS, instead: none },
};

const METHODS = Object.keys(RULES) as Method[];

const TRANSPORT = TRAITS.extend({
  ...Object.fromEntries(METHODS.map((name) => [name, returns.callable.optional()])),
  render: returns.callable,
  send: returns.callable,
});

/** The same transport, with every call checked, bounded in time and sent through the proxy. Throws if it is malformed. */
export function guardTransport(given: unknown, log: Log, proxy: ProxySettings): Transport {
  const transport = assertShape(TRANSPORT, given, "its transport") as Transport;
  const traits = TRAITS.parse(transport);

  function guard(name: Method): (...args: unknown[]) => unknown {
    const { returns: shape, waits, instead, mayThrow } = RULES[name];
    const call = (args: unknown[]): unknown =>
      throughProxy(proxy, () => Reflect.apply(transport[name] as () => unknown, transport, args));
    const checked = (result: unknown): unknown => assertShape(shape, result, `the result of ${name}`);
    const failed = (err: unknown, args: unknown[]): unknown => {
      if (!mayThrow) log.error({ err, member: name }, "a channel's module failed");
      if (instead) return instead(args);
      throw err;
    };
    if (waits === undefined)
      return (...args) => {
        try {
          return checked(withoutPromise(call(args)));
        } catch (err) {
          return failed(err, args);
        }
      };
    return async (...args) => {
      const ownMs = args.some(carriesFiles) ? UPLOAD_TIMEOUT_MS : (traits.timeoutMs ?? CALL_TIMEOUT_MS);
      try {
        return checked(await bounded(call, args, waits === "timeout" ? ownMs : waits));
      } catch (err) {
        return failed(err, args);
      }
    };
  }

  const methods = METHODS.filter((name) => transport[name]).map((name) => [name, guard(name)]);
  return { ...traits, ...Object.fromEntries(methods) };
}

/** Returns the value as it is. The error names what is wrong with it, and repeats nothing of it. */
export function assertShape(schema: z.ZodType, value: unknown, subject: string): unknown {
  const { error } = schema.safeParse(value);
  if (!error) return value;
  const faults = error.issues.slice(0, 5).map(({ path, message }) => [path.join("."), message].filter(Boolean));
  throw new Error(`${subject} is malformed (${faults.map((fault) => fault.join(": ")).join("; ")})`);
}

/** A promise where none belongs is refused. Nobody waits for it, so its rejection would end the process. */
function withoutPromise(result: unknown): unknown {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new Error("It returned a promise, and must return at once");
}

function carriesFiles(arg: unknown): boolean {
  return Boolean((arg as Partial<Outbound> | null)?.files?.length);
}

/** Gives up on a call that outlasts its time or ignores its signal. A call that is out of time is told so by its signal. */
async function bounded(
  call: (args: unknown[]) => unknown,
  args: unknown[],
  limit: number | "signal",
): Promise<unknown> {
  const signal = args.find((arg) => arg instanceof AbortSignal);
  const own = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let abort = (): void => {};
  const givenUp = new Promise<never>((_resolve, reject) => {
    abort = () => {
      clearTimeout(timer);
      timer = setTimeout(() => reject(new Error("It did not return in time")), signal ? ABORT_GRACE_MS : 0);
      own.abort(signal?.reason);
    };
  });
  if (limit !== "signal") timer = setTimeout(abort, limit);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  try {
    // A socket or a file's bytes outlive the call that opened them, so such a call keeps its caller's signal.
    const passed = limit === "signal" ? args : args.map((arg) => (signal && arg === signal ? own.signal : arg));
    return await Promise.race([call(passed), givenUp]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}
