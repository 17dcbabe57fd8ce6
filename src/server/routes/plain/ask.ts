import { z } from "zod";
import { between } from "../../../../schema/input.ts";
import { WAIT_SECONDS_MAX } from "../../../../schema/questions/follow-question.ts";
import type { AskedQuestionQuery } from "../../../agents/generated/graphql.ts";
import { ASK, ASKED_QUESTION } from "../../../agents/plain-http-operations.ts";
import { requireScope } from "../../../engine/access/caller.ts";
import { badInput, notFound } from "../../../engine/api-errors.ts";
import { durationMsIn } from "../../../util/duration.ts";
import { SECOND_MS } from "../../../util/time.ts";
import { chose } from "../../../vocabulary/choices.ts";
import { isCarried, PORTAL_ONLY } from "../../../vocabulary/outcomes.ts";
import { type Answer, json } from "../../http/answers.ts";
import type { Serve } from "../../http/route.ts";
import { decodedParam, option, readMessage, readOptions } from "./input.ts";
import { MESSAGE_OPTIONS } from "./send.ts";
import { type Plain, run, type Sender, threadOf } from "./sender.ts";

type Question = NonNullable<AskedQuestionQuery["question"]>;

const seconds = option.word
  .transform((typed) => (typed === undefined ? undefined : Math.ceil(durationMsIn(typed) / SECOND_MS)))
  .pipe(z.number("must be seconds, or a duration such as 10m.").optional());

const WAIT_OPTIONS = {
  wait: seconds.pipe(between(0, WAIT_SECONDS_MAX).optional()),
  expect: option.word,
};

const ASK_OPTIONS = {
  ...MESSAGE_OPTIONS,
  choice: option.words,
  freeText: option.flag,
  detail: option.word,
  expiresIn: seconds,
  remindEvery: seconds,
  explicit: option.flag,
  requireDelivery: option.flag,
  ...WAIT_OPTIONS,
};

/** As a second `-d` of curl puts it, or JSON that is not declared as such. */
const EXPECT_IN_TEXT = /(^|&)expect=|^\s*\{.*"expect"\s*:/s;

/** Serves `POST /ask/{thread}`. */
export function serveAsk(plain: Plain): Serve {
  return async (call) => {
    const sender = { ...plain, call, caller: await call.caller() };
    requireScope(sender.caller, ["assistant"]);
    const asked = await readMessage(ASK_OPTIONS, call);
    const { text, key, urgent, detail, choice, freeText, requireDelivery, expect } = asked;
    // Taken for a part of the question, it would let a no pass with status 200.
    if (expect === undefined && EXPECT_IN_TEXT.test(text))
      throw badInput(
        "expect",
        "it is in the question's text. Put it in the address, or send JSON as application/json.",
      );
    if (expect !== undefined && freeText)
      throw badInput("expect", "it takes only a choice, so it cannot go with freeText.");
    refuseUnless(choice, expect);
    const input = {
      ...(await threadOf(sender, asked)),
      ...{ text, key, urgent, detail, freeText, requireDelivery },
      choices: choice.map((label) => ({ id: label, label })),
      explicit: expect !== undefined || asked.explicit,
      expiresInSeconds: asked.expiresIn,
      remindEverySeconds: asked.remindEvery,
    };
    const { id } = (await run(sender, ASK, { input })).askQuestion.question;
    return answerAbout(await readQuestion(sender, id, asked.wait), expect);
  };
}

/** Serves `GET /questions/{id}`. */
export function serveQuestion(plain: Plain): Serve {
  return async (call) => {
    const sender = { ...plain, call, caller: await call.caller() };
    const { wait, expect } = readOptions(WAIT_OPTIONS, call);
    const question = await readQuestion(sender, decodedParam(call, "id"), wait);
    refuseUnless(
      question.choices.map(({ id }) => id),
      expect,
    );
    if (expect !== undefined && !question.explicit)
      throw badInput("expect", "the question was not asked with expect or explicit, so its answer approves nothing.");
    call.response.setHeader("cache-control", "no-store");
    return answerAbout(question, expect);
  };
}

function refuseUnless(choices: readonly string[], expect: string | undefined): void {
  if (expect !== undefined && !choices.includes(expect))
    throw badInput("expect", "it must be one of the choices, spelled the same.");
}

async function readQuestion(sender: Sender, id: string, waitSeconds = 0): Promise<Question> {
  const { question } = await run(sender, ASKED_QUESTION, { id, waitSeconds });
  if (!question) throw notFound("question");
  return question;
}

function answerAbout({ id, state, answer, message }: Question, expect: string | undefined): Answer {
  const isAsExpected = expect === undefined || chose({ answer }, expect);
  const warning = state === "OPEN" && !isCarried(message.outcomes) ? PORTAL_ONLY : undefined;
  return json(isAsExpected ? 200 : 412, { id, state, answer, warning });
}
