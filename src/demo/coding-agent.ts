import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../util/package.ts";

const PROGRAM = join(PACKAGE_ROOT, "dist", "src", "cli", "main.js");

const REQUEST = {
  hook_event_name: "PermissionRequest",
  session_id: "demo",
  cwd: "/home/ada/shop",
  tool_name: "Bash",
  tool_input: { command: "rm -rf build && npm run build" },
};

/** Plays Claude Code: installs the hook in a home folder of its own, asks through it, and resolves with what it printed. */
export async function askThroughHook(url: string, token: string, signal: AbortSignal): Promise<string> {
  const home = await mkdtemp(join(tmpdir(), "threadcast-demo-"));
  async function threadcast(args: string[], input = ""): Promise<string> {
    const options = { cwd: home, env: { HOME: home, THREADCAST_TOKEN: token }, signal };
    const run = promisify(execFile)(process.execPath, [PROGRAM, ...args], options);
    run.child.stdin?.on("error", () => {}).end(input);
    return (await run).stdout.trim();
  }
  try {
    await threadcast(["hook", "install", "--url", url]);
    return await threadcast(["hook"], JSON.stringify(REQUEST));
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}
