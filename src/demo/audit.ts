import type { Client } from "../client/index.ts";
import { type Endpoint, startEndpoint } from "./endpoint.ts";

const ID = "demo-audit";

/** An audit system in small: a webhook's endpoint that verifies the events of questions, and prints them. */
export function startAudit(admin: Client): Promise<Endpoint> {
  return startEndpoint(admin, { id: ID, types: ["question.asked", "question.ended"] }, ({ type, questionState }) =>
    console.log(`[webhook ${ID}] ${type}: ${questionState}\n`),
  );
}
