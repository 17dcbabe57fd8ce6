#!/usr/bin/env node
import { Command, type CommanderError, Option } from "commander";
import { VERSION } from "../util/package.ts";
import { SCOPES } from "../vocabulary/scopes.ts";
import { approversIn, durationIn, nameIn, quorumIn, repeated, scopesIn } from "./arguments.ts";
import { loadEnvFile } from "./env-file.ts";
import { runOnce, runUntilStopped } from "./lifetime.ts";

// Each command imports its own parts when it runs, so that none pays for another's.

/** `ask` and `approve` exit with 1 for an answer, so their errors need a code of their own. */
const ASK_ERROR_EXIT_CODE = 3;

/** A text that reads "--help" shows the help too, and that must not pass for a yes. */
function exitWithoutAnswer({ exitCode }: CommanderError): never {
  process.exit(exitCode === 0 && program.args.length === 2 ? 0 : ASK_ERROR_EXIT_CODE);
}

const program = new Command("threadcast")
  .description(
    "Lets a person's AI agents tell, show and ask, on the channels that the person chose.\n" +
      "Settings come from the environment, or from a .env file in this folder.",
  )
  .version(VERSION)
  // Otherwise `ask --detail --version` would print the version and exit with 0, which means yes.
  .enablePositionalOptions()
  .showHelpAfterError("Add --help for the usage.")
  .hook("preAction", (_program, command) => {
    // The hook runs in a project's folder, whose settings are not ours.
    if (command.name() !== "hook") loadEnvFile(process.env);
  });

program
  .command("serve")
  .description("run one replica: API, engine, webhooks and portal")
  .action(() =>
    runUntilStopped(async (teardown, stopped) => {
      await (await import("./serve.ts")).serve(process.env, teardown, { printsSignIn: true });
      await stopped;
    }),
  );

program
  .command("open")
  .description("print a link that signs a person in to the portal")
  .option("--person <id>", "whom it signs in (default: me)", nameIn)
  .action(async (options) => (await import("./open.ts")).open(process.env, options));

program
  .command("demo")
  .description("serve on loopback, with sandbox providers and a scripted assistant")
  .option("--no-assistant", "leave the turns to an assistant of your own, and print its address and token")
  .action(({ assistant }) =>
    runUntilStopped(async (...life) => (await import("./demo.ts")).demo(process.env, ...life, assistant)),
  );

program
  .command("assistant")
  .description("answer turns through an OpenAI-compatible endpoint; without THREADCAST_URL, also serve")
  .action(() => runUntilStopped(async (...life) => (await import("./assistant.ts")).assistant(process.env, ...life)));

program
  .command("mcp")
  .description("serve MCP over stdio, for an agent that writes to one person")
  .option("--person <id>", "refuse a token that is bound to anybody else", nameIn)
  .option("--files <folder>", "the folder below which the agent may send files by their path")
  .action(async (options) => (await import("./mcp.ts")).mcp(process.env, options));

program
  .command("send")
  .description("post a reply to one person, from the argument or standard input")
  .argument("[text]", "Markdown")
  .option("--person <id>", "whom it is for, unless the token is bound to one person", nameIn)
  .option("--thread <key>", "the thread's key; a new key makes a thread", nameIn, "shell")
  .option("--file <path>", "a file to send after the text; repeat it for more", repeated)
  .option("--title <title>", "for a new thread (default: its key)", nameIn)
  .option("--key <key>", "makes the command safe to repeat", nameIn)
  .option("--urgent", "do not wait for quiet hours to end")
  .action(async (text, options) => (await import("./send.ts")).send(process.env, text, options));

program
  .command("ask")
  .description("ask one person, wait, and print the answer")
  .argument("<text>", "the question, in Markdown")
  .option("--choice <label>", "a possible answer; repeat it for more", (typed, earlier?: string[]) =>
    repeated(nameIn(typed), earlier),
  )
  .option("--free-text", "let any words answer it")
  .option("--explicit", "take only a press, the portal, or a choice that quotes the question")
  .option("--detail <text>", "shown exactly as given, such as the command to approve")
  .option("--expires-in <duration>", "how long it stays open, such as 10m or 7d (default: 1d)", durationIn)
  .option("--remind-every <duration>", "remind the person this often, up to five times; 1m at least", durationIn)
  .option("--person <id>", "whom to ask, unless the token is bound to one person", nameIn)
  .option("--thread <key>", "the thread's key; a new key makes a thread", nameIn, "shell")
  .option("--title <title>", "for a new thread (default: its key)", nameIn)
  .option("--key <key>", "run again with the same key, it waits for the same question", nameIn)
  .option("--urgent", "do not wait for quiet hours to end")
  .option("--json", "print the whole question and its answer")
  .addHelpText(
    "after",
    "\nExits with 0 for the first choice, 1 for another answer, 2 without an answer and 3 on an error.",
  )
  .exitOverride(exitWithoutAnswer)
  .action(async (text, options) => {
    process.exitCode = await (await import("./ask.ts")).ask(process.env, text, options);
  });

