import { type Db, withIndexScans } from "../../db/database.ts";
import { NOW } from "../../db/sql.ts";
import { earliest } from "../../util/time.ts";
import type { Channel } from "../catalog/snapshot.ts";
import type { Core } from "../core.ts";
import { type DeliveryBacklog, readDeliveryBacklogs } from "./backlogs.ts";
import { findProblems, type Problem } from "./problems.ts";

export interface ChannelStatus {
  readonly channel: Channel;
  readonly pending: number;
  readonly held: number;
  readonly waitingSince: Date | null;
}

export interface Overview {
  readonly at: Date;
  readonly channels: ChannelStatus[];
  readonly problems: Problem[];
}

/** How the whole installation stands now. */
export async function readOverview(core: Core): Promise<Overview> {
  const channels = (await core.catalog.fresh(core.db)).channels.filter(({ isPortal }) => !isPortal);
  const { at, backlogs } = await withIndexScans(core.db, async (db: Db) => ({
    ...(await db.selectNoFrom(NOW.as("at")).executeTakeFirstOrThrow()),
    backlogs: await readDeliveryBacklogs(db),
  }));
  return {
    at,
    channels: channels.map((channel) => statusOf(channel, backlogs)),
    problems: await findProblems(core.db, { at, channels, backlogs }),
  };
}

function statusOf(channel: Channel, backlogs: readonly DeliveryBacklog[]): ChannelStatus {
  const own = backlogs.filter(({ channelId }) => channelId === channel.id);
  const countOf = (wanted: DeliveryBacklog["state"]): number =>
    own.reduce((sum, { state, count }) => sum + (state === wanted ? count : 0), 0);
  const waitingSince = earliest(...own.map(({ since }) => since)) ?? null;
  return { channel, pending: countOf("PENDING"), held: countOf("HELD"), waitingSince };
}
