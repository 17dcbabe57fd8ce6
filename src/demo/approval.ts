import { chose, type TurnContext } from "../client/index.ts";

export const ASKS_FOR_DEPLOY = /\bdeploy\b/i;

/** The demo's question. The turn waits for the answer, also across a restart of the demo. */
export async function deployWithApproval({ ask }: TurnContext): Promise<string> {
  const question = await ask({
    key: "deploy",
    text: "May I deploy version 2.4 to **production**?",
    detail: "./deploy.sh --env production v2.4",
    choices: ["Deploy", "Cancel"],
    explicit: true,
  });
  if (!chose(question, "Deploy")) return "**Scripted assistant.** Nothing was deployed.";
  return "**Scripted assistant.** You approved, so version 2.4 is deployed. Or it would be, if this were not a demo.";
}
