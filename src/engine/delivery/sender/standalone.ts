import assert from "node:assert";
import { randomInt, randomUUID } from "node:crypto";
import { sql } from "kysely";
import { isTransientDbError } from "../../../db/database.ts";
import type { Operation } from "../../../db/json-columns.ts";
import { fromNow, NOW } from "../../../db/sql.ts";
import { lookup, statement } from "../../../db/statements.ts";
import { pause } from "../../../util/wakeup.ts";
import type { Tx } from "../../core.ts";
import { lockPerson } from "../../transactions/locks.ts";
import { backoffEnd, recordChatSuccess } from "../backoff.ts";
import { standaloneOf } from "../due.ts";
import { planApprovalEnding } from "./approval-endings.ts";
import type { ChatClaim } from "./chat-claim.ts";
import { planClosing } from "./closings.ts";
import { ROW_LOCK_RETRY_MS, type SenderContext } from "./context.ts";
import { planDraft, wakeAfter } from "./drafts.ts";
import { settleStandalone } from "./endings.ts";
import { planNotice } from "./notices.ts";
import type { CallPlan, Plan, Standalone } from "./plan.ts";
import { planReminder } from "./reminders.ts";
import type { Attempt, DueMessage } from "./send.ts";

/** A range, so that the same drafts do not meet again and again. */
const GIVING_WAY_MS = [500, 1500] as const;

const readNext = lookup<Pick<ChatClaim, "id">, Standalone>(
  { id: "bigint" },
  sql`select *, ${backoffEnd(sql`outbound.channel_id`, sql`outbound.chat`)} as backoff_end,
      (select needs_ping from chat_backoff where channel_id = outbound.channel_id and chat = outbound.chat) as needs_ping,
      (select revision from catalog_revision) as catalog_revision
    from ${standaloneOf(sql`item.id`)} where due_at <= ${NOW}
    order by case when purpose = 'DRAFT' then due_at end nulls first, created_at limit 1`,
);

type AttemptRef = Pick<Attempt, "key" | "token">;

// `startAttempt` and `remove` run on the pool and skip a locked row, so that no chat holds up the others of its batch.

const startAttempt = statement<AttemptRef & { operation?: Operation }>(
  { key: "text", token: "uuid", operation: "jsonb" },
  (item) => sql`
    with ${item} update outbound set state = 'SENDING', attempt_token = token, attempted_at = ${NOW},
      -- An edit leaves a draft where it stands in the chat.
      position = case when provider_id is null then nextval('chat_position') else position end,
      operation = coalesce(item.operation, outbound.operation)
    from item where outbound.key = (select key from outbound where key = item.key for no key update skip locked)
      and state = 'QUEUED'
    returning index`,
);

const endAcceptedAttempt = statement<AttemptRef>(
  { key: "text", token: "uuid" },
  (item) => sql`
    with ${item} update outbound set state = 'QUEUED', attempt_token = null, unknown_at = null, operation = null
    from item where outbound.key = item.key and attempt_token = token
    returning index`,
);

const remove = statement<Pick<Standalone, "key">>(
  { key: "text" },
  (item) => sql`
    with ${item} delete from outbound using item
    where outbound.key = (select key from outbound where key = item.key for update skip locked)
    returning index`,
);

/** The claimed chat's next due message that belongs to no delivery. */
export async function loadStandalone({ core }: SenderContext, claim: ChatClaim): Promise<Standalone | undefined> {
  return (await readNext(core.db, claim))[0];
}

export function dueStandalone(context: SenderContext, claim: ChatClaim, message: Standalone): DueMessage {
  const { key, ownerId, attemptToken, unknownAt, needsPing } = message;
  return {
    key,
    ownerId,
    attemptToken,
    unknownAt,
    needsPing: needsPing ?? false,
    async decide() {
      const plan = await planOrSettle(context, claim, message);
      if (!plan) return "readAgain";
      const turn = await context.paceOf(claim.channelId).waitForTurn(claim);
      return turn === "none" || claim.ending.aborted ? "release" : attemptAt(context, claim, message, plan);
    },
  };
}

