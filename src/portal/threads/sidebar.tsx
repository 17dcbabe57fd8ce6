import {
  Activity,
  Archive,
  MessageCircleQuestion,
  MessagesSquare,
  Plus,
  Search,
  SearchX,
  Settings,
} from "lucide-react";
import { Tabs } from "radix-ui";
import { type ReactNode, use, useLayoutEffect, useRef } from "react";
import { LIMITS } from "../api/limits.ts";
import { useOutbox } from "../chat/outbox.ts";
import { PhoneButton } from "../phone/phone.tsx";
import { usePreferenceEdits } from "../settings/preference-edits.ts";
import { FirstSteps } from "../shell/first-steps.tsx";
import { RolesContext } from "../shell/roles.ts";
import { OPERATOR, QUESTIONS, SETTINGS, useRoute } from "../shell/route.ts";
import { useRoomFor } from "../ui/browser.ts";
import { Logo } from "../ui/logo.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { useLanguage, useWords } from "../words/words.tsx";
import { Strays } from "./strays.tsx";
import { ThreadLink } from "./thread-link.tsx";
import type { Tab, ThreadLists } from "./use-thread-lists.ts";

export function Sidebar({ lists, onCreate }: { lists: ThreadLists; onCreate: () => void }): ReactNode {
  const { threads: words, common, attention, questions } = useWords();
  const language = useLanguage();
  const route = useRoute();
  const isWholePage = !useRoomFor("list");
  const { hasEdits } = usePreferenceEdits();
  const waiting = lists.questions.ids?.length ?? 0;
  return (
    <nav className="sidebar" aria-label={words.title}>
      <div className="sidebar-header">
        <Logo />
        {isWholePage && <PhoneButton />}
      </div>
      <button type="button" className="button primary" onClick={onCreate}>
        <Plus /> {words.create}
      </button>
      <a className="sidebar-link" href={QUESTIONS} aria-current={route.page === "questions" ? "page" : undefined}>
        <MessageCircleQuestion /> {questions.title}
        {waiting > 0 && (
          <span className="total" role="img" aria-label={questions.count(waiting)}>
            {waiting}
          </span>
        )}
      </a>
      <label className="search">
        <Search />
        <input
          type="search"
          dir="auto"
          aria-label={words.search}
          placeholder={words.search}
          maxLength={LIMITS.nameCharacters}
          value={lists.search}
          onChange={({ target }) => lists.setSearch(target.value)}
        />
      </label>
      <Tabs.Root className="sidebar-tabs" value={lists.tab} onValueChange={(tab) => lists.show(tab as Tab)}>
        <Tabs.List className="segments" hidden={lists.searched !== ""}>
          <Tabs.Trigger value="active">
            {words.active}
            {lists.unseenCount > 0 && (
              <span className="total" role="img" aria-label={words.unseenCount(lists.unseenCount)}>
                {lists.unseenCount.toLocaleString(language)}
              </span>
            )}
          </Tabs.Trigger>
          <Tabs.Trigger value="archived">{words.archived}</Tabs.Trigger>
        </Tabs.List>
        <List lists={lists} />
      </Tabs.Root>
      {use(RolesContext)?.isOperator && (
        <a className="sidebar-link" href={OPERATOR}>
          <Activity /> {common.operations}
        </a>
      )}
      <a className="sidebar-link" href={SETTINGS} aria-current={route.page === "settings" ? "page" : undefined}>
        <Settings /> {common.settings}
        {hasEdits && <span className="unseen" role="img" aria-label={attention.unsaved} />}
      </a>
    </nav>
  );
}

function List({
  lists: { shown, tab, searched, scrollTops, questions, deletions },
}: {
  lists: ThreadLists;
}): ReactNode {
  const words = useWords().threads;
  const route = useRoute();
  const isWholePage = !useRoomFor("list");
  const failed = useOutbox().filter(({ failure }) => failure);
  const scroller = useRef<HTMLDivElement>(null);
  const name = searched ? `search ${searched}` : tab;
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: scrollTops.get(name) ?? 0 });
  }, [scrollTops, name]);

  const empty = (): ReactNode => {
    if (searched) return <Empty icon={SearchX} title={words.noneFound} />;
    if (tab === "archived") return <Empty icon={Archive} title={words.noneArchived} />;
    return (
      <Empty icon={MessagesSquare} title={words.none}>
        {isWholePage && <FirstSteps />}
      </Empty>
    );
  };
  return (
    <Tabs.Content
      ref={scroller}
      className="thread-list"
      value={tab}
      tabIndex={-1}
      onScroll={({ currentTarget }) => scrollTops.set(name, currentTarget.scrollTop)}
    >
      {shown.threads && <Strays listed={shown.threads} deletions={deletions} />}
      {!shown.threads && <Pending failure={shown.failure} />}
      {shown.threads?.length === 0 && !shown.showMore && empty()}
      <ul>
        {shown.threads?.map((thread) => (
          <ThreadLink
            key={thread.id}
            thread={thread}
            isCurrent={route.page === "thread" && route.id === thread.id}
            hasUnsent={failed.some(({ threadId }) => threadId === thread.id)}
            hasQuestion={questions.messageIdsIn(thread.id).length > 0}
            marksArchived={searched !== ""}
          />
        ))}
      </ul>
      {shown.showMore && (
        <button type="button" className="button quiet" onClick={shown.showMore}>
          {words.more}
        </button>
      )}
    </Tabs.Content>
  );
}
