import { sql } from "kysely";
import { groupBy } from "../../util/collections.ts";
import { DAY_MS } from "../../util/time.ts";
import { LIMITS } from "../../vocabulary/limits.ts";
import type { Core } from "../core.ts";
import { isAddressOf, spellingsOf } from "../people/addresses.ts";
import { issueCode } from "../people/links.ts";
import { changePerson } from "../people/people.ts";
import { addRule } from "../people/rules.ts";
import { parseTopic } from "../push/topics.ts";
import type { InviteRow, Problem } from "./invite-file.ts";

const CODE_LIFE_MS = 7 * DAY_MS;

/** All of a file's rows for one person and channel. */
export interface Invitation extends InviteRow {
  /** A linked person gets the rules but no code, and a channel that they turned off stays off. */
  readonly isLinked: boolean;
  /** Their link is not the address that the file gives. */
  readonly isLinkedElsewhere: boolean;
}

export interface Plan {
  readonly invitations: Invitation[];
  readonly problems: Problem[];
}

/** Compares the rows with what is stored. It changes nothing. */
export async function planInvitations({ db }: Core, rows: readonly InviteRow[]): Promise<Plan> {
  const byOwner = groupBy(rows, ({ ownerId }) => ownerId);
  const isInvited = sql<boolean>`owner_id = any(${[...byOwner.keys()]})`;
  const rules = await db.selectFrom("rule").select(["ownerId", "channelId", "topicKey"]).where(isInvited).execute();
  const links = await db
    .selectFrom("personChannel")
    .select(["ownerId", "channelId", "address", "route"])
    .where(isInvited)
    .where("address", "is not", null)
    .$narrowType<{ address: string }>()
    .execute();
  const [rulesOf, linksOf] = [groupBy(rules, ({ ownerId }) => ownerId), groupBy(links, ({ ownerId }) => ownerId)];

  const plan: Plan = { invitations: [], problems: addressClashes(rows) };
  for (const [ownerId, own] of byOwner) {
    const ruleKeys = new Set(rulesOf.get(ownerId)?.map(({ channelId, topicKey }) => `${channelId} ${topicKey}`));
    const name = own.find((row) => row.name !== "")?.name ?? "";
    const byChannel = new Map<string, Invitation>();
    for (const { line, channelId, topics } of own) {
      const address = own.find((row) => row.channelId === channelId && row.address !== null)?.address ?? null;
      const link = linksOf.get(ownerId)?.find((each) => each.channelId === channelId);
      const isLinked = link !== undefined;
      const isLinkedElsewhere =
        isLinked && address !== null && !isAddressOf({ ...link, route: link.route ?? {} }, address);
      const invitation = byChannel.get(channelId) ?? {
        line,
        ownerId,
        name,
        channelId,
        topics: [],
        address,
        isLinked,
        isLinkedElsewhere,
      };
      byChannel.set(channelId, invitation);
      for (const topic of topics) {
        const key = `${channelId} ${parseTopic(topic).key}`;
        if (ruleKeys.has(key)) continue;
        ruleKeys.add(key);
        invitation.topics.push(topic);
        if (ruleKeys.size === LIMITS.rulesOfPerson + 1) {
          plan.problems.push({ line, text: `It would give the person more than ${LIMITS.rulesOfPerson} rules.` });
        }
      }
    }
    plan.invitations.push(...byChannel.values());
  }
  return plan;
}

/** On a channel, a person has one address and an address has one person. */
function addressClashes(rows: readonly InviteRow[]): Problem[] {
  const [byPerson, byAddress] = [new Map<string, number>(), new Map<string, number>()];
  const pairs = new Set<string>();
  const problems: Problem[] = [];
  for (const { line, ownerId, channelId, address } of rows) {
    if (address === null) continue;
    const [person, place] = [`${channelId} ${ownerId}`, `${channelId} ${spellingsOf(address).at(-1)}`];
    if (pairs.has(`${person}\n${place}`)) continue;
    pairs.add(`${person}\n${place}`);
    const [ofPerson, ofAddress] = [byPerson.get(person), byAddress.get(place)];
    if (ofPerson) problems.push({ line, text: `Row ${ofPerson} gives this person another link_address.` });
    if (ofAddress) problems.push({ line, text: `Row ${ofAddress} gives this link_address to another person.` });
    byPerson.set(person, ofPerson ?? line);
    byAddress.set(place, ofAddress ?? line);
  }
  return problems;
}

/** Adds the rules, and issues a code unless the person is linked. A short transaction each, so nobody waits long. */
export function applyInvitation(core: Core, invitation: Invitation): Promise<{ code: string; expiresAt: Date } | null> {
  const { ownerId, channelId, name, topics, address, isLinked } = invitation;
  const terms = { account: name || ownerId, lifeMs: CODE_LIFE_MS, invitation: { address } };
  return changePerson(core, ownerId, async (tx) => {
    if (name) await tx.db.updateTable("person").set({ name }).where("id", "=", ownerId).execute();
    for (const topic of topics) await addRule(tx, ownerId, { topic, channel: channelId });
    return isLinked ? null : issueCode(tx, { ownerId, channelId }, terms);
  });
}
