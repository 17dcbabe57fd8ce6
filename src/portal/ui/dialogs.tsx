import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useOpenActions } from "../api/open-actions.ts";
import { useCloseOnBack } from "../shell/dialog-history.ts";
import { useWords } from "../words/words.tsx";
import { IconButton } from "./controls.tsx";
import { Notice } from "./states.tsx";

interface ModalProps {
  readonly title: string;
  /** A sheet slides in from the edge, and its content brings its own heading. */
  readonly kind?: "dialog" | "sheet";
  /** Takes the focus afterwards, unless a new page has. By default, whatever had it before. */
  readonly opener?: HTMLElement | null;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Modal({ title, kind = "dialog", opener, onClose, children }: ModalProps): ReactNode {
  const words = useWords().common;
  const [focused] = useState(document.activeElement as HTMLElement | null);
  // A sheet has an entry of its own in the history, which outlasts a change of the window's width.
  useCloseOnBack(onClose, kind === "dialog");
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        {/* Not Dialog.Overlay, whose scroll lock adds a style element that the page's policy forbids. */}
        <div className="backdrop">
          <Dialog.Content
            className={kind}
            aria-describedby={undefined}
            onCloseAutoFocus={() => document.activeElement === document.body && (opener ?? focused)?.focus()}
          >
            <Dialog.Title className={kind === "sheet" ? "sr-only" : undefined}>{title}</Dialog.Title>
            {children}
            <IconButton className="dialog-close" icon={X} label={words.close} onClick={onClose} />
          </Dialog.Content>
        </div>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Nothing can call a request back, so the dialog offers "Cancel" only while none is open. */
export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  const words = useWords().common;
  const { isUnderWay, hasUnconfirmed } = useOpenActions();
  return (
    <>
      {hasUnconfirmed && <Notice tone="warning">{words.cannotCancel}</Notice>}
      <div className="dialog-actions">
        <Dialog.Close className="button">{isUnderWay || hasUnconfirmed ? words.close : words.cancel}</Dialog.Close>
        {children}
      </div>
    </>
  );
}

interface ConfirmProps extends Omit<ModalProps, "kind"> {
  readonly action: string;
  /** Resolves with null when it fails, which leaves the question open. */
  readonly onConfirm: () => Promise<object | null>;
}

export function Confirm({ action, onConfirm, children, ...modal }: ConfirmProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const confirm = async (): Promise<void> => {
    setBusy(true);
    if (await onConfirm()) modal.onClose();
    else setBusy(false);
  };
  return (
    <Modal {...modal}>
      <p className="muted">{children}</p>
      <DialogActions>
        <button type="button" className="button destructive" disabled={busy} onClick={confirm}>
          {action}
        </button>
      </DialogActions>
    </Modal>
  );
}
