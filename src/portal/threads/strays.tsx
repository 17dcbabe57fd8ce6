import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useSnapshot } from "../api/use-live.ts";
import { useDrafts } from "../chat/drafts.ts";
import { useOutbox } from "../chat/outbox.ts";
import { threadHref } from "../shell/route.ts";
import { useWords } from "../words/words.tsx";
import { THREAD_EXISTS } from "./operations.ts";

/** More than fits on a link's one line. */
const SHOWN_CHARACTERS = 100;

interface Props {
  readonly listed: readonly { readonly id: string }[];
  readonly deletions: number;
}

/** Leads to what the person wrote in a thread that has no row to mark, such as one that was deleted elsewhere. */
export function Strays({ listed, deletions }: Props): ReactNode {
  const words = useWords().outbox;
  const isUnlisted = (threadId: string): boolean => listed.every(({ id }) => id !== threadId);
  const messages = useOutbox().filter(({ threadId, failure }) => failure && isUnlisted(threadId));
  const drafts = [...useDrafts()].filter(([threadId, { text }]) => text.trim() && isUnlisted(threadId));
  return (
    <>
      {messages.map(({ key, threadId, text }) => (
        <Stray key={key} threadId={threadId} label={words.title} text={text} />
      ))}
      {drafts.map(([threadId, { text }]) => (
        <IfDeleted key={threadId} id={threadId} deletions={deletions}>
          <Stray threadId={threadId} label={words.draft} text={text} />
        </IfDeleted>
      ))}
    </>
  );
}

function IfDeleted({ id, deletions, children }: { id: string; deletions: number; children: ReactNode }): ReactNode {
  const { data } = useSnapshot(THREAD_EXISTS, { id }, { revision: String(deletions) });
  return data && !data.thread && children;
}

function Stray({ threadId, label, text }: { threadId: string; label: string; text: string }): ReactNode {
  return (
    <a className="sidebar-link danger" href={threadHref(threadId)}>
      <CircleAlert />
      <span className="thread-link-title">
        {label}: <bdi>{text.slice(0, SHOWN_CHARACTERS)}</bdi>
      </span>
    </a>
  );
}
