import { CircleCheck, CircleSlash, Clock, MessageSquarePlus } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { spellDirectionMarks } from "../../markdown/direction-marks.ts";
import { APPROVE } from "../../vocabulary/choices.ts";
import { useAction } from "../api/use-action.ts";
import type { QuestionFragment } from "../generated/graphql.ts";
import { useStored } from "../session/stored.ts";
import { useChannelNames } from "../shell/person.ts";
import { Field } from "../ui/field.tsx";
import { submitOnEnter } from "../ui/keys.ts";
import { PlainText } from "../ui/pieces.tsx";
import { Time } from "../ui/time.tsx";
import { useToast } from "../ui/toast.tsx";
import { useWords } from "../words/words.tsx";
import { drafts, UnsentAnswer } from "./answer-drafts.tsx";
import { ApprovalStanding } from "./approval-standing.tsx";
import { ChoiceButton } from "./choice-button.tsx";
import { ANSWER_QUESTION } from "./operations.ts";

/** What follows a question's text: its detail, the ways to answer, and its deadline or its outcome. */
export function QuestionCard({ question: stored }: { question: QuestionFragment }): ReactNode {
  const words = useWords().questions;
  const toast = useToast();
  const [send, busy] = useAction(ANSWER_QUESTION);
  const [confirmed, setConfirmed] = useState<QuestionFragment | null>(null);
  // The stored one goes on changing after the answer, as others vote.
  const question = stored.state === "OPEN" ? (confirmed ?? stored) : stored;
  const { id, detail, choices, freeText, answer, approval } = question;
  const isOpen = question.state === "OPEN";
  const draft = useStored(drafts, id) ?? "";
  const text = draft.trim();
  // It holds the words that were confirmed, so that a condition which is added afterwards needs a new tick.
  const [noCondition, setNoCondition] = useState<string | null>(null);
  const unconditional = noCondition === text;
  const needsConfirming = isOpen && Boolean(approval) && text !== "";
  // An answer can arrive although its confirmation is lost.
  const isSpent = !isOpen && (!text || text === answer?.text);
  useEffect(() => {
    if (isSpent && draft) drafts.set(id, null);
  }, [isSpent, draft, id]);

  const submit = async (choiceId?: string): Promise<void> => {
    if (busy || (choiceId === undefined && !(freeText && text))) return;
    if (needsConfirming && choiceId === APPROVE && !unconditional) return toast(words.confirmNoCondition);
    const result = await send({ id, choiceId, text, unconditional }, (failure) => {
      if (failure === "conflict") toast(words.tooLate);
      if (failure === "unreachable") toast(words.unconfirmed);
      return failure === "conflict" || failure === "unreachable";
    });
    if (!result) return;
    drafts.set(id, null);
    setConfirmed(result.answerQuestion.question);
  };

  return (
    <form
      className="question"
      data-open={isOpen}
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      {detail && (
        <pre dir="ltr">
          <PlainText text={spellDirectionMarks(detail)} />
        </pre>
      )}
      {isOpen && <OwnWords question={question} draft={draft} />}
      {needsConfirming && (
        <label className="check">
          <input
            type="checkbox"
            checked={unconditional}
            onChange={({ target }) => setNoCondition(target.checked ? text : null)}
          />
          {words.noCondition}
        </label>
      )}
      {(choices.length > 0 || isOpen) && (
        <div className="buttons">
          {choices.map((choice) => (
            <ChoiceButton
              key={choice.id}
              label={choice.label}
              isChosen={choice.id === answer?.choiceId}
              isOpen={isOpen}
              busy={busy}
              onChoose={() => void submit(choice.id)}
            />
          ))}
          {isOpen && freeText && (
            <button type="submit" className="button primary" aria-busy={busy} disabled={!text}>
              {words.send}
            </button>
          )}
        </div>
      )}
      {answer?.text && (
        <blockquote className="question-words" dir="auto">
          <PlainText text={answer.text} />
        </blockquote>
      )}
      <div className="question-state" role="status">
        {approval && <ApprovalStanding approval={approval} />}
        {(!approval || approval.state === "OPEN" || answer) && (
          <p>
            <Standing question={question} />
          </p>
        )}
      </div>
      {!isOpen && !busy && !isSpent && <UnsentAnswer id={id} />}
    </form>
  );
}

/** The answer itself where any words count, and otherwise a comment that goes with the choice. */
function OwnWords({ question, draft }: { question: QuestionFragment; draft: string }): ReactNode {
  const words = useWords().questions;
  const [wantsComment, setWantsComment] = useState(false);
  const [hadDraft] = useState(draft !== "");
  const { id, freeText, choices, approval } = question;
  if (!freeText && !wantsComment && !hadDraft && !draft) {
    return (
      <button type="button" className="link" onClick={() => setWantsComment(true)}>
        <MessageSquarePlus /> {words.addComment}
      </button>
    );
  }
  const hasChoices = choices.length > 0;
  return (
    <Field
      label={!freeText ? words.comment : hasChoices ? words.answerOrComment : words.answer}
      hint={approval && words.countsInFull}
    >
      {(control) => (
        <textarea
          {...control}
          // biome-ignore lint/a11y/noAutofocus: the field replaces the button that the person has just pressed.
          autoFocus={wantsComment}
          rows={1}
          dir="auto"
          value={draft}
          onChange={({ target }) => drafts.set(id, target.value || null)}
          // Beside choices, Enter would send what may be meant as a comment as the whole answer.
          onKeyDown={hasChoices ? undefined : submitOnEnter}
        />
      )}
    </Field>
  );
}

function Standing({ question: { state, expiresAt, answer, choices } }: { question: QuestionFragment }): ReactNode {
  const { questions: words, chat } = useWords();
  const nameOf = useChannelNames();
  if (answer) {
    const label = choices.find(({ id }) => id === answer.choiceId)?.label;
    return (
      <>
        <CircleCheck className="success" /> {words.answered}
        {label && (
          <>
            : <bdi>{label}</bdi>
          </>
        )}{" "}
        · {chat.via(nameOf(answer.via).label)} · <Time at={answer.at} exact />
      </>
    );
  }
  if (state === "OPEN") {
    return (
      <>
        <Clock /> {words.openUntil} <Time at={expiresAt} exact />
      </>
    );
  }
  return (
    <>
      <CircleSlash /> {state === "EXPIRED" ? words.expired : words.withdrawn}
    </>
  );
}
