import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { DEMO_PERSON } from "../../src/demo/people.ts";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { brokenLinksIn } from "../manual/support/pages.ts";
import { scratchDatabase, scratchFolder } from "../support/scratch.ts";
import { HOST_PACKAGES, runExpressHost, runFastifyHost } from "./package-host.ts";
import { proveChannelPackage } from "./packed-channel.ts";

const read = (file: string) => JSON.parse(readFileSync(join(PACKAGE_ROOT, file), "utf8"));
const MANIFEST = read("package.json");
const LOCKED = Object.entries(read("package-lock.json").packages) as [string, Record<string, unknown>][];

const CONSUMER = `
  import { createClient } from "threadcast/client";
  const client = createClient({ url: process.argv[2], token: process.argv[3] });
  const thread = await client.createThread({ title: "From the package" });
  const title: string = thread.title;
  console.log(title);
  // @ts-expect-error Without real types, this would pass.
  thread.absent;
  await client.close();
  // @ts-expect-error A scope is needed.
  const embedded = (threadcast: import("threadcast").Threadcast) => threadcast.client({ sub: "ada" });
  declare const process: { argv: string[] };`;

const USES_THE_KIT = `
  import { parse, version } from "graphql";
  import { startThreadcast } from "threadcast/testing";
  const threadcast = await startThreadcast({ databaseUrl: process.argv[2] });
  threadcast.client("assistant").onTurn((turn) => "You said " + turn.prompt);
  const person = await threadcast.person("ada");
  await person.phone().write("hello");
  const { plain } = await person.phone().next();
  const { me } = await person.client.request(parse("{ me { id } }"));
  const refusal = await person.client.request("{ assistants { id } }").catch((error) => error);
  console.log(version, plain, me.id, refusal.code);
  await threadcast.stop();`;

/** Older than Pothos accepts, so no range of versions could make the project and threadcast share one copy. */
const OTHER_GRAPHQL = "16.8.1";

async function run(cwd: string, program: string, ...args: string[]) {
  // What `npm test` exports would point another npm back at this checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_local_prefix$/.test(name)),
  );
  const failed = ({ message, stdout }) => Promise.reject(new Error(`${message}\n${stdout}`));
  return (await promisify(execFile)(program, args, { cwd, env }).catch(failed)).stdout;
}

/** From a copy that has no `prepare`, which some versions of npm run in spite of --ignore-scripts. */
async function pack(destination: string) {
  const copy = scratchFolder();
  const bundled = MANIFEST.bundleDependencies.map((name) => `node_modules/${name}`);
  // npm packs the README and the licence without being told.
  for (const path of ["README.md", "LICENSE", ...MANIFEST.files, ...bundled]) {
    cpSync(join(PACKAGE_ROOT, path), join(copy, path), { recursive: true });
  }
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...MANIFEST, scripts: {} }));
  const [{ filename }] = JSON.parse(
    await run(copy, "npm", "pack", "--ignore-scripts", "--json", `--pack-destination=${destination}`),
  );
  return `./${filename}`;
}

test("every install script in the lock file is denied", () => {
  const withScripts = LOCKED.filter(([path, { hasInstallScript }]) => path && hasInstallScript);
  const names = withScripts.map(([path]) => path.split("node_modules/").at(-1));
  expect(MANIFEST.allowScripts).toEqual(Object.fromEntries(names.map((name) => [name, false])));
  // npm does not apply `allowScripts` to what it counts as bundled.
  expect(withScripts.filter(([, { inBundle }]) => inBundle)).toEqual([]);
});

test("the Docker image is built from every file that the build names", () => {
  const [recipe, allowed] = ["Dockerfile", "Dockerfile.dockerignore"].map((name) =>
    readFileSync(join(PACKAGE_ROOT, "docs/docker", name), "utf8").split(/\s+!?/),
  );
  const named = [...MANIFEST.scripts.build.match(/(?<= )[\w.]+\.ts\b/g), "codegen.ts", "tsconfig.json"];
  expect(named.filter((file) => !recipe.includes(file) || !allowed.includes(file))).toEqual([]);
});

