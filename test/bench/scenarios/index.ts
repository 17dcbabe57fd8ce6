import type { Scenario } from "../bench.ts";
import { costs, streams, wholeWay } from "./costs.ts";
import { drain, http, sentences } from "./drain.ts";
import { endurance } from "./endurance.ts";
import { idle } from "./idle.ts";
import { blocked, latency } from "./latency.ts";
import { panels } from "./panels.ts";
import { people } from "./people.ts";
import { streaming } from "./streaming.ts";
import { uploads } from "./uploads.ts";
import { webhook } from "./webhook.ts";

export const SCENARIOS: Record<string, Scenario> = {
  whole: wholeWay,
  costs,
  webhook,
  streams,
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
