import type { Scenario } from "../bench.ts";
import { announcement } from "./announcement.ts";
import { commands } from "./commands.ts";
import { costs, wholeWay } from "./costs.ts";
import { drain, http, sentences } from "./drain.ts";
import { endurance } from "./endurance.ts";
import { history } from "./history.ts";
import { idle } from "./idle.ts";
import { interfaces } from "./interfaces.ts";
import { blocked, latency } from "./latency.ts";
import { analyzed, configuring, exporting } from "./operating.ts";
import { panels } from "./panels.ts";
import { people } from "./people.ts";
import { send } from "./send.ts";
import { streaming } from "./streaming.ts";
import { streams } from "./streams.ts";
import { uploads } from "./uploads.ts";
import { webhook } from "./webhook.ts";

export const SCENARIOS: Record<string, Scenario> = {
  whole: wholeWay,
  costs,
  send,
  streams,
  commands,
  interfaces,
  announcement,
  history,
  exporting,
  configuring,
  analyzed,
  webhook,
  drain,
  sentences,
  http,
  latency,
  panels,
  people,
  blocked,
  streaming,
  idle,
  uploads,
  endurance,
};
