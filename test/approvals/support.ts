import { ANSWER } from "../questions/support.ts";
import type { Api } from "../support/api.ts";
import type { Person } from "../support/person.ts";
import type { World } from "../support/world.ts";

const FIELDS = "id key state quorum salt approvers { personId name asked } votes { personId name approved via text }";

export const REQUEST = `mutation ($input: RequestApprovalInput!) { requestApproval(input: $input) { approval { ${FIELDS} } } }`;
export const WITHDRAW = `mutation ($id: ID!) { withdrawApproval(input: { id: $id }) { approval { ${FIELDS} } } }`;
export const APPROVAL = `query ($id: ID!, $waitSeconds: Int) { approval(id: $id, waitSeconds: $waitSeconds) { ${FIELDS} } }`;
export const ON_APPROVAL = `subscription ($id: ID!) { approval(id: $id) { ${FIELDS} } }`;
export const THROUGH_QUESTION = `query ($id: ID!) { question(id: $id) { state approval { ${FIELDS} } } }`;

/** A person with a name, whose threads with the topic `tag:deploys` go to this channel. */
export async function approver(world: World, name: string, channel?: string) {
  const person = await world.person(...(channel ? [channel] : []));
  const headers = { authorization: `Bearer ${await world.token(person.id, "person", undefined, { name })}` };
  await fetch(`${world.url}/graphql?query={me{id}}`, { headers });
  if (channel) await person.rule("tag:deploys", channel);
  return person;
}

/** `approvers` are people, or pairs of a person and their delay in seconds. */
export function inputFor(approvers: (Person | [Person, number])[], more = {}) {
  return {
    key: crypto.randomUUID(),
    threadKey: "deploys",
    topics: ["tag:deploys"],
    text: "Deploy 2.4?",
    approvers: approvers.map((each) =>
      Array.isArray(each) ? { personId: each[0].id, afterSeconds: each[1] } : { personId: each.id },
    ),
    ...more,
  };
}

/** Resolves once those who are asked first have their copies. */
export async function request(world: World, approvers, more = {}, by: Api = world.assistant) {
  const { approval } = await by.request(REQUEST, { input: inputFor(approvers, more) });
  await world.settled();
  return approval;
}

/** The approval once nothing is left to do. */
export async function settled(world: World, { id }: { id: string }) {
  await world.settled();
  return world.assistant.request(APPROVAL, { id });
}

/** The ids of a person's question, its reply and its thread. Undefined if they were not asked. */
export async function questionOf(world: World, person: Person, approval: { id: string }) {
  const [question] = await world.sql(
    `select id, message_id as "messageId", thread_id as "threadId" from question where owner_id = $1 and approval_id = $2`,
    [person.id, approval.id],
  );
  return question;
}

/** In the portal, with a comment that is no condition. */
export async function vote(world: World, person: Person, approval: { id: string }, choiceId = "approve", text?) {
  const { id } = await questionOf(world, person, approval);
  return person.request(ANSWER, { input: { id, choiceId, text, unconditional: true } });
}
