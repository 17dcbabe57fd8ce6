import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { untilListening } from "./ports.ts";

/** Where a server's program is installed. If it is not, this says that its tests are skipped. */
export function findDaemon(name: string) {
  const folders = [...process.env.PATH.split(delimiter), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) console.warn(`${name} is not installed, so the tests that need it are skipped.`);
  return path;
}

/** Runs it until the test ends, or for as long as `defer` says. Resolves once it listens on this port of loopback. */
export async function startDaemon(path: string, args: string[], port: number, defer = onTestFinished) {
  const child = spawn(path, args, { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const ended = once(child, "close");
  defer(async () => {
    child.kill();
    await ended;
  });
  await Promise.race([untilListening(port), ended.then(() => Promise.reject(new Error(`${path} ended:\n${log}`)))]);
  return child;
}
