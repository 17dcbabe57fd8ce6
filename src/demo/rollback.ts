import type { Client, Turn } from "../client/index.ts";
import { type Endpoint, startEndpoint } from "./endpoint.ts";
import { COLLEAGUES, MAIN_PERSON } from "./people.ts";

const ESCALATE_SECONDS = 20;
const NAMES = COLLEAGUES.map(({ name }) => name).join(" and ");

/** The demo's team approval. The server keeps its count and its timers, so the turn need not wait. */
export async function requestRollback(assistant: Client, turn: Turn): Promise<string> {
  await assistant.startApproval({
    key: `${turn.thread.id} ${turn.id}`,
    threadKey: "rollbacks",
    title: "Rollbacks",
    topics: ["tag:urgent"],
    text: "May I roll **production** back to version 2.3?",
    detail: "./deploy.sh --env production v2.3",
    quorum: 2,
    approvers: [
      { personId: MAIN_PERSON.id },
      ...COLLEAGUES.map(({ id }) => ({ personId: id, afterSeconds: ESCALATE_SECONDS })),
    ],
    remindEverySeconds: 60,
  });
  return `A rollback needs two approvals. I ask ${MAIN_PERSON.name} now, and ${NAMES} in ${ESCALATE_SECONDS} seconds. Whoever has not answered is reminded after a minute. Switch between their phones to answer, and restart the demo meanwhile if you like.`;
}

/** Goes on when an approval has ended, also after a restart. An event can come twice, and the reply's key lets it act once. */
export function awaitRollbacks(admin: Client, assistant: Client): Promise<Endpoint> {
  return startEndpoint(admin, { id: "demo-rollbacks", types: ["approval.ended"] }, async ({ approvalId }) => {
    const approval = await assistant.approval(approvalId);
    const threadId = approval && /^([\da-f-]{36}) /.exec(approval.key)?.[1];
    if (!threadId || !(await assistant.thread(threadId))) return;
    const outcome =
      approval.state === "APPROVED"
        ? "Two people approved, so production is rolled back. Or it would be, if this were not a demo."
        : "Nothing was rolled back.";
    await assistant.postReply({ threadId, key: approvalId, text: `**Scripted assistant.** ${outcome}` });
  });
}
