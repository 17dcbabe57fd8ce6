import { Activity, ArrowLeft, LogOut, type LucideIcon, ScrollText, Send, SlidersHorizontal, Users } from "lucide-react";
import { type ReactNode, useReducer } from "react";
import { useSnapshot } from "../api/use-live.ts";
import { signOut } from "../session/session.ts";
import { Reconnecting } from "../shell/reconnecting.tsx";
import type { Roles } from "../shell/roles.ts";
import { HOME } from "../shell/route.ts";
import { useTabTitle, useTabVisible } from "../ui/browser.ts";
import { IconButton } from "../ui/controls.tsx";
import { Logo } from "../ui/logo.tsx";
import { Notice, Pending } from "../ui/states.tsx";
import { useWords } from "../words/words.tsx";
import { DeliveriesView } from "./deliveries/view.tsx";
import { CATALOG, InstallationContext, OVERVIEW } from "./installation.ts";
import { Outages } from "./overview/outages.tsx";
import { OverviewView } from "./overview/view.tsx";
import { PeopleView } from "./people/view.tsx";
import { RecordView } from "./record/view.tsx";
import { hrefOf, useView, VIEWS, type View } from "./route.ts";
import { SettingsView } from "./settings/view.tsx";
import { useReadAt } from "./use-read.ts";
import { useOperatorWords } from "./words/words.ts";
import "./operator.css";

const ICONS: Record<View, LucideIcon> = {
  overview: Activity,
  deliveries: Send,
  people: Users,
  record: ScrollText,
  settings: SlidersHorizontal,
};

/**
 * The page follows one subscription, and reads the open view again with each of its values. Following the events
 * themselves would send a busy installation's whole log to the browser.
 */
export default function OperatorPage({ roles, sandbox }: { roles: Roles; sandbox: boolean }): ReactNode {
  const words = useOperatorWords();
  const { failures, common } = useWords();
  const { view, params } = useView();
  const { data, failure } = useSnapshot(OVERVIEW, {}, { pause: !useTabVisible() });
  const [changes, refresh] = useReducer((count: number) => count + 1, 0);
  const revision = `${data?.overview.at} ${changes}`;
  const catalog = useReadAt(CATALOG, {}, revision);
  useTabTitle(words.views[view]);

  return (
    <div className="shell operator">
      <Reconnecting />
      <Header roles={roles} view={view} problems={data?.overview.problems.length ?? 0} />
      <main key={view} className="operator-main" tabIndex={-1}>
        <h1>{words.views[view]}</h1>
        {data && failure && (
          <Notice tone="danger">
            {failures[failure]} {common.retrying}
          </Notice>
        )}
        {data && catalog.data ? (
          <InstallationContext value={{ ...catalog.data, ...data, isAdmin: roles.isAdmin, revision, refresh }}>
            {view === "overview" && <OverviewView />}
            {view === "overview" && sandbox && roles.isAdmin && <Outages />}
            {view === "deliveries" && <DeliveriesView params={params} />}
            {view === "people" && <PeopleView params={params} />}
            {view === "record" && <RecordView params={params} />}
            {view === "settings" && <SettingsView />}
          </InstallationContext>
        ) : (
          <Pending failure={failure ?? catalog.failure} />
        )}
      </main>
    </div>
  );
}

function Header({ roles, view, problems }: { roles: Roles; view: View; problems: number }): ReactNode {
  const words = useOperatorWords();
  const { common } = useWords();
  return (
    <header className="operator-header">
      <Logo />
      {!roles.isAdmin && <span className="badge">{words.readOnly}</span>}
      <nav aria-label={words.title}>
        {VIEWS.map((each) => {
          const Icon = ICONS[each];
          return (
            <a key={each} href={hrefOf(each)} aria-current={each === view ? "page" : undefined}>
              <Icon /> {words.views[each]}
              {each === "overview" && problems > 0 && (
                <span className="problem-count" role="img" aria-label={words.overview.problemCount(problems)}>
                  {problems}
                </span>
              )}
            </a>
          );
        })}
      </nav>
      {roles.isPerson ? (
        <a className="icon-button" href={HOME} aria-label={common.back} title={common.back}>
          <ArrowLeft />
        </a>
      ) : (
        <IconButton icon={LogOut} label={common.signOut} onClick={() => signOut()} />
      )}
    </header>
  );
}
