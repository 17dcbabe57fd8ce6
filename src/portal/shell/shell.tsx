import { MessagesSquare, Plus } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { OutboxSender } from "../chat/outbox-sender.tsx";
import { ThreadPage } from "../chat/thread-page.tsx";
import { removeAllUploads } from "../chat/uploads.ts";
import { useBadge } from "../devices/use-badge.ts";
import { PhoneDock } from "../phone/phone.tsx";
import { QuestionsPage } from "../questions/questions-page.tsx";
import { SettingsPage } from "../settings/settings-page.tsx";
import { Sidebar } from "../threads/sidebar.tsx";
import { NewThreadDialog } from "../threads/thread-dialog.tsx";
import { type ThreadLists, useThreadLists } from "../threads/use-thread-lists.ts";
import { useRoomFor } from "../ui/browser.ts";
import { Empty } from "../ui/states.tsx";
import { useLanguage, useWords } from "../words/words.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { PageHeader } from "./page-header.tsx";
import { Reconnecting } from "./reconnecting.tsx";
import { threadHref, useRoute } from "./route.ts";

/** On a narrow screen the list of threads is a page of its own. */
export function Shell(): ReactNode {
  const words = useWords().common;
  const route = useRoute();
  const language = useLanguage();
  const sideBySide = useRoomFor("list");
  const [creating, setCreating] = useState(false);
  const lists = useThreadLists();
  const main = useRef<HTMLElement>(null);
  useBadge(lists.questions.ids?.length);
  useEffect(() => removeAllUploads, []);
  const create = (): void => setCreating(true);
  const open = (id: string): void => {
    lists.show("active");
    // The thread takes the dialog's place in the browser's history, which closes the dialog.
    location.replace(threadHref(id));
  };

  const sidebar = <Sidebar lists={lists} onCreate={create} />;
  return (
    <div className="shell">
      <Reconnecting />
      <div className="columns">
        {sideBySide && (
          <button type="button" className="button skip" onClick={() => main.current?.focus()}>
            {words.skipList}
          </button>
        )}
        {sideBySide && sidebar}
        <main ref={main} className="main" tabIndex={-1}>
          {route.page === "home" &&
            (sideBySide ? <Home lists={lists} creating={creating} onCreate={create} /> : sidebar)}
          {route.page === "questions" && <QuestionsPage questions={lists.questions} />}
          {route.page === "settings" && <SettingsPage />}
          {/* The server words each delivery's sentence, so another language means reading the thread again. */}
          {route.page === "thread" && (
            <ThreadPage
              key={`${route.id} ${language}`}
              id={route.id}
              questionIds={lists.questions.messageIdsIn(route.id)}
            />
          )}
        </main>
        <PhoneDock />
      </div>
      {creating && <NewThreadDialog onCreated={open} onClose={() => setCreating(false)} />}
      <OutboxSender />
    </div>
  );
}

interface HomeProps {
  readonly lists: ThreadLists;
  readonly creating: boolean;
  readonly onCreate: () => void;
}

function Home({ lists, creating, onCreate }: HomeProps): ReactNode {
  const words = useWords().threads;
  const { threads } = lists.active;
  const [justArrived, setJustArrived] = useState(threads === null);
  // Opening the latest thread would close the dialog, with what is typed in it.
  if (creating && justArrived) setJustArrived(false);
  const latest = threads?.[0]?.id;
  useEffect(() => {
    if (justArrived && latest) location.replace(threadHref(latest));
  }, [justArrived, latest]);

  return (
    <div className="page">
      <PageHeader title={words.title} />
      {threads && (
        <Empty
          icon={MessagesSquare}
          title={latest ? words.choose : words.none}
          hint={latest ? words.chooseHint : words.noneHint}
        >
          {!latest && <FirstSteps />}
          <button type="button" className="button primary" onClick={onCreate}>
            <Plus /> {words.create}
          </button>
        </Empty>
      )}
    </div>
  );
}
