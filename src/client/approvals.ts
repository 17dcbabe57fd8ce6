import { graphql } from "./generated/gql.ts";
import type * as Api from "./generated/graphql.ts";
import { persist, type Transport } from "./transport.ts";
import { pollFor, pollUntilEnded, untilClosed } from "./waiting.ts";

graphql(`
  fragment ApprovalFields on Approval {
    id key state quorum salt expiresAt endedAt
    approvers { personId name asked unreachable }
    votes { personId name approved via at text }
  }
`);

const REQUEST = graphql(`
  mutation RequestApproval($input: RequestApprovalInput!) { requestApproval(input: $input) { approval { ...ApprovalFields } } }
`);
const WITHDRAW = graphql(`
  mutation WithdrawApproval($input: IdInput!) { withdrawApproval(input: $input) { approval { ...ApprovalFields } } }
`);
const APPROVAL = graphql(`
  query Approval($id: ID!, $waitSeconds: Int!) { approval(id: $id, waitSeconds: $waitSeconds) { ...ApprovalFields } }
`);

export type Approval = Api.ApprovalFieldsFragment;

export interface NewApproval extends Omit<Api.RequestApprovalInput, "turnId" | "replyId" | "expiresInSeconds"> {
  /** In seconds. A day by default. */
  readonly expiresIn?: number;
}

export interface ApprovalOperations {
  /**
   * Asks several people, and resolves once the approval has ended. It outlasts restarts of the server, and a program that
   * starts again with the same key waits for the same approval. Aborting the signal ends the wait, and leaves it open.
   */
  requestApproval(approval: NewApproval, signal?: AbortSignal): Promise<Approval>;
  /** Requests an approval without waiting. */
  startApproval(approval: NewApproval, signal?: AbortSignal): Promise<Approval>;
  /** Waits for an approval that was requested earlier to end, as `requestApproval` does. */
  waitForApproval(approval: Approval, signal?: AbortSignal): Promise<Approval>;
  /** The approval once it has ended, or as it is after `waitSeconds`. */
  approval(id: string, options?: { waitSeconds?: number; signal?: AbortSignal }): Promise<Approval | null>;
  withdrawApproval(input: Api.IdInput): Promise<Approval>;
}

export function approvalOperations(transport: Transport): ApprovalOperations {
  const { request } = transport;
  const reader = (id: string) => async (waitSeconds: number, signal?: AbortSignal) =>
    (await request(APPROVAL, { id, waitSeconds }, signal)).approval;
  const wait = (approval: Approval, signal?: AbortSignal): Promise<Approval> =>
    pollUntilEnded(transport, approval, reader(approval.id), untilClosed(transport, signal));
  return {
    requestApproval: async (approval, signal) =>
      wait(await requestPersistently(transport, approvalInputOf(approval), untilClosed(transport, signal)), signal),
    startApproval: async (approval, signal) =>
      (await request(REQUEST, { input: approvalInputOf(approval) }, signal)).requestApproval.approval,
    waitForApproval: wait,
    approval: (id, options) => pollFor(reader(id), options),
    withdrawApproval: async (input) => (await request(WITHDRAW, { input })).withdrawApproval.approval,
  };
}

export function approvalInputOf({ expiresIn, ...approval }: NewApproval): Api.RequestApprovalInput {
  return { expiresInSeconds: expiresIn && Math.ceil(expiresIn), ...approval };
}

/** The key makes the call safe to repeat. */
export async function requestPersistently(
  transport: Transport,
  input: Api.RequestApprovalInput,
  signal: AbortSignal,
): Promise<Approval> {
  const requested = await persist(transport, signal, () => transport.request(REQUEST, { input }, signal));
  return requested.requestApproval.approval;
}
