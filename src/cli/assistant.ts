import assert from "node:assert";
import { runAssistant } from "../agents/assistant/index.ts";
import { providerAgent, proxyIn } from "../channels/kit/provider-agent.ts";
import { hasCode } from "../client/error.ts";
import { type Client, createClient } from "../client/index.ts";
import { CLIENT_SETTINGS, MODEL_SETTINGS } from "../server/settings/commands.ts";
import { type Environment, SettingsReader } from "../server/settings/reader.ts";
import { serverSettingsIn } from "../server/settings/server.ts";
import type { Teardown } from "../util/teardown.ts";
import { SECOND_MS } from "../util/time.ts";
import { tokenSecret } from "./data-folder.ts";
import { OWNER, OwnTokens } from "./own-tokens.ts";
import { serve } from "./serve.ts";

const PROBE_LIMIT_MS = 5 * SECOND_MS;

export async function assistant(environment: Environment, teardown: Teardown, stopped: Promise<void>): Promise<void> {
  const reader = new SettingsReader(environment);
  const modelSettings = reader.read(MODEL_SETTINGS);
  const isRemote = reader.has("THREADCAST_URL") || reader.has("THREADCAST_TOKEN");
  const client = await (isRemote ? remoteClient(reader, teardown) : ownReplica(environment, reader, teardown));
  const {
    ASSISTANT_BASE_URL: baseUrl,
    ASSISTANT_MODEL: model,
    ASSISTANT_API_KEY: apiKey,
    ASSISTANT_SYSTEM_PROMPT: systemPrompt,
    ASSISTANT_TRANSCRIBE_MODEL: transcribeModel,
    ASSISTANT_EXTRA_BODY: extraBody,
  } = reader.finish(modelSettings);
  const listener = teardown.own(
    runAssistant({
      client,
      baseUrl,
      model,
      apiKey,
      systemPrompt,
      transcribeModel,
      extraBody,
      dispatcher: providerAgent(proxyIn(environment)),
    }),
  );
  console.log(`Answering with ${model}. Ctrl-C stops it.`);
  const refusal = listener.done.catch((error: Error) => {
    const advice = hasCode(error, "UNAUTHENTICATED", "FORBIDDEN") ? " Check THREADCAST_TOKEN." : "";
    throw new Error(`The server refuses this assistant. ${error.message}${advice}`);
  });
  await Promise.race([stopped, refusal]);
}

async function remoteClient(reader: SettingsReader, teardown: Teardown): Promise<Client> {
  const { THREADCAST_URL: url, THREADCAST_TOKEN: token } = reader.finish(reader.read(CLIENT_SETTINGS));
  const client = createClient({ url, token });
  teardown.add(() => client.close());
  // The client reconnects in silence, which is right for a server that restarts and puzzling for a mistyped address.
  await fetch(url, { method: "HEAD", signal: AbortSignal.timeout(PROBE_LIMIT_MS) }).catch(() =>
    console.error("Nothing answers at THREADCAST_URL yet. It is tried until something does."),
  );
  return client;
}

async function ownReplica(environment: Environment, reader: SettingsReader, teardown: Teardown): Promise<Client> {
  reader.needs("THREADCAST_JWKS_URL", "THREADCAST_JWT_SECRET");
  const settings = reader.finish(serverSettingsIn(reader));
  const secret = await tokenSecret(settings);
  assert(secret, "the settings were checked for one");
  const { url } = await serve(
    { ...environment, THREADCAST_LOG_LEVEL: settings.THREADCAST_LOG_LEVEL ?? "warn" },
    teardown,
  );
  const tokens = new OwnTokens(url, secret, teardown);
  console.log(`Your portal, signed in as "${OWNER}". Link your phone under Settings.`);
  // Whoever can read a stored log must not be able to sign in with what it holds.
  const link = process.stdout.isTTY ? await tokens.link("/", OWNER, "person") : "`threadcast open` prints its link.";
  console.log(`${link}\n`);
  return tokens.client("assistant", "assistant");
}
