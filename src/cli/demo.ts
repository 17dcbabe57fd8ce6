import assert from "node:assert";
import { join } from "node:path";
import type { Client } from "../client/index.ts";
import { withConnection } from "../db/connection.ts";
import { findPlacement } from "../db/schema/find.ts";
import { setSearchPath } from "../db/schema/search-path.ts";
import { answerByScript } from "../demo/assistant.ts";
import { startAudit } from "../demo/audit.ts";
import { withFollowUps } from "../demo/follow-ups.ts";
import { startGatewaySandbox } from "../demo/gateway.ts";
import { withOtherAgents } from "../demo/other-agents.ts";
import { COLLEAGUES, DEMO_PERSON, type DemoPerson, MAIN_PERSON } from "../demo/people.ts";
import { keepHistory } from "../demo/phone-history.ts";
import { printPhones } from "../demo/phone-printer.ts";
import { servePhones } from "../demo/phones.ts";
import { awaitRollbacks } from "../demo/rollback.ts";
import { addColleagues, hostTickets, reportBuild, setScene, TICKETS } from "../demo/scene.ts";
import { ORDERS, startOrderDesk } from "../demo/serverless.ts";
import { loadModules } from "../server/settings/channels.ts";
import { KEY_SETTINGS } from "../server/settings/commands.ts";
import { type Environment, readSettings } from "../server/settings/reader.ts";
import { readServerSettings } from "../server/settings/server.ts";
import type { Teardown } from "../util/teardown.ts";
import { demoFolder, keptSecret } from "./data-folder.ts";
import { reachDatabase } from "./database.ts";
import { OwnTokens } from "./own-tokens.ts";
import { serve } from "./serve.ts";

/** All that the demo takes from the environment. It must never reach a real provider, or listen beyond loopback. */
const HEEDED = /^(PORT|DATABASE_(DIRECT_)?URL|THREADCAST_(LOG_LEVEL|SEND_CONCURRENCY|CORS_ORIGINS))$/;

const REAL_PUSHES = `,
unless you turn on the channel Browser in the settings. Its notifications are real, and pass, encrypted, through the
push service of your browser's maker.`;

const TRAVEL = { id: "travel", label: "Travel desk" };

