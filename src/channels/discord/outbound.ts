import { hash } from "node:crypto";
import { z } from "zod";
import {
  type Button,
  type ButtonSupport,
  type Destination,
  multipartBody,
  type Outbound,
  type SendOutcome,
} from "../kit/index.ts";
import type { Answer, Api } from "./api.ts";
import { UNKNOWN_MESSAGE } from "./outcomes.ts";
import { snowflake } from "./snowflake.ts";

const NO_PREVIEWS = 1 << 2;
export const SILENT = 1 << 12;
const NONCE_LENGTH = 25;
const [ROW, BUTTON, GREY] = [1, 2, 2];
const BUTTONS_IN_ROW = 5;
const ROWS_MAX = 5;
const LABEL_LENGTH_MAX = 80;

const sentSchema = z.object({ id: snowflake });

export const BUTTON_SUPPORT: ButtonSupport = {
  fit: (_part, buttons) =>
    buttons.length <= BUTTONS_IN_ROW * ROWS_MAX && buttons.every(({ label }) => label.length <= LABEL_LENGTH_MAX),
};

export async function send(api: Api, outbound: Outbound, signal: AbortSignal): Promise<SendOutcome> {
  const { key, to, silent, files: [file] = [] } = outbound;
  const message = {
    ...contentOf(outbound),
    flags: NO_PREVIEWS | (silent ? SILENT : 0),
    // Discord answers a repeat with the first message, and makes no second.
    nonce: hash("sha256", key, "base64url").slice(0, NONCE_LENGTH),
    enforce_nonce: true,
  };
  const body = file ? multipartBody({ payload_json: JSON.stringify(message) }, "files[0]", file) : message;
  const answer = await api.call("POST", `/channels/${to.chat}/messages`, body, signal);
  // An earlier attempt arrived, and its message has been deleted since.
  if (isGone(answer)) return { kind: "accepted", providerId: null };
  return file && answer.kind === "messageRefused" ? { kind: "fileRefused", detail: answer.detail } : outcomeOf(answer);
}

export async function edit(api: Api, id: string, outbound: Outbound, signal: AbortSignal): Promise<SendOutcome> {
  return outcomeOf(
    await api.call("PATCH", `/channels/${outbound.to.chat}/messages/${id}`, contentOf(outbound), signal),
  );
}

export async function remove(api: Api, id: string, to: Destination, signal: AbortSignal): Promise<SendOutcome> {
  const answer = await api.call("DELETE", `/channels/${to.chat}/messages/${id}`, undefined, signal);
  return answer.kind === "ok" || isGone(answer) ? { kind: "accepted", providerId: id } : outcomeOf(answer);
}

export async function showTyping(api: Api, to: Destination, signal: AbortSignal): Promise<SendOutcome> {
  return outcomeOf(await api.call("POST", `/channels/${to.chat}/typing`, undefined, signal));
}

export function textOf({ part, withMarkup }: Outbound): string {
  return withMarkup ? part.text : part.plain;
}

/** An edit pings too unless it says otherwise, and an empty list takes its message's buttons away. */
function contentOf(outbound: Outbound): object {
  return { content: textOf(outbound), allowed_mentions: { parse: [] }, components: rowsOf(outbound.buttons ?? []) };
}

function rowsOf(buttons: readonly Button[]): object[] {
  const all = buttons.map(({ id, label }) => ({ type: BUTTON, style: GREY, custom_id: id, label }));
  return Array.from({ length: Math.ceil(all.length / BUTTONS_IN_ROW) }, (_, row) => ({
    type: ROW,
    components: all.slice(row * BUTTONS_IN_ROW, (row + 1) * BUTTONS_IN_ROW),
  }));
}

function isGone(answer: Answer): boolean {
  return answer.kind !== "ok" && answer.code === UNKNOWN_MESSAGE;
}

function outcomeOf(answer: Answer): SendOutcome {
  if (answer.kind !== "ok") return answer;
  return { kind: "accepted", providerId: sentSchema.safeParse(answer.json).data?.id ?? null };
}
