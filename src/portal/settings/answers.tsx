import { type ReactNode, useState } from "react";
import { useSnapshot } from "../api/use-live.ts";
import type { GivenAnswerFragment } from "../generated/graphql.ts";
import { useChannelNames } from "../shell/person.ts";
import { threadHref } from "../shell/route.ts";
import { ChannelName } from "../ui/channel.tsx";
import { Pending } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useWords } from "../words/words.tsx";
import { ANSWERS } from "./operations.ts";
import { Section } from "./section.tsx";

/** What was answered in the person's name. It comes from the event log, so it outlives questions and threads. */
export function Answers(): ReactNode {
  const words = useWords().answers;
  return (
    <Section title={words.title} intro={words.intro}>
      <ul className="rows">
        <Page after={null} />
      </ul>
    </Section>
  );
}

/** Each page shows the next one on request. */
function Page({ after }: { after: string | null }): ReactNode {
  const { answers: words, threads } = useWords();
  const { data, failure } = useSnapshot(ANSWERS, { after });
  const [showsMore, setShowsMore] = useState(false);
  if (!data)
    return (
      <li>
        <Pending failure={failure} />
      </li>
    );
  const { nodes, pageInfo } = data.answers;
  if (nodes.length === 0 && after === null) return <li className="card-empty">{words.none}</li>;
  return (
    <>
      {nodes.map((answer) => (
        <AnswerRow key={answer.id} answer={answer} />
      ))}
      {showsMore && <Page after={pageInfo.endCursor ?? null} />}
      {pageInfo.hasNextPage && !showsMore && (
        <li className="given-answer">
          <button type="button" className="button quiet" onClick={() => setShowsMore(true)}>
            {threads.more}
          </button>
        </li>
      )}
    </>
  );
}

function AnswerRow({ answer: { at, via, method, choiceIndex, question } }: { answer: GivenAnswerFragment }): ReactNode {
  const words = useWords().answers;
  const channelNamed = useChannelNames();
  const choice = choiceIndex == null ? null : (question?.choices[choiceIndex]?.label ?? words.choice(choiceIndex + 1));
  return (
    <li className="given-answer">
      {question?.message.text ? (
        <a className="link" href={threadHref(question.message.thread.id, question.message.id)} dir="auto">
          {question.message.text}
        </a>
      ) : (
        <span className="muted">{words.gone}</span>
      )}
      <b dir="auto">{choice ?? question?.answer?.text ?? words.ownWords}</b>
      <p className="meta">
        <Time at={at} exact /> {via && <ChannelName channel={channelNamed(via)} />}{" "}
        {method && <span>{words.methods[method]}</span>}
      </p>
    </li>
  );
}
