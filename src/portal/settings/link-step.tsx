import { ExternalLink, LoaderCircle, Smartphone } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { encode } from "uqr";
import { useSnapshot } from "../api/use-live.ts";
import type { LinkStepFragment } from "../generated/graphql.ts";
import { usePhone } from "../phone/phone-state.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Notice } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useWords } from "../words/words.tsx";
import { LINK_CODE } from "./operations.ts";

interface Props {
  readonly channel: { readonly id: string; readonly label: string };
  readonly step: LinkStepFragment;
  readonly onRenew: () => void;
  readonly onCancel: () => void;
  /** What else is chosen while linking. */
  readonly children: ReactNode;
}

/** There is no button for "done": the settings change when the code arrives, and that removes this step. */
export function LinkStep({ channel, step, onRenew, onCancel, children }: Props): ReactNode {
  const { channels: words, common, phone: phoneWords } = useWords();
  const phone = usePhone();
  const sandbox = phone?.chats.has(channel.id) ? phone : null;
  // A sandbox's link would lead to the real provider, where its made-up account may be a stranger's.
  const url = sandbox ? null : step.url;
  const [hasLapsed, setLapsed] = useState(false);
  const status = useSnapshot(LINK_CODE, { channel: channel.id }).data?.linkCode;
  // Another tab can replace or cancel the code, and posting it in a group ends it.
  const expired = hasLapsed || (status !== undefined && status.expiresAt !== step.expiresAt);
  const sentence = useRef<HTMLParagraphElement>(null);

  useEffect(() => {
    // The button that asked for the code is gone, and would have taken the focus with it.
    sentence.current?.focus();
    const timer = setTimeout(() => setLapsed(true), Date.parse(step.expiresAt) - Date.now());
    return () => clearTimeout(timer);
  }, [step.expiresAt]);

  return (
    <div className="link-step">
      <div className="link-step-text">
        <p ref={sentence} tabIndex={-1}>
          {words.sendCode(step.message, channel.label)}
        </p>
        <div className="link-code">
          <code>{step.message}</code>
          <CopyButton text={step.message} />
        </div>
        {children}
        <div className="buttons">
          {expired && (
            <button type="button" className="button primary" onClick={onRenew}>
              {words.newCode}
            </button>
          )}
          {!expired && sandbox?.isOwn && (
            <button
              type="button"
              className="button primary"
              onClick={({ detail: clicks }) => clicks <= 1 && sandbox.write(channel.id, { text: step.message })}
            >
              <Smartphone /> {phoneWords.sendCode}
            </button>
          )}
          {!expired && url && (
            <a className="button primary" href={url} target="_blank" rel="noreferrer">
              <ExternalLink /> {words.openIn(channel.label)}
            </a>
          )}
          <button type="button" className="button quiet" onClick={onCancel}>
            {common.cancel}
          </button>
        </div>
        {status?.blockedUntil && (
          <Notice tone="danger">
            <span>
              {words.blocked} <Time at={status.blockedUntil} exact />
            </span>
          </Notice>
        )}
        {expired && <Notice tone="danger">{words.expired}</Notice>}
        {!expired && !status?.blockedUntil && (
          <p className="hint">
            <LoaderCircle className="spin" /> {words.waiting}
          </p>
        )}
      </div>
      <QrCode text={url ?? step.message} label={words.qr(channel.label)} />
    </div>
  );
}

function QrCode({ text, label }: { text: string; label: string }): ReactNode {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg className="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={label}>
      <path d={squares.join("")} />
    </svg>
  );
}