/** Unless `isScripted`, nothing takes turns, so that they are left to an assistant of the user's own. */
export async function demo(
  environment: Environment,
  teardown: Teardown,
  stopped: Promise<void>,
  isScripted = true,
): Promise<void> {
  const { THREADCAST_DATA_DIR: dataDir, THREADCAST_JWT_SECRET: givenSecret } = readSettings(KEY_SETTINGS, environment);
  // The tokens that the demo prints must not open a real server, so it signs with a secret of its own.
  const serversSecret = givenSecret ?? (await keptSecret(dataDir));
  const secret = await keptSecret(demoFolder(dataDir));
  // A module without a sandbox is left out, since it would reach its real provider. The browser's channel is real, and
  // reaches nobody until the person registers a device.
  const modules = await loadModules(environment);
  const channels = modules.filter(({ sandbox }) => sandbox);
  for (const { id } of modules.filter(({ sandbox }) => !sandbox))
    console.error(`The channel ${id} has no \`sandbox\`, so the demo leaves it out.`);
  const simulated = channels.filter(({ linksDevices }) => !linksDevices);
  const sandboxes = await Promise.all(simulated.flatMap((module) => module.sandbox?.({ isDemo: true }) ?? []));
  const gateway = await startGatewaySandbox(TICKETS.id);
  const providers = [...sandboxes, gateway];
  teardown.add(() => Promise.all(providers.map((provider) => provider.close())));

  const env = {
    THREADCAST_LOG_LEVEL: "warn",
    ...Object.fromEntries(Object.entries(environment).filter(([name]) => HEEDED.test(name))),
    ...Object.assign({}, ...sandboxes.map((provider) => provider.env)),
    THREADCAST_CHANNELS: "none",
    THREADCAST_PERSONAL_AGENTS: "on",
    THREADCAST_DATA_DIR: demoFolder(dataDir),
    THREADCAST_JWT_SECRET: secret,
    // So the demo also takes what `threadcast token` signs.
    THREADCAST_JWT_PREVIOUS_SECRET: serversSecret,
  };
  const settings = readServerSettings(env);
  if (settings.DATABASE_URL) await (await reachDatabase(settings, teardown)).directly(refuseRealData);
  for (const provider of providers) keepHistory(provider, join(dataDir, "demo-phones"));
  const { url, core } = await serve(env, teardown, { channels, sandbox: servePhones(providers, stopped) });
  const tokens = new OwnTokens(url, secret, teardown);
  for (const provider of providers) provider.pointAt(url);
  teardown.own(printPhones(core, providers));

  const isFirstStart = !core.catalog.current.gateway(TICKETS.gatewayId);
  const admin = tokens.client("demo-admin", "admin");
  await hostTickets(admin, gateway.url);
  // The API shows a gateway's secret once, and this sandbox is new on every start.
  const stored = core.catalog.current.gateway(TICKETS.gatewayId);
  assert(stored, "the gateway was just put");
  await gateway.connect(tokens.client(TICKETS.gatewayId, "gateway"), stored.secret, TICKETS.connection);

  teardown.own(await startAudit(admin));

  const assistant = tokens.client("demo-assistant", "assistant");
  await admin.putAssistant({ ...TRAVEL, offered: isScripted });
  await admin.putAssistant({ ...ORDERS, offered: isScripted });
  if (isScripted) await startScripts({ url, tokens, admin, assistant }, teardown);
  const howToWrite = isScripted
    ? `Send /new @${TRAVEL.id} on a sandbox phone to reach a second, named assistant, or /new @${ORDERS.id} for one that keeps no connection.\n`
    : `Start your assistant with these, and write on a sandbox phone in the portal:\n
export THREADCAST_URL=${url}
export THREADCAST_TOKEN=${await tokens.token("my-assistant", ["assistant"])}\n`;
  const portalOf = async ({ id, name }: DemoPerson): Promise<string> =>
    `${url}/#token=${await tokens.token(id, ["person"], { name })}`;
  console.log(
    [
      `\nthreadcast demo: the providers are sandboxes and the assistant is ${isScripted ? "scripted" : "yours"}. Nothing leaves this machine${simulated.length < channels.length ? REAL_PUSHES : "."}\n`,
      `Portal    ${await portalOf(MAIN_PERSON)}\n`,
      ...(await Promise.all(
        COLLEAGUES.map(async (each) => `${`As ${each.name}`.padEnd(10)}${await portalOf(each)}\n`),
      )),
      // A browser keeps one sign-in, so this token is the person's too.
      `Operator  ${url}/#operator&token=${await tokens.token(MAIN_PERSON.id, ["person", "admin"], { name: MAIN_PERSON.name })}\n`,
      `GraphiQL  ${await tokens.link("/graphql", DEMO_PERSON, "person", "assistant")}\n`,
      howToWrite,
      "Add an agent under Settings, and paste its line into a shell to reach a sandbox phone.\n",
      "Ready. Ctrl-C stops it. The sandbox phones receive:\n",
    ].join("\n"),
  );
  const signIn = ({ id, name }: DemoPerson): Client => tokens.client(id, "person", { name });
  const begin = async (): Promise<void> => {
    if (isFirstStart) await setScene(signIn(MAIN_PERSON), assistant, providers);
    await addColleagues(admin, signIn, providers);
    await reportBuild(assistant);
  };
  await Promise.race([stopped, begin().then(() => stopped)]);
}

async function startScripts(
  { url, tokens, admin, assistant }: { url: string; tokens: OwnTokens; admin: Client; assistant: Client },
  teardown: Teardown,
): Promise<void> {
  const stopping = new AbortController();
  teardown.add(() => stopping.abort());
  const tokenOf = (id: string, person: string): Promise<string> =>
    tokens.token(`assistant:${id}`, [`assistant:${id}`], { person });
  const named = (id: string): Client => tokens.client(`assistant:${id}`, `assistant:${id}`);
  const stage = { url, assistant, tokenOf, stopping: stopping.signal };
  teardown.own(await awaitRollbacks(admin, assistant));
  teardown.own(await startOrderDesk(admin, named(ORDERS.id)));
  assistant.onTurn(withOtherAgents(stage, withFollowUps(assistant, answerByScript)));
  named(TRAVEL.id).onTurn(answerByScript);
}

/** The sandboxes would take the replies that wait for real people, and those would count as sent. */
function refuseRealData(url: string, schema: string | undefined): Promise<void> {
  return withConnection(url, async (client) => {
    const { found } = await findPlacement(client, schema);
    if (!found) return;
    await client.query(setSearchPath(found.schema));
    const { rowCount } = await client.query(
      "select from person_channel where address is not null and not exists (select from gateway where id = $1) limit 1",
      [TICKETS.gatewayId],
    );
    if (rowCount) throw new Error("real people are linked in it. Unset DATABASE_URL, and the demo keeps its own data");
  });
}
