import { CHANNELS } from "../history.ts";
import { poll } from "../waiting.ts";
import { endingsOf, mayKeepButtons, messagesOf, type Story, shownBy } from "./story.ts";

const ASK =
  "mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { question { id message { id position } } } }";
const ANSWER = "mutation ($input: AnswerQuestionInput!) { answerQuestion(input: $input) { __typename } }";
const WITHDRAW = "mutation ($input: IdInput!) { withdrawQuestion(input: $input) { __typename } }";
const QUESTION = "query ($id: ID!) { question(id: $id) { state answer { choiceId via } } }";

/** Each place gives an answer of its own, so the committed answer shows who gave it. */
const CHOICES = { whatsapp: "Green", telegram: "Blue", web: "Grey" };
/** A copy that takes longer is not pressed. */
const ARRIVAL_MS = 15_000;

interface Episode {
  /** Where the person answered. All answers are given at the same moment. */
  readonly given: string[];
  readonly question: { state: string; answer: { choiceId: string; via: string } | null };
  /** How many messages of the thread answer the question. */
  readonly stored: number;
  /** What each copy on Telegram shows in the end: `buttons`, or its outcome. */
  readonly shown: string[];
  readonly mayKeepButtons: boolean;
}

export const questions: Story<Episode> = {
  channels: CHANNELS,

  async play(scene, number) {
    const { stage, person, threadId, random } = scene;
    const text = `Question ${number}?`;
    const choices = Object.values(CHOICES).map((label) => ({ id: label, label }));
    const { id, message } = (await stage.assistant.request(ASK, { input: { threadId, key: text, text, choices } }))
      .askQuestion.question;

    const copiesOn = (channel: string) => scene.phone(channel).filter(({ plain }) => plain.includes(text));
    const wanted = Object.keys(CHOICES).filter(() => random.chance(0.6));
    const canAnswer = (place: string) => place === "web" || copiesOn(place).length > 0;
    await poll(() => wanted.every(canAnswer), ARRIVAL_MS);
    const given = wanted.filter(canAnswer);
    await Promise.all(
      given.map((place) => {
        if (place === "web") return person.client.request(ANSWER, { input: { id, choiceId: CHOICES.web } });
        const [copy] = copiesOn(place);
        const button = copy.buttons.find(({ label }) => label === CHOICES[place]);
        return stage.providers.write(place, person.addressOn(place), "", { quoting: copy.id, buttonId: button.id });
      }),
    );
    if (given.length === 0) await stage.assistant.request(WITHDRAW, { input: { id } });

    return async () => {
      const { question } = await stage.assistant.request(QUESTION, { id });
      if (question.answer) stage.history.answered.push(id);
      return {
        given,
        question,
        stored: (await messagesOf(person, "inReplyTo")).filter(({ inReplyTo }) => inReplyTo === message.id).length,
        shown: copiesOn("telegram").map(shownBy),
        mayKeepButtons: mayKeepButtons(await endingsOf(scene, message.id)),
      };
    };
  },

  *check({ given, question: { state, answer }, stored, shown, mayKeepButtons }) {
    if (answer && !(given.includes(answer.via) && CHOICES[answer.via] === answer.choiceId))
      yield "nobody gave this answer";
    if (given.length > 0 && (state !== "ANSWERED" || stored === 0)) yield "an answer was lost";
    if (stored > 1) yield "a question has two answers";
    const outcome = answer ? `Answered: ${answer.choiceId}` : "This question was withdrawn.";
    if (shown.some((each) => each !== outcome && !(each === "buttons" && mayKeepButtons)))
      yield "a phone does not show the committed outcome";
  },

  example: {
    given: ["telegram", "web"],
    question: { state: "ANSWERED", answer: { choiceId: "Grey", via: "web" } },
    stored: 1,
    shown: ["Answered: Grey"],
    mayKeepButtons: false,
  },
  plants: {
    "an answer that nobody gave": { given: ["telegram"] },
    "two answers": { stored: 2 },
    "a lost answer": { question: { state: "OPEN", answer: null }, shown: [] },
    "an outcome that was not committed": { shown: ["Answered: Blue"] },
    "buttons that stay": { shown: ["buttons"] },
  },
};
