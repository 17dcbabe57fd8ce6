import { Archive, Radio, SearchX } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useAction } from "../api/use-action.ts";
import type { OpenThreadFragment } from "../generated/graphql.ts";
import { PushPanel } from "../panel/push-panel.tsx";
import { usePhone } from "../phone/phone-state.tsx";
import { PageHeader } from "../shell/page-header.tsx";
import { useSheet } from "../shell/route.ts";
import { UPDATE_THREAD } from "../threads/operations.ts";
import { ThreadMenu } from "../threads/thread-menu.tsx";
import { useRoomFor } from "../ui/browser.ts";
import { IconButton } from "../ui/controls.tsx";
import { Modal } from "../ui/dialogs.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { useWords } from "../words/words.tsx";
import { Composer } from "./composer.tsx";
import { MessageLog } from "./message-log.tsx";
import { useOutbox } from "./outbox.ts";
import { OrphanedDraft, UnsentList } from "./unsent.tsx";
import { useMessages } from "./use-messages.ts";
import { useThread } from "./use-thread.ts";

interface Props {
  readonly id: string;
  /** The messages that carry the thread's open questions. */
  readonly questionIds: readonly string[];
}

export function ThreadPage({ id, questionIds }: Props): ReactNode {
  const words = useWords();
  const { thread, failure } = useThread(id);
  const turn = thread === "missing" ? null : thread?.currentTurn;
  const transcript = useMessages(id, turn?.id);
  const phone = usePhone();
  const panelIsBeside = useRoomFor("panel");
  const [panelAsked, setPanelAsked] = useSheet("panel");
  const panelIsOver = panelAsked && !panelIsBeside;
  const log = useRef<HTMLDivElement>(null);
  const outgoing = useOutbox().filter(({ threadId }) => threadId === id);

  if (thread === "missing") {
    return (
      <div className="page">
        <PageHeader title={words.threads.title} />
        <Empty icon={SearchX} title={words.thread.missing} hint={words.thread.missingHint} />
        <UnsentList messages={outgoing} editable={false} />
        <OrphanedDraft threadId={id} />
      </div>
    );
  }
  const { messages, showEarlier } = transcript;
  return (
    <>
      <div className="page">
        <PageHeader title={thread?.title ?? words.common.loading} subtitle={thread && <Subtitle thread={thread} />}>
          {!panelIsBeside && <IconButton icon={Radio} label={words.panel.open} onClick={() => setPanelAsked(true)} />}
          {thread && <ThreadMenu thread={thread} />}
        </PageHeader>
        {thread?.archived && <ArchivedBar id={id} />}
        {thread && messages ? (
          <MessageLog
            log={log}
            thread={thread}
            messages={messages}
            outgoing={outgoing}
            questionIds={questionIds}
            showEarlier={showEarlier}
            covered={panelIsOver || Boolean(phone?.covering)}
          />
        ) : (
          <>
            <Pending failure={failure ?? transcript.failure} />
            <UnsentList messages={outgoing} editable />
          </>
        )}
        <Composer
          threadId={id}
          answering={Boolean(turn) || (messages?.some(({ status }) => status === "RUNNING") ?? false)}
          hasOpenQuestion={questionIds.length > 0}
          hint={
            thread?.takesTurns === false ? words.chat.noTurns(thread.assistant?.label ?? words.chat.assistant) : null
          }
          onSent={() => log.current?.scrollTo({ top: 0 })}
        />
      </div>
      {panelIsBeside && <PushPanel threadId={id} />}
      {panelIsOver && (
        <Modal kind="sheet" title={words.panel.open} onClose={() => setPanelAsked(false)}>
          <PushPanel threadId={id} />
        </Modal>
      )}
    </>
  );
}

function Subtitle({ thread: { topics, assistant } }: { thread: OpenThreadFragment }): ReactNode {
  const words = useWords().thread;
  if (!assistant && topics.length === 0) return null;
  return (
    <p className="page-subtitle">
      {assistant && <bdi>{words.withAssistant(assistant.label)}</bdi>}
      {assistant && topics.length > 0 && " · "}
      <span className="mono">{topics.join(" · ")}</span>
    </p>
  );
}

function ArchivedBar({ id }: { id: string }): ReactNode {
  const words = useWords().thread;
  const [update] = useAction(UPDATE_THREAD);
  return (
    <p className="archived-bar">
      <Archive /> {words.isArchived}
      <button type="button" className="link" onClick={() => update({ id, archived: false })}>
        {words.restore}
      </button>
    </p>
  );
}
