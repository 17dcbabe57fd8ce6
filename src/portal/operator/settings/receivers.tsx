import { type ReactNode, useState } from "react";
import { type Failure, isUnknownOutcome } from "../../api/failure.ts";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Modal } from "../../ui/dialogs.tsx";
import { useInstallation } from "../installation.ts";
import { ConfirmedAction } from "../parts.tsx";
import { useOperatorWords } from "../words/words.ts";

// What gateways and webhooks share: a secret that signs what is sent to them, and their buttons.

type Change = Promise<{ changed: { secret?: string | null } } | null>;
type Send = (handleFailure: (failure: Failure) => boolean) => Change;

/**
 * `showSecretOf` sends a change that brings a new secret, and `dialog` then shows it. The secret is only in the answer,
 * so without one the dialog says how to get another.
 */
export function useSecret(): [showSecretOf: (send: Send) => Change, dialog: ReactNode] {
  const words = useOperatorWords().settings;
  const [shown, show] = useState<{ secret: string | null } | null>(null);
  const showSecretOf = async (send: Send): Change => {
    const result = await send((failure) => {
      if (isUnknownOutcome(failure)) show({ secret: null });
      return isUnknownOutcome(failure);
    });
    // A request that repeats one without an answer succeeds, and brings no secret.
    if (result) show({ secret: result.changed.secret ?? null });
    return result;
  };
  const dialog = shown && (
    <Modal title={words.secret} onClose={() => show(null)}>
      <p className="muted">{shown.secret ? words.secretHint : words.secretLost}</p>
      {shown.secret && (
        <p className="secret">
          <code>{shown.secret}</code> <CopyButton text={shown.secret} />
        </p>
      )}
    </Modal>
  );
  return [showSecretOf, dialog];
}

interface ActionsProps {
  readonly id: string;
  readonly removeHint: string;
  rotate(): Promise<object | null>;
  remove(): Promise<object | null>;
  /** Its other buttons. */
  readonly children: ReactNode;
}

export function ReceiverActions({ id, removeHint, rotate, remove, children }: ActionsProps): ReactNode {
  const words = useOperatorWords().settings;
  return (
    useInstallation().isAdmin && (
      <div className="buttons">
        {children}
        <ConfirmedAction action={words.rotate} title={words.rotateTitle(id)} onConfirm={rotate}>
          {words.rotateHint}
        </ConfirmedAction>
        <ConfirmedAction action={words.remove} title={words.removeTitle(id)} onConfirm={remove}>
          {removeHint}
        </ConfirmedAction>
      </div>
    )
  );
}
