import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { credentialsFile } from "../../../src/cli/hook/folder.ts";
import { createClient } from "../../../src/client/index.ts";
import { PROGRAM, runProgram } from "../../support/program.ts";
import type { Bench, Scenario } from "../bench.ts";
import { cpuMsOfEndedChildren } from "../cpu.ts";
import { median, ownFigure } from "../figures.ts";
import { type Server, withInstallation, withPeople } from "../installation.ts";
import { until } from "../load.ts";
import { assistantToken, tokenOf } from "../requests.ts";
import { documentOf, ownerOf } from "../workload.ts";

const CALLS = 5;
const HOOK = join(PROGRAM, "../hook/main.js");

interface Command {
  /** Node's arguments. */
  readonly args: string[];
  readonly input?: string;
  /** It waits until the person picks the first choice. */
  readonly asks?: boolean;
}

const hookEvent = (name: string): string =>
  JSON.stringify({
    hook_event_name: name,
    session_id: "1",
    cwd: "/",
    tool_name: "Bash",
    tool_input: { command: "ls" },
  });

const BARE: Command = { args: ["--eval", ""] };
const COMMANDS: Record<string, Command> = {
  "threadcast send": { args: [PROGRAM, "send", "The backup is done."] },
  "threadcast send, 100,000 characters": { args: [PROGRAM, "send"], input: documentOf(100_000) },
  "threadcast ask": { args: [PROGRAM, "ask", "Deploy?", "--choice", "Yes", "--choice", "No"], asks: true },
  "threadcast hook, for a permission": { args: [HOOK], input: hookEvent("PermissionRequest"), asks: true },
  "threadcast hook, after a tool": { args: [HOOK], input: hookEvent("PostToolUse") },
};

/** The CPU time of each command's own process, from its start to its end. */
export const commands: Scenario = (bench) =>
  withPeople(bench, (seeded) =>
    withInstallation(seeded, undefined, async (server) => {
      const home = await mkdtemp(join(tmpdir(), "threadcast-bench-"));
      try {
        const cpuMsOf = await timerIn(home, bench, server);
        const bareMs = await cpuMsOf(BARE);
        const figures = [ownFigure("bareNode", "A bare Node, CPU ms", [bareMs])];
        for (const [name, command] of Object.entries(COMMANDS))
          figures.push(ownFigure(name, `${name}, CPU ms above that`, [(await cpuMsOf(command)) - bareMs]));
        return figures;
      } finally {
        await rm(home, { recursive: true });
      }
    }),
  );

async function timerIn(home: string, { scaled, runs }: Bench, { url, sql }: Server) {
  const credentials = { THREADCAST_URL: url, THREADCAST_TOKEN: await assistantToken(ownerOf(0)) };
  const hookFolder = join(home, "threadcast-hook");
  await mkdir(hookFolder);
  await writeFile(credentialsFile(hookFolder), JSON.stringify(credentials));
  const person = createClient({ url, token: await tokenOf(ownerOf(0)) });

  async function answer(): Promise<void> {
    const open = () => sql("select id from question where state = 'OPEN'");
    await until(async () => (await open()).length > 0, 100);
    const { id, choices } = await person.question((await open())[0].id);
    await person.answerQuestion({ id, choiceId: choices[0].id });
  }

  return async ({ args, input, asks }: Command): Promise<number> => {
    const timesMs: number[] = [];
    while (timesMs.length < scaled(CALLS) * runs) {
      const beforeMs = cpuMsOfEndedChildren();
      const { child, exited } = runProgram([], { ...credentials, XDG_CONFIG_HOME: home }, home, args);
      child.stdin.end(input);
      await Promise.all([exited.then(({ code, output }) => assert.equal(code, 0, output)), asks && answer()]);
      timesMs.push(cpuMsOfEndedChildren() - beforeMs);
    }
    return median(timesMs);
  };
}
