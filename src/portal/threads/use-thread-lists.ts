import { use, useState } from "react";
import { ConnectionContext } from "../api/connection.tsx";
import type { Failure } from "../api/failure.ts";
import { useLive, useSnapshot } from "../api/use-live.ts";
import { useRevision } from "../api/use-revision.ts";
import type { ListedThreadFragment as Thread } from "../generated/graphql.ts";
import { type OpenQuestions, useOpenQuestions } from "../questions/use-open-questions.ts";
import { usePerson } from "../shell/person.ts";
import { useDebounced } from "../ui/use-debounced.ts";
import { type Listing, threadsOf, UNLOADED, withChange, withPage } from "./listing.ts";
import { LISTED_THREAD_CHANGED, LISTED_THREAD_DELETED, THREADS, UNSEEN_COUNT } from "./operations.ts";

const SEARCH_DELAY_MS = 200;

export type Tab = "active" | "archived";

export interface ThreadList {
  /** Most recently active first. Null until the first page is here. */
  readonly threads: readonly Thread[] | null;
  readonly failure: Failure | null;
  readonly showMore: (() => void) | null;
}

/** The sidebar's state. It is kept above the sidebar, which a narrow screen removes while a thread is open. */
export interface ThreadLists {
  readonly active: ThreadList;
  readonly shown: ThreadList;
  readonly tab: Tab;
  /** As typed. */
  readonly search: string;
  /** The words that `shown` is the result for, if any. */
  readonly searched: string;
  readonly unseenCount: number;
  readonly questions: OpenQuestions;
  /** Grows when a thread is deleted. */
  readonly deletions: number;
  /** How far each list is scrolled, by its tab or search. */
  readonly scrollTops: Map<string, number>;
  show(tab: Tab): void;
  setSearch(search: string): void;
}

export function useThreadLists(): ThreadLists {
  const [tab, setTab] = useState<Tab>("active");
  const [search, setSearch] = useState("");
  const [scrollTops] = useState(new Map<string, number>());
  const [countRevision, outdateCount] = useRevision();
  const [searchRevision, outdateSearch] = useRevision();
  const [deletions, setDeletions] = useState(0);
  const settled = useDebounced(search.trim(), SEARCH_DELAY_MS);
  const searched = search.trim() && settled;

  const active = useList({ archived: false }, true);
  const archived = useList({ archived: true }, tab === "archived");
  const found = useList({ search: searched, includeArchived: true }, searched !== "", searchRevision);
  const count = useSnapshot(UNSEEN_COUNT, {}, { revision: countRevision });
  const questions = useOpenQuestions();

  const recordChange = (id: string, thread: Thread | null): void => {
    const before = active.threads?.find((each) => each.id === id);
    if (!before || !thread || thread.archived || before.unseen !== thread.unseen) outdateCount();
    questions.outdate();
    active.change(id, thread?.archived ? null : thread);
    archived.change(id, thread?.archived ? thread : null);
    if (!thread) setDeletions((count) => count + 1);
    // Only the server knows what matches a search.
    if (searched) outdateSearch();
  };
  useLive(LISTED_THREAD_CHANGED, {}, ({ threadChanged }) => recordChange(threadChanged.id, threadChanged));
  useLive(LISTED_THREAD_DELETED, {}, ({ threadDeleted }) => recordChange(threadDeleted, null));

  return {
    active,
    shown: searched ? found : { active, archived }[tab],
    tab,
    search,
    searched,
    unseenCount: count.data?.unseenThreadCount ?? 0,
    questions,
    deletions,
    scrollTops,
    setSearch,
    show(next) {
      setTab(next);
      setSearch("");
    },
  };
}

interface Filter {
  readonly archived?: boolean;
  readonly includeArchived?: boolean;
  readonly search?: string;
}

/** One list. Its pages are read only while it is `needed`, and again when `ownRevision` changes. */
function useList(
  filter: Filter,
  needed: boolean,
  ownRevision?: string,
): ThreadList & { change(id: string, thread: Thread | null): void } {
  const { rules } = usePerson();
  const { reconnections } = use(ConnectionContext);
  const [listing, setListing] = useState<Listing<Thread>>(UNLOADED);

  // No change is announced while the connection is down, or when a rule changes the channels of threads.
  const revision = JSON.stringify([
    ownRevision,
    reconnections,
    rules.map(({ topic, channelId }) => [topic, channelId]),
  ]);
  const [readFor, setReadFor] = useState({ revision, search: filter.search });
  if (readFor.revision !== revision || readFor.search !== filter.search) {
    setReadFor({ revision, search: filter.search });
    setListing(readFor.search === filter.search ? { ...listing, wanted: { after: null } } : UNLOADED);
  }

  const failure = useLive(
    THREADS,
    { ...filter, after: listing.wanted?.after?.cursor },
    ({ me }, askedAt) => setListing((last) => withPage(last, me.threads, askedAt)),
    { pause: !needed || !listing.wanted, revision },
  );
  return {
    threads: listing.isLoaded ? threadsOf(listing) : null,
    failure,
    showMore: listing.end && (() => setListing((last) => ({ ...last, wanted: last.wanted ?? { after: last.end } }))),
    change(id, thread) {
      const at = performance.now();
      setListing((last) => withChange(last, id, thread, at));
    },
  };
}
