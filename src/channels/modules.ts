import { browser } from "./browser/index.ts";
import { discord } from "./discord/index.ts";
import { email } from "./email/index.ts";
import { imessage } from "./imessage/index.ts";
import type { ChannelModule } from "./kit/module.ts";
import { matrix } from "./matrix/index.ts";
import { slack } from "./slack/index.ts";
import { teams } from "./teams/index.ts";
import { telegram } from "./telegram/index.ts";
import { whatsapp } from "./whatsapp/index.ts";

/** The built-in channels, in display order. The portal, the demo, `threadcast/testing` and the shared tests follow this list. */
export const MODULES: readonly ChannelModule[] = [
  whatsapp,
  teams,
  imessage,
  slack,
  telegram,
  discord,
  matrix,
  email,
  browser,
];
