import { type ReactNode, useState } from "react";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Modal } from "../../ui/dialogs.tsx";
import { useInstallation } from "../installation.ts";
import { ConfirmedAction } from "../parts.tsx";
import { useOperatorWords } from "../words/words.ts";

// What gateways and webhooks share: a secret that signs what is sent to them, and their buttons.

type Change = Promise<{ changed: { secret?: string | null } } | null>;

/** `showSecretOf` passes a change through, and opens `dialog` if the change brought a new secret. */
export function useSecret(): [showSecretOf: (change: Change) => Change, dialog: ReactNode] {
  const words = useOperatorWords().settings;
  const [secret, setSecret] = useState<string | null>();
  const showSecretOf = async (change: Change): Change => {
    const result = await change;
    setSecret(result?.changed.secret);
    return result;
  };
  const dialog = secret && (
    <Modal title={words.secret} onClose={() => setSecret(null)}>
      <p className="muted">{words.secretHint}</p>
      <p className="secret">
        <code>{secret}</code> <CopyButton text={secret} />
      </p>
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
