import { CloudOff } from "lucide-react";
import { lazy, type ReactNode, Suspense, use, useEffect, useState } from "react";
import { Connection } from "../api/connection.tsx";
import { useSnapshot } from "../api/use-live.ts";
import { ThisDeviceProvider } from "../devices/this-device.tsx";
import { PhoneProvider } from "../phone/phone-state.tsx";
import type { Config } from "../session/config.ts";
import { accountOf, report, signOut, useSignInProblem, useToken } from "../session/session.ts";
import { SignIn } from "../session/sign-in.tsx";
import { storeFor } from "../session/stored.ts";
import { SETTINGS_CHANGED } from "../settings/operations.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Mark } from "../ui/logo.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Toasts, useToast } from "../ui/toast.tsx";
import { lastLanguage, Speaking } from "../words/speaking.tsx";
import { useWords } from "../words/words.tsx";
import { PersonContext } from "./person.ts";
import { Reconnecting } from "./reconnecting.tsx";
import { RolesContext, useRoles } from "./roles.ts";
import { useAsksForOperator } from "./route.ts";
import { Shell } from "./shell.tsx";
import { useDevicePreferences } from "./use-device-preferences.ts";

const OperatorPage = lazy(() => import("../operator/page.tsx"));

export function App({ started }: { started: Promise<Config> }): ReactNode {
  return (
    <Boundary fallback={<Crashed />}>
      <Suspense fallback={<Splash />}>
        <Toasts>
          <Gate started={started} />
        </Toasts>
      </Suspense>
    </Boundary>
  );
}

function Gate({ started }: { started: Promise<Config> }): ReactNode {
  const { oidc, signInUrl, sandbox } = use(started);
  const token = useToken();
  if (!token) {
    return (
      <Speaking locale={lastLanguage()}>
        <SignIn oidc={oidc} signInUrl={signInUrl} />
      </Speaking>
    );
  }
  // A renewed token keeps the page as it is. Another person's starts it afresh.
  return (
    <Connection key={accountOf(token).id} token={token} oidc={oidc}>
      <SignedIn sandbox={sandbox} />
    </Connection>
  );
}

function SignedIn({ sandbox }: { sandbox: boolean }): ReactNode {
  const words = useWords().common;
  const { data, failure } = useSnapshot(SETTINGS_CHANGED, {});
  const hasPreferences = useDevicePreferences();
  const hasOwnStore = useStoreOf(data?.settings.id);
  const roles = useRoles();
  const asksForOperator = useAsksForOperator();
  if (roles?.isOperator && (asksForOperator || !roles.isPerson)) {
    return (
      <Speaking locale={data?.settings.preferences.locale ?? lastLanguage()}>
        <Suspense fallback={<Splash />}>
          <OperatorPage roles={roles} sandbox={sandbox} />
        </Suspense>
        <IgnoredLink />
      </Speaking>
    );
  }
  if (data && hasPreferences && hasOwnStore && (roles || !asksForOperator)) {
    return (
      <PersonContext value={data.settings}>
        <Speaking locale={data.settings.preferences.locale}>
          <ThisDeviceProvider>
            <RolesContext value={roles}>
              {sandbox ? (
                <PhoneProvider>
                  <Shell />
                </PhoneProvider>
              ) : (
                <Shell />
              )}
            </RolesContext>
          </ThisDeviceProvider>
          <IgnoredLink />
        </Speaking>
      </PersonContext>
    );
  }
  // An operator is refused a person's settings, which is no failure.
  if (!failure || (failure === "forbidden" && !roles)) {
    return (
      <>
        <Reconnecting />
        <Splash />
      </>
    );
  }
  return (
    <main className="entrance">
      <Pending failure={failure}>
        <button type="button" className="button" onClick={() => signOut()}>
          {words.signOut}
        </button>
      </Pending>
    </main>
  );
}

/** Only the server knows whose a host's token is. Nothing stored may be shown or sent until it is known to be theirs. */
function useStoreOf(personId: string | undefined): boolean {
  const [owner, setOwner] = useState<string>();
  useEffect(() => {
    if (personId === undefined) return;
    storeFor(personId);
    setOwner(personId);
  }, [personId]);
  return owner !== undefined && owner === personId;
}

/** Says so when a sign-in link was no good, and the present sign-in was kept. */
function IgnoredLink(): null {
  const words = useWords().signIn;
  const toast = useToast();
  const problem = useSignInProblem();
  useEffect(() => {
    if (problem !== "badLink") return;
    toast(words.ignoredLink);
    report(null);
  }, [problem, toast, words]);
  return null;
}

function Splash(): ReactNode {
  return (
    <div className="entrance splash" role="status" aria-label={useWords().common.loading}>
      <Mark />
    </div>
  );
}

function Crashed(): ReactNode {
  const words = useWords().common;
  return (
    <main className="entrance">
      <Empty icon={CloudOff} title={words.failed}>
        <button type="button" className="button" onClick={() => location.reload()}>
          {words.reload}
        </button>
      </Empty>
    </main>
  );
}
