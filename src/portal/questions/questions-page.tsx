import { Inbox } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSnapshot } from "../api/use-live.ts";
import { Markdown } from "../chat/markdown.tsx";
import { PageHeader } from "../shell/page-header.tsx";
import { threadHref } from "../shell/route.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useWords } from "../words/words.tsx";
import { drafts, UnsentAnswer } from "./answer-drafts.tsx";
import { LISTED_QUESTION } from "./operations.ts";
import { QuestionCard } from "./question-card.tsx";
import type { OpenQuestions } from "./use-open-questions.ts";

const PAGE_SIZE = 10;

/**
 * Every question that waits for the person. While the page is open, an ended question stays and a new one joins the
 * end, so that another question's button never takes the place of the one that the person is about to press.
 */
export function QuestionsPage({ questions: { ids, failure } }: { questions: OpenQuestions }): ReactNode {
  const { questions: words, threads } = useWords();
  const [listed, setListed] = useState<readonly string[]>([]);
  const [count, setCount] = useState(PAGE_SIZE);
  // A question that ended while an answer was being typed is listed too, or those words could not be found again.
  const wanted = ids && [...ids, ...drafts.entries().keys()];
  if (wanted?.some((id) => !listed.includes(id))) setListed([...new Set([...listed, ...wanted])]);
  return (
    <div className="page">
      <PageHeader title={words.title} />
      {!ids && <Pending failure={failure} />}
      {ids && listed.length === 0 && <Empty icon={Inbox} title={words.none} hint={words.noneHint} />}
      {ids && listed.length > 0 && (
        <div className="questions">
          {listed.slice(0, count).map((id) => (
            <ListedQuestion key={id} id={id} isOpen={ids.includes(id)} />
          ))}
          {listed.length > count && (
            <button type="button" className="button quiet" onClick={() => setCount(count + PAGE_SIZE)}>
              {threads.more}
            </button>
          )}
        </div>
      )}
    </div>
  );
}

function ListedQuestion({ id, isOpen }: { id: string; isOpen: boolean }): ReactNode {
  const { chat, questions: words } = useWords();
  const { data, failure } = useSnapshot(LISTED_QUESTION, { id }, { revision: String(isOpen) });
  if (!data) return <Pending failure={failure} />;
  if (!data.question) {
    return (
      <div className="card">
        <p className="muted">{words.deleted}</p>
        <UnsentAnswer id={id} />
      </div>
    );
  }
  const { id: messageId, text, createdAt, thread } = data.question.message;
  return (
    <article className="card reply" aria-label={thread.title}>
      <p className="meta">
        <b dir="auto">{thread.assistant?.label ?? chat.assistant}</b> <Time at={createdAt} exact />
      </p>
      <a className="link" href={threadHref(thread.id, messageId)} dir="auto">
        {thread.title}
      </a>
      <div className="markdown" dir="auto">
        <Markdown text={text} />
      </div>
      <QuestionCard question={data.question} />
    </article>
  );
}
