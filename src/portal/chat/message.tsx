import { CircleStop, Reply as ReplyIcon, Sparkles, Undo2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { PORTAL } from "../../vocabulary/portal.ts";
import type { MessageFragment } from "../generated/graphql.ts";
import { QuestionCard } from "../questions/question-card.tsx";
import { useChannelNames } from "../shell/person.ts";
import { ChannelIcon } from "../ui/channel.tsx";
import { PlainText } from "../ui/pieces.tsx";
import { Notice } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useWords } from "../words/words.tsx";
import { Attachments } from "./attachments.tsx";
import { captionOf } from "./caption.ts";
import { Deliveries } from "./deliveries.tsx";
import { firstLineOf, Markdown } from "./markdown.tsx";
import { OtherChannels } from "./other-channels.tsx";
import { useReplyText } from "./use-reply-text.ts";

/** More than fits on a quote's one line. */
const QUOTED_CHARACTERS = 200;

interface WrittenProps {
  readonly message: MessageFragment;
  /** The text of the reply that the message quotes or answers, if that reply is loaded. */
  readonly quoted: string | undefined;
}

export const Written = memo(function Written({ message, quoted }: WrittenProps): ReactNode {
  const words = useWords().chat;
  const source = useChannelNames()(message.via ?? PORTAL);
  const caption = captionOf(message);
  return (
    <article className="written" aria-label={words.you}>
      {quoted && (
        <p className="quoted">
          <ReplyIcon role="img" aria-label={words.inReplyTo} />{" "}
          <bdi>{firstLineOf(quoted.slice(0, QUOTED_CHARACTERS))}</bdi>
        </p>
      )}
      <Attachments attachments={message.attachments} />
      {caption && (
        <p className="bubble" dir="auto">
          <PlainText text={caption} />
        </p>
      )}
      <p className="meta">
        <ChannelIcon channel={source} /> {words.via(source.label)} · <Time at={message.createdAt} exact />
        {message.editedAt && <span>· {words.edited}</span>}
      </p>
      {message.stopped && (
        <p className="meta">
          <CircleStop /> {words.stoppedMessage}
        </p>
      )}
    </article>
  );
});

interface ReplyProps {
  readonly message: MessageFragment;
  readonly author: string;
  /** Whether its turn is suspended. */
  readonly isWaiting: boolean;
}

export const Reply = memo(function Reply({ message, author, isWaiting }: ReplyProps): ReactNode {
  const words = useWords().chat;
  const { text, activity } = useReplyText(message);
  const running = message.status === "RUNNING";
  return (
    <article className="reply" aria-label={author} aria-busy={running && !isWaiting} data-reply={message.id}>
      <p className="meta">
        <span className="avatar">
          <Sparkles />
        </span>
        <b dir="auto">{author}</b> <Time at={message.completedAt ?? message.createdAt} exact />
        {message.editedAt && !message.retractedAt && <span>· {words.edited}</span>}
      </p>
      <div className="reply-content" data-position={message.position}>
        {message.retractedAt && (
          <p className="muted">
            <Undo2 /> {words.withdrawn}
          </p>
        )}
        <div className="markdown" dir="auto">
          <Markdown text={text} />
        </div>
        <Attachments attachments={message.attachments} />
        {message.question && !message.retractedAt && <QuestionCard question={message.question} />}
      </div>
      {running && isWaiting && <p className="activity">{words.waiting}</p>}
      {running && !isWaiting && (
        <p className="activity">
          <span className="dots" role="img" aria-label={words.writing}>
            <i />
            <i />
            <i />
          </span>
          <bdi>{activity}</bdi>
        </p>
      )}
      {message.stopped && (
        <p className="activity">
          <CircleStop /> {words.stoppedReply}
        </p>
      )}
      {message.status === "FAILED" && !message.stopped && <Notice tone="warning">{words.unfinished}</Notice>}
      <Deliveries deliveries={message.deliveries} />
      {!message.retractedAt && <OtherChannels outcomes={message.outcomes} />}
    </article>
  );
});
