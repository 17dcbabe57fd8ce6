import { type ChannelModule, defineChannel } from "../kit/index.ts";
import { settingsSchema } from "./settings.ts";
import { matrixTransport } from "./transport.ts";

export const matrix: ChannelModule = defineChannel({
  id: "matrix",
  label: "Matrix",
  symbol: "🔳",
  icon: "M5 3H3v18h2M19 3h2v18h-2M7 9v6M7 11.5a2.5 2.5 0 0 1 5 0V15M12 11.5a2.5 2.5 0 0 1 5 0V15",
  color: "#0b7a5b",
  constraint: {
    en: "Matrix needs a private room without encryption, with only you and the assistant in it.",
    de: "Matrix braucht einen privaten Raum ohne Verschlüsselung, in dem nur du und der Assistent seid.",
  },
  addressForm: { patterns: [/^@[^\s:]+:\S+$/], description: "a whole Matrix id, such as @ada:example.com" },
  variables: settingsSchema,
  create: (env, { log }) => matrixTransport(env, log),
  sandbox: async () => (await import("./sandbox/index.ts")).startMatrixSandbox(),
});
