import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { examplesIn } from "../support/examples.ts";
import { scratchFolder } from "../support/scratch.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: ["telegram"] });

const ANSWER = "mutation ($input: AnswerQuestionInput!) { answerQuestion(input: $input) { question { id } } }";

test("the manual's curl lines reach the phone, and deploy only on a yes", async ({ world }) => {
  const person = await world.person("telegram");
  await person.rule("agent:ci", "telegram");
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "deploy.sh"), "#!/bin/sh\necho DEPLOYED", { mode: 0o755 });
  // As Windows PowerShell's `>` saves it.
  writeFileSync(join(cwd, "report.md"), "\uFEFFGröße\r\n\r\nok\r\n", "utf16le");
  const TOKEN = await world.token("assistant:ci", "assistant:ci", undefined, { person: person.id });
  const run = async (script, RUN_ID = "", URL = world.url) => {
    const env = { PATH: process.env.PATH, URL, TOKEN, RUN_ID };
    return (await promisify(execFile)("sh", ["-c", script], { cwd, env }).catch((failure) => failure)).stdout;
  };
  const [send, approval, longApproval, bodies] = await examplesIn("building/http", "sh");

  expect(JSON.parse(await run(send)).outcomes).toContainEqual(expect.objectContaining({ channelId: "telegram" }));
  await run(bodies);
  await world.settled();
  expect(person.phone("telegram").toSorted()).toEqual(["Größe\n\nok", "The backup failed", "The disk is full"]);

  // Without a wait, the loop has to go round until the answer comes.
  for (const script of [approval, longApproval.replace("wait=50", "wait=0")]) {
    for (const choiceId of ["yes", "no"]) {
      const output = run(script, choiceId);
      const open = () => world.sql("select id from question where state = 'OPEN'");
      await expect.poll(open).toHaveLength(1);
      await person.request(ANSWER, { input: { id: (await open())[0].id, choiceId } });
      expect((await output).includes("DEPLOYED"), choiceId).toBe(choiceId === "yes");
    }
  }
  expect(await run(longApproval), "no RUN_ID").not.toContain("DEPLOYED");

  const proxy = createServer(({ url }, response) =>
    response.writeHead(url === "/sign-in" ? 200 : 302, { location: "/sign-in" }).end(),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  for (const script of [approval, longApproval])
    expect(await run(script, "1", proxyUrl), "a redirect").not.toContain("DEPLOYED");
  expect(await run(approval.replace("L --max-redirs 0", ""), "1", proxyUrl), "-f alone").toContain("DEPLOYED");
});
