import { RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Confirm } from "../../ui/dialogs.tsx";
import type { DeliveryFilter } from "../generated/graphql.ts";
import { useInstallation } from "../installation.ts";
import { Action } from "../parts.tsx";
import { useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { RETRY_ALL } from "./operations.ts";

export function RetryAll({ filter, isOffered }: { filter: DeliveryFilter; isOffered: boolean }): ReactNode {
  const words = useOperatorWords().deliveries;
  const { at } = useInstallation().overview;
  const [run] = useChange(RETRY_ALL);
  const [confirming, setConfirming] = useState(false);
  const [retried, setRetried] = useState<number | null>(null);

  const retryAll = async (): Promise<object | null> => {
    // With an end in the past, a retry that fails again is not picked up by the next call.
    const until = filter.until && filter.until < at ? filter.until : at;
    setRetried(null);
    for (let total = 0; ; ) {
      const result = (await run({ filter: { ...filter, until } }))?.retryDeliveries;
      if (!result) return null;
      total += result.retried;
      setRetried(total);
      if (!result.hasMore) return result;
    }
  };
  return (
    <div className="toolbar">
      <p role="status">{retried !== null && words.retried(retried)}</p>
      {isOffered && (
        <Action onClick={() => setConfirming(true)}>
          <RotateCw /> {words.retryAll}
        </Action>
      )}
      {confirming && (
        <Confirm
          title={words.retryAllTitle}
          action={words.retryAll}
          onConfirm={retryAll}
          onClose={() => setConfirming(false)}
        >
          {words.retryAllHint}
        </Confirm>
      )}
    </div>
  );
}
