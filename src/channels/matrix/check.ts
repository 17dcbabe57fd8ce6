import { z } from "zod";
import { DAY_MS } from "../kit/index.ts";
import type { Account } from "./account.ts";
import { lastLeftAtMs } from "./chores.ts";

const RECENT_MS = 7 * DAY_MS;

const keysSchema = z.object({ device_keys: z.record(z.string(), z.record(z.string(), z.unknown())) });

export async function check(account: Account, signal: AbortSignal): Promise<string[]> {
  const answer = await account.whoAmI(signal);
  if (answer.kind === "result") return [];
  if (answer.kind === "credentialsRefused")
    return [`The homeserver refused the token (${answer.detail}). Log in again, and set MATRIX_ACCESS_TOKEN.`];
  return [
    `No homeserver answers (${answer.detail}). Check the network, and that MATRIX_HOMESERVER_URL is the address of ` +
      "the client API, without /_matrix. It often differs from the server's name in user ids.",
  ];
}

/** Finds what has kept people out, or will: encryption. */
export async function warnings(account: Account, signal: AbortSignal): Promise<string[]> {
  const own = await account.userId(signal);
  if (own.kind !== "result") return [];
  const body = { device_keys: { [own.result]: [] } };
  const keys = await account.call("POST", "/client/v3/keys/query", keysSchema, { body, signal });
  const leftAtMs = await lastLeftAtMs(account, own.result, signal);
  const found: string[] = [];
  if (keys.kind === "result" && Object.keys(keys.result.device_keys[own.result] ?? {}).length > 0)
    found.push(
      "The account has encryption keys, so apps will encrypt new chats with it, and threadcast cannot use those. " +
        "Sign out its sessions in Element and other apps, and get MATRIX_ACCESS_TOKEN from a plain login.",
    );
  if (leftAtMs !== undefined && Date.now() - leftAtMs < RECENT_MS)
    found.push(
      `The assistant left an encrypted room on ${new Date(leftAtMs).toISOString().slice(0, 10)}, since threadcast ` +
        "cannot read or write there. People need a room without encryption, which the homeserver must allow.",
    );
  return found;
}
