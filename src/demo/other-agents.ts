import { codeBlock } from "../channels/kit/markup/escape.ts";
import type { Client, Turn, TurnHandler } from "../client/index.ts";
import { fireAlert } from "./alert.ts";
import { askThroughHook } from "./coding-agent.ts";
import { requestRollback } from "./rollback.ts";

interface Stage {
  readonly url: string;
  readonly assistant: Client;
  /** A token of the named assistant `id`, which reaches only this person. */
  tokenOf(id: string, personId: string): Promise<string>;
  /** Aborts when the demo stops. */
  readonly stopping: AbortSignal;
}

const SCRIPTS: readonly [asked: RegExp, play: (stage: Stage, turn: Turn) => Promise<string>][] = [
  [/\broll ?back\b/i, ({ assistant }, turn) => requestRollback(assistant, turn)],
  [
    /\bfire an alert\b/i,
    async ({ url, tokenOf }, { thread }) => fireAlert(url, await tokenOf("prometheus", thread.ownerId)),
  ],
  [/\bplay claude\b/i, playCodingAgent],
];

/** The demo's answers that set something else going: a team's approval, an alert, or a coding agent. `other` answers the rest. */
export function withOtherAgents(stage: Stage, other: TurnHandler): TurnHandler {
  return (turn, context) => {
    const [, play] = SCRIPTS.find(([asked]) => turn.messages.some(({ text }) => asked.test(text))) ?? [];
    if (!play || turn.replyTool) return other(turn, context);
    return play(stage, turn).then((answer) => `**Scripted assistant.** ${answer}`);
  };
}

async function playCodingAgent({ url, assistant, tokenOf, stopping }: Stage, { thread }: Turn): Promise<string> {
  askThroughHook(url, await tokenOf("coder", thread.ownerId), stopping)
    .then((printed) => (printed ? `told Claude Code:\n\n${codeBlock(printed)}` : "decided nothing."))
    .then((told) => assistant.postReply({ threadId: thread.id, text: `**Scripted assistant.** The hook ${told}` }))
    .catch((error: Error) => stopping.aborted || console.error(`The demo's coding agent failed. ${error.message}`));
  return "I run `threadcast hook` as Claude Code does when it needs a permission. Its question follows in the thread “Claude Code: shop”.";
}
