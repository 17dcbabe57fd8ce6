import { type Client, chose, type Turn, type TurnContext } from "../client/index.ts";
import { oneLine } from "../util/text.ts";
import { type Endpoint, startEndpoint } from "./endpoint.ts";

export const ORDERS = { id: "orders", label: "Order desk" } as const;

/** An assistant that keeps no connection. A webhook wakes it for each run, and nothing of it waits for the answer. */
export function startOrderDesk(admin: Client, client: Client): Promise<Endpoint> {
  return startEndpoint(admin, { id: "demo-orders", types: ["turn.waiting"], assistantId: ORDERS.id }, ({ turnId }) => {
    console.log(`[webhook demo-orders] turn.waiting: the ${ORDERS.label} runs\n`);
    return client.runTurn(order, { id: turnId });
  });
}

async function order({ messages }: Turn, { ask }: TurnContext): Promise<string> {
  const detail = oneLine(messages[0]?.text ?? "", 120);
  const question = await ask({ text: "Shall I order this?", detail, choices: ["Order", "Cancel"], explicit: true });
  const outcome = chose(question, "Order") ? "It is ordered." : "Nothing was ordered.";
  return `**Scripted assistant.** ${outcome} I ran once to ask and once to answer, and not in between.`;
}
