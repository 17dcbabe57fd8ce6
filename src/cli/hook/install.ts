import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { access, constants, mkdir, readFile, realpath, rename, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { CLIENT_SETTINGS, KEY_SETTINGS } from "../../server/settings/commands.ts";
import { type Environment, readSettings } from "../../server/settings/reader.ts";
import { PACKAGE_ROOT } from "../../util/package.ts";
import { demoFolder, secretFile } from "../data-folder.ts";
import { boundClient } from "../person-client.ts";
import { credentialsFile, hookFolder } from "./folder.ts";
import { withHook } from "./settings-file.ts";

const OWNER_ONLY = 0o600;

interface InstallOptions {
  readonly url?: string;
  readonly project?: boolean;
}

/** Checks the token, keeps it outside the project, and adds the hook to Claude Code's settings. */
export async function install(environment: Environment, options: InstallOptions, folder = hookFolder()): Promise<void> {
  const THREADCAST_URL = options.url ?? environment.THREADCAST_URL;
  const credentials = readSettings(CLIENT_SETTINGS, { ...environment, THREADCAST_URL });
  const { client, ownerId } = boundClient(credentials, undefined);
  const person = await client.person(ownerId);

  // The command names paths of this machine, so it stays out of the settings that a project shares.
  const file = options.project
    ? join(process.cwd(), ".claude", "settings.local.json")
    : join(environment.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
  const settings = await settingsWithHook(file);
  await replaceFile(credentialsFile(folder), `${JSON.stringify(credentials, null, 2)}\n`);
  await replaceFile(file, settings);

  console.log(`The hook is in ${file}. It asks ${ownerId} through ${credentials.THREADCAST_URL}.`);
  console.log(`Its token is in ${credentialsFile(folder)}.`);
  if (!person?.linkedChannels.length)
    console.error(`Warning: ${ownerId} has linked no channel, so the questions show only in the portal.`);
  const secret = await readableSecret(environment);
  if (secret) {
    console.error(
      `Warning: the agent runs as you, so it can read ${secret}. With that it can sign your token and approve itself.\n` +
        `Run the server as another user or on another machine: see ${join(PACKAGE_ROOT, "docs", "using", "coding-agents.md")}.`,
    );
  }
}

async function settingsWithHook(file: string): Promise<string> {
  // Absolute paths, since a hook runs in whichever folder the agent is in, and with the agent's PATH.
  const words = [process.execPath, join(PACKAGE_ROOT, "dist", "src", "cli", "hook", "main.js")];
  const command = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  try {
    return withHook(existsSync(file) ? await readFile(file) : new Uint8Array(), command);
  } catch (error) {
    throw new Error(`${file} was left as it is, because ${(error as Error).message}.`);
  }
}

/** Claude Code watches its settings, so a file changes all at once. A link stays a link, and a mode stays as it is. */
async function replaceFile(file: string, content: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const exists = existsSync(file);
  const target = exists ? await realpath(file) : file;
  const draft = `${target}.${randomUUID()}`;
  await writeFile(draft, content, { mode: exists ? (await stat(target)).mode : OWNER_ONLY });
  await rename(draft, target);
}

/** Names a token secret that this user's programs can read, if one is in sight. */
async function readableSecret(environment: Environment): Promise<string | undefined> {
  if (environment.THREADCAST_JWT_SECRET) return "THREADCAST_JWT_SECRET";
  const { THREADCAST_DATA_DIR: dataDir } = readSettings(KEY_SETTINGS.pick({ THREADCAST_DATA_DIR: true }), environment);
  const readable = [dataDir, demoFolder(dataDir)].map(secretFile).map(async (file) => {
    await access(file, constants.R_OK);
    return file;
  });
  return Promise.any(readable).catch(() => undefined);
}
