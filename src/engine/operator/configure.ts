import type { Behaviour } from "../../channels/kit/channel.ts";
import { jsonb, NOW } from "../../db/sql.ts";
import { badInput } from "../api-errors.ts";
import { type Channel, isBuiltIn } from "../catalog/snapshot.ts";
import type { Core } from "../core.ts";
import { changeSetting, retryHeldEvents } from "./change-catalog.ts";

export type BehaviourChange = { readonly [Member in keyof Behaviour]?: Behaviour[Member] | null };

/** An absent member is left alone; null restores its default. */
interface ChannelChange {
  readonly channel: string;
  readonly enabled?: boolean | null;
  readonly holdWhileOff?: boolean | null;
  readonly drafts?: boolean | null;
  readonly idleSeconds?: number | null;
  readonly maxOpenTurns?: number | null;
  readonly sendsPerSecond?: number | null;
  readonly assistantId?: string | null;
  readonly behaviour?: BehaviourChange | null;
}

export async function configureChannel(
  core: Core,
  actorId: string,
  { channel: id, behaviour, ...switches }: ChannelChange,
): Promise<Channel> {
  await changeSetting(core, { actorId, setting: "CHANNEL", targetId: id }, async (tx, before) => {
    const channel = before.named(id);
    if (channel.isPortal && switches.enabled === false) throw badInput("enabled", "the portal cannot be turned off.");
    if (switches.assistantId) {
      if (channel.isPortal) throw badInput("assistantId", "in the portal, people choose each thread's assistant.");
      before.assistantNamed(switches.assistantId);
    }
    if (behaviour && (channel.isHosted || channel.isPortal)) {
      throw badInput(
        "behaviour",
        "only a channel with a module has one. A hosted channel's comes from its connections.",
      );
    }
    const turnsOn = !channel.enabled && switches.enabled !== undefined && switches.enabled !== false;
    const enabledSince = turnsOn ? NOW : undefined;
    const row = {
      id,
      ...switches,
      enabledSince,
      behaviour: behaviour && jsonb(mergeBehaviour(channel.behaviour, behaviour)),
    };
    await tx.db
      .insertInto("channel")
      .values(row)
      .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
      .execute();
    await retryHeldEvents(tx, [id]);
  });
  return core.catalog.current.named(id);
}

export async function putHostedChannel(
  core: Core,
  actorId: string,
  row: { id: string; label: string; symbol?: string | null; maxTextLength?: number | null },
): Promise<Channel> {
  await changeSetting(core, { actorId, setting: "CHANNEL", targetId: row.id }, async (tx, before) => {
    // A script that hosts a channel keeps working when a release brings a module of that name, which nobody has set up.
    const present = before.find(row.id);
    if (present && !present.isHosted && (present.available || !isBuiltIn(row.id)))
      throw badInput("id", "an installed module has this id.");
    await tx.db
      .insertInto("channel")
      .values(row)
      .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
      .execute();
    await retryHeldEvents(tx, [row.id]);
  });
  return core.catalog.current.named(row.id);
}

export function mergeBehaviour(base: Behaviour, change: BehaviourChange): Behaviour {
  const answer = change.answer ?? base.answer;
  if (change.replyTool && answer !== "TOOL") throw badInput("behaviour.replyTool", "a reply tool needs answer TOOL.");
  const replyTool = change.replyTool === undefined ? base.replyTool : change.replyTool;
  return { answer, replyTool: answer === "TOOL" ? replyTool : null, session: change.session ?? base.session };
}
