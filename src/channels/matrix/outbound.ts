import { randomUUID } from "node:crypto";
import {
  type Destination,
  type Outbound,
  SECOND_MS,
  type SendError,
  type SendOutcome,
  truncate,
} from "../kit/index.ts";
import { type Account, type Answer, anyObject, asNotSent, path } from "./account.ts";
import { CHOICES, isRedacted, KEY } from "./events.ts";
import { upload } from "./files.ts";
import { readEvent, readOwnRelations } from "./history.ts";
import { type Choice, choicesOf } from "./reactions.ts";
import { isGroup, readGroup, readRoom, roomIdOf, whyNotPersonal } from "./rooms.ts";

const TYPING_MS = 5 * SECOND_MS;
/** Reactions follow a message that has gone already, so they may not keep its outcome waiting for long. */
const REACTIONS_MS = 5 * SECOND_MS;
/** Only an app that knows no edits shows an edit's own body. */
const FALLBACK_CHARACTERS = 300;
/** With this empty list, no name and no `@room` in the text notifies anybody. */
const NO_MENTIONS = { "m.mentions": {} };

export async function send(account: Account, outbound: Outbound, signal: AbortSignal): Promise<SendOutcome> {
  const { key, to, files: [file] = [], buttons = [] } = outbound;
  let refusal = await checkRoom(account, to, signal);
  if (refusal) return refusal;
  let content = textOf(outbound);
  if (file) {
    const uploaded = await upload(account, file, signal);
    if (uploaded.kind !== "result") return uploaded;
    content = uploaded.result;
    // An upload can take minutes, in which the room may have changed.
    refusal = await checkRoom(account, to, signal);
    if (refusal) return refusal;
  }

  const choices = choicesOf(buttons);
  const message = {
    ...content,
    ...marksOf(outbound),
    ...threadOf(to),
    ...(choices.length > 0 && { [CHOICES]: choices }),
  };
  const sent = await account.put(path`/client/v3/rooms/${roomIdOf(to)}/send/m.room.message/${key}`, message, signal);
  if (sent.kind !== "result") return sent;
  if (choices.length > 0) await offerReactions(account, outbound, sent.result, choices, briefly(signal));
  return { kind: "accepted", providerId: sent.result };
}

export async function edit(
  account: Account,
  id: string,
  outbound: Outbound,
  signal: AbortSignal,
): Promise<SendOutcome> {
  const { to, part, hadButtons } = outbound;
  const roomId = roomIdOf(to);
  const [refusal, original] = await Promise.all([
    checkRoom(account, to, signal),
    readEvent(account, roomId, id, signal),
  ]);
  if (refusal) return refusal;
  if (original.kind !== "result") return asNotSent(original);
  // The homeserver would take the edit, and no app would show it.
  if (isRedacted(original.result)) return { kind: "messageRefused", detail: "The message has been deleted" };

  const content = {
    msgtype: "m.text",
    body: `* ${truncate(part.plain, FALLBACK_CHARACTERS)}`,
    "m.new_content": { ...textOf(outbound), ...NO_MENTIONS },
    "m.relates_to": { rel_type: "m.replace", event_id: id },
    ...marksOf(outbound),
  };
  // A draft has one key for all its edits, and a repeated edit does no harm, so each is a transaction of its own.
  const sent = await account.put(path`/client/v3/rooms/${roomId}/send/m.room.message/${randomUUID()}`, content, signal);
  if (sent.kind !== "result") return sent;
  if (hadButtons) await withdrawReactions(account, roomId, id, briefly(signal));
  return { kind: "accepted", providerId: id };
}

/** A redaction leaves a message's edits readable, so they go first. A repeat takes up what is left. */
export async function remove(account: Account, id: string, to: Destination, signal: AbortSignal): Promise<SendOutcome> {
  const roomId = roomIdOf(to);
  const done = { kind: "accepted", providerId: id } as const;
  const edits = await readOwnRelations(account, { roomId, id, type: "m.replace" }, signal);
  if (edits.kind !== "result") return edits.detail.startsWith("M_NOT_FOUND") ? done : asNotSent(edits);
  const redacted = await redactEach(account, roomId, [...edits.result, id], signal);
  return redacted.kind === "result" ? done : redacted;
}

