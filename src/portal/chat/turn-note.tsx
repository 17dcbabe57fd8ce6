import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import type { MessageFragment, OpenThreadFragment } from "../generated/graphql.ts";
import { useChannelNames } from "../shell/person.ts";
import { useWords } from "../words/words.tsx";
import { firstLineOf } from "./markdown.tsx";

/** Enough to tell one question from another. */
const QUESTION_CHARACTERS = 200;

interface Props {
  readonly turn: NonNullable<OpenThreadFragment["currentTurn"]>;
  /** The person's latest message. */
  readonly message: MessageFragment;
}

/** Says why the person's message is not being answered, where nothing else on the page does. */
export function TurnNote({ turn, message }: Props): ReactNode {
  const { chat: words, approvals } = useWords();
  const channelOf = useChannelNames();
  const isBehind = message.turnId && message.turnId !== turn.id && message.position > turn.position;
  const question = turn.waitsFor?.message.text;
  const note = (): string | null => {
    if (isBehind && question) return words.behindQuestion(firstLineOf(question.slice(0, QUESTION_CHARACTERS)));
    if (turn.waitsForApproval) return approvals.turnWaits;
    if (turn.unattended) return words.unattended;
    // A running turn can take in a later message only from its own channel.
    return isBehind && turn.via !== message.via ? words.behindTurn(channelOf(turn.via).label) : null;
  };
  const text = note();
  return (
    text && (
      <p className="turn-note" role="status">
        <Clock /> {text}
      </p>
    )
  );
}
