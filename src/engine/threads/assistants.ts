import type { Db } from "../../db/database.ts";
import { isOfAgent, MCP_TOPIC, topicOfAssistant } from "../../vocabulary/assistant-id.ts";
import { notFound } from "../api-errors.ts";
import type { ThreadAssistant } from "../catalog/thread-assistant.ts";
import type { Reader } from "../core.ts";
import { agentsOf } from "../people/agents.ts";
import { parseTopic } from "../push/topics.ts";

export interface Choice extends ThreadAssistant {
  /** What `/new @NAME` takes. */
  readonly name: string;
}

/**
 * The assistants that a person may start a thread with: the offered ones, and those that have a thread with them. Their
 * own agents come first, so that an assistant which is installed later under such a name gets no message meant for one.
 */
export async function assistantsOf({ db, catalog }: Reader, ownerId: string): Promise<Choice[]> {
  const threads = await db
    .selectFrom("thread")
    .select("assistantId")
    .distinct()
    .where("ownerId", "=", ownerId)
    .where("assistantId", "is not", null)
    .execute();
  const agents = (await agentsOf(db, ownerId)).filter(({ sendOnly }) => !sendOnly);
  const { assistants } = await catalog.fresh(db);
  return [
    ...agents.map(({ assistantId: id, name }) => ({ id, name, label: name, offered: false })),
    ...assistants.map((assistant) => ({ ...assistant, name: assistant.id })),
  ].filter(({ id, offered }) => offered || threads.some(({ assistantId }) => assistantId === id));
}

/** Puts the topic of the thread's assistant first, if it has one. */
export async function withAssistantTopic(
  db: Db,
  topics: readonly string[],
  assistantId: string | null | undefined,
): Promise<string[]> {
  if (!assistantId) return [...topics];
  const own = topicOfAssistant(isOfAgent(assistantId) ? await nameOfAgent(db, assistantId) : assistantId);
  return [own, ...topics.filter((topic) => parseTopic(topic).key !== own)];
}

/** The row is gone if the owner was erased a moment ago, and this replica has yet to learn that the token has ended. */
async function nameOfAgent(db: Db, assistantId: string): Promise<string> {
  const agent = await db.selectFrom("agent").select("name").where("assistantId", "=", assistantId).executeTakeFirst();
  if (!agent) throw notFound("agent");
  return agent.name;
}

/** For topics that a named assistant gives. Another agent's topic would borrow the rules made for that agent. */
export function withoutAgentTopics(topics: readonly string[]): string[] {
  return topics.filter((topic) => {
    const { kind, key } = parseTopic(topic);
    return kind !== "agent" || key === MCP_TOPIC;
  });
}
