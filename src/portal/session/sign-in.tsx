import { LogIn } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { Field } from "../ui/field.tsx";
import { Logo } from "../ui/logo.tsx";
import { Notice } from "../ui/states.tsx";
import { useWords } from "../words/words.tsx";
import type { Config, OidcConfig } from "./config.ts";
import { signIn, useSignInProblem } from "./session.ts";
import { providerFailed, signInAtHost } from "./start.ts";

export function SignIn({ oidc, signInUrl }: Pick<Config, "oidc" | "signInUrl">): ReactNode {
  const words = useWords().signIn;
  const problem = useSignInProblem();
  return (
    <main className="entrance">
      <div className="entrance-card">
        <Logo />
        <h1>{words.title}</h1>
        <p className="muted">{words.intro}</p>
        {problem && <Notice tone="danger">{words[problem]}</Notice>}
        {oidc && <ProviderButton oidc={oidc} />}
        {signInUrl && <SignInButton url={signInUrl} onClick={() => signInAtHost(signInUrl)} />}
        {!oidc && !signInUrl && <TokenForm />}
      </div>
    </main>
  );
}

function ProviderButton({ oidc }: { oidc: OidcConfig }): ReactNode {
  const begin = (): Promise<void> =>
    import("./oidc.ts").then(({ beginSignIn }) => beginSignIn(oidc)).catch(providerFailed);
  return <SignInButton url={oidc.issuer} onClick={begin} />;
}

function SignInButton({ url, onClick }: { url: string; onClick(): void }): ReactNode {
  const words = useWords().signIn;
  return (
    <button type="button" className="button primary" onClick={onClick}>
      <LogIn /> {words.withProvider(new URL(url, location.href).host)}
    </button>
  );
}

function TokenForm(): ReactNode {
  const words = useWords().signIn;
  const [typed, setTyped] = useState("");
  // People paste the whole link, or the whole header, as often as the token.
  const token = typed.replace(/^.*#(operator&)?token=|^\s*bearer\s/i, "").replace(/\s/g, "");
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    signIn({ token });
  };
  return (
    <form className="form" onSubmit={submit}>
      <Field label={words.token} hint={words.tokenHint}>
        {(control) => (
          <input
            {...control}
            type="password"
            autoComplete="off"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
      </Field>
      <button type="submit" className="button primary" disabled={!token}>
        {words.submit}
      </button>
    </form>
  );
}
