import { type ChannelModule, defineChannel, httpUrl, isAtHost, shaped } from "../kit/index.ts";
import { discordTransport } from "./transport.ts";

/** Discord takes 50 requests a second. The rest is for drafts, typing and reading the history. */
const SENDS_PER_SECOND = 30;

export const discord: ChannelModule = defineChannel({
  id: "discord",
  label: "Discord",
  symbol: "👾",
  // "brand-discord" of Tabler Icons, by Paweł Kuna, under the MIT licence.
  icon: "M8 12a1 1 0 1 0 2 0a1 1 0 0 0 -2 0 M14 12a1 1 0 1 0 2 0a1 1 0 0 0 -2 0 M15.5 17c0 1 1.5 3 2 3c1.5 0 2.833 -1.667 3.5 -3c.667 -1.667 .5 -5.833 -1.5 -11.5c-1.457 -1.015 -3 -1.34 -4.5 -1.5l-.972 1.923a11.913 11.913 0 0 0 -4.053 0l-.975 -1.923c-1.5 .16 -3.043 .485 -4.5 1.5c-2 5.667 -2.167 9.833 -1.5 11.5c.667 1.333 2 3 3.5 3c.5 0 2 -2 2 -3 M7 16.5c3.5 1 6.5 1 10 0",
  color: "#4752c4",
  constraint: {
    en: "Discord reaches you only while you share a server with the bot and allow direct messages there.",
    de: "Discord erreicht dich nur, solange du mit dem Bot auf einem Server bist und dort Direktnachrichten erlaubst.",
  },
  addressForm: { patterns: [/^[1-9]\d{16,19}$/], description: "a numeric user id, and not a user name" },
  defaults: { holdWhileOff: true },
  variables: {
    // People copy the token together with the word that precedes it in a header.
    DISCORD_BOT_TOKEN: shaped(
      /^(Bot )?[\w-]+\.[\w-]+\.[\w-]+$/,
      "the token from the application's Bot page, which has three parts with dots between them",
    ).transform((token) => token.replace("Bot ", "")),
    DISCORD_API_URL: httpUrl.default("https://discord.com/api/v10"),
  },
  create: (env) => ({
    ...discordTransport(env.DISCORD_API_URL, env.DISCORD_BOT_TOKEN),
    sendsPerSecond: isAtHost(env.DISCORD_API_URL, "discord.com") ? SENDS_PER_SECOND : undefined,
  }),
  sandbox: async () => (await import("./sandbox/index.ts")).startDiscordSandbox(),
});