export async function showTyping(account: Account, to: Destination, signal: AbortSignal): Promise<SendOutcome> {
  const own = await account.userId(signal);
  if (own.kind !== "result") return asNotSent(own);
  const route = path`/client/v3/rooms/${roomIdOf(to)}/typing/${own.result}`;
  const answer = await account.call("PUT", route, anyObject, { body: { typing: true, timeout: TYPING_MS }, signal });
  return answer.kind === "result" ? { kind: "accepted", providerId: null } : answer;
}

/**
 * Why nothing may be written to this chat now. The homeserver would take plain text for an encrypted room, or for one that
 * the person has left. It is asked each time, since the sync may be behind, and runs on one replica only.
 */
async function checkRoom(account: Account, to: Destination, signal: AbortSignal): Promise<SendError | null> {
  const own = await account.userId(signal);
  if (own.kind !== "result") return asNotSent(own);
  const room = await (isGroup(to) ? readGroup : readRoom)(account, roomIdOf(to), signal);
  if (room.kind !== "result") return asNotSent(room);
  if (room.result.isEncrypted) return { kind: "addressRefused", detail: "The room is encrypted" };
  const detail = isGroup(to) ? null : whyNotPersonal(room.result, own.result, to.address);
  return detail === null ? null : { kind: "addressRefused", detail };
}

function textOf({ part, withMarkup }: Outbound): object {
  const html = { format: "org.matrix.custom.html", formatted_body: part.text };
  return { msgtype: "m.text", body: part.plain, ...(withMarkup && html) };
}

function marksOf({ key, reply }: Outbound): object {
  return { ...NO_MENTIONS, ...(reply && { [KEY]: key }) };
}

function threadOf({ branch }: Destination): object | undefined {
  if (branch === null) return undefined;
  const root = { event_id: branch };
  return { "m.relates_to": { rel_type: "m.thread", ...root, is_falling_back: true, "m.in_reply_to": root } };
}

/** All choices or none, since a part of them would favour those. The person can add the reaction themselves either way. */
async function offerReactions(
  account: Account,
  { key, to }: Outbound,
  id: string,
  choices: readonly Choice[],
  signal: AbortSignal,
): Promise<void> {
  if (!account.allowance.hasRoomFor("reactions", choices.length)) return;
  for (const [index, { reaction }] of choices.entries()) {
    const route = path`/client/v3/rooms/${roomIdOf(to)}/send/m.reaction/${`${key}.${index}`}`;
    const content = { "m.relates_to": { rel_type: "m.annotation", event_id: id, key: reaction } };
    if ((await account.put(route, content, signal)).kind !== "result") return;
  }
}

/** One that stays does no harm: a press on it is told that the question has ended. */
async function withdrawReactions(account: Account, roomId: string, id: string, signal: AbortSignal): Promise<void> {
  const offered = await readOwnRelations(account, { roomId, id, type: "m.annotation" }, signal);
  if (offered.kind === "result" && account.allowance.hasRoomFor("reactions", offered.result.length))
    await redactEach(account, roomId, offered.result, signal);
}

async function redactEach(
  account: Account,
  roomId: string,
  ids: readonly string[],
  signal: AbortSignal,
): Promise<Answer<null>> {
  for (const id of ids) {
    // The event's id is the transaction's too, so that a repeat adds nothing.
    const answer = await account.put(path`/client/v3/rooms/${roomId}/redact/${id}/${id}`, {}, signal);
    if (answer.kind !== "result") return answer;
  }
  return { kind: "result", result: null };
}

function briefly(signal: AbortSignal): AbortSignal {
  return AbortSignal.any([signal, AbortSignal.timeout(REACTIONS_MS)]);
}
