import { sql } from "kysely";
import { NOW } from "../../db/sql.ts";
import type { Core, Tx } from "../core.ts";
import type { QuietHours } from "../push/quiet-hours.ts";
import { changePerson } from "./people.ts";

interface Reachability {
  readonly channel: string;
  readonly reachable: boolean;
  readonly acceptsInbound?: boolean | null;
}

export function setReachable(core: Core, ownerId: string, reachability: Reachability): Promise<void> {
  return changePerson(core, ownerId, async (tx) => {
    (await tx.catalog.fresh(tx.db)).namedBesidesPortal(reachability.channel);
    await storeReachability(tx, ownerId, reachability);
  });
}

/** Turning on what is on already keeps its time. */
export async function storeReachability(tx: Tx, ownerId: string, reachability: Reachability): Promise<void> {
  const { channel: channelId, reachable } = reachability;
  const acceptsInbound = reachability.acceptsInbound ?? undefined;
  await tx.db
    .insertInto("personChannel")
    .values({ ownerId, channelId, acceptsInbound, reachableSince: reachable ? NOW : null })
    .onConflict((conflict) =>
      conflict.columns(["ownerId", "channelId"]).doUpdateSet({
        acceptsInbound,
        reachableSince: reachable ? sql`coalesce(person_channel.reachable_since, excluded.reachable_since)` : null,
      }),
    )
    .execute();
}

/** How many held replies would be dropped by turning a channel off for one thread, or else in the settings. */
export async function countHeldReplies(
  core: Core,
  ownerId: string,
  { channel, threadId }: { channel: string; threadId?: string | null },
): Promise<number> {
  // The switch in the settings does not stop answers, which are the deliveries with a conversation.
  const isStopped = threadId ? sql`lane.thread_id = ${threadId}` : sql`delivery.conversation_id is null`;
  const { rows } = await sql<{ replies: number }>`
    select count(distinct message_id)::int as replies
    from lane join delivery on lane_id = lane.id and seq > cursor
    where lane.owner_id = ${ownerId} and lane.channel_id = ${channel} and lane.due_at is not null
      and delivery.state = 'HELD' and delivery.kind <> 'RETRACTION' and ${isStopped}`.execute(core.db);
  return rows[0]?.replies ?? 0;
}

/** An absent member is left alone; null restores its default. */
interface PreferenceChange {
  readonly locale?: string | null;
  readonly timeZone?: string | null;
  readonly quietHours?: QuietHours | null;
  readonly unseenDelaySeconds?: number | null;
  readonly fallbackChannel?: string | null;
  readonly digest?: boolean | null;
}

export function setPreferences(core: Core, id: string, { quietHours, ...change }: PreferenceChange): Promise<void> {
  const orDefault = <Value>(value: Value | null | undefined) => (value === null ? sql<Value>`default` : value);
  return changePerson(core, id, async (tx) => {
    const { fallbackChannel } = change;
    if (fallbackChannel) (await tx.catalog.fresh(tx.db)).namedBesidesPortal(fallbackChannel, "fallbackChannel");
    await tx.db
      .updateTable("person")
      .set({
        id,
        locale: orDefault(change.locale),
        timeZone: orDefault(change.timeZone),
        hasLocale: change.locale === undefined ? undefined : true,
        // Quiet hours were chosen for the present zone, so a device must not move them by supplying another.
        hasTimeZone: change.timeZone === undefined && !quietHours ? undefined : true,
        unseenDelaySeconds: orDefault(change.unseenDelaySeconds),
        digest: orDefault(change.digest),
        ...(quietHours !== undefined && { quietFrom: quietHours?.from ?? null, quietUntil: quietHours?.until ?? null }),
        fallbackChannel,
      })
      .where("id", "=", id)
      .execute();
  });
}

/** Takes the device's language and time zone, each only if the person has none yet. */
export async function initPreferences(
  core: Core,
  id: string,
  { locale, timeZone }: Pick<PreferenceChange, "locale" | "timeZone">,
): Promise<void> {
  // The portal asks on every visit, and nearly always there is nothing to lock or to decide again.
  const stored = await core.db
    .selectFrom("person")
    .select(["hasLocale", "hasTimeZone"])
    .where("id", "=", id)
    .executeTakeFirst();
  if (stored?.hasLocale && stored.hasTimeZone) return;
  await changePerson(core, id, async (tx) => {
    const person = tx.db.updateTable("person").where("id", "=", id);
    if (locale) await person.set({ locale, hasLocale: true }).where("hasLocale", "=", false).execute();
    if (timeZone) await person.set({ timeZone, hasTimeZone: true }).where("hasTimeZone", "=", false).execute();
  });
}
