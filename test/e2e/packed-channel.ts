import { readFileSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { scratchDatabase, scratchFolder } from "../support/scratch.ts";

const NAME = "threadcast-channel-sms";

const CARRIES = `
  import { createServer } from "node:http";
  import { once } from "node:events";
  import { createThreadcast } from "threadcast";
  import { startSandbox } from "./sandbox.mjs";
  const sms = await startSandbox();
  const env = { ...sms.env, THREADCAST_CHANNELS: "${NAME}", THREADCAST_LOG_LEVEL: "error" };
  const threadcast = await createThreadcast({ databaseUrl: process.argv[2], secret: "s".repeat(32), env });
  const server = createServer(threadcast.handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  sms.pointAt("http://127.0.0.1:" + server.address().port);
  const from = sms.addressOf(1);
  const next = (words) => sms.chats.next(({ plain }) => plain.includes(words));
  const person = threadcast.client({ sub: "ada", scope: "person" });
  const assistant = threadcast.client({ sub: "bot", scope: "assistant" });

  await sms.write({ from, text: (await person.connectChannel({ channel: "sms" })).message });
  await next("");
  const { id: threadId } = await assistant.createThread({ ownerId: "ada", title: "Release" });
  await person.setThreadPush({ threadId, channel: "sms", on: true });
  await assistant.postReply({ threadId, text: "It is **built**." });
  await next("It is built.");
  const asked = assistant.ask({ threadId, text: "Deploy?", choices: [{ id: "yes", label: "Yes" }, { id: "no", label: "No" }], expiresInSeconds: 60 });
  await next("Deploy?");
  await sms.write({ from, text: "2" });
  console.log(JSON.stringify(await asked));
  await threadcast.stop();
  server.close().closeAllConnections();
  await sms.close();`;

/** A file that the manual shows whole, under a comment with its name. */
function manualsFile(name: string): string {
  const manual = readFileSync(join(PACKAGE_ROOT, "docs/extending/adding-a-channel.md"), "utf8");
  return manual.split(`// ${name}\n`)[1].split("```")[0];
}

/** Packs the manual's channel, and tries it in a project that has threadcast installed. */
export async function proveChannelPackage(home: string, run) {
  expect(manualsFile("sms.mjs").split("\n").length).toBeLessThan(60);
  const source = scratchFolder();
  const manifest = {
    name: NAME,
    version: "1.0.0",
    exports: { import: "./sms.mjs" },
    peerDependencies: { threadcast: "*" },
  };
  writeFileSync(join(source, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(source, "sms.mjs"), manualsFile("sms.mjs"));
  await run(source, "npm", "pack", `--pack-destination=${home}`);
  await run(home, "npm", "install", `./${NAME}-1.0.0.tgz`, "--ignore-scripts", "--prefer-offline", "--no-audit");

  writeFileSync(join(home, "sandbox.mjs"), manualsFile("sandbox.mjs"));
  writeFileSync(join(home, "carries.mjs"), CARRIES);
  const answered = await run(home, process.execPath, "carries.mjs", await scratchDatabase({ migrated: false }));
  expect(JSON.parse(answered)).toMatchObject({ state: "ANSWERED", answer: { choiceId: "no" } });

  // The project borrows this checkout's Vitest, which saves an install.
  const vitest = join(home, "node_modules/vitest");
  symlinkSync(join(PACKAGE_ROOT, "node_modules/vitest"), vitest);
  writeFileSync(join(home, "sms.test.mjs"), manualsFile("sms.test.mjs").replace("./sms.mjs", NAME));
  try {
    const report = JSON.parse(
      await run(home, process.execPath, join(vitest, "vitest.mjs"), "run", "sms.test", "--reporter=json"),
    );
    expect(report).toMatchObject({ success: true, numFailedTests: 0 });
    expect(report.numPassedTests).toBeGreaterThan(10);
  } finally {
    unlinkSync(vitest);
  }
}
