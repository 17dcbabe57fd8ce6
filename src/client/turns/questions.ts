import { type Approval, approvalInputOf, type NewApproval, requestPersistently } from "../approvals.ts";
import { hasCode } from "../error.ts";
import { graphql } from "../generated/gql.ts";
import { askPersistently, inputOf, type NewQuestion, type Question } from "../questions.ts";
import type { Transport } from "../transport.ts";
import { asGone, type Pending } from "../waiting.ts";
import { ContentKeys } from "./content-keys.ts";
import type { Suspension } from "./suspension.ts";
import type { Turn } from "./turn.ts";

const QUESTION_CHANGED = graphql(`
  subscription QuestionChanged($id: ID!) { question(id: $id) { ...QuestionFields } }
`);

const APPROVAL_CHANGED = graphql(`
  subscription ApprovalChanged($id: ID!) { approval(id: $id) { ...ApprovalFields } }
`);

/** Without a key, it is known by what it asks. */
export type TurnApproval = Omit<NewApproval, "key"> & { readonly key?: string };

/** A question or an approval that the handler waits for. */
interface Wait<Value extends Pending> {
  /** Safe to repeat. It suspends the turn for as long as the result is open. */
  ask(): Promise<Value>;
  /** Sends nothing for as long as the connection lasts. */
  follow(id: string, options: { signal: AbortSignal; endless: true }): AsyncIterable<Value>;
}

/** The ways in which a run ends without its answer. */
interface Exits {
  readonly stopping: AbortSignal;
  /** Called if the assistant stops while the handler waits for an answer. */
  giveUp(): void;
  /** If it is given, a question that is open ends the run through it, and nothing waits. */
  readonly leave?: () => never;
}

/** Asks a turn's questions and requests its approvals, so that a handler which runs again finds the same ones. */
export class TurnQuestions {
  readonly #transport: Transport;
  readonly #turn: Turn;
  readonly #suspension: Suspension;
  readonly #exits: Exits;
  readonly #hasWaited = new AbortController();
  readonly #keys = new ContentKeys();
  /** Those whose end the handler has not been given yet. */
  readonly #unanswered = new Set<Wait<Pending>>();

  constructor(transport: Transport, turn: Turn, suspension: Suspension, exits: Exits) {
    this.#suspension = suspension;
    this.#exits = exits;
    this.#transport = transport;
    this.#turn = turn;
  }

  /** Aborts when the handler first waits for an answer. */
  get hasWaited(): AbortSignal {
    return this.#hasWaited.signal;
  }

  async ask(question: NewQuestion, signal: AbortSignal): Promise<Question> {
    const { id: turnId, thread, reply } = this.#turn;
    // With the turn's id in the key, no later turn inherits this turn's yes.
    const key = `${turnId}:${question.key ?? (await this.#keyFor(question))}`;
    const input = { ...inputOf(question), threadId: thread.id, turnId, replyId: reply.id, key };
    const transport = this.#transport;
    return this.#waitFor(signal, {
      ask: () => askPersistently(transport, input, signal),
      async *follow(id, options) {
        for await (const data of transport.subscriptions.follow(QUESTION_CHANGED, () => ({ id }), options))
          yield data.question;
      },
    });
  }

  async requestApproval(approval: TurnApproval, signal: AbortSignal): Promise<Approval> {
    const { threadKey, text, detail, approvers, quorum, approveLabel, rejectLabel } = approval;
    const key =
      approval.key ?? (await this.#keys.next([threadKey, text, detail, approvers, quorum, approveLabel, rejectLabel]));
    const input = { ...approvalInputOf({ ...approval, key }), turnId: this.#turn.id, replyId: this.#turn.reply.id };
    const transport = this.#transport;
    return this.#waitFor(signal, {
      ask: () => requestPersistently(transport, input, signal),
      async *follow(id, options) {
        for await (const data of transport.subscriptions.follow(APPROVAL_CHANGED, () => ({ id }), options))
          yield data.approval;
      },
    });
  }

  async #waitFor<Value extends Pending>(signal: AbortSignal, wait: Wait<Value>): Promise<Value> {
    this.#unanswered.add(wait);
    const ended = await this.#askAndWait(wait, signal).finally(() => this.#unanswered.delete(wait));
    // The end of one lets the turn run again. Repeating another suspends it for the rest of the wait.
    const [other] = this.#unanswered;
    await other?.ask();
    return ended;
  }

  async #askAndWait<Value extends Pending>(wait: Wait<Value>, signal: AbortSignal): Promise<Value> {
    const asked = await wait.ask();
    if (asked.state !== "OPEN") return asked;
    const { stopping, giveUp, leave } = this.#exits;
    leave?.();
    this.#hasWaited.abort();
    try {
      return await this.#suspension.during(this.#endOf(wait, asked, AbortSignal.any([signal, stopping])));
    } catch (error) {
      if (stopping.aborted) giveUp();
      throw error;
    }
  }

  async #endOf<Value extends Pending>(wait: Wait<Value>, asked: Value, signal: AbortSignal): Promise<Value> {
    try {
      for await (const value of wait.follow(asked.id, { signal, endless: true }))
        if (value.state !== "OPEN") return value;
    } catch (error) {
      if (hasCode(error, "NOT_FOUND")) return asGone(asked);
      throw error;
    }
    throw signal.reason ?? this.#transport.closed.reason;
  }

  /** A question without a key is known by what it says. Asked twice in one run, it needs two answers. */
  #keyFor({ text, detail, choices, explicit }: NewQuestion): Promise<string> {
    return this.#keys.next([text, detail, choices, ...(explicit ? [explicit] : [])]);
  }
}
