import { ArrowDown, MessageCircle } from "lucide-react";
import { Fragment, type ReactNode, type RefObject, useState } from "react";
import type { MessageFragment, OpenThreadFragment } from "../generated/graphql.ts";
import { Empty } from "../ui/states.tsx";
import { useWords } from "../words/words.tsx";
import { keepPlace } from "./keep-place.ts";
import { Reply, Written } from "./message.tsx";
import type { Outgoing } from "./outbox.ts";
import { QuestionPointer } from "./question-pointer.tsx";
import { TurnNote } from "./turn-note.tsx";
import { Unsent } from "./unsent.tsx";
import { useGradually } from "./use-gradually.ts";
import { useLinkedReply } from "./use-linked-reply.ts";
import { useMarkSeen } from "./use-mark-seen.ts";

/** Further than this from the latest message, the person is reading something else. */
const NEAR_LATEST_PX = 80;

interface Props {
  readonly log: RefObject<HTMLDivElement | null>;
  readonly thread: OpenThreadFragment;
  readonly messages: readonly MessageFragment[];
  readonly outgoing: readonly Outgoing[];
  readonly questionIds: readonly string[];
  readonly showEarlier: (() => void) | null;
  /** Whether a sheet lies over the messages. */
  readonly covered: boolean;
}

export function MessageLog({ log, thread, messages, outgoing, questionIds, showEarlier, covered }: Props): ReactNode {
  const words = useWords().chat;
  const drawn = useGradually(messages);
  const isDrawn = drawn.length === messages.length;
  const showReply = useLinkedReply(log, { isDrawn, showEarlier });
  useMarkSeen(log, thread, messages, covered || !isDrawn);
  const author = thread.assistant?.label ?? words.assistant;
  const texts = new Map(messages.map(({ id, text }) => [id, text]));
  const turn = thread.currentTurn;
  const latestWritten = messages.findLast(({ role }) => role === "PERSON");
  const latestReply = messages.findLast(({ role }) => role === "ASSISTANT")?.id;
  /** Set while the person is scrolled up, with the reply that was the latest when they left the end. */
  const [away, setAway] = useState<{ latestReply: string | undefined } | null>(null);
  const hasNews = away !== null && away.latestReply !== latestReply;

  return (
    <div className="log-frame">
      <div
        ref={log}
        className="log"
        role="log"
        aria-label={words.messages}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        tabIndex={0}
        onScroll={({ currentTarget }) =>
          setAway(-currentTarget.scrollTop > NEAR_LATEST_PX ? (away ?? { latestReply }) : null)
        }
      >
        {messages.length + outgoing.length === 0 ? (
          <Empty icon={MessageCircle} title={words.empty} hint={words.emptyHint} />
        ) : (
          <div ref={keepPlace} className="messages">
            {showEarlier && (
              <button type="button" className="button quiet" onClick={showEarlier}>
                {words.earlier}
              </button>
            )}
            {drawn.map((message) =>
              message.role === "PERSON" ? (
                <Fragment key={message.id}>
                  <Written message={message} quoted={texts.get(message.inReplyTo ?? "")} />
                  {turn && message === latestWritten && <TurnNote turn={turn} message={message} />}
                </Fragment>
              ) : (
                <Reply
                  key={message.id}
                  message={message}
                  author={author}
                  isWaiting={turn?.state === "SUSPENDED" && turn.id === message.turnId}
                />
              ),
            )}
            {outgoing.map((message) => (
              <Unsent key={message.key} message={message} />
            ))}
          </div>
        )}
      </div>
      {isDrawn && <QuestionPointer log={log} questionIds={questionIds} messages={messages} onShow={showReply} />}
      {away && (
        <button
          type="button"
          className={hasNews ? "button primary to-latest" : "button to-latest"}
          onClick={() => log.current?.scrollTo({ top: 0 })}
        >
          <ArrowDown /> {hasNews ? words.newReply : words.toLatest}
        </button>
      )}
    </div>
  );
}
