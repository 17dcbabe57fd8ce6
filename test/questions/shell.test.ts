import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { examplesIn } from "../support/examples.ts";
import { PROGRAM } from "../support/program.ts";
import { scratchFolder } from "../support/scratch.ts";
import * as q from "./support.ts";

const shared = q.sharedWorld(["telegram"]);

/** A person whose shell has `threadcast` on its path, with a token that is bound to them. */
async function shellOf() {
  const { world } = shared;
  const chat = await q.chatOn(world, "telegram");
  await chat.person.rule("agent:release", "telegram");
  const cwd = scratchFolder();
  const install = (name: string, script: string) => writeFileSync(join(cwd, name), script, { mode: 0o755 });
  install("threadcast", `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@"`);
  const env = {
    PATH: `${cwd}:${process.env.PATH}`,
    THREADCAST_URL: world.url,
    THREADCAST_TOKEN: await world.token("assistant:release", "assistant:release", undefined, {
      person: chat.person.id,
    }),
  };
  function run([command, ...args]: string[], input = "") {
    // In a process group of its own, so that a script's commands end with it.
    const child = spawn(command, args, { cwd, env, detached: true });
    onTestFinished(() => void (child.stdout.closed || process.kill(-child.pid, "SIGKILL")));
    child.stdin.on("error", () => {}).end(input);
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return { child, ended: ended.then(([[code], out, error]) => ({ code, out, error })) };
  }
  async function asked() {
    const [question] = await q.openQuestions(chat.person);
    await world.settled();
    return question;
  }
  const answer = async (input) => chat.person.request(q.ANSWER, { input: { id: (await asked()).id, ...input } });
  return { ...chat, world, install, run, asked, answer };
}

const ASK = ["threadcast", "ask", "Deploy?", "--choice", " yes ", "--choice", "no"];

test("only the first choice exits with 0", async () => {
  const { world, run, asked, answer } = await shellOf();
  const [results, endings] = [
    [],
    [
      () => answer({ choiceId: "yes" }),
      () => answer({ choiceId: "no" }),
      () => answer({ text: "yes, but only staging" }),
      () => asked().then(() => world.advance("11 min")),
    ],
  ];
  for (const end of endings) {
    const { ended } = run([...ASK, "--free-text", "--expires-in", "10m"]);
    await end();
    results.push(await ended);
  }
  expect(results).toEqual([
    { code: 0, out: "yes\n", error: "" },
    { code: 1, out: "no\n", error: "" },
    { code: 1, out: "yes, but only staging\n", error: "" },
    { code: 2, out: "", error: "The question expired without an answer.\n" },
  ]);
});

test("an approval can remind, and exits with 1 if it gets a comment", async () => {
  const { world, run, asked, answer, last } = await shellOf();
  const { ended } = run([...ASK, "--explicit", "--remind-every", "2m"]);
  await asked();
  await world.advance("2 min");
  await expect.poll(() => last().plain).toContain("Reminder");
  await answer({ choiceId: "yes", text: "But only staging" });
  expect((await ended).code).toBe(1);
});

test("an error exits with 3, and so does a text that reads like an option", async () => {
  const { run } = await shellOf();
  const codeOf = async (...args: string[]) => (await run(["threadcast", "ask", ...args]).ended).code;
  const codes = await Promise.all([
    codeOf("Deploy?"),
    codeOf("Deploy?", "--choice", "yes", "--choice", "YES!"),
    codeOf("Deploy?", "--choice", "yes", "--explicit", "--free-text"),
    codeOf("--help", "--choice", "yes"),
    codeOf("--version", "--choice", "yes"),
    codeOf("--help"),
  ]);
  expect(codes).toEqual([3, 3, 3, 3, 3, 0]);
});

test("a detail that reads like an option is asked about, and an interrupted run withdraws its question", async () => {
  const { world, run, asked } = await shellOf();
  const { child, ended } = run([...ASK, "--detail", "--version"]);
  const question = await asked();
  expect(question.detail).toBe("--version");
  child.kill("SIGINT");
  expect([(await ended).code, await q.standing(world, question)]).toEqual([2, "WITHDRAWN"]);
});

test("the deploy script deploys on a yes alone, and a yes holds only for its own run", async () => {
  const { run, install, asked, press, last, shown, write } = await shellOf();
  install("release.sh", (await examplesIn("building/approvals", "sh"))[1]);
  install("deploy.sh", '#!/bin/sh\necho "deploying $1"');
  const refused = run(["./release.sh", "v1"]);
  await asked();
  await press(last(), 1);
  expect(await refused.ended).toMatchObject({ code: 1, out: "Cancel\n" });

  const approved = run(["./release.sh", "v2", "run-1"]);
  await asked();
  await press(last(), 0);
  const deployed = { code: 0, out: "Deploy\ndeploying v2\n" };
  expect(await approved.ended).toMatchObject({ ...deployed, error: "" });
  const error = expect.stringMatching(/had already ended \(answered at \d{4}-\d\d-\d\dT/);
  expect(await run(["./release.sh", "v2", "run-1"]).ended).toMatchObject({ ...deployed, error });
  await shared.world.settled();
  expect(shown().map(({ plain }) => plain.trim().split("\n").at(-1))).toEqual([
    "Answered: Cancel",
    "Answered: Deploy",
    "v2 is live.",
  ]);

  run(["./release.sh", "v2"]);
  await asked();
  await shared.world.advance("2 s");
  await write("Deploy");
  expect(last().plain).toContain("does not quote the question");
});
