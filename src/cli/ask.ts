import { PersonThreads } from "../agents/mcp/person-threads.ts";
import type { Question } from "../client/index.ts";
import type { Environment } from "../server/settings/reader.ts";
import { SECOND_MS } from "../util/time.ts";
import { chose } from "../vocabulary/choices.ts";
import { SHELL_TOPIC } from "../vocabulary/shell.ts";
import { personClient } from "./person-client.ts";
import { EXIT, interruption, warnIfEnded } from "./waiting.ts";

interface AskOptions {
  readonly person?: string;
  readonly thread: string;
  readonly title?: string;
  readonly choice?: readonly string[];
  readonly freeText?: boolean;
  readonly explicit?: boolean;
  readonly detail?: string;
  /** Both in milliseconds. */
  readonly expiresIn?: number;
  readonly remindEvery?: number;
  readonly key?: string;
  readonly urgent?: boolean;
  readonly json?: boolean;
}

/** Asks one person, waits, and prints the answer. Returns the exit code. */
export async function ask(environment: Environment, text: string, options: AskOptions): Promise<number> {
  const { thread: threadKey, title, choice: choices, freeText, explicit, detail, key, urgent } = options;
  if (!choices && !freeText) throw new Error("Give the possible answers with --choice, or allow any with --free-text.");
  if (explicit && freeText) throw new Error("--explicit takes only a choice, so it cannot go with --free-text.");
  const { client, ownerId, takesTurns } = personClient(environment, options.person);
  const interrupted = interruption();

  const threads = new PersonThreads(client, ownerId, takesTurns, SHELL_TOPIC);
  const expiresIn = options.expiresIn && options.expiresIn / SECOND_MS;
  const remindEverySeconds = options.remindEvery && Math.ceil(options.remindEvery / SECOND_MS);
  const asked = await threads.ask(
    { threadKey, title },
    { text, detail, choices, freeText, explicit, expiresIn, remindEverySeconds, key, urgent },
  );
  const warning = asked.state === "OPEN" && (await threads.warningAbout(asked.message));
  if (warning) console.error(warning);
  warnIfEnded("a question", asked);

  let question: Question;
  try {
    question = await client.waitForAnswer(asked, interrupted);
  } catch (error) {
    if (!interrupted.aborted) throw error;
    // Without a key, no later run could collect the answer.
    if (!key) await client.withdrawQuestion({ id: asked.id });
    return EXIT.noAnswer;
  }
  print(question, options);
  return exitCodeOf(question);
}

function print(question: Question, { json }: AskOptions): void {
  const { state, answer } = question;
  if (json) console.log(JSON.stringify(question));
  else if (answer) console.log(answer.choiceId ?? answer.text);
  else console.error(state === "EXPIRED" ? "The question expired without an answer." : "The question was withdrawn.");
}

/** A question without choices has no wrong answer. */
function exitCodeOf({ answer, explicit, choices: [first] }: Question): number {
  if (!answer) return EXIT.noAnswer;
  const isFirst = !first || (explicit ? chose({ answer }, first.id) : answer.choiceId === first.id);
  return isFirst ? EXIT.yes : EXIT.no;
}
