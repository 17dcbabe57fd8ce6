import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Time } from "../../ui/time.tsx";
import { useToast } from "../../ui/toast.tsx";
import type { DeliveryState, ListedDeliveryFragment } from "../generated/graphql.ts";
import { useInstallation } from "../installation.ts";
import { Action, Status, type Tone } from "../parts.tsx";
import { useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { RETRY } from "./operations.ts";

const TONES: Record<DeliveryState, Tone> = {
  PENDING: "muted",
  HELD: "warning",
  SENT: "success",
  DELIVERED: "success",
  READ: "success",
  SKIPPED: "muted",
  UNCONFIRMED: "danger",
  FAILED: "danger",
};

export function StateAndReason({ state, reason }: Pick<ListedDeliveryFragment, "state" | "reason">): ReactNode {
  const { states, reasons } = useOperatorWords();
  return (
    <>
      <Status tone={reason === "EXPIRED" ? "danger" : TONES[state]}>{states[state]}</Status>{" "}
      <span>{reasons[reason]}</span>
    </>
  );
}

/** How a delivery stands, and what the provider said. */
export function Why({ delivery }: { delivery: ListedDeliveryFragment }): ReactNode {
  const words = useOperatorWords().deliveries;
  const { kind, state, reason, detail, nextAttemptAt } = delivery;
  return (
    <>
      <p className="entry-line">
        <StateAndReason state={state} reason={reason} />
        {kind !== "REPLY" && <span className="badge">{words.kinds[kind]}</span>}
        {nextAttemptAt && (
          <span className="hint">
            {words.nextAttempt} <Time at={nextAttemptAt} exact />
          </span>
        )}
      </p>
      {detail && <code className="provider-error">{detail}</code>}
    </>
  );
}

interface ActionsProps {
  readonly delivery: ListedDeliveryFragment;
  onOpen(delivery: ListedDeliveryFragment): void;
}

export function DeliveryActions({ delivery, onOpen }: ActionsProps): ReactNode {
  const { deliveries: words, reasons } = useOperatorWords();
  const { isAdmin } = useInstallation();
  const toast = useToast();
  const [run, busy] = useChange(RETRY);
  const retry = async (): Promise<void> => {
    const queued = (await run({ id: delivery.id }))?.retryDelivery.delivery;
    if (queued?.state === "SKIPPED") toast(words.retrySkipped(reasons[queued.reason]));
  };
  return (
    <div className="buttons">
      {isAdmin && delivery.retryable && (
        <button type="button" className="button" disabled={busy} onClick={retry}>
          <RotateCw /> {words.retry}
        </button>
      )}
      <Action onClick={() => onOpen(delivery)}>{words.history}</Action>
    </div>
  );
}
