import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Question } from "../../client/index.ts";
import type { PersonThreads } from "./person-threads.ts";
import { newThread, result, threadKey, WAIT_SECONDS_MAX } from "./shapes.ts";

const questionId = z.string().trim().describe("As ask_person returned it.");

const choice = z.union([z.string(), z.strictObject({ id: z.string(), label: z.string() })]);

const NEXT_STEPS: Readonly<Record<Question["state"], string | undefined>> = {
  OPEN: "No answer yet, which is not a yes. The question stays open: call wait_for_answer again.",
  ANSWERED: undefined,
  EXPIRED: "The user did not answer in time. That is not a yes.",
  WITHDRAWN: "The question was withdrawn. That is not a yes.",
};

/** Asking and waiting are separate calls, so that a call which times out cannot lose the answer. */
export function registerQuestionTools(server: McpServer, threads: PersonThreads): void {
  server.registerTool(
    "ask_person",
    {
      description:
        "Asks your user a question on their phone or wherever they chose, and returns at once. Then call " +
        "wait_for_answer until it has ended. Use it for approvals, with explicit: only an answer that picks the choice is a yes.",
      inputSchema: z.strictObject({
        threadKey,
        text: z.string().describe("The question, in Markdown."),
        detail: z.string().optional().describe("Shown exactly as given: the command or the arguments to approve."),
        choices: z.array(choice).max(10).optional().describe('Such as ["Approve", "Deny"]. Short ones fit on buttons.'),
        freeText: z.boolean().optional().describe("Lets any words answer it. Give choices, this, or both."),
        explicit: z
          .boolean()
          .optional()
          .describe("Set it for an approval: a yes that quotes nothing then does not count. Not with freeText."),
        expiresInSeconds: z.int().optional().describe("A day by default, 30 days at most."),
        remindEverySeconds: z.int().optional().describe("Reminds the user this often, up to five times. 60 at least."),
        urgent: z.boolean().optional().describe("Only for what is worth interrupting the user's quiet hours."),
        questionKey: z.string().optional().describe("Repeating a call with the same key asks nothing new."),
        ...newThread,
      }),
      annotations: { destructiveHint: false },
    },
    async ({ threadKey, title, topics, questionKey: key, expiresInSeconds: expiresIn, ...asked }) => {
      const question = await threads.ask({ threadKey, title, topics }, { ...asked, key, expiresIn });
      if (question.state !== "OPEN") return result(summaryOf(question));
      const deliveries = question.message.outcomes
        .filter(({ state }) => state)
        .map(({ channelId, ...outcome }) => ({ channel: channelId, kind: "REPLY", ...outcome }));
      const warning = await threads.warningAbout(question.message);
      return result({ ...summaryOf(question), deliveries, warning });
    },
  );

  server.registerTool(
    "wait_for_answer",
    {
      description:
        "Waits for the answer to a question. The state OPEN means not yet: call again, for as long as it takes. An " +
        "answer is kept, so none is lost between calls.",
      inputSchema: z.strictObject({
        questionId,
        waitSeconds: z.number().min(0).max(WAIT_SECONDS_MAX).default(WAIT_SECONDS_MAX),
      }),
      annotations: { readOnlyHint: true },
    },
    async (input, { mcpReq: { signal } }) =>
      result(summaryOf(await threads.question(input.questionId, input.waitSeconds, signal))),
  );

  server.registerTool(
    "withdraw_question",
    {
      description: "Takes back a question that no longer needs an answer. One that has ended is returned as it is.",
      inputSchema: z.strictObject({ questionId }),
      annotations: { idempotentHint: true },
    },
    async (input) => result(summaryOf(await threads.withdraw(input.questionId))),
  );
}

function summaryOf({ id, state, answer, expiresAt }: Question): object {
  return { questionId: id, state, answer, expiresAt, note: NEXT_STEPS[state] };
}
