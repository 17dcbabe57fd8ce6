import { CHANNELS } from "../history.ts";
import type { Person } from "../person.ts";
import { poll } from "../waiting.ts";
import { endingsOf, mayKeepButtons, messagesOf, type Scene, type Story, shownBy } from "./story.ts";

const REQUEST = "mutation ($input: RequestApprovalInput!) { requestApproval(input: $input) { approval { id } } }";
const WITHDRAW = "mutation ($input: IdInput!) { withdrawApproval(input: $input) { __typename } }";
const ANSWER = "mutation ($input: AnswerQuestionInput!) { answerQuestion(input: $input) { __typename } }";
const APPROVAL = "query ($id: ID!) { approval(id: $id) { state expiresAt endedAt votes { personId approved via } } }";
const OPEN = "{ me { openQuestions { id choices { id label } message { text } } } }";
const ASKED = "id text createdAt question { answer { choiceId } }";

const EXPIRES_SECONDS = 7200;
/** The last approver is needed soon, or only long after the episode. */
const DELAYS_SECONDS = [1, 3, 3, 3600];
/** A copy that takes longer is not pressed, and a vote that takes longer meets a withdrawal. */
const ARRIVAL_MS = 15_000;
/** Longer than any fault, and shorter than an episode waits for an approver's question. */
const ESCALATION_GRACE_MS = 90_000;

interface Vote {
  readonly approved: boolean;
  readonly via: string;
}

/** Times are the database's, in milliseconds after the request. */
interface Approver {
  readonly id: string;
  readonly dueMs: number;
  /** A person may answer in several places at the same moment. */
  readonly given: Vote[];
  /** The questions in their thread, each with the choice that it has on record. */
  readonly asked: { atMs: number; choiceId: string | null }[];
  /** What each copy on Telegram shows in the end: `buttons`, or its outcome. */
  readonly shown: string[];
  readonly mayKeepButtons: boolean;
}

interface Episode {
  readonly quorum: number;
  readonly state: string;
  readonly endedMs: number;
  readonly votes: (Vote & { personId: string })[];
  readonly approvers: Approver[];
}

const copiesOf = ({ stage }: Scene, person: Person, channel: string, text: string) =>
  stage.providers.phone(channel, person.addressOn(channel)).filter(({ plain }) => plain.includes(text));

/** Waits for the person's question, answers it in each of these ways at once, and returns those that were possible. */
async function vote(scene: Scene, person: Person, text: string, wanted: Vote[], hasEnded: () => Promise<boolean>) {
  const find = async () =>
    (await person.client.request(OPEN)).me.openQuestions.find(({ message }) => message.text === text);
  const question = await poll(async () => (await find()) ?? (await hasEnded()));
  if (!question.id) return [];
  const pressable = (channel: string) => copiesOf(scene, person, channel, text).find(({ buttons }) => buttons?.length);
  const isPossible = ({ via }: Vote) => via === "web" || pressable(via) !== undefined;
  await poll(async () => wanted.every(isPossible) || (await hasEnded()), ARRIVAL_MS);
  const given = wanted.filter(isPossible);
  await Promise.all(
    given.map(({ via, approved }) => {
      const index = approved ? 0 : 1;
      if (via === "web")
        return person.client.request(ANSWER, { input: { id: question.id, choiceId: question.choices[index].id } });
      const { id: quoting, buttons } = pressable(via);
      return scene.stage.providers.write(via, person.addressOn(via), "", { quoting, buttonId: buttons[index].id });
    }),
  );
  return given;
}

function outcomeOf({ state, votes }: Episode): string {
  const names = (approved: boolean) =>
    new Intl.ListFormat("en-GB").format(
      votes.filter((each) => each.approved === approved).map(({ personId }) => personId),
    );
  if (state === "WITHDRAWN") return "This request was withdrawn.";
  return state === "APPROVED" ? `Approved by ${names(true)}` : `Rejected by ${names(false)}`;
}

const approver = (id: string, more: Partial<Approver> = {}): Approver => ({
  id,
  dueMs: 0,
  given: [{ approved: true, via: "web" }],
  asked: [{ atMs: 10, choiceId: "approve" }],
  shown: ["Approved by ada and cy"],
  mayKeepButtons: false,
  ...more,
});
const voteOf = (personId: string) => ({ personId, approved: true, via: "web" });
const [ada, cy] = [approver("ada"), approver("cy", { dueMs: 3000, asked: [{ atMs: 3100, choiceId: "approve" }] })];
const bob = (more: Partial<Approver> = {}) =>
  approver("bob", { given: [], asked: [{ atMs: 10, choiceId: null }], ...more });

