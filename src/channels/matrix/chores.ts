import { z } from "zod";
import { backoffMs, type Localized, MINUTE_MS, type ModuleContext, SECOND_MS } from "../kit/index.ts";
import { type Account, type Answer, anyObject, path } from "./account.ts";

// A sync tells of an invitation only once, and joining can fail. So the rooms to join or leave wait in the poll's cursor.

/** People's messages wait meanwhile. A slow join goes on at the homeserver, and its repeat is then quick. */
const TIMEOUT_MS = 5 * SECOND_MS;
const CHORES_AT_ONCE = 10;
const NAMED_WAIT_MS_MAX = 10 * MINUTE_MS;
/** About a day of trying. */
const FAILURES_MAX = 300;

/** The reason for leaving is all that can be said without writing into the room. The reader's language is not known. */
const WHY_LEFT: Localized = {
  en: "I cannot read or write encrypted messages. Create a private room with encryption turned off, and invite me there.",
  de: "Ich kann verschlüsselte Nachrichten weder lesen noch schreiben. Erstelle einen privaten Raum ohne Verschlüsselung und lade mich dorthin ein.",
};

const noteSchema = z.object({ left_at: z.number() });

export const choreSchema = z.object({
  action: z.enum(["join", "leave"]),
  roomId: z.string(),
  failures: z.number().default(0),
  dueAtMs: z.number().default(0),
});

export type Chore = z.output<typeof choreSchema>;

interface Doer {
  readonly account: Account;
  readonly own: string;
  readonly log: ModuleContext["log"];
}

export function choreOf(action: Chore["action"], roomId: string): Chore {
  return choreSchema.parse({ action, roomId });
}

/** Does those that are due, and returns what is left. */
export async function doChores(doer: Doer, chores: readonly Chore[], signal: AbortSignal): Promise<Chore[]> {
  const due = chores.filter(({ dueAtMs }) => dueAtMs <= Date.now()).slice(0, CHORES_AT_ONCE);
  const failed = await Promise.all(due.map((chore) => attempt(doer, chore, signal)));
  return [...chores.filter((chore) => !due.includes(chore)), ...failed.flat()];
}

/** When the assistant last left a room because it was encrypted. The account keeps that, where `doctor` finds it. */
export async function lastLeftAtMs(account: Account, own: string, signal: AbortSignal): Promise<number | undefined> {
  const note = await account.call("GET", noteRouteOf(own), noteSchema, { signal });
  return note.kind === "result" ? note.result.left_at : undefined;
}

async function attempt(doer: Doer, chore: Chore, signal: AbortSignal): Promise<Chore[]> {
  const answer = await perform(doer, chore, signal);
  if (answer.kind === "result") return [];
  const failures = chore.failures + 1;
  doer.log.warn({ action: chore.action, failures, detail: answer.detail }, "could not join or leave a Matrix room");
  // The invitation has been withdrawn, or the assistant is out already.
  if (answer.kind === "addressRefused" || failures >= FAILURES_MAX) return [];
  const named = answer.kind === "busy" ? answer.afterMs : undefined;
  return [{ ...chore, failures, dueAtMs: Date.now() + Math.min(named ?? backoffMs(failures), NAMED_WAIT_MS_MAX) }];
}

async function perform(
  { account, own }: Doer,
  { action, roomId }: Chore,
  signal: AbortSignal,
): Promise<Answer<object>> {
  const request = { timeoutMs: TIMEOUT_MS, signal };
  if (action === "leave")
    await account.call("PUT", noteRouteOf(own), anyObject, { ...request, body: { left_at: Date.now() } });
  const body = action === "leave" ? { reason: Object.values(WHY_LEFT).join(" / ") } : {};
  return account.call("POST", path`/client/v3/rooms/${roomId}/${action}`, anyObject, { ...request, body });
}

function noteRouteOf(own: string): string {
  return path`/client/v3/user/${own}/account_data/threadcast.encrypted_room`;
}