program
  .command("approve")
  .description("ask several people for an approval, wait, and print the outcome")
  .argument("<text>", "what to approve, in Markdown")
  .requiredOption("--approver <id[@delay]>", "whom to ask, at once or as in cy@5m; repeat it for more", approversIn)
  .option("--quorum <number>", "how many of them must approve (default: 1)", quorumIn)
  .option("--detail <text>", "shown exactly as given, such as the command to approve")
  .option("--approve-label <label>", "in place of Approve, such as Acknowledge", nameIn)
  .option("--reject-label <label>", "in place of Reject", nameIn)
  .option("--expires-in <duration>", "how long it stays open, such as 10m or 7d (default: 1d)", durationIn)
  .option("--remind-every <duration>", "remind each approver this often, up to five times; 1m at least", durationIn)
  .option("--thread <key>", "the key of each approver's thread; a new key makes a thread", nameIn, "shell")
  .option("--title <title>", "for a new thread (default: its key)", nameIn)
  .option("--topic <topic>", "for a new thread, which people's rules can match; repeat it for more", repeated)
  .option("--key <key>", "run again with the same key, it waits for the same approval", nameIn)
  .option("--urgent", "do not wait for quiet hours to end")
  .option("--json", "print the whole approval and its votes")
  .addHelpText("after", "\nExits with 0 if approved, 1 if rejected, 2 without a decision and 3 on an error.")
  .exitOverride(exitWithoutAnswer)
  .action(async (text, options) => {
    process.exitCode = await (await import("./approve.ts")).approve(process.env, text, options);
  });

program
  .command("hook")
  .description("be Claude Code's hook, which puts its permission requests to one person")
  .action(async () => void (await import("./hook/main.ts")))
  .command("install")
  .description("add the hook to Claude Code's settings, and keep THREADCAST_TOKEN for it")
  .option("--url <url>", "the server's address (default: THREADCAST_URL)")
  .option("--project", "for the project in this folder only (default: all of your projects)")
  .action(async (options) => (await import("./hook/install.ts")).install(process.env, options));

program
  .command("token")
  .description("print a JWT, or revoke a subject's tokens")
  .option(
    "--sub <id>",
    "whom it names (default for a named assistant: assistant:NAME or assistant:NAME:PERSON)",
    nameIn,
  )
  .option("--scope <scopes>", `assistant:NAME, or some of: ${SCOPES.join(" ")} (default: person)`, scopesIn)
  .option("--person <id>", "with assistant:NAME: the only person whom it reaches", nameIn)
  .option("--ttl <duration>", "how long it lasts, such as 90s, 12h or 30d (default: 1h)", durationIn)
  .option("--name <name>", "a named assistant's label, or what a link's confirmation calls a person", nameIn)
  .option("--send-only", "with assistant:NAME: it can only post, and reads nothing")
  .addOption(
    new Option("--revoke", "end every token of the subject that was issued until now").conflicts([
      "ttl",
      "name",
      "sendOnly",
    ]),
  )
  .action((options) => runOnce(async (teardown) => (await import("./token.ts")).token(process.env, options, teardown)));

program
  .command("why")
  .description("show what became of a person's latest replies on each channel")
  .argument("<person>", "their id, or an address that they have linked", nameIn)
  .option("--since <duration>", "how far back, such as 2h or 7d (default: 1d)", durationIn)
  .action((person, options) =>
    runOnce(async (teardown) => (await import("./why.ts")).why(process.env, { person, ...options }, teardown)),
  );

program
  .command("invite")
  .description("add people's rules from a CSV file, and print a link code for each person and channel")
  .argument("<file>", "with the columns person and channel, and optionally link_address, rules and name")
  .option("--dry-run", "check the file and show what would happen")
  .action((file, options) =>
    runOnce(async (teardown) => (await import("./invite.ts")).invite(process.env, { file, ...options }, teardown)),
  );

program
  .command("export")
  .description("write all of a person's data, files included, as a ZIP archive")
  .argument("<person>", "their id", nameIn)
  .option("-o, --output <file>", "a new file to write (default: standard output)")
  .action((person, options) =>
    runOnce(async (teardown) =>
      (await import("./export.ts")).exportCommand(process.env, { person, ...options }, teardown),
    ),
  );

program
  .command("migrate")
  .description("apply migrations and exit")
  .action(() => runOnce(async (teardown) => (await import("./migrate.ts")).applyMigrations(process.env, teardown)));

program
  .command("doctor")
  .description("check the database, the public URL, the sign-in and each channel")
  .action(() => runOnce(async (teardown) => (await import("./doctor.ts")).doctor(process.env, teardown)));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = ["ask", "approve"].includes(program.args[0] ?? "") ? ASK_ERROR_EXIT_CODE : 1;
}