export const approvals: Story<Episode> = {
  channels: CHANNELS,
  colleagues: 2,

  async play(scene, number) {
    const { stage, random } = scene;
    const people = [scene.person, ...scene.colleagues];
    const text = `Approval ${number}?`;
    const quorum = random.pick([1, 2, 2, 3]);
    const delays = [0, random.pick([0, 0, 1]), random.pick(DELAYS_SECONDS)];
    const approvers = people.map(({ id }, index) => ({ personId: id, afterSeconds: delays[index] }));
    const input = { key: text, threadKey: "thread-0", text, quorum, approvers, expiresInSeconds: EXPIRES_SECONDS };
    const { id } = (await stage.assistant.request(REQUEST, { input }, { isKeyed: true })).requestApproval.approval;
    const read = async () => (await stage.assistant.request(APPROVAL, { id })).approval;
    const hasEnded = async () => (await read()).state !== "OPEN";

    const plans = people.map(() =>
      ["web", ...CHANNELS].filter(() => random.chance(0.5)).map((via) => ({ via, approved: random.chance(0.88) })),
    );
    const given = await Promise.all(
      people.map((person, index) => (delays[index] < 60 ? vote(scene, person, text, plans[index], hasEnded) : [])),
    );
    if (given.filter((votes) => votes.length > 0).length >= quorum) await poll(hasEnded, ARRIVAL_MS);
    await stage.assistant.request(WITHDRAW, { input: { id } });

    return async () => {
      const { state, votes, expiresAt, endedAt } = await read();
      const sinceRequest = (time: string) => Date.parse(time) - Date.parse(expiresAt) + EXPIRES_SECONDS * 1000;
      const record = async (person: Person, index: number): Promise<Approver> => {
        const messages = (await messagesOf(person, ASKED)).filter((message) => message.text === text);
        const endings = await Promise.all(messages.map((message) => endingsOf(scene, message.id)));
        return {
          id: person.id,
          dueMs: delays[index] * 1000,
          given: given[index],
          asked: messages.map(({ createdAt, question }) => ({
            atMs: sinceRequest(createdAt),
            choiceId: question.answer?.choiceId ?? null,
          })),
          shown: copiesOf(scene, person, "telegram", text).map(shownBy),
          mayKeepButtons: mayKeepButtons(endings.flat()),
        };
      };
      return { quorum, state, votes, endedMs: sinceRequest(endedAt), approvers: await Promise.all(people.map(record)) };
    };
  },

  *check(episode) {
    const { quorum, state, endedMs, votes, approvers } = episode;
    const chose = (choice: string) =>
      approvers.filter(({ asked }) => asked.some(({ choiceId }) => choiceId === choice));
    const wasGiven = ({ personId, approved, via }: Episode["votes"][number]) =>
      approvers.some(
        ({ id, given }) => id === personId && given.some((each) => each.via === via && each.approved === approved),
      );
    const [approving, rejecting] = [chose("approve").length, chose("reject").length];

    if (!votes.every(wasGiven)) yield "a vote that nobody gave";
    if (state === "APPROVED" && approving < quorum) yield "an approval without its quorum";
    if (state === "APPROVED" && rejecting > 0) yield "an approval after a rejection";
    if (state === "WITHDRAWN" && (approving >= quorum || rejecting > 0)) yield "a lost vote";
    if (new Set(votes.map(({ personId }) => personId)).size < votes.length) yield "a person counted twice";
    for (const { dueMs, asked, shown, mayKeepButtons } of approvers) {
      if (asked.length > 1) yield "a person asked twice";
      if (asked.length === 0 && endedMs > dueMs + ESCALATION_GRACE_MS) yield "a lost escalation";
      if (asked.some(({ atMs }) => atMs > endedMs)) yield "an escalation after the end";
      if (shown.some((each) => each !== outcomeOf(episode) && !(each === "buttons" && mayKeepButtons)))
        yield "a copy that shows another outcome";
    }
  },

  example: {
    quorum: 2,
    state: "APPROVED",
    endedMs: 100_000,
    votes: [voteOf("ada"), voteOf("cy")],
    approvers: [ada, bob(), cy],
  },
  plants: {
    "a vote that nobody gave": { approvers: [{ ...ada, given: [] }, bob(), cy] },
    "an approval without its quorum": { quorum: 3 },
    "an approval after a rejection": { approvers: [ada, bob({ asked: [{ atMs: 10, choiceId: "reject" }] }), cy] },
    "a lost vote": { state: "WITHDRAWN" },
    "a person counted twice": { votes: [voteOf("ada"), voteOf("ada")] },
    "a person asked twice": { approvers: [{ ...ada, asked: [...ada.asked, ...ada.asked] }, bob(), cy] },
    "a lost escalation": { approvers: [ada, bob({ dueMs: 3000, asked: [], shown: [] }), cy] },
    "an escalation after the end": { approvers: [ada, bob({ asked: [{ atMs: 100_001, choiceId: null }] }), cy] },
    "a copy that shows another outcome": { approvers: [ada, bob({ shown: ["Approved by ada and bob"] }), cy] },
  },
};
