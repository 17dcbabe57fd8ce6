import { type ChannelModule, defineChannel, isAtHost } from "../kit/index.ts";
import { settingsSchema } from "./settings.ts";
import { telegramTransport } from "./transport.ts";

export const telegram: ChannelModule = defineChannel({
  id: "telegram",
  label: "Telegram",
  symbol: "🔷",
  // "brand-telegram" of Tabler Icons, by Paweł Kuna, under the MIT licence.
  icon: "M15 10l-4 4l6 6l4 -16l-18 7l4 2l2 6l3 -4",
  color: "#1673a8",
  constraint: {
    en: "Telegram cannot write first: you have to open the chat.",
    de: "Telegram kann nicht zuerst schreiben: Du musst den Chat beginnen.",
  },
  downloadBytesMax: 20 * 1024 * 1024,
  addressForm: { patterns: [/^[1-9]\d*$/], description: "a numeric user id, and not a user name or a phone number" },
  variables: settingsSchema,
  create: (env) => ({
    ...telegramTransport(env),
    sendsPerSecond: isAtHost(env.TELEGRAM_API_URL, "api.telegram.org") ? 30 : undefined,
  }),
  sandbox: async () => (await import("./sandbox/index.ts")).startTelegramSandbox(),
});
