import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { expect, test } from "vitest";
import { readServerSettings, unknownNamesIn, VARIABLES } from "../../src/server/settings/server.ts";

const SECRET = "s".repeat(32);

function complaint(environment) {
  try {
    readServerSettings(environment);
  } catch (error) {
    return error.message as string;
  }
  throw new Error("The settings were accepted.");
}

const named = (environment) => [...complaint(environment).matchAll(/^ {2}(\w+):/gm)].map(([, name]) => name).sort();

test("one message names every wrong setting, and no value", () => {
  const wrong = {
    DATABASE_URL: "mysql://user:hunter2@db/app",
    HOST: "http://hunter2",
    PORT: "hunter2",
    TELEGRAM_BOT_TOKEN: "hunter2",
    THREADCAST_CORS_ORIGINS: "https://example.com/hunter2",
    THREADCAST_JWT_SECRET: "hunter2",
    THREADCAST_LOG_LEVEL: "hunter2",
    THREADCAST_PUBLIC_URL: "https://example.com/#hunter2",
    THREADCAST_SEND_CONCURRENCY: "-1",
  };
  expect(named(wrong)).toEqual(Object.keys(wrong));
  expect(complaint(wrong)).not.toContain("hunter2");
});

const braced = (name) => `$\{${name}}`;

test.each([
  ["THREADCAST_DATA_DIR", "$HOME/threadcast", "Write the value out"],
  ["THREADCAST_DATA_DIR", "$XDG_DATA_HOME/My Threads", "Write the value out"],
  ["THREADCAST_DATA_DIR", `${braced("HOME")}/threadcast`, "Write the value out"],
  ["THREADCAST_DATA_DIR", "/home/$USER/threadcast", "Write the value out"],
  ["THREADCAST_DATA_DIR", "$(pwd)/data", "Write the value out"],
  ["THREADCAST_DATA_DIR", "%APPDATA%\\threadcast", "Write the value out"],
  ["THREADCAST_JWT_SECRET", "$(openssl rand -base64 48 | tr -d '=')", "Write the value out"],
  ["THREADCAST_JWT_SECRET", braced("A_SECRET_THAT_IS_SET_ELSEWHERE:?"), "Write the value out"],
  ["DATABASE_URL", `postgres://app:${braced("PASSWORD")}@db/app`, "Write the value out"],
  ["TELEGRAM_BOT_TOKEN", braced("TOKEN"), "Write the value out"],
  ["THREADCAST_DATA_DIR", "\u202A/srv/threadcast\u202C", "U+202A"],
  ["THREADCAST_JWT_SECRET", `${SECRET}\u200B`, "U+200B"],
])("%s=%j is not taken as it stands", (name, value, advice) => {
  const line = complaint({ USER: "ada", [name]: value })
    .split("\n")
    .find((each) => each.includes(`${name}:`));
  expect(line).toContain(advice);
});

test.each(["pa$$word", "$ECRET", "a$B7{x}", "100%SURE%", "Say $USER, \u{1F9D1}\u200D\u{1F4BB}"])(
  "the secret %j stays as it is, and so does another program's variable",
  (start) => {
    const environment = { USER: "ada", OTHER: "$HOME/other", THREADCAST_JWT_SECRET: start + SECRET };
    expect(readServerSettings(environment).THREADCAST_JWT_SECRET).toBe(start + SECRET);
  },
);

test.each([
  [{ DATABASE_URL: "postgres://db/app" }, ["THREADCAST_JWT_SECRET"]],
  [{ DATABASE_DIRECT_URL: "postgres://db/app" }, ["DATABASE_URL"]],
  [{ THREADCAST_JWT_ISSUER: "issuer" }, ["THREADCAST_JWKS_URL", "THREADCAST_JWT_AUDIENCE"]],
  [
    { THREADCAST_OIDC_CLIENT_ID: "portal", THREADCAST_JWT_ISSUER: "no URL", PORT: "x" },
    ["PORT", "THREADCAST_JWKS_URL", "THREADCAST_JWT_AUDIENCE", "THREADCAST_JWT_ISSUER"],
  ],
  [{ SLACK_SIGNING_SECRET: SECRET.replaceAll("s", "a") }, ["SLACK_BOT_TOKEN"]],
])("the half of %j that is missing is named", (environment, names) => {
  expect(named(environment)).toEqual(names);
});

test.each(["12#x", "12/x", "12?x", "x/y"])("the database password %s must be percent-encoded", (password) => {
  const url = (typed) => ({ DATABASE_URL: `postgres://user:${typed}@db/app`, THREADCAST_JWT_SECRET: SECRET });
  expect(complaint(url(password))).toContain("percent-encoded");
  expect(() => readServerSettings(url(encodeURIComponent(password)))).not.toThrow();
});

test("settings are taken as people type them", () => {
  const settings = readServerSettings({
    DATABASE_URL: " postgresql://user@/app?host=/run/postgresql\n",
    HOST: "[::1]",
    PORT: " 80 ",
    SLACK_BOT_TOKEN: " ",
    THREADCAST_CORS_ORIGINS: "https://Example.com:443/ http://localhost:3000",
    THREADCAST_DATA_DIR: "~/data",
    THREADCAST_JWT_SECRET: SECRET,
    THREADCAST_LOG_LEVEL: "WARN",
  });
  expect(settings).toMatchObject({
    HOST: "::1",
    PORT: 80,
    THREADCAST_CORS_ORIGINS: ["https://example.com", "http://localhost:3000"],
    THREADCAST_DATA_DIR: `${homedir()}/data`,
    THREADCAST_LOG_LEVEL: "warn",
  });
});

test("a variable that only looks like a setting is pointed out", () => {
  const settings = readServerSettings({ TELEGRAM_TOKEN: "x", THREADCAST_URL: "x", PATH: "x", HOSTNAME: "x" });
  expect(unknownNamesIn(settings, [])).toEqual(["TELEGRAM_TOKEN"]);
});

test("the manual names every setting", () => {
  const pages = ["reference/settings.md", ...readdirSync("docs/channels").map((page) => `channels/${page}`)];
  const manual = pages.map((page) => readFileSync(`docs/${page}`, "utf8")).join();
  expect(VARIABLES.filter((name) => !manual.includes(name))).toEqual([]);
});
