import { createHmac } from "node:crypto";
import type { Row } from "../../db/database.ts";
import type { Choice } from "../../vocabulary/choices.ts";
import type { AnswerMethod } from "../../vocabulary/events.ts";
import type { Tx } from "../core.ts";
import { NO_ANSWER, recordEvent } from "../events/record.ts";

/** How an answer was given, and from which link. The portal has no link. */
export interface AnswerProof {
  readonly method: AnswerMethod;
  readonly linkId: string | null;
}

/** Records that the question was asked, or has ended. `text` is its reply's, which cannot change while it is open. */
export function recordQuestion(tx: Tx, question: Row<"question">, text: string, proof?: AnswerProof): Promise<void> {
  const { id: questionId, threadId, state, salt, detail, choices, choiceId, answeredVia: via } = question;
  const choiceIndex = choiceId === null ? null : choices.findIndex(({ id }) => id === choiceId);
  return recordEvent(tx, {
    type: state === "OPEN" ? "question.asked" : "question.ended",
    threadId,
    questionId,
    digest: digestOfQuestion({ text, detail, choices, salt }),
    questionState: state,
    ...(proof ? { choiceIndex, via, ...proof } : NO_ANSWER),
  });
}

/** Whoever has the salt can prove with it what was asked, and nobody else can test a guess. */
export function digestOfQuestion(asked: {
  text: string;
  detail: string | null;
  choices: readonly Choice[];
  salt: string;
}): string {
  const shown = JSON.stringify([asked.text, asked.detail, asked.choices.map(({ label }) => label)]);
  return createHmac("sha256", asked.salt).update(shown).digest("hex");
}
