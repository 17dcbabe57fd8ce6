import type { RecordedFragment } from "../generated/graphql.ts";

type MembersOf<Event> = Event extends unknown ? keyof Event : never;
type Column = Exclude<MembersOf<RecordedFragment>, "__typename">;
type Member = string | number | boolean | null | readonly (string | null)[];

/** Every member of every type, under the API's name. As a record, so that the type check finds one that is missing. */
const ORDER: Record<Column, true> = {
  at: true,
  type: true,
  ownerId: true,
  assistantId: true,
  actorId: true,
  threadId: true,
  questionId: true,
  questionState: true,
  choiceIndex: true,
  via: true,
  method: true,
  approvalId: true,
  approvalState: true,
  approvedBy: true,
  rejectedBy: true,
  questionIds: true,
  digest: true,
  channelId: true,
  linkId: true,
  how: true,
  subject: true,
  agentId: true,
  setting: true,
  targetId: true,
  deleted: true,
  id: true,
};

export const COLUMNS = Object.keys(ORDER) as Column[];

/** A list is in JSON, since an id may hold any separator. */
export function cellsOf(event: Partial<Record<Column, Member>>): string[] {
  return COLUMNS.map((column) => {
    const value = event[column] ?? "";
    return Array.isArray(value) ? JSON.stringify(value) : String(value);
  });
}
