import type { Approval, Client } from "../client/index.ts";
import type { Environment } from "../server/settings/reader.ts";
import { SECOND_MS } from "../util/time.ts";
import { SHELL_TOPIC } from "../vocabulary/shell.ts";
import type { ApproverArgument } from "./arguments.ts";
import { assistantClient } from "./person-client.ts";
import { EXIT, interruption, warnIfEnded } from "./waiting.ts";

/** By then the first approvers have been asked. */
const WARN_AFTER_SECONDS = 2;

interface ApproveOptions {
  readonly approver: ApproverArgument[];
  readonly quorum?: number;
  readonly thread: string;
  readonly title?: string;
  readonly topic?: readonly string[];
  readonly detail?: string;
  readonly approveLabel?: string;
  readonly rejectLabel?: string;
  /** Both in milliseconds. */
  readonly expiresIn?: number;
  readonly remindEvery?: number;
  readonly key?: string;
  readonly urgent?: boolean;
  readonly json?: boolean;
}

/** Asks several people, waits, and prints the outcome. Returns the exit code. */
export async function approve(environment: Environment, text: string, options: ApproveOptions): Promise<number> {
  const { approver: approvers, thread: threadKey, topic = [], expiresIn, remindEvery, key, json, ...rest } = options;
  const { client, takesTurns } = assistantClient(environment);
  const interrupted = interruption();
  const started = await client.startApproval({
    ...rest,
    key: key ?? crypto.randomUUID(),
    text,
    approvers,
    threadKey,
    topics: [SHELL_TOPIC, ...topic],
    takesTurns,
    expiresIn: expiresIn && expiresIn / SECOND_MS,
    remindEverySeconds: remindEvery && Math.ceil(remindEvery / SECOND_MS),
  });
  warnIfEnded("an approval", started);

  let approval: Approval;
  try {
    await warnOfUnreachable(client, started, interrupted);
    approval = await client.waitForApproval(started, interrupted);
  } catch (error) {
    if (!interrupted.aborted) throw error;
    // Without a key, no later run could collect the outcome.
    if (!key) await client.withdrawApproval({ id: started.id });
    return EXIT.noAnswer;
  }
  const { state } = approval;
  const isDecided = state === "APPROVED" || state === "REJECTED";
  if (json) console.log(JSON.stringify(approval));
  else if (isDecided) console.log(decisionOf(approval));
  else
    console.error(state === "EXPIRED" ? "The approval expired without enough votes." : "The approval was withdrawn.");
  for (const { name, text: comment } of json ? [] : approval.votes)
    if (comment) console.error(`${name} wrote: ${JSON.stringify(comment)}`);
  if (!isDecided) return EXIT.noAnswer;
  return state === "APPROVED" ? EXIT.yes : EXIT.no;
}

async function warnOfUnreachable(client: Client, { id }: Approval, signal: AbortSignal): Promise<void> {
  // A server that is away just now must not end the wait.
  const approval = await client.approval(id, { waitSeconds: WARN_AFTER_SECONDS, signal }).catch(() => null);
  for (const { personId, unreachable } of approval?.approvers ?? []) {
    if (unreachable && personId)
      console.error(
        `No channel carries the question to ${personId}. They can answer in the portal, and turn a channel on for the thread there.`,
      );
  }
}

function decisionOf({ state, votes }: Approval): string {
  const deciding = votes.filter(({ approved }) => approved === (state === "APPROVED"));
  return `${state.toLowerCase()} by ${deciding.map(({ personId }) => personId ?? "an erased person").join(", ")}`;
}
