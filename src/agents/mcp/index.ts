import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import type { Client } from "../../client/index.ts";
import { contentOf, fileInputs, filesFrom } from "./files.ts";
import { PersonThreads } from "./person-threads.ts";
import { registerQuestionTools } from "./questions.ts";
import { newThread, result, threadKey, WAIT_SECONDS_MAX } from "./shapes.ts";

const EXPIRY_SECONDS_MAX = 365 * 24 * 60 * 60;

interface McpOptions {
  /** Holds a named assistant's token that is bound to one person. */
  readonly client: Client;
  /** That person. */
  readonly ownerId: string;
  /** The folder below which the agent may send files by their path. Without it, no path is read. */
  readonly filesFolder?: string;
  readonly version: string;
}

/** Serves MCP on standard input and output, in the revision that the agent opens with, until the input ends. */
export async function serveMcp({ client, ownerId, filesFolder, version }: McpOptions): Promise<void> {
  const threads = new PersonThreads(client, ownerId, false);
  // If the server cannot be reached yet, the first tool call reports that.
  void threads.warning().then(
    (warning) => warning && console.error(warning),
    () => {},
  );
  const connection = serveStdio(() => createMcpServer(threads, { filesFolder, version }));
  await once(process.stdin, "end");
  await connection.close();
}

export function createMcpServer(
  threads: PersonThreads,
  { filesFolder, version }: Pick<McpOptions, "filesFolder" | "version">,
): McpServer {
  // The tools never change, so no client needs to keep a stream open to hear of it.
  const server = new McpServer({ name: "threadcast", version }, { capabilities: { tools: { listChanged: false } } });
  registerTools(server, threads, filesFolder);
  registerQuestionTools(server, threads);
  return server;
}

/** The inputs are strict, so that an agent which names a recipient is told that it cannot. */
function registerTools(server: McpServer, threads: PersonThreads, filesFolder?: string): void {
  server.registerTool(
    "post_to_thread",
    {
      description:
        "Writes to your user, in a thread that is created if its key is new. The user chooses which channels the " +
        "thread is pushed to; you cannot. Returns the message's position, for the other tools.",
      inputSchema: z
        .strictObject({
          threadKey,
          text: z.string().default("").describe("The message, in Markdown. It may be left out if there are files."),
          files: fileInputs,
          ...newThread,
          urgent: z.boolean().optional().describe("Only for what is worth interrupting the user's quiet hours."),
          messageKey: z.string().optional().describe("Repeating a call with the same key posts nothing new."),
          completes: z.int().optional().describe("A position from show_progress. The message takes that line's place."),
          collapseKey: z
            .string()
            .optional()
            .describe("Earlier messages with this key that have not gone out yet are dropped."),
          expiresInSeconds: z
            .int()
            .min(1)
            .max(EXPIRY_SECONDS_MAX)
            .optional()
            .describe("If the message has not gone out by then, it is not pushed."),
        })
        .refine(({ text, files }) => text.trim() || files.length > 0, { path: ["text"], error: "must not be blank" })
        .refine((post) => post.completes === undefined || !(post.collapseKey ?? post.expiresInSeconds), {
          path: ["completes"],
          error: "cannot be combined with collapseKey or expiresInSeconds",
        }),
      annotations: { destructiveHint: false },
    },
    async (post) => {
      const files = await filesFrom(post.files, filesFolder);
      const posted = await threads.post({ ...post, files });
      return result({ position: posted.position, warning: await threads.ownerWarningAfter(posted) });
    },
  );

  server.registerTool(
    "show_progress",
    {
      description:
        "Shows your user one line about long work, without notifying them. Pass the returned position to the next " +
        "call, at least every 15 minutes, and at the end to post_to_thread as `completes`. If `stopped` is true, " +
        "the user has stopped the work or it has timed out: do not go on.",
      inputSchema: z.strictObject({
        threadKey,
        activity: z.string().regex(/\S/, "must not be blank").describe("Such as `Running the tests…`."),
        position: z.int().optional().describe("From the last call. Without it, a new piece of work begins."),
        ...newThread,
      }),
      annotations: { destructiveHint: false },
    },
    async (progress) => result(await threads.showProgress(progress)),
  );

  const ownMessage = { threadKey, position: z.int().describe("As post_to_thread returned it.") };
  server.registerTool(
    "edit_message",
    {
      description: "Corrects a message of yours. A chat that cannot edit gets the new text, marked as a correction.",
      inputSchema: z.strictObject({ ...ownMessage, text: z.string().describe("The whole new text, in Markdown.") }),
      annotations: { idempotentHint: true },
    },
    async (input) => result({ position: await threads.edit(input.threadKey, input.position, input.text) }),
  );

  server.registerTool(
    "retract_message",
    {
      description: "Erases a message of yours for good. A chat that cannot delete it is told that it was withdrawn.",
      inputSchema: z.strictObject(ownMessage),
      annotations: { idempotentHint: true },
    },
    async (input) => result({ position: await threads.retract(input.threadKey, input.position) }),
  );

  server.registerTool(
    "check_delivery",
    {
      description:
        "Says which channels a message went to, and for the others why it did not. PENDING and HELD are not final.",
      inputSchema: z.strictObject({
        threadKey,
        position: z.int().optional().describe("As post_to_thread returned it. The latest reply by default."),
      }),
      annotations: { readOnlyHint: true },
    },
    async (input) => result(await threads.whereabouts(input.threadKey, input.position)),
  );

  server.registerTool(
    "read_answers",
    {
      description:
        "Reads what the user wrote in a thread, oldest first. If `more` is true, call again after the last position.",
      inputSchema: z.strictObject({
        threadKey,
        after: z
          .int()
          .min(0)
          .optional()
          .describe(
            "Only messages behind this position. Without it: all of them or, when waiting, those since your last post.",
          ),
        waitSeconds: z.number().min(0).max(WAIT_SECONDS_MAX).default(0).describe("How long to wait for a first one."),
      }),
      annotations: { readOnlyHint: true },
    },
    async (input, { mcpReq: { signal } }) =>
      result(await threads.answers(input.threadKey, input.after, input.waitSeconds * 1000, signal)),
  );

  server.registerTool(
    "read_file",
    {
      description: "Shows a file that the user sent: an image, or a text file. For any other it gives an address.",
      inputSchema: z.strictObject({ threadKey, id: z.string().trim().describe("As read_answers gave it.") }),
      annotations: { readOnlyHint: true },
    },
    async (input, { mcpReq: { signal } }) => contentOf(await threads.file(input.threadKey, input.id, signal)),
  );
}