/** Undefined if the message needs no call now. It has then been put off, given up or removed. */
async function planOrSettle(
  context: SenderContext,
  claim: ChatClaim,
  message: Standalone,
): Promise<CallPlan | undefined> {
  const { db, catalog, log } = context.core;
  const { key, ownerId, channelId, remindsOf, operation } = message;
  const queued = updateQueued(context, message);
  async function giveUp(detail: string | null, state: "FAILED" | "UNCONFIRMED" = "FAILED"): Promise<undefined> {
    await context.transact(claim, async (tx) => {
      if (ownerId) await lockPerson(tx, ownerId);
      await settleStandalone(tx, message, { state, detail });
    });
  }

  if (message.backoffEnd) return void (await queued.set({ dueAt: message.backoffEnd }).execute());
  const channel = (await catalog.atRevision(db, message.catalogRevision)).find(channelId);
  // A draft is still taken out of its chat after the channel is switched off.
  if (!channel?.transport || !(channel.enabled || message.draft)) return giveUp("The channel is switched off");
  const { transport } = channel;

  let plan: Plan;
  try {
    if (message.draft) plan = await planDraft(context.core, message, channel, transport);
    else if (remindsOf) plan = await planReminder(context.core, { message, remindsOf, transport });
    else if (operation?.type === "closing")
      plan = await planClosing(context, claim, { message, closing: operation, transport });
    else if (operation?.type === "approvalEnding")
      plan = await planApprovalEnding(context.core, { message, ending: operation, transport });
    else plan = planNotice(message, operation ?? assert.fail("a queued message has an operation"), transport);
  } catch (err) {
    if (isTransientDbError(err)) throw err;
    log.error({ err, key, channel: channelId }, "a message could not be rendered");
    return giveUp("The message could not be rendered");
  }
  // Drafts and typing come again and again, so they take only the turns that no other message wants.
  const givesWay = message.draft && plan.kind === "call" && plan.call.operation.type !== "delete";
  if (givesWay && !(await context.paceOf(channelId).takeFreeTurn(claim)))
    plan = { kind: "wait", delayMs: randomInt(...GIVING_WAY_MS) };
  if (plan.kind === "call") return plan;
  if (plan.kind === "unconfirmed") return giveUp(message.detail, "UNCONFIRMED");
  if (plan.kind === "wait") {
    await queued.set({ dueAt: fromNow(plan.delayMs) }).execute();
    wakeAfter(context.core, plan.delayMs);
  } else if ((await remove(db, message)).length === 0) await pause(ROW_LOCK_RETRY_MS, claim.ending);
  return undefined;
}

function attemptAt(
  context: SenderContext,
  claim: ChatClaim,
  message: Standalone,
  { call, onAccepted }: CallPlan,
): Attempt {
  const { key, ownerId, channelId, chat } = message;
  const token = randomUUID();
  const healsChat = message.needsPing !== null && call.operation.type === "post";
  return {
    key,
    token,
    transport: call.transport,
    to: call.to,
    call,
    async abandon() {
      if (!message.draft) {
        return context.transact(claim, async (tx) => {
          if (ownerId) await lockPerson(tx, ownerId);
          await settleStandalone(tx, message, { state: "UNCONFIRMED", detail: message.detail });
        });
      }
      // A draft goes on. Its post may be in the chat with no known id, so only typing follows.
      const draft = sql<Standalone["draft"]>`draft || '{"isTypingOnly": true}'`;
      await updateQueued(context, message).set({ draft, unknownAt: null, operation: null }).execute();
    },
    async recordStart() {
      const operation = operationToStore(message, call.operation);
      const [started] = await startAttempt(context.core.db, { key, token, operation });
      if (!started) await pause(ROW_LOCK_RETRY_MS, claim.ending);
      return started !== undefined;
    },
    async recordAccepted(accepted) {
      async function record(tx: Tx): Promise<void> {
        if (healsChat && ownerId) await lockPerson(tx, ownerId);
        if ((await endAcceptedAttempt(tx.db, { key, token })).length === 0) return;
        await onAccepted(tx, accepted);
        if (healsChat) await recordChatSuccess(tx, { ownerId, channelId, chat });
      }
      await context.transact(claim, record, { mayShare: message.draft !== null && !healsChat });
      return "readAgain";
    },
  };
}

function updateQueued({ core }: SenderContext, { key }: Standalone) {
  return core.db.updateTable("outbound").where((where) => where.and({ key, state: "QUEUED" }));
}

/** What the next claimant must know of a call if this replica dies during the call. Undefined if the row says enough. */
function operationToStore({ draft, remindsOf, operation: stored }: Standalone, call: Operation): Operation | undefined {
  if (draft || remindsOf) return call.type === "post" || call.type === "delete" ? call : undefined;
  return stored?.type === "closing" ? { ...stored, isPost: call.type === "post" } : undefined;
}
