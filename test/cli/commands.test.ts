import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeJwt, jwtVerify } from "jose";
import { expect, test } from "vitest";
import { Api } from "../support/api.ts";
import { occupyPort } from "../support/ports.ts";
import { launch, postgresIn, scratchDatabase, scratchFolder } from "../support/scratch.ts";
import { SECRET, testWith } from "../support/world.ts";

const run = (...command: Parameters<typeof launch>) => launch(...command).exited;
const failure = (output: RegExp) => ({ code: 1, output: expect.stringMatching(output) });
const MODEL = { ASSISTANT_BASE_URL: "http://127.0.0.1/v1", ASSISTANT_MODEL: "unasked" };

test.each([
  [["token", "--sub", " "], {}, /must not be blank/],
  [["token", "--sub", "a", "--scope", "root"], {}, /The scopes are: person/],
  [["token"], {}, /--sub must say/],
  [["token", "--scope", "assistant:a_b"], {}, /NAME is 1 to 64/],
  [["token", "--scope", "assistant:hr admin"], {}, /can have no other scope/],
  [["token", "--sub", "a", "--scope", "assistant", "--person", "ada"], {}, /Add --scope assistant:NAME/],
  [["token", "--sub", "a", "--ttl", "soon"], {}, /such as 90s/],
  [["token", "--sub", "a"], { DATABASE_URL: "postgres://db/app" }, /^THREADCAST_JWT_SECRET must be set/],
  [["token", "--sub", "a"], { THREADCAST_DATA_DIR: "/dev/null/data" }, /^The data folder .* THREADCAST_DATA_DIR/],
  [["migrate"], { DATABASE_DIRECT_URL: "postgres://db/app" }, /DATABASE_URL: must be set/],
  [["mcp"], {}, /THREADCAST_URL: must be set\n.*THREADCAST_TOKEN: must be set/],
  [["assistant"], { ...MODEL, ASSISTANT_EXTRA_BODY: "{temperature:0}" }, /ASSISTANT_EXTRA_BODY: must be a JSON object/],
  [["assistant"], { PORT: "x" }, /ASSISTANT_BASE_URL.*\n.*ASSISTANT_MODEL.*\n.*PORT/],
])("%j with %j says what is wrong", async (args, env, message) => {
  expect(await run(args, env)).toEqual(failure(message));
});

test("token signs what was asked, with .env behind the environment", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, ".env"), `\uFEFFTHREADCAST_JWT_SECRET=${SECRET}\r\nDATABASE_URL=overridden\r\n`);
  const args = ["token", "--sub", " ada ", "--scope", "Admin, person", "--ttl", "2 Days"];
  const { output } = await run(args, { DATABASE_URL: "postgres://db/app" }, folder);
  const { payload } = await jwtVerify(output.trim(), Buffer.from(SECRET));
  expect(payload).toMatchObject({ sub: "ada", scope: "person admin" });
  expect((payload.exp - payload.iat) / 86_400).toBeCloseTo(2);

  writeFileSync(join(folder, ".env"), `Settings\nTHREADCAST_JWT_SECRET=${SECRET}\n`);
  expect(await run(args, {}, folder)).toEqual(failure(/^\.env, line 1: .*\n$/));
});

test("serve runs its own cluster although a provider is away, and the other commands work beside it", async () => {
  const env = { THREADCAST_DATA_DIR: scratchFolder(), PORT: "0" };
  const away = {
    TELEGRAM_BOT_TOKEN: "123456:hunter2hunter2hunter2hunter2hunter2",
    TELEGRAM_API_URL: `http://127.0.0.1:${(await occupyPort()).port}`,
    THREADCAST_PUBLIC: "misspelt",
  };
  const replica = launch(["serve"], { ...env, ...away });
  const [, url] = await replica.prints(/"url":"([^"]+)".*"ready"/);
  const [token, migrate, doctor] = await Promise.all([
    run(["token", "--sub", "ada"], env),
    run(["migrate"], env),
    run(["doctor"], { ...env, ...away }),
  ]);
  expect(decodeJwt(token.output).scope).toBe("person");
  expect(await new Api(() => url, token.output.trim()).request("{ me { id } }")).toEqual({ id: "ada" });
  expect(migrate).toEqual({ code: 0, output: "The database is up to date.\n" });
  expect(doctor).toEqual(failure(/^ok +Database.*^FIX +Telegram.*^note THREADCAST_PUBLIC/ms));

  const { code, output } = await replica.signal("SIGTERM");
  expect(code).toBe(0);
  expect(output).toContain('"names":["THREADCAST_PUBLIC"]');
  // This log is no terminal, so it only says how to get a link.
  expect(output).toContain("threadcast open");
  expect(output).not.toContain("#token=");
  expect(output + doctor.output).not.toContain("hunter2");
  expect(postgresIn(env.THREADCAST_DATA_DIR)).toBeUndefined();
});

test("a database that cannot be used is named with the remedy, and without its password", async () => {
  const url = new URL(await scratchDatabase());
  const [missing, refused] = await Promise.all([
    run(["migrate"], { DATABASE_URL: new URL("/absent", url).href }),
    run(["migrate"], { DATABASE_URL: url.href, DATABASE_DIRECT_URL: url.href.replace(url.password, "hunter2") }),
  ]);
  expect(missing).toEqual(failure(/^The database at DATABASE_URL .*does not exist\. Create it/));
  expect(refused).toEqual(failure(/^The database at DATABASE_DIRECT_URL .*Check its user and password\.\n$/));
  expect(refused.output).not.toContain("hunter2");
});

testWith()("doctor passes a sound installation", async ({ world }) => {
  const sound = /^ok +Database.*^ok +WhatsApp.*^note Slack.*^ok +Telegram/ms;
  expect(await run(["doctor"], world.env)).toEqual({ code: 0, output: expect.stringMatching(sound) });
});

testWith({ channels: ["discord", "matrix"] })("doctor tries the tokens of Discord and Matrix", async ({ world }) => {
  const wrong = { DISCORD_BOT_TOKEN: "a.hunter2.c", MATRIX_ACCESS_TOKEN: "hunter2" };
  const [sound, refused] = await Promise.all([run(["doctor"], world.env), run(["doctor"], { ...world.env, ...wrong })]);
  expect(sound).toEqual({ code: 0, output: expect.stringMatching(/^ok +Discord.*^ok +Matrix/ms) });
  expect(refused).toEqual(failure(/^FIX +Discord[^\n]*DISCORD_BOT_TOKEN.*^FIX +Matrix[^\n]*MATRIX_ACCESS_TOKEN/ms));
  expect(refused.output).not.toContain("hunter2");
});

testWith({ channels: [] })("assistant ends when the server refuses its token", async ({ world }) => {
  const env = { ...MODEL, THREADCAST_URL: world.url, THREADCAST_TOKEN: await world.token("ada", "person") };
  expect(await run(["assistant"], env)).toEqual(failure(/The server refuses this assistant.*THREADCAST_TOKEN/));
});