test("beside another graphql, the packed file runs the demo and the kit, gives a typed client, and is embedded", async () => {
  const home = scratchFolder();
  writeFileSync(join(home, "package.json"), '{ "type": "module" }');
  const npm = (...args) => run(home, "npm", ...args, "--ignore-scripts", "--prefer-offline", "--no-audit");
  await npm("install", "--save-exact", `graphql@${OTHER_GRAPHQL}`);
  await npm("install", await pack(home));

  const installed = Object.entries(JSON.parse(readFileSync(join(home, "package-lock.json"), "utf8")).packages);
  expect(installed.filter(([, each]) => each.hasInstallScript)).toEqual([]);
  const tools = ["prisma", "@prisma/engines", "typescript", "react", "vite", "vitest", "tsx"];
  expect(tools.filter((name) => existsSync(join(home, "node_modules", name)))).toEqual([]);
  expect(brokenLinksIn(join(home, "node_modules/threadcast"))).toEqual([]);

  const bin = join(home, "node_modules/.bin/threadcast");
  const env = { DATABASE_URL: await scratchDatabase({ migrated: false }), THREADCAST_DATA_DIR: home, PORT: "0" };
  const demo = spawn(bin, ["demo"], { cwd: home, env: { PATH: process.env.PATH, ...env } });
  const ended = once(demo, "close");
  onTestFinished(async () => void (await Promise.all([ended, demo.kill()])));
  let output = "";
  for (const stream of [demo.stdout, demo.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  writeFileSync(join(home, "consumer.ts"), CONSUMER);
  const tsc = join(PACKAGE_ROOT, "node_modules/typescript/bin/tsc");
  await run(home, process.execPath, tsc, "--strict", "--skipLibCheck", "--module", "nodenext", "consumer.ts");

  await expect.poll(() => output).toMatch(/\[sandbox Telegram\].*Nightly build/);
  const [, url, token] = /^Portal +(\S+)\/#token=(\S+)\n/m.exec(output);
  const [, script] = /src="\.?(\/[^"]+\.js)"/.exec(await (await fetch(url)).text());
  expect((await fetch(url + script)).headers.get("content-type")).toContain("javascript");
  expect(await run(home, process.execPath, "consumer.js", url, token)).toBe("From the package\n");

  // These commands are bundled, and must need nothing that the package leaves out.
  const command = (settings: string[], ...args: string[]) => run(home, "env", ...settings, bin, ...args);
  const agent = await command(
    [`THREADCAST_DATA_DIR=${home}`],
    "token",
    "--scope",
    "assistant:cron",
    "--person",
    DEMO_PERSON,
  );
  const asAgent = [`THREADCAST_URL=${url}`, `THREADCAST_TOKEN=${agent.trim()}`];
  await command(asAgent, "send", "Packed");
  await expect(command(asAgent, "ask", "Packed?", "--free-text", "--expires-in", "1s")).rejects.toThrow(/expired/i);

  await proveChannelPackage(home, run);

  writeFileSync(join(home, "kit.js"), USES_THE_KIT);
  const runKit = () => run(home, process.execPath, "kit.js", env.DATABASE_URL);
  expect(await runKit()).toBe(`${OTHER_GRAPHQL} You said hello ada FORBIDDEN\n`);
  // The other order: threadcast is there already, and the project adds graphql.
  await npm("uninstall", "graphql");
  await npm("install", "graphql@16.11.0", ...HOST_PACKAGES);
  expect(await runKit()).toBe("16.11.0 You said hello ada FORBIDDEN\n");

  demo.kill();
  await runFastifyHost(home, (...args) => run(home, process.execPath, ...args));
  await runExpressHost(home);
}, 600_000);
