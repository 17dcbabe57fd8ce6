import { MessageCircleQuestion } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useState } from "react";
import type { MessageFragment } from "../generated/graphql.ts";
import { useWords } from "../words/words.tsx";
import { findReply } from "./use-linked-reply.ts";

interface Props {
  readonly log: RefObject<HTMLElement | null>;
  /** The messages that carry the thread's open questions, loaded or not. */
  readonly questionIds: readonly string[];
  readonly messages: readonly MessageFragment[];
  readonly onShow: (id: string) => void;
}

/** Leads to the thread's first open question while none is in view. */
export function QuestionPointer({ log, questionIds, messages, onShow }: Props): ReactNode {
  const words = useWords().chat;
  const [inView, setInView] = useState<Readonly<Record<string, boolean>>>({});
  const loaded = messages.filter(({ question }) => question?.state === "OPEN").map(({ id }) => id);
  const earlier = questionIds.filter((id) => messages.every((message) => message.id !== id));

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      const changes = entries.map(({ target, isIntersecting }) => [target.getAttribute("data-reply"), isIntersecting]);
      setInView((last) => ({ ...last, ...Object.fromEntries(changes) }));
    });
    for (const reply of loaded.flatMap((id) => findReply(log, id) ?? [])) observer.observe(reply);
    return () => observer.disconnect();
  }, [log, loaded.join()]);

  const [first] = [...earlier, ...loaded];
  if (!first || loaded.some((id) => inView[id] !== false)) return null;
  return (
    <button type="button" className="button to-question" onClick={() => onShow(first)}>
      <MessageCircleQuestion className="accent" /> {words.toQuestion}
    </button>
  );
}
