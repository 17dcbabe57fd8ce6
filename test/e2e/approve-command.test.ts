import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { approversIn } from "../../src/cli/arguments.ts";
import { approver } from "../approvals/support.ts";
import * as q from "../questions/support.ts";
import { examplesIn, runExample } from "../support/examples.ts";
import { PROGRAM } from "../support/program.ts";
import { scratchFolder } from "../support/scratch.ts";

const shared = q.sharedWorld([]);

async function vote(person, choiceId: string, text?: string) {
  const [{ id }] = await q.openQuestions(person);
  await person.request(q.ANSWER, { input: { id, choiceId, text } });
}

test("the manual's first example goes on after two approvals", async () => {
  const { world } = shared;
  const people = ["ada", "bob", "cy"].map((id) => world.as(id));
  for (const person of people) await q.openQuestions(person, 0);
  const [code] = await examplesIn("building/team-approvals");
  const { program } = runExample(code, {
    THREADCAST_URL: world.url,
    THREADCAST_TOKEN: await world.token("ci", "assistant"),
  });
  const printed = text(program.stdout);
  for (const person of people.slice(0, 2)) await vote(person, "approve");
  expect(await printed).toBe("Deploying.\n");
});

test("only a duration after the last @ is a delay", () => {
  const read = (typed: string) => Object.values(approversIn(typed)[0]);
  expect(["ada", " cy@5m ", "cy@90", "ada@example.com", "ada@163.com", "ada@example.com@1.5h"].map(read)).toEqual([
    ["ada", 0],
    ["cy", 300],
    ["cy", 90],
    ["ada@example.com", 0],
    ["ada@163.com", 0],
    ["ada@example.com", 5400],
  ]);
  for (const typed of ["cy@5x", "cy@-5m", "@5m"]) expect(() => read(typed), typed).toThrow();
});

test("only an approval exits with 0", async () => {
  const { world } = shared;
  const [ada, cy] = [await approver(world, "Ada"), await approver(world, "Cy")];
  const env = { THREADCAST_URL: world.url, THREADCAST_TOKEN: await world.token("assistant:ci", "assistant:ci") };
  function run(...more: string[]) {
    const args = ["approve", "Deploy?", "--approver", ada.id, "--approver", `${cy.id}@5m`, ...more];
    const child = spawn(process.execPath, [PROGRAM, ...args], { env, cwd: scratchFolder() });
    onTestFinished(() => void child.kill("SIGKILL"));
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return { child, ended: ended.then(([[code], out, error]) => ({ code, out, error })) };
  }

  const approved = run("--quorum", "2", "--key", "run-1");
  for (const person of [ada, cy]) await vote(person, "approve");
  expect(await approved.ended).toMatchObject({ code: 0, out: `approved by ${ada.id}, ${cy.id}\n` });
  expect(await run("--quorum", "2", "--key", "run-1").ended).toMatchObject({
    code: 0,
    error: expect.stringContaining("Nobody was asked"),
  });

  const rejected = run("--remind-every", "2m");
  const [{ id }] = await q.openQuestions(cy);
  expect(await world.sql("select remind_every_seconds from question where id = $1", [id])).toEqual([
    { remind_every_seconds: 120 },
  ]);
  await vote(cy, "reject", "Not today");
  expect(await rejected.ended).toMatchObject({
    code: 1,
    out: `rejected by ${cy.id}\n`,
    error: expect.stringContaining('Cy wrote: "Not today"'),
  });

  const interrupted = run();
  await once(interrupted.child.stderr, "readable");
  interrupted.child.kill("SIGINT");
  expect(await interrupted.ended).toMatchObject({ code: 2, error: expect.stringContaining(`question to ${ada.id}`) });
  // A named assistant's threads do not have the topic `agent:shell`, so a rule for it would not help.
  expect((await interrupted.ended).error).not.toContain("agent:shell");
  await q.openQuestions(ada, 0);

  const [tooMany, help] = await Promise.all([run("--quorum", "3").ended, run("--help").ended]);
  expect([tooMany.code, help.code, tooMany.error]).toEqual([3, 3, expect.stringContaining("quorum: 3 is more")]);
});
