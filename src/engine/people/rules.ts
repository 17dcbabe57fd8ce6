import { sql } from "kysely";
import { v7 as newId } from "uuid";
import type { Row } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { labelIn } from "../../language/labels.ts";
import { wordingFor } from "../../language/speak.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import { conflict, exceeded, notFound } from "../api-errors.ts";
import type { CatalogSnapshot } from "../catalog/snapshot.ts";
import type { Core, Tx } from "../core.ts";
import { loadStates } from "../delivery/load-state.ts";
import { IS_WAITING } from "../delivery/waiting.ts";
import { isOwedDelivery } from "../push/push-set.ts";
import { parseTopic, problemOf, TOPIC_KINDS } from "../push/topics.ts";
import { changePerson } from "./people.ts";

type Rule = Row<"rule">;

/** A rule that exists already, in any spelling, is returned as it is. */
export function createRule(core: Core, ownerId: string, input: { topic: string; channel: string }): Promise<Rule> {
  return changePerson(core, ownerId, (tx) => addRule(tx, ownerId, input));
}

/** The caller holds the person's lock. */
export async function addRule(tx: Tx, ownerId: string, input: { topic: string; channel: string }): Promise<Rule> {
  const { id: channelId } = (await tx.catalog.fresh(tx.db)).namedBesidesPortal(input.channel);
  const topicKey = parseTopic(input.topic).key;
  const rules = await rulesOf(tx, ownerId);
  const existing = rules.find((rule) => rule.channelId === channelId && rule.topicKey === topicKey);
  if (existing) return existing;
  if (rules.length >= LIMITS.rulesOfPerson) {
    throw exceeded(`A person can have ${LIMITS.rulesOfPerson} rules at most.`);
  }
  return tx.db
    .insertInto("rule")
    .values({ id: newId(), ownerId, channelId, topic: input.topic, topicKey, changedAt: NOW })
    .returningAll()
    .executeTakeFirstOrThrow();
}

interface RuleChange {
  readonly id: string;
  readonly topic?: string | null;
  readonly channel?: string | null;
}

export function updateRule(core: Core, ownerId: string, change: RuleChange): Promise<Rule> {
  return changePerson(core, ownerId, async (tx) => {
    const rules = await rulesOf(tx, ownerId);
    const rule = rules.find(({ id }) => id === change.id);
    if (!rule) throw notFound("rule");
    const topic = change.topic ?? rule.topic;
    const topicKey = parseTopic(topic).key;
    const channelId = change.channel ?? rule.channelId;
    if (channelId !== rule.channelId) (await tx.catalog.fresh(tx.db)).namedBesidesPortal(channelId);
    const same = rules.find((each) => each.channelId === channelId && each.topicKey === topicKey);
    if (same && same !== rule)
      throw conflict("DUPLICATE_RULE", "Another rule already sends this topic to this channel.");
    // A new spelling of the same topic moves no boundary.
    return tx.db
      .updateTable("rule")
      .set({ topic, topicKey, channelId, changedAt: same ? undefined : NOW })
      .where("id", "=", rule.id)
      .returningAll()
      .executeTakeFirstOrThrow();
  });
}

export function deleteRule(core: Core, ownerId: string, id: string): Promise<void> {
  return changePerson(core, ownerId, async (tx) => {
    const { numDeletedRows } = await tx.db
      .deleteFrom("rule")
      .where((where) => where.and({ id, ownerId }))
      .executeTakeFirst();
    if (numDeletedRows === 0n) throw notFound("rule");
  });
}

/** How many waiting replies would be dropped without this rule. */
export async function countDependentReplies(core: Core, ownerId: string, ruleId: string): Promise<number> {
  const { rows: lanes } = await sql<{ threadId: string; channelId: string; replies: number }>`
    select lane.thread_id, lane.channel_id, count(*)::int as replies
    from rule join lane using (owner_id, channel_id) join delivery on lane_id = lane.id and seq > cursor
    where rule.id = ${ruleId} and rule.owner_id = ${ownerId} and lane.due_at is not null
      and ${IS_WAITING} and delivery.conversation_id is null and not is_fallback
    group by lane.thread_id, lane.channel_id`.execute(core.db);
  const states = await loadStates(
    core,
    lanes.map(({ threadId }) => ({ ownerId, threadId })),
  );
  return lanes.reduce((count, { channelId, replies }, index) => {
    const state = states[index]?.find(({ channel }) => channel.id === channelId);
    if (!state?.thread) return count;
    const thread = { ...state.thread, rules: state.thread.rules.filter(({ id }) => id !== ruleId) };
    return isOwedDelivery({ ...state, thread }) ? count : count + replies;
  }, 0);
}

/** Why the rule can match or send nothing, if so. */
export function warningOf(
  rule: Pick<Rule, "topic" | "channelId">,
  catalog: CatalogSnapshot,
  locale: string,
): string | null {
  const problem = problemOf(rule.topic, "RULE", (id) => catalog.find(id) !== undefined);
  const { ruleWarnings, reasons } = wordingFor(locale);
  const channel = catalog.find(rule.channelId);
  if (problem === "UNKNOWN_KIND") return ruleWarnings.unknownKind(TOPIC_KINDS.join(", "));
  if (problem === "NO_VALUE") return ruleWarnings.noValue;
  if (problem === "UNKNOWN_ORIGIN") return ruleWarnings.unknownOrigin;
  if (!channel) return ruleWarnings.notInstalled(rule.channelId);
  return channel.available ? null : reasons.CHANNEL_UNAVAILABLE(labelIn(locale, channel));
}

function rulesOf(tx: Tx, ownerId: string): Promise<Rule[]> {
  return tx.db.selectFrom("rule").selectAll().where("ownerId", "=", ownerId).execute();
}
